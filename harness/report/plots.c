// SPDX-License-Identifier: GPL-2.0-only
/* Which plots a report has, and the data and variables that plots/ draws each from. */
#include <math.h>

#include "harness/report/report.h"

#define MAX_SWEEP_PLOTS 200
#define MAX_CHANGE_ROWS 150
#define SUMMARY_ROWS 10
#define TITLE_WIDTH 88

static const char *drawing(const char *name)
{
	return strchr(embedded(format("plots/%s.gp", name)), '\n') + 1;
}

static void add_array(struct buf *variables, const char *name, const struct strings *texts)
{
	buf_printf(variables, "array %s[%zu]\n", name, MAX(texts->n, 1));
	for (size_t i = 0; i < MAX(texts->n, 1); i++)
		buf_printf(variables, "%s[%zu] = %s\n", name, i + 1,
			   gnuplot_string(texts->n ? texts->at[i] : ""));
}

static const char *shortened(const char *text, size_t width)
{
	return strlen(text) > width ? printable(format("%.*s...", (int)width - 3, text)) : text;
}

static const char *kernel_name(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");

	return shortened(*release && !starts_with(data->label, release) ?
				 format("%s (%s)", data->label, release) :
				 data->label,
			 48);
}

/* The base of the sweep, and the kernels that are compared with it. */
static struct datasets kernels_with(const struct report *report, const struct dataset *base)
{
	struct datasets kernels = { 0 };

	*push(&kernels) = (struct dataset *)base;
	for_each(pair, &report->comparison.pairs)
		if (pair->base == base)
			*push(&kernels) = (struct dataset *)pair->other;
	return kernels;
}

/* Adds the value, and the lowest and highest trial.  Returns the highest. */
static double add_spread(struct buf *row, const struct series *series, const char *unit)
{
	const double scale = !series ? NAN :
			     same(series->unit, unit) ?
				       1 :
				       seconds_per(series->unit) / seconds_per(unit);
	double least = NAN, most = NAN;

	for (size_t i = 0; series && i < series->values.n; i++) {
		least = fmin(least, series->values.at[i].value * scale);
		most = fmax(most, series->values.at[i].value * scale);
	}
	if (least > 0 && isfinite(most))
		buf_printf(row, "%.8g,%.8g,%.8g,", exp(summarize(series, scale).mean), least, most);
	else
		buf_printf(row, "NaN,NaN,NaN,");
	return isfinite(most) ? most : 0;
}

static double position(const struct sweep *sweep, size_t index)
{
	const struct point_key *key = &sweep->records.at[index]->key;

	if (sweep->records.n == 1 || same(sweep->axis, "numa"))
		return index + 1;
	return MAX(same(sweep->axis, "size") ? key->size : key->tasks, 1);
}

static const char *sweep_variables(struct report *report, const struct sweep *sweep,
				   const char *file)
{
	const struct datasets kernels = kernels_with(report, sweep->data);
	const struct record *first = sweep->records.at[0];
	const struct series *headline = headline_of(sweep->data, first);
	const char *tasks = dataset_fact(sweep->data, format("tasks.%s", first->key.workload));
	const bool by_tasks = same(sweep->axis, "tasks"),
		   categories = sweep->records.n == 1 || same(sweep->axis, "numa");
	struct strings names = { 0 }, ticks = { 0 };
	struct buf csv = { 0 }, variables = { 0 };
	double most = 0;

	csv_text(&csv, sweep->axis);
	for_each(kernel, &kernels) {
		strings_add(&names, kernel_name(*kernel));
		for (int i = 0; i < 3; i++)
			csv_text(&csv, format("%s%s", (*kernel)->label,
					      !i     ? "" :
					      i == 1 ? " lowest" :
						       " highest"));
	}
	csv_end(&csv);
	buf_printf(&variables, "array tick_at[%zu]\n", sweep->records.n);
	for (size_t i = 0; i < sweep->records.n; i++) {
		const struct record *record = sweep->records.at[i];

		csv_number(&csv, position(sweep, i));
		for_each(kernel, &kernels)
			most = fmax(
				most,
				add_spread(&csv,
					   find_series(*kernel,
						       matching_record(
							       *kernel, sweep->data,
							       record - sweep->data->records.at),
						       headline->metric),
					   headline->unit));
		csv_end(&csv);
		/* A tick's label is a printf format to gnuplot. */
		strings_add(&ticks, replace_all(key_field(&record->key, sweep->axis), "%", "%%"));
		buf_printf(&variables, "tick_at[%zu] = %.1f\n", i + 1, position(sweep, i));
	}
	add_file(report, file, csv.text);
	add_array(&variables, "kernel", &names);
	add_array(&variables, "tick", &ticks);
	buf_printf(&variables, "sweep_data = %s\ncategories = %d\nhighest = %.8e\n",
		   gnuplot_string(file), categories, most ? most : 1);
	/* Children that a single parent forks are not expected to scale. */
	buf_printf(&variables, "ideal = %.8e\n",
		   by_tasks && !categories && direction_of(headline->unit) > 0 &&
				   !same(tasks, "children") ?
			   exp(summarize(headline, 1).mean) / position(sweep, 0) :
			   0);
	buf_printf(&variables, "x_label = %s\n",
		   gnuplot_string(by_tasks   ? (*tasks && !strchr(tasks, ' ') ? tasks : "tasks") :
				  categories ? "placement of memory" :
					       "size (bytes)"));
	buf_printf(&variables, "y_label = %s\n",
		   gnuplot_string(format("%s (%s is better)", headline->unit,
					 direction_of(headline->unit) > 0 ? "higher" : "lower")));
	return variables.text;
}

static const char *sweep_title(const struct sweep *sweep)
{
	const struct point_key *key = &sweep->records.at[0]->key;
	const char *name = point_name(sweep->data, key, sweep->axis);

	return shortened(same(sweep->axis, "tasks") || !key->tasks ?
				 name :
				 format("%s, tasks=%u", name, key->tasks),
			 70);
}

static void plot_sweeps(struct report *report, const struct dataset *base, const char *axis,
			struct strings *taken)
{
	const struct sweeps sweeps = find_sweeps(base, axis);

	for_each(sweep, &sweeps) {
		if (sweep->records.n < 2 || report->plots.n >= MAX_SWEEP_PLOTS)
			continue;

		const char *title = sweep_title(sweep),
			   *stem = file_name_for(replace_all(
				   replace_all(replace_all(title, ", ", "-"), " ", "-"), "=", "-"));
		const char *name = format("%s-by-%s", stem, axis);

		for (unsigned int n = 2; !strings_add_new(taken, name); n++)
			name = format("%s-by-%s-%u", stem, axis, n);
		write_script(
			report, name, format("%s, by %s", title, axis),
			format("width = 900\nheight = 560\nsweep_title = %s . \"\\n\" . %s\n%s",
			       gnuplot_string(title),
			       gnuplot_string(shortened(machine_line(base), TITLE_WIDTH)),
			       sweep_variables(report, sweep, format("%s.csv", name))),
			drawing("sweep"));
	}
}

/* Speed, not value: to the right is faster whatever the unit. */
static const char *change_variables(struct report *report, const struct cells *cells,
				    const char *file, size_t name_width)
{
	struct buf csv = { 0 }, variables = { 0 };
	struct strings names = { 0 }, words = { 0 };
	double reach = 0;

	buf_printf(&csv, "row,speed_ratio,low,high,verdict_number,verdict,cell\n");
	for_each(item, cells) {
		const struct cell *cell = *item;
		const struct judgement *j = &cell->judgement;
		const double gain = j->change * cell->standards.better;
		const char *name = report->comparison.pairs.n > 1 ?
					   format("%s%s%s: %s", cell->pair->host,
						  *cell->pair->host ? " " : "",
						  cell->pair->other->label, cell_name(cell)) :
					   cell_name(cell);

		strings_add(&names, shortened(name, name_width));
		strings_add(&words,
			    is_finding(cell) ? change_in_words(cell) : verdict_names[j->verdict]);
		reach = fmax(reach,
			     fabs(gain) + fmin(j->margin,
					       fmax(fabs(gain), 4 * cell->standards.smallest)));
		buf_printf(&csv, "%zu,%.8g,%.8g,%.8g,%d,%s,", names.n, exp(gain),
			   exp(gain - fmin(j->margin, 20)), exp(gain + fmin(j->margin, 20)),
			   j->verdict, verdict_names[j->verdict]);
		csv_text(&csv, name);
		csv_end(&csv);
	}
	add_file(report, file, csv.text);
	add_array(&variables, "row", &names);
	add_array(&variables, "verdict", &words);
	buf_printf(&variables, "change_data = %s\nreach = %.8e\n", gnuplot_string(file),
		   1.1 * fmax(reach, 0.002));
	buf_printf(&variables, "change_label = %s\n",
		   gnuplot_string(format("speed against %s, with 95%% intervals",
					 shortened(cells->at[0]->pair->base->label, 24))));
	return variables.text;
}

static bool is_plotted(const struct cell *cell)
{
	return !cell->note && (!cell->percentile || is_finding(cell));
}

/* What is slower or faster first, then the changes that are largest beside their noise. */
static struct cells leading_cells(const struct report *report, size_t most)
{
	struct cells cells = ranked_cells(&report->comparison, NULL, is_plotted);

	cells.n = MIN(cells.n, most);
	return cells;
}

static void plot_change(struct report *report)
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

	const char *title = format("%s against %s",
				   comparison->pairs.n > 1 ?
					   "Other kernels" :
					   kernel_name(comparison->pairs.at[0].other),
				   kernel_name(comparison->sides.at[0]));

	write_script(report, "change", title,
		     format("width = 1100\nheight = %zu\nchange_title = %s . \"\\n\" . %s\n%s",
			    170 + 22 * cells.n, gnuplot_string(title),
			    gnuplot_string(
				    shortened(machine_line(comparison->sides.at[0]), TITLE_WIDTH)),
			    change_variables(report, &cells, "change.csv", 56)),
		     format("set lmargin at screen 0.42\nset rmargin at screen 0.88\n%s",
			    drawing("change")));
}

static struct strings summary_notes(const struct report *report, const struct cell *top)
{
	const struct causes causes = top && is_finding(top) ? find_causes(top) :
							      (struct causes){ 0 };
	const struct strings *evidence[] = { &causes.counters, &causes.locks, &causes.functions };
	struct strings notes = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(evidence); i++)
		for (size_t line = 0; line < MIN(evidence[i]->n, i ? 1 : 2); line++)
			strings_add(&notes,
				    shortened(format("%s: %s", i == 2 ? "Profile" : "Evidence",
						     evidence[i]->at[line]),
					      150));
	strings_add(
		&notes,
		format("%s%s.", machine_line(report->comparison.sides.at[0]),
		       top && top->pair->exact ?
			       "; path length only, blind to contention, caches and IPI latency" :
		       top && top->judgement.provisional ?
			       "; provisional, with one boot on a side" :
			       ""));
	return notes;
}

static void plot_summary(struct report *report)
{
	const struct cells cells = leading_cells(report, SUMMARY_ROWS);
	const struct cell *top = cells.n ? cells.at[0] : NULL;
	const struct dataset *base = top ? top->pair->base : report->comparison.sides.at[0];
	const struct sweeps all = find_sweeps(base, "tasks");
	struct sweep sweep = top   ? sweep_through(base, top->records[0], "tasks") :
			     all.n ? all.at[0] :
				     (struct sweep){ 0 };
	const struct strings notes = summary_notes(report, top);
	struct buf variables = { 0 }, lead = { 0 };

	if (top && sweep.records.n < 2 &&
	    sweep_through(base, top->records[0], "size").records.n > 1)
		sweep = sweep_through(base, top->records[0], "size");
	add_wrapped(&lead, "", lead_sentence(report));

	/* Two of the mail's lines make one of the picture's. */
	const struct strings halves = split(buf_text(&lead), "\n");
	struct strings lines = { 0 };

	for (size_t i = 0; i < MIN(halves.n, 6); i += 2)
		strings_add(&lines, format("%s %s", halves.at[i],
					   i + 1 < halves.n ? halves.at[i + 1] : ""));
	buf_printf(&variables,
		   "width = 1400\nheight = 760\nheadline = %s\nhas_sweep = %d\nhas_change = %d\n",
		   gnuplot_string(shortened(subject_line(report), 100)), sweep.records.n > 0,
		   cells.n > 0);
	add_array(&variables, "lead", &lines);
	add_array(&variables, "note", &notes);
	if (sweep.records.n)
		buf_printf(&variables, "sweep_title = %s\n%s",
			   gnuplot_string(shortened(sweep_title(&sweep), 50)),
			   sweep_variables(report, &sweep,
					   cells.n ? "summary-sweep.csv" : "summary.csv"));
	if (cells.n)
		buf_printf(&variables, "change_title = '%s%zu comparison%s'\n%s",
			   cells.n < SUMMARY_ROWS ? "" : "the leading ", cells.n,
			   cells.n > 1 ? "s" : "",
			   change_variables(report, &cells, "summary.csv", 40));
	write_script(report, "summary", subject_line(report), variables.text,
		     replace_all(replace_all(drawing("summary"), "#SWEEP\n", drawing("sweep")),
				 "#CHANGE\n", drawing("change")));
}

void write_plots(struct report *report)
{
	static const char *const axes[] = { "tasks", "size", "numa" };
	struct strings taken = { 0 };

	plot_summary(report);
	plot_change(report);
	for_each(side, &report->comparison.sides)
		for (size_t i = 0; i < ARRAY_SIZE(axes); i++)
			if (side == report->comparison.sides.at ||
			    kernels_with(report, *side).n > 1)
				plot_sweeps(report, *side, axes[i], &taken);
	if (report->plots.n >= MAX_SWEEP_PLOTS)
		say("Only the first %d sweeps are plotted.", MAX_SWEEP_PLOTS);
}
