/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that the harness shares with a trial's processes.  Private to lib/. */
#ifndef FAULTLINE_ARENA_H
#define FAULTLINE_ARENA_H

#include <limits.h>
#include <stdatomic.h>

#include "lib/trial.h"

#define ARENA_FD 3
#define MAX_EXTRAS 12
/* Two lines of 128 bytes: prefetchers fetch lines in pairs. */
#define OWN_LINE __attribute__((aligned(256)))

struct gate {
	atomic_uint arrived, generation;
	uint64_t opened_ns;
};

struct usage {
	double user_ns, system_ns, faults, major_faults, sleeps, preemptions;
};

struct slot {
	struct worker worker;
	uint64_t cycles, timed_ns, lap_start;
	double timed_ops; /* within timed_ns, so with parts of cycles */
	uint64_t pages_seen, pages_placed;
	struct usage usage;
	double amounts[MAX_EXTRAS];
} OWN_LINE;

struct extra {
	char name[32], unit[32];
	double value;
	bool per_op;
};

/* Followed by the slots, the places, the allowed nodes and the histograms. */
struct arena {
	char workload[64], params[8192], folder[PATH_MAX];
	struct point point;
	unsigned int workers, places, nodes, min_cycles;
	uint64_t window_ns;
	bool latency, exact;
	bool cpu_each; /* no worker shares its CPU with another */

	struct gate start OWN_LINE; /* opened by the harness */
	struct gate step OWN_LINE;  /* opened by the last worker to arrive */
	struct gate line OWN_LINE;  /* the same, with the others spinning */
	atomic_uint window_over OWN_LINE;
	_Atomic uint64_t from_ns, until_ns; /* the span over which every worker is timed */
	atomic_uint warm OWN_LINE, begun, closed;

	atomic_uint ending OWN_LINE, ended;
	enum trial_status status;
	char reason[512];

	size_t page_size_obtained;
	bool got_hugetlb, size_unseen, nodes_unseen;
	atomic_uint extras_lock, nr_extras;
	struct extra extras[MAX_EXTRAS];
	struct extra figure;

	struct slot slots[];
};

extern struct arena *arena; /* in a trial's processes */

static inline struct place *arena_places(struct arena *shared)
{
	return (struct place *)(shared->slots + shared->workers);
}

static inline int *arena_nodes(struct arena *shared)
{
	return (int *)(arena_places(shared) + shared->places);
}

static inline size_t arena_header_size(const struct arena *shared)
{
	return roundup(sizeof(*shared) + shared->workers * sizeof(struct slot) +
			       shared->places * sizeof(struct place) + shared->nodes * sizeof(int),
		       256);
}

static inline struct histogram *arena_histogram(struct arena *shared, unsigned int worker)
{
	return (struct histogram *)((char *)shared + arena_header_size(shared)) + worker;
}

/* gate.c */
void futex_wait(atomic_uint *word, unsigned int seen, uint64_t timeout_ns);
void futex_wake(atomic_uint *word);
void gate_wait(struct gate *gate, unsigned int parties);
void gate_meet(struct gate *gate, unsigned int parties);
void gate_spin(struct gate *gate, unsigned int parties);
void gate_open(struct gate *gate);

void run_worker(const struct workload *workload, struct slot *slot);
void end_trial(enum trial_status status, const char *reason);
void take_place(unsigned int task);
void visit_every_cpu(void);
void remember_allowed_cpus(void);
void note_large_folios(void);
void release_cpu(void);
void start_bystanders(unsigned int worker);

/* From the gate's opening to the end of the workers' span. */
struct window {
	double ns;
	double instructions; /* with the work that it deferred; NAN unless they were counted */
};

void summarize_trial(const struct trial *trial, struct arena *shared, const struct window *window,
		     struct trial_result *result);

#endif
