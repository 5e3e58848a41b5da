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

static bool verdicts_settled(struct campaign *campaign, unsigned int rounds, double affordable)
{
	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->options->compare);
	bool within_reach = false, hopeful = false, leapt = false;

	campaign->open = (struct cells){ 0 };
	for_each(cell, &comparison.cells) {
		const struct judgement *j = &cell->judgement;

		if (!wants_more_boots(campaign, cell, rounds))
			continue;
		*push(&campaign->open) = cell;
		within_reach |= j->boots_needed <=
				(campaign->plan.exact ? affordable : affordable - rounds - 1);
		leapt |= cell->standards.leapt[0] || cell->standards.leapt[1];
		hopeful |= j->boots_needed <= OUT_OF_REACH * affordable &&
			   j->boots_needed < MANY_BOOTS;
	}
	hopeful |= leapt;
	campaign->promising = leapt && !comparison.verdicts[SLOWER];
	/* The question is whether anything is slower: once it is, stop by half the budget. */
	if (comparison.verdicts[SLOWER] && !within_reach)
		return true;
	if (campaign->open.n && !hopeful && rounds > 2)
		say("Stopping: what is unresolved needs far more boots than the time budget allows.");
	return !campaign->open.n || (!hopeful && rounds > 2);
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
