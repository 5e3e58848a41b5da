// SPDX-License-Identifier: GPL-2.0-only
/* `run --budget`: as many of a plan's points and repeats as fit the time. */
#include "harness/run/run.h"

#define MAX_REPEAT 10000
#define EXTRA_SHARE 0.5 /* of the time to spare, for more points before more repeats */

struct fit {
	struct plan plan; /* with the entries that this machine would skip marked so */
	bool *kept;
	double *once, *each; /* an entry's seconds: for its probes, and for one repeat */
	double *probes; /* its seconds for probes that are put off, and lost if they do not fit */
	double sum_once, sum_each;
};

static double planned_seconds(const struct request *request)
{
	return PLANNED_SHARE * request->budget;
}

static double seconds_of(const struct fit *fit)
{
	return fit->sum_once + fit->plan.repeat * fit->sum_each;
}

static void keep(struct fit *fit, size_t index)
{
	fit->kept[index] = true;
	fit->sum_once += fit->once[index];
	fit->sum_each += fit->each[index];
}

/* Returns how many did not fit.  One that is kept already gets its probes, if they fit. */
static size_t keep_within(struct fit *fit, struct indices order, double limit)
{
	size_t left = 0;

	for_each(index, &order) {
		const double spare = limit - seconds_of(fit);

		if (!fit->kept[*index]) {
			if (fit->once[*index] + fit->plan.repeat * fit->each[*index] > spare)
				left++;
			else
				keep(fit, *index);
		} else if (fit->probes[*index] <= spare) {
			fit->sum_once += fit->probes[*index];
			fit->probes[*index] = 0;
		}
	}
	return left;
}

static struct fit start_fit(const struct plan *plan, const struct topology *topology)
{
	const size_t count = plan->entries.n;
	struct fit fit = { .plan = *plan,
			   .kept = xalloc(count * sizeof(bool)),
			   .once = xalloc(count * sizeof(double)),
			   .each = xalloc(count * sizeof(double)),
			   .probes = xalloc(count * sizeof(double)) };

	fit.plan.repeat = 1;

	const struct estimate one = estimate_plan(&fit.plan, topology);

	fit.plan.repeat = 2;

	const struct estimate two = estimate_plan(&fit.plan, topology);

	fit.plan.repeat = plan->repeat;
	fit.plan.entries.at = memcpy(xalloc(count * sizeof(struct entry)), plan->entries.at,
				     count * sizeof(struct entry));
	fit.sum_once = one.seconds;
	for (size_t i = 0; i < count; i++) {
		fit.plan.entries.at[i].skip = one.of[i].skip;
		fit.each[i] = two.of[i].seconds - one.of[i].seconds;
		fit.once[i] = one.of[i].seconds - fit.each[i];
		fit.sum_once -= one.of[i].seconds;
		/* It costs nothing, and the user is told why. */
		fit.kept[i] = one.of[i].skip && !plan->entries.at[i].extra;
	}
	return fit;
}

static double usual_seconds(const struct plan *plan, const struct topology *topology)
{
	const struct estimate estimate = estimate_plan(plan, topology);
	double seconds = estimate.seconds;

	for_each(entry, &plan->entries)
		seconds -= entry->extra ? estimate.of[entry - plan->entries.at].seconds : 0;
	return seconds;
}

/* A user's program may take any time, so no estimate can make room for more of it. */
static unsigned int max_repeat(const struct plan *plan)
{
	for_each(entry, &plan->entries)
		if (entry->workload->flags & FOREIGN_PROGRAM)
			return plan->repeat;
	return MAX_REPEAT;
}

/* The curves are worth more than their repeats, and than the probes that the suite gave them. */
static void keep_curves(struct fit *fit, struct indices curves, const struct request *request)
{
	double once = fit->sum_once, each = 0;

	for_each(index, &curves) {
		if (request->explain == EXPLAIN_SUITE &&
		    fit->plan.entries.at[*index].passes & PROBED) {
			fit->probes[*index] = fit->once[*index];
			fit->once[*index] = 0;
		}
		once += fit->once[*index];
		each += fit->each[*index];
	}
	while (!request->repeat && fit->plan.repeat > 1 &&
	       once + fit->plan.repeat * each > planned_seconds(request))
		fit->plan.repeat--;
	keep_within(fit, curves, planned_seconds(request));
}

void fit_to_budget(struct plan *plan, const struct request *request,
		   const struct topology *topology)
{
	/* Points are worth more than latencies. */
	if (request->explain == EXPLAIN_SUITE &&
	    usual_seconds(plan, topology) > planned_seconds(request))
		for_each(entry, &plan->entries)
			entry->passes &= ~LATENCIES;

	struct fit fit = start_fit(plan, topology);
	const struct indices curves = curves_by_priority(&fit.plan),
			     usual = entries_by_priority(&fit.plan, false),
			     extra = entries_by_priority(&fit.plan, true);
	const double budget = planned_seconds(request);

	keep_curves(&fit, curves, request);

	size_t left = keep_within(&fit, usual, budget);

	/* A plan has a point, however long it takes. */
	if (left && left == usual.n) {
		keep(&fit, curves.at[0]);
		left--;
	}
	if (!left)
		keep_within(&fit, extra,
			    seconds_of(&fit) + EXTRA_SHARE * (budget - seconds_of(&fit)));
	if (!request->repeat && fit.sum_each)
		fit.plan.repeat = (unsigned int)fmin(
			fmax(floor((budget - fit.sum_once) / fit.sum_each), 1), max_repeat(plan));
	if (!left)
		keep_within(&fit, extra, budget);

	struct strings reasons = { 0 };
	size_t kept = 0;

	for (size_t i = 0; i < plan->entries.n; i++) {
		const char *skip = fit.plan.entries.at[i].skip;

		if (fit.probes[i])
			plan->entries.at[i].passes &= ~PROBED;
		/* Of a plan that is cut short, one point is enough to give a reason to skip. */
		if (fit.kept[i] && (!left || !skip || strings_add_new(&reasons, skip)))
			plan->entries.at[kept++] = plan->entries.at[i];
	}
	plan->entries.n = kept;
	plan->repeat = fit.plan.repeat;
}
