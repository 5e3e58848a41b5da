// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of the running kernel.  The plan runs in this process. */
#include "setup/testbed/testbed.h"

static void here_open(struct testbed *bed)
{
	bed->counts = usable_cpus(&bed->topology);
	bed->id = bed->options.kernels.n ?
			  format("%s %s", read_line("/proc/version"), read_line("/proc/cmdline")) :
			  NULL;
}

/* A mistake in the last side's settings should not wait until the others have been measured. */
static void here_fit(struct testbed *bed, const struct requirements *needed)
{
	if (!bed->options.kernels.n || strings_find(bed->options.given, "dry-run") >= 0)
		return;
	lock_machine();
	catch_interrupts();
	for_each(side, &bed->options.kernels) {
		const char *problem = begin_settings(side->settings);

		if (problem)
			reject("%s", problem);
		if (!restore_settings(false))
			die("stopping, since that setting is still in force");
	}
}

static struct job_result here_run(struct testbed *bed, const struct kernel *kernel,
				  const struct job *job)
{
	lock_machine();

	const char *problem = begin_settings(job->settings);

	if (problem)
		return (struct job_result){ .refusal = problem, .refusal_status = EXIT_USAGE };
	job->execute(job->output.context);
	return (struct job_result){ .started = true, .ended = true, .errors = "" };
}

static const struct testbed_ops here = {
	.name = "the running kernel; give --kernel",
	.has_our_programs = true,
	.has_our_folders = true,
	.open = here_open,
	.run = here_run,
	.fit = here_fit,
	.budget = 80,
};
REGISTER(testbeds, 90, here);
