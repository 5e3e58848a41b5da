// SPDX-License-Identifier: GPL-2.0-only
/*
 * One task takes a memory block online and offline, which rebuilds the
 * zonelists.  The others allocate under a mask of all nodes but that block's.
 * No allocation may fail, and none may land outside the mask.  Nor may one of
 * the kernel's own land in the block, which is movable.
 *
 * From a series on zonelist rebuilds during hotplug, linux-mm, November 2026.
 */
#include <linux/kernel-page-flags.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>

#include "lib/workload.h"

#define MAX_NODES 1024
#define BATCH 512
#define OFFLINE_SECONDS 5
#define LONG_BITS (8 * sizeof(long))
#define is_control() (!strcmp(block, "none"))

PARAM_TEXT(block, "",
	   "the memory block's folder in /sys (see --hotplug-block), or none as a control");

static unsigned long mask[MAX_NODES / LONG_BITS];
static int state_file, excluded;
static bool began_online;

static void allocation_failed(int signal)
{
	kernel_bug("a huge page could not be had under the node mask, though the pool has them");
}

static void interrupt_offlining(int signal)
{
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
	SYS(sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt_offlining }, NULL));
	state_file = SYS(openat(folder, "state", O_RDWR));
	SYS(pread(state_file, text, 2, 0));
	began_online = text[1] == 'n';
}

/* Only that node's zonelist has its first allowed entry moved by the new zone: allocate there. */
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
	sched_setaffinity(0, sizeof(cpus), &cpus); /* a node may have none */
}

static void prepare(struct worker *w)
{
	if (point.pin == PIN_NONE && point.pages == PAGES_BASE)
		run_on_excluded_node(w->id);
	SYS(syscall(SYS_set_mempolicy, MPOL_BIND, mask, MAX_NODES + 1));
}

static const char *block_attribute(const char *name)
{
	static char text[64];
	char path[4096];

	snprintf(path, sizeof(path), "%s/%s", block, name);

	const int fd = SYS(open(path, O_RDONLY));

	text[SYS(read(fd, text, sizeof(text) - 1))] = '\0';
	close(fd);
	return text;
}

/* Such a page never moves, so offlining would go on forever. */
static void check_zone(void)
{
	const uint64_t pages = strtoull(block_attribute("../block_size_bytes"), NULL, 16) /
			       getpagesize();
	const uint64_t first = strtoull(block_attribute("phys_index"), NULL, 16) * pages;
	const bool movable = !strcmp(block_attribute("valid_zones"), "Movable\n");
	const int fd = open("/proc/kpageflags", O_RDONLY);
	uint64_t flags;

	if (fd < 0)
		return;
	for (uint64_t pfn = first; movable && pfn < first + pages; pfn++)
		if (pread(fd, &flags, sizeof(flags), (off_t)(pfn * sizeof(flags))) > 0 &&
		    flags & (1ULL << KPF_SLAB | 1ULL << KPF_PGTABLE))
			kernel_bug(
				"a %s page was allocated in ZONE_MOVABLE, so its block cannot go offline" NO_FIX_YET,
				flags >> KPF_SLAB & 1 ? "slab" : "page-table");
	close(fd);
}

/* Memory that is in use may refuse to go, for a while. */
static void set_state(const char *state)
{
	for (int tries = 0; alarm(OFFLINE_SECONDS), pwrite(state_file, state, strlen(state), 0) < 0;
	     tries++)
		if (errno == EINTR)
			check_zone();
		else if (errno != EBUSY || tries >= 100)
			fail("cannot set %s %s: %s; name a block that can be taken offline", block,
			     state, strerror(errno));
	alarm(0);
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

/* Warm-up goes without hotplug, so that a mask which is simply ignored is told from the race. */
static void cycle(struct worker *w)
{
	const bool plugging = !is_control() && !w->warming;

	if (!w->id && plugging) {
		/* In another zone it might never go offline again.  The journal restores that. */
		set_state(began_online ? "offline" : "online_movable");
		set_state(began_online ? "online_movable" : "offline");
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
	/* Half way through a rebuild, and between choosing a zone and taking a page from it. */
	.stalls = "build_zonerefs_node get_page_from_freelist",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
})
