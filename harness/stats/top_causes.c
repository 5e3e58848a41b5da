// SPDX-License-Identifier: GPL-2.0-only
/* The two or three causes that a short text names. */
#include "harness/stats/evidence.h"

#define MAX_TOP_CAUSES 3
#define MIN_FURTHER_SCORE M_LN2 /* after the first counter; that of one that has doubled */

/* A run cannot go back for a profile, so another finding of the workload may have to give it. */
static const struct cell *profiled_like(const struct cell *cell)
{
	const struct cell *best = NULL;

	if (is_profiled(cell) || !is_finding(cell))
		return cell;
	for_each(peer, &cell->pair->cells)
		if (peer->test.verdict == cell->test.verdict && peer->kind == METRIC_HEADLINE &&
		    same(peer->key->workload, cell->key->workload) && is_profiled(peer) &&
		    (!best || fabs(peer->test.change) > fabs(best->test.change)))
			best = peer;
	return best ?: cell;
}

static struct causes with_borrowed_profile(const struct cell *cell)
{
	const struct cell *profiled = profiled_like(cell);
	struct causes causes = find_causes(cell);

	if (profiled != cell) {
		const struct causes borrowed = find_causes(profiled);

		causes.in[FUNCTIONS] = borrowed.in[FUNCTIONS];
		causes.in[LOCKS] = borrowed.in[LOCKS];
	}
	return causes;
}

/* The best of each group, then the second best, as far as there is room. */
struct evidence_list top_causes(const struct cell *cell)
{
	struct causes causes = with_borrowed_profile(cell);
	struct evidence_list *counters = &causes.in[COUNTERS], top = { 0 };

	while (counters->n > 1 && counters->at[counters->n - 1].score < MIN_FURTHER_SCORE)
		counters->n--;
	for (size_t rank = 0; rank < MAX_TOP_CAUSES; rank++)
		for (enum cause_group group = PAGES; group < TIMES; group++)
			if (rank < causes.in[group].n && top.n < MAX_TOP_CAUSES)
				*push(&top) = causes.in[group].at[rank];
	/* A time says only where a change is, and not why. */
	if (!top.n && causes.in[TIMES].n)
		*push(&top) = causes.in[TIMES].at[0];
	return top;
}
