// SPDX-License-Identifier: GPL-2.0-only
/*
 * One boot that is far from the others inflates the spread, and so can hide any
 * change.  The cell is therefore also tested without it.  That test pays for every
 * choice of boots that could have been left out, so it adds little risk of its own.
 */
#include "harness/stats/stats.h"

#define STRAYS_SHARE 0.2 /* of a cell's alpha: half of it for one boot, a quarter for two... */

struct side_boots {
	const struct series *series;
	double scale, centre;
	struct values medians; /* in rising order; those still in */
	struct strays strays;
};

static struct side_boots load_side(const struct cell *cell, int which)
{
	struct side_boots side = { .series = series_on(cell, which, cell->metric) };

	side.scale = unit_scale(side.series->unit, cell->unit);
	side.medians = boot_medians(side.series);
	sort_list(&side.medians, by_value);
	side.centre = centre_of(side.medians);
	return side;
}

/* Of its outermost boot; or -1 if the rest would no longer be most of them. */
static double furthest(const struct side_boots *side)
{
	const struct values *medians = &side->medians;

	if (medians->n <= side->strays.n + 2)
		return -1;
	return fmax(side->centre - medians->at[0].value,
		    medians->at[medians->n - 1].value - side->centre);
}

static bool drop_furthest(struct side_boots sides[2], struct summary summaries[2])
{
	struct side_boots *side = &sides[furthest(&sides[1]) > furthest(&sides[0])];
	struct values *medians = &side->medians;

	if (furthest(side) < 0)
		return false;

	const bool lowest = side->centre - medians->at[0].value >= furthest(side);
	const struct value stray = medians->at[lowest ? 0 : medians->n - 1];

	side->strays.at[side->strays.n++] = (struct value){ exp(stray.value) * side->scale,
							    stray.boot };
	medians->at += lowest;
	medians->n--;
	summaries[side - sides] = summarize_without(side->series, side->scale, &side->strays);
	return true;
}

static bool may_have_strays(const struct cell *cell)
{
	return MIN(cell->sides[0].boots, cell->sides[1].boots) >= 2 &&
	       MAX(cell->sides[0].boots, cell->sides[1].boots) > 2;
}

double spread_without_stray(const struct cell *cell)
{
	if (!may_have_strays(cell))
		return NAN;

	struct side_boots sides[2] = { load_side(cell, 0), load_side(cell, 1) };
	struct summary summaries[2] = { cell->sides[0], cell->sides[1] };

	drop_furthest(sides, summaries);
	return boot_spread(&summaries[0], &summaries[1]);
}

/* Only a finding replaces the test of all boots: a stray boot must never pass for "same". */
void test_without_strays(struct cell *cell, double worst_noise)
{
	if (!may_have_strays(cell) || cell->test.verdict == SAME)
		return;

	struct side_boots sides[2] = { load_side(cell, 0), load_side(cell, 1) };
	struct summary summaries[2] = { cell->sides[0], cell->sides[1] };
	const double boots = summaries[0].boots + summaries[1].boots;
	const double all_spread = boot_spread(&summaries[0], &summaries[1]);
	struct thresholds thresholds = cell->thresholds;

	thresholds.alpha *= STRAYS_SHARE;
	thresholds.max_noise = worst_noise;
	thresholds.tenfold[0] = thresholds.tenfold[1] = false;
	thresholds.rounds = MIN(summaries[0].boots, summaries[1].boots);
	for (int count = 1; count <= MAX_STRAYS && drop_furthest(sides, summaries); count++) {
		thresholds.alpha *= count / (boots - count + 1) / 2;
		/* A boot is no stray unless it more than doubles the spread. */
		if (boot_spread(&summaries[0], &summaries[1]) > all_spread / 2)
			continue;

		const struct test test = test_change(&summaries[0], &summaries[1], &thresholds);

		if (test.verdict > FASTER || test.table_margin >= cell->test.table_margin)
			continue;
		cell->test = test;
		for (int side = 0; side < 2; side++) {
			cell->sides[side] = summaries[side];
			cell->strays[side] = sides[side].strays;
		}
		return;
	}
}
