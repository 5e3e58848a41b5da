// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/history.gp. */
#include "harness/report/report.h"

#define PANELS 20 /* of a picture */
#define PANELS_ACROSS 4
#define PANELS_EACH 2 /* of a workload, before the others have had theirs */
#define STEPS_NAMED 2
#define VISIBLE 0.05 /* of a line's largest step, for another to be coloured */
#define TITLE_WIDTH 68
#define STEP_WIDTH 64
#define MAX_TICKS 16
#define MAX_TICK_WIDTH 14

struct page {
	struct buf csv, ranges;
	struct strings names, steps[STEPS_NAMED], units;
};

struct placed {
	const struct history_line *line;
	size_t round;
};

DEFINE_LIST(lines, struct placed);

static int by_largest_step(const void *a, const void *b)
{
	const struct placed *x = a, *y = b;

	return CMP(x->round, y->round) ?:
		       (CMP(y->line->largest, x->line->largest) ?: CMP(x->line, y->line));
}

/* Where one picture cannot hold all, one workload's points must not crowd out the others'. */
static struct lines lines_in_order(const struct history *history)
{
	struct lines lines = { 0 };
	LIST(size_t) counts = { 0 };
	struct map workloads = { 0 };

	for_each(line, &history->lines)
		if (line->cell)
			push(&lines)->line = line;
	sort_list(&lines, by_largest_step);
	for_each(each, &lines) {
		size_t *count = item_for(&counts,
					 map_intern(&workloads, each->line->key->workload));
		const size_t turn = lines.n > PANELS ? (*count)++ : 0;

		each->round = each->line->largest ? turn >= PANELS_EACH : 2 + turn;
	}
	sort_list(&lines, by_largest_step);
	return lines;
}

static const char *step_title(const struct history_step *step)
{
	const struct cell *cell = &step->cell;
	const char *from = shortened_to_draw(label_of(cell, 0), MAX_TICK_WIDTH),
		   *to = shortened_to_draw(label_of(cell, 1), MAX_TICK_WIDTH);
	const char *where = step->shape != SHAPE_STEP ? format("from %s to %s", from, to) :
							format("on %s", to);

	return shortened_to_draw(join(string_list(format("%s %s", short_change(cell), where),
						  cause_in_short(cell)),
				      ": "),
				 STEP_WIDTH);
}

static void add_titles(struct page *page, const struct history *history,
		       const struct history_line *line)
{
	size_t named = 0;

	for_each(step, &history->steps)
		if (step->line == line && named < STEPS_NAMED)
			strings_add(&page->steps[named++], step_title(step));
	for (; named < STEPS_NAMED; named++)
		strings_add(&page->steps[named], named ? "" : "no step");
	strings_add(&page->names,
		    shortened_to_draw(replace_all(line_name(line), ", 1 task", ""), TITLE_WIDTH));
	strings_addf(&page->units, "%s (%s)", shortened_to_draw(line->unit, 20),
		     which_is_better(line->unit));
}

static enum verdict verdict_up_to(const struct history *history, const struct history_line *line,
				  size_t kernel)
{
	for_each(step, &history->steps)
		if (step->line == line && step->from < kernel && kernel <= step->to &&
		    fabs(step->cell.test.change) > VISIBLE * line->largest)
			return step->cell.test.verdict;
	return SAME;
}

/* A row has a kernel's value, and the segment that leads to it. */
static void add_panel(struct page *page, const struct history *history,
		      const struct history_line *line)
{
	double lowest = INFINITY, highest = 0;
	size_t before = SIZE_MAX;

	add_titles(page, history, line);
	for (size_t kernel = 0; kernel < history->sides.n; kernel++) {
		const struct range *value = &line->values[kernel];
		const enum verdict verdict = verdict_up_to(history, line, kernel);

		if (isnan(value->mean))
			continue;
		before = MIN(before, kernel);
		buf_printf(&page->csv, "%zu,%zu,%.8g,%.8g,%.8g,%zu,%.8g,%d,", page->names.n,
			   kernel + 1, value->mean, value->min, value->max, before + 1,
			   line->values[before].mean, verdict);
		csv_text(&page->csv, history->sides.at[kernel]->label);
		csv_text(&page->csv, line_name(line));
		csv_end(&page->csv);
		lowest = fmin(lowest, value->min);
		highest = fmax(highest, value->max);
		before = kernel;
	}

	/* Noise must not fill a panel as a step does. */
	const double noise = fmax(2 * line->cell->thresholds.smallest,
				  fmin(line->cell->test.margin / 2, 0.25));
	const double room = fmax(0.08 * (highest - lowest),
				 noise * highest - (highest - lowest) / 2);

	buf_printf(&page->ranges, "lowest[%zu] = %.8e\nhighest[%zu] = %.8e\n", page->names.n,
		   fmax(lowest - room, 0), page->names.n, highest + room);
}

static void plot_page(struct report *report, const struct history *history, struct lines lines,
		      size_t first)
{
	const size_t count = MIN(lines.n - first, PANELS), across = MIN(count, PANELS_ACROSS);
	const char *path = first ? plot_path(report, "history", format("%zu", first / PANELS + 1),
					     false) :
				   "history";
	const char *title = format("%zu kernels in order, the largest step first%s",
				   history->sides.n,
				   format_if(count < lines.n, ": points %zu to %zu of %zu",
					     first + 1, first + count, lines.n));
	struct buf variables = { 0 };
	struct strings ticks = { 0 };
	struct page page = { 0 };

	buf_printf(
		&page.csv,
		"panel,place,value,lowest_boot,highest_boot,place_before,value_before,verdict_number,kernel,point\n");
	for (size_t i = first; i < first + count; i++)
		add_panel(&page, history, lines.at[i].line);
	add_file(report, format("%s.csv", path), page.csv.text);
	/* A tick's label is a printf format to gnuplot. */
	for_each(side, &history->sides)
		strings_add(&ticks, replace_all(shortened_to_draw((*side)->label, MAX_TICK_WIDTH),
						"%", "%%"));
	add_array(&variables, "tick", &ticks);
	add_array(&variables, "panel", &page.names);
	add_array(&variables, "largest", &page.steps[0]);
	add_array(&variables, "second", &page.steps[1]);
	add_array(&variables, "unit", &page.units);
	add_string(&variables, "history_data", format("%s.csv", base_name(path)));
	add_string(&variables, "history_title", title);
	add_string(&variables, "machine",
		   shortened_to_draw(machine_line(history->sides.at[0]), 88));
	buf_printf(
		&variables,
		"across = %zu\ntick_stride = %zu\nwidth = %zu\nheight = %zu\narray lowest[%zu]\narray highest[%zu]\n%s",
		across, howmany(ticks.n, MAX_TICKS), MAX(460 * across, 920),
		80 + 285 * howmany(count, across), count, count, page.ranges.text);
	write_script(report, path, title, variables.text, drawing("history"));
}

void plot_history(struct report *report, const struct history *history)
{
	const struct lines lines = lines_in_order(history);

	for (size_t first = 0; first < MIN(lines.n, PANELS * MAX_PLOTS / 4); first += PANELS)
		with_temporaries(plot_page(report, history, lines, first));
}
