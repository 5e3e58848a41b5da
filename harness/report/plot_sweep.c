// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/sweep.gp. */
#include "harness/report/report.h"

#define MAX_SWEEP_PLOTS 200

DEFINE_LIST(pairs, const struct pair *);

/* NULL for the base itself, and then each kernel that is compared with it. */
static struct pairs kernels_with(const struct report *report, const struct dataset *base)
{
	struct pairs kernels = { 0 };

	*push(&kernels) = NULL;
	for_each(pair, &report->comparison.pairs)
		if (pair->base == base)
			*push(&kernels) = pair;
	return kernels;
}

/* Adds the value, and the lowest and highest trial.  Returns the highest. */
static double add_spread(struct buf *row, const struct series *series,
			 const struct series *headline)
{
	const double scale = series ? unit_scale(series->unit, headline->unit) : NAN;
	double min = NAN, max = NAN;

	for (size_t i = 0; series && i < series->values.n; i++) {
		min = fmin(min, series->values.at[i].value * scale);
		max = fmax(max, series->values.at[i].value * scale);
	}
	if (min > 0 && isfinite(max))
		buf_printf(row, "%.8g,%.8g,%.8g,", exp(summarize(series, scale).mean), min, max);
	else
		buf_printf(row, "NaN,NaN,NaN,");
	return isfinite(max) ? max : 0;
}

static double position(const struct sweep *sweep, size_t index)
{
	const struct point_key *key = &sweep->records.at[index]->key;

	if (sweep->records.n == 1 || same(sweep->axis, "numa"))
		return index + 1;
	return MAX(same(sweep->axis, "size") ? key->size : key->tasks, 1);
}

const char *sweep_variables(struct report *report, const struct sweep *sweep, const char *file)
{
	const struct pairs kernels = kernels_with(report, sweep->data);
	const struct record *first = sweep->records.at[0];
	const struct series *headline = headline_of(sweep->data, first);

	const bool by_tasks = same(sweep->axis, "tasks"),
		   categories = sweep->records.n == 1 || same(sweep->axis, "numa");
	const struct workload *workload = find_workload(first->key.workload);
	const bool one_parent = workload &&
				(workload->flags & (OWN_TASKS | FOREIGN_PROGRAM)) == OWN_TASKS;
	struct strings names = { 0 }, ticks = { 0 };
	struct buf csv = { 0 }, variables = { 0 };
	double max = 0;

	csv_text(&csv, sweep->axis);
	for_each(pair, &kernels) {
		const struct dataset *kernel = *pair ? (*pair)->other : sweep->data;

		strings_addf(&names, "%s%s", kernel_name(kernel),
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

			max = fmax(max, add_spread(&csv, series, headline));
		}
		csv_end(&csv);
		/* A tick's label is a printf format to gnuplot. */
		strings_add(&ticks, replace_all(key_field(&record->key, sweep->axis), "%", "%%"));
		buf_printf(&variables, "tick_at[%zu] = %.1f\n", i + 1, position(sweep, i));
	}
	add_file(report, file, csv.text);
	add_array(&variables, "kernel", &names);
	add_array(&variables, "tick", &ticks);
	buf_printf(&variables, "sweep_data = %s\ncategories = %d\nhighest = %.8e\n",
		   gnuplot_string(file), categories, max ?: 1);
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

static void plot_sweeps(struct report *report, const struct dataset *base, const char *axis,
			struct strings *taken)
{
	for_each_in(sweep, find_sweeps(base, axis)) {
		if (sweep->records.n < 2 || report->plots.n >= MAX_SWEEP_PLOTS)
			continue;

		const char *title = sweep_title(sweep),
			   *stem = file_name_for(replace_all(title, ", ", "-", " ", "-", "=", "-"));
		const char *name = format("%s-by-%s", stem, axis);

		for (unsigned int n = 2; !strings_add_new(taken, name); n++)
			name = format("%s-by-%s-%u", stem, axis, n);
		write_script(report, name, format("%s, by %s", title, axis),
			     format("width = 900\nheight = 560\nsweep_title = %s\n%s",
				    plot_title(title, base),
				    sweep_variables(report, sweep, format("%s.csv", name))),
			     drawing("sweep"));
	}
}

void plot_all_sweeps(struct report *report)
{
	struct strings taken = { 0 };

	for_each(side, &report->comparison.sides)
		for_each_in(axis, string_list("tasks", "size", "numa"))
			if (side == report->comparison.sides.at ||
			    kernels_with(report, *side).n > 1)
				plot_sweeps(report, *side, *axis, &taken);
	if (report->plots.n >= MAX_SWEEP_PLOTS)
		say("Only the first %d sweeps are plotted.", MAX_SWEEP_PLOTS);
}
