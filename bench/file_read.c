// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task maps a cached file, reads a byte of every page, and unmaps it.  One
 * fault maps its neighbours too; 5c0a85fad949 made those PTEs old, and so slower.
 */
#include "lib/workload.h"

PARAM_CHOICE(file, "one for all tasks, or one each", SHARED, OWN);

static int shared_fd;
static __thread int fd;

static int open_cached_file(void)
{
	static const char block[64 << 10] = { 1 };
	const int cached = open_sparse_file(point.size);

	for (size_t at = 0; at < point.size; at += sizeof(block))
		SYS(pwrite(cached, block, MIN(sizeof(block), point.size - at), (off_t)at));
	SYS(fdatasync(cached));
	return cached;
}

static void setup(void)
{
	shared_fd = file == SHARED ? open_cached_file() : -1;
}

static void prepare(struct worker *w)
{
	fd = file == SHARED ? shared_fd : open_cached_file();
}

static void cycle(struct worker *w)
{
	const volatile char *memory = map_file(fd, point.size, PROT_READ, MAP_SHARED);

	for (size_t at = 0; at < point.size; at += base_page) {
		(void)memory[at];
		op_done(w);
	}
	/* A shared file's pages cannot be local to every task. */
	if (file == OWN || !w->id)
		verify_pages(w, (const char *)memory, point.size);
	SYS(munmap((void *)memory, point.size));
}

static void declare_needs(struct needs *needs)
{
	if (file == SHARED)
		needs->shared = point.size;
	else
		needs->each = point.size;
	needs->disk = point.size * (file == SHARED ? 1 : point.tasks);
}

WORKLOAD({
	.summary = "read faults on a cached file, with fault-around",
	.op = "touch",
	.size = "the file",
	.commits = "5c0a85fad949",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "size=32M",
	.full = "tasks=1,max | tasks=1 explain | tasks=1 size=4632K align=off",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
