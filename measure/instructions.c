// SPDX-License-Identifier: GPL-2.0-only
/* --exact: instructions per operation and function, counted by QEMU on one CPU. */
#include "measure/measure.h"

static const struct quantity instructions = {
	.metric = "instructions",
	.unit = "instructions/op",
	.is_count = true,
	.smallest = 0.001,
	.tolerated = 0.02,
	.noise = {
		.one_task = 0.0005,
		.many_tasks = 0.0005,
		.worst = 0.0075,
		.resolution = 0.00005,
		.builds = 0.005, /* a larger faultline maps more pages */
		.part = 0.0002,
	},

	/* More instructions need not take more time, so a count is never said to be slower. */
	.noun = "instructions",
	.worse = "more",
	.better = "fewer",
	.verb = "takes",
	.may = "may take",
	.title = "instructions",
	.by_part = "Instructions in each function",
	.longer = "got longer",
	.shorter = "got shorter",
	.decimals = 2,
	.in_full = true,
};
REGISTER(quantities, 20, instructions);

/*
 * Each of these is one instruction, and may cost as much as a hundred.  How many depends on the
 * CPU, so each has its own verdict, and they are never added up.
 */
#define COSTLY_COUNT(name)                                                                    \
	.metric = name, .unit = name "/op", .is_count = true, .is_extra = true, .worth = 100, \
	.floor = 0.01, .smallest = 0.01, .worse = "more", .better = "fewer", .decimals = 1
#define NOISE(usual, at_worst)                                                   \
	{                                                                        \
		.one_task = (usual), .many_tasks = (usual), .worst = (at_worst), \
		.resolution = 0.0001, .part = 0.002                              \
	}

static const struct quantity locked_ops = {
	COSTLY_COUNT("locked_ops"),
	.background = 500,
	.tolerated = 0.03,
	.noise = NOISE(0.003, 0.01),
	.noun = "locked operations",
	.verb = "makes",
	.may = "may make",
	.title = "locked ops",
	.by_part = "Locked operations in each function",
};
REGISTER(quantities, 21, locked_ops);

static const struct quantity tlb_flushes = {
	COSTLY_COUNT("tlb_flushes"),
	.background = 10,
	.tolerated = 0.05,
	.noise = NOISE(0.003, 0.01),
	.noun = "TLB flushes",
	.verb = "makes",
	.may = "may make",
	.title = "TLB flushes",
	.by_part = "TLB flushes in each function",
};
REGISTER(quantities, 22, tlb_flushes);

static const struct quantity lines_touched = {
	COSTLY_COUNT("lines_touched"),
	.background = 3000,
	.tolerated = 0.15,
	.noise = NOISE(0.015, 0.02), /* work that just fits in the cache varies most */
	.noun = "cold cache lines",
	.verb = "touches",
	.may = "may touch",
	.title = "cold lines",
	.by_part = "Cold cache lines in each function",
};
REGISTER(quantities, 23, lines_touched);

static const char *needs_more_cpus(const struct workload *workload, const struct demand *demand)
{
	if (workload->flags & CORRECTNESS)
		return "looks for races, which needs more than one CPU; leave out --exact";
	if (demand->point.tasks > 1)
		return "needs more than one CPU, and --exact has one; use --tasks 1, or leave out --exact";
	if (demand->needs.cpus > 1)
		return "needs more than one CPU, and --exact has one; leave out --exact";
	return NULL;
}

static const struct measure exact = {
	.option = "exact",
	.number = 1,
	.engine = "QEMU instruction counting",
	.headline = &instructions,
	.flags = INSTRUCTION_CLOCK | FROM_SNAPSHOT | SIDE_BY_SIDE,
	.plugin = WATCH_INSTRUCTIONS,
	.clock_unit = "instructions",
	.profile_period = 50021,

	.seconds = 0.04,
	.repeat = 2,
	.lone_seconds = 0.04,
	.lone_repeat = 1,
	.min_cycles = 1,
	.warm_up = 1, /* a count needs a settled heap and caches more than it needs to be quick */
	.cpus = 1,
	.max_cpus = 1,
	.cpu_rule = "counts on one CPU",

	.trial_seconds = 0.6,
	.clock_seconds = 10,
	.refusal = needs_more_cpus,
	.caveat =
		"Values are counts per operation, made by QEMU on one CPU. They show the path taken, not its time: contention and IPI latency are not seen.",
	.limit = "the path taken, not its time; blind to contention and IPI latency",
};
REGISTER(measures, 20, exact);
