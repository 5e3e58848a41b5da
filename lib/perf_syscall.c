// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting an event without libperf.  Counters follow CPUs, not tasks: counters
 * that children inherit would add to the cost of the forks being measured.
 */
#include <linux/perf_event.h>
#include <math.h>
#include <sys/syscall.h>

#include "lib/trial.h"

const char perf_backend[] = "perf_event_open";

struct perf_counter {
	LIST(int) fds;
};

struct perf_counter *perf_counter_open(uint32_t type, uint64_t config,
				       const struct topology *topology)
{
	struct perf_event_attr attr = { .type = type,
					.size = sizeof(attr),
					.config = config,
					.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
						       PERF_FORMAT_TOTAL_TIME_RUNNING };
	struct perf_counter *counter = xalloc(sizeof(*counter));

	for_each(cpu, &topology->cpus) {
		const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu->id, -1,
					    PERF_FLAG_FD_CLOEXEC);

		if (fd < 0) {
			perf_counter_close(counter);
			return NULL;
		}
		*push(&counter->fds) = fd;
	}
	return counter;
}

double perf_counter_close(struct perf_counter *counter)
{
	double sum = 0;

	if (!counter)
		return NAN;
	for_each(fd, &counter->fds) {
		struct {
			uint64_t count, enabled, running;
		} values;

		if (read(*fd, &values, sizeof(values)) == sizeof(values) && values.running)
			sum += (double)values.count * values.enabled / values.running;
		else
			sum = NAN;
		close(*fd);
	}
	return sum;
}
