// SPDX-License-Identifier: GPL-2.0-only
/* Takes what a runner reports, here or from afar: stores it, and tells the user what matters. */
#include "harness/sweep/sweep.h"

#define MAX_TOLD 4096

/* Each trial's memory is released after it, so nothing here may point into that. */
static struct {
	const struct plan *plan;
	const char *folder, *prefix;
	struct steps steps;
	const struct step *step, *last_begun;
	const char *samples;
	struct tally tally;
	bool diagnosed;
	uint64_t told[MAX_TOLD];
	size_t nr_told;
} recorder;

struct facts run_facts(const struct plan *plan, const char *label, const char *command_line)
{
	struct facts facts = { 0 };
	struct strings seen = { 0 };

	add_fact(&facts, "label", label);
	add_fact(&facts, "command", command_line);
	add_fact(&facts, "started", format("%.3f", clock_ns(CLOCK_REALTIME) / 1e9));
	add_fact(&facts, "window_s", format("%g", plan->seconds));
	for_each(entry, &plan->entries) {
		const struct workload *workload = entry->workload;

		if (!strings_add_new(&seen, workload->name))
			continue;
		add_fact(&facts, format("workload.%s", workload->name), workload->summary);
		add_fact(&facts, format("operation.%s", workload->name), workload->op);
		add_fact(&facts, format("tasks.%s", workload->name), workload->tasks);
	}
	return facts;
}

/* Without a folder nothing is stored. */
void recorder_start(const struct plan *plan, const char *folder, const struct facts *facts,
		    const char *prefix)
{
	memset(&recorder, 0, sizeof(recorder));
	recorder.plan = plan;
	recorder.folder = folder;
	recorder.prefix = prefix;
	recorder.steps = plan_steps(plan);
	progress_start(plan, &recorder.steps, prefix);
	checklist_start(plan);
	if (folder) {
		store_append(folder, BOOT_FILE, facts_as_rows(facts));
		store_append(folder, PLAN_FILE, plan_rows(plan));
	}
}

static void tell_once(const char *topic, const char *message)
{
	const uint64_t hash = hash_bytes(topic, strlen(topic));

	for (size_t i = 0; i < recorder.nr_told; i++)
		if (recorder.told[i] == hash)
			return;
	if (recorder.nr_told < MAX_TOLD)
		recorder.told[recorder.nr_told++] = hash;
	say("%s%s", recorder.prefix, message);
}

static void take_diagnosis(const char *text)
{
	const enum diagnosis diagnosis = *text - '0';

	checklist_note(recorder.step->entry,
		       diagnosis == AFFECTED	 ? CHECK_AFFECTED :
		       diagnosis == NOT_AFFECTED ? CHECK_NOT_AFFECTED :
						   CHECK_CANNOT_TELL,
		       text + !!*text);
	recorder.tally.affected += diagnosis == AFFECTED;
	recorder.tally.undecided += diagnosis == CANNOT_TELL;
	recorder.diagnosed = true;
}

/* A trial that is ok and has a reason did not get what it asked for, so its pass proves nothing. */
static void note_check(const char *status, const char *reason, const char *complaint)
{
	const struct entry *entry = recorder.step->entry;

	if (*complaint) {
		checklist_note(entry,
			       ends_with(complaint, NO_FIX_YET) ? CHECK_KNOWN_FAULT :
								  CHECK_NEW_FAULT,
			       complaint);
	} else if (!recorder.diagnosed) {
		recorder.tally.undecided += same(status, "ok") && *reason;
		checklist_note(entry,
			       same(status, "skipped") ? CHECK_NOT_RUN :
			       *reason		       ? CHECK_CANNOT_TELL :
							 CHECK_PASS,
			       reason);
	}
}

static void tell_outcome(const char *status, const char *reason, const char *complaint)
{
	const struct step *step = recorder.step;
	const char *point_name = describe_entry(step->entry);
	const bool ok = same(status, "ok"), race = step->entry->workload->flags & CORRECTNESS;

	if (recorder.plan->check)
		note_check(status, reason, complaint);
	else if (*complaint)
		say("%sKERNEL MISBEHAVED in %s: %s", recorder.prefix, point_name, complaint);
	else if (step->pass != PASS_TIME && same(status, "skipped"))
		tell_once(format("%s%s", pass_names[step->pass], reason),
			  format("No %s pass: %s.", pass_names[step->pass], reason));
	else if (*reason)
		tell_once(format("%s%s", point_name, reason),
			  format("%s: %s: %s.", point_name, ok ? "note" : status, reason));
	else if (race)
		say("%s%s: pass.", recorder.prefix, point_name);
}

static void take_trial(const char *row)
{
	const char *text = format("%s%s", stored_header(TRIALS_FILE), row);
	struct input input = input_from("a trial's result", text, strlen(text));
	struct csv csv;

	if (!csv_open(&csv, &input, "status") || !csv_next(&csv))
		return;

	const char *status = csv_get(&csv, "status"),
		   *complaint = csv_get(&csv, "kernel_complaint");

	if (recorder.folder)
		store_trial(recorder.folder, recorder.samples, row);
	recorder.tally.ok += same(status, "ok");
	recorder.tally.skipped += same(status, "skipped");
	recorder.tally.failed += !same(status, "ok") && !same(status, "skipped");
	recorder.tally.misbehaved += *complaint != '\0';
	tell_outcome(status, csv_get(&csv, "reason"), complaint);
	recorder.step = NULL;
}

static void begin_step(const char *text)
{
	long index;

	if (!parse_count(text, &index) || (size_t)index >= recorder.steps.n)
		return;
	recorder.step = &recorder.steps.at[index];
	recorder.last_begun = recorder.step;
	recorder.samples = "";
	recorder.diagnosed = false;
	progress_show(index);
}

void recorder_put(enum channel channel, const char *text)
{
	const char *folder = recorder.folder;

	if (channel == CHANNEL_BEGIN)
		begin_step(text);
	else if (channel == CHANNEL_SAMPLES)
		recorder.samples = format("%s", text);
	else if (channel == CHANNEL_TRIAL && recorder.step)
		take_trial(text);
	else if (channel == CHANNEL_DIAGNOSIS && recorder.step)
		take_diagnosis(text);
	else if (channel == CHANNEL_FACTS && folder)
		store_append(folder, BOOT_FILE, text);
	else if (channel == CHANNEL_CONFIG && folder)
		write_text(format("%s/config.txt", folder), text);
	else if (channel == CHANNEL_LOG && folder)
		store_append(folder, KERNEL_LOG_FILE, text);
	else if (channel == CHANNEL_LOG && first_complaint(text))
		fputs(text, stdout);
}

const struct step *recorder_step(void)
{
	return recorder.step;
}

/* So that a crash can be recorded as the last step's outcome. */
void recorder_reopen_step(void)
{
	recorder.step = recorder.last_begun ? recorder.last_begun : recorder.steps.at;
	recorder.samples = "";
}

struct tally recorder_finish(void)
{
	progress_end();
	return recorder.tally;
}

enum exit_status tally_status(const struct tally *tally)
{
	if (tally->misbehaved || tally->affected)
		return EXIT_FINDING;
	return interrupted || tally->failed || tally->ok <= tally->undecided ? EXIT_UNMEASURED :
									       EXIT_CLEAN;
}
