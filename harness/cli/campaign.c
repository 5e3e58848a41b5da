// SPDX-License-Identifier: GPL-2.0-only
/* Everything that can be checked before `ab` or `bisect` boots a kernel. */
#include "harness/cli/cli.h"

static void refuse_other_kernels(const struct campaign *campaign)
{
	for_each(kernel, &campaign->bed.options.kernels) {
		const struct strings boots = boot_folders(label_folder(campaign, kernel));
		const char *id = boots.n ? setup_id(campaign, kernel) : "";

		for_each(boot, &boots) {
			const struct facts facts = read_facts(*boot);

			if (facts.n && !same(fact(&facts, "setup_id"), id))
				reject("%s holds results of another image, command line or machine; choose another --out or label",
				       label_folder(campaign, kernel));
		}
	}
}

static void announce_reboots(const struct campaign *campaign)
{
	const struct testbed *bed = &campaign->bed;

	say("This will REBOOT %s %s, with %s, ending all that runs there:", bed->description,
	    campaign->boots ? format("%zu times", campaign->boots * bed->options.kernels.n) :
			      "until the verdicts are settled",
	    bed->reboots_with);
	for_each(kernel, &bed->options.kernels)
		say("  %s: %s %s", kernel->label, kernel->image, kernel->append);
	say("The default boot entry is not changed. The host stays on the last kernel until its next reboot.");
}

static void confirm_reboots(const struct campaign *campaign)
{
	char answer[16];

	if (!isatty(STDIN_FILENO))
		reject("rebooting %s needs --yes, or a terminal to confirm on",
		       campaign->bed.description);
	fputs("Go on? [y/N] ", stderr);
	if (!fgets(answer, sizeof(answer), stdin) || (*answer != 'y' && *answer != 'Y'))
		reject("not confirmed; nothing was rebooted");
}

bool plan_campaign(struct campaign *campaign, const struct options *options)
{
	struct request request = request_from(options, SUITE_NONE);
	bool runnable = false;

	if (!options->kernels.n)
		reject("no kernel to boot; give --kernel LABEL=IMAGE for each");
	if (!campaign->out && !options->dry_run)
		reject("no folder for the results; give --out DIR");
	campaign->bed = testbed_for(options, &request);
	campaign->command_line = options->command_line;
	campaign->boots = options->boots;
	campaign->budget = options->budget;
	campaign->compare = options->compare;
	campaign->import = import_file;

	const bool real_machine = campaign->bed.ops->reboot;

	campaign->plan = make_plan(&request, &campaign->bed.counts);
	/* A guest's CPUs are ours to choose, so only a host's plan needs replaying. */
	if (real_machine && campaign->out)
		campaign->plan = replay_or_keep_plan(&request, campaign->plan, campaign->out,
						     options->new_plan,
						     options->yes && !options->dry_run);
	fit_testbed(&campaign->bed, &campaign->plan);
	if (real_machine)
		announce_reboots(campaign);
	for_each(entry, &campaign->plan.entries) {
		runnable |= !entry->skip;
		if (campaign->bed.counts_functions && !options->explain)
			entry->passes &= ~PROBED;
	}
	if (options->dry_run || !runnable)
		print_plan(&campaign->plan, NULL);
	if (options->dry_run)
		return false;
	if (!runnable)
		die("every point is skipped");
	refuse_other_kernels(campaign);
	if (real_machine && !options->yes)
		confirm_reboots(campaign);
	require_writable_folder(campaign->out);
	if (options->report)
		require_writable_folder(options->report);
	return true;
}
