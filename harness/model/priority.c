// SPDX-License-Identifier: GPL-2.0-only
/* The order in which a short budget keeps points: curves against tasks, then the other axes. */
#include "harness/model/model.h"

enum turn { TOP, BOTTOM, MIDDLE, QUARTER };

struct candidate {
	size_t index;
	size_t round, turn; /* they are kept by round, and within it by turn */
	bool starts_sweep;
	bool top_waits; /* of the sweep that it starts */
};

DEFINE_LIST(candidates, struct candidate);

static int by_turn(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return CMP(x->round, y->round) ?: (CMP(x->turn, y->turn) ?: CMP(x->index, y->index));
}

/* The middle comes before the quarters, and so on: any first few lie evenly over the sweep. */
static size_t turn_of(size_t position, size_t top)
{
	size_t low = 0, high = top, place = 1; /* in a binary tree, read level by level */

	if (position == top || !position)
		return position == top ? TOP : BOTTOM;
	for (size_t middle; (middle = (low + high) / 2) != position;) {
		if (position > middle) {
			place = 2 * place + 1;
			low = middle;
		} else {
			place = 2 * place;
			high = middle;
		}
	}
	return BOTTOM + place;
}

/* The sweeps take turns, so that all are thinned alike. */
static struct indices in_turns(struct candidates all)
{
	struct indices order = { 0 };

	for (size_t first = 0, end = 1; first < all.n; first = end++) {
		while (end < all.n && !all.at[end].starts_sweep)
			end++;
		for (size_t i = first; i < end; i++)
			all.at[i].turn = turn_of(i - first, end - 1 - first);
		if (all.at[first].top_waits)
			all.at[end - 1].turn = QUARTER;
	}
	sort_list(&all, by_turn);
	for_each(candidate, &all)
		*push(&order) = candidate->index;
	return order;
}

/*
 * A workload's curves have the size, placement and pages of its first point, and differ in
 * mode or parameters.  The top of a curve can cost more than all the rest of it, so that of
 * a workload's further curves waits until every curve has its middle.
 */
struct indices curves_by_priority(const struct plan *plan)
{
	const struct entry *first = NULL, *last = NULL;
	struct candidates all = { 0 };

	for_each(entry, &plan->entries) {
		const struct point *at = &entry->point;

		if (entry->skip || entry->extra)
			continue;
		if (!first || first->workload != entry->workload)
			first = entry;
		if (at->size != first->point.size || at->numa != first->point.numa ||
		    at->pin != first->point.pin || at->pages != first->point.pages)
			continue;
		*push(&all) = (struct candidate){
			.index = entry - plan->entries.at,
			.starts_sweep = entry == first || at->mode != last->point.mode ||
					!same(entry->params, last->params),
			.top_waits = entry != first,
		};
		last = entry;
	}
	return in_turns(all);
}

/* Fewest tasks first: those points are cheap, and together they sweep sizes and placements. */
struct indices entries_by_priority(const struct plan *plan, bool extra)
{
	const struct workload *last = NULL;
	struct candidates all = { 0 };

	for_each(entry, &plan->entries) {
		if (entry->skip || entry->extra != extra)
			continue;
		*push(&all) = (struct candidate){ .index = entry - plan->entries.at,
						  .round = entry->point.tasks,
						  .starts_sweep = entry->workload != last };
		last = entry->workload;
	}
	return in_turns(all);
}
