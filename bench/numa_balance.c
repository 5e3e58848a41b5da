// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task touches pages of another node that NUMA balancing has marked: a hinting
 * fault each, and the migration that follows.  The wait for the scanner is not timed.
 */
#include <linux/mempolicy.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define MAX_WAIT_SECONDS 20
#define ONE_SCAN (32 * MIB) /* the least that one scan marks */
#define BITS_PER_WORD 64

static __thread char *memory;
static __thread int home;

/* The scanner goes by rising address, so it marks the page after the range last. */
static void await_scan(void)
{
	const double deadline = now_seconds() + MAX_WAIT_SECONDS;

	for (long faults = 0; !faults;) {
		if (now_seconds() > deadline)
			skip("NUMA balancing marked no page in %d s", MAX_WAIT_SECONDS);
		for (int turn = 0; turn < 100000; turn++)
			__asm__ volatile(""); /* it only scans while the task runs */
		faults = -faults_so_far();
		write_pages(memory + point.size, base_page);
		faults += faults_so_far();
	}
}

/* Moves the pages to the far node.  The scanner skips a range with a policy, so that is undone. */
static void send_away(const struct worker *w)
{
	const int away = far_node(w->id);
	const size_t len = point.size + base_page;
	unsigned long nodes[16] = { 0 };

	nodes[away / BITS_PER_WORD] = 1UL << away % BITS_PER_WORD;
	/* Twice: before Linux 5.13 the last pages moved stay in a per-CPU batch, unmarked. */
	for (int twice = 0; twice < 2; twice++)
		SYS(syscall(SYS_mbind, memory, len, MPOL_BIND, nodes, 1024, MPOL_MF_MOVE));
	write_pages(memory, len);
	if (node_of_page(memory) != away)
		fail("a page did not arrive on node %d", away);
	SYS(syscall(SYS_mbind, memory, len, MPOL_DEFAULT, NULL, 0, 0));
	await_scan();
	if (point.size > ONE_SCAN) /* the first pass may have begun before the move */
		await_scan();
}

/* Since Linux 6.7 the scanner would spend a whole period on each of the other mappings. */
static void exempt_other_mappings(void)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	char line[4096], *dash;

	while (maps && fgets(line, sizeof(line), maps)) {
		const unsigned long start = strtoul(line, &dash, 16);

		if (*dash == '-')
			syscall(SYS_mbind, start, strtoul(dash + 1, NULL, 16) - start, MPOL_LOCAL,
				NULL, 0, 0);
	}
	if (maps)
		fclose(maps);
}

/* With one more page at its end, for await_scan(). */
static void prepare(struct worker *w)
{
	memory = map_anonymous(point.size + base_page, MAP_PRIVATE);
	write_pages(memory, point.size + base_page);
	verify_pages(w, memory, point.size);
	home = node_of_page(memory);
	exempt_other_mappings();
	send_away(w);
}

static void cycle(struct worker *w)
{
	write_each_page(w, memory, point.size);
}

static void reset(struct worker *w)
{
	size_t at_home = 0, seen = 0;

	for (size_t at = 0; at < point.size; at += 16 * base_page, seen++)
		if (node_of_page(memory + at) == home)
			at_home++;
	if (2 * at_home < seen)
		skip("hinting faults brought few pages to node %d; free some of its memory", home);
	gauge("pages_migrated", 100.0 * at_home / seen, "%");
	send_away(w);
}

static void declare_needs(struct needs *needs)
{
	needs->each = 2 * point.size;
	needs->nodes = 2;
	needs->numa_balancing = true;
	if (point.numa != NUMA_LOCAL || point.pin == PIN_NONE)
		needs->unfit =
			"places its pages itself, away from a pinned task; leave out --numa and --pin";
}

WORKLOAD({
	.summary = "NUMA hinting faults bring pages to the task's node",
	.op = "page",
	.size = "each worker's mapping",
	.version = 1,
	.flags = TAKES_THP | PROCESSES_ONLY | BETWEEN_NODES,
	.defaults = "size=8M pages=base,thp",
	.full = "tasks=1,max pages=base | tasks=1 pages=thp",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
