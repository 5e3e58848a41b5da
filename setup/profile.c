// SPDX-License-Identifier: GPL-2.0-only
/* Each kernel function's share of the busy time in a trial. */
#include <linux/perf_event.h>

#include "setup/setup.h"

#define LEAST_PERCENT 0.2

static struct {
	struct map functions;
	LIST(double) hits;
	double total;
} profile;

static void count_sample(const struct sample *sample)
{
	if (!sample->tid) /* the idle task */
		return;

	const size_t index = map_intern(&profile.functions,
					symbol_at(sample->depth ? sample->stack[0] : 0));

	*item_for(&profile.hits, index) += 1;
	profile.total++;
}

const char *profile_begin(const struct topology *topology, bool exact)
{
	/* Prime periods, so that sampling does not fall in step with a loop or the tick. */
	struct perf_event_attr cycles = { .type = PERF_TYPE_HARDWARE,
					  .config = PERF_COUNT_HW_CPU_CYCLES,
					  .sample_period = 1000003 };
	struct perf_event_attr clock = { .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = exact ? 50021 : 500009 };

	memset(&profile, 0, sizeof(profile));
	if (!sampler_open(&cycles, 1, topology, count_sample))
		return NULL;
	return sampler_open(&clock, 1, topology, count_sample);
}

void profile_end(struct trial_result *result)
{
	sampler_close();
	if (profile.total)
		add_metric(&result->metrics, "profile_samples", profile.total, "count");
	for (size_t i = 0; i < profile.hits.n; i++) {
		const double percent = 100 * profile.hits.at[i] / profile.total;

		if (percent >= LEAST_PERCENT)
			add_metric(&result->metrics,
				   format("profile.%s", profile.functions.keys.at[i]), percent,
				   "%");
	}
}
