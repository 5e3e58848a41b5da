// SPDX-License-Identifier: GPL-2.0-only
/* A workload that runs out of its cgroup's memory in its first few attempts. */
#include "lib/workload.h"

#define LIMIT (8 * MIB)

PARAM_NUMBER(times, 1, 0, 100, "the attempts that take too much");

static void prepare(struct worker *w)
{
	const int attempts = SYS(open("/tmp/attempts", O_WRONLY | O_CREAT | O_APPEND, 0600));

	SYS(write(attempts, "x", 1));
	if (lseek(attempts, 0, SEEK_END) <= times)
		write_pages(map_anonymous(2 * LIMIT, MAP_PRIVATE), 2 * LIMIT);
}

static void cycle(struct worker *w)
{
	op_done(w);
}

static void declare_needs(struct needs *needs)
{
	needs->memory_limit = LIMIT;
}

WORKLOAD({
	.summary = "nothing, after an OOM kill",
	.op = "turn",
	.tasks = "only 1",
	.version = 1,
	.needs = declare_needs,
	.prepare = prepare,
	.cycle = cycle,
})
