// SPDX-License-Identifier: GPL-2.0-only
/* Does nothing.  Under --footprint its row is the memory that the kernel keeps after it has booted.
 */
#include "lib/workload.h"

static void cycle(struct worker *w)
{
	op_done(w);
}

WORKLOAD({
	.summary = "nothing: what the idle kernel keeps after boot, under --footprint",
	.op = "boot",
	.version = 1,
	.flags = IDLE_KERNEL,
	.defaults = "tasks=1",
	.footprint = "",
	.cycle = cycle,
})
