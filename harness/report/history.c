// SPDX-License-Identifier: GPL-2.0-only
/* A history as text: what differs on the way, each point's values, and the steps. */
#include "harness/report/report.h"

#define MAX_STEPS_SHOWN 20
#define MAX_LABEL 9 /* that can head a column */
#define VALUE_WIDTH 6

static const char *label_at(const struct history *history, size_t kernel)
{
	return history->sides.at[kernel]->label;
}

const char *line_name(const struct history_line *line)
{
	const char *name = name_with_tasks(line->data, line->key);

	return line->kind == METRIC_HEADLINE ? name :
					       format("%s, %s", name, metric_name(line->metric));
}

static const char *step_fate(const struct history *history, const struct history_step *step)
{
	size_t last = history->sides.n - 1;

	while (isnan(step->line->values[last].mean))
		last--;
	if (!is_loss(&step->cell))
		return "";
	if (step->recovered)
		return format("recovered in %s", label_at(history, step->recovered));
	return lasts_to_the_end(history, step) ?
		       "never recovered" :
		       format("not recovered by %s, where its values end", label_at(history, last));
}

const char *step_remarks(const struct history *history, const struct history_step *step)
{
	static const char *const shapes[] = {
		[SHAPE_STEP] = "",
		[SHAPE_STEP_OR_DRIFT] = "a drift or a step at some place between",
		[SHAPE_DRIFT] = "a drift that no two neighbours show"
	};

	return join(string_list(shapes[step->shape], step_fate(history, step)), ", ");
}

static const char *step_sentence(const struct history *history, const struct history_step *step)
{
	const struct cell *cell = &step->cell;

	return format("%s: %s%s", line_name(step->line),
		      join(string_list(format("%s between %s and %s", change_in_words(cell),
					      label_of(cell, 0), label_of(cell, 1)),
				       step_remarks(history, step)),
			   ", "),
		      cell->test.provisional ? " (provisional)" : "");
}

static bool is_worth_a_note(const struct history_line *line, const struct stray_boot *stray)
{
	const struct range *own = &line->values[stray->kernel];

	return own->max > own->min * (1 + line->cell->thresholds.smallest);
}

/* What looks like a step in the values, and why it is none. */
static struct strings passed_over(const struct history *history)
{
	struct strings notes = { 0 };

	for_each(line, &history->lines) {
		for_each(stray, &line->strays) {
			const struct dataset *data = history->sides.at[stray->kernel];

			if (is_worth_a_note(line, stray))
				strings_addf(
					&notes,
					"%s: boot %s of %s, at %s, is far from its others, and left out",
					line_name(line),
					printable(data->boots.at[stray->median.boot].name),
					data->label,
					quantity(exp(stray->median.value), line->unit));
		}
	}
	for_each(step, &history->dismissed)
		strings_addf(&notes, "%s: its change between %s and %s is no step: %s",
			     line_name(step->line), label_of(&step->cell, 0),
			     label_of(&step->cell, 1),
			     step->cell.mismatch ? mismatch_text(&step->cell) :
						   "it only moved with the machine");
	for_each(cell, &history->losses_without_step)
		strings_addf(
			&notes, "%s: %s on %s than on %s, if only those two are compared. %s",
			cell_name(*cell), change_in_words(*cell), label_of(*cell, 1),
			label_of(*cell, 0),
			(*cell)->percentile ?
				"`faultline compare` has the percentiles" :
				"No step stands out among all the kernels; more boots would tell");
	return notes;
}

/* Each reason once, with its workloads. */
static struct strings missing_at_end(const struct history *history)
{
	const size_t last = history->sides.n - 1;
	struct strings notes = unmeasured_lines(pair_before(history, last), true);
	struct map absent = { 0 };

	for_each(line, &history->lines)
		if (!line->records[last] && !line->records[last - 1])
			map_intern(&absent, workload_name(line->key));
	if (absent.keys.n)
		strings_addf(&notes, "Some points not compared (not measured on %s): %s",
			     label_at(history, last), join(absent.keys, ", "));
	return reaches_last_kernel(history) ? (struct strings){ 0 } : notes;
}

static struct strings pair_lines(const struct pair *pair)
{
	struct strings lines = list_differences(pair);

	if (*drift_caveat(pair))
		strings_add(&lines, drift_caveat(pair));
	push_all(&lines, spelling_caveats(pair));
	push_all(&lines, unjudged_notes(pair));
	return lines;
}

static struct strings notes_of(const struct history *history)
{
	struct strings notes = { 0 };

	for_each(side, &history->sides) {
		push_all(&notes, incident_lines(*side));
		push_all(&notes, side_notes(*side, true));
	}
	push_all(&notes, passed_over(history));
	push_all(&notes, missing_at_end(history));
	return notes;
}

struct strings history_caveats(const struct history *history)
{
	struct strings caveats = { 0 };

	for (size_t kernel = 1; kernel < history->sides.n; kernel++)
		for_each_in(line, pair_lines(pair_before(history, kernel)))
			strings_addf(&caveats, "%s against %s: %s", label_at(history, kernel),
				     label_at(history, kernel - 1), *line);
	push_all(&caveats, notes_of(history));
	if (*engine_caveat(pair_before(history, 1)))
		strings_add(&caveats, engine_caveat(pair_before(history, 1)));
	return caveats;
}

static void add_kernels_in_turn(struct buf *out, const struct history *history)
{
	buf_printf(out, "Kernels, each with what differs from the one before:\n");
	for (size_t kernel = 0; kernel < history->sides.n; kernel++) {
		add_wrapped(out, format("%3zu  ", kernel + 1),
			    side_title(history->sides.at[kernel]));
		if (kernel)
			for_each_in(line, pair_lines(pair_before(history, kernel)))
				add_wrapped(out, "     - ", *line);
	}
}

/* Cells go on further rows, under the same columns, when the page is full. */
static void add_columns(struct buf *out, struct strings cells, size_t width)
{
	const size_t across = MAIL_WIDTH / (width + 1);
	struct buf row = { 0 };

	for (size_t i = 0; i < cells.n; i++) {
		buf_printf(&row, "%*s", (int)width + 1, cells.at[i]);
		if ((i + 1) % across && i + 1 < cells.n)
			continue;
		buf_printf(out, "%.*s\n", (int)(row.len - ends_with(row.text, " ")), row.text);
		row.len = 0;
	}
}

static void add_line(struct buf *out, const struct history *history,
		     const struct history_line *line, size_t width)
{
	const double seconds = seconds_per(line->unit);
	char *marks = memset(xalloc(history->sides.n), ' ', history->sides.n);
	struct strings cells = { 0 };

	for_each(step, &history->steps)
		if (step->line == line)
			marks[step->to] = is_loss(&step->cell) ? '!' : '*';
	add_wrappedf(out, "", "%s (%s)", line_name(line), seconds ? "time" : line->unit);
	for (size_t kernel = 0; kernel < history->sides.n; kernel++) {
		const double value = line->values[kernel].mean;

		strings_addf(&cells, "%s%c",
			     seconds ? replace_all(quantity(value, line->unit), " ", "") :
				       figure(value),
			     marks[kernel]);
	}
	add_columns(out, cells, width);
}

static void add_lines(struct buf *out, const struct history *history)
{
	struct strings labels = { 0 }, numbers = { 0 };
	size_t width = VALUE_WIDTH + 1;
	struct keys keys = { 0 };
	bool fit = true;

	for_each(side, &history->sides) {
		fit &= fits_column((*side)->label, MAX_LABEL);
		width = MAX(width, strlen((*side)->label) + 1);
		strings_addf(&labels, "%s ", (*side)->label);
		strings_addf(&numbers, "%zu ", labels.n);
	}
	fit &= labels.n * (width + 1) <= MAIL_WIDTH;
	width = fit ? width : VALUE_WIDTH;
	for_each(line, &history->lines) {
		*push(&keys) = line->key;
		width = MAX(width, VALUE_WIDTH + !!seconds_per(line->unit));
	}
	buf_printf(out,
		   "\nEach point on each kernel; ! ends a step for the worse, * for the better:\n");
	add_columns(out, fit ? labels : numbers, width);
	for_each_in(index, reading_order(keys))
		with_temporaries(add_line(out, history, &history->lines.at[*index], width));
}

static bool are_alike(const struct history_step *a, const struct history_step *b)
{
	return a->from == b->from && a->to == b->to && is_loss(&a->cell) == is_loss(&b->cell) &&
	       same(a->line->key->workload, b->line->key->workload);
}

static void add_step(struct buf *out, const struct history *history,
		     const struct history_step *step, size_t alike)
{
	add_wrapped(out, "  ", step_sentence(history, step));
	for_each_in(cause, causes_in_brief(&step->cell))
		add_wrapped(out, "    ", *cause);
	if (alike)
		add_wrappedf(out, "    ", "%s of %s also step%s there", plural(alike, "more point"),
			     workload_name(step->line->key), alike > 1 ? "" : "s");
}

/* Of many, a workload's largest stands for the others between the same kernels. */
static void add_steps(struct buf *out, const struct history *history)
{
	bool *told = xalloc(history->steps.n);
	size_t shown = 0, left = history->steps.n;

	buf_printf(out, "%s", left ? "Steps, the largest first\n" : "");
	for_each(step, &history->steps) {
		const struct history_step *end = history->steps.at + history->steps.n;
		size_t alike = 0;

		if (told[step - history->steps.at] || shown++ >= MAX_STEPS_SHOWN)
			continue;
		for (const struct history_step *other = step + 1;
		     other < end && history->steps.n > MAX_STEPS_SHOWN; other++)
			if (are_alike(step, other))
				alike += told[other - history->steps.at] = true;
		with_temporaries(add_step(out, history, step, alike));
		left -= 1 + alike;
	}
	if (left)
		buf_printf(out, "  and %zu smaller; --format csv has all\n", left);
}

/* So that "no step" is not read as "no change". */
static const char *reach_sentence(const struct history *history)
{
	const struct history_line *noisiest = NULL;

	for_each(line, &history->lines)
		if (line->cell &&
		    line->smallest_step >
			    (noisiest ? noisiest->smallest_step : line->cell->thresholds.smallest))
			noisiest = line;
	return format_if(
		noisiest,
		"At the noisiest point (%s), two neighbours alone show a step only from %s on.",
		line_name(noisiest),
		amount_text(noisiest->cell, noisiest->smallest_step,
			    noisiest->smallest_step >= M_LN2));
}

const char *history_method(const struct history *history)
{
	bool provisional = false;

	for_each(line, &history->lines)
		provisional |= line->cell && line->cell->test.provisional;
	return join(
		string_list(
			engine_caveat(pair_before(history, 1)),
			provisional ?
				"With one boot of a kernel, the noise between boots may have to be assumed." :
				"",
			reach_sentence(history)),
		" ");
}

const char *history_result(const struct history *history)
{
	const char *last = label_at(history, history->sides.n - 1);
	const char *points = plural(history->lines.n, "point");
	size_t losses = 0, slower = 0, open = 0;
	struct buf text = { 0 };

	for_each(step, &history->steps)
		losses += is_loss(&step->cell);
	for_each(line, &history->lines) {
		slower += line->ends_slower;
		open += !line->compared_on_last;
	}
	buf_item(&text, "; ", last_kernel_misbehaved(history) ? "the last kernel misbehaved" : "");
	if (history->steps.n)
		buf_itemf(
			&text, "; ",
			"%s, %zu for the worse; %s is left slower than an earlier kernel at %zu of %s",
			plural(history->steps.n, "step"), losses, last, slower, points);
	else
		buf_itemf(&text, "; ", "no step in %s", points);
	if (history->losses_without_step.n)
		buf_itemf(&text, "; ", "%s on %s, without a step",
			  plural(history->losses_without_step.n, "slowdown"), last);
	if (open)
		buf_itemf(&text, "; ", "%s could not be compared on %s", plural(open, "point"),
			  last);
	else if (!reaches_last_kernel(history))
		buf_item(&text, "; ", NOT_ALL_COMPARED);
	return text.text;
}

const char *history_as_text(const struct history *history)
{
	struct buf out = { 0 };

	add_kernels_in_turn(&out, history);
	for_each_in(note, notes_of(history))
		add_wrapped(&out, "Note: ", *note);
	add_lines(&out, history);
	buf_printf(&out, "\n");
	add_wrapped(&out, "", history_method(history));
	buf_printf(&out, "\n");
	add_steps(&out, history);
	add_wrappedf(&out, "Result: ", "%s.", history_result(history));
	return out.text;
}
