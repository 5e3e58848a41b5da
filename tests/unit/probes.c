// SPDX-License-Identifier: GPL-2.0-only
/*
 * The harness's own reads stay out of the PMU's counts.  Few machines that run tests have a PMU,
 * so a watchpoint on every CPU stands in for it: each write to `cycle` is one cycle.
 */
#include <dlfcn.h>
#include <linux/hw_breakpoint.h>
#include <numa.h>

#include "harness/run/run.h"
#include "tests/unit/check.h"

#define CYCLES_TO_READ 1000
#define CYCLES_ON_EACH_CPU 30

static volatile int cycle;
static unsigned int reads;

static void spend(unsigned int cycles)
{
	while (cycles--)
		cycle = 1;
}

long syscall(long number, ...)
{
	long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	struct perf_event_attr attr;
	void *word[6];
	va_list args;

	va_start(args, number);
	for (size_t i = 0; i < ARRAY_SIZE(word); i++)
		word[i] = va_arg(args, void *);
	va_end(args);
	if (number == SYS_perf_event_open) {
		attr = *(const struct perf_event_attr *)word[0];
		attr.type = PERF_TYPE_BREAKPOINT;
		attr.config = 0;
		attr.bp_type = HW_BREAKPOINT_W;
		attr.bp_addr = (uintptr_t)&cycle;
		attr.bp_len = sizeof(cycle);
		word[0] = &attr;
	}
	return real(number, word[0], word[1], word[2], word[3], word[4], word[5]);
}

int open(const char *path, int flags, ...)
{
	if (starts_with_any(path, "/proc/interrupts", "/proc/vmstat", "/proc/stat")) {
		spend(CYCLES_TO_READ);
		reads++;
	}
	return openat(AT_FDCWD, path, flags, 0600);
}

static void move_to(int cpu)
{
	struct bitmask *one = numa_bitmask_setbit(numa_allocate_cpumask(), cpu);

	assert_int_equal(numa_sched_setaffinity(0, one), 0);
	numa_free_cpumask(one);
}

static double cycles_in_window(struct trial trial, bool backwards)
{
	struct active_probes active = { 0 };

	for (size_t i = 0; i < probes.n; i++) {
		const struct probe *probe = probes.at[backwards ? probes.n - 1 - i : i];

		if (!probe->own_pass && probe_applies(probe, trial.plan, PASS_TIME))
			activate_probe(&active, probe);
	}
	move_to(trial.cpus.at[0]);
	notify_probes(&active, WINDOW_OPENS, &trial);
	for_each(cpu, &trial.cpus) {
		move_to(*cpu);
		spend(CYCLES_ON_EACH_CPU);
	}
	trial.finished = true;
	trial.ops = (double)trial.cpus.n;
	notify_probes(&active, WINDOW_CLOSED, &trial);
	notify_probes(&active, TRIAL_ENDED, &trial);
	return find_metric(&trial.metrics, "cpu_cycles");
}

static void the_pmu_counts_only_the_window_in_either_order_of_probes(void **state)
{
	const struct entry entry = { .workload = find_workload("brk") };
	const struct plan plan = { .measure = &default_measure };
	struct topology topology;

	topology_load(&topology);

	struct trial trial = trial_on(&topology, &plan);
	struct perf_events *counter = open_counter(PERF_TYPE_HARDWARE, 0, &trial);

	if (!counter)
		_skip(__FILE__, __LINE__);
	perf_close(counter);
	trial.entry = &entry;
	assert_near(cycles_in_window(trial, false), CYCLES_ON_EACH_CPU, 0.01);
	assert_near(cycles_in_window(trial, true), CYCLES_ON_EACH_CPU, 0.01);
	assert_true(reads > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_pmu_counts_only_the_window_in_either_order_of_probes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
