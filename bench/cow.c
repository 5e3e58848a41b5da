// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task writes to every page that it shares with a child; the fork is not timed.
 * bd225530a4c7 slowed this for hugetlb pages, while system time went down.
 */
#include <signal.h>

#include "lib/workload.h"
#include "bench/sweeps.h"

PARAM_CHOICE(child, "still alive, so pages are copied, or gone, so they are reused", ALIVE, GONE);
PARAM_FLAG(fresh, no,
	   "map the memory anew for each fork; otherwise only the first fork finds whole THPs");

static char *memory;
static pid_t sharer;

static void share_with_child(struct worker *w)
{
	static int hold[2];

	if (sharer) {
		close(hold[1]);
		reap(sharer, NULL);
	}
	SYS(pipe(hold));
	sharer = SYS(fork());
	if (!sharer) {
		close(hold[1]);
		_exit(child == ALIVE && read(hold[0], &(char){ 0 }, 1));
	}
	close(hold[0]);
	if (child == GONE)
		SYS(waitid(P_PID, sharer, &(siginfo_t){ 0 }, WEXITED | WNOWAIT));
}

static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size, MAP_PRIVATE);
	write_pages(memory, point.size);
	verify_pages(w, memory, point.size);
	share_with_child(w);
}

static void reset(struct worker *w)
{
	if (fresh)
		SYS(munmap(memory, point.size));
	(fresh ? prepare : share_with_child)(w);
}

static void cycle(struct worker *w)
{
	write_each_page(w, memory, point.size);
	at_fullest(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size;
	needs->processes = point.tasks;
}

WORKLOAD({
	.summary = "copy-on-write faults after a fork",
	.op = "touch",
	.tasks = "parents",
	.size = "each parent's mapping",
	.commits = "bd225530a4c7 (with --pages 2M)",
	.version = 1,
	.flags = PROCESSES_ONLY | TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=16M pages=base,default",
	.stress = STRESS_COW,
	.full = "tasks=1,max pages=base"
		"| tasks=1 pages=base explain"
		"| tasks=1 pages=base child=gone"
		"| tasks=1 pages=thp fresh=yes | tasks=1 pages=2M",
	.footprint = "tasks=1 size=4M pages=base",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
