// SPDX-License-Identifier: GPL-2.0-only
/* The probe of each kernel function's and call path's share of the busy time in a trial. */
#include "harness/probe/probe.h"

#define MIN_PERCENT 0.2
#define MIN_ADDRESS_SHARE 2e-4

struct stack {
	LIST(uint64_t) addresses; /* the innermost first; none in user space */
	double hits;
};

struct profile {
	struct sampler sampler;
	struct map hashes;
	LIST(struct stack) stacks; /* of each of those */
	double total;
};

static bool applies(const struct plan *plan, enum pass pass)
{
	return !plan->check;
}

/* A large host sends a million samples a second, so naming their functions has to wait. */
static void count_sample(void *state, const struct sample *sample)
{
	struct profile *profile = state;
	char hash[sizeof("0123456789abcdef")];

	if (!sample->tid) /* the idle task */
		return;
	snprintf(hash, sizeof(hash), "%llx",
		 (unsigned long long)hash_bytes(sample->stack,
						sample->depth * sizeof(*sample->stack)));

	struct stack *stack = item_for(&profile->stacks, map_intern(&profile->hashes, hash));

	for (size_t i = 0; !stack->hits && i < sample->depth; i++)
		*push(&stack->addresses) = sample->stack[i];
	stack->hits++;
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

/* A return address lies after its call, which may be the last instruction of a function. */
static size_t frame_of(struct tree *paths, const struct stack *stack)
{
	size_t frame = stack->addresses.n ? 0 : frame_in(paths, 0, symbol_at(0));

	for (size_t i = stack->addresses.n; i--;) {
		const char *function = symbol_at(stack->addresses.at[i] - (i ? 1 : 0));

		if (!same(function, paths->frames.at[frame].name))
			frame = frame_in(paths, frame, function);
	}
	return frame;
}

static void add_share(struct tree *tree, size_t frame, double share)
{
	tree->frames.at[frame].own[0] += share;
}

static void add_shares(void *state, struct trial *trial)
{
	const struct profile *profile = state;
	const struct strings counts = string_list(PROFILE_COUNT);
	struct tree functions = new_tree(counts), paths = new_tree(counts), code = new_tree(counts);

	perf_close(profile->sampler.events);
	if (!profile->total)
		return;
	add_metric(&trial->metrics, "profile_samples", profile->total, "count");
	for_each(stack, &profile->stacks) {
		const uint64_t address = stack->addresses.n ? stack->addresses.at[0] : 0;
		const double share = 100 * stack->hits / profile->total;

		add_share(&functions, frame_in(&functions, 0, symbol_at(address)), share);
		add_share(&paths, frame_of(&paths, stack), share);
		add_share(&code,
			  text_offset(address) ? frame_in(&code, 0, text_offset(address)) : 0,
			  share);
	}
	for_each(function, &functions.frames)
		if (function->own[0] >= MIN_PERCENT)
			add_metric(&trial->metrics, format(PROFILE_COUNT ".%s", function->name),
				   function->own[0], "%");
	trial->paths = tree_text(&paths, &(const double){ MIN_PERCENT / 100 });
	trial->addresses = tree_text(&code, &(const double){ MIN_ADDRESS_SHARE });
}

static const struct probe profile_probe = {
	.own_pass = "profile",
	.applies = applies,
	.state_size = sizeof(struct profile),
	.on = { [TRIAL_BEGINS] = open_profile, SAMPLER_EVENTS, [TRIAL_ENDED] = add_shares },
};
REGISTER(probes, 50, profile_probe);
