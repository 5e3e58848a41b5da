// SPDX-License-Identifier: GPL-2.0-only
/*
 * One task takes a memory block online and offline, which rebuilds the
 * zonelists.  The others allocate under a mask of all nodes but that block's.
 * No allocation may fail or land outside the mask, nor a slab in the block.
 *
 * From a series on zonelist rebuilds during hotplug, linux-mm, November 2026.
 */
#include <linux/mempolicy.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define MAX_NODES 1024
#define BATCH 512
#define LONG_BITS (8 * sizeof(long))
#define is_control() (!strcmp(block, "none"))

PARAM_TEXT(block, "",
	   "the memory block's folder in /sys (see --hotplug-block), or none as a control");

static unsigned long mask[MAX_NODES / LONG_BITS];
static int excluded;
static bool began_online;

static void allocation_failed(int signal)
{
	kernel_bug("a huge page could not be had under the node mask, though the pool has them");
}

static void setup(void)
{
	const int folder = is_control() ? -1 : SYS(open(block, O_RDONLY | O_DIRECTORY));
	char text[32] = "";

	for (unsigned int i = 0; i < MAX_NODES; i++) {
		const int node = memory_node(i);

		snprintf(text, sizeof(text), "node%d", node);
		if (is_control() ? node != memory_node(1) : faccessat(folder, text, F_OK, 0))
			mask[node / LONG_BITS] |= 1UL << node % LONG_BITS;
		else
			excluded = node;
	}
	SYS(sigaction(SIGBUS, &(struct sigaction){ .sa_handler = allocation_failed }, NULL));
	if (is_control())
		return;
	SYS(read(SYS(openat(folder, "state", O_RDONLY)), text, 2));
	began_online = text[1] == 'n';
}

/* The new zone shifts the first allowed entry only in that node's zonelist, so allocate there. */
static void run_on_excluded_node(bool there)
{
	cpu_set_t cpus;
	char path[64];

	CPU_ZERO(&cpus);
	for (long cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
		snprintf(path, sizeof(path), "/sys/devices/system/node/node%d/cpu%ld", excluded,
			 cpu);
		if (!access(path, F_OK) == there)
			CPU_SET(cpu, &cpus);
	}
	sched_setaffinity(0, sizeof(cpus), &cpus); /* fails if the node has no CPU */
}

static void prepare(struct worker *w)
{
	if (point.pin == PIN_NONE && point.pages == PAGES_BASE)
		run_on_excluded_node(w->id);
	SYS(syscall(SYS_set_mempolicy, MPOL_BIND, mask, MAX_NODES + 1));
}

static void check_nodes(char *memory, bool plugging)
{
	for (size_t at = 0; at < point.size;) {
		void *pages[BATCH];
		int nodes[BATCH];
		size_t count = 0;

		for (; count < BATCH && at < point.size; at += page_step())
			pages[count++] = memory + at;
		SYS(syscall(SYS_move_pages, 0, count, pages, NULL, nodes, 0));
		for (const int *node = nodes; node < nodes + count; node++)
			if (*node >= 0 && !(mask[*node / LONG_BITS] >> *node % LONG_BITS & 1))
				kernel_bug(
					"a page was allocated on node %d, outside the task's node mask%s",
					*node, plugging ? NO_FIX_YET : "");
	}
}

/* Warm-up has no hotplug.  A failure there means that the mask is ignored, and is not the race. */
static void cycle(struct worker *w)
{
	const bool plugging = !is_control() && !w->warming;

	if (!w->id && plugging) {
		/* Movable, or it might never go offline again.  The journal restores its zone. */
		set_block_state(block, began_online ? "offline" : "online_movable");
		set_block_state(block, began_online ? "online_movable" : "offline");
		op_done(w);
		return;
	}

	const int populate = point.pages == PAGES_BASE ? MAP_POPULATE : 0; /* more allocations */
	char *memory = map_anonymous(point.size, MAP_PRIVATE | MAP_NORESERVE | populate);

	write_pages(memory, point.size);
	check_nodes(memory, plugging);
	SYS(munmap(memory, point.size));
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 4 * point.size; /* the pool is spread over all nodes */
	needs->memory_block = is_control() ? NULL : block;
	/* Under emulation the race takes a few seconds on average. */
	needs->seconds = point.pages == PAGES_BASE ? 30 : 0;
	needs->cpus = needs->nodes = 2;
	if (point.tasks < 2)
		needs->unfit = "one task only unplugs; raise --tasks";
}

WORKLOAD({
	.summary =
		"pass or fail: allocation under a node mask while memory goes online and offline",
	.op = "round",
	.tasks = "processes",
	.size = "each allocation",
	.version = 1,
	.flags = CORRECTNESS | PROCESSES_ONLY | TAKES_THP | TAKES_HUGETLB,
	.defaults = "tasks=3 size=4M pin=none pages=default,thp,2M | tasks=2 size=256K pages=base",
	.full = "", /* current kernels fail on base pages, and this suite looks for changes */
	.check = "tasks=2 size=256K pages=base | pages=thp,2M",
	/* Half way through a rebuild; and between choosing a zone and taking a page from it. */
	.stalls = "build_zonerefs_node get_page_from_freelist",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
