// SPDX-License-Identifier: GPL-2.0-only
/* faultline bisect */
#include "harness/cli/cli.h"

enum { GOOD, BAD, NEW, NR_KERNELS };

static enum bisect_status judge_new(const struct campaign *campaign, const char **why)
{
	*why = "a kernel did not boot, or did not finish";
	if (campaign->incomplete || campaign->results.n != NR_KERNELS)
		return BISECT_SKIP;
	return bisect_verdict(&campaign->results, &campaign->options->compare, why);
}

static bool decided(struct campaign *campaign, unsigned int rounds, double affordable)
{
	const char *why;

	return campaign->incomplete || judge_new(campaign, &why) != BISECT_SKIP;
}

int cmd_bisect(const struct options *options)
{
	struct campaign campaign = { .options = options,
				     .kernels = kernels_from(options),
				     .settled = decided };
	const char *why;

	if (campaign.kernels.n != NR_KERNELS)
		die(EXIT_USAGE,
		    "bisect takes three kernels: the good reference, the bad one, and the one to judge");
	why = options->host ? NULL : image_problem(campaign.kernels.at[NEW].image);
	if (why) {
		printf("skip: cannot boot %s: %s\n", printable(campaign.kernels.at[NEW].image),
		       why);
		return BISECT_SKIP;
	}
	for (unsigned int step = 1; options->out && (!campaign.out || exists(campaign.out)); step++)
		campaign.out = format("%s/step-%u", options->out, step);
	plan_campaign(&campaign);
	run_campaign(&campaign);
	if (interrupted)
		die(EXIT_UNMEASURED, "interrupted");

	const enum bisect_status status = judge_new(&campaign, &why);

	printf("%s: %s\n",
	       status == BISECT_GOOD ? "good" :
	       status == BISECT_BAD  ? "bad" :
				       "skip",
	       why);
	return (int)status;
}
