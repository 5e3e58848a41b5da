// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task overwrites a few bytes of a cached file, again and again.  A write should
 * cost the same in a folio of any size; since Linux 6.16 ext4 walks all of a large one.
 */
#include "lib/workload.h"

#define WRITES_PER_CYCLE 64

PARAM_NUMBER(bytes, 1024, 1, 4096, "in each write");

static __thread int file;
static __thread char data[4096];

static void require_cached(void)
{
	const char *memory = map_file(file, point.size, PROT_READ, MAP_SHARED);
	unsigned char cached;

	SYS(mincore((void *)memory, base_page, &cached));
	if (!(cached & 1))
		skip("this filesystem does not cache what is written; choose another --dir");
	if (memcmp(memory, data, bytes) != 0)
		kernel_bug("a mapping does not show what was written to its file");
	SYS(munmap((void *)memory, point.size));
}

static void prepare(struct worker *w)
{
	file = open_filled_file(point.size);
	memset(data, 2, sizeof(data));
}

static void cycle(struct worker *w)
{
	for (int i = 0; i < WRITES_PER_CYCLE; i++) {
		if (SYS(pwrite(file, data, bytes, 0)) != bytes)
			fail("a write came back short");
		op_done(w);
	}
	if (w->verifying)
		require_cached();
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->disk = point.tasks * point.size;
	needs->dirty = point.tasks * MIN(point.size, page_table_span()); /* a folio each */
}

WORKLOAD({
	.summary = "small writes over the start of a cached file",
	.op = "write",
	.size = "each worker's file, and so its largest folio",
	.version = 1,
	.defaults = "size=2M pages=base,default files=disk",
	.full = "tasks=1 | tasks=max pages=default",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
