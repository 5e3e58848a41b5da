// SPDX-License-Identifier: GPL-2.0-only
/* The end of --budget.  It stops the measuring as Ctrl-C would, and the results are then shown. */
#include "harness/run/run.h"

static double deadline = INFINITY;

void set_deadline(double seconds)
{
	if (!seconds)
		return;
	deadline = now_seconds() + floor(seconds);
	alarm((unsigned int)seconds);
}

bool is_past_deadline(void)
{
	return interrupted == SIGALRM && now_seconds() >= deadline;
}

bool end_deadline(void)
{
	alarm(0);

	const bool was_reached = is_past_deadline();

	deadline = INFINITY;
	if (!was_reached)
		return false;
	interrupted = 0;
	say("Stopped measuring: the time of --budget is over.");
	return true;
}

bool name_unmeasured(const struct plan *plan, struct strings boot_folders, const char *prefix)
{
	struct strings workloads = { 0 };
	struct map done = { 0 };

	for_each(folder, &boot_folders)
		for_each_in(id, points_with_trials(*folder).keys)
			map_intern(&done, *id);
	for_each(entry, &plan->entries)
		if (entry->passes && !entry->skip && map_find(&done, entry_id(entry)) < 0)
			strings_add_new(&workloads, entry->workload->name);
	if (workloads.n)
		say("%sPoints of these were not measured in time: %s.", prefix,
		    join(workloads, ", "));
	return workloads.n;
}
