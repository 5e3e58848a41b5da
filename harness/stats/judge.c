// SPDX-License-Identifier: GPL-2.0-only
/* Gives every cell of a comparison its verdict.  judge_pair() has the steps in their order. */
#include "harness/stats/rules.h"

/* As shares of the true spread: from two boots a side, and from three less the furthest. */
#define MEDIAN_SPREAD 0.83
#define MEDIAN_SPREAD_WITHOUT_STRAY 0.55

/* Percentiles are noisier than the other cells and matter less, so they are a group apart. */
struct group {
	struct numbers spreads, spreads_without_stray; /* between boots */
	size_t cells;
	double alpha; /* of each cell */
	/* In a noisy table, a cell whose boots agree is only lucky.  These are its least bounds. */
	double noise, noise_without_stray;
};

struct groups {
	struct group main, percentiles;
};

static struct group *group_of(struct groups *groups, const struct cell *cell)
{
	return cell->percentile ? &groups->percentiles : &groups->main;
}

static void add_to_group(struct group *group, const struct cell *cell, struct pool *scratch)
{
	const double without_stray = in_pool(scratch, spread_without_stray(cell));

	pool_clear(scratch);
	group->cells++;
	if (fewest_boots(cell) > 1)
		*push(&group->spreads) = boot_spread(cell->sides);
	if (!isnan(without_stray))
		*push(&group->spreads_without_stray) = without_stray;
}

/* Bonferroni's correction holds though the cells of one boot depend on each other. */
static void finish_group(struct group *group, double share)
{
	group->alpha = TABLE_ALPHA * share / MAX(group->cells, 1);
	group->noise = median_of(group->spreads) / MEDIAN_SPREAD;
	group->noise_without_stray = fmin(group->noise, median_of(group->spreads_without_stray) /
								MEDIAN_SPREAD_WITHOUT_STRAY);
}

static struct groups find_groups(const struct comparison *comparison)
{
	struct groups groups = { 0 };

	for_each(cell, &comparison->cells)
		if (!cell->mismatch)
			add_to_group(group_of(&groups, cell), cell, comparison->scratch);
	finish_group(&groups.main, groups.percentiles.cells ? 1 - MINOR_SHARE : 1);
	finish_group(&groups.percentiles, groups.main.cells ? MINOR_SHARE : 1);
	return groups;
}

static void test_cell(struct cell *cell, const struct group *group)
{
	const double own_bound = cell->thresholds.max_noise;

	cell->thresholds.alpha = group->alpha;
	cell->thresholds.max_noise = fmax(own_bound, group->noise);
	test_change(cell);
	test_without_strays(cell, fmax(own_bound, group->noise_without_stray));
	distrust_verdict(cell);
}

static void judge_pair(struct comparison *comparison, struct pair *pair, struct groups *groups)
{
	const struct cell_sweeps by_tasks = sweeps_of_cells(pair, "tasks");
	struct pool *scratch = comparison->scratch;

	for_each(cell, &pair->cells) {
		if (!cell->mismatch)
			cell->thresholds = in_pool(scratch,
						   thresholds_for(cell, &comparison->options));
		pool_clear(scratch);
	}
	if (!comparison->options.noise_percent)
		estimate_table_noise(pair, by_tasks);
	for_each(cell, &pair->cells) {
		if (!cell->mismatch)
			in_pool(scratch, test_cell(cell, group_of(groups, cell)));
		pool_clear(scratch);
	}
	judge_neighbours(by_tasks);
	judge_neighbours(sweeps_of_cells(pair, "size"));
}

void judge_cells(struct comparison *comparison)
{
	struct groups groups = find_groups(comparison);

	for_each(pair, &comparison->pairs)
		with_temporaries(judge_pair(comparison, pair, &groups));
	for_each(cell, &comparison->cells) {
		if (cell->mismatch)
			cell->test = (struct test){ .verdict = INCOMPARABLE,
						    .change = NAN,
						    .margin = NAN,
						    .net_change = NAN,
						    .table_margin = NAN,
						    .noise = NAN };
		else if (cell->test.verdict == UNRESOLVED)
			cell->test.boots_needed = boots_to_settle(cell);
		comparison->verdicts[cell->test.verdict]++;
	}
}
