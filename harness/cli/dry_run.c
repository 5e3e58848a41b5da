// SPDX-License-Identifier: GPL-2.0-only
/* --dry-run: a plan with its estimated time and memory. */
#include "harness/cli/cli.h"

void print_plan(const struct plan *plan, const struct topology *topology)
{
	double *seconds = xalloc(plan->entries.n * sizeof(*seconds)), total = 0;
	size_t *trials = xalloc(plan->entries.n * sizeof(*trials));
	size_t nr_points = 0, nr_trials = 0, peak = 0, peak_pool = 0;

	for_each_in(step, plan_steps(plan)) {
		seconds[step->entry - plan->entries.at] += step_seconds(plan, step);
		trials[step->entry - plan->entries.at]++;
	}
	printf("%6s %8s %9s  %s\n", "trials", "seconds", "memory", "point");
	for (size_t i = 0; i < plan->entries.n; i++) {
		const struct entry *entry = &plan->entries.at[i];
		const struct demand *d = &entry->demand;
		const char *skip =
			entry->skip ?:
				(topology ? check_demand(d, topology, plan_folder(plan)) : NULL);

		if (skip) {
			printf("%25s  %s: %s\n", "skipped", describe_entry(entry), printable(skip));
			continue;
		}
		printf("%6zu %8.1f %9s  %s%s\n", trials[i], seconds[i],
		       format_bytes(d->memory_bytes), describe_entry(entry),
		       entry->explain ? " (and causes)" : "");
		nr_points++;
		nr_trials += trials[i];
		total += seconds[i];
		peak = MAX(peak, d->memory_bytes);
		peak_pool = MAX(peak_pool, d->pool_bytes);
	}
	printf("\n%zu points, %zu trials\nEstimated duration: %.0f s (%.1f min)\nPeak memory: %s; peak hugetlb pool: %s\n",
	       nr_points, nr_trials, ceil(total), total / 60, format_bytes(peak),
	       format_bytes(peak_pool));
}
