// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of memory that never comes back, under --footprint.
 *
 * The trial is run in rounds, each twice as long as the last.  After each, its processes are gone
 * and the caches are dropped.  A part of the memory leaks if it still grows in the last round, at a
 * steady rate per operation.  A cache that fills stops growing, and then so do the rounds.
 */
#include "harness/probe/probe.h"

#define LAST_ROUND 5
#define STEADY 0.6	    /* of the rate in the round before; a fixed growth would give half */
#define MIN_LEAKED 32	    /* pages or objects in one round; fewer come and go by themselves */
#define LATE_FREE_SECONDS 6 /* kfree_rcu() holds a small batch back for five */
#define MAX_FREE_SHARE 0.1  /* that a round may lose, if another is to follow */

/* vmalloc frees these only when 32 MiB of address space has gathered, and no file asks it to. */
#define LAZILY_FREED SLAB_PART "vmap_area"

struct leaks {
	double seconds;	      /* of the first round that has a window */
	struct metrics level; /* after the round before */
	struct metrics
		growing; /* per operation: the parts that would be enough by the last round */
	struct metrics leaking; /* those of them that are enough already, and steady */
};

static struct map known_to_leak;

static double operations_of(const struct trial *trial)
{
	return trial->ops + trial->warm_up_ops;
}

/* A program's log grows too, since a guest's files are in memory. */
static bool may_leak(const struct metric *part, const struct trial *trial)
{
	return !same(part->name, LAZILY_FREED) &&
	       !(same(part->name, "file") && trial->entry->workload->flags & FOREIGN_PROGRAM);
}

static void weigh_growth(struct leaks *leaks, struct metrics level, const struct trial *trial)
{
	const struct metrics before = leaks->growing;
	const double on_course = ldexp(MIN_LEAKED, (int)trial->round - LAST_ROUND);

	leaks->growing = leaks->leaking = (struct metrics){ 0 };
	for_each_in(part, memory_growth(leaks->level, level)) {
		const double rate = part->value / operations_of(trial);

		if (part->value < on_course * part->step || !may_leak(part, trial))
			continue;
		add_metric(&leaks->growing, part->name, rate, "");
		if (part->value >= MIN_LEAKED * part->step &&
		    rate > STEADY * find_metric(&before, part->name))
			add_metric(&leaks->leaking, part->name, rate, "");
	}
}

/* A leak in a common path shows at every point, and need not be proved at each. */
static bool is_proved_already(const struct leaks *leaks)
{
	for_each(part, &leaks->growing)
		if (map_find(&known_to_leak, part->name) < 0)
			return false;
	return leaks->leaking.n == leaks->growing.n;
}

/* A fast leak must be called before it has eaten the guest. */
static bool is_last_round(const struct leaks *leaks, const struct trial *trial)
{
	return trial->round >= LAST_ROUND ||
	       (leaks->leaking.n &&
		sum_of(leaks->leaking) * operations_of(trial) >
			MAX_FREE_SHARE * (double)sysconf(_SC_AVPHYS_PAGES) * base_page);
}

/* No drop of the caches frees what exited tasks left in the swap cache.  Reclaim does. */
static void empty_cgroup(const char *cgroup)
{
	const int high = open(format("%s/memory.high", cgroup), O_WRONLY | O_CLOEXEC);

	pwrite(high, "0", 1, 0);
	pwrite(high, "max", strlen("max"), 0);
	close(high);
}

/* The first round only fills the caches, and gives the footprint.  One cycle does both. */
static void begin(void *state, struct trial *trial)
{
	((struct leaks *)state)->seconds = trial->seconds;
	trial->seconds = 0;
}

static void after_round(void *state, struct trial *trial)
{
	struct leaks *leaks = state;

	if (trial->entry->workload->flags & IDLE_KERNEL)
		return;
	if (trial->cgroup)
		empty_cgroup(trial->cgroup);

	const struct metrics level = reclaimed_memory();

	if (trial->round)
		weigh_growth(leaks, level, trial);

	const bool is_last = is_last_round(leaks, trial);

	if (is_last && leaks->leaking.n) {
		sleep(LATE_FREE_SECONDS);
		weigh_growth(leaks, reclaimed_memory(), trial);
	}
	leaks->level = level;
	trial->again |= !trial->round || !(is_last || is_proved_already(leaks));
	trial->seconds = ldexp(leaks->seconds, (int)trial->round);
}

static void add_leaks(void *state, struct trial *trial)
{
	const struct leaks *leaks = state;

	if (trial->status != TRIAL_OK || !trial->round)
		return;
	add_with_parts(&trial->metrics, "leaked", leaks->leaking, "bytes/op");
	for_each(part, &leaks->leaking)
		in_pool(process_pool, map_intern(&known_to_leak, part->name));
}

static const struct probe leaks = {
	.applies = reads_memory,
	.state_size = sizeof(struct leaks),
	.on = { [TRIAL_BEGINS] = begin, [ROUND_ENDED] = after_round, [TRIAL_ENDED] = add_leaks },
};
REGISTER(probes, 32, leaks);
