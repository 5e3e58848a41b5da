// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task touches random pages of memory that is already there.  The kernel
 * should have nothing to do, so this shows what it does behind a program's back:
 * a worse page size or node, needless TLB flushes, hinting faults.
 */
#include "lib/workload.h"

#define TOUCHES_PER_CYCLE 4096

PARAM_NUMBER(vmas, 1000, 1, 1 << 24, "mappings that each task's memory is split into");

static __thread volatile char *memory;
static __thread uint64_t seed;

static void prepare(struct worker *w)
{
	const size_t piece = point.size / vmas / page_step() * page_step();

	memory = map_anonymous(point.size, MAP_PRIVATE);
	/* Neighbours with different flags stay apart. */
	for (long i = 1; i < vmas; i += 2)
		SYS(madvise((char *)memory + i * piece, piece, MADV_DONTDUMP));
	write_pages((char *)memory, point.size);
	verify_pages(w, (char *)memory, point.size);
	gauge("mappings", count_mappings(), "count");
}

static void cycle(struct worker *w)
{
	for (int i = 0; i < TOUCHES_PER_CYCLE; i++) {
		memory[next_random(&seed) % point.size]++;
		op_done(w);
	}
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->mappings = vmas * (point.mode == MODE_THREAD ? point.tasks : 1);
	if (point.size / page_step() < (size_t)vmas)
		needs->unfit = "there are more vmas than pages; raise --size, or lower vmas";
}

WORKLOAD({
	.summary = "steady, random access to resident memory in many mappings",
	.op = "touch",
	.size = "each worker's memory",
	.version = 1,
	.flags = TAKES_THP | TAKES_HUGETLB,
	.defaults = "size=64M",
	.full = "tasks=1,max | tasks=1 numa=remote | tasks=1 vmas=8 pages=thp",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
