// SPDX-License-Identifier: GPL-2.0-only
/*
 * One boot that is far from the others inflates the spread, and so can hide any
 * change.  The cell is therefore also tested without it.  That test pays for every
 * choice of boots that could have been left out, so it adds little risk of its own.
 */
#include "harness/stats/rules.h"

struct side_boots {
	const struct series *series;
	double scale, centre;
	struct values medians; /* of those that are still in, in rising order */
};

/* A copy of a cell, from which boots are dropped one by one. */
struct trimmed {
	struct cell cell;
	struct side_boots sides[2];
};

static struct trimmed start_trimming(const struct cell *cell)
{
	struct trimmed trimmed = { .cell = *cell };

	for_each_side(side) {
		struct side_boots *boots = &trimmed.sides[side];

		boots->series = series_on(cell, side, cell->metric);
		boots->scale = unit_scale(boots->series->unit, cell->unit);
		boots->medians = boot_medians(boots->series);
		sort_list(&boots->medians, by_value);
		boots->centre = centre_of(boots->medians);
	}
	return trimmed;
}

/* Of that side's outermost boot; or -1 if the rest would no longer be most of its boots. */
static double distance_out(const struct trimmed *trimmed, enum side side)
{
	const struct side_boots *boots = &trimmed->sides[side];
	const struct values *medians = &boots->medians;

	if (medians->n <= trimmed->cell.strays[side].n + 2)
		return -1;
	return fmax(boots->centre - medians->at[0].value,
		    medians->at[medians->n - 1].value - boots->centre);
}

static bool drop_furthest(struct trimmed *trimmed)
{
	const enum side side = distance_out(trimmed, OTHER) > distance_out(trimmed, BASE) ? OTHER :
											    BASE;
	const double distance = distance_out(trimmed, side);
	struct side_boots *boots = &trimmed->sides[side];
	struct strays *strays = &trimmed->cell.strays[side];
	struct value stray;

	if (distance < 0)
		return false;
	boots->medians.n--;
	if (boots->centre - boots->medians.at[0].value >= distance)
		stray = *boots->medians.at++;
	else
		stray = boots->medians.at[boots->medians.n];
	strays->at[strays->n++] = (struct value){ exp(stray.value) * boots->scale, stray.boot };
	trimmed->cell.sides[side] = summarize_without(boots->series, boots->scale, strays);
	return true;
}

static bool may_have_strays(const struct cell *cell)
{
	return fewest_boots(cell) >= 2 &&
	       MAX(cell->sides[BASE].boots, cell->sides[OTHER].boots) > 2;
}

double spread_without_stray(const struct cell *cell)
{
	if (!may_have_strays(cell))
		return NAN;

	struct trimmed trimmed = start_trimming(cell);

	drop_furthest(&trimmed);
	return boot_spread(trimmed.cell.sides);
}

/* Only a finding replaces the test of all boots: a stray boot must never pass for "same". */
void test_without_strays(struct cell *cell, double max_noise)
{
	if (!may_have_strays(cell) || cell->test.verdict == SAME)
		return;

	const double boots = cell->sides[BASE].boots + cell->sides[OTHER].boots;
	struct trimmed trimmed = start_trimming(cell);
	struct thresholds *thresholds = &trimmed.cell.thresholds;

	thresholds->alpha *= MINOR_SHARE;
	thresholds->max_noise = max_noise;
	thresholds->tenfold[BASE] = thresholds->tenfold[OTHER] = false;
	thresholds->rounds = fewest_boots(cell);
	for (int count = 1; count <= MAX_STRAYS && drop_furthest(&trimmed); count++) {
		/* Half of the risk is for one boot, a quarter for two, and so on. */
		thresholds->alpha *= count / (boots - count + 1) / 2;
		/* A boot is no stray unless it more than doubles the spread. */
		if (boot_spread(trimmed.cell.sides) > boot_spread(cell->sides) / 2)
			continue;
		test_change(&trimmed.cell);
		if (is_finding(&trimmed.cell) &&
		    trimmed.cell.test.table_margin < cell->test.table_margin) {
			trimmed.cell.thresholds = cell->thresholds;
			*cell = trimmed.cell;
			return;
		}
	}
}
