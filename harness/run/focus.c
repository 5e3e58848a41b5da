// SPDX-License-Identifier: GPL-2.0-only
/* The points that a campaign's later boots are for: near an onset, or in need of evidence. */
#include "harness/run/run.h"
#include "harness/stats/evidence.h"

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
		/* A suspect above the onset is likely to become a finding. */
		if (passed && is_suspect(cell))
			continue;
		if (below && cell != onset.absent)
			*own = FOCUS_OPEN;
		else
			*own = MAX(*own, below || cell == onset.first ? FOCUS_NEAR : FOCUS_FAR);
	}
}

/*
 * A cell that is on no range, or on one where nothing is slower yet, has FOCUS_NONE.
 * A secondary cell has the focus of its headline.
 */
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
	for_each(cell, &comparison->cells) {
		const struct cell *headline = headline_beside(cell);

		if (headline)
			focus[cell - comparison->cells.at] = focus[headline - comparison->cells.at];
	}
	return focus;
}

/* No profile explains memory. */
static bool needs_no_probe(const struct cell *cell)
{
	return cell->quantity->is_memory || is_profiled(cell) ||
	       cell->records[BASE]->unexplained.n || cell->records[OTHER]->unexplained.n;
}

static bool may_become_finding(const struct cell *cell)
{
	return !is_finding(cell) && is_worth_explaining(cell);
}

struct cells cells_of_entry(const struct comparison *comparison, const struct entry *entry)
{
	const char *id = entry_id(entry);
	struct cells cells = { 0 };

	for_each(cell, &comparison->cells)
		if (same((cell->records[BASE] ?: cell->records[OTHER])->id, id))
			*push(&cells) = cell;
	return cells;
}

bool ask_for_evidence(struct campaign *campaign, bool suspects_too)
{
	if (campaign->plan.measure->flags & SPOILS_TIMES)
		return false;

	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->compare);
	struct cells cells = leading_findings(&comparison, NULL);
	bool *wanted = xalloc(comparison.cells.n * sizeof(*wanted));
	LIST(unsigned int) probed = { 0 };
	struct map workloads = { 0 };
	bool asked = false;

	if (suspects_too)
		push_all(&cells, ranked_cells(&comparison, NULL, may_become_finding));
	for_each(cell, &cells) {
		unsigned int *count = item_for(
			&probed, map_intern(&workloads, format("%s %s", (*cell)->key->workload,
							       (*cell)->pair->other->label)));

		wanted[*cell - comparison.cells.at] = ++*count <= MAX_PROBED_PER_WORKLOAD &&
						      !needs_no_probe(*cell);
	}
	for_each(entry, &campaign->plan.entries) {
		for_each_in(cell, cells_of_entry(&comparison, entry)) {
			if (!wanted[*cell - comparison.cells.at])
				continue;
			campaign->passes[entry - campaign->plan.entries.at] |= PROBED;
			asked = true;
		}
	}
	return asked;
}
