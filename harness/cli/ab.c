// SPDX-License-Identifier: GPL-2.0-only
/* faultline ab */
#include <math.h>

#include "harness/cli/cli.h"

/* The estimate of the boots needed is rough, so give up only when it is far out of reach. */
#define OUT_OF_REACH 3
#define WORTH_OVERTIME 0.007
#define VAGUE_MARGIN 0.01
#define BOOTS_FOR_VAGUE 3 /* the third halves an interval */

static bool wants_more_boots(const struct campaign *campaign, const struct cell *cell,
			     unsigned int rounds)
{
	const struct judgement *j = &cell->judgement;

	if (j->verdict != UNRESOLVED)
		return false;
	/* Tails are too noisy to wait for, unless they look guilty. */
	if (cell->percentile)
		return !campaign->overtime && is_suspect(cell);
	return !campaign->overtime || fabs(j->change) >= MAX(2 * j->margin, WORTH_OVERTIME) ||
	       (j->margin > VAGUE_MARGIN && rounds < BOOTS_FOR_VAGUE);
}

/* The folder may also hold points of an earlier command. */
static bool is_planned(const struct plan *plan, const struct cell *cell)
{
	for_each(entry, &plan->entries)
		if (entry_has_key(entry, cell->key))
			return true;
	return false;
}

/* A count does not depend on the points around it.  After a crash, some have too few boots. */
static void mark_settled_counts(struct campaign *campaign, const struct comparison *comparison,
				unsigned int rounds)
{
	for_each(entry, &campaign->plan.entries) {
		bool judged = false, open = false;

		for_each(cell, &comparison->cells) {
			if (!entry_has_key(entry, cell->key))
				continue;
			judged = true;
			open |= wants_more_boots(campaign, cell, rounds) ||
				MIN(cell->sides[0].boots, cell->sides[1].boots) < LEAST_ROUNDS;
		}
		entry->settled = judged && !open;
	}
}

static bool verdicts_settled(struct campaign *campaign, unsigned int rounds, double affordable)
{
	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->options->compare);
	bool open = false, slower = false, within_reach = false, hopeful = false, leapt = false;

	if (campaign->plan.exact)
		mark_settled_counts(campaign, &comparison, rounds);
	for_each(cell, &comparison.cells) {
		const struct judgement *j = &cell->judgement;

		if (!is_planned(&campaign->plan, cell))
			continue;
		slower |= j->verdict == SLOWER;
		if (!wants_more_boots(campaign, cell, rounds))
			continue;
		open = true;
		within_reach |= j->boots_needed <=
				(campaign->plan.exact ? affordable : affordable - rounds - 1);
		leapt |= cell->standards.leapt[0] || cell->standards.leapt[1];
		hopeful |= j->boots_needed <= OUT_OF_REACH * affordable &&
			   j->boots_needed < MANY_BOOTS;
	}
	hopeful |= leapt;
	campaign->promising = leapt && !slower;
	/* The question is whether anything is slower: once it is, stop by half the budget. */
	if (slower && !within_reach)
		return true;
	if (open && !hopeful && rounds > 2)
		say("Stopping: what is unresolved needs far more boots than the time budget allows.");
	return !open || (!hopeful && rounds > 2);
}

int cmd_ab(const struct options *options)
{
	struct campaign campaign = { .options = options,
				     .out = options->out,
				     .kernels = kernels_from(options),
				     .settled = verdicts_settled };

	if (!plan_campaign(&campaign))
		return EXIT_CLEAN;
	run_campaign(&campaign);
	if (!campaign.results.n)
		return EXIT_UNMEASURED;

	const enum exit_status status = print_comparison(&campaign.results, options);

	if (options->report && !interrupted)
		report_on(&campaign.results, options, options->report);
	return status == EXIT_CLEAN && campaign.incomplete ? EXIT_UNMEASURED : (int)status;
}
