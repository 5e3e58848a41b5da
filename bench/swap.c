// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task pushes dirty anonymous pages out to swap, or faults them back in.
 * The other half of the round trip is not timed.
 */
#include "lib/workload.h"

#define ADVISE_PAGEOUT 21 /* older headers lack it */
#define PAGEMAP_PRESENT (1ULL << 63)
#define MAX_TRIES 1000

PARAM_CHOICE(direction, "MADV_PAGEOUT is timed, or the faults that read the pages back", OUT, IN);
PARAM_CHOICE(map, "the anonymous memory is private, or shared and so on shmem", PRIVATE, SHARED);

static __thread char *memory;

static volatile size_t *word_of(size_t page)
{
	return (volatile size_t *)(memory + page * base_page);
}

static bool mostly_unmapped(void)
{
	const int pagemap = SYS(open("/proc/self/pagemap", O_RDONLY));
	const size_t pages = point.size / base_page;
	uint64_t *entries = map_shared_state(8 * pages);
	size_t swapped = 0;

	SYS(pread(pagemap, entries, 8 * pages, (off_t)((uintptr_t)memory / base_page * 8)));
	for (size_t page = 0; page < pages; page++)
		if (!(entries[page] & PAGEMAP_PRESENT))
			swapped++;
	SYS(munmap(entries, 8 * pages));
	close(pagemap);
	return swapped >= pages - pages / 10;
}

/*
 * A page stays in the swap cache until reclaim sees that it has been written out.
 * MADV_PAGEOUT only finds mapped pages, so those that are left are touched again.
 */
static void empty_swap_cache(void)
{
	const size_t pages = point.size / base_page;
	unsigned char *cached = map_shared_state(pages);

	for (size_t left = pages, tries = 0; left > pages / 100; tries++) {
		if (tries == MAX_TRIES)
			fail("%zu of %zu pages stay in memory; is swap full?", left, pages);
		if (tries > 2)
			usleep(1000);
		SYS(madvise(memory, point.size, ADVISE_PAGEOUT));
		SYS(mincore(memory, point.size, cached));
		left = 0;
		for (size_t page = 0; page < pages; page++)
			if (cached[page] & 1 && *word_of(page))
				left++;
	}
	SYS(munmap(cached, pages));
}

/*
 * A new mapping each cycle, since a huge page comes back from swap as base pages.  The pages
 * are not zero, because the kernel would not write those out.
 */
static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size, map == SHARED ? MAP_SHARED : MAP_PRIVATE);
	for (size_t page = 0; page < point.size / base_page; page++)
		*word_of(page) = ~page;
	verify_pages(w, memory, point.size);
	if (direction == IN)
		empty_swap_cache();
}

static void cycle(struct worker *w)
{
	if (direction == OUT) {
		SYS(madvise(memory, point.size, ADVISE_PAGEOUT));
		w->ops += point.size / base_page;
		return;
	}
	for (size_t page = 0; page < point.size / base_page; page++) {
		if (*word_of(page) != ~page)
			kernel_bug("a page came back from swap with other contents");
		op_done(w);
	}
}

static void reset(struct worker *w)
{
	if (direction == OUT && !mostly_unmapped())
		fail("MADV_PAGEOUT did not send the pages to swap; is it full?");
	SYS(munmap(memory, point.size));
	prepare(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->swap = point.tasks * point.size;
	if (map == SHARED && direction == IN)
		needs->unfit =
			"cannot get shmem out of the swap cache; use working_set with backing=shared";
}

WORKLOAD({
	.summary = "dirty anonymous pages go out to swap, or come back",
	.op = "page",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "size=8M pages=base,thp direction=out,in",
	.full = "tasks=1,max size=4M pages=base | tasks=1 pages=thp"
		"| tasks=1 pages=thp-64K direction=out | tasks=1 size=4M pages=base map=shared direction=out",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
