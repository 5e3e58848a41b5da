// SPDX-License-Identifier: GPL-2.0-only
/* --exact: instructions per operation and function, counted by QEMU on one CPU. */
#include "measure/measure.h"

static const struct quantity instructions = {
	.metric = "instructions",
	.unit = "instructions/op",
	.is_count = true,
	.smallest = 0.001,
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
	.by_function = "Instructions in each function",
	.decimals = 2,
	.in_full = true,
};
REGISTER(quantities, 20, instructions);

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
	.flags = INSTRUCTION_CLOCK | FROM_SNAPSHOT,
	.plugin = WATCH_INSTRUCTIONS,
	.clock_unit = "instructions",
	.profile_period = 50021,

	.seconds = 0.04,
	.repeat = 3,
	.lone_seconds = 0.04,
	.lone_repeat = 1,
	.min_cycles = 1,
	.warm_up = 1, /* a count needs a settled heap and caches more than it needs to be quick */
	.cpus = 1,
	.max_cpus = 1,
	.cpu_rule = "counts on one CPU",

	.refusal = needs_more_cpus,
	.caveat =
		"Values are instructions per operation, counted by QEMU on one CPU: path length only, blind to contention, caches and IPI latency.",
	.limit = "path length only, blind to contention, caches and IPI latency",
};
REGISTER(measures, 20, exact);
