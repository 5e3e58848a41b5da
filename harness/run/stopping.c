// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a campaign has made enough boots: once no point is waited for, or when the next round
 * would overrun the budget.  docs/booting.md states the rule for users.
 */
#include "harness/run/run.h"

#define BUDGET_ROUNDS 3	   /* the default budget is never less */
#define POINTS_PER_BOOT 10 /* that take as long as the boot itself */

enum point_state { WAITED_FOR, OUT_OF_TIME, SETTLED };

double boot_cost(const struct campaign *campaign)
{
	double next = POINTS_PER_BOOT, whole = POINTS_PER_BOOT;

	for (size_t i = 0; i < campaign->plan.entries.n; i++) {
		if (campaign->plan.entries.at[i].skip)
			continue;
		whole++;
		next += campaign->passes[i] != 0;
	}
	return next / whole;
}

/* How many rounds like the next one still fit, if the default budget is at least those. */
static double rounds_within(const struct campaign *campaign, double spent, double whole_rounds)
{
	const double made = MAX(campaign->boots_made, 1) / campaign->bed.options.kernels.n;
	const double in_time = (campaign->budget ?: campaign->bed.ops->budget) / (spent / made);
	const double by_default = fmax(in_time, whole_rounds) * (campaign->more_time ? 2 : 1);
	const double allowed = campaign->budget ? in_time : by_default;

	/* All of these count whole rounds.  A round with few points is a fraction of one. */
	return floor((allowed - made) / boot_cost(campaign));
}

double rounds_left(const struct campaign *campaign, double spent)
{
	return rounds_within(campaign, spent, BUDGET_ROUNDS);
}

/* One is enough where the kernels ran the same instructions, and no other count has moved. */
static bool has_its_boots(const struct cell *cell)
{
	if (fewest_boots(cell) >= MIN_BOOTS)
		return true;
	if (cell->mismatch)
		return false;

	const struct cell *headline = cell->secondary ? headline_beside(cell) : cell;

	return headline && headline->test.parts_agree &&
	       (is_percentile(cell) ? fabs(cell->test.change) < cell->thresholds.smallest :
				      cell->test.verdict == SAME);
}

/* A crash may have kept a side from the point.  One that fails or is skipped would be again. */
static bool missed_a_boot(const struct cell *cell, unsigned int rounds)
{
	for_each_side(side)
		if (cell->sides[side].boots < MIN_BOOTS && cell->records[side] &&
		    cell->records[side]->failure)
			return false;
	/* A kernel that was added may get its second twin only after the others' last boot. */
	if (!cell->mismatch && !cell->secondary)
		return !has_its_boots(cell);
	return !has_its_boots(cell) && rounds < 2 * MIN_BOOTS;
}

/* The kernels surely differ there, so a run must not end too soon with nothing found. */
static bool is_promising(const struct comparison *comparison, const struct cell *cell)
{
	return !comparison->verdicts[SLOWER] && !comparison->verdicts[FASTER] &&
	       cell->test.verdict == UNRESOLVED &&
	       (cell->thresholds.tenfold[BASE] || cell->thresholds.tenfold[OTHER]);
}

static enum point_state state_of(const struct cell *cell, enum focus focus, unsigned int rounds,
				 double left)
{
	if (missed_a_boot(cell, rounds))
		return WAITED_FOR;
	if (cell->test.verdict != UNRESOLVED || focus == FOCUS_FAR || focus == FOCUS_NEAR)
		return SETTLED;
	if (is_suspect(cell))
		return WAITED_FOR;
	/* These may be too noisy ever to be shown the same. */
	if (cell->secondary || noise_floor(cell))
		return SETTLED;
	/* Two boots say too little about the noise to give up on a point. */
	if (focus == FOCUS_OPEN || rounds <= MIN_BOOTS || cell->test.boots_needed <= left)
		return WAITED_FOR;
	return OUT_OF_TIME;
}

/*
 * Leaves out of the next round what need not run again, and returns the state of the least settled.
 * Only the plan's points count: the folder may also hold those of an earlier command.
 */
static enum point_state choose_points(struct campaign *campaign, unsigned int rounds, double left)
{
	struct compare_options options = campaign->compare;

	/* A percentile has no row after one boot, however far it has moved. */
	options.all_cells = true;

	const struct comparison comparison = compare_datasets(&campaign->results, &options);
	const enum focus *focus = onset_focus(&campaign->plan, &comparison);
	/* A time depends on what ran before it, so timed rounds stay whole, but for a range. */
	const bool independent = campaign->plan.measure->headline->is_count;
	enum point_state of_all = SETTLED;

	for (size_t i = 0; i < campaign->plan.entries.n; i++) {
		const struct cells cells = cells_of_entry(&comparison,
							  &campaign->plan.entries.at[i]);
		bool is_measured = cells.n > 0;
		enum point_state of_point = SETTLED;
		enum focus nearest = FOCUS_NONE;

		for_each(cell, &cells) {
			const enum focus own = focus[*cell - comparison.cells.at];

			nearest = MAX(nearest, own);
			of_point = MIN(of_point, state_of(*cell, own, rounds, left));
			if (is_promising(&comparison, *cell)) {
				of_point = WAITED_FOR;
				campaign->more_time = true;
			}
			is_measured &= has_its_boots(*cell);
		}
		if (!is_measured && rounds < MIN_BOOTS && !campaign->plan.entries.at[i].skip)
			of_point = WAITED_FOR;
		if (of_point != WAITED_FOR && is_measured && (independent || nearest == FOCUS_FAR))
			campaign->passes[i] = 0;
		of_all = MIN(of_all, of_point);
	}
	return of_all;
}

bool should_stop(struct campaign *campaign, unsigned int rounds, double spent)
{
	campaign->more_time = false;

	/* To show that a point is the same is worth less time than to settle a suspect. */
	const double left = rounds_within(campaign, spent, MIN_BOOTS);

	/* No verdict depends on profiles or lock waits, so one boot of them is enough. */
	for_each(entry, &campaign->plan.entries)
		campaign->passes[entry - campaign->plan.entries.at] = entry->passes & ~PROBED;
	if (campaign->boots || campaign->bed.options.kernels.n == 1)
		return rounds >= campaign->boots;

	enum point_state state;

	if (campaign->decided)
		state = campaign->decided(campaign, rounds) ? SETTLED : WAITED_FOR;
	else
		state = choose_points(campaign, rounds, left);
	if (state == SETTLED)
		return true;
	/* The next round is shorter than the last if more points have settled. */
	if (state == WAITED_FOR && rounds_left(campaign, spent) >= 1)
		return false;
	say("Stopping after %s of each kernel: the rest would not fit in the time budget. --budget or --boots gives more.",
	    plural(rounds, "boot"));
	return true;
}
