// SPDX-License-Identifier: GPL-2.0-only
/* Gives every cell of a comparison its verdict.  judge_pair() has the steps in their order. */
#include "harness/stats/rules.h"

/* As shares of the true spread: from two boots a side, and from three less the furthest. */
#define MEDIAN_SPREAD 0.83
#define MEDIAN_SPREAD_WITHOUT_STRAY 0.55

/* Secondary cells are many and matter less, so they are a group apart. */
struct group {
	double alpha; /* of each cell */
	double noise; /* of the median cell.  In a noisy table, one whose boots agree is lucky. */
};

/* Memory has a risk of its own, so that an RSS beside a time takes nothing from the time's. */
struct groups {
	struct group of[2][2]; /* by whether it is memory, and whether it is secondary */
};

/* Bonferroni's correction holds though the cells of one boot depend on each other. */
static struct group find_group(const struct comparison *comparison, bool is_memory, bool secondary)
{
	const double share = secondary ? MINOR_SHARE : 1 - MINOR_SHARE;
	struct numbers spreads = { 0 }, without_stray = { 0 };
	size_t compared = 0, own = 0;

	for_each(cell, &comparison->cells) {
		if (cell->mismatch || cell->quantity->is_memory != is_memory)
			continue;
		compared++;
		if (cell->secondary != secondary)
			continue;
		own++;
		if (fewest_boots(cell) < 2)
			continue;
		*push(&spreads) = boot_spread(cell->sides);
		*push(&without_stray) = in_pool(comparison->scratch, spread_without_stray(cell));
		pool_clear(comparison->scratch);
	}
	return (struct group){
		/* A group that is alone has all of the risk. */
		.alpha = (is_memory ? MEMORY_ALPHA : TABLE_ALPHA) * (own < compared ? share : 1) /
			 MAX(own, 1),
		.noise = fmin(median_of(spreads) / MEDIAN_SPREAD,
			      median_of(without_stray) / MEDIAN_SPREAD_WITHOUT_STRAY),
	};
}

static void test_cell(struct cell *cell, const struct groups *groups)
{
	const struct group *group = &groups->of[cell->quantity->is_memory][cell->secondary];

	cell->thresholds.alpha = group->alpha;
	cell->thresholds.max_noise = fmax(cell->thresholds.max_noise, group->noise);
	test_change(cell);
	test_without_strays(cell);
	distrust_verdict(cell);
}

static void judge_pair(struct comparison *comparison, struct pair *pair,
		       const struct groups *groups)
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
			in_pool(scratch, test_cell(cell, groups));
		pool_clear(scratch);
	}
	judge_neighbours(by_tasks);
	judge_neighbours(sweeps_of_cells(pair, "size"));
}

void judge_cells(struct comparison *comparison)
{
	struct groups groups;

	for (int is_memory = 0; is_memory < 2; is_memory++)
		for (int secondary = 0; secondary < 2; secondary++)
			groups.of[is_memory][secondary] = find_group(comparison, is_memory,
								     secondary);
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
	}
}
