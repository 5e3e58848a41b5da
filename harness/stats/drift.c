// SPDX-License-Identifier: GPL-2.0-only
/* Whether the machine itself ran at another speed under one kernel, by the controls. */
#include "harness/stats/rules.h"

#define MIN_DRIFT 0.04
#define BOOTS_TO_FOLLOW 3 /* with two, one kernel's boots were made in a row */

/* Only of the points that both sides ran, since the point decides the CPU. */
static struct summary summarize_control(const struct pair *pair, enum side side, const char *metric)
{
	const struct dataset *data = dataset_on(pair, side);
	struct series all = { 0 };

	for_each(record, &data->records) {
		const struct series *series = find_series(data, record, metric);

		if (series && partner_of(pair, side, record))
			push_all(&all.values, series->values);
	}
	return all.values.n ? summarize(&all, 1) : (struct summary){ 0 };
}

static double drift_margin(const struct summary *sides, unsigned int fewest)
{
	if (fewest > 1)
		return t_critical(INTERVAL_TAILS, sides[BASE].boots + sides[OTHER].boots - 2) *
		       boot_spread(sides) * boot_factor(sides);
	if (!fewest || !within_df(sides))
		return INFINITY;
	return t_critical(INTERVAL_TAILS, within_df(sides)) * median_error(sides);
}

void measure_drift(struct pair *pair)
{
	for (enum control control = 0; control < NR_CONTROLS; control++) {
		const struct summary sides[2] = {
			summarize_control(pair, BASE, control_metrics[control]),
			summarize_control(pair, OTHER, control_metrics[control]),
		};
		const unsigned int fewest = MIN(sides[BASE].boots, sides[OTHER].boots);
		const double change = sides[OTHER].mean - sides[BASE].mean;

		if (fabs(change) > fmax(MIN_DRIFT, drift_margin(sides, fewest)))
			pair->drift[control] = change;
		pair->kernel_caused_drift |= ran_together(pair->base, pair->other) &&
					     fewest >= BOOTS_TO_FOLLOW;
	}
}
