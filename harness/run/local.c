// SPDX-License-Identifier: GPL-2.0-only
/* A run on the running kernel: which folder it belongs in, and where in its plan it starts. */
#include "harness/run/run.h"

/* A boot's folder is named by the start of its id. */
#define BOOT_NAME_LENGTH 13

/* Returns why this run would be no repeat of those under that label, or NULL. */
static const char *conflict_in(const char *results, const char *label, const struct facts *now)
{
	for_each_in(boot, boot_folders(format("%s/%s", results, file_name_for(label)))) {
		const struct facts then = read_facts(*boot);
		const char *condition = other_condition(&then, now, MACHINE | SETTING);

		if (kernel_difference(&then, now) || may_be_another_build(&then, now))
			return format("another kernel (a build or command line of %s)",
				      fact(&then, "release"));
		if (condition)
			return format("runs that differ from this one in %s", condition);
	}
	return NULL;
}

static const char *choose_label(const char *results, const char *given, const struct facts *now)
{
	const char *label = given ?: fact(now, "release");
	const char *conflict = conflict_in(results, label, now);

	if (conflict && given)
		reject("label '%s' holds %s; choose another --label", given, conflict);
	for (unsigned int n = 1; conflict; n++) {
		label = format("%s-%.6s%s", fact(now, "release"), fact(now, "kernel_id"),
			       format_if(n > 1, "-%u", n));
		conflict = conflict_in(results, label, now);
	}
	return label;
}

/* The marker holds the plan's hash, and the trials and repeats that the folder had before it. */
static struct position find_position(const struct plan *plan, const char *folder,
				     const char *marker)
{
	const char *hash = hash_text(plan_rows(plan)), *text = read_line(marker);
	const struct strings was = split(text, " ");
	struct position from = { .boot = base_name(folder) };
	size_t trials = 0;

	store_repair(folder);
	for (struct reader reader = open_stored(folder, TRIALS_FILE); next_row(&reader); trials++) {
		const unsigned int rep = take_trial(&reader).rep;

		from.reps_before = MAX(from.reps_before, rep);
	}
	if (was.n == 3 && same(was.at[0], hash) && strtoul(was.at[1], NULL, 10) <= trials) {
		from.step = trials - strtoul(was.at[1], NULL, 10);
		from.reps_before = strtoul(was.at[2], NULL, 10);
		say("Resuming an interrupted run: %zu of its %zu trials are done.", from.step,
		    plan_steps(plan).n);
	} else {
		write_text(marker, format("%s %zu %u\n", hash, trials, from.reps_before));
	}
	return from;
}

struct boot_result run_here(struct testbed *bed, const struct plan *plan, const char *results,
			    const char *given_label, const char *command_line, double budget)
{
	const struct facts now = describe_machine(&bed->topology, plan_folder(plan));
	const char *label = choose_label(results, given_label, &now);
	const char *folder = format("%s/%s/%.*s", results, file_name_for(label), BOOT_NAME_LENGTH,
				    boot_id());
	const char *marker = format("%s/unfinished", folder);
	struct boot_run run = {
		.bed = bed, .plan = plan, .folder = folder, .prefix = "", .budget = budget
	};

	require_writable_folder(folder);
	run.facts = run_facts(plan, label, command_line);
	run.from = find_position(plan, folder, marker);

	struct boot_result result = run_boot(&run);

	if (end_deadline()) {
		name_unmeasured(plan, string_list(folder), "");
		result.end = BOOT_FINISHED;
	}
	say("%u trials ok, %u skipped, %u failed. Results: %s", result.ok, result.skipped,
	    result.failed, folder);
	if (interrupted)
		say("Interrupted. %s, and the same command resumes.",
		    journal_pending() ? "`faultline restore` puts the settings back" :
					"The settings are restored");
	else
		remove_guarded(marker);
	/* What was left to resume may have been nothing, or only points to skip. */
	result.ok += run.from.step > 0;
	return result;
}
