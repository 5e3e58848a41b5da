// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frozen cgroup or a paused virtual machine sends no signal.  Its only sign is a sleep
 * that ends late.  A busy machine also wakes us late, but counts that as a wait for a CPU.
 */
#include "setup/machine/machine.h"

#define SHORTEST_PAUSE 0.2 /* seconds; a hypervisor may well keep a CPU for less */

/* The file has the nanoseconds on a CPU, those spent waiting for one, and the number of turns. */
double seconds_waited_for_cpu(const char *task_folder)
{
	const struct strings fields = split(read_file(format("%s/schedstat", task_folder)), " \n");

	return fields.n == 3 && !same(fields.at[2], "0") ? strtod(fields.at[1], NULL) / 1e9 : NAN;
}

double paused_seconds(double seconds_late, double *waited)
{
	const double waited_before = *waited;

	if (seconds_late < SHORTEST_PAUSE)
		return 0;
	*waited = seconds_waited_for_cpu("/proc/self");

	const double unexplained = seconds_late - (*waited - waited_before);

	return unexplained >= SHORTEST_PAUSE ? unexplained : 0;
}
