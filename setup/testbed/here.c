// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of the running kernel.  The plan runs in this process. */
#include "setup/testbed/testbed.h"

static bool here_selected(const struct testbed_options *options)
{
	return !options->kernels.n;
}

static void here_open(struct testbed *bed)
{
	if (bed->options.cpus || bed->options.memory || bed->options.nodes)
		reject("--cpus, --memory and --nodes go with --kernel");
	bed->counts = usable_cpus(&bed->topology);
}

static struct job_result here_run(struct testbed *bed, const struct kernel *kernel,
				  const struct job *job)
{
	lock_machine();
	job->execute(job->output.context);
	return (struct job_result){ .started = true, .ended = true, .errors = "" };
}

static const struct testbed_ops here = { .selected = here_selected,
					 .open = here_open,
					 .run = here_run };
REGISTER(testbeds, 10, here);
