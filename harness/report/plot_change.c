// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/change.gp. */
#include "harness/report/report.h"

#define MAX_CHANGE_ROWS 150

/* A long name goes on a second line, broken at a space. */
static void add_name(struct strings *names, struct strings *rests, const char *name, size_t width)
{
	const char *space = strlen(name) > width ? memrchr(name, ' ', width) : NULL;

	strings_add(names, space ? copy_text(name, space - name) : shortened(name, width));
	strings_add(rests, space ? shortened(space + 1, width) : "");
}

/* Speed, not value: to the right is faster whatever the unit. */
const char *change_variables(struct report *report, const struct cells *cells, const char *file,
			     size_t name_width)
{
	struct buf csv = { 0 }, variables = { 0 };
	struct strings names = { 0 }, rests = { 0 }, words = { 0 };
	double reach = 0;

	buf_printf(&csv, "row,speed_ratio,low,high,verdict_number,verdict,cell\n");
	for (size_t i = 0; i < cells->n; i++) {
		const struct cell *cell = cells->at[i];
		const struct test *test = &cell->test;
		const double gain = test->change * cell->thresholds.better;
		const char *name = format("%s%s",
					  format_if(report->comparison.pairs.n > 1, "%s%s%s: ",
						    cell->pair->host, *cell->pair->host ? " " : "",
						    label_of(cell, 1)),
					  cell_name(cell));

		add_name(&names, &rests, name, name_width);
		strings_add(&words, is_finding(cell) ? replace_all(change_in_words(cell),
								   " instructions", "") :
						       verdict_names[test->verdict]);
		reach = fmax(reach,
			     fabs(gain) + fmin(test->margin,
					       fmax(fabs(gain), 4 * cell->thresholds.smallest)));
		buf_printf(&csv, "%zu,%.8g,%.8g,%.8g,%d,%s,", names.n, exp(gain),
			   exp(gain - fmin(test->margin, 20)), exp(gain + fmin(test->margin, 20)),
			   test->verdict, verdict_names[test->verdict]);
		csv_text(&csv, name);
		csv_end(&csv);
	}
	add_file(report, file, csv.text);
	add_array(&variables, "row", &names);
	add_array(&variables, "rest", &rests);
	add_array(&variables, "verdict", &words);
	buf_printf(&variables, "change_data = %s\nreach = %.8e\n", gnuplot_string(file),
		   1.1 * fmax(reach, 0.002));

	const bool counted = is_counted(cells->at[0]);

	buf_printf(&variables, "change_label = %s\ndirections = '%s'\n",
		   gnuplot_string(format("%s against %s, with 95%% intervals",
					 counted ? "work per instruction" : "speed",
					 shortened(cells->at[0]->pair->base->label, 24))),
		   counted ? "<- more instructions        fewer ->" : "<- slower        faster ->");
	return variables.text;
}

static bool is_plotted(const struct cell *cell)
{
	return !cell->mismatch && (!cell->percentile || is_finding(cell));
}

/* What is slower or faster first, then the changes that are largest beside their noise. */
struct cells leading_cells(const struct report *report, size_t max)
{
	struct cells cells = ranked_cells(&report->comparison, NULL, is_plotted);

	cells.n = MIN(cells.n, max);
	return cells;
}

void plot_change(struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	struct cells cells = { 0 };

	for_each(cell, &comparison->cells)
		if (is_plotted(cell))
			*push(&cells) = cell;
	if (cells.n > MAX_CHANGE_ROWS)
		cells = leading_cells(report, MAX_CHANGE_ROWS);
	if (!cells.n)
		return;

	const char *other = kernel_name(comparison->pairs.at[0].other);
	const char *title = format("%s against %s",
				   comparison->pairs.n > 1 ? "Other kernels" : other,
				   kernel_name(comparison->sides.at[0]));

	write_script(report, "change", title,
		     format("width = 1300\nheight = %zu\nchange_title = %s\n%s", 170 + 26 * cells.n,
			    plot_title(title, comparison->sides.at[0]),
			    change_variables(report, &cells, "change.csv", 72)),
		     format("set lmargin at screen 0.48\nset rmargin at screen 0.88\n%s",
			    drawing("change")));
}
