// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task forks, executes a tiny program and waits for it: all the fixed costs
 * of an address space.  f1a7941243c1 added per-CPU counters to each.
 */
#include "lib/workload.h"

PARAM_TEXT(program, "/bin/true", "the program, which gets no arguments");

static void cycle(struct worker *w)
{
	const pid_t child = SYS(fork());

	if (!child)
		SYS(execve(program, (char *const[]){ (char *)program, NULL },
			   (char *const[]){ NULL }));
	reap(child, NULL);
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->processes = point.tasks;
}

WORKLOAD({
	.summary = "fork, exec and exit of a tiny program",
	.op = "exec",
	.tasks = "parents",
	.commits = "f1a7941243c1",
	.version = 1,
	.flags = PROCESSES_ONLY,
	.full = "tasks=1,max | tasks=1 explain | tasks=1 cgroup=4",
	.footprint = "tasks=1",
	.needs = declare_needs,
	.cycle = cycle,
})
