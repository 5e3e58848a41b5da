// SPDX-License-Identifier: GPL-2.0-only
/* Each task maps private anonymous memory, writes a byte to every page, and unmaps it. */
#include "lib/workload.h"

static void cycle(struct worker *w)
{
	char *memory = map_anonymous(point.size, MAP_PRIVATE);

	write_each_page(w, memory, point.size);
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
	.tasks = "workers",
	.size = "each worker's mapping",
	.commits = "8d59d2214c23 (with cgroup=)",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	/* As will-it-scale has it, and then on base pages whatever THP's setting. */
	.defaults = "size=128M mode=process,thread | tasks=1 mode=process pages=base",
	/* Every two axes are crossed somewhere.  All together would take hours. */
	.stress =
		"tasks=auto"
		"| tasks=max mode=process explain"
		"| tasks=max mode=thread profile"
		"| tasks=1,cores mode=process pages=base size=64K,512K,4632K,32M,128M"
		"| tasks=1 mode=process pages=base size=32M profile"
		"| tasks=1,node,cores mode=process pages=base size=32M numa=local,remote,interleave"
		"| tasks=cores mode=process pages=base size=32M numa=remote profile"
		"| tasks=cores mode=process pages=base size=512K numa=remote,interleave"
		"| tasks=1 mode=process pages=thp size=2M,8M,32M,128M"
		"| tasks=cores mode=process pages=thp size=32M numa=local,remote,interleave"
		"| tasks=cores mode=thread pages=base size=512K numa=local,remote,interleave"
		"| tasks=node mode=thread pages=thp size=8M pin=spread"
		"| extra tasks=auto mode=process pages=base size=64K,512K,4632K,32M"
		"  numa=local,remote,interleave"
		"| extra tasks=1,cores pages=base size=4K..256M"
		"| extra tasks=1,node,cores pages=thp size=2M,8M,32M,128M"
		"| extra tasks=node pages=base size=32M pin=spread,compact,none",
	.full = "tasks=1,max size=32M pages=base explain"
		"| tasks=1 mode=process size=4K,32M"
		"| tasks=1 mode=process size=4632K pages=base"
		"| tasks=1 mode=process size=32M pages=thp,thp-64K,2M"
		"| tasks=1 mode=process size=32M pages=base numa=remote,interleave"
		"| tasks=1,max mode=process size=32M pages=base cgroup=4"
		"| tasks=max mode=thread size=4632K pages=base pin=none align=off",
	/* Side by side, such small mappings of two threads would merge into one VMA. */
	.sharing = "size=4M align=table",
	.needs = declare_needs,
	.cycle = cycle,
})
