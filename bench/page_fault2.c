// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task maps a sparse, unlinked file of its own, writes a byte to every page, and unmaps it.
 * It maps the file privately, so that every write copies a page.
 */
#include "lib/workload.h"
#include "bench/sweeps.h"

static __thread int file;

static void prepare(struct worker *w)
{
	file = open_sparse_file(point.size);
}

/* A private copy is always a base page, so --pages thp is checked on the file's own pages. */
static void verify_file(struct worker *w)
{
	char *source = map_file(file, point.size, PROT_READ, MAP_SHARED);

	for (size_t at = 0; at < point.size; at += base_page)
		(void)((volatile char *)source)[at];
	verify_pages(w, source, point.size);
	SYS(munmap(source, point.size));
}

static void cycle(struct worker *w)
{
	char *memory = map_file(file, point.size, PROT_READ | PROT_WRITE, MAP_PRIVATE);

	write_each_page(w, memory, point.size);
	at_fullest(w);
	verify_pages(w, memory, point.size);
	SYS(munmap(memory, point.size));
	if (w->verifying && point.pages == PAGES_THP)
		verify_file(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size; /* the page cache, and the copy */
	needs->disk = point.tasks * point.size;
}

WORKLOAD({
	.summary = "write faults on a private mapping of a file",
	.op = "touch",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=128M mode=process,thread",
	.stress = STRESS_FILE_FAULTS,
	.full = "tasks=1,max mode=process size=32M explain | tasks=max mode=thread size=32M",
	.sharing = "size=4M",
	.footprint = "tasks=1 mode=process size=8M pages=base",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
