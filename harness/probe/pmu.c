// SPDX-License-Identifier: GPL-2.0-only
/* The probe of the CPUs' own counters: cycles and instructions. */
#include "harness/probe/probe.h"

static const char *const names[] = {
	[PERF_COUNT_HW_CPU_CYCLES] = "cpu_cycles", [PERF_COUNT_HW_INSTRUCTIONS] = "cpu_instructions"
};

struct pmu {
	struct perf_events *events[ARRAY_SIZE(names)];
	double counts[ARRAY_SIZE(names)];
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

static void start(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pmu->events[i] = open_counter(PERF_TYPE_HARDWARE, i, trial);
}

static void stop(void *state, struct trial *trial)
{
	struct pmu *pmu = state;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		pmu->counts[i] = pmu->events[i] ? perf_count(pmu->events[i]) : NAN;
		perf_close(pmu->events[i]);
	}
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
	.on = { [WINDOW_OPENS] = start, [WINDOW_CLOSED] = stop, [TRIAL_ENDED] = add_counts },
};
REGISTER(probes, 10, pmu_probe); /* opening and closing interrupt every CPU, so it is outermost */
