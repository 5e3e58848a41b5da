// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task takes write access away from a populated range, and gives it back.
 * cac1db8c3aad batched this for large folios, and slowed base pages from 400 KiB on.
 */
#include "lib/workload.h"
#include "bench/sweeps.h"

PARAM_CHOICE(range, "all of the mapping, or all but its ends, which splits and merges it", WHOLE,
	     INNER);
PARAM_CHOICE(map, "the anonymous memory is private, or shared", PRIVATE, SHARED);
PARAM_FLAG(writes, no, "every page is written after each toggle");

static __thread char *memory;

static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size, map == SHARED ? MAP_SHARED : MAP_PRIVATE);
	write_pages(memory, point.size);
	at_fullest(w);
	verify_pages(w, memory, point.size);
}

static void cycle(struct worker *w)
{
	const size_t end = range == INNER ? page_step() : 0;
	const long before = w->verifying ? count_mappings() : 0;

	SYS(mprotect(memory + end, point.size - 2 * end, PROT_READ));
	if (w->verifying)
		gauge("mappings_split_off", count_mappings() - before, "count");
	SYS(mprotect(memory + end, point.size - 2 * end, PROT_READ | PROT_WRITE));
	if (writes)
		write_pages(memory, point.size);
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	if (range == INNER && point.size < 3 * page_step())
		needs->unfit = "range=inner needs three pages; raise --size";
}

WORKLOAD({
	.summary = "a populated range is made read-only and writable again",
	.op = "toggle",
	.size = "each worker's mapping",
	.commits = "cac1db8c3aad",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=4632K pages=base,default",
	.stress = STRESS_MPROTECT,
	.full = FULL_MPROTECT,
	.footprint = "tasks=1 size=64K pages=base range=inner",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
