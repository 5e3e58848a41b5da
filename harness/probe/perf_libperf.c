// SPDX-License-Identifier: GPL-2.0-only
/* perf events through libperf, using only the calls that all its versions share. */
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>

#include "harness/probe/probe.h"

/* In older results "libperf" may be the shared library, which adds mappings to every fork. */
const char perf_backend[] = "static libperf";

struct perf_events {
	struct perf_evlist *list;
	LIST(struct perf_evsel *) events;
	struct perf_cpu_map *cpus;
	struct perf_thread_map *any_task;
};

static int print_nothing(enum libperf_print_level level, const char *fmt, va_list args)
{
	return 0;
}

struct perf_events *perf_open(struct perf_event_attr *attrs, size_t count,
			      const struct trial *trial)
{
	struct perf_events *e = xalloc(sizeof(*e));
	struct buf cpus = { 0 };

	libperf_init(print_nothing);
	for_each(cpu, &trial->cpus)
		buf_itemf(&cpus, ",", "%d", *cpu);
	e->list = perf_evlist__new();
	e->cpus = perf_cpu_map__new(cpus.text);
	e->any_task = perf_thread_map__new_dummy();
	for (size_t i = 0; i < count; i++) {
		*push(&e->events) = perf_evsel__new(&attrs[i]);
		if (!e->list || !e->cpus || !e->any_task || !e->events.at[i])
			die("out of memory");
		perf_evlist__add(e->list, e->events.at[i]);
	}
	perf_evlist__set_maps(e->list, e->cpus, e->any_task);

	const int error = perf_evlist__open(e->list);

	if (error)
		perf_close(e);
	errno = -error;
	return error ? NULL : e;
}

bool perf_map(struct perf_events *e, size_t ring_bytes)
{
	return perf_evlist__mmap(e->list, (int)(ring_bytes / base_page)) == 0;
}

void perf_enable(struct perf_events *e, bool enable)
{
	(enable ? perf_evlist__enable : perf_evlist__disable)(e->list);
}

double perf_count_on(struct perf_events *e, size_t index)
{
	struct perf_counts_values values = { 0 };

	perf_evsel__read(e->events.at[0], (int)index, 0, &values);
	return values.run ? (double)values.val * values.ena / values.run : NAN;
}

double perf_count(struct perf_events *e)
{
	double sum = 0;

	for (int i = 0; i < perf_cpu_map__nr(e->cpus); i++)
		sum += perf_count_on(e, i);
	return sum;
}

void perf_drain(struct perf_events *e, void (*take)(void *context, const void *record),
		void *context)
{
	for (struct perf_mmap *ring = NULL;
	     (ring = perf_evlist__next_mmap(e->list, ring, false));) {
		if (perf_mmap__read_init(ring))
			continue;
		for (const union perf_event *record; (record = perf_mmap__read_event(ring));
		     perf_mmap__consume(ring))
			take(context, record);
		perf_mmap__read_done(ring);
	}
}

void perf_close(struct perf_events *e)
{
	if (!e)
		return;
	perf_evlist__delete(e->list); /* which unmaps, closes and deletes its events */
	perf_cpu_map__put(e->cpus);
	perf_thread_map__put(e->any_task);
}
