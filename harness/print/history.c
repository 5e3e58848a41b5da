// SPDX-License-Identifier: GPL-2.0-only
/* A history as text: what differs on the way, each point's values, and the steps. */
#include "harness/print/print.h"

#define MAX_LABEL 9 /* that can head a column */
#define VALUE_WIDTH 6
#define TIME_WIDTH 7

static const char *step_sentence(const struct history *history, const struct history_step *step)
{
	const struct cell *cell = &step->cell;

	return format("%s: %s%s", line_name(step->line),
		      join(string_list(format("%s between %s and %s", change_in_words(cell),
					      label_of(cell, BASE), label_of(cell, OTHER)),
				       step_remarks(history, step)),
			   ", "),
		      cell->test.provisional ? " (provisional)" : "");
}

static void add_kernels_in_turn(struct buf *out, const struct timeline *timeline)
{
	buf_printf(out, "Kernels, each with what differs from the one before:\n");
	for (size_t kernel = 0; kernel < timeline->differences.n; kernel++) {
		add_wrapped(out, format("%3zu  ", kernel + 1),
			    side_title(timeline->history->sides.at[kernel]));
		add_items(out, "     - ", timeline->differences.at[kernel]);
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
		add_line_of_columns(out, row.text);
		row.len = 0;
	}
}

static bool has_own_unit(const struct history_line *line)
{
	return seconds_per(line->unit) || is_size(line->unit);
}

static void add_line(struct buf *out, const struct history *history,
		     const struct history_line *line, size_t width)
{
	char *marks = memset(xalloc(history->sides.n), ' ', history->sides.n);
	struct strings cells = { 0 };

	for_each(step, &history->steps)
		if (step->line == line)
			marks[step->to] = is_loss(&step->cell) ? '!' : '*';
	add_wrappedf(out, "", "%s (%s)", line_name(line), unit_title(line->metric, line->unit));
	for (size_t kernel = 0; kernel < history->sides.n; kernel++) {
		const double value = line->values[kernel].mean;

		strings_addf(&cells, "%s%c",
			     has_own_unit(line) ? replace_all(quantity(value, line->unit), " bytes",
							      "", "iB", "", " ", "") :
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
		width = MAX(width, seconds_per(line->unit) ? TIME_WIDTH : VALUE_WIDTH);
	}
	buf_printf(out,
		   "\nEach point on each kernel; ! ends a step for the worse, * for the better:\n");
	add_columns(out, fit ? labels : numbers, width);
	for_each_in(index, reading_order(keys))
		with_temporaries(add_line(out, history, &history->lines.at[*index], width));
}

static void add_steps(struct buf *out, const struct timeline *timeline)
{
	if (timeline->steps.n)
		buf_printf(out, "Steps, the largest first\n");
	for_each(each, &timeline->steps) {
		add_wrapped(out, "  ", step_sentence(timeline->history, each->step));
		add_items(out, "    ", each->causes);
		if (each->alike)
			add_wrappedf(out, "    ", "%s of %s also step%s there",
				     plural(each->alike, "more point"),
				     workload_name(each->step->line->key),
				     each->alike > 1 ? "" : "s");
	}
	if (timeline->smaller_steps)
		buf_printf(out, "  and %zu smaller; --format csv has all\n",
			   timeline->smaller_steps);
}

const char *timeline_as_text(const struct timeline *timeline)
{
	struct buf out = { 0 };

	add_kernels_in_turn(&out, timeline);
	add_items(&out, "Note: ", timeline->notes);
	add_lines(&out, timeline->history);
	buf_printf(&out, "\n");
	add_wrapped(&out, "", timeline->method);
	buf_printf(&out, "\n");
	add_steps(&out, timeline);
	add_wrappedf(&out, "Result: ", "%s.", timeline->summary);
	return out.text;
}
