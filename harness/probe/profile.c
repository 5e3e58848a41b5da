// SPDX-License-Identifier: GPL-2.0-only
/* The probe of each kernel function's share of the busy time in a trial. */
#include "harness/probe/probe.h"

#define MIN_PERCENT 0.2

struct profile {
	struct sampler sampler;
	struct map functions;
	LIST(double) hits;
	double total;
};

static bool applies(const struct plan *plan, enum pass pass)
{
	return !plan->check;
}

static void count_sample(void *state, const struct sample *sample)
{
	const char *function = symbol_at(sample->depth ? sample->stack[0] : 0);
	struct profile *profile = state;

	if (!sample->tid) /* the idle task */
		return;
	*item_for(&profile->hits, map_intern(&profile->functions, function)) += 1;
	profile->total++;
}

static void open_profile(void *state, struct trial *trial)
{
	const uint64_t cycles = 1000003; /* a prime, like the other period */
	const uint64_t ns = trial->plan->measure->profile_period;
	struct sampler *sampler = state;

	sampler->consume = count_sample;
	sampler_open(sampler, &SAMPLED(HARDWARE, PERF_COUNT_HW_CPU_CYCLES, cycles), 1, trial);
	if (trial->status != TRIAL_OK)
		sampler_open(sampler, &SAMPLED(SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, ns), 1, trial);
}

static void add_shares(void *state, struct trial *trial)
{
	const struct profile *profile = state;

	perf_close(profile->sampler.events);
	add_metric(&trial->metrics, "profile_samples", profile->total ?: NAN, "count");
	for (size_t i = 0; i < profile->hits.n; i++) {
		const double share = 100 * profile->hits.at[i] / profile->total;

		if (share >= MIN_PERCENT)
			add_metric(&trial->metrics,
				   format("profile.%s", profile->functions.keys.at[i]), share, "%");
	}
}

static const struct probe profile_probe = {
	.own_pass = "profile",
	.applies = applies,
	.state_size = sizeof(struct profile),
	.on = { [TRIAL_BEGINS] = open_profile, SAMPLER_EVENTS, [TRIAL_ENDED] = add_shares },
};
REGISTER(probes, 50, profile_probe);
