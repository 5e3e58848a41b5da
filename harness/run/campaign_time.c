// SPDX-License-Identifier: GPL-2.0-only
/* How long a campaign's rounds should take, and which points fit in --budget. */
#include "harness/run/run.h"

unsigned int planned_rounds(const struct campaign *campaign)
{
	return campaign->boots ?: (campaign->bed.options.kernels.n == 1 ? 1 : MIN_BOOTS);
}

/* `longest` is the time of one point, which guests cannot share. */
static double round_seconds(const struct campaign *campaign, double trials, double longest)
{
	const unsigned int flags = campaign->plan.measure->flags;
	const double kernels = campaign->bed.options.kernels.n ?: 2, jobs = campaign->bed.jobs;
	const double batches = ceil(kernels / jobs), boots = batches * campaign->bed.boot_seconds;

	if (flags & FROM_SNAPSHOT)
		return boots + fmax(trials * kernels / jobs, longest);
	return boots + trials * (flags & SIDE_BY_SIDE ? batches : kernels);
}

double campaign_seconds(const struct campaign *campaign)
{
	const struct estimate estimate = estimate_plan(&campaign->plan, NULL);
	double longest = 0;

	for (size_t i = 0; i < campaign->plan.entries.n; i++)
		longest = fmax(longest, estimate.of[i].seconds);
	return planned_rounds(campaign) * round_seconds(campaign, estimate.seconds, longest);
}

/* A point is worth more with two boots than two points are with one.  One point is always kept. */
void fit_campaign_to_budget(struct campaign *campaign)
{
	const struct plan *plan = &campaign->plan;
	const struct estimate estimate = estimate_plan(plan, NULL);
	const double allowed = PLANNED_SHARE * campaign->budget / planned_rounds(campaign);
	struct indices order = curves_by_priority(plan);
	bool *is_kept = xalloc(plan->entries.n * sizeof(*is_kept));
	const double whole = campaign_seconds(campaign);
	double trials = 0, longest = 0;
	struct strings cut = { 0 };
	size_t left_out = 0;

	push_all(&order, entries_by_priority(plan, false));
	for_each(index, &order) {
		const double own = estimate.of[*index].seconds;

		if (is_kept[*index] ||
		    (trials && round_seconds(campaign, trials + own, fmax(longest, own)) > allowed))
			continue;
		is_kept[*index] = true;
		trials += own;
		longest = fmax(longest, own);
	}
	for_each(entry, &plan->entries) {
		if (entry->skip || is_kept[entry - plan->entries.at])
			continue;
		entry->skip = OVER_BUDGET;
		strings_add_new(&cut, entry->workload->name);
		left_out++;
	}
	if (left_out)
		say("--budget leaves out %zu of %s, in %s. All of them need --budget %.0f.",
		    left_out, plural(estimate.points, "point"), join(cut, ", "),
		    ceil(whole / PLANNED_SHARE));
}
