// SPDX-License-Identifier: GPL-2.0-only
/* faultline run */
#include "harness/cli/cli.h"

/* Old results that no longer open must not fail a run that measured. */
static void compare_with_previous(const struct options *options, const char *results)
{
	jmp_buf trap;

	if (setjmp(trap)) {
		die_trap = NULL;
		say("No comparison: %s", die_message);
		return;
	}
	die_trap = &trap;

	const struct datasets sides = load_latest(results);

	print_comparison(&sides, options, BRIEF);
	if (options->report)
		report_on(&sides, options, options->report);
	if (sides.n < 2)
		say("Now boot the other kernel and run the same command: it ends with the comparison.");
	die_trap = NULL;
}

static void name_left_out(struct plan whole, const struct plan *fitted)
{
	struct strings workloads = { 0 };
	struct map kept = { 0 };
	size_t left_out = 0;

	for_each(entry, &fitted->entries)
		map_intern(&kept, entry_id(entry));
	for_each(entry, &whole.entries) {
		if (entry->extra || map_find(&kept, entry_id(entry)) >= 0)
			continue;
		strings_add_new(&workloads, entry->workload->name);
		left_out++;
	}
	if (left_out)
		say("--budget leaves out %s, in %s.", plural(left_out, "point"),
		    join(workloads, ", "));
}

static struct plan plan_run(const struct options *options, const struct request *request,
			    const struct testbed *bed, const char *results)
{
	struct plan plan = make_plan(request, &bed->counts);

	if (bed->topology.real)
		plan.speed = measure_speed();
	if (request->budget)
		fit_to_budget(&plan, request, &bed->topology);
	plan = replay_or_keep_plan(request, plan, results, options->new_plan || !bed->topology.real,
				   !options->dry_run);
	if (request->budget)
		name_left_out(make_plan(request, &bed->counts), &plan);
	return plan;
}

int cmd_run(const struct options *options)
{
	struct request request = request_from(options, SUITE_NONE);
	const char *results = options->out ?: "results";
	struct testbed bed = testbed_for(options, (struct kernels){ 0 }, &request);

	request.budget = options->budget;
	if (!bed.topology.real && !options->dry_run)
		reject("hwloc describes another machine; use --dry-run, or unset HWLOC_SYNTHETIC and HWLOC_XMLFILE");
	if (options->dry_run) {
		const struct plan plan = plan_run(options, &request, &bed, results);

		print_plan(&plan, &bed.topology, estimate_plan(&plan, &bed.topology).seconds);
		return EXIT_CLEAN;
	}
	lock_machine();
	require_writable_folder(results);
	if (options->report)
		require_writable_folder(options->report);
	catch_interrupts();

	const struct plan plan = plan_run(options, &request, &bed, results);
	const struct estimate estimate = estimate_plan(&plan, &bed.topology);

	say("%s, %s: about %s.", plural(estimate.points, "point"), plural(estimate.trials, "trial"),
	    format_seconds(estimate.seconds));

	const struct boot_result result = run_here(&bed, &plan, results, options->label,
						   options->command_line, options->budget);

	if (result.ok && !interrupted)
		compare_with_previous(options, results);
	return journal_pending() ? EXIT_UNMEASURED : (int)boot_status(&result);
}
