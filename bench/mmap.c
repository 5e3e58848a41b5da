// SPDX-License-Identifier: GPL-2.0-only
/* Each task maps memory and unmaps it untouched: the search for a gap, and the tree of VMAs. */
#include <sys/shm.h>

#include "lib/workload.h"

PARAM_CHOICE(backing, "anonymous, or one file or System V segment that all tasks map", ANON,
	     SHARED_FILE, SYSV);
PARAM_NUMBER(vmas, 0, 0, 1 << 24,
	     "other mappings in the address space, with gaps too small to use");

static int file = -1, segment;

/* The segment is marked for removal at once, so it goes when the trial ends. */
static void create_segment(void)
{
	segment = shmget(IPC_PRIVATE, point.size, SHM_NORESERVE | 0600);
	if (segment < 0)
		skip("shmget: %s; it needs CONFIG_SYSVIPC, and room under kernel.shmmax",
		     strerror(errno));
	shmat(segment, NULL, 0);
	SYS(shmctl(segment, IPC_RMID, NULL));
}

static void setup(void)
{
	char *crowd = reserve_aligned((2 * vmas + 1) * base_page, base_page);

	for (long i = 0; i < vmas; i++)
		SYS(munmap(crowd + (2 * i + 1) * base_page, base_page));
	if (backing == SHARED_FILE)
		file = open_sparse_file(point.size);
	if (backing == SYSV)
		create_segment();
	gauge("mappings", count_mappings(), "count");
}

static void prepare(struct worker *w)
{
	at_fullest(w); /* but for one mapping */
}

static void cycle(struct worker *w)
{
	const int flags = backing == ANON ? MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE :
					    MAP_SHARED;

	if (backing == SYSV)
		SYS(shmdt(SYS(shmat(segment, NULL, 0))));
	else
		SYS(munmap(map_file(file, point.size, PROT_READ | PROT_WRITE, flags), point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->mappings = vmas;
	needs->disk = backing == SHARED_FILE ? base_page : 0;
}

WORKLOAD({
	.summary = "memory is mapped and unmapped, untouched",
	.op = "pair",
	.size = "each mapping",
	.commits = "the maple tree, before it was merged",
	.version = 1,
	.defaults = "size=128M mode=process,thread",
	.full = "tasks=1,max"
		"| tasks=1 mode=process explain"
		"| tasks=1 mode=process size=8K vmas=10000"
		"| tasks=1,max mode=process backing=shared_file"
		"| tasks=1 mode=process backing=sysv",
	.sharing = "",
	.footprint = "tasks=1 mode=process",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
