// SPDX-License-Identifier: GPL-2.0-only
/* --footprint: the memory that a point costs a guest, and what it never gives back. */
#include "measure/measure.h"

#define MEMORY(name, in)                                                                  \
	.metric = name, .unit = in, .is_count = true, .is_memory = true, .worse = "more", \
	.better = "less", .verb = "uses", .may = "may use", .decimals = 1
#define NOISE(usual, at_worst, least)                                            \
	{                                                                        \
		.one_task = (usual), .many_tasks = (usual), .worst = (at_worst), \
		.resolution = (least), .part = 0.001                             \
	}

static const struct quantity footprint = {
	MEMORY("footprint", "bytes"),
	.floor = 4096,
	.background = 128 * KIB,
	.smallest = 0.01,
	.tolerated = 0.02,
	.noise = NOISE(0.001, 0.002, 0.0003),
	.noun = "memory",
	.title = "memory",
	.by_part = "Memory at the fullest",
};
REGISTER(quantities, 40, footprint);

/* A larger mm_struct is lost among a process's pages, so the slab caches are also judged alone. */
static const struct quantity slab_objects = {
	MEMORY("slab_objects", "bytes"),
	.is_extra = true,
	.is_incidental = true,
	.floor = 4096,
	.worth = 1,
	.background = 16 * KIB,
	.smallest = 0.002,
	.tolerated = 0.01,
	.noise = NOISE(0.0003, 0.0004, 0.0001),
	.noun = "slab memory",
	.title = "slab memory",
	.by_part = "Slab objects at the fullest",
};
REGISTER(quantities, 41, slab_objects);

static const struct quantity leaked = {
	.metric = "leaked",
	.unit = "bytes/op",
	.is_count = true,
	.is_memory = true,
	.is_extra = true,
	.floor = 0.01,
	.smallest = 0.2,
	.tolerated = 0.2,
	.noise = NOISE(0.1, 0.15, 0.02),

	.noun = "leaked",
	.worse = "more",
	.better = "less",
	.verb = "leaks",
	.may = "may leak",
	.title = "leaks",
	.by_part = "Memory that never came back",
	.decimals = 1,
};
REGISTER(quantities, 42, leaked);

/* Other measures record these two of a trial's own process.  Only a large change is a finding. */
static const struct quantity task_rss = {
	MEMORY("task_rss", "bytes"),
	.is_extra = true,
	.is_incidental = true,
	.floor = 4 * MIB,
	.smallest = 0.5,
	.noise = NOISE(0.05, 0.1, 0.02),
	.noun = "resident memory",
	.title = "RSS",
};
REGISTER(quantities, 43, task_rss);

static const struct quantity task_page_tables = {
	MEMORY("task_page_tables", "bytes"),
	.is_extra = true,
	.is_incidental = true,
	.floor = MIB,
	.smallest = 0.5,
	.noise = NOISE(0.05, 0.1, 0.02),
	.noun = "memory for page tables",
	.title = "page tables",
};
REGISTER(quantities, 44, task_page_tables);

/* The floor is only there so that a figure of 0 can be compared. */
const struct quantity users_memory = {
	MEMORY("memory", "bytes"),	    .floor = 0.001,   .smallest = 0.05,
	.noise = NOISE(0.015, 0.05, 0.002), .noun = "memory", .title = "memory",
};
REGISTER(quantities, 45, users_memory);

static const char *declared_points(const struct workload *workload)
{
	return workload->footprint;
}

static const char *has_no_footprint(const struct workload *workload, const struct demand *demand)
{
	if (workload->flags & CORRECTNESS)
		return "looks for races, and has no operations to compare; leave out --footprint";
	return NULL;
}

static const struct measure memory = {
	.option = "footprint",
	.number = 3,
	.engine = "QEMU memory accounting",
	.headline = &footprint,
	.flags = READS_MEMORY | SIDE_BY_SIDE | SPOILS_TIMES,
	.clock_unit = "ns",

	.seconds = 0.15,
	.repeat = 1,
	.lone_seconds = 0.15,
	.lone_repeat = 1,
	.min_cycles = 1,
	.cpus = 1,
	.max_cpus = UINT_MAX,

	.cmdline = "slab_nomerge", /* or a cache would go by the name of another of its size */
	.trial_seconds = 0.7,
	.suite = declared_points,
	.refusal = has_no_footprint,
	.caveat =
		"Values are the memory of a QEMU guest: what a point takes at its fullest, and what never comes back. Per-CPU memory grows with the CPUs, and is larger on a large host.",
	.limit = "per-CPU memory is larger on a large host",
};
REGISTER(measures, 40, memory);
