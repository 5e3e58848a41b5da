// SPDX-License-Identifier: GPL-2.0-only
/* The pictures of sweeps: for each axis one with all the workloads, and then each sweep alone. */
#include "harness/plot/script.h"

#define MAX_PANELS 20
#define MAX_CURVES_IN_PANEL 8
#define TITLE_PIXELS 68

static void plot_panels(struct gallery *gallery, struct panels panels, const char *path,
			const char *title)
{
	struct script script = { 0 };

	panels.top = TITLE_PIXELS;
	set_integer(&script, "width", panels.width);
	set_integer(&script, "height",
		    add_panels(gallery, &script, &panels, format("%s.csv", path)));
	set_text(&script, "headline", shortened_to_draw(title, panels.width / 12));
	set_text(&script, "machine", subtitle_of(panels.sweeps.at->data));
	write_script(gallery, path, title, &script,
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

static void plot_workloads(struct gallery *gallery, const struct axis_curves *along,
			   struct pairs pairs)
{
	const struct curves curves = along->chosen;

	plot_panels(gallery, arrange_panels(leading_sweeps(curves, MAX_PANELS), pairs),
		    plot_path(gallery, "curves", format("by-%s", along->axis), true),
		    format("By %s%s: %s", axis_in_words(along->axis),
			   format_if(curves.n > MAX_PANELS, ", %d of %zu sweeps", MAX_PANELS,
				     curves.n),
			   kernels_in_words(curves.at->sweep.data, pairs)));
}

static struct curves_by_axis curves_of(const struct result *result, const struct dataset *base)
{
	return base == result->base ? result->curves : find_curves(result, base);
}

/* Of a long history, only the two kernels that the report is about. */
void plot_curves(struct gallery *gallery)
{
	const struct result *result = gallery->result;
	const struct datasets *sides = &result->all->comparison->sides;
	const bool all_fit = result->timeline && sides->n <= MAX_CURVES_IN_PANEL;
	const struct dataset *base = all_fit ? sides->at[0] : result->base;
	const struct pairs pairs = pairs_with(result, all_fit ? result->all : result, base,
					      MAX_CURVES_IN_PANEL - 1);

	for_each_in(along, curves_of(result, base))
		if (along->chosen.n)
			with_temporaries(plot_workloads(gallery, along, pairs));
}

static void plot_sweep(struct gallery *gallery, struct sweep *sweep, struct pairs pairs, bool drawn)
{
	const struct point_key *key = &sweep->records.at[0]->key;
	const char *name = format("%s%s", point_name(sweep->data, key, sweep->axis),
				  format_if(key->tasks && !same(sweep->axis, "tasks"), ", tasks=%u",
					    key->tasks));

	plot_panels(gallery, arrange_panels((struct sweeps){ sweep, 1 }, pairs),
		    plot_path(gallery, shortened(name, 70), format("by-%s", sweep->axis), drawn),
		    format("%s: %s", workload_name(key), kernels_in_words(sweep->data, pairs)));
}

/* One sweep of each workload is drawn, and the others only written. */
static void plot_sweeps(struct gallery *gallery, const struct axis_curves *along,
			struct pairs pairs)
{
	bool *drawn = xalloc(along->all.n * sizeof(*drawn));

	for_each(curve, &along->chosen)
		drawn[curve->index] = curve->stands_for_workload;
	for (size_t i = 0; i < along->all.n && gallery->paths.keys.n < MAX_PLOTS; i++)
		if (along->all.at[i].records.n > 1)
			with_temporaries(plot_sweep(gallery, &along->all.at[i], pairs, drawn[i]));
}

void plot_all_sweeps(struct gallery *gallery)
{
	const struct result *result = gallery->result, *all = result->all;
	const struct datasets *sides = &all->comparison->sides;

	for_each(side, sides) {
		const struct pairs pairs = pairs_with(result, all, *side, SIZE_MAX);

		/* The first side of a series has all its patches. */
		if (side != sides->at && (!pairs.n || all->is_series))
			continue;
		for_each_in(along, curves_of(result, *side))
			plot_sweeps(gallery, along, pairs);
	}
	if (gallery->paths.keys.n >= MAX_PLOTS)
		say("Only the first %d sweeps are plotted.", MAX_PLOTS);
}
