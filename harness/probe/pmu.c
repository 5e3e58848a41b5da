// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of the CPUs' own counters: cycles and instructions.
 *
 * To start or read another CPU's counter is to interrupt that CPU.  So the counters run for longer
 * than the window, and meanwhile other probes read the kernel's files.  The workers sleep then,
 * and we stay on one CPU.  That CPU's count is taken at the window's very edge, which interrupts
 * nobody, so none of our work outside the window is counted.
 */
#include <sched.h>

#include "harness/probe/probe.h"

#define MAX_CPUS 8192 /* the largest NR_CPUS */

static const char *const names[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles", [PERF_COUNT_HW_INSTRUCTIONS] = "cpu_instructions"
};

struct pmu {
	struct perf_events *events[ARRAY_SIZE(names)];
	double counts[ARRAY_SIZE(names)];
	size_t own; /* the CPU that we stay on, as an index into the trial's */
	bool pinned;
	cpu_set_t affinity[MAX_CPUS / CPU_SETSIZE]; /* to go back to */
};

static const char *begin_run(const struct trial *trial, struct facts *facts)
{
	add_fact(facts, "perf_backend", perf_backend);
	return NULL;
}

/* It follows CPUs, not tasks: a counter that children inherit would add to the cost of a fork. */
struct perf_events *open_counter(uint32_t type, uint64_t config, const struct trial *trial)
{
	struct perf_event_attr attr = { .type = type, .size = sizeof(attr), .config = config };

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	return perf_open(&attr, 1, trial);
}

static void stay_on_cpu(struct pmu *pmu, const struct trial *trial)
{
	const int current = sched_getcpu();
	cpu_set_t one[ARRAY_SIZE(pmu->affinity)] = { 0 };

	pmu->own = 0;
	for (size_t i = 0; i < trial->cpus.n; i++)
		if (trial->cpus.at[i] == current)
			pmu->own = i;
	CPU_SET_S(trial->cpus.at[pmu->own], sizeof(one), one);
	pmu->pinned = !sched_getaffinity(0, sizeof(pmu->affinity), pmu->affinity) &&
		      !sched_setaffinity(0, sizeof(one), one);
}

static void leave_cpu(struct pmu *pmu)
{
	if (pmu->pinned)
		sched_setaffinity(0, sizeof(pmu->affinity), pmu->affinity);
}

static bool is_counting(const struct pmu *pmu)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (pmu->events[i])
			return true;
	return false;
}

static double count_on(const struct pmu *pmu, size_t event, size_t cpu_index)
{
	return pmu->events[event] ? perf_count_on(pmu->events[event], cpu_index) : NAN;
}

static void start(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pmu->events[i] = open_counter(PERF_TYPE_HARDWARE, i, trial);
	if (is_counting(pmu))
		stay_on_cpu(pmu, trial);
}

static void begin_own_count(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pmu->counts[i] = -count_on(pmu, i, pmu->own);
	leave_cpu(pmu);
}

static void end_own_count(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	if (!is_counting(pmu))
		return;
	stay_on_cpu(pmu, trial);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pmu->counts[i] += count_on(pmu, i, pmu->own);
}

static void stop(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	if (!is_counting(pmu))
		return;
	for (size_t cpu = 0; cpu < trial->cpus.n; cpu++)
		for (size_t i = 0; cpu != pmu->own && i < ARRAY_SIZE(names); i++)
			pmu->counts[i] += count_on(pmu, i, cpu);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		perf_close(pmu->events[i]);
	leave_cpu(pmu);
}

static void add_counts(void *state, struct trial *trial)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		add_metric(&trial->metrics, names[i], ((struct pmu *)state)->counts[i] / trial->ops,
			   "1/op");
}

static const struct probe pmu_probe = {
	.applies = keeps_counters,
	.begin_run = begin_run,
	.state_size = sizeof(struct pmu),
	.on = { [COUNTERS_START] = start,
		[WINDOW_OPENS] = begin_own_count,
		[WINDOW_CLOSED] = end_own_count,
		[COUNTERS_STOP] = stop,
		[TRIAL_ENDED] = add_counts },
};
REGISTER(probes, 10, pmu_probe);
