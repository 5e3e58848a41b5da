// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/change.gp. */
#include "harness/plot/script.h"

#define MAX_ROWS 40

/* The axis matches the words: it is in percent, or in factors if any value has doubled. */
struct chart {
	struct buf csv;
	bool factors;
	int better; /* of all its cells; 0 if they differ */
	double reach;
};

static struct chart start_chart(struct cells cells)
{
	struct chart chart = { .better = cells.at[0]->thresholds.better };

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
	/* Both a rate that fell by 40% and a time that grew by 40% lie at the tick "40%". */
	if (!chart->better && fabs(gain) < M_LN2)
		return copysign(log1p(fabs(in_percent) / 100), gain);
	return gain;
}

/* A long name goes on a second line, broken at a space. */
static void add_name(struct script *script, const char *name, size_t width)
{
	const char *fitting = shortened_to_draw(name, width);
	const char *space = same(fitting, name) ? NULL : memrchr(name, ' ', strlen(fitting));

	append_text(script, "row", space ? copy_text(name, space - name) : fitting);
	append_text(script, "rest", space ? shortened_to_draw(space + 1, width) : "");
}

static void add_mark(struct chart *chart, size_t row, const struct cell *cell, const char *name)
{
	const double margin = fmin(cell->test.margin, 20);
	const double gain = cell->test.change * cell->thresholds.better;
	const double shown = fmin(margin, fmax(fabs(gain), 4 * cell->thresholds.smallest));

	chart->reach = fmax(chart->reach,
			    fabs(position(chart, cell, gain + copysign(shown, gain))));
	buf_printf(&chart->csv, "%zu,%.8g,%.8g,%.8g,%d,%s,", row, exp(gain), exp(gain - margin),
		   exp(gain + margin), cell->test.verdict,
		   verdict_text(cell->quantity, cell->test.verdict));
	csv_text(&chart->csv, name);
	buf_printf(&chart->csv, "%.6g,%.6g,%.6g\n", position(chart, cell, gain),
		   position(chart, cell, gain - margin), position(chart, cell, gain + margin));
}

void add_changes(struct gallery *gallery, struct script *script, struct cells cells,
		 const char *file, size_t name_width)
{
	const struct result *result = gallery->result;
	const struct cell *first = cells.at[0];
	struct chart chart = start_chart(cells);
	bool is_mixed = false;

	for (size_t i = 0; i < cells.n; i++) {
		const struct cell *cell = cells.at[i];
		const char *name =
			format("%s%s",
			       format_if(result->pairs.n > 1, "%s: ", pair_title(cell->pair)),
			       cell_name(cell));

		is_mixed |= cell->quantity != first->quantity;
		add_name(script, name, name_width);
		append_text(script, "verdict", change_or_verdict(cell));
		add_mark(&chart, i + 1, cell, name);
	}
	add_file(gallery->folder, file, chart.csv.text);

	const double drift = position(&chart, first,
				      result->pairs.n > 1 ? 0 : machine_drift(first->pair));
	const char *base = result->is_series ? base_title(result) : title_of_side(first, BASE);

	set_text(script, "change_data", file);
	set_integer(script, "factors", chart.factors);
	set_integer(script, "better", chart.better);
	set_real(script, "reach", 1.1 * fmax(fmax(chart.reach, fabs(drift)), 0.2));
	set_real(script, "drift", drift);
	/* A side that is named by a setting's path differs from the other at its end. */
	set_text(script, "change_label",
		 format("against %s, with 95%% intervals",
			shortened_to_draw(strchr(base, '=') ? base_name(base) : base, 24)));
	set_text(script, "directions",
		 is_mixed ? "<- worse        better ->" :
			    format("<- %s        %s ->", worse_words(first->quantity),
				   first->quantity->better));
}

void plot_change(struct gallery *gallery)
{
	const struct result *result = gallery->result;
	const struct dataset *base = result->comparison->sides.at[0];
	struct cells cells = result->plotted;
	struct script script = { 0 };

	/* The largest of many changes that are all noise would look like a loss. */
	if (cells.n > MAX_ROWS)
		cells.n = MIN(result->overall.changes.n, MAX_ROWS);
	if (!cells.n)
		return;

	const char *title = format(
		"%s against %s%s",
		result->pairs.n > 1 ? "Other kernels" : kernel_name(result->leading->pair->other),
		result->is_series ? base_title(result) : kernel_name(base),
		format_if(cells.n < result->plotted.n, ": the leading %zu of %zu comparisons",
			  cells.n, result->plotted.n));

	set_integer(&script, "width", 1300);
	set_integer(&script, "height", 190 + 28 * cells.n);
	set_text(&script, "change_title", title);
	set_text(&script, "change_subtitle", subtitle_of(base));
	add_changes(gallery, &script, in_reading_order(cells), "change.csv", 72);
	write_script(gallery, "change", title, &script,
		     format("set lmargin at screen 0.48\nset rmargin at screen 0.88\n%s",
			    drawing("change")));
}
