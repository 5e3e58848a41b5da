/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that a trial's processes share with their supervisor. */
#ifndef FAULTLINE_SHM_H
#define FAULTLINE_SHM_H

#include <stdatomic.h>

#include "lib/lib.h"
#include "util/histogram.h"

#define SHM_FD 3
#define OUTPUT_FD 4	 /* with FOREIGN_PROGRAM */
#define PICKED_BYTES MIB /* figures are looked for in this much of its end */
#define MAX_EXTRAS 12
/* Two lines of 128 bytes: prefetchers fetch lines in pairs. */
#define CACHELINE_ALIGNED __attribute__((aligned(256)))

struct gate {
	atomic_uint arrived, generation;
	uint64_t opened_ns;
};

enum usage { USER_NS, SYSTEM_NS, FAULTS, MAJOR_FAULTS, SLEEPS, PREEMPTIONS, NR_USAGES };

struct slot {
	struct worker worker;
	pid_t pid;
	uint64_t cycles, timed_ns, lap_start, warm_up_ops;
	double timed_ops; /* within timed_ns; a cycle that straddles an end counts in part */
	uint64_t pages_seen, pages_placed;
	bool dealt_unevenly; /* a file's large folios were interleaved, perhaps unevenly */
	double children_rss; /* the peak of the largest, in bytes */
	double usage[NR_USAGES], amounts[MAX_EXTRAS];
} CACHELINE_ALIGNED;

/* From account(), gauge() or own_figure(). */
struct extra {
	char name[32], unit[32];
	double value;
	bool per_op;
};

/* Followed by the slots, the places, the allowed nodes and the histograms. */
struct shm {
	char workload[64], params[8192], folder[PATH_MAX], cgroup[PATH_MAX];
	struct point point;
	unsigned int workers, places, nodes, min_cycles;
	unsigned int interleaved;	/* how many of the nodes are interleaved, from the first */
	uint64_t window_ns, warm_up_ns; /* the shortest window, and the longest warm-up */
	uint64_t min_warm_up_ns;	/* which goes before the longest */
	unsigned int layout;		/* for map_idle(); 0 unless layouts are varied */
	bool latency;
	bool stops_at_fullest; /* a probe reads the memory there */
	bool late_reset; /* the last reset waits, so that it does not mix with deferred work */
	bool cpu_each;	 /* no worker shares its CPU with another */

	struct gate start CACHELINE_ALIGNED; /* opened by the harness */
	struct gate step CACHELINE_ALIGNED;  /* opened by the last worker to arrive */
	struct gate spin CACHELINE_ALIGNED;  /* the same, with the others spinning */
	atomic_uint window_over CACHELINE_ALIGNED;
	_Atomic uint64_t from_ns, until_ns; /* the span over which every worker is timed */
	atomic_uint warm CACHELINE_ALIGNED, begun, closed;

	atomic_uint ending CACHELINE_ALIGNED, ended;
	enum trial_status status;
	char reason[512];
	atomic_bool at_fullest; /* that is why the workers are at the start gate */
	atomic_bool paused;	/* a task was stopped and continued */

	size_t page_size_obtained;
	size_t file_folio_size; /* the largest; 0 if there is no file, or it cannot be seen */
	bool got_hugetlb, size_unseen, nodes_unseen;
	atomic_uint extras_lock, nr_extras;
	struct extra extras[MAX_EXTRAS];
	struct extra figure;

	struct slot slots[];
};

static inline struct place *shm_places(struct shm *shm)
{
	return (struct place *)(shm->slots + shm->workers);
}

static inline int *shm_nodes(struct shm *shm)
{
	return (int *)(shm_places(shm) + shm->places);
}

static inline size_t shm_header_size(const struct shm *shm)
{
	return roundup(sizeof(*shm) + shm->workers * sizeof(struct slot) +
			       shm->places * sizeof(struct place) + shm->nodes * sizeof(int),
		       256);
}

static inline struct histogram *shm_histogram(struct shm *shm, unsigned int worker)
{
	return (struct histogram *)((char *)shm + shm_header_size(shm)) + worker;
}

/* gate.c */
void futex_wait(atomic_uint *word, unsigned int seen, uint64_t timeout_ns);
void futex_wake(atomic_uint *word);
void gate_wait(struct gate *gate, unsigned int parties);
void gate_barrier(struct gate *gate, unsigned int parties);
void gate_spin_barrier(struct gate *gate, unsigned int parties);
void gate_open(struct gate *gate);

#endif
