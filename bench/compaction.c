// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task asks for huge pages of a node that has none free, only blocks with one
 * page in four in use.  Each fault has to compact.  Only one that got its page counts.
 */
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define STRIDE (4 * base_page)
#define HUGE_BYTES page_table_span()

static size_t arena_bytes;
static __thread char *arena, *asked;
static __thread long stalls_before;

static long number_in(const char *path, const char *key)
{
	static __thread char text[32 * KIB];
	FILE *file = fopen(path, "re");

	if (!file)
		skip("cannot read %s: %s", path, strerror(errno));
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return strstr(text, key) ? strtol(strstr(text, key) + strlen(key), NULL, 10) : 0;
}

#define stalls() number_in("/proc/vmstat", "compact_stall ")

static bool gets_huge_page(char *block)
{
	unsigned char resident;

	write_pages(block, base_page);
	SYS(mincore(block + HUGE_BYTES - base_page, base_page, &resident));
	return resident & 1;
}

/* A huge page at a time, so that no hole is filled again.  MADV_FREE splits it. */
static char *map_fragments(size_t len)
{
	char *start = map_anonymous(len, MAP_PRIVATE);

	for (char *block = start; block < start + len; block += HUGE_BYTES) {
		for (size_t at = 0; at < HUGE_BYTES; at += STRIDE)
			write_pages(block + at, base_page);
		SYS(madvise(block, HUGE_BYTES, MADV_NOHUGEPAGE));
		SYS(madvise(block + base_page, base_page, MADV_FREE));
		for (size_t at = 0; at < HUGE_BYTES; at += STRIDE)
			SYS(madvise(block + at + base_page, STRIDE - base_page, MADV_DONTNEED));
	}
	return start;
}

/* Takes every free huge page but the arenas'.  Their holes keep the node above its watermarks. */
static void setup(void)
{
	const size_t reserve = KIB * number_in("/proc/sys/vm/min_free_kbytes", "");
	const size_t all = (size_t)sysconf(_SC_PHYS_PAGES) * base_page / HUGE_BYTES * HUGE_BYTES;
	unsigned long nodes[16] = { 0 };

	nodes[memory_node(0) / 64] = 1UL << memory_node(0) % 64;
	syscall(SYS_set_mempolicy, MPOL_BIND, nodes, 1024); /* a kernel without NUMA needs none */
	arena_bytes = roundup(2 * point.size + 2 * reserve / point.tasks, HUGE_BYTES);

	char *arenas = map_fragments(point.tasks * arena_bytes);
	char *ballast = map_anonymous(all, MAP_PRIVATE | MAP_NORESERVE);
	const long before = stalls();

	SYS(madvise(ballast, all, MADV_DONTFORK));
	while (gets_huge_page(ballast) && stalls() == before)
		ballast += HUGE_BYTES;
	SYS(munmap(arenas, point.tasks * arena_bytes));
}

static void prepare(struct worker *w)
{
	arena = map_fragments(arena_bytes);
	asked = map_anonymous(point.size, MAP_PRIVATE);
	stalls_before = stalls();
}

static void cycle(struct worker *w)
{
	for (size_t at = 0; at < point.size; at += HUGE_BYTES)
		if (gets_huge_page(asked + at))
			op_done(w);
	if (!w->id)
		verify_pages(w, asked, point.size);
}

static void reset(struct worker *w)
{
	if (!w->id && stalls() == stalls_before)
		fail("no fault had to compact: something else freed huge pages");
	SYS(munmap(asked, point.size));
	SYS(munmap(arena, arena_bytes));
	prepare(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 3 * point.size;
	needs->overhead = 128 * MIB;
	needs->compaction = true;
	if (point.pages != PAGES_THP || point.huge_size || point.numa != NUMA_LOCAL)
		needs->unfit = "is about one node's largest THP; use --pages thp and --numa local";
}

WORKLOAD({
	.summary = "huge pages are asked of fragmented memory",
	.op = "page",
	.tasks = "workers",
	.size = "the huge pages that each asks for",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "tasks=1 size=16M pages=thp",
	.full = "",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
