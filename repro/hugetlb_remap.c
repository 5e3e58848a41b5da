// SPDX-License-Identifier: GPL-2.0-only
/*
 * Processes map one shared hugetlb file, fault every page and unmap it.
 *
 * Report: "[RFC PATCH 0/5] hugetlb: Change huge pmd sharing", linux-mm, April
 * 2022.  Since c0d0381ade79 each fault took i_mmap_rwsem for reading, and so
 * slept behind every munmap(), which takes it for writing.
 *
 * By default the range is off a PMD table's boundary, as mmap() usually leaves
 * it.  With align=table every table is shared, and most touches do not fault.
 */
#include "lib/workload.h"

/* On two CPUs the lock only costs time with so many tasks that one is nearly always in munmap(). */
#define CROWDED "tasks=32 size=256M explain"

static int file;
static char *address; /* page tables are shared only in ranges aligned alike */

static void map_and_touch(void)
{
	SYS(mmap(address, point.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0));
	write_pages(address, point.size);
}

static void setup(void)
{
	file = open_sparse_file(point.size);
	address = reserve_aligned(point.size, can_share_tables() ? pmd_table_span() : page_step());
	SYS(mmap(address, point.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0));
	/* The lock is taken whether or not a table is shared. */
	if (can_share_tables() && point.tasks > 1 && point.size >= 2 * pmd_table_span())
		verify_shared_tables(address);
	map_and_touch();
	verify_pages(NULL, address, point.size);
	/* Keep the range reserved, but leave no page table for the workers to share. */
	SYS(mmap(address, point.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

static void cycle(struct worker *w)
{
	map_and_touch();
	SYS(munmap(address, point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->shared = point.size;
	needs->cpus = MIN(point.tasks, 2);
}

/* Sleeps alone do not tell: faults on the same page also sleep, on the fault mutex. */
static enum diagnosis diagnose(char *why, size_t len)
{
	const int min_loops = 20;
	const double counted = measured("lock_sleeps.rwsem read in hugetlb_fault");
	const double on_rwsem = counted > 0 ? counted : 0; /* NAN if there was no such sleep */

	if (!(measured("switch_samples") > 0)) {
		snprintf(why, len, "this kernel gives no stacks to see where tasks sleep");
		return CANNOT_TELL;
	}
	if (!on_rwsem && (measured("switch_samples_lost") || measured("operations") < min_loops)) {
		snprintf(
			why, len,
			"no sleep on the rwsem in %.0f loops, with %.0f samples lost; it takes %d loops (--time) and none lost",
			measured("operations"), measured("switch_samples_lost"), min_loops);
		return CANNOT_TELL;
	}
	snprintf(
		why, len,
		"%.2f of %.2f sleeps per loop are on an rwsem in hugetlb_fault; none is predicted unless affected",
		on_rwsem, measured("sleeps"));
	return on_rwsem > 0.1 ? AFFECTED : on_rwsem ? CANNOT_TELL : NOT_AFFECTED;
}

WORKLOAD({
	.summary = "processes map a shared hugetlb file, fault every page and unmap it",
	.op = "loop",
	.tasks = "processes",
	.size = "the shared file",
	.commits = "c0d0381ade79",
	.version = 1,
	.flags = PROCESSES_ONLY | ONLY_HUGETLB,
	.defaults = "tasks=8 size=2G pin=none align=off | " CROWDED,
	.check = "size=256M explain",
	.stress = "tasks=1,8,32,cores size=256M | explain | " CROWDED,
	.full = "tasks=1 size=128M | explain",
	.sharing = "size=128M pin=cores",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
	.diagnose = diagnose,
	.fixed = "Linux 6.1",
})
