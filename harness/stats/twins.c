// SPDX-License-Identifier: GPL-2.0-only
/*
 * A count depends on its trial's layout of mappings; lib/layout.h says how.  Two kernels' trials
 * with the same boot and repeat have the same layout, and are twins.  Such kernels are judged by
 * the ratios of twins.  What a layout does to both then cancels, and what it does to one is noise.
 */
#include "harness/stats/evidence.h"
#include "harness/stats/rules.h"

/* Both are shares of the whole change. */
#define MAX_STEADY_RANGE 0.1
#define MAX_UNSTEADY_PART 0.3

bool has_varied_layouts(const struct cell *cell)
{
	return same(fact(&cell->records[BASE]->conditions, "layouts"), LAYOUTS_VARIED);
}

static bool is_same_trial(const struct dataset *a, const struct value *x, const struct dataset *b,
			  const struct value *y)
{
	return x->rep && x->rep == y->rep &&
	       same(a->boots.at[x->boot].name, b->boots.at[y->boot].name);
}

/* That metric's value on a side, in the trial `like` of the side `from`; or NULL. */
static const struct value *value_in(const struct cell *cell, enum side side, const char *metric,
				    enum side from, const struct value *like)
{
	const struct series *series = series_on(cell, side, metric);

	for (size_t i = 0; series && i < series->values.n; i++)
		if (is_same_trial(side_of(cell, side), &series->values.at[i], side_of(cell, from),
				  like))
			return &series->values.at[i];
	return NULL;
}

struct twins twins_of(const struct cell *cell, const char *metric)
{
	const struct series *trials = series_on(cell, BASE, cell->metric);
	struct twins twins = { 0 };

	for_each(trial, &trials->values) {
		const struct value *twin = value_in(cell, OTHER, cell->metric, BASE, trial);

		if (!twin)
			continue;

		struct twin *both = push(&twins);

		both->sides[BASE] = *trial;
		both->sides[OTHER] = *twin;
		for_each_side(side) {
			const struct value *own = value_in(cell, side, metric, BASE, trial);

			both->sides[side].value = own ? own->value : 0;
		}
	}
	return twins;
}

/* With twins the base is level, so that the other side has all the spread of their ratios. */
const struct series *judged_series(const struct cell *cell, enum side side)
{
	const struct series *series = series_on(cell, side, cell->metric);

	if (!cell->has_twins)
		return series;

	const struct twins twins = twins_of(cell, cell->metric);
	struct series *judged = xalloc(sizeof(*judged));
	struct series base = { 0 };

	for_each(twin, &twins)
		*push(&base.values) = twin->sides[BASE];

	const double level = exp(summarize(&base, 1).mean);

	*judged = *series;
	judged->values = (struct values){ 0 };
	for_each(twin, &twins) {
		struct value *value = push(&judged->values);

		*value = twin->sides[side];
		value->value *= level / twin->sides[BASE].value;
	}
	return judged;
}

void summarize_twins(struct cell *cell)
{
	cell->has_twins = has_varied_layouts(cell) && twins_of(cell, cell->metric).n;
	if (!cell->has_twins)
		return;
	cell->layout_spread = boot_spread(cell->sides);
	for_each_side(side) {
		const struct series *judged = judged_series(cell, side);

		cell->sides[side] = summarize(judged, unit_scale(judged->unit, cell->unit));
	}
}

/* The metrics of the functions that a cell's count is split into, on either side. */
static struct strings parts_of(const struct cell *cell)
{
	struct strings parts = { 0 };

	for_each_side(side) {
		for_each(index, &cell->records[side]->series) {
			const struct series *series = &side_of(cell, side)->series.at[*index];

			if (is_part_of_count(series->kind) && series->quantity == cell->quantity &&
			    (side == BASE || !series_on(cell, BASE, series->metric)))
				strings_add(&parts, series->metric);
		}
	}
	return parts;
}

static bool has_twin_parts(const struct cell *cell)
{
	return cell->has_twins && cell->kind == METRIC_HEADLINE && is_split(cell);
}

static double steady_change_in(const struct cell *cell, const char *metric, double whole)
{
	const struct range base = range_of(cell, BASE, metric),
			   other = range_of(cell, OTHER, metric);

	if (fmax(base.max - base.min, other.max - other.min) > MAX_STEADY_RANGE * fabs(whole))
		return 0;
	return other.mean - base.mean;
}

/* Luck lies in functions whose counts differ from trial to trial. */
bool has_steady_change(const struct cell *cell)
{
	if (!has_twin_parts(cell) || fewest_boots(cell) < 2)
		return false;

	const double whole = whole_change(cell);
	double steady = 0;

	for_each_in(part, parts_of(cell))
		steady += steady_change_in(cell, *part, whole);
	return fabs(whole - steady) < MAX_UNSTEADY_PART * fabs(whole);
}

/*
 * At worst every function that fell did so by luck, and every rise is real; or the reverse.
 * That bound needs no estimate of the noise, and so no second boot.
 */
double margin_by_parts(const struct cell *cell)
{
	double risen = 0, fallen = 0, whole = 0;

	if (!has_twin_parts(cell))
		return INFINITY;
	for_each_in(twin, twins_of(cell, cell->metric))
		whole += twin->sides[BASE].value;
	for_each_in(part, parts_of(cell)) {
		for_each_in(twin, twins_of(cell, *part)) {
			const double change = twin->sides[OTHER].value - twin->sides[BASE].value;

			risen += fmax(change, 0);
			fallen += fmax(-change, 0);
		}
	}
	return fmax(risen, fallen) / whole;
}
