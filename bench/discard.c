// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task touches address space and discards it with MADV_DONTNEED, as jemalloc and tcmalloc do.
 * Before 6375e95f381e the empty page tables stayed until it was unmapped.
 */
#include "lib/workload.h"

static void cycle(struct worker *w)
{
	const size_t span = page_table_span();
	char *start = reserve_aligned(point.size, span);

	SYS(mprotect(start, point.size, PROT_READ | PROT_WRITE));
	for (char *at = start; at + span <= start + point.size; at += span) {
		*(volatile char *)at = 1;
		SYS(madvise(at, span, MADV_DONTNEED));
		op_done(w);
	}
	at_fullest(w);
	SYS(munmap(start, point.size));
}

static void declare_needs(struct needs *needs)
{
	needs->overhead = (page_table_span() + point.size / page_table_span() * base_page) *
			  point.tasks;
	if (point.size < page_table_span())
		needs->unfit = "the size is less than one page table maps; raise --size";
}

WORKLOAD({
	.summary = "address space is touched and discarded, a page table's worth at a time",
	.op = "stretch",
	.size = "each worker's address space",
	.version = 1,
	.defaults = "tasks=1 size=4000M pages=base",
	.stress = "size=1G",
	.footprint = "",
	.needs = declare_needs,
	.cycle = cycle,
})
