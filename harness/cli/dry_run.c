// SPDX-License-Identifier: GPL-2.0-only
/* --dry-run: a plan with its estimated time and memory. */
#include "harness/cli/cli.h"

static void print_nodes(const struct topology *topology)
{
	struct facts facts = { 0 };

	describe_nodes(&facts, topology);
	if (facts.n)
		printf("Remote nodes (tasks>memory:distance): %s\nInterleaved nodes: %s\n",
		       fact(&facts, "remote_nodes"), fact(&facts, "interleave_nodes"));
}

void print_plan(const struct plan *plan, const struct topology *topology, double seconds)
{
	const struct estimate estimate = estimate_plan(plan, topology);
	size_t peak = 0, peak_pool = 0;

	printf("%6s %8s %9s  %s\n", "trials", "seconds", "memory", "point");
	for_each(entry, &plan->entries) {
		const struct entry_estimate *of = &estimate.of[entry - plan->entries.at];
		const struct demand *d = &entry->demand;

		if (of->skip) {
			printf("%25s  %s: %s\n", "skipped", describe_entry(entry),
			       printable(of->skip));
			continue;
		}
		printf("%6zu %8.1f %9s  %s%s\n", of->trials, of->seconds,
		       format_bytes(d->memory_bytes), describe_entry(entry),
		       entry->passes & PROBED ? " (and causes)" : "");
		peak = MAX(peak, d->memory_bytes);
		peak_pool = MAX(peak_pool, d->pool_bytes);
	}
	printf("\n%zu points, %zu trials\nEstimated duration: %.0f s (%.1f min)\nPeak memory: %s; peak hugetlb pool: %s\n",
	       estimate.points, estimate.trials, ceil(seconds), seconds / 60, format_bytes(peak),
	       format_bytes(peak_pool));
	if (topology)
		print_nodes(topology);
}
