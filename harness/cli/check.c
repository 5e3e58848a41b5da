// SPDX-License-Identifier: GPL-2.0-only
/* faultline check */
#include "harness/cli/cli.h"

static struct tally check_in_guest(const struct options *options, struct request *request)
{
	const struct kernels kernels = kernels_from(options);
	struct testbed bed = testbed_from(options);

	if (kernels.n > 1)
		die(EXIT_USAGE, "check takes one --kernel; `faultline ab` takes several");

	const struct shape shape = prepare_testbed(&bed, kernels.at, kernels.n, request);
	const struct plan plan = make_plan(request, &shape);

	fit_testbed(&bed, &plan);
	say("Machine: %s", describe_testbed(&bed));
	return run_boot(&bed, kernels.at, &plan, NULL, NULL).tally;
}

static struct tally check_running_kernel(const struct request *request)
{
	struct topology topology;

	topology_load(&topology);

	const struct shape shape = shape_of(&topology);
	const struct plan plan = make_plan(request, &shape);

	lock_machine();
	return check_here(&plan, &topology);
}

int cmd_check(const struct options *options)
{
	struct request request = request_from(options, SUITE_CHECK);
	struct buf valid = { 0 };

	for_each(workload, all_workloads())
		if ((*workload)->check)
			buf_item(&valid, ", ", (*workload)->name);
	for_each(workload, &request.workloads)
		if (!(*workload)->check)
			die(EXIT_USAGE, "%s shows nothing without a baseline; valid: %s",
			    (*workload)->name, buf_text(&valid));
	if (!options->kernels.n &&
	    (options->appends.n || options->cpus || options->memory || options->nodes))
		die(EXIT_USAGE, "--append, --cpus, --memory and --nodes go with --kernel");
	catch_interrupts();

	const struct tally tally = options->kernels.n ? check_in_guest(options, &request) :
							check_running_kernel(&request);

	checklist_print();
	return (int)tally_status(&tally);
}
