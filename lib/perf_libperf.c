// SPDX-License-Identifier: GPL-2.0-only
/* Counting an event with libperf, through only the calls that all its versions share. */
#include <linux/perf_event.h>
#include <math.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>

#include "lib/trial.h"

const char perf_backend[] = "libperf";

struct perf_counter {
	struct perf_evsel *event;
	struct perf_cpu_map *cpus;
};

static void release(struct perf_counter *counter)
{
	if (counter->event) {
		perf_evsel__close(counter->event);
		perf_evsel__delete(counter->event);
	}
	perf_cpu_map__put(counter->cpus);
}

struct perf_counter *perf_counter_open(uint32_t type, uint64_t config,
				       const struct topology *topology)
{
	struct perf_event_attr attr = { .type = type, .size = sizeof(attr), .config = config };
	struct perf_counter *counter = xalloc(sizeof(*counter));
	struct buf list = { 0 };

	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	for_each(cpu, &topology->cpus)
		buf_item(&list, ",", format("%d", cpu->id));
	counter->cpus = perf_cpu_map__new(buf_text(&list));
	counter->event = perf_evsel__new(&attr);
	if (counter->cpus && counter->event &&
	    perf_evsel__open(counter->event, counter->cpus, NULL) == 0)
		return counter;
	release(counter);
	return NULL;
}

double perf_counter_close(struct perf_counter *counter)
{
	double sum = 0;

	if (!counter)
		return NAN;
	for (int i = 0; i < perf_cpu_map__nr(counter->cpus); i++) {
		struct perf_counts_values values = { 0 };

		if (perf_evsel__read(counter->event, i, 0, &values) == 0 && values.run)
			sum += (double)values.val * values.ena / values.run;
		else
			sum = NAN;
	}
	release(counter);
	return sum;
}
