// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of the first worker's own memory, in a timed run.  Unlike the machine's, it does not
 * depend on what else a host is doing.  It is read in warm-up, to leave the window alone.
 */
#include "harness/probe/probe.h"

struct task_memory {
	long anonymous, page_tables; /* KiB; 0 until they are read */
};

static bool applies(const struct plan *plan, enum pass pass)
{
	return pass == PASS_TIME && !plan->measure->headline->is_count;
}

/* The RSS in `status` may be off by a batch for each CPU, so the pages are counted by a walk. */
static void read_own(void *state, struct trial *trial)
{
	struct task_memory *task = state;
	const char *pages = read_file(format("/proc/%d/smaps_rollup", trial->worker));
	const char *status = read_file(format("/proc/%d/status", trial->worker));

	task->anonymous = MAX(task->anonymous, number_after(pages, "Anonymous:"));
	task->page_tables = MAX(task->page_tables, number_after(status, "VmPTE:"));
}

static void add_own(void *state, struct trial *trial)
{
	const struct task_memory *task = state;

	if (task->anonymous)
		add_metric(&trial->metrics, "task_rss", (double)task->anonymous * KIB, "bytes");
	if (task->page_tables)
		add_metric(&trial->metrics, "task_page_tables", (double)task->page_tables * KIB,
			   "bytes");
}

static const struct probe task_memory = {
	.applies = applies,
	.state_size = sizeof(struct task_memory),
	.on = { [AT_FULLEST] = read_own, [TRIAL_ENDED] = add_own },
};
REGISTER(probes, 33, task_memory);
