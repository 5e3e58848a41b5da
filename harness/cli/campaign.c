// SPDX-License-Identifier: GPL-2.0-only
/* Everything that can be checked before `ab` or `bisect` boots a kernel. */
#include "harness/cli/cli.h"

static void refuse_other_kernels(const struct campaign *campaign)
{
	for_each(kernel, &campaign->kernels) {
		const struct strings boots = boot_folders(label_folder(campaign, kernel));
		const char *id = boots.n ? setup_id(campaign, kernel) : "";

		for_each(boot, &boots) {
			const struct facts facts = read_facts(*boot);

			if (facts.n && !same(fact(&facts, "setup_id"), id))
				die(EXIT_USAGE,
				    "%s holds results of another image, command line or machine; choose another --out or label",
				    label_folder(campaign, kernel));
		}
	}
}

const char *label_folder(const struct campaign *campaign, const struct kernel *kernel)
{
	return format("%s/%s", campaign->out, file_name_for(kernel->label));
}

const char *setup_id(const struct campaign *campaign, const struct kernel *kernel)
{
	const struct testbed *bed = &campaign->bed;

	return hash_text(format("%s %s", image_id(kernel),
				bed->host.name ? bed->host.name :
						 format("%s %u", guest_engine(&bed->guest),
							bed->guest.cpus)));
}

static void announce_reboots(const struct campaign *campaign)
{
	const struct host *host = &campaign->bed.host;

	say("This will REBOOT %s %s, with %s, ending all that runs there:", host->name,
	    campaign->options->boots ?
		    format("%zu times", campaign->options->boots * campaign->kernels.n) :
		    "until the verdicts are settled",
	    host->boot_command ? format("`%s`", host->boot_command) : "kexec");
	for_each(kernel, &campaign->kernels)
		say("  %s: %s %s", kernel->label, kernel->image, kernel->append);
	say("The default boot entry is not changed. The host stays on the last kernel until its next reboot.");
}

static void confirm_reboots(const struct campaign *campaign)
{
	char answer[16];

	if (!isatty(STDIN_FILENO))
		die(EXIT_USAGE, "rebooting %s needs --yes, or a terminal to confirm on",
		    campaign->bed.host.name);
	fputs("Go on? [y/N] ", stderr);
	if (!fgets(answer, sizeof(answer), stdin) || (*answer != 'y' && *answer != 'Y'))
		die(EXIT_USAGE, "not confirmed; nothing was rebooted");
}

bool plan_campaign(struct campaign *campaign)
{
	const struct options *options = campaign->options;
	struct request request = request_from(options, SUITE_NONE);
	bool runnable = false;

	if (!campaign->out && !options->dry_run)
		die(EXIT_USAGE, "no folder for the results; give --out DIR");
	campaign->bed = testbed_from(options);

	const struct shape shape = prepare_testbed(&campaign->bed, campaign->kernels.at,
						   campaign->kernels.n, &request);

	/* A guest's CPUs are ours to choose, so only a host's plan needs replaying. */
	campaign->plan = options->host && campaign->out ?
				 replay_or_make_plan(&request, &shape, campaign->out,
						     options->new_plan,
						     options->yes && !options->dry_run) :
				 make_plan(&request, &shape);
	fit_testbed(&campaign->bed, &campaign->plan);
	say("Machine: %s", describe_testbed(&campaign->bed));
	if (options->host)
		announce_reboots(campaign);
	for_each(entry, &campaign->plan.entries)
		runnable |= !entry->skip;
	if (options->dry_run || !runnable)
		print_plan(&campaign->plan, NULL);
	if (options->dry_run)
		return false;
	if (!runnable)
		die(EXIT_UNMEASURED, "every point is skipped");
	refuse_other_kernels(campaign);
	if (options->host && !options->yes)
		confirm_reboots(campaign);
	require_writable_folder(campaign->out);
	if (options->report)
		require_writable_folder(options->report);
	return true;
}
