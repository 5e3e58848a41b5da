// SPDX-License-Identifier: GPL-2.0-only
/* What a history shows: what differs on the way, its leading steps, and what is no step. */
#include "harness/result/internal.h"

#define MAX_STEPS 20

static const char *label_at(const struct history *history, size_t kernel)
{
	return history->sides.at[kernel]->label;
}

const char *line_name(const struct history_line *line)
{
	const char *name = name_with_tasks(line->data, line->key);

	/* First, since a picture cuts long names short. */
	if (quantity_of(line->metric, line->unit)->is_extra)
		return format("%s of %s", line->metric, name);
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

static bool is_worth_a_note(const struct history_line *line, const struct stray_boot *stray)
{
	const struct range *own = &line->values[stray->kernel];

	return own->max > own->min * (1 + line->cell->thresholds.smallest);
}

/* What looks like a step in the values, and why it is none. */
static struct strings changes_that_are_no_steps(const struct history *history)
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
			     line_name(step->line), label_of(&step->cell, BASE),
			     label_of(&step->cell, OTHER),
			     step->cell.mismatch ? mismatch_text(&step->cell) :
						   "it only moved with the machine");
	for_each(cell, &history->losses_without_step)
		strings_addf(
			&notes, "%s: %s on %s than on %s, if only those two are compared. %s",
			cell_name(*cell), change_in_words(*cell), label_of(*cell, OTHER),
			label_of(*cell, BASE),
			is_percentile(*cell) ?
				"`faultline compare` has the percentiles" :
				"No step stands out among all the kernels; more boots would tell");
	return notes;
}

/* Each reason once, with its workloads. */
static struct strings missing_at_end(const struct history *history)
{
	const size_t last = history->sides.n - 1;
	struct strings notes = points_not_run(pair_before(history, last));
	struct map absent = { 0 };

	push_all(&notes, points_not_compared(pair_before(history, last)));
	for_each(line, &history->lines)
		if (!line->records[last] && !line->records[last - 1])
			map_intern(&absent, workload_name(line->key));
	if (absent.keys.n)
		strings_addf(&notes, "Some points not compared (not measured on %s): %s",
			     label_at(history, last), join(absent.keys, ", "));
	return reaches_last_kernel(history) ? (struct strings){ 0 } : notes;
}

static bool are_alike(const struct history_step *a, const struct history_step *b)
{
	return a->from == b->from && a->to == b->to && is_loss(&a->cell) == is_loss(&b->cell) &&
	       same(a->line->key->workload, b->line->key->workload);
}

/* Of many steps, a workload's largest stands for its others between the same kernels. */
static void choose_steps(struct timeline *timeline)
{
	const struct history *history = timeline->history;

	for_each(step, &history->steps) {
		struct leading_step *alike = NULL;

		for_each(earlier, &timeline->steps)
			if (history->steps.n > MAX_STEPS && are_alike(earlier->step, step))
				alike = earlier;
		if (alike)
			alike->alike++;
		else if (timeline->steps.n == MAX_STEPS)
			timeline->smaller_steps++;
		else
			*push(&timeline->steps) = (struct leading_step){
				.step = step, .causes = kept_texts(causes_in_brief(&step->cell))
			};
	}
}

/* So that "no step" is not read as "no change". */
static const char *smallest_step_text(const struct history *history)
{
	const struct history_line *noisiest = NULL;

	for_each(line, &history->lines)
		if (line->cell &&
		    line->smallest_step >
			    (noisiest ? noisiest->smallest_step : line->cell->thresholds.smallest))
			noisiest = line;
	return format_if(
		noisiest,
		"At the noisiest point (%s), a step under %s between two kernels could not have been seen.",
		line_name(noisiest),
		amount_text(noisiest->cell, noisiest->smallest_step,
			    noisiest->smallest_step >= M_LN2));
}

static const char *method_of(const struct history *history, const char *instrument)
{
	bool provisional = false;

	for_each(line, &history->lines)
		provisional |= line->cell && line->cell->test.provisional;
	return join(
		string_list(
			instrument,
			provisional ?
				"With one boot of a kernel, the noise between boots may have to be assumed." :
				"",
			smallest_step_text(history)),
		" ");
}

static const char *summary_of(const struct history *history)
{
	const char *last = label_at(history, history->sides.n - 1);
	const struct quantity *of = quantity_in(history->lines.n ? history->lines.at->unit : "");
	const char *points = plural(history->lines.n, of->is_count ? "count" : "point");
	size_t losses = 0, slower = 0, open = 0;
	struct buf text = { 0 };

	for_each(step, &history->steps)
		if (is_loss(&step->cell))
			losses++;
	for_each(line, &history->lines) {
		if (line->ends_slower)
			slower++;
		if (!line->compared_on_last)
			open++;
	}
	buf_item(&text, "; ", last_kernel_misbehaved(history) ? "the last kernel misbehaved" : "");
	if (history->steps.n)
		buf_itemf(
			&text, "; ",
			"%s, %zu for the worse; %s is left %s than an earlier kernel at %zu of %s",
			plural(history->steps.n, "step"), losses, last, verdict_text(of, SLOWER),
			slower, points);
	else
		buf_itemf(&text, "; ", "no step in %s", points);
	if (history->losses_without_step.n)
		buf_itemf(&text, "; ", "%s on %s, without a step",
			  plural(history->losses_without_step.n, loss_noun(of)), last);
	if (open)
		buf_itemf(&text, "; ", "%s could not be compared on %s", plural(open, "point"),
			  last);
	else if (!reaches_last_kernel(history))
		buf_item(&text, "; ", NOT_ALL_COMPARED);
	return text.text;
}

static struct strings differences_of(const struct pair *pair)
{
	const struct notes notes = pair_notes(pair);
	struct strings lines = texts_of(notes, NOTE_DIFFERENCE);

	push_all(&lines, texts_of(notes, NOTE_DRIFT | NOTES_ON_IMPORT));
	return lines;
}

const struct timeline *find_timeline(const struct history *history)
{
	struct timeline *timeline = xalloc(sizeof(*timeline));

	timeline->history = history;
	push(&timeline->differences); /* the first kernel has none */
	for (size_t kernel = 1; kernel < history->sides.n; kernel++)
		*push(&timeline->differences) =
			kept_texts(differences_of(pair_before(history, kernel)));
	for_each(side, &history->sides)
		push_all(&timeline->notes,
			 kept_texts(texts_of(side_notes(*side), NOTE_INCIDENT | NOTES_ON_DATA)));
	push_all(&timeline->notes, changes_that_are_no_steps(history));
	push_all(&timeline->notes, missing_at_end(history));
	choose_steps(timeline);
	timeline->instrument = instrument_caveat(history->sides.at[0]);
	timeline->method = method_of(history, timeline->instrument);
	timeline->summary = summary_of(history);
	return timeline;
}

struct strings timeline_caveats(const struct timeline *timeline)
{
	const struct history *history = timeline->history;
	struct strings caveats = { 0 };

	for (size_t kernel = 1; kernel < history->sides.n; kernel++)
		for_each(line, &timeline->differences.at[kernel])
			strings_addf(&caveats, "%s against %s: %s", label_at(history, kernel),
				     label_at(history, kernel - 1), *line);
	push_all(&caveats, timeline->notes);
	if (*timeline->instrument)
		strings_add(&caveats, timeline->instrument);
	return caveats;
}
