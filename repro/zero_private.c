// SPDX-License-Identifier: GPL-2.0-only
/*
 * A private /dev/zero mapping is anonymous memory that also has a file.  Here it
 * goes through a split, MAP_FIXED, fork and mremap, and must keep its data.
 *
 * "mm: vma: skip anonymous vma when inserting vma to file rmap tree" (linux-mm,
 * March 2025) crashed in fork, and on a VMA split by MAP_FIXED.
 */
#include "lib/workload.h"

static int zero;

static void setup(void)
{
	zero = SYS(open("/dev/zero", O_RDWR));
}

static char *map_zero(char *at, size_t len)
{
	return SYS(
		mmap(at, len, PROT_READ | PROT_WRITE, MAP_PRIVATE | (at ? MAP_FIXED : 0), zero, 0));
}

static char tag(size_t page)
{
	return (char)(1 + page % 100);
}

static void expect_tags(const volatile char *memory, size_t fresh_page, const char *after)
{
	for (size_t page = 0; page < point.size / base_page; page++)
		if (memory[page * base_page] != (page == fresh_page ? 0 : tag(page)))
			kernel_bug(
				"page %zu of a private /dev/zero mapping has the wrong data after %s",
				page, after);
}

static void cycle(struct worker *w)
{
	static uint64_t seed;
	const size_t pages = point.size / base_page, fresh = 1 + next_random(&seed) % (pages - 2);
	const size_t head = fresh * base_page;
	char *memory = map_zero(NULL, point.size), *moved = map_zero(NULL, point.size);

	for (size_t page = 0; page < pages; page++)
		memory[page * base_page] = tag(page);
	SYS(mprotect(memory + base_page, base_page, PROT_READ));
	expect_tags(memory, pages, "a split");
	SYS(mprotect(memory + base_page, base_page, PROT_READ | PROT_WRITE));
	map_zero(memory + head, base_page);
	expect_tags(memory, fresh, "MAP_FIXED");

	const pid_t child = SYS(fork());

	if (!child) {
		expect_tags(memory, fresh, "fork");
		memset(memory, 0xff, point.size);
		_exit(0);
	}
	reap(child, NULL);
	expect_tags(memory, fresh, "a child's writes");
	/* Page by page, since one mremap() may not span two mappings. */
	for (size_t at = 0; at < point.size; at += base_page)
		SYS(mremap(memory + at, base_page, base_page, MREMAP_MAYMOVE | MREMAP_FIXED,
			   moved + at));
	expect_tags(moved, fresh, "mremap");
	SYS(munmap(moved, point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size;
	needs->mappings = point.size / base_page;
	needs->processes = point.tasks;
	if (point.size < 3 * base_page)
		needs->unfit = "a split needs three pages; raise --size";
}

WORKLOAD({
	.summary =
		"pass or fail: private /dev/zero mappings through fork, split, MAP_FIXED and mremap",
	.op = "round",
	.tasks = "processes",
	.size = "each mapping",
	.version = 1,
	.flags = CORRECTNESS | PROCESSES_ONLY,
	.defaults = "tasks=2 size=640K",
	.full = "",
	.check = "",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
