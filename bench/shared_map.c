// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many processes use one shared mapping, as a database's do.  Each needs page tables of its own,
 * unless the pages are hugetlb and the kernel shares their PMD tables.
 */
#include "lib/workload.h"

static volatile char *memory;

/* One touch in each table is enough to need them all. */
static size_t table_span(void)
{
	return point.pages == PAGES_HUGETLB ? pmd_table_span() : page_table_span();
}

static void touch_each_table(void)
{
	for (size_t at = 0; at < point.size; at += table_span())
		memory[at] = 1;
}

static void setup(void)
{
	memory = reserve_aligned(point.size, table_span());
	SYS(mmap((void *)memory, point.size, PROT_READ | PROT_WRITE,
		 MAP_FIXED | MAP_SHARED | MAP_NORESERVE | anonymous_flags(), -1, 0));
	if (point.pages == PAGES_HUGETLB)
		verify_shared_tables((char *)memory);
	touch_each_table();
	verify_pages(NULL, (char *)memory, page_step());
}

/* Each child closes its end of `ready` when it has its tables, and exits when `hold` is closed. */
static void cycle(struct worker *w)
{
	int ready[2], hold[2];

	confine_to_tasks();
	SYS(pipe(ready));
	SYS(pipe(hold));
	for (unsigned int i = 0; i < point.tasks; i++) {
		if (SYS(fork()))
			continue;
		touch_each_table();
		close(ready[1]);
		close(hold[1]);
		_exit(SYS(read(hold[0], &(char){ 0 }, 1)) != 0);
	}
	close(ready[1]);
	SYS(read(ready[0], &(char){ 0 }, 1));
	w->ops += point.tasks; /* they overlap, so none has a latency of its own */
	at_fullest(w);
	close(hold[1]);
	for (unsigned int i = 0; i < point.tasks; i++)
		reap(-1, NULL);
	close(ready[0]);
	close(hold[0]);
}

static void declare_needs(struct needs *needs)
{
	const size_t tables = howmany(point.size, table_span());

	needs->shared = MAX(tables, 2) * page_step();
	needs->overhead = tables * base_page * point.tasks;
	needs->processes = point.tasks;
}

WORKLOAD({
	.summary = "many processes touch one shared mapping, and stay until all have",
	.op = "process",
	.tasks = "processes",
	.size = "the mapping",
	.version = 1,
	.flags = PROCESSES_ONLY | OWN_TASKS | TAKES_HUGETLB,
	.defaults = "tasks=64 pin=none size=32M pages=base | size=8G pages=2M",
	.footprint = "pages=base | size=8G pages=2M | tasks=300 size=4K",
	.needs = declare_needs,
	.setup = setup,
	.cycle = cycle,
})
