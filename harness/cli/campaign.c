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

			if (facts.n && has_results(*boot) && !same(fact(&facts, "setup_id"), id))
				reject("%s holds results of another image, command line, setting or machine; choose another --out or label",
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

void check_kernel_options(const struct options *options)
{
	if (!options->git && (options->series || options->config))
		reject("--%s goes with --git TREE", options->series ? "series" : "config");
	if (options->git && !options->config && select_testbed(&options->bed)->reboot)
		reject("our own config has no disk or network, so a host would not come back; give --config");
	if (!options->kernels.n && !options->series && (options->git || !options->side_settings.n))
		reject("no kernel to boot; give --kernel LABEL=%s for each",
		       options->git ? "REVISION" : "IMAGE");
}

static void require_out(const struct options *options)
{
	if (!options->out && !options->dry_run)
		reject("no folder for the results; give --out DIR");
}

static bool is_runnable(const struct plan *plan)
{
	for_each(entry, &plan->entries)
		if (!entry->skip)
			return true;
	return false;
}

static _Noreturn void refuse_plan(const struct plan *plan)
{
	print_plan(plan, NULL, 0);
	die("every point is skipped");
}

static void require_folders(const char *out, const struct options *options)
{
	require_writable_folder(out);
	if (options->report)
		require_writable_folder(options->report);
}

/* A mistake in the options should not wait for the builds. */
void check_before_building(const struct options *options)
{
	struct request request = request_from(options, SUITE_NONE);

	require_out(options);

	const struct testbed bed = testbed_for(options, (struct kernels){ 0 }, &request);
	const struct plan plan = make_plan(&request, &bed.counts);

	if (!is_runnable(&plan))
		refuse_plan(&plan);
	require_folders(options->out, options);
}

bool plan_campaign(struct campaign *campaign, const struct options *options, struct kernels kernels)
{
	struct request request = request_from(options, SUITE_NONE);

	require_out(options);
	campaign->bed = testbed_for(options, kernels, &request);
	campaign->command_line = options->command_line;
	campaign->is_series = options->series;
	campaign->boots = options->boots;
	campaign->budget = options->budget;
	campaign->compare = options->compare;
	campaign->import = import_file;

	const bool real_machine = campaign->bed.reboots_with;

	campaign->plan = make_plan(&request, &campaign->bed.counts);
	/* A guest's CPUs are ours to choose, so only a host's plan needs replaying. */
	if (real_machine && campaign->out)
		campaign->plan = replay_or_keep_plan(&request, campaign->plan, campaign->out,
						     options->new_plan,
						     options->yes && !options->dry_run);
	if (campaign->bed.ops->has_our_folders)
		campaign->plan.speed = measure_speed();
	fit_testbed(&campaign->bed, &campaign->plan);
	if (real_machine)
		announce_reboots(campaign);
	for_each(entry, &campaign->plan.entries)
		if (campaign->bed.counts_functions && !options->explain)
			entry->passes &= ~PROBED;
	if (campaign->budget)
		fit_campaign_to_budget(campaign);
	if (options->dry_run) {
		print_plan(&campaign->plan, NULL, campaign_seconds(campaign));
		printf("That is for %s of each side.%s\n",
		       plural(planned_rounds(campaign), "round"),
		       campaign->boots || kernels.n == 1 ?
			       "" :
			       " A point gets only as many as its verdict needs.");
		return false;
	}
	if (!is_runnable(&campaign->plan))
		refuse_plan(&campaign->plan);
	refuse_other_kernels(campaign);
	if (real_machine && !options->yes)
		confirm_reboots(campaign);
	require_folders(campaign->out, options);
	return true;
}
