// SPDX-License-Identifier: GPL-2.0-only
/* Each task writes many small files and keeps them open: a page, an inode and a dentry for each. */
#include "lib/workload.h"

PARAM_NUMBER(count, 900, 1, 1 << 20, "files of each task");

static __thread int *opened;
static char *data;

static void setup(void)
{
	data = memset(map_shared_state(point.size), 1, point.size);
}

static void prepare(struct worker *w)
{
	opened = map_shared_state(count * sizeof(*opened));
}

static void cycle(struct worker *w)
{
	for (long i = 0; i < count; i++) {
		opened[i] = open_sparse_file(0);
		if (SYS(write(opened[i], data, point.size)) != (ssize_t)point.size)
			fail("a file could not be written whole");
		op_done(w);
	}
	at_fullest(w);
	for (long i = 0; i < count; i++)
		close(opened[i]);
}

static void declare_needs(struct needs *needs)
{
	needs->each = count * (point.size + base_page);
	needs->disk = needs->dirty = count * point.size * point.tasks;
}

WORKLOAD({
	.summary = "many small files are written, and stay in the cache until all are there",
	.op = "file",
	.size = "each file",
	.version = 1,
	.defaults = "tasks=1 size=4K",
	.footprint = "",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
