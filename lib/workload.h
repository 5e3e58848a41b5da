/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * With descriptor.h, all that a workload may use.  docs/writing-a-workload.md has an example.
 *
 * Each trial is a fresh process.  It calls setup(), then starts the workers.
 * Each worker calls prepare(), then cycle() again and again; a cycle calls
 * op_done() for every operation.  State of one worker is `static __thread`.
 */
#ifndef FAULTLINE_WORKLOAD_H
#define FAULTLINE_WORKLOAD_H

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/descriptor.h"
#include "util/compiler.h"

extern struct point point;

void register_workload(const struct workload *workload);
void register_param(const struct param *param);

#define WORKLOAD(...)                                                         \
	__attribute__((constructor)) static void register_this_workload(void) \
	{                                                                     \
		static struct workload this = __VA_ARGS__;                    \
                                                                              \
		this.name = WORKLOAD_NAME;                                    \
		this.source = __FILE__;                                       \
		this.tasks = this.tasks ?: "workers";                         \
		register_workload(&this);                                     \
	}

#define REGISTER_PARAM(variable, ...)                                      \
	__attribute__((constructor)) static void register_##variable(void) \
	{                                                                  \
		static const struct param this = { .source = __FILE__,     \
						   .name = #variable,      \
						   __VA_ARGS__ };          \
		register_param(&this);                                     \
	}                                                                  \
	struct param

/* Each declares a variable that --set NAME=VALUE sets.  A choice defaults to its first. */
#define PARAM_NUMBER(variable, initial_value, lowest, highest, description)        \
	static long variable;                                                      \
	REGISTER_PARAM(variable, .number = &(variable), .initial = #initial_value, \
		       .min = (lowest), .max = (highest), .help = (description))
#define PARAM_CHOICE(variable, description, ...)                                 \
	enum { __VA_ARGS__ };                                                    \
	static long variable;                                                    \
	REGISTER_PARAM(variable, .number = &(variable), .choices = #__VA_ARGS__, \
		       .help = (description))
#define PARAM_FLAG(variable, initial_value, description)                           \
	static long variable;                                                      \
	REGISTER_PARAM(variable, .number = &(variable), .initial = #initial_value, \
		       .choices = "no, yes", .help = (description))
#define PARAM_TEXT(variable, initial_value, description)                          \
	static const char *variable;                                              \
	REGISTER_PARAM(variable, .text = &(variable), .initial = (initial_value), \
		       .help = (description))
#define PARAM_OPTION(variable, which, description)                                      \
	static const char *variable;                                                    \
	REGISTER_PARAM(variable, .text = &(variable), .initial = "", .option = (which), \
		       .help = (description))

/* Each ends the trial.  kernel_bug() says that the kernel, not the test, is at fault. */
_Noreturn void fail(const char *fmt, ...) PRINTF_LIKE(1, 2);
_Noreturn void skip(const char *fmt, ...) PRINTF_LIKE(1, 2);
_Noreturn void kernel_bug(const char *fmt, ...) PRINTF_LIKE(1, 2);

/* Yields a system call's result.  If that is -1, it fails the trial with the line and the error. */
#define SYS(call) CHECKED_CALL(call, #call, CONCAT(result_, __COUNTER__))
#define CHECKED_CALL(call, text, result)                                 \
	({                                                               \
		__auto_type result = (call);                             \
		if ((long)result == -1)                                  \
			fail("%s:%d: %s: %m", __FILE__, __LINE__, text); \
		result;                                                  \
	})

struct rusage;
void reap(pid_t child, struct rusage *usage); /* fails the trial unless it exits with 0 */

/* For op_done() and op_took() alone. */
void record_latency(struct worker *w, uint64_t ns);
uint64_t lap_ns(struct worker *w);

static inline void op_done(struct worker *w)
{
	w->ops++;
	if (__builtin_expect(w->timing_ops, 0))
		record_latency(w, lap_ns(w));
}

/* For operations that overlap, and so have to be timed by the workload. */
static inline void op_took(struct worker *w, uint64_t ns)
{
	w->ops++;
	if (w->timing_ops)
		record_latency(w, ns);
}

/*
 * Says that the workload now holds the most memory, so that it is read here.  Every worker must
 * call it equally often.  It acts only in prepare() and in the first cycle, which are not timed.
 */
void stop_for_reading(struct worker *w);

static inline void at_fullest(struct worker *w)
{
	if (__builtin_expect(w->verifying, 0))
		stop_for_reading(w);
}

/* Further metrics.  account() sums up, to give an amount per operation; gauge() sets a value. */
void account(const struct worker *w, const char *metric, double amount, const char *unit);
void gauge(const char *metric, double value, const char *unit);
void own_figure(double value, const char *unit); /* replaces the rate */
double pick_figure(const char *output, const char *pattern, const char *unit);
int kept_output(void); /* with FOREIGN_PROGRAM: a file whose end is stored with the trial */

/* Memory as the point asks for it: its page size and alignment. */
void *map_anonymous(size_t len, int flags);
void *map_file(int fd, size_t len, int prot, int flags);
int anonymous_flags(void);			     /* for a workload's own mmap() */
void *map_shared_state(size_t len);		     /* plain, for the workload's own bookkeeping */
void *reserve_aligned(size_t len, size_t alignment); /* PROT_NONE, to map over */
int open_sparse_file(size_t len);	/* unlinked; on hugetlbfs if the point asks for that */
int open_filled_file(size_t len);	/* all ones; in large folios unless --pages base */
long huge_pool_count(const char *name); /* free_hugepages, resv_hugepages, ... */
/* An empty file on a tmpfs or ramfs of its own.  The options, if any: name, value, ..., NULL. */
int open_on_new_mount(const char *type, const char *const *options);

static inline size_t page_step(void)
{
	return point.pages == PAGES_HUGETLB ? point.huge_size : base_page;
}

static inline void write_pages(char *start, size_t len)
{
	for (size_t at = 0, step = page_step(); at < len; at += step)
		((volatile char *)start)[at] = 1;
}

/* The same, each page being an operation. */
static inline void write_each_page(struct worker *w, char *start, size_t len)
{
	const bool timing = w->timing_ops;
	uint64_t pages = 0;

	for (size_t at = 0, step = page_step(); at < len; at += step, pages++) {
		((volatile char *)start)[at] = 1;
		if (__builtin_expect(timing, 0))
			record_latency(w, lap_ns(w));
	}
	w->ops += pages;
}

static inline uint64_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005 + 1442695040888963407;
	return *state >> 24;
}

void pin_task(unsigned int task); /* with OWN_TASKS: move the caller to that task's CPU */
void confine_to_tasks(void);	  /* or to the CPUs of all of them */
/* The nth allowed node, wrapping round.  If they can, the first two have CPUs, in two sockets. */
int memory_node(unsigned int nth);
int far_node(unsigned int task);       /* of those two, the one away from the task's CPU */
void take_memory_from(int node);       /* and from no other, if the kernel has NUMA */
int node_of_page(const void *address); /* negative if none is mapped there */
long faults_so_far(void);	       /* of the calling thread */
long count_mappings(void);
const char *trial_cgroup(void); /* its folder; "" unless the trial has one of its own */
long number_in_file(const char *path, const char *key); /* the number after `key`; or 0 */
/* For the block in `needs`.  It uses SIGALRM, and reports a kernel page in a movable block. */
void set_block_state(const char *block, const char *state);

/* These check that the intended path ran.  Given a worker, only in its first cycle. */
void verify_pages(const struct worker *w, const void *start, size_t len);
void verify_shared_tables(char *start); /* of a shared hugetlb mapping of point.size */

#endif
