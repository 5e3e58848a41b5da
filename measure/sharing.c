// SPDX-License-Identifier: GPL-2.0-only
/* --sharing: what the kernel's CPUs do to each other.  They take cache lines, and send IPIs. */
#include "measure/measure.h"

static const struct quantity shared_writes = {
	.metric = "shared_writes",
	.unit = SHARING_UNIT,
	.is_count = true,
	.floor = 0.1,
	.smallest = 0.2,
	.tolerated = 0.4,
	/* The count depends on how the tasks, and the batches of their caches, happen to
	   interleave. */
	.noise = { .one_task = 0.08,
		   .many_tasks = 0.08,
		   .worst = 0.15,
		   .resolution = 0.02,
		   .part = 0.02 },

	.noun = "shared writes",
	.worse = "more",
	.better = "fewer",
	.verb = "makes",
	.may = "may make",
	.title = "shared lines",
	.by_part = "Shared writes by each function",
	.decimals = 1,
};
REGISTER(quantities, 30, shared_writes);

static const struct quantity ipis = {
	.metric = "ipis",
	.unit = IPIS_UNIT,
	.is_count = true,
	.is_extra = true,
	.floor = 0.1,
	.smallest = 0.2,
	.tolerated = 0.4,
	.noise = { .one_task = 0.08, .many_tasks = 0.08, .worst = 0.15, .resolution = 0.02 },

	.noun = "IPIs",
	.worse = "more",
	.better = "fewer",
	.verb = "sends",
	.may = "may send",
	.title = "IPIs",
	.decimals = 1,
};
REGISTER(quantities, 31, ipis);

static const char *declared_points(const struct workload *workload)
{
	return workload->sharing;
}

static const char *cannot_share(const struct workload *workload, const struct demand *demand)
{
	if (workload->flags & CORRECTNESS)
		return "looks for races, and has no operations to compare; leave out --sharing";
	if (demand->point.tasks < 2 && !(workload->flags & FOREIGN_PROGRAM) &&
	    !demand->common.bystanders)
		return "one task has nobody to share with; use --tasks 2, or leave out --sharing";
	return NULL;
}

static const struct measure sharing = {
	.option = "sharing",
	.number = 2,
	.engine = "QEMU cache-line tracking",
	.headline = &shared_writes,
	.flags = NEEDS_PLUGIN | SPOILS_TIMES | DEPENDS_ON_HOST | CPUS_ON_ONE_NODE | COUNTS_IPIS,
	.plugin = WATCH_SHARING,
	.clock_unit = "ns",

	.seconds = 0.2,
	.repeat = 3,
	.lone_seconds = 0.2,
	.lone_repeat = 1,
	.min_cycles = 1,
	.warm_up = 0.25,
	.cpus = 2,
	.max_cpus = MAX_SHARING_CPUS,
	.cpu_rule = "takes 2 to 8 CPUs, and two show the same lines as more",

	.rule = "lines that CPUs fight over",
	/*
	 * Some things settle only by the kernel's clock.  For a second, x86 takes a new process to
	 * be on the CPU that forked it too, and looks there at each TLB flush.
	 */
	.min_warm_up = 1,
	.trial_seconds = 2,
	.min_blocks = 1 << 24, /* about 16,000 faults */

	.suite = declared_points,
	.tasks = "max",
	.pages = "base", /* under THP hardly any touch is a fault */
	.refusal = cannot_share,
	.caveat =
		"Values are shared writes per operation, counted by QEMU: the kernel's stores to a cache line that another CPU has used since its last store. That shows that a line is shared, not what that costs. How long a lock is held is not seen.",
	.limit = "the count shows that a line is shared, not what that costs",
};
REGISTER(measures, 30, sharing);
