// SPDX-License-Identifier: GPL-2.0-only
/* Each task moves its pages to the other of two nodes, and checks that every one arrived. */
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define BATCH 512

static __thread char *memory;
static __thread unsigned int turn;

static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size, MAP_PRIVATE);
	write_pages(memory, point.size);
	verify_pages(w, memory, point.size);
	turn = node_of_page(memory) != memory_node(0);
}

static void cycle(struct worker *w)
{
	const int target = memory_node(++turn % 2);

	for (size_t at = 0; at < point.size;) {
		void *pages[BATCH];
		int nodes[BATCH], results[BATCH];
		size_t count = 0;

		for (; count < BATCH && at < point.size; at += page_step(), count++) {
			pages[count] = memory + at;
			nodes[count] = target;
		}
		SYS(syscall(SYS_move_pages, 0, count, pages, nodes, results, MPOL_MF_MOVE));
		while (count--)
			op_done(w);
	}
	for (size_t at = 0; w->verifying && at < point.size; at += page_step())
		if (node_of_page(memory + at) != target)
			fail("a page did not arrive on node %d", target);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size;
	needs->nodes = 2;
}

WORKLOAD({
	.summary = "pages migrate between two nodes",
	.op = "page",
	.tasks = "workers",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "size=8M",
	.full = "tasks=1,max | tasks=1 explain | tasks=1 pages=thp",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
