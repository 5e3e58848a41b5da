// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/change.gp. */
#include "harness/report/report.h"

#define MAX_ROWS 40

/* The axis is in the measure of the words: percent, or once something has doubled, factors. */
struct chart {
	struct buf csv;
	struct strings names, rests, words;
	const struct cell *first;
	bool factors;
	int better; /* of all its cells; 0 if they differ */
	double reach;
};

static struct chart start_chart(struct cells cells)
{
	struct chart chart = { .first = cells.at[0], .better = cells.at[0]->thresholds.better };

	buf_printf(
		&chart.csv,
		"row,speed_ratio,low,high,verdict_number,verdict,cell,drawn_at,drawn_from,drawn_to\n");
	for_each(cell, &cells) {
		chart.factors |= is_factor(*cell);
		chart.better = (*cell)->thresholds.better == chart.better ? chart.better : 0;
	}
	return chart;
}

/* To the right is faster, whatever the unit. */
static double position(const struct chart *chart, const struct cell *cell, double gain)
{
	const int better = cell->thresholds.better;
	const double in_percent = better * percent(better * gain);

	if (!chart->factors)
		return in_percent;
	/* 40% less rate is not the factor that 40% more time is, but they share a tick. */
	if (!chart->better && fabs(gain) < M_LN2)
		return copysign(log1p(fabs(in_percent) / 100), gain);
	return gain;
}

/* A long name goes on a second line, broken at a space. */
static void add_row(struct chart *chart, const char *name, size_t width, const char *words)
{
	const size_t first = width -
			     MIN(strlen(drawable(printable(name))) - strlen(name), width / 2);
	const char *space = strlen(name) > first ? memrchr(name, ' ', first) : NULL;

	strings_add(&chart->names,
		    space ? copy_text(name, space - name) : shortened_to_draw(name, width));
	strings_add(&chart->rests, space ? shortened_to_draw(space + 1, width) : "");
	strings_add(&chart->words, words);
}

static void add_mark(struct chart *chart, size_t row, const struct cell *cell, const char *name)
{
	const double margin = fmin(cell->test.margin, 20);
	const double gain = cell->test.change * cell->thresholds.better;
	const double shown = fmin(margin, fmax(fabs(gain), 4 * cell->thresholds.smallest));

	chart->reach = fmax(chart->reach,
			    fabs(position(chart, cell, gain + copysign(shown, gain))));
	buf_printf(&chart->csv, "%zu,%.8g,%.8g,%.8g,%d,%s,", row, exp(gain), exp(gain - margin),
		   exp(gain + margin), cell->test.verdict, verdict_names[cell->test.verdict]);
	csv_text(&chart->csv, name);
	buf_printf(&chart->csv, "%.6g,%.6g,%.6g\n", position(chart, cell, gain),
		   position(chart, cell, gain - margin), position(chart, cell, gain + margin));
}

static const char *finish_chart(struct report *report, const struct chart *chart, const char *file)
{
	const struct cell *first = chart->first;
	const double drift = report->comparison.pairs.n > 1 ? 0 : machine_drift(first->pair);
	struct buf variables = { 0 };

	add_file(report, file, chart->csv.text);
	add_array(&variables, "row", &chart->names);
	add_array(&variables, "rest", &chart->rests);
	add_array(&variables, "verdict", &chart->words);
	buf_printf(&variables, "change_data = %s\nfactors = %d\nreach = %.8e\ndrift = %.8e\n",
		   gnuplot_string(file), chart->factors,
		   1.1 * fmax(fmax(chart->reach, fabs(position(chart, first, drift))), 0.2),
		   position(chart, first, drift));
	buf_printf(&variables, "better = %d\n", chart->better);
	add_string(&variables, "change_label",
		   format("against %s, with 95%% intervals",
			  shortened_to_draw(is_series(&report->comparison) ?
						    base_title(&report->comparison) :
						    title_of_side(first, 0),
					    24)));
	add_string(&variables, "directions",
		   format("<- %s        %s ->", worse_words(first->quantity),
			  first->quantity->better));
	return variables.text;
}

static const char *with_kernel(const struct report *report, const struct cell *cell,
			       const char *name)
{
	return format("%s%s",
		      format_if(report->comparison.pairs.n > 1, "%s: ", pair_title(cell->pair)),
		      name);
}

const char *change_variables(struct report *report, const struct cells *cells, const char *file,
			     size_t name_width)
{
	struct chart chart = start_chart(*cells);

	for_each(each, cells) {
		const struct cell *cell = *each;
		const char *name = with_kernel(report, cell, cell_name(cell));

		add_row(&chart, name, name_width,
			is_finding(cell) ? short_change(cell) : verdict_names[cell->test.verdict]);
		add_mark(&chart, chart.names.n, cell, name);
	}
	return finish_chart(report, &chart, file);
}

static bool is_plotted(const struct cell *cell)
{
	return !cell->mismatch && (!cell->percentile || is_new_finding(cell));
}

/* What is slower or faster first, then the changes that are largest beside their noise. */
struct cells leading_cells(const struct report *report, size_t max)
{
	struct cells cells = { 0 };

	for_each_in(cell, by_workload_in_turn(report->findings))
		*push(&cells) = *cell;
	for_each_in(cell, by_workload_in_turn(ranked_cells(&report->comparison, NULL, is_plotted)))
		if (!is_finding(*cell))
			*push(&cells) = *cell;
	cells.n = MIN(cells.n, max);
	return cells;
}

void plot_change(struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	struct cells cells = leading_cells(report, SIZE_MAX);
	const size_t all = cells.n;

	/* The largest of many changes that are all noise would look like a loss. */
	if (!all || (all > MAX_ROWS && !report->findings.n))
		return;
	if (all > MAX_ROWS)
		cells.n = MIN(report->findings.n, MAX_ROWS);
	cells = in_reading_order(cells);

	const char *other = kernel_name(comparison->pairs.at[0].other);
	const char *title = format(
		"%s against %s%s", comparison->pairs.n > 1 ? "Other kernels" : other,
		is_series(comparison) ? base_title(comparison) :
					kernel_name(comparison->sides.at[0]),
		format_if(cells.n < all, ": the leading %zu of %zu comparisons", cells.n, all));

	write_script(report, "change", title,
		     format("width = 1300\nheight = %zu\nchange_title = %s\n%s", 190 + 28 * cells.n,
			    plot_title(title, comparison->sides.at[0]),
			    change_variables(report, &cells, "change.csv", 72)),
		     format("set lmargin at screen 0.48\nset rmargin at screen 0.88\n%s",
			    drawing("change")));
}
