/* SPDX-License-Identifier: GPL-2.0-only */
/* What watches a trial from outside.  Each probe is one file, with a struct probe. */
#ifndef FAULTLINE_PROBE_H
#define FAULTLINE_PROBE_H

#include <linux/perf_event.h>

#include "harness/model/model.h"

/*
 * Probes get each event in rising order of rank, but those that end a window in falling order.
 *
 * Counters of the whole machine see the harness too, so a window has three layers.  Starting the
 * CPUs' counters interrupts them, and must not be in the kernel's counts of interrupts.  Reading
 * those is work for our own CPU, which pmu.c leaves out of its count.
 */
enum trial_event {
	TRIAL_BEGINS,	/* before its process starts; a probe that cannot work skips it */
	SET_UP_BEGINS,	/* its process is there, and has done nothing yet */
	WARM_UP_POLL,	/* every few milliseconds */
	AT_FULLEST,	/* all workers wait in at_fullest(); not every workload calls that */
	COUNTERS_START, /* what interrupts other CPUs */
	READ_BEFORE,	/* what reads the kernel's files */
	WINDOW_OPENS,	/* the highest rank is nearest to the window, and disturbs least */
	WINDOW_POLL,	/* every few milliseconds */
	WINDOW_CLOSED,	/* always follows WINDOW_OPENS */
	READ_AFTER,
	COUNTERS_STOP,
	ROUND_ENDED, /* its processes did their work and are gone; a probe may set `again` */
	TRIAL_ENDED, /* even if it was skipped: add the metrics and clean up */
	NR_TRIAL_EVENTS
};

struct probe {
	const char *own_pass; /* the name of a pass for it alone, if it disturbs what it watches */
	bool (*applies)(const struct plan *plan, enum pass pass); /* NULL: always */
	/* Once, with a trial that has no entry yet.  Returns why none can be run, or NULL. */
	const char *(*begin_run)(const struct trial *trial, struct facts *facts);
	size_t state_size; /* zeroed for each trial, and freed after it */
	void (*on[NR_TRIAL_EVENTS])(void *state, struct trial *trial);
};

extern DEFINE_LIST(probes, const struct probe *) probes;

/* probe.c */
struct active_probe {
	const struct probe *probe;
	void *state;
};

DEFINE_LIST(active_probes, struct active_probe);

bool probe_applies(const struct probe *probe, const struct plan *plan, enum pass pass);
bool keeps_counters(const struct plan *plan, enum pass pass);
bool reads_memory(const struct plan *plan, enum pass pass);
bool is_awaited(const struct active_probes *active, enum trial_event event);
void activate_probe(struct active_probes *active, const struct probe *probe);
/* A window's opening or closing brings its layers too. */
void notify_probes(const struct active_probes *active, enum trial_event event, struct trial *trial);

/* counters.c.  The files as read, so that parsing stays outside the window. */
struct snapshot {
	const char *interrupts, *vmstat, *stat;
};

double ipis_between(const char *before, const char *after, const char *row); /* or NAN */
void add_counter_deltas(struct metrics *metrics, const struct snapshot *before,
			const struct snapshot *after, double ops);
bool is_busy(const struct snapshot *before, const struct snapshot *after);
void wait_for_idle(struct facts *facts, double run_seconds);

/* memory_use.c: all the memory that a guest uses, in parts that add up */
enum memory_file { ZONEINFO, MEMINFO, SLABINFO, OWN_SMAPS, NR_MEMORY_FILES };

struct memory_reading {
	struct buf files[NR_MEMORY_FILES];
	double unused_pool; /* bytes of hugetlb pages */
};

struct memory_level {
	double used, anonymous;
};

void open_memory_files(void);		/* before any of the rest */
struct memory_level memory_level(void); /* quick, for finding the peak */
void read_memory(struct memory_reading *reading);
struct metrics memory_parts(const struct memory_reading *reading);
struct metrics settled_memory(void);   /* once deferred frees have been done */
struct metrics reclaimed_memory(void); /* the same, with all caches dropped */
struct metrics memory_growth(struct metrics before, struct metrics after);
void move_memory(struct metrics parts, const char *from, const char *to, double at_most);
double sum_of(struct metrics parts);
void add_with_parts(struct metrics *metrics, const char *name, struct metrics parts,
		    const char *unit);

/* kernel_log.c */
bool kernel_log_open(void); /* reads from now on */

/* perf_libperf.c or perf_syscall.c: events on each of the trial's CPUs */
struct perf_events;

extern const char perf_backend[];
/* NULL, with errno, if it fails. */
struct perf_events *perf_open(struct perf_event_attr *attrs, size_t count,
			      const struct trial *trial);
bool perf_map(struct perf_events *events, size_t ring_bytes);
void perf_enable(struct perf_events *events, bool enable);
double perf_count_on(struct perf_events *events, size_t index); /* of a CPU; NAN if it never ran */
double perf_count(struct perf_events *events);			/* over all CPUs */
void perf_drain(struct perf_events *events, void (*take)(void *context, const void *record),
		void *context);
void perf_close(struct perf_events *events); /* may be NULL */

/* pmu.c */
struct perf_events *open_counter(uint32_t type, uint64_t config, const struct trial *trial);

/* sampler.c: kernel stacks from those events.  A probe's state starts with its sampler. */
struct sample {
	uint32_t tid, cpu;
	uint32_t stretch; /* the same for two samples of one CPU with none lost between them */
	uint64_t time;
	const uint64_t *stack;
	size_t depth;
	const char *raw;
	size_t raw_len;
};

/* What is known of one CPU's buffer. */
struct ring {
	uint64_t last_time;
	size_t drained; /* bytes, in this turn */
	uint32_t stretch;
	bool was_full;
};

/* Samples of some CPU are missing between these times. */
struct gap {
	uint64_t from, to;
};

struct sampler {
	struct perf_events *events;
	void (*consume)(void *state, const struct sample *sample);
	uint64_t lost;
	LIST(struct ring) rings; /* by CPU */
	LIST(struct gap) gaps;
	bool overran; /* before the next sample */
};

#define SAMPLED(kind, which, period) \
	((struct perf_event_attr){   \
		.type = PERF_TYPE_##kind, .config = (which), .sample_period = (period) })
#define SAMPLER_EVENTS                                                 \
	[WINDOW_OPENS] = sampler_start, [WINDOW_POLL] = sampler_drain, \
	[WINDOW_CLOSED] = sampler_stop

/* Sets the trial's status: skipped, with the reason, if it cannot sample. */
void sampler_open(struct sampler *sampler, struct perf_event_attr *attrs, size_t count,
		  struct trial *trial);
void sampler_start(void *sampler, struct trial *trial);
void sampler_drain(void *sampler, struct trial *trial);
void sampler_stop(void *sampler, struct trial *trial);
void sampler_take(void *sampler, const void *record); /* as the kernel wrote it */
void sampler_drop(struct sampler *sampler, const struct sample *sample); /* and all later ones */
void sampler_merge_gaps(struct sampler *sampler);
bool sampler_missed(const struct sampler *sampler, uint64_t from, uint64_t to); /* after merging */

/* symbols.c */
bool load_symbols(void);
const char *symbol_at(uint64_t address);
const char *text_offset(uint64_t address); /* from _stext, in hex; NULL outside the image */

#endif
