// SPDX-License-Identifier: GPL-2.0-only
/* Each task maps memory and unmaps it untouched: the search for a gap, and the tree of VMAs. */
#include "lib/workload.h"

PARAM_CHOICE(backing, "anonymous, or one file that all tasks map", ANON, SHARED_FILE);
PARAM_NUMBER(vmas, 0, 0, 1 << 24,
	     "other mappings in the address space, with gaps too small to use");

static int file;

static void setup(void)
{
	char *crowd = reserve_aligned((2 * vmas + 1) * base_page, base_page);

	for (long i = 0; i < vmas; i++)
		SYS(munmap(crowd + (2 * i + 1) * base_page, base_page));
	file = backing == ANON ? -1 : open_sparse_file(point.size);
	gauge("mappings", count_mappings(), "count");
}

static void cycle(struct worker *w)
{
	const int flags = backing == ANON ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE :
					    MAP_SHARED;

	SYS(munmap(map_file(file, point.size, PROT_READ | PROT_WRITE, flags), point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->mappings = vmas;
	needs->disk = backing == ANON ? 0 : base_page;
}

WORKLOAD({
	.summary = "memory is mapped and unmapped, untouched",
	.op = "pair",
	.tasks = "workers",
	.size = "each mapping",
	.commits = "the maple tree, before it was merged",
	.version = 1,
	.defaults = "size=128M mode=process,thread",
	.full = "tasks=1,max"
		"| tasks=1 mode=process explain"
		"| tasks=1 mode=process size=8K vmas=10000"
		"| tasks=1,max mode=process backing=shared_file",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
