// SPDX-License-Identifier: GPL-2.0-only
/* The points that a series can affect, under each measure. */
#include "harness/gate/gate.h"

#define COMMON_POINTS 40 /* code that so many run is also run by every measure's own points */
#define MAX_ADDED 8

/*
 * A function that no point runs may still act on all of them, as one that runs at boot does.
 * So the reach is known only if every change lies in a function that some point runs.
 */
struct reach reach_of(const struct changed_code *code, const struct plan *suite,
		      const struct map *ids)
{
	struct reach reach = { .is_common = ids->keys.n > COMMON_POINTS,
			       .is_complete = ids->keys.n && !code->other_files.n };

	for_each(function, &code->functions)
		reach.is_complete &= function->ran[BEFORE] || !function->lines[BEFORE].n;
	for_each(entry, &suite->entries)
		if (map_find(ids, entry_id(entry)) >= 0)
			*push(&reach.points) = *entry;
	return reach;
}

static bool has_workload(const struct plan *plan, const struct workload *workload)
{
	for_each(entry, &plan->entries)
		if (entry->workload == workload)
			return true;
	return false;
}

/* The guest has been made already.  It has no disk, and no program of a workload's. */
static bool fits_any_guest(const struct entry *entry)
{
	const struct demand *demand = &entry->demand;

	if (entry_commands(entry).n)
		return false;
	for (enum facility facility = 0; facility < NR_FACILITIES; facility++)
		if (needs_facility(&demand->needs, facility))
			return false;
	return !demand->needs.unfit && demand->common.files < FILES_DISK && demand->needs.nodes < 2;
}

/* A measure's own points cover few paths.  Each other workload that runs the changed code adds one.
 */
void add_reached_points(struct plan *plan, const struct reach *reach)
{
	const size_t room = plan->entries.n + (reach->is_common ? 0 : MAX_ADDED);

	for_each(reached, &reach->points) {
		struct point at = reached->point;
		struct entry entry;

		at.tasks = plan->measure->cpus;
		if (!plan->measure->suite || plan->entries.n == room ||
		    has_workload(plan, reached->workload) ||
		    init_entry(&entry, reached->workload, &at, reached->params) || entry.skip ||
		    plan->measure->refusal(entry.workload, &entry.demand) ||
		    !fits_any_guest(&entry))
			continue;
		entry.passes = TIMED;
		*push(&plan->entries) = entry;
	}
}

/* Another measure has other sizes and tasks, so there a point stands for its workload. */
static bool is_reached(const struct plan *plan, const struct entry *entry,
		       const struct reach *reach)
{
	for_each(reached, &reach->points)
		if (plan->measure->suite ? reached->workload == entry->workload :
					   same(entry_id(reached), entry_id(entry)))
			return true;
	return false;
}

/* Memory is also taken outside the windows, so all of its points stay. */
void keep_reached_points(struct plan *plan, const struct reach *reach)
{
	if (!reach->is_complete || plan->measure->flags & READS_MEMORY)
		return;
	for_each(entry, &plan->entries)
		if (!is_reached(plan, entry, reach))
			entry->passes = 0;
}
