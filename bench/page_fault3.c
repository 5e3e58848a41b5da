// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task maps a sparse, unlinked file of its own, writes a byte to every page, and unmaps it.
 * It maps the file shared. With large folios one fault serves many touches, so both are reported.
 */
#include "lib/workload.h"

static __thread int file;

/* One pass fills the page cache and the next activates it, but warm-up may be a single cycle. */
static void prepare(struct worker *w)
{
	file = open_sparse_file(point.size);

	char *memory = map_file(file, point.size, PROT_READ | PROT_WRITE, MAP_SHARED);

	write_pages(memory, point.size);
	SYS(munmap(memory, point.size));
}

static void cycle(struct worker *w)
{
	char *memory = map_file(file, point.size, PROT_READ | PROT_WRITE, MAP_SHARED);

	write_each_page(w, memory, point.size);
	verify_pages(w, memory, point.size);
	SYS(munmap(memory, point.size));
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->disk = needs->dirty = point.tasks * point.size;
}

WORKLOAD({
	.summary = "write faults on a shared mapping of a file",
	.op = "touch",
	.tasks = "workers",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=128M mode=process,thread",
	.stress =
		"tasks=auto"
		"| tasks=max mode=process profile"
		"| tasks=1 mode=process pages=base size=64K,512K,4632K,32M"
		"| tasks=cores mode=process pages=base size=512K"
		"| tasks=1,node,cores mode=process pages=base size=4632K numa=local,remote,interleave"
		"| tasks=1 mode=process pages=thp files=shmem size=2M,8M,32M,64M"
		"| extra tasks=1,node,cores mode=process pages=base size=64K,512K,4632K,32M"
		"  numa=local,remote,interleave"
		"| extra tasks=auto pages=base size=4632K"
		"| extra tasks=cores mode=process pages=thp files=shmem size=2M,8M,32M,64M",
	.full = "tasks=1,max mode=process size=32M explain | tasks=max mode=thread size=32M"
		"| tasks=1 mode=process size=32M pages=thp files=shmem",
	.sharing = "size=4M",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
