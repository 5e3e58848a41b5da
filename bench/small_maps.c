// SPDX-License-Identifier: GPL-2.0-only
/* Each task makes many small mappings, whose cost is the kernel's structures for each. */
#include "lib/workload.h"

PARAM_NUMBER(maps, 4000, 1, 1 << 24, "mappings of each task");
PARAM_FLAG(written, no, "each is written, and so gets an anon_vma");

static void cycle(struct worker *w)
{
	/* A page is left free after each, or they would merge. */
	const size_t step = point.size + base_page;
	char *start = reserve_aligned(maps * step, page_table_span());

	for (char *at = start; at < start + maps * step; at += step) {
		SYS(mprotect(at, point.size, PROT_READ | PROT_WRITE));
		SYS(munmap(at + point.size, base_page));
		if (written)
			*(volatile char *)at = 1;
		op_done(w);
	}
	at_fullest(w);
	SYS(munmap(start, maps * step));
}

static void declare_needs(struct needs *needs)
{
	needs->each = maps * (written ? point.size : 0);
	needs->overhead = maps * KIB * point.tasks;
	needs->mappings = maps;
}

/* PROCESSES_ONLY, since another thread could map something into the free pages. */
WORKLOAD({
	.summary = "many small mappings are made, and kept until all are there",
	.op = "mapping",
	.tasks = "processes",
	.size = "each mapping",
	.version = 1,
	.flags = PROCESSES_ONLY,
	.defaults = "tasks=1 size=4K",
	.footprint = "written=no,yes",
	.needs = declare_needs,
	.cycle = cycle,
})
