// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task reads a mapped file that is not cached: major faults and readahead.
 * An open file counts its misses, and after about a hundred the kernel stops reading ahead.
 * Since Linux 7.2, reading it in order afterwards does not start readahead again.
 */
#include "lib/workload.h"

#define GAP (128 * KIB) /* between scattered faults: the default readahead */
#define PRIME 7919
#define MAX_TRIES 1000

PARAM_CHOICE(
	order,
	"every page in turn; a page in each 128K, shuffled; or in turn after that, through the same open file",
	SEQUENTIAL, SCATTERED, MIXED);
PARAM_NUMBER(read_ahead_kb, 0, 0, 1 << 20, "the disk's readahead; 0 leaves it as it is");

static __thread int file;
static __thread char *memory;

static void read_page(size_t at)
{
	if (((volatile char *)memory)[at] != 1)
		kernel_bug("a page was read from the disk with other contents");
}

static size_t scattered(size_t nth)
{
	return nth * PRIME % (point.size / GAP) * GAP;
}

/* Pages that are still being read cannot be dropped. */
static void empty_cache(void)
{
	const size_t pages = point.size / base_page;
	unsigned char *cached = map_shared_state(pages);

	SYS(madvise(memory, point.size, MADV_DONTNEED));
	for (int tries = 0; !tries || memchr(cached, 1, pages); tries++) {
		if (tries == MAX_TRIES)
			skip("this filesystem keeps its cache; use --set files=disk");
		if (tries > 1)
			usleep(1000);
		posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
		SYS(mincore(memory, point.size, cached));
	}
	SYS(munmap(cached, pages));
}

static void reset(struct worker *w)
{
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", file);

	const int reopened = SYS(open(path, O_RDONLY));

	if (memory)
		SYS(munmap(memory, point.size));
	memory = map_file(reopened, point.size, PROT_READ, MAP_SHARED);
	close(reopened);
	empty_cache();
	if (order != MIXED)
		return;
	for (size_t nth = 0; nth < point.size / GAP; nth++)
		read_page(scattered(nth));
	empty_cache();
}

static void prepare(struct worker *w)
{
	file = open_filled_file(point.size);
	reset(w);
}

static void cycle(struct worker *w)
{
	for (size_t nth = 0; nth < point.size / (order == SCATTERED ? GAP : base_page); nth++) {
		read_page(order == SCATTERED ? scattered(nth) : nth * base_page);
		op_done(w);
	}
	verify_pages(w, memory, point.size);
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->disk = point.tasks * point.size;
	needs->read_ahead_kb = read_ahead_kb;
	if (order != SEQUENTIAL && point.size < GAP)
		needs->unfit = "has no room for scattered faults; raise --size";
}

WORKLOAD({
	.summary = "read faults on a file that is not cached, with readahead",
	.op = "touch",
	.size = "each worker's file",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "size=64M files=disk order=sequential,scattered,mixed",
	.full = "tasks=1 size=16M | tasks=1 size=16M order=sequential pages=thp"
		"| tasks=max size=16M order=sequential",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
