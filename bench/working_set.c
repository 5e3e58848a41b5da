// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each task loops over more memory than its cgroup may hold, so every charge has to reclaim:
 * LRU scans, refaults, and swap or readahead, all at once.
 */
#include <linux/magic.h>
#include <sys/vfs.h>

#include "lib/workload.h"

#define LRU_GEN "/sys/kernel/mm/lru_gen/enabled"
#define OWN_BYTES (2 * MIB) /* what the trial itself is charged */
#define MIN_SHARE (4 * MIB) /* with less for a task, pages under writeback fill the cgroup */

PARAM_CHOICE(backing,
	     "private or shared anonymous pages, which are written; or a file's, which are read",
	     ANONYMOUS, MAPPED_FILE, SHARED);
PARAM_NUMBER(fits, 25, 5, 75, "the percentage of the working set that the cgroup's limit allows");

static __thread char *memory;

static void require_pressure(void)
{
	const size_t pages = point.size / base_page;
	unsigned char *resident = map_shared_state(pages);
	size_t count = 0;

	SYS(mincore(memory, point.size, resident));
	for (size_t page = 0; page < pages; page++)
		count += resident[page] & 1;
	/* With several tasks, one may have all the room for a while. */
	if (count == pages && point.tasks == 1)
		fail("all of the working set stayed in memory; the cgroup needs a lower limit");
	SYS(munmap(resident, pages));
}

static void prepare(struct worker *w)
{
	/* What the multi-generational LRU keeps and ages differs from boot to boot. */
	if (!access(LRU_GEN, R_OK) && number_in_file(LRU_GEN, "0x"))
		gauge("noise_floor", 7, "%");
	if (backing != MAPPED_FILE) {
		memory = map_anonymous(point.size, backing == SHARED ? MAP_SHARED : MAP_PRIVATE);
		write_pages(memory, point.size);
		return;
	}

	struct statfs where;

	SYS(fstatfs(open_sparse_file(0), &where));
	if (where.f_type == TMPFS_MAGIC)
		skip("a file in memory cannot be reclaimed; use --set files=disk");

	const int file = open_filled_file(point.size);

	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	memory = map_file(file, point.size, PROT_READ, MAP_SHARED);
}

static void cycle(struct worker *w)
{
	for (size_t at = 0; at < point.size; at += base_page) {
		if (((volatile char *)memory)[at] != 1)
			kernel_bug("a reclaimed page came back with other contents");
		if (backing != MAPPED_FILE)
			((volatile char *)memory)[at] = 1;
		op_done(w);
	}
	verify_pages(w, memory, point.size);
	if (w->verifying)
		require_pressure();
}

static void declare_needs(struct needs *needs)
{
	needs->each = point.size;
	needs->memory_limit = OWN_BYTES + point.tasks * (point.size / 100 * fits + OWN_BYTES / 8);
	if (backing == MAPPED_FILE)
		needs->disk = point.tasks * point.size;
	else
		needs->swap = point.tasks * point.size;
	if (point.size * fits / 100 < MIN_SHARE ||
	    needs->memory_limit > point.tasks * point.size / 10 * 9)
		needs->unfit = "would leave a task under 4M, or fit in its cgroup; raise --size";
	if (backing != MAPPED_FILE && point.pages == PAGES_THP)
		needs->unfit = "a huge page comes back from swap in pieces; use the workload swap";
}

WORKLOAD({
	.summary = "a working set is larger than its cgroup's limit",
	.op = "touch",
	.size = "each worker's working set",
	.version = 1,
	.flags = TAKES_THP,
	.defaults = "size=32M pages=base files=disk backing=anonymous,mapped_file",
	.full = "tasks=1,max size=16M",
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
