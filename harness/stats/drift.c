// SPDX-License-Identifier: GPL-2.0-only
/* Whether the machine itself ran at another speed under one kernel, by the controls. */
#include "harness/stats/stats.h"

#define MIN_DRIFT 0.04
#define DRIFT_TAILS 0.05
#define BOOTS_TO_FOLLOW 3 /* one kernel's first two are made in a row */
#define MEDIAN_ERROR 1.25 /* the standard error of a median, over that of a mean */

/* Only of the points that both sides ran, since the point decides the CPU. */
static struct summary summarize_control(const struct pair *pair, int side, const char *metric)
{
	const struct dataset *data = side ? pair->other : pair->base;
	struct series all = { 0 };

	for_each(record, &data->records) {
		const struct series *series = find_series(data, record, metric);

		if (series && partner_of(pair, side, record))
			push_all(&all.values, series->values);
	}
	return all.values.n ? summarize(&all, 1) : (struct summary){ 0 };
}

static double drift_margin(const struct summary *a, const struct summary *b)
{
	const double boots = a->boots + b->boots, df = a->trials + b->trials - boots;

	if (MIN(a->boots, b->boots) > 1)
		return t_critical(DRIFT_TAILS, boots - 2) * boot_error(a, b);
	if (!a->boots || !b->boots || !df)
		return INFINITY;
	return t_critical(DRIFT_TAILS, df) * MEDIAN_ERROR * trial_error(a, b);
}

void measure_drift(struct pair *pair)
{
	for (enum control control = 0; control < NR_CONTROLS; control++) {
		const struct summary base = summarize_control(pair, 0, control_metrics[control]),
				     other = summarize_control(pair, 1, control_metrics[control]);
		const double change = other.mean - base.mean;

		if (fabs(change) > fmax(MIN_DRIFT, drift_margin(&base, &other)))
			pair->drift[control] = change;
		pair->kernel_caused_drift |= ran_together(pair->base, pair->other) &&
					     MIN(base.boots, other.boots) >= BOOTS_TO_FOLLOW;
	}
}
