// SPDX-License-Identifier: GPL-2.0-only
/* faultline export */
#include "harness/cli/cli.h"

int cmd_export(const struct options *options)
{
	const struct entry *chosen = NULL;

	if (options->operands.n != 1)
		reject("export takes one workload; `faultline list` names them");

	struct request request = request_from(options, SUITE_NONE);
	const struct testbed bed = testbed_for(options, (struct kernels){ 0 }, &request);
	const struct plan plan = make_plan(&request, &bed.counts);

	for_each(entry, &plan.entries)
		if (!chosen || (chosen->skip && !entry->skip))
			chosen = entry;
	if (!chosen || chosen->skip)
		reject("%s: %s", options->operands.at[0], chosen ? chosen->skip : "no such point");
	if (plan.entries.n > 1)
		say("Exporting the first of %zu points: %s", plan.entries.n,
		    describe_entry(chosen));
	fputs(export_reproducer(chosen, options->seconds ?: 1,
				chosen->workload->footprint && !chosen->workload->full),
	      stdout);
	return EXIT_CLEAN;
}
