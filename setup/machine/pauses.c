// SPDX-License-Identifier: GPL-2.0-only
/*
 * Detects that we were paused.  A frozen cgroup or a paused virtual machine sends no signal,
 * and the only sign is a sleep that ends late.  A busy machine also wakes us late, but the
 * kernel counts that as a wait for a CPU.
 */
#include "setup/machine/machine.h"

#define SHORTEST_PAUSE 0.2 /* seconds; a hypervisor may well keep a CPU for less */

/* The file has the nanoseconds on a CPU, those spent waiting for one, and the number of turns. */
struct cpu_time cpu_time_of(const char *task_folder)
{
	const struct strings fields = split(read_file(format("%s/schedstat", task_folder)), " \n");

	if (fields.n != 3 || same(fields.at[2], "0"))
		return (struct cpu_time){ NAN, NAN };
	return (struct cpu_time){ strtod(fields.at[0], NULL) / 1e9,
				  strtod(fields.at[1], NULL) / 1e9 };
}

double paused_seconds(double seconds_late, double *waited)
{
	const double waited_before = *waited;

	if (seconds_late < SHORTEST_PAUSE)
		return 0;
	*waited = cpu_time_of("/proc/self").waited;

	const double unexplained = seconds_late - (*waited - waited_before);

	return unexplained >= SHORTEST_PAUSE ? unexplained : 0;
}
