// SPDX-License-Identifier: GPL-2.0-only
/*
 * Faults on a shared hugetlb file race with its truncation, and with hole punching.
 * No page may be left beyond the file's end, and no page or reservation may leak.
 *
 * From "[RFC PATCH 0/5] hugetlb: Change huge pmd sharing", linux-mm, April 2022,
 * which undid the locking that c0d0381ade79 had added for these races.
 */
#include <setjmp.h>
#include <signal.h>

#include "lib/workload.h"

/* Stock kernels fail with an empty tail, so only `check` runs that; see docs/workloads.md. */
PARAM_CHOICE(tail, "whether the part that is cut off has its pages already", RESIDENT, EMPTY);

static int file;
static char *memory;
static volatile bool *shrunk;
static long free_before, reserved_before;
static sigjmp_buf beyond_end;

static void skip_page(int signal)
{
	siglongjmp(beyond_end, 1);
}

static off_t half(void)
{
	return (off_t)(point.size / page_step() / 2 * page_step());
}

static void punch_first_half(void)
{
	SYS(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, half()));
}

static void regrow(void)
{
	char byte;

	SYS(ftruncate(file, (off_t)point.size));
	for (off_t at = half(); at < (off_t)point.size; at += (off_t)page_step())
		if (SYS(pread(file, &byte, 1, at)) && byte)
			kernel_bug("a page was left beyond the end of the file, at %ld MiB%s",
				   (long)(at / MIB), tail == EMPTY ? NO_FIX_YET : "");
	*shrunk = false;
	if (tail == RESIDENT)
		SYS(fallocate(file, 0, half(), (off_t)point.size - half()));
}

static void setup(void)
{
	free_before = huge_pool_count("free_hugepages");
	reserved_before = huge_pool_count("resv_hugepages");
	file = open_sparse_file(point.size);
	memory = map_file(file, point.size, PROT_READ | PROT_WRITE, MAP_SHARED);
	shrunk = map_shared_state(sizeof(*shrunk));
	regrow();
	signal(SIGBUS, skip_page);
}

static void touch_page(size_t at)
{
	if (!sigsetjmp(beyond_end, 1))
		((volatile char *)memory)[at] = 1;
}

/* The first task shrinks the file at a random moment, while the others keep faulting all of it. */
static void cycle(struct worker *w)
{
	static uint64_t seed;

	if (!w->id) {
		usleep(next_random(&seed) % 2000);
		punch_first_half();
		SYS(ftruncate(file, half()));
		*shrunk = true;
	}
	do {
		madvise(memory, point.size, MADV_DONTNEED); /* refused before Linux 5.18 */
		for (size_t at = point.size; at; at -= page_step())
			touch_page(at - page_step());
	} while (!*shrunk);
	op_done(w);
}

static void reset(struct worker *w)
{
	if (!w->id)
		regrow();
}

static void finish(void)
{
	SYS(munmap(memory, point.size));
	SYS(close(file));

	const long lost = free_before - huge_pool_count("free_hugepages");
	const long held = huge_pool_count("resv_hugepages") - reserved_before;

	if (lost || held)
		kernel_bug("the pool leaked %ld pages and %ld reservations, unless others use it",
			   lost, held);
}

static void declare_needs(struct needs *needs)
{
	needs->shared = point.size + point.tasks * page_step();
	needs->cpus = 2;
	if (point.tasks < 2 || !half())
		needs->unfit = "a race needs two tasks and two pages; raise --tasks or --size";
}

WORKLOAD({
	.summary = "pass or fail: hugetlb faults against truncation and hole punching",
	.op = "round",
	.tasks = "processes",
	.size = "the file",
	.version = 1,
	.flags = CORRECTNESS | PROCESSES_ONLY | ONLY_HUGETLB,
	.defaults = "tasks=3 size=16M pin=none",
	.full = "",
	.check = "tail=resident,empty",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
	.reset = reset,
	.finish = finish,
})
