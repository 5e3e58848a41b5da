// SPDX-License-Identifier: GPL-2.0-only
/* A run on the running kernel: which folder it belongs in, and where in its plan it starts. */
#include "harness/sweep/sweep.h"

/* A boot's folder is named by the start of its id. */
#define BOOT_NAME_LENGTH 13

/* Of another kernel than this one, if the label holds any. */
static const char *other_kernel_in(const char *label_folder, const struct facts *now)
{
	const struct strings boots = boot_folders(label_folder);

	for_each(boot, &boots) {
		const struct facts then = read_facts(*boot);

		if (*fact(&then, "kernel_id") &&
		    !same(fact(&then, "kernel_id"), fact(now, "kernel_id")))
			return fact(&then, "release");
	}
	return NULL;
}

static const char *choose_label(const char *results, const char *given, const struct facts *now)
{
	const char *label = given ? given : fact(now, "release");
	const char *other = other_kernel_in(format("%s/%s", results, file_name_for(label)), now);

	if (other && given)
		die(EXIT_USAGE,
		    "label '%s' holds another kernel (a build or command line of %s); choose another --label",
		    given, other);
	return other ? format("%s-%.6s", label, fact(now, "kernel_id")) : label;
}

static void count_trials(const char *folder, size_t *count, unsigned int *last_rep)
{
	const char *path = format("%s/trials.csv", folder);
	struct input input = exists(path) ? open_input(path) : input_from(path, "", 0);
	struct csv csv;

	if (csv_open(&csv, &input, "rep")) {
		for (; csv_next(&csv); ++*count)
			*last_rep = MAX(*last_rep,
					(unsigned int)csv_whole(&csv, csv_column(&csv, "rep")));
	}
	close_input(&input);
}

/* The marker holds the plan's hash, and the trials and repeats that the folder had before it. */
static struct position find_position(const struct plan *plan, const char *folder,
				     const char *marker)
{
	const char *hash = hash_text(plan_rows(plan)), *text = read_line(marker);
	const struct strings was = split(text ? text : "", " ");
	struct position from = { .boot = base_name(folder) };
	size_t trials = 0;

	store_repair(folder);
	count_trials(folder, &trials, &from.reps_before);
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

struct tally run_here(const struct plan *plan, const struct topology *topology, const char *results,
		      const char *given_label, const char *command_line)
{
	const struct facts now = describe_machine(topology, plan_folder(plan));
	const char *label = choose_label(results, given_label, &now);
	const char *folder = format("%s/%s/%.*s", results, file_name_for(label), BOOT_NAME_LENGTH,
				    boot_id());
	const char *marker = format("%s/unfinished", folder);
	const struct facts facts = run_facts(plan, label, command_line);

	require_writable_folder(folder);

	const struct position from = find_position(plan, folder, marker);

	recorder_start(plan, folder, &facts, "");
	run_plan(plan, &from, topology, recorder_put);

	struct tally tally = recorder_finish();

	say("%u trials ok, %u skipped, %u failed. Results: %s", tally.ok, tally.skipped,
	    tally.failed, folder);
	if (interrupted)
		say("Interrupted. %s, and the same command resumes.",
		    journal_pending() ? "`faultline restore` puts the settings back" :
					"The settings are restored");
	else
		unlink(marker);
	/* What was left to resume may have been nothing, or only points to skip. */
	tally.ok += from.step > 0;
	return tally;
}

struct tally check_here(const struct plan *plan, const struct topology *topology)
{
	recorder_start(plan, NULL, NULL, "");
	run_plan(plan, &(struct position){ .boot = "" }, topology, recorder_put);
	return recorder_finish();
}
