// SPDX-License-Identifier: GPL-2.0-only
/*
 * Processes map one shared hugetlb file, fault every page and unmap it.
 *
 * Report: "[RFC PATCH 0/5] hugetlb: Change huge pmd sharing", linux-mm, April
 * 2022.  Since c0d0381ade79 each fault took i_mmap_rwsem for reading, and so
 * slept behind every munmap(), which takes it for writing.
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
}

WORKLOAD(.summary = "processes map a shared hugetlb file, fault every page and unmap it",
	 .op = "loop", .tasks = "processes", .size = "the shared file", .commits = "c0d0381ade79",
	 .version = 1, .flags = PROCESSES_ONLY | ONLY_HUGETLB,
	 .defaults = "tasks=8 size=2G pin=none", .stress = "explain",
	 .full = "tasks=1 size=1G | explain", .needs = declare_needs, .setup = setup,
	 .cycle = cycle, )
