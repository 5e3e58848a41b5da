/* SPDX-License-Identifier: GPL-2.0-only */
/* The running machine: describing it, changing its settings, and watching its kernel. */
#ifndef FAULTLINE_SETUP_H
#define FAULTLINE_SETUP_H

#include "lib/trial.h"

/* privilege.c: directly, or through sudo for this one step */
bool can_change_settings(void);
void keep_privilege(void);
bool privileged_write(const char *path, const char *text, bool append);
bool privileged_mkdir(const char *path);
bool privileged_remove(const char *path);

/* journal.c: every change is on record before it is made */
enum change_kind {
	CHANGE_VALUE,
	CHANGE_POOL, /* a count of huge pages, of which the kernel may grant only some */
	CHANGE_FOLDER,
	CHANGE_BLOCK, /* a memory block's state, which the trial itself flips */
};

void lock_machine(void);
const char *read_setting(const char *path, enum change_kind kind);
const char *change_setting(enum change_kind kind, const char *path,
			   const char *value); /* the obstacle */
bool journal_pending(void);
bool restore_settings(bool verbose); /* false if something is still to undo */

/* provide.c */
struct needs point_needs(const struct workload *workload); /* of the bound point */
size_t pool_bytes(const struct needs *needs);
size_t memory_bytes(const struct needs *needs); /* the pool included */
const char *find_obstacle(const struct workload *workload, const struct topology *topology,
			  const char *folder);
const char *provide(const struct workload *workload, const struct topology *topology);
const char *enter_cgroup(pid_t pid);

/* limits.c */
struct cgroup {
	const char *mount, *own; /* of the controller's hierarchy; NULL if it has none */
	bool v2;
};

struct cgroup find_cgroup(const char *controller);
size_t memory_available(void); /* within our cgroup's limit */
size_t node_memory_available(int node);
long processes_available(void);
void raise_file_limit(void);
double cpu_quota(void);				     /* in CPUs; INFINITY without one */
const char *pool_folder(size_t page_size, int node); /* -1: all nodes */
long pool_spare_pages(size_t page_size, int node);

/* machine.c */
const char *boot_id(void);
const char *kernel_config(void); /* or NULL */
struct facts describe_machine(const struct topology *topology, const char *folder);
void wait_for_quiet(struct facts *facts, double run_seconds);

/* kernel_log.c */
bool kernel_log_open(void); /* reads from now on */
const char *kernel_log_news(void);
const char *first_complaint(const char *log); /* a warning, oops, stall and so on; or NULL */

/* sampler.c: stacks of the whole machine, from perf's ring buffers */
struct perf_event_attr;

struct sample {
	uint32_t tid;
	uint64_t time;
	const uint64_t *stack;
	size_t depth;
	const char *raw;
	size_t raw_len;
};

const char *sampler_open(struct perf_event_attr *attrs, size_t count,
			 const struct topology *topology, void (*consume)(const struct sample *));
struct trial_hooks sampler_hooks(void);
uint64_t sampler_close(void); /* samples lost */

/* symbols.c */
bool load_symbols(void);
const char *symbol_at(uint64_t address);

/* lock_sleeps.c: from samples of context switches */
void lock_sleeps_begin(void);
void lock_sleeps_note(const struct sample *sample);
void lock_sleeps_end(struct trial_result *result);

/* profile.c and locks.c: begin returns the obstacle, or NULL */
const char *profile_begin(const struct topology *topology, bool exact);
void profile_end(struct trial_result *result);
const char *lock_caller(const uint64_t *stack, size_t depth);
const char *locks_begin(const struct topology *topology, bool exact);
void locks_end(struct trial_result *result);

#endif
