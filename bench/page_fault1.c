// SPDX-License-Identifier: GPL-2.0-only
/* Each task maps private anonymous memory, writes a byte to every page, and unmaps it. */
#include "lib/workload.h"
#include "bench/sweeps.h"

static void cycle(struct worker *w)
{
	char *memory = map_anonymous(point.size, MAP_PRIVATE);

	write_each_page(w, memory, point.size);
	at_fullest(w);
	verify_pages(w, memory, point.size);
	SYS(munmap(memory, point.size));
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
}

WORKLOAD({
	.summary = "write faults on private anonymous memory",
	.op = "touch",
	.size = "each worker's mapping",
	.commits = "8d59d2214c23 (with cgroup=)",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	/* First will-it-scale's own points, then one on base pages whatever THP's setting is. */
	.defaults = "size=128M mode=process,thread | tasks=1 mode=process pages=base",
	.stress = STRESS_PAGE_FAULT1,
	.full = FULL_PAGE_FAULT1,
	/* Without the alignment, two threads' mappings would merge into one VMA. */
	.sharing = "size=4M align=table | size=4K align=table mode=process",
	.footprint = "tasks=1 mode=process size=8M pages=base",
	.needs = declare_needs,
	.cycle = cycle,
})
