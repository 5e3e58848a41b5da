// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task dirties every page of a cached file and has it written back.  Writeback
 * takes write access away, so the next write faults, and the filesystem is told.
 */
#include "lib/workload.h"

PARAM_CHOICE(dirty, "through a shared mapping, or with write()", FAULTS, WRITES);

static __thread int file;
static __thread char *memory, *page;

static void prepare(struct worker *w)
{
	file = open_filled_file(point.size);
	memory = map_file(file, point.size, PROT_READ | PROT_WRITE, MAP_SHARED);
	page = map_shared_state(base_page);
	write_pages(memory, point.size);
	verify_pages(w, memory, point.size);
	SYS(fdatasync(file));

	const long before = faults_so_far();

	write_pages(memory, base_page);
	if (faults_so_far() == before)
		skip("this filesystem writes nothing back; use --set files=disk");
	if (dirty == WRITES)
		SYS(munmap(memory, point.size));
}

static void cycle(struct worker *w)
{
	if (dirty == FAULTS)
		write_each_page(w, memory, point.size);
	for (size_t at = 0; dirty == WRITES && at < point.size; at += base_page) {
		SYS(pwrite(file, page, base_page, (off_t)at));
		op_done(w);
	}
	SYS(fdatasync(file));
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->disk = point.tasks * point.size;
}

WORKLOAD({
	.summary = "a file's pages are dirtied and written back",
	.op = "page",
	.size = "each worker's file",
	.version = 1,
	.defaults = "size=4632K pages=base,default files=disk",
	.full = "tasks=1 | tasks=1 pages=default dirty=writes | tasks=max pages=default",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
