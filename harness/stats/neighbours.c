// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judging a sweep as a whole.  A regression seldom hits one point alone, and neighbours
 * that all moved the same way are far less likely to be luck than any one of them.
 */
#include "harness/stats/stats.h"

#define USUAL_RUN 4 /* the points that a regression on a large host hits, as a rule */

static struct test *test_of(struct pair *pair, const struct cell *cell)
{
	return &pair->cells.at[cell - pair->cells.at].test;
}

static double margin_in_run(const struct cell *cell, size_t points)
{
	return run_margin(&cell->sides[0], &cell->sides[1], &cell->thresholds, points);
}

/* +1 or -1 if its own 95% interval shows a change; otherwise 0. */
static int way_moved(const struct cell *cell)
{
	if (cell->test.verdict == SAME ||
	    fabs(cell->test.net_change) <= cell->test.supported_margin)
		return 0;
	return CMP(cell->test.net_change, 0);
}

static void judge_run(struct pair *pair, struct cells run)
{
	double in_margins = 0;

	for_each(cell, &run)
		in_margins += fabs((*cell)->test.net_change) / margin_in_run(*cell, run.n);
	if (in_margins <= run.n)
		return;
	for_each(cell, &run) {
		struct test *test = test_of(pair, *cell);

		test->run = MAX(test->run, run.n);
		if (!is_finding(*cell))
			call_with_support(test, &(*cell)->thresholds, SUPPORT_NEIGHBOURS);
	}
}

static void judge_sweep(struct pair *pair, struct cells along)
{
	/* A count's noise is so small that each point speaks for itself. */
	if (along.n < 2 || along.at[0]->quantity->is_count)
		return;
	for_each(cell, &along) {
		struct test *test = test_of(pair, *cell);

		test->sweep_margin = fmin(test->sweep_margin,
					  margin_in_run(*cell, MIN(along.n, USUAL_RUN)));
	}
	for (size_t first = 0, end; first < along.n; first = end) {
		const int way = way_moved(along.at[first]);

		for (end = first + 1; end < along.n && way_moved(along.at[end]) == way;)
			end++;
		if (way && end - first > 1)
			judge_run(pair, (struct cells){ along.at + first, end - first });
	}
}

void judge_neighbours(struct pair *pair)
{
	for_each_in(axis, string_list("tasks", "size"))
		for_each_in(sweep, find_sweeps(pair->base, *axis))
			judge_sweep(pair, cells_along(pair, sweep));
}
