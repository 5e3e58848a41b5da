// SPDX-License-Identifier: GPL-2.0-only
/* Which cells are worth showing, and in which order. */
#include "harness/stats/stats.h"

/* A secondary cell adds nothing if its headline has over half of its change too. */
bool repeats_headline(const struct cell *cell)
{
	const struct cell *headline = cell->mismatch ? NULL : headline_beside(cell);

	if (!headline || headline->secondary || headline->mismatch ||
	    (is_finding(cell) && !is_finding(headline)))
		return false;
	if (cell->quantity->is_memory != headline->quantity->is_memory)
		return false;
	/* It is a part of the footprint, so its own change is the larger in percent. */
	if (cell->quantity->is_memory && cell->quantity->worth)
		return cell->test.verdict == headline->test.verdict;

	const double share = headline->test.change * headline->thresholds.better /
			     (cell->test.change * cell->thresholds.better);

	return share > 0.5;
}

bool is_new_finding(const struct cell *cell)
{
	return is_finding(cell) && !repeats_headline(cell);
}

/* Of a count whose events have a worth in its headline's terms; or NULL. */
static const struct cell *headline_of_event(const struct cell *cell)
{
	const struct cell *headline = cell->quantity->worth && !cell->mismatch ?
					      headline_cell(cell->pair, cell->records[BASE]) :
					      NULL;

	return headline && headline != cell && !headline->mismatch ? headline : NULL;
}

/* Many times more of a rare event may be nothing beside the headline. */
static double most_it_matters(const struct cell *cell)
{
	const struct cell *headline = headline_of_event(cell);

	if (!headline)
		return INFINITY;
	return log1p(cell->quantity->worth *
		     fabs(side_value(cell, OTHER) - side_value(cell, BASE)) /
		     fmax(side_value(headline, BASE), side_value(headline, OTHER)));
}

double size_of_change(const struct cell *cell)
{
	return fmin(fabs(cell->test.change), most_it_matters(cell));
}

const struct cell *outweighing_gain(const struct cell *cell)
{
	const struct cell *headline = headline_of_event(cell);

	if (!headline || cell->test.verdict != SLOWER || headline->test.verdict != FASTER)
		return NULL;
	return fabs(headline->test.change) > most_it_matters(cell) ? headline : NULL;
}

/* A finding ranks by the near end of its interval, and an unresolved cell by its loss. */
static double importance(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (outweighing_gain(cell))
		return -1; /* after every other loss */
	if (test->verdict != UNRESOLVED)
		return fmin(fabs(test->change) - test->margin, most_it_matters(cell));
	return -test->net_change * cell->thresholds.better;
}

/* Within a verdict, rates come before percentiles. */
static int by_importance(const void *a, const void *b)
{
	static const int rank[] = {
		[FASTER] = 1, [UNRESOLVED] = 2, [SAME] = 3, [INCOMPARABLE] = 4
	};
	const struct cell *x = *(const struct cell *const *)a, *y = *(const struct cell *const *)b;

	if (x->test.verdict != y->test.verdict)
		return CMP(rank[x->test.verdict], rank[y->test.verdict]);
	if (is_percentile(x) != is_percentile(y))
		return is_percentile(x) ? 1 : -1;
	return CMP(importance(y), importance(x)) ?: CMP(x, y);
}

const struct cell *widest_loss(struct cells cells)
{
	const struct cell *widest = NULL;

	for_each(cell, &cells)
		if (worst_loss(*cell) > (widest ? worst_loss(widest) : 0))
			widest = *cell;
	return widest;
}

/* Of one pair, or of all if it is NULL. */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *))
{
	struct cells cells = { 0 };

	for_each(cell, pair ? &pair->cells : &comparison->cells)
		if (!wanted || wanted(cell))
			*push(&cells) = cell;
	sort_list(&cells, by_importance);
	return cells;
}

struct turn {
	const struct cell *cell;
	size_t round, rank;
};

static int by_turn(const void *a, const void *b)
{
	const struct turn *x = a, *y = b;

	return CMP(x->cell->test.verdict, y->cell->test.verdict) ?:
		       (CMP(x->round, y->round) ?: CMP(x->rank, y->rank));
}

/* So that one workload's many points do not crowd out another's. */
struct cells by_workload_in_turn(struct cells ranked)
{
	LIST(struct turn) turns = { 0 };
	LIST(size_t) rounds = { 0 };
	struct map workloads = { 0 };
	struct cells cells = { 0 };

	for_each(cell, &ranked) {
		size_t *round = item_for(&rounds, map_intern(&workloads, (*cell)->key->workload));

		*push(&turns) = (struct turn){ *cell, (*round)++, cell - ranked.at };
	}
	sort_list(&turns, by_turn);
	for_each(turn, &turns)
		*push(&cells) = turn->cell;
	return cells;
}
