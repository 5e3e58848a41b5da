// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hugetlb pool grows and shrinks, which bd225530a4c7 made far slower.
 * Reserving a mapping takes surplus pages and unmapping frees them: the same
 * work per page as writing nr_hugepages, without leaving a pool if we are killed.
 */
#include "lib/workload.h"

static void setup(void)
{
	const long before = huge_pool_count("surplus_hugepages");
	char *memory = map_anonymous(point.size, MAP_PRIVATE);
	const long grown = huge_pool_count("surplus_hugepages") - before;

	gauge("pool_grew_by", grown, "pages");
	if (grown < (long)(point.size / page_step()))
		skip("the hugetlb pool has free pages, so it grew by only %ld; shrink it first",
		     grown);
	SYS(munmap(memory, point.size));
}

static void cycle(struct worker *w)
{
	SYS(munmap(map_anonymous(point.size, MAP_PRIVATE), point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->surplus_huge = point.size * point.tasks;
	if (point.huge_size > page_table_span())
		needs->unfit = "gigantic pages cannot be surplus; use --pages 2M";
}

WORKLOAD({
	.summary = "the hugetlb pool grows and shrinks",
	.op = "resize",
	.size = "what each adds to the pool",
	.commits = "bd225530a4c7",
	.version = 1,
	.flags = ONLY_HUGETLB,
	.defaults = "tasks=1 size=32M",
	.full = "explain",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
