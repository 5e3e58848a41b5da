// SPDX-License-Identifier: GPL-2.0-only
/* Changes of a count that would be no change on real hardware. */
#include "harness/stats/evidence.h"

#define MAX_CHANGE 0.1 /* a few batches, in a cycle that just fills the lists */

/*
 * The per-CPU page lists are sized by the memory that a kernel has left.  A few MiB decide
 * whether one more batch goes through the buddy lists in each cycle, and do so in every boot.
 */
bool page_lists_may_explain(const struct cell *cell)
{
	if (!is_finding(cell) || fabs(cell->test.change) > MAX_CHANGE ||
	    !values_differ("memory_mib", dataset_fact(cell->pair->base, "memory_mib"),
			   dataset_fact(cell->pair->other, "memory_mib")))
		return false;
	return contains_any(function_most_changed(cell), "free_one_page", "free_pcppages_bulk",
			    "rmqueue");
}

/*
 * A program's own figure is read from the guest's clock, on which a copy by bytes takes eight
 * times as long as one by words.  We know by how much that moved the whole program.
 */
bool copy_width_may_explain(const struct cell *cell)
{
	const double base = range_of(cell, BASE, CLOCK_SURPLUS).mean,
		     other = range_of(cell, OTHER, CLOCK_SURPLUS).mean;
	const bool is_own_figure = cell->kind == METRIC_FIGURE || option_of(cell->key, OPTION_PICK);

	return is_finding(cell) && cell->quantity->is_count && !cell->quantity->is_memory &&
	       is_own_figure && log((100 - base) / (100 - other)) / cell->test.change > 0.5;
}
