// SPDX-License-Identifier: GPL-2.0-only
/*
 * One worker's life: prepare, warm up, measure.
 *
 * All workers are timed over one span, in which all of them are at work.  It
 * begins when each has finished a cycle, because a cycle that started at the gate
 * has had less queueing than later ones, and ends when each has done enough.  A
 * cycle that straddles either end counts in proportion.
 */
#include <sys/resource.h>

#include "lib/arena.h"

#define WARM_BATCH_NS 5000000
#define STILL_IMPROVING 1.05
#define CLOCKED_CYCLES 1000 /* beyond these, a cycle is too small a part to be worth the clock */

struct warm_up {
	uint64_t start, batch_start, batch_ops;
	double last_rate;
};

struct progress {
	uint64_t ns, ops;
};

uint64_t lap_ns(struct worker *w)
{
	struct slot *slot = &arena->slots[w->id];
	const uint64_t start = slot->lap_start;

	slot->lap_start = now_ns();
	return slot->lap_start - start;
}

void record_latency(struct worker *w, uint64_t ns)
{
	histogram_add(arena_histogram(arena, w->id), ns);
}

/* Warm once a batch of cycles is no faster than the one before, or after a window's length. */
static bool is_warm(struct warm_up *state, const struct worker *w)
{
	const uint64_t now = now_ns();

	if (now - state->start >= arena->window_ns)
		return true;
	if (now - state->batch_start < WARM_BATCH_NS)
		return false;

	const double rate = (double)(w->ops - state->batch_ops) /
			    (double)(now - state->batch_start);
	const bool steady = rate <= state->last_rate * STILL_IMPROVING;

	*state = (struct warm_up){ state->start, now, w->ops, rate };
	return steady;
}

/* Returns when the cycle began, if cycles go in step. */
static uint64_t begin_cycle(const struct workload *workload, struct worker *w)
{
	if (!workload->reset)
		return 0;
	/* No worker's untimed reset may disturb another's timed cycle. */
	gate_meet(&arena->step, arena->workers);
	/* Waking hundreds of sleepers can take as long as a cycle, so start once all are awake. */
	if (arena->cpu_each)
		gate_spin(&arena->line, arena->workers);
	if (w->timing_ops)
		lap_ns(w);
	return arena->cpu_each ? arena->line.opened_ns : arena->step.opened_ns;
}

static void warm_up(const struct workload *workload, struct worker *w)
{
	struct warm_up state = { .start = now_ns(), .batch_start = now_ns() };
	bool warm = false;

	w->warming = true;
	do {
		begin_cycle(workload, w);
		workload->cycle(w);
		w->verifying = false;
		if (!warm && is_warm(&state, w)) {
			warm = true;
			arena->warm++;
		}
		if (workload->reset) {
			gate_meet(&arena->step, arena->workers);
			workload->reset(w);
		}
	} while (arena->warm < arena->workers);
	w->warming = false;
}

static double ops_at(uint64_t ns, const struct progress *before, const struct progress *after)
{
	if (ns <= before->ns || ns >= after->ns)
		return ns <= before->ns ? before->ops : after->ops;
	return before->ops +
	       (double)(after->ops - before->ops) * (ns - before->ns) / (after->ns - before->ns);
}

/* The span is at least as long as the wait for it, however long a worker was starved. */
static bool has_done_enough(const struct slot *slot, uint64_t now)
{
	return slot->cycles >= arena->min_cycles && arena->window_over && arena->from_ns &&
	       now + arena->start.opened_ns >= 2 * arena->from_ns;
}

static void measure_freely(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;
	struct progress now = { arena->start.opened_ns, 0 }, last;
	bool inside = false, closed = false;

	for (;;) {
		last = now;
		workload->cycle(w);
		now.ops = w->ops;
		if (++slot->cycles > CLOCKED_CYCLES && !arena->window_over &&
		    (inside || !arena->from_ns))
			continue;
		now.ns = now_ns();
		if (slot->cycles == 1 && ++arena->begun == arena->workers)
			arena->from_ns = arena->workers > 1 ? now.ns : last.ns;
		if (!inside && arena->from_ns) {
			inside = true;
			slot->timed_ops = -ops_at(arena->from_ns, &last, &now);
		}
		if (inside && !closed && has_done_enough(slot, now.ns)) {
			closed = true;
			if (++arena->closed == arena->workers)
				arena->until_ns = now.ns;
		}
		if (arena->until_ns)
			break;
	}
	slot->timed_ops += ops_at(arena->until_ns, &last, &now);
	slot->timed_ns = arena->until_ns - arena->from_ns;
}

/* Under --exact the last reset waits, so that it does not mix with the cycle's deferred work. */
static void measure_in_step(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;
	bool closed = false, over;

	do {
		const uint64_t began = begin_cycle(workload, w);

		workload->cycle(w);
		if (++slot->cycles >= arena->min_cycles && arena->window_over && !closed) {
			closed = true;
			arena->closed++;
		}
		gate_meet(&arena->step, arena->workers);
		slot->timed_ops = w->ops;
		slot->timed_ns += arena->step.opened_ns - began;
		over = arena->closed == arena->workers;
		if (over)
			arena->until_ns = arena->step.opened_ns;
		if (!over || !arena->exact)
			workload->reset(w);
	} while (!over);
}

static void measure(const struct workload *workload, struct slot *slot)
{
	slot->worker.ops = 0;
	slot->worker.timing_ops = arena->latency;
	slot->lap_start = now_ns();
	(workload->reset ? measure_in_step : measure_freely)(workload, slot);
}

static void add_usage(struct usage *sum, int who, double sign)
{
	struct rusage usage;

	SYS(getrusage(who, &usage));
	sum->user_ns += sign * (usage.ru_utime.tv_sec * 1e9 + usage.ru_utime.tv_usec * 1e3);
	sum->system_ns += sign * (usage.ru_stime.tv_sec * 1e9 + usage.ru_stime.tv_usec * 1e3);
	sum->faults += sign * (usage.ru_minflt + usage.ru_majflt);
	sum->major_faults += sign * usage.ru_majflt;
	sum->sleeps += sign * usage.ru_nvcsw;
	sum->preemptions += sign * usage.ru_nivcsw;
}

/* Threads share one account, which the first reads while the others stand still. */
static void note_usage(struct slot *slot, double sign)
{
	if (point.mode == MODE_THREAD)
		gate_meet(&arena->step, arena->workers);
	if (point.mode == MODE_PROCESS || slot->worker.id == 0) {
		add_usage(&slot->usage, RUSAGE_SELF, sign);
		add_usage(&slot->usage, RUSAGE_CHILDREN, sign);
	}
}

void run_worker(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;

	if (conditions().visit_cpus)
		visit_every_cpu();
	take_place(w->id);
	w->verifying = true;
	if (workload->prepare)
		workload->prepare(w);
	gate_meet(&arena->step, arena->workers);
	if (!(workload->flags & FOREIGN_PROGRAM))
		warm_up(workload, w);
	note_usage(slot, -1);
	gate_wait(&arena->start, arena->workers);
	measure(workload, slot);
	note_usage(slot, +1);
	gate_wait(&arena->start, arena->workers);
	if (workload->reset && arena->exact)
		workload->reset(w);
}
