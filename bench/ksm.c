// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task fills pages with duplicate contents, waits until ksmd has merged them, and
 * writes to each, which unmerges it.  A page counts only if it was merged.
 */
#include "lib/workload.h"

#define PAGEMAP_EXCLUSIVE (1ULL << 56)
#define PAGEMAP_PRESENT (1ULL << 63) /* clear while a huge page is being split */
#define POLL_US 1000
#define MAX_WAIT_SECONDS 20

PARAM_NUMBER(copies, 4, 2, 128, "pages with the same contents");

static __thread int pagemap;
static __thread uint64_t seed;

static void prepare(struct worker *w)
{
	pagemap = SYS(open("/proc/self/pagemap", O_RDONLY));
	seed = w->id;
}

/* ksmd goes by rising address, and merges a page when its second scan finds it unchanged. */
static void await_merging(const char *last_page)
{
	const double deadline = now_seconds() + MAX_WAIT_SECONDS;

	for (uint64_t entry = 0; entry & PAGEMAP_EXCLUSIVE || !(entry & PAGEMAP_PRESENT);) {
		if (now_seconds() > deadline)
			fail("ksmd merged nothing in %d s", MAX_WAIT_SECONDS);
		usleep(POLL_US);
		SYS(pread(pagemap, &entry, 8, (off_t)((uintptr_t)last_page / base_page * 8)));
	}
}

static void cycle(struct worker *w)
{
	const size_t pages = point.size / base_page;
	/* New contents each cycle, or ksmd would know the checksum and merge a scan earlier. */
	const uint64_t first = next_random(&seed) << 24;
	char *memory = map_anonymous(point.size, MAP_PRIVATE);

	for (size_t page = 0; page < pages; page++)
		*(volatile uint64_t *)(memory + page * base_page) = first + page % (pages / copies);
	verify_pages(w, memory, point.size);

	const uint64_t start = now_ns();

	SYS(madvise(memory, point.size, MADV_MERGEABLE));
	await_merging(memory + point.size - base_page);

	const long before = faults_so_far();
	const uint64_t merged = now_ns();

	write_pages(memory, point.size);
	w->ops += faults_so_far() - before;
	account(w, "merge_time", merged - start, "ns");
	account(w, "break_time", now_ns() - merged, "ns");
	SYS(munmap(memory, point.size));
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->ksm = true;
	if (point.size < copies * base_page)
		needs->unfit = "has fewer pages than copies; raise --size";
}

WORKLOAD({
	.summary = "ksmd merges equal pages, and writes break them off again",
	.op = "page",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "tasks=1 size=64M pages=base,thp",
	.full = "size=8M",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
