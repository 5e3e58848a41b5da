// SPDX-License-Identifier: GPL-2.0-only
/* When a campaign has made enough boots.  docs/booting.md states the rule. */
#include "harness/run/run.h"

#define MIN_ROUNDS 2
#define POINTS_PER_BOOT 10 /* that take as long as the boot itself */
/* The default budget is at least this many rounds; the extra half allows for a slow one. */
#define BUDGET_ROUNDS 3.5
#define EXACT_BUDGET_ROUNDS 6.5 /* small effects in a large table need the degrees of freedom */
#define EXACT_MAX_BUDGET 440	/* with a last round that runs over, still eight minutes */
#define EXACT_LEAST_ROUNDS 2.2
/* Beyond these seconds --exact goes on only for a large change, or for a wide interval. */
#define EXACT_SOFT_LIMIT 280
#define LARGE_CHANGE 0.007
#define WIDE_MARGIN 0.01
#define WIDE_MARGIN_ROUNDS 3 /* a third boot halves an interval */
#define ESTIMATE_SLACK 3     /* boots_needed is rough, so it may be this many times too high */

/* Of the plan's cells: the folder may also hold points of an earlier command. */
struct open_cells {
	unsigned int min_boots_needed; /* UINT_MAX if none is open */
	bool tenfold_counter;	       /* in one that is open */
	bool any_slower;
	bool onset; /* is open */
};

double boot_cost(const struct campaign *campaign)
{
	double points = POINTS_PER_BOOT;

	for (size_t i = 0; i < campaign->plan.entries.n; i++)
		points += !!campaign->passes[i];
	return points / (POINTS_PER_BOOT + campaign->plan.entries.n);
}

/* A crash may have kept a side from the point.  Its verdict is then only provisional. */
static bool missed_a_boot(const struct cell *cell)
{
	for (int side = 0; side < 2; side++)
		if (cell->sides[side].boots < MIN_ROUNDS && cell->records[side] &&
		    cell->records[side]->failure)
			return false; /* it fails or is skipped, and would be again */
	return MIN(cell->sides[0].boots, cell->sides[1].boots) < MIN_ROUNDS;
}

static bool wants_more_boots(const struct cell *cell, unsigned int rounds, bool past_soft_limit)
{
	const struct test *test = &cell->test;

	if (test->verdict != UNRESOLVED || (noise_floor(cell) && !is_suspect(cell)))
		return false;
	/* Percentiles are too noisy to wait for, unless the change is large. */
	if (cell->percentile)
		return !past_soft_limit && is_suspect(cell);
	return !past_soft_limit || fabs(test->change) >= MAX(2 * test->margin, LARGE_CHANGE) ||
	       (test->margin > WIDE_MARGIN && rounds < WIDE_MARGIN_ROUNDS);
}

/*
 * Also leaves points out of the next round.  A time depends on what ran before it, so
 * that is only done to counts, and to what lies far from the onset in a range.
 */
static struct open_cells find_open_cells(struct campaign *campaign, unsigned int rounds,
					 bool past_soft_limit)
{
	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->compare);
	const enum focus *focus = onset_focus(&campaign->plan, &comparison);
	struct open_cells open = { .min_boots_needed = UINT_MAX };

	for (size_t i = 0; i < campaign->plan.entries.n; i++) {
		const struct cells cells = cells_of_entry(&comparison,
							  &campaign->plan.entries.at[i]);
		bool needs_boots = false;
		enum focus nearest = FOCUS_NONE;

		for_each(each, &cells) {
			const struct cell *cell = *each;

			needs_boots |= MIN(cell->sides[0].boots, cell->sides[1].boots) < MIN_ROUNDS;
			if (missed_a_boot(cell) && rounds < 2 * MIN_ROUNDS)
				open.min_boots_needed = 1;
			open.any_slower |= cell->test.verdict == SLOWER;

			const struct cell *headline = cell->percentile && cell->records[0] ?
							      headline_cell(cell->pair,
									    cell->records[0]) :
							      NULL;
			const enum focus own = focus[(headline ?: cell) - comparison.cells.at];

			nearest = MAX(nearest, own);
			if (own == FOCUS_FAR || own == FOCUS_NEAR ||
			    !wants_more_boots(cell, rounds, past_soft_limit))
				continue;
			needs_boots = true;
			open.onset |= own == FOCUS_OPEN;
			open.min_boots_needed = MIN(open.min_boots_needed, cell->test.boots_needed);
			open.tenfold_counter |= cell->thresholds.tenfold[0] ||
						cell->thresholds.tenfold[1];
		}
		if ((campaign->plan.measure->flags & FROM_SNAPSHOT ? cells.n > 0 :
								     nearest == FOCUS_FAR) &&
		    !needs_boots)
			campaign->passes[i] = 0;
	}
	return open;
}

static bool is_answered(const struct open_cells *open, bool exact, unsigned int rounds,
			double rounds_left)
{
	const unsigned int needed = open->min_boots_needed;

	if (needed == UINT_MAX)
		return true;
	/* Each further boot narrows what may be left below the onset, and costs little. */
	if (open->onset)
		return false;
	/* Once something is slower, timed boots stop at half the budget. */
	if (open->any_slower && needed > (exact ? rounds_left : rounds_left - rounds - 1))
		return true;
	if (rounds <= MIN_ROUNDS || open->tenfold_counter ||
	    (needed < MANY_BOOTS && needed <= ESTIMATE_SLACK * rounds_left))
		return false;
	say("Stopping: what is unresolved needs far more boots than the time budget allows.");
	return true;
}

bool should_stop(struct campaign *campaign, unsigned int rounds, double spent)
{
	const size_t kernels = campaign->bed.options.kernels.n;
	const bool exact = campaign->plan.measure->flags & FROM_SNAPSHOT;
	const double whole_round = spent / MAX(campaign->boots_made, 1) * kernels;
	const double last_round = whole_round * boot_cost(campaign);
	const double for_rounds =
		exact ? fmax(EXACT_LEAST_ROUNDS * whole_round,
			     fmin(EXACT_BUDGET_ROUNDS * whole_round, EXACT_MAX_BUDGET)) :
			BUDGET_ROUNDS * whole_round;
	double budget = campaign->budget ?: fmax(campaign->bed.ops->budget, for_rounds);

	/* No verdict depends on profiles or lock waits, so one boot of them is enough. */
	for_each(entry, &campaign->plan.entries)
		campaign->passes[entry - campaign->plan.entries.at] = entry->passes & ~PROBED;
	if (campaign->boots || kernels == 1)
		return rounds >= campaign->boots;
	if (rounds >= MIN_ROUNDS && campaign->decided && campaign->decided(campaign))
		return true;
	if (rounds >= MIN_ROUNDS && !campaign->decided) {
		const bool past_soft_limit = exact && !campaign->budget &&
					     spent + last_round > EXACT_SOFT_LIMIT;
		const struct open_cells open = find_open_cells(campaign, rounds, past_soft_limit);

		if (is_answered(&open, exact, rounds, floor((budget - spent) / last_round)))
			return true;
		if (open.tenfold_counter && !open.any_slower && !campaign->budget)
			budget *= 2;
	}
	/* The next round costs less than the last if more points have settled. */
	if (spent + whole_round * boot_cost(campaign) <= budget)
		return false;
	say("The time budget ends after %s of each kernel; --budget or --boots gives more.",
	    plural(rounds, "boot"));
	return true;
}
