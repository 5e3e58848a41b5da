// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory cgroups come and go, as those of containers and cron jobs do.  Each leaves a page in the
 * cache of a file, and the kernel may keep the whole dead cgroup for that page.
 */
#include <limits.h>
#include <sys/stat.h>

#include "lib/workload.h"

PARAM_NUMBER(count, 100, 1, 60000,
	     "cgroups that each task goes through before it empties its file");

static int file;
static char own[PATH_MAX];

static void prepare(struct worker *w)
{
	snprintf(own, sizeof(own), "%s.%u", trial_cgroup(), w->id);
	if (geteuid())
		skip("makes cgroups, which needs root");
	rmdir(own); /* a trial that failed may have left it */
	file = SYS(memfd_create("cache", 0));
}

static void enter(const char *cgroup)
{
	const int folder = SYS(open(cgroup, O_PATH));
	const int procs = SYS(openat(folder, "cgroup.procs", O_WRONLY));

	SYS(write(procs, "0", 1));
	close(procs);
	close(folder);
}

static void cycle(struct worker *w)
{
	for (long i = 0; i < count; i++) {
		SYS(mkdir(own, 0755));
		enter(own);
		SYS(pwrite(file, "", 1, i * (off_t)base_page));
		enter(trial_cgroup());
		SYS(rmdir(own));
		op_done(w);
	}
	at_fullest(w);
	SYS(ftruncate(file, 0));
}

static void declare_needs(struct needs *needs)
{
	needs->makes_cgroups = true;
	needs->each = count * 256 * KIB;
}

WORKLOAD({
	.summary = "memory cgroups are made and removed, and each leaves a page in the cache",
	.op = "cgroup",
	.tasks = "processes",
	.version = 1,
	.flags = PROCESSES_ONLY,
	.defaults = "tasks=1",
	.footprint = "",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
