// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of the running kernel.  The plan runs in this process. */
#include "setup/testbed/testbed.h"

static void here_open(struct testbed *bed)
{
	bed->counts = usable_cpus(&bed->topology);
}

static struct job_result here_run(struct testbed *bed, const struct kernel *kernel,
				  const struct job *job)
{
	lock_machine();
	job->execute(job->output.context);
	return (struct job_result){ .started = true, .ended = true, .errors = "" };
}

static const struct testbed_ops here = {
	.name = "the running kernel; give --kernel",
	.has_our_programs = true,
	.has_our_folders = true,
	.open = here_open,
	.run = here_run,
};
REGISTER(testbeds, 90, here);
