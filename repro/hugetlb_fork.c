// SPDX-License-Identifier: GPL-2.0-only
/*
 * Children of a process with a huge, shared hugetlb mapping touch a few pages
 * and exit.  Each drops about a hundred shared PMD tables on its way out.
 *
 * Report: "Bug: Performance regression in 1013af4f585f: mm/hugetlb: fix
 * huge_pmd_unshare() vs GUP-fast race", linux-mm, August 2025.  That commit
 * sent an IPI to every other CPU for each table; 8ce720d5bd91 fixed it.
 */
#include <sys/resource.h>

#include "lib/workload.h"

PARAM_NUMBER(touches, 100, 1, 1 << 24, "random huge pages that each child touches");
PARAM_CHOICE(touch, "how it touches them", READ, WRITE);
PARAM_CHOICE(pattern, "which pages the children pick", SAME, DIFFERENT);
PARAM_CHOICE(parent, "whether it touches them first, so that tables are always shared", FIRST,
	     IDLE);
PARAM_NUMBER(alive, 0, 0, 1 << 22, "children held until this many exist; 0: each exits when done");
PARAM_FLAG(reserve, no, "reserve the whole mapping, instead of MAP_NORESERVE");

static volatile char *memory;
static struct child {
	pid_t pid;
	uint64_t fork_ns, touch_ns, cpu_ns;
} * children;

static void touch_pages(unsigned int child)
{
	uint64_t seed = pattern == SAME ? 0 : child;

	for (long i = 0; i < touches; i++) {
		const size_t at = next_random(&seed) % (point.size / page_step()) * page_step();

		if (touch == WRITE)
			memory[at] = 1;
		else
			(void)memory[at];
	}
}

static void setup(void)
{
	memory = reserve_aligned(point.size, pmd_table_span());
	SYS(mmap((void *)memory, point.size, PROT_READ | PROT_WRITE,
		 MAP_FIXED | MAP_SHARED | anonymous_flags() | (reserve ? 0 : MAP_NORESERVE), -1,
		 0));
	children = map_shared_state(point.tasks * sizeof(*children));
	verify_shared_tables((char *)memory);
	for (unsigned int i = 0; parent == FIRST && i < (pattern == SAME ? 1 : point.tasks); i++)
		touch_pages(i);
	verify_pages(NULL, (char *)memory, point.size);
}

static void run_child(unsigned int i, const int *hold)
{
	pin_task(i);

	const uint64_t start = now_ns();

	touch_pages(i);
	children[i].touch_ns = now_ns() - start;
	if (alive > 1) {
		close(hold[1]);
		SYS(read(hold[0], &(char){ 0 }, 1));
	}
	children[i].cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	_exit(0);
}

/* A child cannot time its own exit.  So take its total CPU time, less the last that it read. */
static void collect(struct worker *w, const struct child *child)
{
	struct rusage use;

	reap(child->pid, &use);

	const double cpu_ns = (use.ru_utime.tv_sec + use.ru_stime.tv_sec) * 1e9 +
			      (use.ru_utime.tv_usec + use.ru_stime.tv_usec) * 1e3;
	const double exit_ns = MAX(cpu_ns - child->cpu_ns, 0);

	account(w, "touch_time", child->touch_ns, "ns");
	account(w, "exit_time", exit_ns, "ns");
	op_took(w, child->fork_ns + child->touch_ns + (uint64_t)exit_ns);
}

static void cycle(struct worker *w)
{
	const unsigned int count = w->warming ? MIN(point.tasks, 20) : point.tasks;
	int hold[2];

	confine_to_tasks();
	for (unsigned int forked = 0, reaped = 0; reaped < count;) {
		SYS(pipe(hold));
		for (; forked < count && (!alive || forked - reaped < alive); forked++) {
			const uint64_t start = now_ns();
			const pid_t pid = SYS(fork());

			if (!pid)
				run_child(forked, hold);
			children[forked].fork_ns = now_ns() - start;
			children[forked].pid = pid;
			account(w, "fork_time", children[forked].fork_ns, "ns");
		}
		close(hold[0]);
		close(hold[1]);
		while (reaped < forked)
			collect(w, &children[reaped++]);
	}
}

static void declare_needs(struct needs *needs)
{
	const size_t pages = MAX(touches * (pattern == SAME ? 1 : point.tasks), 2);

	needs->shared = reserve ? point.size : MIN(point.size, pages * page_step());
	needs->processes = alive ? MIN(alive, point.tasks) : point.tasks;
	needs->overhead = (alive ? needs->processes : 1) * 2 * touches * base_page;
	if (!can_share_tables())
		needs->unfit =
			"is about shared page tables, which kernels with 64K pages do not have";
}

static enum diagnosis diagnose(char *why, size_t len)
{
	const double ipis = measured("ipi_call"), spans = (double)point.size / pmd_table_span();
	const long others = sysconf(_SC_NPROCESSORS_ONLN) - 1;
	double tables = 0;

	/* The expected number of distinct tables that the touches fall in. */
	for (long i = 0; i < touches; i++)
		tables += 1 - tables / spans;
	if (!others || measured("tables_shared") != 1 || !(ipis >= 0)) {
		snprintf(why, len, "%s",
			 !others   ? "with one CPU there is no other to interrupt" :
			 ipis >= 0 ? "page tables are not shared here" :
				     "/proc/interrupts has no function-call row");
		return CANNOT_TELL;
	}

	const double predicted = tables * others, ratio = ipis / predicted;

	snprintf(
		why, len,
		"%.1f IPIs per child measured; %.0f predicted if affected (%.0f tables x %ld other CPUs)",
		ipis, predicted, tables, others);
	/* With one other CPU there may be fewer: it needs no IPI while its idle loop is polling. */
	if (ratio > (others == 1 ? 0.25 : 0.6) && ratio < 1.5)
		return AFFECTED;
	return ratio < 0.2 ? NOT_AFFECTED : CANNOT_TELL;
}

WORKLOAD({
	.summary = "children of a process with a shared hugetlb mapping touch it and exit",
	.op = "child",
	.tasks = "children",
	.size = "the whole mapping",
	.commits = "1013af4f585f",
	.version = 1,
	.flags = PROCESSES_ONLY | OWN_TASKS | TIMES_OPS | ONLY_HUGETLB,
	.defaults = "tasks=20,200,1000 size=1200G pin=none",
	.stress = "tasks=20,200,1000 | tasks=200 explain | tasks=200 size=2G,64G",
	.full = "tasks=1,200,1000 | tasks=200 explain",
	.check = "tasks=100 alive=1",
	.sharing = "tasks=20",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
	.diagnose = diagnose,
	.fixed = "Linux 6.19 by 8ce720d5bd91, and in stable releases such as 6.12.74",
})
