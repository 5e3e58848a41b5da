// SPDX-License-Identifier: GPL-2.0-only
/* Which cells and lines a short table and the pictures show. */
#include "harness/result/internal.h"

#define LINES_EACH 2 /* of a workload, before the others have had theirs */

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
		if (further->cells.at[i].records[BASE] == lead->records[BASE] &&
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
	return !cell->mismatch && (!cell->secondary || is_new_finding(cell));
}

/* The sweep that shows where the finding begins; or else the longest through it. */
static struct sweep sweep_to_show(const struct cell *top)
{
	struct sweep best = { 0 };
	size_t best_score = 0;

	for_each_in(axis, string_list("tasks", "size", "numa")) {
		const struct sweep sweep = sweep_through(top->pair->base, top->records[BASE],
							 *axis);
		const bool has_onset = find_onset(cells_along(top->pair, &sweep)).below;
		const size_t score = sweep.records.n + (has_onset ? MAX_TASKS : 0);

		if (score > best_score) {
			best = sweep;
			best_score = score;
		}
	}
	best.metric = top->quantity->is_memory ? top->metric : NULL;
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
		result->lead_sweep = sweep_to_show(result->plotted.at[0]);
	for_each(along, &result->curves)
		if (!result->main_curves.n && !same(along->axis, "numa"))
			result->main_curves = along->chosen;
}

struct placed_line {
	const struct history_line *line;
	size_t round;
};

static int by_largest_step(const void *a, const void *b)
{
	const struct placed_line *x = a, *y = b;

	return CMP(x->round, y->round) ?:
		       (CMP(y->line->largest, x->line->largest) ?: CMP(x->line, y->line));
}

/* If there is no room for all of them, one workload's lines must not crowd out the others'. */
struct history_lines leading_lines(const struct history *history, size_t room)
{
	LIST(struct placed_line) placed = { 0 };
	LIST(size_t) counts = { 0 };
	struct history_lines lines = { 0 };
	struct map workloads = { 0 };

	for_each(line, &history->lines)
		if (line->cell)
			push(&placed)->line = line;
	sort_list(&placed, by_largest_step);
	for_each(each, &placed) {
		size_t *count = item_for(&counts,
					 map_intern(&workloads, each->line->key->workload));
		const size_t turn = placed.n > room ? (*count)++ : 0;

		/* Lines with a step have rounds 0 and 1, and the others follow. */
		if (each->line->largest)
			each->round = turn < LINES_EACH ? 0 : 1;
		else
			each->round = 2 + turn;
	}
	sort_list(&placed, by_largest_step);
	for_each(each, &placed)
		*push(&lines) = each->line;
	return lines;
}
