// SPDX-License-Identifier: GPL-2.0-only
/* faultline check */
#include "harness/cli/cli.h"

int cmd_check(const struct options *options)
{
	struct request request = request_from(options, SUITE_CHECK);
	struct buf valid = { 0 };

	for_each(workload, &all_workloads)
		if ((*workload)->check)
			buf_item(&valid, ", ", (*workload)->name);
	for_each(workload, &request.workloads)
		if (!(*workload)->check)
			reject("%s shows nothing without a baseline; valid: %s", (*workload)->name,
			       buf_text(&valid));
	if (options->kernels.n > 1)
		reject("check takes one --kernel; `faultline ab` takes several");

	struct testbed bed = testbed_for(options, kernels_from(options), &request);
	struct plan plan = make_plan(&request, &bed.counts);

	fit_testbed(&bed, &plan);
	catch_interrupts();

	const struct boot_run run = { &bed, bed.options.kernels.at, &plan, .prefix = "",
				      .from.boot = "boot" };
	const struct boot_result result = run_boot(&run);

	if (result.end != BOOT_MISUSED)
		print_checklist(&plan, &result.checks);
	return (int)boot_status(&result);
}
