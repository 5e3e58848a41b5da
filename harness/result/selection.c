// SPDX-License-Identifier: GPL-2.0-only
/* Which cells a short table and the pictures show. */
#include "harness/result/internal.h"

static void choose(struct cells *chosen, const struct cell *cell, size_t max)
{
	for_each(earlier, chosen)
		if (*earlier == cell)
			return;
	if (cell && !cell->mismatch && chosen->n < max)
		*push(chosen) = cell;
}

static bool has_workload(struct cells cells, const char *workload)
{
	for_each(cell, &cells)
		if (same((*cell)->key->workload, workload))
			return true;
	return false;
}

/*
 * The leading findings, and the points that show where the first one begins.  `further`, unless it
 * is NULL, adds that finding's point under its other kernels, such as a fix.
 */
struct cells cells_for_table(const struct comparison *further, struct cells changes, size_t max)
{
	const struct cell *lead = changes.n ? changes.at[0] : NULL;
	struct cells chosen = { 0 };

	if (!lead)
		return chosen;
	choose(&chosen, lead, max);
	for (size_t i = 0; further && i < further->cells.n; i++)
		if (further->cells.at[i].records[BASE] == lead->records[0] &&
		    same(further->cells.at[i].metric, lead->metric))
			choose(&chosen, &further->cells.at[i], max);
	for_each_in(cell, by_workload_in_turn(changes))
		if (!same((*cell)->key->workload, lead->key->workload))
			choose(&chosen, *cell, max / 2);
	for_each_in(axis, string_list("size", "tasks")) {
		const struct onset onset = find_onset(cells_through(lead, *axis));

		choose(&chosen, onset.first, max);
		choose(&chosen, onset.below, max);
		choose(&chosen, onset.absent, max);
	}
	for_each(cell, &changes)
		if (chosen.n < max && !has_workload(chosen, (*cell)->key->workload))
			choose(&chosen, *cell, max);
	/* A whole sweep is easier to read than the largest changes of several. */
	for_each_in(axis, string_list("tasks", "size"))
		for_each_in(cell, cells_through(lead, *axis))
			choose(&chosen, is_finding(*cell) ? *cell : NULL, max);
	for_each_in(cell, by_workload_in_turn(changes))
		choose(&chosen, *cell, max);
	return chosen;
}

static bool is_plotted(const struct cell *cell)
{
	return !cell->mismatch && (!cell->percentile || is_new_finding(cell));
}

/* The sweep that shows where the finding begins; or else the longest through it. */
static struct sweep telling_sweep(const struct cell *top)
{
	struct sweep best = { 0 };
	size_t best_score = 0;

	for_each_in(axis, string_list("tasks", "size", "numa")) {
		const struct sweep sweep = sweep_through(top->pair->base, top->records[0], *axis);
		const bool has_onset = find_onset(cells_along(top->pair, &sweep)).below;
		const size_t score = sweep.records.n + (has_onset ? MAX_TASKS : 0);

		if (score > best_score) {
			best = sweep;
			best_score = score;
		}
	}
	return best;
}

void choose_plotted(struct result *result)
{
	const struct conclusion *c = &result->overall;
	const struct cell *suspect = c->lead && !c->changes.n ? c->lead->cell : NULL;

	result->plotted = by_workload_in_turn(c->changes);
	if (suspect)
		*push(&result->plotted) = suspect;
	for_each_in(cell, by_workload_in_turn(ranked_cells(result->comparison, NULL, is_plotted)))
		if (!is_finding(*cell) && *cell != suspect)
			*push(&result->plotted) = *cell;
	if (result->plotted.n)
		result->lead_sweep = telling_sweep(result->plotted.at[0]);
	for_each(along, &result->curves)
		if (!result->main_curves.n && !same(along->axis, "numa"))
			result->main_curves = along->chosen;
}
