// SPDX-License-Identifier: GPL-2.0-only
/* The pictures of sweeps: for each axis one with all the workloads, and then each sweep alone. */
#include "harness/report/report.h"

#define MAX_PANELS 20
#define MAX_ACROSS 4
#define TITLE_PIXELS 68

struct panels arrange_panels(struct sweeps sweeps, struct pairs pairs)
{
	const size_t across = sweeps.n == 4 ? 2 : howmany(sweeps.n, howmany(sweeps.n, MAX_ACROSS));
	const size_t strip = pairs.n ? 70 : 0;

	return (struct panels){ .sweeps = sweeps,
				.pairs = pairs,
				.across = across,
				.width = across > 1 ? 1400 : 900,
				.row_height = strip + (across > 2 ? 300 : 430) };
}

static void plot_panels(struct report *report, struct panels panels, const char *path,
			const char *title)
{
	const struct dataset *base = panels.sweeps.at->data;

	panels.top = TITLE_PIXELS;

	const char *variables = sweep_variables(report, &panels, format("%s.csv", path));

	write_script(report, path, title,
		     format("width = %zu\nheight = %zu\nheadline = %s\nmachine = %s\n%s",
			    panels.width, panels.bottom,
			    gnuplot_string(shortened_to_draw(title, panels.width / 12)),
			    gnuplot_string(plot_subtitle(base)), variables),
		     replace_all(drawing("curves"), "#SWEEP\n", drawing("sweep")));
}

static const char *axis_in_words(const char *axis)
{
	return same(axis, "numa") ? "placement of memory" :
	       same(axis, "size") ? "size" :
				    "number of tasks";
}

static const char *kernels_in_words(const struct dataset *base, struct pairs pairs)
{
	if (!pairs.n)
		return base->title;
	return format("%s against %s",
		      pairs.n > 1 ? plural(pairs.n, "kernel") : pair_title(pairs.at[0]),
		      base->title);
}

/* Of a long history, only the two kernels that the report is about. */
static void plot_workloads(struct report *report, const char *axis)
{
	const bool all_fit = report->history && report->all.sides.n <= MAX_CURVES_IN_PANEL;
	const struct dataset *base = all_fit ? report->all.sides.at[0] : leading_base(report);
	const struct pairs pairs = pairs_with(report, all_fit ? &report->all : &report->comparison,
					      base, MAX_CURVES_IN_PANEL - 1);
	const struct curves curves = choose_curves(report, base, axis);

	if (!curves.n)
		return;
	plot_panels(report, arrange_panels(leading_sweeps(curves, MAX_PANELS), pairs),
		    plot_path(report, "curves", format("by-%s", axis), true),
		    format("By %s%s: %s", axis_in_words(axis),
			   format_if(curves.n > MAX_PANELS, ", %d of %zu sweeps", MAX_PANELS,
				     curves.n),
			   kernels_in_words(base, pairs)));
}

void plot_curves(struct report *report)
{
	for_each_in(axis, string_list("tasks", "size", "numa"))
		with_temporaries(plot_workloads(report, *axis));
}

static void plot_sweep(struct report *report, struct sweep *sweep, struct pairs pairs, bool drawn)
{
	plot_panels(report, arrange_panels((struct sweeps){ sweep, 1 }, pairs),
		    plot_path(report, shortened(sweep_title(sweep), 70),
			      format("by-%s", sweep->axis), drawn),
		    format("%s: %s", workload_name(&sweep->records.at[0]->key),
			   kernels_in_words(sweep->data, pairs)));
}

/* Each workload's first curve is drawn, if it has the leading finding or the kernel is alone. */
static void plot_sweeps(struct report *report, const struct dataset *base, const char *axis,
			struct pairs pairs)
{
	struct map drawn = { 0 }, workloads = { 0 };

	for_each_in(curve, choose_curves(report, base, axis)) {
		const size_t known = workloads.keys.n;

		map_intern(&workloads, format("%zu", curve->workload));
		if (pairs.n ? curve->has_lead : workloads.keys.n > known)
			map_intern(&drawn, curve->sweep.records.at[0]->id);
	}
	for_each_in(sweep, sweeps_along(report, base, axis))
		if (sweep->records.n > 1 && report->plot_paths.keys.n < MAX_PLOTS)
			with_temporaries(
				plot_sweep(report, sweep, pairs,
					   map_find(&drawn, sweep->records.at[0]->id) >= 0));
}

void plot_all_sweeps(struct report *report)
{
	for_each(side, &report->all.sides) {
		const struct pairs pairs = pairs_with(report, &report->all, *side, SIZE_MAX);

		/* The first side of a series has all its patches. */
		if (side != report->all.sides.at && (!pairs.n || is_series(&report->all)))
			continue;
		for_each_in(axis, string_list("tasks", "size", "numa"))
			with_temporaries(plot_sweeps(report, *side, *axis, pairs));
	}
	if (report->plot_paths.keys.n >= MAX_PLOTS)
		say("Only the first %d sweeps are plotted.", MAX_PLOTS);
}
