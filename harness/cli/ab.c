// SPDX-License-Identifier: GPL-2.0-only
/* faultline ab */
#include "harness/cli/cli.h"

int cmd_ab(const struct options *options)
{
	struct campaign campaign = { .out = options->out,
				     .gathers_evidence = !options->no_explain };

	if (!plan_campaign(&campaign, options))
		return EXIT_CLEAN;
	run_campaign(&campaign);
	if (!campaign.results.n)
		return EXIT_UNMEASURED;

	const enum exit_status status = print_comparison(&campaign.results, options, BRIEF);

	if (options->report && !interrupted)
		report_on(&campaign.results, options, options->report);
	return status == EXIT_CLEAN && campaign.incomplete ? EXIT_UNMEASURED : (int)status;
}
