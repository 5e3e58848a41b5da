// SPDX-License-Identifier: GPL-2.0-only
/* The points that a campaign's later boots are for: near an onset, or in need of evidence. */
#include "harness/run/run.h"

#define MAX_PROBED_PER_WORKLOAD 3

static void focus_along(enum focus *focus, const struct comparison *comparison, struct cells along)
{
	const struct onset onset = find_onset(along);
	bool passed = false;

	for (size_t i = 0; onset.first && along.n > 1 && i < along.n; i++) {
		const struct cell *cell = along.at[i];
		enum focus *own = &focus[cell - comparison->cells.at];
		const bool below = cell == onset.below ||
				   (cell == onset.second && onset.absent != onset.below);

		passed |= cell == onset.first;
		/* Above the onset, a suspect is a finding in the making. */
		if (passed && is_suspect(cell))
			continue;
		if (below && cell != onset.absent)
			*own = FOCUS_OPEN;
		else
			*own = MAX(*own, below || cell == onset.first ? FOCUS_NEAR : FOCUS_FAR);
	}
}

/* Cells on no range, or on one where nothing is slower yet, have none. */
enum focus *onset_focus(const struct plan *plan, const struct comparison *comparison)
{
	enum focus *focus = xalloc(comparison->cells.n * sizeof(*focus));

	for (enum axis axis = 0; axis < NR_AXES; axis++) {
		if (!plan->ranged[axis])
			continue;
		for_each(pair, &comparison->pairs)
			for_each_in(sweep, find_sweeps(pair->base, axis_names[axis]))
				focus_along(focus, comparison, cells_along(pair, sweep));
	}
	return focus;
}

static bool was_probed(const struct cell *cell)
{
	return is_profiled(cell) || cell->records[0]->unexplained.n ||
	       cell->records[1]->unexplained.n;
}

static bool may_become_news(const struct cell *cell)
{
	return !is_finding(cell) && has_evidence(cell);
}

static long entry_of(const struct plan *plan, const struct cell *cell)
{
	for_each(entry, &plan->entries) {
		const struct point_key key = entry_key(entry);

		if (same(entry->workload->name, cell->key->workload) &&
		    same(point_id(&key), cell->records[0]->id))
			return entry - plan->entries.at;
	}
	return -1;
}

bool ask_for_evidence(struct campaign *campaign, bool suspects_too)
{
	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->compare);
	struct cells cells = leading_findings(&comparison, NULL);
	LIST(unsigned int) probed = { 0 };
	struct map workloads = { 0 };
	bool asked = false;

	if (suspects_too)
		push_all(&cells, ranked_cells(&comparison, NULL, may_become_news));
	for_each(cell, &cells) {
		unsigned int *count = item_for(
			&probed, map_intern(&workloads, format("%s %s", (*cell)->key->workload,
							       (*cell)->pair->other->label)));

		if (++*count > MAX_PROBED_PER_WORKLOAD || was_probed(*cell))
			continue;

		const long index = entry_of(&campaign->plan, *cell);

		if (index >= 0)
			campaign->passes[index] |= PROBED;
		asked |= index >= 0;
	}
	return asked;
}
