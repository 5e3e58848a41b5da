/* SPDX-License-Identifier: GPL-2.0-only */
/* Measuring one trial: the harness's side of lib/. */
#ifndef FAULTLINE_TRIAL_H
#define FAULTLINE_TRIAL_H

#include "lib/workload.h"
#include "util/util.h"

#define THP_FOLDER "/sys/kernel/mm/transparent_hugepage"

/* registry.c */
struct workloads {
	const struct workload **at;
	size_t n;
};

struct params {
	const struct param **at;
	size_t n;
};

const struct workloads *all_workloads(void);
const struct workload *find_workload(const char *name);
struct params own_params(const struct workload *workload);
struct params shared_params(void);
const struct param *find_param(const struct workload *workload, const char *name);
const char *param_default(const struct param *param);
const char *param_valid_values(const struct param *param);
const char *param_value(const struct param *param);
bool param_set(const struct param *param, const char *value);
/* Params as text: "name=value;name=value", with \ before a ; or \ in a value. */
const char *params_text(const struct workload *workload);
const char *bind_point(const struct workload *workload, const struct point *to, const char *params);

/* conditions.c: the parameters that every workload takes */
enum alignment { ALIGN_ANY, ALIGN_TABLE, ALIGN_OFF };

struct conditions {
	enum alignment alignment;
	bool visit_cpus;
	unsigned int bystanders;
	bool bystander_processes;
	unsigned int cgroup_depth;
};

struct conditions conditions(void);

/* arch.c */
enum ipi { IPI_CALL, IPI_TLB, IPI_RESCHEDULE, NR_IPIS };

struct arch {
	const char *name;	       /* uname -m */
	const char *ipi_rows[NR_IPIS]; /* how their lines in /proc/interrupts end */
	const char *qemu, *machine, *emulated_cpu;
	const char *console, *results_port;
	const char *results_device; /* for -device, on the chardev "results" */
	const char *boot_options;
	bool late_cpus;	     /* emulated, they may trip over code that another is patching */
	size_t magic_offset; /* of a bootable image */
	const char *magic;
	bool takes_gzip;
};

const struct arch *find_arch(const char *name);
const struct arch *this_arch(void); /* NULL if it has no row */

/* topology.c */
struct cpu {
	int id, node;	      /* node: the nearest allowed one that has memory */
	unsigned int sibling; /* its rank within its core */
};

struct topology {
	LIST(struct cpu) cpus; /* allowed ones, siblings next to each other */
	LIST(int) nodes;       /* allowed ones that have memory */
	unsigned int cores, node_cores;
	bool real; /* not one of hwloc's synthetic or XML topologies */
};

struct place {
	int cpu, node; /* -1: anywhere */
	int cpu_node;  /* an unpinned task stays on this node's CPUs, unless it is -1 */
};

void topology_load(struct topology *topology);
struct place *place_tasks(const struct topology *topology, const struct point *at,
			  unsigned int count);

/* histogram.c */
#define HISTOGRAM_BITS 7
#define HISTOGRAM_BUCKETS ((41 - HISTOGRAM_BITS) << HISTOGRAM_BITS)

struct histogram {
	uint64_t count, max;
	uint32_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, uint64_t value);
void histogram_merge(struct histogram *sum, const struct histogram *part);
double histogram_quantile(const struct histogram *histogram, double quantile);

/* counters.c */
struct metric {
	const char *name, *unit;
	double value;
};

struct metrics {
	struct metric *at;
	size_t n;
};

/* The files as read, so that parsing stays outside the window. */
struct snapshot {
	const char *interrupts, *vmstat, *stat;
};

void add_metric(struct metrics *metrics, const char *name, double value, const char *unit);
double find_metric(const struct metrics *metrics, const char *name); /* or NAN */
struct snapshot take_snapshot(void);
double ipis_between(const char *before, const char *after, const char *row); /* or NAN */
double idle_percent(const struct snapshot *before, const struct snapshot *after);
void add_counter_deltas(struct metrics *metrics, const struct snapshot *before,
			const struct snapshot *after, double ops);

/* perf_libperf.c or perf_syscall.c: one event, counted on the given CPUs */
struct perf_counter;
extern const char perf_backend[];
struct perf_counter *perf_counter_open(uint32_t type, uint64_t config,
				       const struct topology *topology);
double perf_counter_close(struct perf_counter *counter); /* the count; NAN without a counter */

/* trial.c */
enum trial_status { TRIAL_OK, TRIAL_SKIPPED, TRIAL_FAILED, TRIAL_TIMED_OUT, TRIAL_KERNEL_BUG };

/* Called in the harness while a trial runs.  Any may be NULL. */
struct trial_hooks {
	const char *(*spawned)(pid_t leader); /* returns why the trial cannot go on, or NULL */
	void (*window_opens)(void);
	void (*poll)(void); /* every few milliseconds of the window */
	void (*window_closed)(void);
	void (*overdue)(void); /* if set, a stage that still gets work done has its timeout again */
	/* Under --exact: all instructions from a quiet machine until it is quiet again. */
	void (*start_counting)(void);
	double (*stop_counting)(bool with_deferred);
};

enum latency { LATENCY_NONE, LATENCY_ONLY, LATENCY_TOO };

/* A trial of the point that bind_point() last set. */
struct trial {
	const struct workload *workload;
	const struct topology *topology;
	const char *folder;
	double seconds, timeout;
	bool exact; /* the clock counts instructions */
	enum latency latency;
	struct trial_hooks hooks;
};

struct trial_result {
	enum trial_status status;
	const char *reason;
	struct metrics metrics;
	double ops;
	const char *pages; /* as obtained; "" if the workload has none to verify */
	bool pages_as_asked;
	bool stuck; /* a task survived SIGKILL */
};

#define MIN_CYCLES 3 /* of every worker, in a window */

unsigned int nr_workers(const struct workload *workload);
struct trial_result run_trial(const struct trial *trial);
enum diagnosis diagnose_trial(const struct workload *workload, const struct metrics *metrics,
			      const char **why);
_Noreturn void trial_main(void); /* the fresh process: `faultline __trial` */

#endif
