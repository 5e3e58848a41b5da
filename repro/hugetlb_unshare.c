// SPDX-License-Identifier: GPL-2.0-only
/*
 * Processes share a hugetlb page table, split it off and map their own file in
 * its place, while a second thread reads through it, directly and by GUP-fast.
 * Holes punched in the common file unshare the table under everyone's faults.
 * Whatever is read must be of the file that is mapped there at the time.
 *
 * The races are those of "[RFC PATCH 0/5] hugetlb: Change huge pmd sharing"
 * (linux-mm, April 2022) and of 1013af4f585f.
 */
#include <linux/futex.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define PAGES 4 /* only this many of the file's pages are used */
#define COMMON 0

static int common_file, own_file;
static char *memory, *aside;
static uint32_t own_id;
static atomic_uint phase; /* odd while the process's own file is sure to be mapped */

static uint32_t tag(uint32_t owner, size_t page)
{
	return (owner + 1) * PAGES + page;
}

static volatile uint32_t *word(size_t page)
{
	return (volatile uint32_t *)(memory + page * page_step());
}

static void map_over(char *range, int file)
{
	SYS(mmap(range, point.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE,
		 file, 0));
}

static int tagged_file(uint32_t owner)
{
	const int file = open_sparse_file(point.size);

	map_over(memory, file);
	if (owner == COMMON)
		verify_shared_tables(memory);
	for (size_t page = 0; page < PAGES; page++)
		*word(page) = tag(owner, page);
	return file;
}

static void check_word(uint32_t seen, size_t page, uint32_t one_owner, uint32_t another)
{
	if (seen != tag(one_owner, page) && seen != tag(another, page))
		kernel_bug("process %u read page %u of owner %d where page %zu of %u should be",
			   own_id, seen % PAGES, (int)(seen / PAGES) - 1, page, one_owner);
}

static void expect_pages_of(uint32_t owner)
{
	for (size_t page = 0; page < PAGES; page++)
		check_word(*word(page), page, owner, owner);
}

static void *read_for_ever(void *unused)
{
	for (size_t turn = 0;; turn++) {
		const size_t page = turn % PAGES;
		const unsigned int before = phase;
		const uint32_t seen = __atomic_load_n(word(page), __ATOMIC_SEQ_CST);

		check_word(seen, page, own_id, before % 2 && before == phase ? own_id : COMMON);
		/* A shared futex finds its page with GUP-fast. */
		if (turn % 67 == 0)
			syscall(SYS_futex, word(page), FUTEX_WAKE, 1);
	}
	return unused;
}

static void setup(void)
{
	memory = reserve_aligned(point.size, pmd_table_span());
	aside = reserve_aligned(point.size, pmd_table_span());
	common_file = tagged_file(COMMON);
	map_over(memory, open_sparse_file(point.size)); /* leave its table to the workers to free */
}

static void prepare(struct worker *w)
{
	own_id = w->id + 1;
	own_file = tagged_file(own_id);
	errno = pthread_create(&(pthread_t){ 0 }, NULL, read_for_ever, NULL);
	if (errno)
		fail("cannot create a thread: %s", strerror(errno));
}

/* Shares the table, unshares it with a hole, and frees it.  No other task faults these pages. */
static void take_table_away(void)
{
	map_over(aside, common_file);
	(void)((volatile char *)aside)[PAGES * page_step()];
	SYS(fallocate(common_file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		      (off_t)((PAGES + 1) * page_step()), (off_t)page_step()));
	SYS(mmap(aside, point.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
}

static void cycle(struct worker *w)
{
	take_table_away();
	map_over(memory, common_file);
	expect_pages_of(COMMON);
	if (w->ops % 2)
		SYS(mprotect(memory + page_step(), page_step(), PROT_READ));
	expect_pages_of(COMMON);
	map_over(memory, own_file);
	phase++;
	expect_pages_of(own_id);
	phase++;
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->shared = (PAGES + 1) * page_step();
	needs->each = PAGES * page_step();
	needs->processes = point.tasks;
	needs->cpus = 2;
	if (point.size < MAX(pmd_table_span(), (PAGES + 2) * page_step()))
		needs->unfit = "no page table is shared below 1G; raise --size";
	if (!can_share_tables())
		needs->unfit =
			"is about shared page tables, which kernels with 64K pages do not have";
}

WORKLOAD({
	.summary = "pass or fail: hugetlb page tables are shared, split and unmapped under readers",
	.op = "round",
	.tasks = "processes",
	.size = "each file, which is sparse",
	.version = 1,
	.flags = CORRECTNESS | PROCESSES_ONLY | ONLY_HUGETLB,
	.defaults = "tasks=3 size=1G pin=none",
	.full = "",
	.check = "",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
