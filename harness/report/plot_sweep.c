// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/sweep.gp. */
#include "harness/report/report.h"

#define NARROW_NAME 30 /* in a legend that shares its picture */
#define LEGEND_ROW_PIXELS 22

DEFINE_LIST(pairs, const struct pair *);

/* NULL for the base itself, and then the kernels compared with it; the leading one is among them.
 */
static struct pairs kernels_with(const struct report *report, const struct comparison *comparison,
				 const struct dataset *base, size_t max)
{
	const struct pair *leading = leading_pair(report);
	struct pairs kernels = { 0 };

	*push(&kernels) = NULL;
	for_each(pair, &comparison->pairs) {
		if (pair->base == base && kernels.n < max)
			*push(&kernels) = pair;
		else if (pair->base == base && pair == leading)
			kernels.at[kernels.n - 1] = pair;
	}
	return kernels;
}

/* Adds the value, and the lowest and highest trial, to the row and to the range of all. */
static void add_spread(struct buf *row, const struct series *series, const struct series *headline,
		       struct range *all)
{
	const double scale = series ? unit_scale(series->unit, headline->unit) : NAN;
	double min = NAN, max = NAN;

	for (size_t i = 0; series && i < series->values.n; i++) {
		min = fmin(min, series->values.at[i].value * scale);
		max = fmax(max, series->values.at[i].value * scale);
	}
	if (!(min > 0 && isfinite(max))) {
		buf_printf(row, "NaN,NaN,NaN,");
		return;
	}
	buf_printf(row, "%.8g,%.8g,%.8g,", exp(summarize(series, scale).mean), min, max);
	all->min = fmin(all->min, min);
	all->max = fmax(all->max, max);
}

static double position(const struct sweep *sweep, size_t index)
{
	const struct point_key *key = &sweep->records.at[index]->key;

	if (sweep->records.n == 1 || same(sweep->axis, "numa"))
		return index + 1;
	return MAX(same(sweep->axis, "size") ? key->size : key->tasks, 1);
}

const char *sweep_variables(struct report *report, const struct sweep *sweep, const char *file,
			    size_t max_kernels)
{
	const struct pairs kernels =
		kernels_with(report, max_kernels < SIZE_MAX ? &report->comparison : &report->all,
			     sweep->data, max_kernels);
	const struct record *first = sweep->records.at[0];
	const struct series *headline = headline_of(sweep->data, first);

	const bool by_tasks = same(sweep->axis, "tasks"),
		   categories = sweep->records.n == 1 || same(sweep->axis, "numa");
	const struct workload *workload = find_workload(first->key.workload);
	const bool one_parent = workload &&
				(workload->flags & (OWN_TASKS | FOREIGN_PROGRAM)) == OWN_TASKS;
	struct strings names = { 0 }, ticks = { 0 };
	struct buf csv = { 0 }, variables = { 0 };
	const size_t name_width = max_kernels < SIZE_MAX ? NARROW_NAME : SIZE_MAX;
	struct range all = { NAN, NAN, NAN };
	size_t widest = 1;

	csv_text(&csv, sweep->axis);
	for_each(pair, &kernels) {
		const struct dataset *kernel = *pair ? (*pair)->other : sweep->data;

		strings_addf(&names, "%s%s", shortened(kernel_name(kernel), name_width),
			     kernel->incidents.n ? ", which misbehaved" : "");
		for_each_in(suffix, string_list("", " lowest", " highest"))
			csv_text(&csv, format("%s%s", kernel->label, *suffix));
	}
	csv_end(&csv);
	buf_printf(&variables, "array tick_at[%zu]\n", sweep->records.n);
	for (size_t i = 0; i < sweep->records.n; i++) {
		const struct record *record = sweep->records.at[i];

		csv_number(&csv, position(sweep, i));
		for_each(pair, &kernels) {
			const struct series *series =
				*pair ? find_series((*pair)->other, partner_of(*pair, 0, record),
						    headline->metric) :
					find_series(sweep->data, record, headline->metric);

			add_spread(&csv, series, headline, &all);
		}
		csv_end(&csv);
		/* A tick's label is a printf format to gnuplot. */
		strings_add(&ticks, replace_all(key_field(&record->key, sweep->axis), "%", "%%"));
		widest = MAX(widest, strlen(ticks.at[i]));
		buf_printf(&variables, "tick_at[%zu] = %.1f\n", i + 1, position(sweep, i));
	}
	add_file(report, file, csv.text);
	add_array(&variables, "kernel", &names);
	add_array(&variables, "tick", &ticks);
	buf_printf(&variables, "sweep_data = %s\ncategories = %d\ntick_width = %zu\n",
		   gnuplot_string(base_name(file)), categories, widest);
	buf_printf(&variables, "lowest = %.8e\nhighest = %.8e\n", isnan(all.min) ? 1 : all.min,
		   isnan(all.max) ? 1 : all.max);
	buf_printf(&variables, "by_size = %d\n", same(sweep->axis, "size"));
	/* Children that a single parent forks are not expected to scale. */
	buf_printf(&variables, "ideal = %.8e\n",
		   by_tasks && !categories && direction_of(headline->unit) > 0 && !one_parent ?
			   exp(summarize(headline, 1).mean) / position(sweep, 0) :
			   0);
	add_string(&variables, "x_label",
		   by_tasks   ? task_noun(sweep->data, &first->key) :
		   categories ? "placement of memory" :
				"size (bytes)");
	add_string(&variables, "y_label",
		   format("%s (%s)", headline->unit, which_is_better(headline->unit)));
	return variables.text;
}

const char *sweep_title(const struct sweep *sweep)
{
	const struct point_key *key = &sweep->records.at[0]->key;
	const char *name = point_name(sweep->data, key, sweep->axis);

	if (key->tasks && !same(sweep->axis, "tasks"))
		name = format("%s, tasks=%u", name, key->tasks);
	return shortened(name, 70);
}

/* Whether it goes through the leading finding of its workload. */
static bool has_lead(const struct report *report, const struct sweep *sweep)
{
	for_each(cell, &report->findings) {
		if (!same((*cell)->key->workload, sweep->records.at[0]->key.workload))
			continue;
		for_each(record, &sweep->records)
			if (same((*record)->id, (*cell)->records[0]->id))
				return true;
		break;
	}
	return false;
}

static void plot_sweep(struct report *report, const struct sweep *sweep, struct pairs kernels,
		       bool drawn)
{
	const char *title = sweep_title(sweep);
	const char *path = plot_path(report, title, format("by-%s", sweep->axis), drawn);

	/* The legend has two columns, and a place for the ideal line. */
	write_script(
		report, path, format("%s, by %s", title, sweep->axis),
		format("width = 900\nheight = %zu\nsweep_title = %s\n%s",
		       540 + LEGEND_ROW_PIXELS * (kernels.n / 2 + 1),
		       plot_title(title, sweep->data),
		       sweep_variables(report, sweep, format("%s.csv", path), SIZE_MAX)),
		format("left = 100\nright = 870\ntop = 70\nbottom = 470\nlegend_columns = 2\n%s",
		       drawing("sweep")));
}

static bool is_longest(const struct sweep *sweep, struct sweeps all)
{
	for_each(peer, &all)
		if (same(peer->records.at[0]->key.workload, sweep->records.at[0]->key.workload) &&
		    (CMP(peer->records.n, sweep->records.n) ?: CMP(sweep, peer)) > 0)
			return false;
	return true;
}

/* A kernel alone has no findings, so each workload's longest sweep is drawn. */
static void plot_sweeps(struct report *report, struct sweeps sweeps, struct pairs kernels)
{
	for_each(sweep, &sweeps)
		if (sweep->records.n > 1 && report->plot_paths.keys.n < MAX_PLOTS)
			with_temporaries(plot_sweep(report, sweep, kernels,
						    kernels.n == 1 ? is_longest(sweep, sweeps) :
								     has_lead(report, sweep)));
}

void plot_all_sweeps(struct report *report)
{
	for_each(side, &report->all.sides) {
		const struct pairs kernels = kernels_with(report, &report->all, *side, SIZE_MAX);

		if (side != report->all.sides.at && kernels.n == 1)
			continue;
		for_each_in(axis, string_list("tasks", "size", "numa"))
			plot_sweeps(report, find_sweeps(*side, *axis), kernels);
	}
	if (report->plot_paths.keys.n >= MAX_PLOTS)
		say("Only the first %d sweeps are plotted.", MAX_PLOTS);
}
