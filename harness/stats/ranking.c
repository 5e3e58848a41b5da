// SPDX-License-Identifier: GPL-2.0-only
/* Cells in their order of importance. */
#include "harness/stats/stats.h"

/* A finding ranks by the change that is sure; an open cell by its loss, which may be real. */
static double importance(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (test->verdict != UNRESOLVED)
		return fabs(test->change) - test->margin;
	return -test->change * cell->thresholds.better;
}

static int rank(const struct cell *cell)
{
	static const int ranks[] = {
		[SLOWER] = 0, [FASTER] = 1, [UNRESOLVED] = 2, [SAME] = 3, [INCOMPARABLE] = 4
	};

	return ranks[cell->test.verdict];
}

/* Within a verdict, rates come before percentiles. */
static int by_importance(const void *a, const void *b)
{
	const struct cell *x = *(const struct cell *const *)a, *y = *(const struct cell *const *)b;

	return CMP(rank(x), rank(y))			 ?:
		       CMP(x->percentile, y->percentile) ?:
		       CMP(importance(y), importance(x)) ?:
							   CMP(x, y);
}

/* Of one pair, or of all if it is NULL. */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *))
{
	struct cells cells = { 0 };

	for_each(cell, &comparison->cells)
		if ((!pair || cell->pair == pair) && wanted(cell))
			*push(&cells) = cell;
	sort_list(&cells, by_importance);
	return cells;
}
