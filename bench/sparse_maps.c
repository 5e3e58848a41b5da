// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task has many mappings, as an allocator has arenas, and writes only the start of each.
 * efa7df3e3bb5 aligned them for THP, so that with enabled=always each is filled whole.
 */
#include "lib/workload.h"

PARAM_NUMBER(maps, 60, 1, 1 << 24, "mappings of each task");
PARAM_NUMBER(written, 25, 0, 100, "percent of each that is written");

static __thread char **mappings;

static void prepare(struct worker *w)
{
	mappings = map_shared_state(2 * maps * sizeof(*mappings));
}

/* It keeps a mapping from merging with the next, and from being aligned just because the last was. */
static size_t spacer_size(void)
{
	return point.size / 2 + base_page;
}

static void cycle(struct worker *w)
{
	for (char **next = mappings; next < mappings + 2 * maps; next += 2) {
		next[0] = map_anonymous(point.size, MAP_PRIVATE | MAP_NORESERVE);
		next[1] = SYS(
			mmap(NULL, spacer_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
		write_pages(next[0], point.size * written / 100);
		op_done(w);
	}
	verify_pages(w, mappings[0], point.size);
	at_fullest(w);
	for (char **next = mappings; next < mappings + 2 * maps; next += 2) {
		SYS(munmap(next[0], point.size));
		SYS(munmap(next[1], spacer_size()));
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
	.footprint = "size=2M,2052K",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
