// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task has many mappings, as an allocator has arenas, and writes only the start of each.
 * efa7df3e3bb5 aligned them for THP, so that with enabled=always each is filled whole.
 */
#include "lib/workload.h"

PARAM_NUMBER(maps, 60, 1, 1 << 24, "mappings of each task");
PARAM_NUMBER(written, 25, 0, 100, "percent of each that is written");

static __thread struct arena {
	char *spacer, *memory;
	size_t spacer_size;
} * arenas;

static void prepare(struct worker *w)
{
	arenas = map_shared_state(maps * sizeof(*arenas));
}

/*
 * The next mapping goes right below this, unless the kernel aligns it.  It then starts halfway
 * between two huge pages' boundaries, and does not get one by luck.
 */
static void map_spacer(struct arena *arena)
{
	const size_t span = page_table_span(), size = 2 * span + base_page;
	char *start = SYS(mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
	const size_t cut = (span / 2 + point.size - (uintptr_t)start) % span;

	if (cut)
		SYS(munmap(start, cut));
	arena->spacer = start + cut;
	arena->spacer_size = size - cut;
}

static void cycle(struct worker *w)
{
	for (struct arena *arena = arenas; arena < arenas + maps; arena++) {
		map_spacer(arena);
		arena->memory = map_anonymous(point.size, MAP_PRIVATE | MAP_NORESERVE);
		write_pages(arena->memory, point.size * written / 100);
		op_done(w);
	}
	at_fullest(w);
	verify_pages(w, arenas->memory, point.size);
	for (struct arena *arena = arenas; arena < arenas + maps; arena++) {
		SYS(munmap(arena->memory, point.size));
		SYS(munmap(arena->spacer, arena->spacer_size));
	}
}

static void declare_needs(struct needs *needs)
{
	needs->each = maps * point.size;
	needs->mappings = 2 * maps * (point.mode == MODE_THREAD ? point.tasks : 1);
}

WORKLOAD({
	.summary = "many large mappings are made, and only the start of each is written",
	.op = "mapping",
	.size = "each mapping",
	.commits = "efa7df3e3bb5",
	.version = 1,
	.defaults = "tasks=1 size=2M,2052K",
	.stress = "size=2M",
	.footprint = "size=2M,2052K",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
