// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work that never enters the kernel, timed before each trial.  If it moves between two
 * runs, then so did the machine: its clock, its neighbours, or other load on it.
 */
#include <numa.h>
#include <numaif.h>

#include "harness/run/run.h"

#define MAX_SECONDS 0.01 /* each: a few time slices, so that a rival for the CPU shows */
#define MAX_WINDOW_SHARE 0.25
#define STEPS 4096
#define STREAM_BYTES (64 * MIB)
#define LINE_BYTES 64
/* In every build; and within a page, or an emulator's speed would depend on the address. */
#define PLACED_ALIKE __attribute__((noinline, aligned(512)))

static volatile char *stream;

/*
 * A single chain feels only the clock.  Six together fill the core, and feel a busy
 * sibling thread far more than the kernel's code does.  Both, in turn, move about as it does.
 */
PLACED_ALIKE static void do_arithmetic(void)
{
	uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6;

	for (uint64_t step = 0; step < STEPS; step++) {
		a = a * 6364136223846793005 + 1;
		__asm__ volatile("" : "+r"(a));
	}
	for (uint64_t step = 0; step < STEPS; step++) {
		a += b, b ^= c, c += d, d ^= e, e += f, f ^= step;
		__asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
	}
}

PLACED_ALIKE static void do_streaming(void)
{
	static size_t start;

	for (size_t step = 0; step < STEPS; step++)
		stream[start + step * LINE_BYTES]++;
	start = (start + (size_t)STEPS * LINE_BYTES) % STREAM_BYTES;
}

/* On base pages, and out of NUMA balancing's sight, so that no kernel treats it differently. */
static void map_stream(void)
{
	if (memory_available() < 4 * STREAM_BYTES)
		return;

	char *memory = mmap(NULL, STREAM_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	if (memory == MAP_FAILED)
		return;
	madvise(memory, STREAM_BYTES, MADV_NOHUGEPAGE);
	madvise(memory, STREAM_BYTES, MADV_DONTFORK);
	mbind(memory, STREAM_BYTES, MPOL_PREFERRED, NULL, 0, 0);
	stream = memory;
	for (size_t at = 0; at < STREAM_BYTES; at += base_page)
		stream[at] = 1;
}

static double steps_per_second(void (*work)(void), double seconds)
{
	const double start = now_seconds();
	double steps = 0, taken;

	do {
		work();
		steps += STEPS;
		taken = now_seconds() - start;
	} while (taken < seconds);
	return steps / taken;
}

/* The repeats take turns among the CPUs that the point uses. */
static int cpu_for(const struct trial *trial, const struct step *step,
		   const struct topology *topology)
{
	struct point pinned = trial->entry->point;
	const unsigned int task = (step->rep - 1) * (uint64_t)MIN(pinned.tasks, topology->cpus.n) /
				  trial->plan->repeat;

	pinned.pin = pinned.pin == PIN_NONE ? PIN_SPREAD : pinned.pin;
	return place_tasks(topology, &pinned, task + 1)[task].cpu;
}

double control_seconds(const struct plan *plan, const struct step *step)
{
	if (plan->measure->headline->is_count || plan->check || step->pass != PASS_TIME ||
	    step->entry->workload->flags & CORRECTNESS)
		return 0;
	return NR_CONTROLS * fmin(MAX_SECONDS, MAX_WINDOW_SHARE * plan->seconds);
}

static bool run_on(int cpu)
{
	struct bitmask *one = numa_bitmask_setbit(numa_allocate_cpumask(), cpu);
	const bool moved = !numa_sched_setaffinity(0, one);

	numa_bitmask_free(one);
	return moved;
}

void time_controls(struct trial *trial, const struct step *step, const struct topology *topology)
{
	const double seconds = control_seconds(trial->plan, step) / NR_CONTROLS;

	if (!seconds)
		return;

	struct bitmask *allowed = numa_allocate_cpumask();

	if (numa_sched_getaffinity(0, allowed) < 0)
		die("cannot read the allowed CPUs: %m");
	/* Always on the first CPU's node, wherever in its plan a run resumes. */
	if (!stream && run_on(topology->cpus.at[0].id))
		map_stream();
	if (run_on(cpu_for(trial, step, topology))) {
		add_metric(&trial->metrics, control_metrics[CONTROL_ARITHMETIC],
			   steps_per_second(do_arithmetic, seconds), "step/s");
		add_metric(&trial->metrics, control_metrics[CONTROL_MEMORY],
			   stream ? steps_per_second(do_streaming, seconds) : NAN, "line/s");
	}
	if (numa_sched_setaffinity(0, allowed))
		die("cannot return to the allowed CPUs: %m");
	numa_bitmask_free(allowed);
}
