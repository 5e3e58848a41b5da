// SPDX-License-Identifier: GPL-2.0-only
/*
 * One worker: prepare, warm up, measure.
 *
 * All workers are timed over one span, in which all of them are at work.  It
 * begins when each has finished a cycle, because a cycle that started at the gate
 * has had less queueing than later ones, and ends when the first has done enough.
 * A cycle that straddles either end counts in proportion.
 */
#include <sched.h>

#include "lib/internal.h"

#define WARM_BATCH_NS 5000000
#define YIELDS 4 /* one may not be enough for a scheduler that goes by deadlines */
#define STILL_IMPROVING 1.05
#define CLOCKED_CYCLES 1000 /* after this many, the clock is read only at the ends of the span */

struct warm_up {
	uint64_t start, batch_start, batch_ops;
	double last_rate;
};

struct progress {
	uint64_t ns, ops;
};

uint64_t lap_ns(struct worker *w)
{
	struct slot *slot = &shm->slots[w->id];
	const uint64_t start = slot->lap_start;

	slot->lap_start = now_ns();
	return slot->lap_start - start;
}

void record_latency(struct worker *w, uint64_t ns)
{
	mark(MARK_OP_DONE);
	histogram_add(shm_histogram(shm, w->id), ns);
}

static void begin_lap(struct worker *w)
{
	lap_ns(w);
	mark(MARK_LAP);
}

void stop_for_reading(struct worker *w)
{
	if (!shm->stops_at_fullest)
		return;
	shm->slots[w->id].pid = getpid();
	shm->at_fullest = true;
	gate_wait(&shm->start, shm->workers);
}

static bool is_overdue(const struct warm_up *state)
{
	return now_ns() - state->start >= MAX(shm->warm_up_ns, shm->min_warm_up_ns);
}

/* Warm once a batch of cycles is no faster than the one before. */
static bool is_warm(struct warm_up *state, const struct worker *w)
{
	const uint64_t now = now_ns();

	if (is_overdue(state))
		return true;
	if (now - state->start < shm->min_warm_up_ns || now - state->batch_start < WARM_BATCH_NS)
		return false;

	const double rate = (double)(w->ops - state->batch_ops) /
			    (double)(now - state->batch_start);
	const bool steady = rate <= state->last_rate * STILL_IMPROVING;

	*state = (struct warm_up){ state->start, now, w->ops, rate };
	return steady;
}

/* Returns the time at which the cycle began, if cycles go in step. */
static uint64_t begin_cycle(const struct workload *workload, struct worker *w)
{
	if (!workload->reset)
		return 0;
	/* No worker's untimed reset may disturb another's timed cycle. */
	gate_barrier(&shm->step, shm->workers);
	/* Waking hundreds of sleepers can take as long as a cycle, so start once all are awake. */
	if (shm->cpu_each)
		gate_spin_barrier(&shm->spin, shm->workers);
	if (w->timing_ops)
		begin_lap(w);
	return shm->cpu_each ? shm->spin.opened_ns : shm->step.opened_ns;
}

/* On one CPU, a child that a reset has forked would otherwise start within the next cycle. */
static void reset(const struct workload *workload, struct worker *w)
{
	workload->reset(w);
	for (int i = 0; shm->late_reset && i < YIELDS; i++)
		sched_yield();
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
			shm->warm++;
		}
		if (workload->reset) {
			gate_barrier(&shm->step, shm->workers);
			reset(workload, w);
		}
	} while (shm->warm < shm->workers && (workload->reset || !warm || !is_overdue(&state)));
	w->warming = false;
}

/* The operations done by that time, interpolated within the cycle. */
static double ops_at(uint64_t ns, const struct progress *before, const struct progress *after)
{
	if (ns <= before->ns || ns >= after->ns)
		return ns <= before->ns ? before->ops : after->ops;
	return before->ops +
	       (double)(after->ops - before->ops) * (ns - before->ns) / (after->ns - before->ns);
}

/* The timed span must be at least a third of the trial, even if a worker was starved at first. */
static bool may_close(const struct slot *slot, uint64_t now)
{
	return slot->cycles >= shm->min_cycles && shm->window_over && shm->from_ns &&
	       2 * now + shm->start.opened_ns >= 3 * shm->from_ns;
}

static void measure_free_running(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;
	struct progress now = { shm->start.opened_ns, 0 }, last;
	bool inside = false;

	for (;;) {
		last = now;
		workload->cycle(w);
		now.ops = w->ops;
		if (++slot->cycles > CLOCKED_CYCLES && !shm->window_over &&
		    (inside || !shm->from_ns))
			continue;
		now.ns = now_ns();
		if (slot->cycles == 1 && ++shm->begun == shm->workers)
			shm->from_ns = shm->workers > 1 ? now.ns : last.ns;
		if (!inside && shm->from_ns) {
			inside = true;
			slot->timed_ops = -ops_at(shm->from_ns, &last, &now);
		}
		if (inside && may_close(slot, now.ns))
			atomic_compare_exchange_strong(&shm->until_ns, &(uint64_t){ 0 }, now.ns);
		if (shm->until_ns)
			break;
	}
	slot->timed_ops += ops_at(shm->until_ns, &last, &now);
	slot->timed_ns = shm->until_ns - shm->from_ns;
}

static void measure_in_step(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;
	bool closed = false, over;

	do {
		const uint64_t began = begin_cycle(workload, w);

		mark(MARK_RESUME);
		workload->cycle(w);
		if (++slot->cycles >= shm->min_cycles && shm->window_over && !closed) {
			closed = true;
			shm->closed++;
		}
		gate_barrier(&shm->step, shm->workers);
		slot->timed_ns += shm->step.opened_ns - began;
		over = shm->closed == shm->workers;
		if (over)
			shm->until_ns = shm->step.opened_ns;
		if (over && shm->late_reset)
			break;
		mark(MARK_PAUSE);
		reset(workload, w);
	} while (!over);
}

/* Returns the peak RSS. */
static double add_usage(double *sum, int scope, double sign)
{
	struct rusage usage;

	SYS(getrusage(scope, &usage));
	sum[USER_NS] += sign * (usage.ru_utime.tv_sec * 1e9 + usage.ru_utime.tv_usec * 1e3);
	sum[SYSTEM_NS] += sign * (usage.ru_stime.tv_sec * 1e9 + usage.ru_stime.tv_usec * 1e3);
	sum[FAULTS] += sign * (usage.ru_minflt + usage.ru_majflt);
	sum[MAJOR_FAULTS] += sign * usage.ru_majflt;
	sum[SLEEPS] += sign * usage.ru_nvcsw;
	sum[PREEMPTIONS] += sign * usage.ru_nivcsw;
	return (double)usage.ru_maxrss * KIB;
}

/* Threads share one rusage, which the first reads once all have reached the barrier. */
static void note_usage(struct slot *slot, double sign)
{
	if (point.mode == MODE_THREAD)
		gate_barrier(&shm->step, shm->workers);
	if (point.mode == MODE_PROCESS || slot->worker.id == 0) {
		add_usage(slot->usage, RUSAGE_SELF, sign);
		slot->children_rss = add_usage(slot->usage, RUSAGE_CHILDREN, sign);
	}
}

void run_worker(const struct workload *workload, struct slot *slot)
{
	struct worker *w = &slot->worker;

	if (common_params().visit_cpus)
		visit_every_cpu();
	bind_task(w->id);
	w->verifying = true;
	if (workload->prepare)
		workload->prepare(w);
	gate_barrier(&shm->step, shm->workers);
	if (!(workload->flags & FOREIGN_PROGRAM))
		warm_up(workload, w);
	w->verifying = false;
	slot->warm_up_ops = w->ops;
	note_usage(slot, -1);
	gate_wait(&shm->start, shm->workers);
	w->ops = 0;
	w->timing_ops = shm->latency;
	begin_lap(w);
	(workload->reset ? measure_in_step : measure_free_running)(workload, slot);
	note_usage(slot, +1);
	gate_wait(&shm->start, shm->workers);
	if (workload->reset && shm->late_reset)
		workload->reset(w);
	/* Only now, because a reset may count what its cycle achieved. */
	if (workload->reset)
		slot->timed_ops = w->ops;
}
