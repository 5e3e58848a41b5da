// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hugetlb pool grows and shrinks, which bd225530a4c7 made far slower.
 * Reserving a mapping takes surplus pages and unmapping frees them: the same
 * work per page as writing nr_hugepages, without leaving a pool if we are killed.
 */
#include "lib/workload.h"

static void cycle(struct worker *w)
{
	const long before = w->verifying ? huge_pool_count("surplus_hugepages") : 0;
	char *memory = map_anonymous(point.size, MAP_PRIVATE);

	if (w->verifying)
		gauge("pool_grew_by", huge_pool_count("surplus_hugepages") - before, "pages");
	SYS(munmap(memory, point.size));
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
	.tasks = "workers",
	.size = "what each adds to the pool",
	.commits = "bd225530a4c7",
	.version = 1,
	.flags = ONLY_HUGETLB,
	.defaults = "tasks=1 size=32M",
	.full = "explain",
	.needs = declare_needs,
	.cycle = cycle,
})
