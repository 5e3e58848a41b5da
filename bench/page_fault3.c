// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task maps a sparse, unlinked file of its own, writes a byte to every page, and unmaps it.
 * It maps the file shared. With large folios one fault serves many touches, so both are reported.
 */
#include "lib/workload.h"
#include "bench/sweeps.h"

static __thread int file;

/* The first pass fills the page cache and the second activates it.  Warm-up may have only one. */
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
	at_fullest(w);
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
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=128M mode=process,thread",
	.stress = STRESS_FILE_FAULTS,
	.full = "tasks=1,max mode=process size=32M explain | tasks=max mode=thread size=32M"
		"| tasks=1 mode=process size=32M pages=thp files=shmem",
	.sharing = "size=4M",
	.footprint = "tasks=1 mode=process size=8M pages=base",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
