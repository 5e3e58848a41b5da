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
	address = reserve_aligned(point.size, pmd_table_span());
	SYS(mmap(address, point.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0));
	/* The lock is taken whether or not a table is shared. */
	if (point.tasks > 1 && point.size >= 2 * pmd_table_span())
		verify_shared_tables(address);
	map_and_touch();
	verify_pages(NULL, address, point.size);
	/* Keep the range from others, but leave no table for the workers to share. */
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

/* A place that was never seen has no metric.  Without root, wchan names no caller. */
static double seen(const char *metric)
{
	return measured(metric) > 0 ? measured(metric) : 0;
}

/* Sleeps alone do not tell: faults on the same page also sleep, on the fault mutex. */
static enum diagnosis diagnose(char *why, size_t len)
{
	const double waits = seen("lock_waits.rwsem read in hugetlb_fault");
	const double asleep = seen("asleep.rwsem read in hugetlb_fault") + seen("asleep.rwsem read");
	const double samples = seen("sleep_samples");
	const bool traced = measured("lock_events_lost") >= 0;

	if (traced)
		snprintf(why, len, "%.2f waits for an rwsem in hugetlb_fault per loop", waits);
	else
		snprintf(why, len, "%.1f%% of %.0f samples found a fault asleep on an rwsem", asleep,
			 samples);
	snprintf(why + strlen(why), len - strlen(why),
		 ", with %.2f sleeps per loop; none is predicted unless affected", measured("sleeps"));
	if (traced ? waits > 0.1 : asleep * samples / 100 > 2.5)
		return AFFECTED;
	return !waits && !asleep && measured("operations") >= 20 && (traced || samples >= 100) ?
		       NOT_AFFECTED :
		       CANNOT_TELL;
}

WORKLOAD({
	.summary = "processes map a shared hugetlb file, fault every page and unmap it",
	.op = "loop",
	.tasks = "processes",
	.size = "the shared file",
	.commits = "c0d0381ade79",
	.version = 1,
	.flags = PROCESSES_ONLY | ONLY_HUGETLB,
	.defaults = "tasks=8 size=2G pin=none align=off",
	.check = "size=256M explain",
	.stress = "explain",
	.full = "tasks=1 size=128M | explain",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
	.diagnose = diagnose,
	.fixed = "Linux 6.1",
})
