// SPDX-License-Identifier: GPL-2.0-only
/* Each task grows its heap and shrinks it again: a VMA changes and no page does. */
#include <sys/syscall.h>

#include "lib/workload.h"

static void set_break(uintptr_t end)
{
	if ((uintptr_t)syscall(SYS_brk, end) != end)
		fail("brk did not move the heap's end");
}

static void cycle(struct worker *w)
{
	static uintptr_t end;

	if (!end)
		end = syscall(SYS_brk, 0);
	set_break(end + point.size);
	at_fullest(w);
	set_break(end);
	op_done(w);
}

WORKLOAD({
	.summary = "the heap grows and shrinks, untouched",
	.op = "pair",
	.tasks = "processes",
	.size = "each step",
	.commits = "the maple tree, before it was merged",
	.version = 1,
	.flags = PROCESSES_ONLY,
	.defaults = "size=4K",
	.full = "tasks=1,max | tasks=1 explain",
	.sharing = "",
	.footprint = "tasks=1",
	.cycle = cycle,
})
