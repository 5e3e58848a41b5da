// SPDX-License-Identifier: GPL-2.0-only
/* faultline bisect: the verdict on one kernel. */
#include "harness/cli/cli.h"

static bool has_all_kernels(const struct campaign *campaign)
{
	return !campaign->incomplete && campaign->results.n == NR_BISECT_SIDES;
}

static bool decided(struct campaign *campaign, unsigned int rounds)
{
	if (rounds < MIN_BOOTS)
		return false;
	if (!has_all_kernels(campaign))
		return campaign->incomplete;

	const struct bisection result = bisect_verdict(&campaign->results, &campaign->compare);

	return result.status != BISECT_SKIP || result.between;
}

enum bisect_status conclude(enum bisect_status status, const char *why)
{
	printf("%s: %s\n", status == BISECT_SKIP ? "skip" : (status ? "bad" : "good"), why);
	return status;
}

void run_step(struct campaign *campaign, const struct options *options, struct kernels kernels,
	      const char *only_point)
{
	campaign->out = options->out ? unused_path(format("%s/step-", options->out), "") : NULL;
	plan_campaign(campaign, options, kernels);
	for_each(entry, &campaign->plan.entries)
		if (only_point && !same(entry_id(entry), only_point))
			entry->passes = 0;
	if (kernels.n > SIDE_NEW)
		campaign->unvetted = &campaign->bed.options.kernels.at[SIDE_NEW];
	run_campaign(campaign);
	if (interrupted)
		die("interrupted");
	/* To skip the kernel would hold this against its commit, and against each one after it. */
	if (campaign->machine_failed)
		die("this machine could not finish a boot, so the bisection stops; no kernel is at fault");
}

/* Why the first point that two kernels have could not be compared; or NULL if all could. */
static const char *why_not_compared(const struct comparison *two)
{
	for_each(cell, &two->cells)
		if (cell->mismatch)
			return format("%s: %s", cell_name(cell), mismatch_text(cell));
	/* A point that has no value on either side has no cell. */
	for_each(side, &two->sides)
		for_each(record, &(*side)->records)
			if (!record->passed && record->failure)
				return format("%s: %s on %s: %s",
					      name_with_tasks(*side, &record->key),
					      failure_text(record), (*side)->label,
					      record->failure);
	return NULL;
}

const char *why_no_gap(const struct campaign *campaign)
{
	if (campaign->mishaps.n)
		return join(campaign->mishaps, "; ");
	if (campaign->results.n < 2)
		return "a kernel gave no results";

	const struct comparison two = compare_two(&campaign->results, SIDE_GOOD, SIDE_BAD,
						  &campaign->compare);
	const char *good = two.sides.at[0]->label, *bad = two.sides.at[1]->label;
	const char *why = why_not_compared(&two);

	if (two.cells.n == two.verdicts[INCOMPARABLE])
		return format("%s could not be compared with %s at any point. %s", bad, good,
			      why ?: "These workloads only pass or fail.");
	return format("%s is not clearly %s than %s%s", bad,
		      verdict_text(campaign->plan.measure->headline, SLOWER), good,
		      format_if(why, ", but not every point could be compared. %s", why));
}

static const char *why_not_judged(const struct campaign *campaign, const struct cell *gap)
{
	const struct comparison two = compare_two(&campaign->results, SIDE_GOOD, SIDE_NEW,
						  &campaign->compare);
	const struct cell *cell = find_cell(&two, gap->records[0], gap->metric);

	return format("%s: %s", cell_name(gap),
		      cell && cell->mismatch ?
			      mismatch_text(cell) :
			      format("not measured on %s", two.sides.at[1]->label));
}

static struct bisection skipped(const char *why)
{
	return (struct bisection){ .status = conclude(BISECT_SKIP, why) };
}

struct bisection judge_kernel(const struct options *options, struct kernels kernels,
			      const char *only_point, enum bisect_status if_between)
{
	struct campaign campaign = { .decided = decided };
	const char *why = select_testbed(&options->bed)->open_kernel(&kernels.at[SIDE_NEW]);

	if (why)
		return skipped(
			format("cannot boot %s: %s", printable(kernels.at[SIDE_NEW].image), why));
	run_step(&campaign, options, kernels, only_point);
	if (!has_all_kernels(&campaign))
		return skipped(why_no_gap(&campaign));

	struct bisection result = bisect_verdict(&campaign.results, &campaign.compare);

	if (!result.gap)
		return skipped(why_no_gap(&campaign));
	if (isnan(result.share))
		return skipped(why_not_judged(&campaign, result.gap));
	if (result.between && result.status == BISECT_SKIP)
		result.status = if_between;
	conclude(result.status,
		 format("%s shows %ld%% of the bad reference's %s", cell_name(result.gap),
			lround(100 * result.share), loss_noun(result.gap->quantity)));
	return result;
}

int cmd_bisect(const struct options *options)
{
	check_kernel_options(options);
	if (options->git)
		return (int)bisect_tree(options);

	const struct kernels kernels = kernels_from(options);

	if (kernels.n != NR_BISECT_SIDES)
		reject("bisect takes three kernels: the good reference, the bad one, and the one to judge; or --git and two");
	return (int)judge_kernel(options, kernels, NULL, BISECT_SKIP).status;
}
