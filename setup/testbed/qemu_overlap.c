// SPDX-License-Identifier: GPL-2.0-only
/* Whether a guest's CPUs ran at the same time during a trial.  If not, a race was hardly tried. */
#include "setup/testbed/qemu.h"

/* Two CPUs that each run a quarter of the time meet for a sixteenth of it. */
#define LEAST_SHARE 0.25

struct host_time host_time_of(pid_t qemu)
{
	const char *threads = format("/proc/%d/task", qemu);
	struct host_time sum = { .clock = now_seconds() };

	for_each_in(name, list_folder(threads)) {
		const struct cpu_time own = cpu_time_of(format("%s/%s", threads, *name));

		sum.threads.ran += fmax(own.ran, 0);
		sum.threads.waited += fmax(own.waited, 0);
	}
	return sum;
}

const char *why_no_overlap(const struct host_time *before, const struct host_time *after,
			   size_t host_cpus)
{
	const double ran = after->threads.ran - before->threads.ran;
	const double wanted = ran + after->threads.waited - before->threads.waited;

	if (host_cpus < 2)
		return "the guest's CPUs took turns on one of the host's, so the race was hardly tried; allow faultline two";
	/* With more time on CPUs than on the clock, some ran together however long they waited. */
	if (ran >= LEAST_SHARE * wanted || ran > after->clock - before->clock)
		return NULL;
	return "the host was so busy that the guest's CPUs seldom ran at once, so the race was hardly tried; run it again on an idle host";
}
