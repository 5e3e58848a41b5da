// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judging a sweep as a whole.  A regression seldom hits one point alone, and neighbours
 * that all moved the same way are far less likely to be luck than any one of them.
 */
#include "harness/stats/rules.h"

#define USUAL_RUN 4 /* the points that a regression on a large host hits, as a rule */

/* +1 or -1 if its own 95% interval shows a change; otherwise 0. */
static int way_moved(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (test->verdict == SAME || fabs(test->net_change) <= test->supported_margin)
		return 0;
	return CMP(test->net_change, 0);
}

static void judge_run(struct cell_sweep run)
{
	double in_margins = 0;

	for_each(cell, &run)
		in_margins += fabs((*cell)->test.net_change) / run_margin(*cell, run.n);
	if (in_margins <= run.n)
		return;
	for_each(cell, &run) {
		(*cell)->test.in_run = true;
		if (!is_finding(*cell))
			call_with_support(*cell, SUPPORT_NEIGHBOURS);
	}
}

static void judge_sweep(struct cell_sweep along)
{
	for_each(cell, &along)
		(*cell)->test.sweep_margin = fmin((*cell)->test.sweep_margin,
						  run_margin(*cell, MIN(along.n, USUAL_RUN)));
	for (size_t first = 0, end; first < along.n; first = end) {
		const int way = way_moved(along.at[first]);

		for (end = first + 1; end < along.n && way_moved(along.at[end]) == way;)
			end++;
		if (way && end - first > 1)
			judge_run((struct cell_sweep){ along.at + first, end - first });
	}
}

void judge_neighbours(struct cell_sweeps sweeps)
{
	for_each(sweep, &sweeps) {
		struct cell_sweep compared = { 0 };

		/* Testing may have shown a cell to be incomparable after all. */
		for_each(cell, sweep)
			if (!(*cell)->mismatch)
				*push(&compared) = *cell;
		judge_sweep(compared);
	}
}
