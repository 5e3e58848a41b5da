// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of memory that never comes back, under --footprint.
 *
 * The trial is run in rounds, each twice as long as the last.  After each, its processes are gone
 * and the caches are dropped.  A part of the memory leaks if it grows in every round, at a steady
 * rate per operation.  A cache that fills stops growing, and then so do the rounds.
 */
#include "harness/probe/probe.h"

#define LAST_ROUND 5
#define LAST_ROUND_IF_KNOWN 2 /* the same parts have leaked at an earlier point */
#define STEADY 0.5	      /* of the rate in the round before */
#define LATE_FREE_SECONDS 6   /* kfree_rcu() holds a small batch back for five */

struct leaks {
	struct metrics level; /* after the last round */
	struct metrics rates; /* of the parts that have grown in every round so far */
};

static struct map known_to_leak;

static struct metrics still_growing(const struct leaks *leaks, struct metrics level,
				    const struct trial *trial)
{
	struct metrics rates = { 0 };

	for_each_in(part, memory_growth(leaks->level, level)) {
		const double rate = part->value / (trial->ops + trial->warm_up_ops);

		if (getenv("FLDEBUG") && rate)
			say("  round %u: %s %+.0f in %.0f", trial->round, part->name, part->value, trial->ops + trial->warm_up_ops);
		if (rate > 0 &&
		    (trial->round == 1 || rate > STEADY * find_metric(&leaks->rates, part->name)))
			add_metric(&rates, part->name, rate, "");
	}
	return rates;
}

static bool are_known(struct metrics rates)
{
	for_each(part, &rates)
		if (map_find(&known_to_leak, part->name) < 0)
			return false;
	return true;
}

static void after_round(void *state, struct trial *trial)
{
	struct leaks *leaks = state;

	if (trial->entry->workload->flags & IDLE_KERNEL)
		return;
	if (trial->round == LAST_ROUND)
		sleep(LATE_FREE_SECONDS);

	const struct metrics level = reclaimed_memory();

	/* The first round only fills the caches. */
	if (trial->round)
		leaks->rates = still_growing(leaks, level, trial);
	leaks->level = level;
	trial->again = !trial->round ||
		       (leaks->rates.n &&
			trial->round < (are_known(leaks->rates) ? LAST_ROUND_IF_KNOWN : LAST_ROUND));
	trial->seconds *= trial->round ? 2 : 1;
}

static void add_leaks(void *state, struct trial *trial)
{
	const struct leaks *leaks = state;

	if (trial->status != TRIAL_OK || !trial->round)
		return;
	add_with_parts(&trial->metrics, "leaked", leaks->rates, "bytes/op");
	for_each(part, &leaks->rates)
		in_pool(process_pool, map_intern(&known_to_leak, part->name));
}

static const struct probe leaks = {
	.applies = reads_memory,
	.state_size = sizeof(struct leaks),
	.on = { [ROUND_ENDED] = after_round, [TRIAL_ENDED] = add_leaks },
};
REGISTER(probes, 32, leaks);
