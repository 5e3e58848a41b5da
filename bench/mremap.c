// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task moves a populated range to another address and back.
 * f822a9a81a31 batched the moving of PTEs, at a cost to base pages.
 */
#include "lib/workload.h"
#include "bench/sweeps.h"

PARAM_CHOICE(moves, "single PTEs, as the ranges are aligned differently, or whole tables", PTES,
	     TABLES);

static char *here, *there;

static void prepare(struct worker *w)
{
	const size_t shift = moves == PTES ? page_step() : 0;

	here = reserve_aligned(point.size, page_table_span());
	there = (char *)reserve_aligned(point.size + shift, page_table_span()) + shift;
	SYS(mremap(map_anonymous(point.size, MAP_PRIVATE), point.size, point.size,
		   MREMAP_MAYMOVE | MREMAP_FIXED, here));
	write_pages(here, point.size);
	at_fullest(w);
	verify_pages(w, here, point.size);
}

static void cycle(struct worker *w)
{
	char *from = here;

	here = SYS(mremap(from, point.size, point.size, MREMAP_MAYMOVE | MREMAP_FIXED, there));
	there = from;
	if (w->verifying && !here[point.size - page_step()])
		kernel_bug("a page's data did not move with it");
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
}

/* PROCESSES_ONLY, since another thread could map something into the range that a move has left. */
WORKLOAD({
	.summary = "populated pages are moved to another address",
	.op = "move",
	.tasks = "processes",
	.size = "each one's mapping",
	.commits = "f822a9a81a31",
	.version = 1,
	.flags = PROCESSES_ONLY | TAKES_THP,
	.defaults = "size=4632K pages=base,default",
	.stress = STRESS_MREMAP,
	.full = "tasks=1,max pages=base"
		"| tasks=1 pages=base explain"
		"| tasks=1 size=16M moves=tables pages=base,thp",
	.footprint = "tasks=1 size=64K pages=base",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
