// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drains the per-CPU page lists before a trial is counted.
 *
 * The pages that the boot left there count towards pcp->high.  So they decide how many of
 * the workload's pages go through the buddy lists in each cycle.  Every boot of one image
 * leaves the same number, so two equal kernels would show a steady difference.
 */
#include <numa.h>
#include <numaif.h>

#include "setup/machine/machine.h"

#define HIGH_FRACTION "/proc/sys/vm/percpu_pagelist_high_fraction"
#define FREED_PER_NODE (4 * MIB)

/*
 * No file asks for a drain.  But with pcp->high at its floor of four batches, each freed
 * page takes a batch with it.  So this frees some pages on each node, in the zone that a
 * workload would use first.
 */
void drain_page_lists(const struct topology *topology)
{
	const char *fraction = read_line(HIGH_FRACTION);
	const size_t bytes = FREED_PER_NODE * topology->nodes.n;

	/* Before Linux 5.14 there is no such file, and the lists hold only six batches. */
	if (!fraction)
		return;

	char *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct bitmask *nodes = numa_allocate_nodemask();

	if (pages == MAP_FAILED)
		die("cannot map %s: %m", format_size(bytes));
	madvise(pages, bytes, MADV_NOHUGEPAGE);
	for_each(node, &topology->nodes)
		numa_bitmask_setbit(nodes, node->id);
	mbind(pages, bytes, MPOL_INTERLEAVE, nodes->maskp, nodes->size + 1, 0);
	numa_bitmask_free(nodes);
	for (size_t at = 0; at < bytes; at += base_page)
		pages[at] = 1;
	privileged_write(HIGH_FRACTION, format("%d", INT_MAX));
	munmap(pages, bytes);
	privileged_write(HIGH_FRACTION, fraction);
}
