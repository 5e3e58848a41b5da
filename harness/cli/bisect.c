// SPDX-License-Identifier: GPL-2.0-only
/* faultline bisect */
#include "harness/cli/cli.h"

enum { GOOD, BAD, NEW, NR_KERNELS };

static bool has_all_kernels(const struct campaign *campaign)
{
	return !campaign->incomplete && campaign->results.n == NR_KERNELS;
}

static bool decided(const struct campaign *campaign)
{
	return campaign->incomplete ||
	       (has_all_kernels(campaign) &&
		bisect_verdict(&campaign->results, &campaign->compare).status != BISECT_SKIP);
}

static int conclude(enum bisect_status status, const char *why)
{
	printf("%s: %s\n", status == BISECT_SKIP ? "skip" : (status ? "bad" : "good"), why);
	return (int)status;
}

int cmd_bisect(const struct options *options)
{
	struct campaign campaign = { .decided = decided };
	const struct kernels kernels = kernels_from(options);

	if (kernels.n != NR_KERNELS)
		reject("bisect takes three kernels: the good reference, the bad one, and the one to judge");

	const struct testbed_ops *ops = select_testbed(&options->bed);
	const char *why = ops->check_kernel ? ops->check_kernel(&kernels.at[NEW]) : NULL;

	if (why)
		return conclude(BISECT_SKIP, format("cannot boot %s: %s",
						    printable(kernels.at[NEW].image), why));
	campaign.out = options->out ? unused_path(format("%s/step-", options->out), "") : NULL;
	plan_campaign(&campaign, options);
	campaign.unvetted = &campaign.bed.options.kernels.at[NEW];
	run_campaign(&campaign);
	if (interrupted)
		die("interrupted");
	if (!has_all_kernels(&campaign))
		return conclude(BISECT_SKIP, "a kernel did not boot, or did not finish");

	const struct bisection result = bisect_verdict(&campaign.results, &campaign.compare);

	if (!result.gap)
		return conclude(result.status,
				"the bad reference is not clearly slower than the good one");
	why = format("shows %.0f%% of the bad reference's slowdown", 100 * result.share);
	return conclude(result.status, format("%s %s", cell_name(result.gap),
					      isnan(result.share) ? "was not measured" : why));
}
