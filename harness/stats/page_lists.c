// SPDX-License-Identifier: GPL-2.0-only
/*
 * The per-CPU page lists are sized by the memory that a kernel has left.  A few MiB decide
 * whether one more batch goes through the buddy lists in each cycle, and do so in every boot.
 * That changes a count with no change of the code.
 */
#include "harness/stats/evidence.h"

#define MAX_CHANGE 0.1 /* a few batches, in a cycle that just fills the lists */

bool page_lists_may_explain(const struct cell *cell)
{
	if (!is_finding(cell) || fabs(cell->test.change) > MAX_CHANGE ||
	    !values_differ("memory_mib", dataset_fact(cell->pair->base, "memory_mib"),
			   dataset_fact(cell->pair->other, "memory_mib")))
		return false;

	const struct evidence_list parts = changed_functions(cell);

	return parts.n &&
	       contains_any(parts.at->metric, "free_one_page", "free_pcppages_bulk", "rmqueue");
}
