// SPDX-License-Identifier: GPL-2.0-only
/* faultline ab */
#include "harness/cli/cli.h"

/* `skipped`: some commit did not build.  A dry run builds none. */
static struct kernels kernels_from_git(const struct options *options, bool *skipped)
{
	const struct builder builder = open_builder(options->git, options->config);
	const struct kernels wanted = revisions_from(options, &builder);

	if (options->dry_run) {
		for_each(kernel, &wanted)
			if (commit_of(kernel))
				say("To build: %s", commit_title(kernel));
		return (struct kernels){ 0 };
	}
	check_before_building(options);

	const struct kernels built = build_kernels(wanted, &builder, options->series);

	*skipped = built.n < wanted.n;
	return built;
}

/* A lone kernel is compared with the folder's first; or if it is that one, with the latest. */
static struct datasets sides_to_compare(const struct campaign *campaign)
{
	const struct strings labels = label_folders(campaign->out, SIZE_MAX);
	struct datasets sides = { 0 };

	if (campaign->bed.options.kernels.n > 1 || labels.n < 2)
		return campaign->results;

	const bool is_base = same(labels.at[0], campaign->results.at[0]->path);

	*push(&sides) = load_dataset(labels.at[0], import_file);
	*push(&sides) = is_base ? load_dataset(labels.at[labels.n - 1], import_file) :
				  campaign->results.at[0];
	return sides;
}

int cmd_ab(const struct options *options)
{
	struct campaign campaign = { .out = options->out,
				     .gathers_evidence = !options->no_explain };
	bool skipped = false;

	check_kernel_options(options);

	const struct kernels kernels = options->git ? kernels_from_git(options, &skipped) :
						      kernels_from(options);

	if (!plan_campaign(&campaign, options, kernels))
		return EXIT_CLEAN;
	run_campaign(&campaign);
	if (!campaign.results.n)
		return EXIT_UNMEASURED;

	const struct datasets sides = sides_to_compare(&campaign);
	const enum exit_status status = print_comparison(&sides, options, BRIEF);

	if (label_folders(campaign.out, SIZE_MAX).n >= MANY_KERNELS && !options->series &&
	    !differ_in_settings(&sides))
		say("From each kernel to the next: faultline history %s",
		    shell_quote(options->out));
	if (options->report && !interrupted)
		report_on(&sides, options, options->report);
	return status == EXIT_CLEAN && (campaign.incomplete || skipped) ? EXIT_UNMEASURED :
									  (int)status;
}
