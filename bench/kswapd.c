// SPDX-License-Identifier: GPL-2.0-only
/*
 * One task reads through a sparse file without end, on a node that its page cache has
 * filled.
 * kswapd makes the room: watermarks, the node's LRU lists, shrinkers and shadow entries.
 */
#include "lib/workload.h"

#define CHUNK (128 * KIB)

static int file;
static off_t offset, file_bytes;

#define stolen() number_in_file("/proc/vmstat", "pgsteal_kswapd ")

static void read_more(void)
{
	static char data[CHUNK];

	for (size_t done = 0; done < point.size; done += CHUNK) {
		if (SYS(pread(file, data, CHUNK, offset)) != CHUNK || *data)
			kernel_bug("a hole did not read as zeros");
		offset = (offset + (off_t)CHUNK) % file_bytes;
	}
}

static void prepare(struct worker *w)
{
	const long before = stolen();

	gauge("noise_floor", 3, "%"); /* a window may cut one of kswapd's bursts */
	take_memory_from(memory_node(0));
	file_bytes = (off_t)roundup(4 * (size_t)sysconf(_SC_PHYS_PAGES) * base_page, CHUNK);
	file = open_sparse_file(file_bytes);
	for (off_t done = 0; stolen() == before; done += (off_t)point.size) {
		if (done > file_bytes / 2)
			skip("reading woke no kswapd: this filesystem caches no holes, or a cgroup limits us");
		read_more();
	}
}

static void cycle(struct worker *w)
{
	read_more();
	w->ops += point.size / base_page;
}

static void declare_needs(struct needs *needs)
{
	needs->disk = base_page;
	needs->memory_pressure = true;
	if (point.tasks > 1 || point.numa != NUMA_LOCAL || point.size % CHUNK)
		needs->unfit =
			"is for one task, and a multiple of 128K; use --tasks 1 --numa local";
}

WORKLOAD({
	.summary = "kswapd reclaims the cache of a file that is read without end",
	.op = "page",
	.tasks = "only 1",
	.size = "what a cycle reads",
	.version = 1,
	.defaults = "tasks=1 size=64M files=disk",
	.full = "",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
