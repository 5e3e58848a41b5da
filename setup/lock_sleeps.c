// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sleeps on locks, from the kernel's stack at each context switch.  It needs no
 * tracepoint.  /proc/PID/stack and wchan would not do: they leave out the
 * scheduler's functions, and with them the difference between a mutex and an rwsem.
 */
#include "setup/setup.h"

static struct {
	struct map places;
	LIST(double) counts;
	double switches;
} sleeps;

void lock_sleeps_begin(void)
{
	memset(&sleeps, 0, sizeof(sleeps));
}

/* Not cond_resched() or a preemption, which lock functions also pass through. */
static bool is_going_to_sleep(const char *function)
{
	return starts_with(function, "schedule") || same(function, "__schedule") ||
	       strstr(function, "perf_") || ends_with(function, "_text_start");
}

static const char *lock_slept_on(const char *function)
{
	return strstr(function, "rwsem_down_read")  ? "rwsem read" :
	       strstr(function, "rwsem_down_write") ? "rwsem write" :
	       strstr(function, "__mutex_lock")	    ? "mutex" :
						      NULL;
}

void lock_sleeps_note(const struct sample *sample)
{
	size_t frame = 0;
	char name[256];

	sleeps.switches += sample->depth > 1;
	while (frame < sample->depth && is_going_to_sleep(symbol_at(sample->stack[frame])))
		frame++;

	const char *lock = frame < sample->depth ? lock_slept_on(symbol_at(sample->stack[frame])) :
						   NULL;

	if (!lock)
		return;
	snprintf(name, sizeof(name), "%s in %s", lock,
		 lock_caller(sample->stack + frame, sample->depth - frame));

	const size_t index = map_intern(&sleeps.places, name);

	*item_for(&sleeps.counts, index) += 1;
}

/* A kernel without an unwinder gives no stacks, and then nothing is known. */
void lock_sleeps_end(struct trial_result *result)
{
	if (sleeps.switches)
		add_metric(&result->metrics, "switch_samples", sleeps.switches, "count");
	for (size_t i = 0; i < sleeps.counts.n; i++)
		add_metric(&result->metrics, format("lock_sleeps.%s", sleeps.places.keys.at[i]),
			   sleeps.counts.at[i] / result->ops, "1/op");
}
