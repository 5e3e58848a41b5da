// SPDX-License-Identifier: GPL-2.0-only
/* The points that `explain` shows, in their order. */
#include "harness/result/result.h"

static bool is_explicable(const struct cell *cell)
{
	return cell->kind == METRIC_HEADLINE && cell->records[BASE] && cell->records[OTHER] &&
	       !(cell->quantity->is_incidental && repeats_headline(cell));
}

static bool is_named(const struct cell *cell, struct strings workloads)
{
	return !workloads.n || strings_find(workloads, cell->key->workload) >= 0 ||
	       strings_find(workloads, workload_name(cell->key)) >= 0;
}

static void add_profiled_first(struct cells *all, struct cells cells)
{
	for_each(cell, &cells)
		if (is_profiled(*cell))
			*push(all) = *cell;
	for_each(cell, &cells)
		if (!is_profiled(*cell))
			*push(all) = *cell;
}

/* What moved comes before what did not. */
struct cells cells_to_explain(const struct comparison *comparison, struct strings workloads)
{
	struct cells ranked = by_workload_in_turn(leading_findings(comparison, NULL));
	struct cells moved = { 0 }, still = { 0 }, all = { 0 };
	struct pool *scratch = pool_new();

	for_each_in(cell, ranked_cells(comparison, NULL, is_explicable))
		if (!is_new_finding(*cell))
			*push(&ranked) = *cell;
	for_each(cell, &ranked) {
		pool_clear(scratch);
		if (!is_explicable(*cell) || !is_named(*cell, workloads) ||
		    !in_pool(scratch, has_shown_evidence(*cell)))
			continue;
		if (is_finding(*cell) || in_pool(scratch, has_telling_counter(*cell)))
			*push(&moved) = *cell;
		else
			*push(&still) = *cell;
	}
	add_profiled_first(&all, moved);
	add_profiled_first(&all, still);
	return all;
}
