/* SPDX-License-Identifier: GPL-2.0-only */
/* A point, and what a workload declares.  Both workloads and the harness use these. */
#ifndef FAULTLINE_DESCRIPTOR_H
#define FAULTLINE_DESCRIPTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum mode { MODE_PROCESS, MODE_THREAD };
enum numa { NUMA_LOCAL, NUMA_REMOTE, NUMA_INTERLEAVE };
enum pin { PIN_CORES, PIN_COMPACT, PIN_NONE, PIN_SPREAD };
enum pages { PAGES_DEFAULT, PAGES_BASE, PAGES_THP, PAGES_HUGETLB };

/* One point of a sweep. */
struct point {
	enum mode mode;
	unsigned int tasks;
	size_t size; /* in a trial, a whole number of pages */
	enum numa numa;
	enum pin pin;
	enum pages pages;
	size_t huge_size; /* the size of hugetlb pages or of an mTHP; else 0 */
};

struct worker {
	uint64_t ops;
	unsigned int id;
	bool warming;	 /* this cycle is not measured */
	bool verifying;	 /* the first cycle */
	bool timing_ops; /* latencies are wanted */
};

/* What a point takes from the machine.  The harness provides it or skips the point. */
struct needs {
	/* Bytes touched by all tasks together, and by each alone.  With hugetlb, from the pool. */
	size_t shared, each;
	size_t overhead;     /* other memory, such as page tables */
	size_t disk;	     /* in the folder for files */
	size_t dirty;	     /* the part of that which must not be written back */
	size_t mappings;     /* in one process */
	size_t processes;    /* besides the workers */
	size_t surplus_huge; /* bytes by which the hugetlb pool may grow by itself */
	unsigned int cpus, nodes;
	const char *memory_block; /* a text parameter that names one; the harness may fill it in */
	const char *unfit;	  /* why the point makes no sense, and what would */
	double seconds;		  /* the least time for a narrow race, unless --time is lowered */
	/* Either of these two puts the trial in a memory cgroup. */
	size_t swap, memory_limit;
	bool makes_cgroups; /* beside the trial's own, which is then nested in one of ours */
	/* The whole machine feels these, and swap.  On a host they need --allow. */
	bool ksm, numa_balancing, compaction, memory_pressure;
	unsigned int read_ahead_kb;
};

enum diagnosis { NOT_AFFECTED, AFFECTED, CANNOT_TELL };

enum workload_flag {
	PROCESSES_ONLY = 1 << 0,
	OWN_TASKS = 1 << 1,	  /* one worker, which starts point.tasks tasks itself */
	FOREIGN_PROGRAM = 1 << 2, /* a cycle may take any time, and none is spent on warm-up */
	TAKES_THP = 1 << 3,
	TAKES_HUGETLB = 1 << 4,
	ONLY_HUGETLB = 1 << 5,
	CORRECTNESS = 1 << 6, /* passes or fails; its speed is not judged */
	TIMES_OPS = 1 << 7,   /* calls only op_took(), so its latencies need no pass of their own */
	BETWEEN_NODES = 1 << 8, /* moves pages between nodes, so its results depend on which */
	IDLE_KERNEL = 1 << 9,	/* does nothing: its footprint is that of the kernel itself */
};

struct workload {
	const char *name, *source; /* WORKLOAD() fills these in from the file's name */
	const char *summary;
	const char *op;	      /* what one operation is, in a word */
	const char *tasks;    /* what --tasks counts, if not workers */
	const char *size;     /* what --size is of; NULL if it has no meaning here */
	const char *commits;  /* commits whose regressions it shows */
	unsigned int version; /* raise it when the work changes: results then no longer compare */
	unsigned int flags;
	/* Sweeps: "axis=v1,v2 param=v", with "|" between alternatives. */
	const char *defaults, *stress, *full, *check, *sharing, *footprint;
	void (*needs)(struct needs *needs);
	void (*setup)(void);
	void (*prepare)(struct worker *w);
	void (*cycle)(struct worker *w);
	void (*reset)(struct worker *w); /* after each cycle, untimed; makes workers go in step */
	void (*finish)(void);		 /* after the last worker has ended */
	enum diagnosis (*diagnose)(char *why, size_t len); /* for `faultline check` */
	const char *fixed;  /* the releases that fixed what diagnose() finds */
	const char *stalls; /* kernel functions where holding a CPU widens its race */
};

#define MAX_FIGURES 10 /* of --figure */

/* The option, other than --set, that gives a parameter its value. */
enum param_option { OPTION_SET, OPTION_EXEC, OPTION_PICK, OPTION_UNIT, OPTION_NAME, OPTION_FIGURE };

struct param {
	const char *source, *name, *help;
	const char *initial;
	const char *choices; /* "READ, WRITE" */
	long min, max;
	long *number;
	const char **text;
	enum param_option option;
};

extern size_t base_page;      /* bytes */
size_t page_table_span(void); /* bytes that one table of PTEs maps: the size of a THP */
size_t pmd_table_span(void);
bool can_share_tables(void);	     /* whether processes can share hugetlb PMD tables */
double measured(const char *metric); /* for diagnose(); NAN if there is no such metric */

#endif
