// SPDX-License-Identifier: GPL-2.0-only
/* Takes what a runner reports, on any testbed: stores it, and tells the user what matters. */
#include "harness/run/run.h"

#define MAX_TOLD 1000

/* The hashes of what was said, which a campaign's boots share. */
struct told {
	atomic_uint count;
	uint64_t hashes[MAX_TOLD];
};

struct told *new_told(void)
{
	return shared_memory(sizeof(struct told));
}

static bool describes_boot(const struct boot_run *run)
{
	return run->folder && !run->helper_console;
}

/* It goes before the machine's, whose /boot may hold that of another build of this release. */
static const char *known_config(const struct boot_run *run)
{
	return run->kernel ? run->kernel->config : NULL;
}

struct recorder *start_recorder(const struct boot_run *run)
{
	struct recorder *r = xalloc(sizeof(*r));

	*r = (struct recorder){ .pool = pool_new(), .run = run, .steps = plan_steps(run->plan) };
	r->told = run->told ?: xalloc(sizeof(*r->told));
	r->progress = start_progress(run->plan, &r->steps, run->prefix);
	push_all(&r->facts, run->bed->facts);
	if (describes_boot(run)) {
		store_append(run->folder, BOOT_FILE, fact_rows(&run->facts));
		store_append(run->folder, PLAN_FILE, plan_rows(run->plan));
	}
	if (describes_boot(run) && known_config(run))
		store_config(run->folder, known_config(run));
	return r;
}

static bool was_told(const struct recorder *r, const char *topic)
{
	const uint64_t hash = hash_bytes(topic, strlen(topic));

	for (unsigned int i = 0; i < MIN(r->told->count, MAX_TOLD); i++)
		if (r->told->hashes[i] == hash)
			return true;
	return false;
}

static void say_once(struct recorder *r, const char *topic, const char *message)
{
	if (was_told(r, topic))
		return;
	r->told->hashes[r->told->count++ % MAX_TOLD] = hash_bytes(topic, strlen(topic));
	say("%s%s", r->run->prefix, message);
}

static void add_check(struct recorder *r, enum check_outcome outcome, const char *why)
{
	with_pool(r->pool)
		*push(&r->result.checks) = (struct check){ r->step->entry, outcome,
							   printable(why) };
}

static void take_diagnosis(struct recorder *r, const char *text)
{
	const enum check_outcome outcomes[] = { CHECK_NOT_AFFECTED, CHECK_AFFECTED,
						CHECK_CANNOT_TELL };
	const enum diagnosis diagnosis = MIN((unsigned int)(*text - '0'), CANNOT_TELL);

	add_check(r, outcomes[diagnosis], *text ? text + 1 : text);
	r->result.affected += diagnosis == AFFECTED;
	r->result.undecided += diagnosis == CANNOT_TELL;
	r->diagnosed = true;
}

/* A trial that is ok and has a reason did not get what it asked for, so its pass proves nothing. */
static void take_check(struct recorder *r, const struct stored_trial *trial)
{
	const char *error = trial->kernel_error;
	const enum check_outcome if_run = *trial->reason ? CHECK_CANNOT_TELL : CHECK_PASS;

	if (*error) {
		add_check(r, ends_with(error, NO_FIX_YET) ? CHECK_KNOWN_FAULT : CHECK_NEW_FAULT,
			  error);
	} else if (!r->diagnosed) {
		r->result.undecided += trial->status == TRIAL_OK && *trial->reason;
		add_check(r, trial->status == TRIAL_SKIPPED ? CHECK_NOT_RUN : if_run,
			  trial->reason);
	}
}

static void say_outcome(struct recorder *r, const struct stored_trial *trial)
{
	const char *name = describe_entry(r->step->entry);
	const char *outcome = format("%s: %s: %s.", name,
				     trial->status == TRIAL_OK ? "note" :
								 status_names[trial->status],
				     trial->reason);

	if (*trial->kernel_error)
		say("%sKERNEL MISBEHAVED in %s: %s", r->run->prefix, name, trial->kernel_error);
	else if (r->step->pass != PASS_TIME && trial->status == TRIAL_SKIPPED &&
		 !was_told(r, trial->reason))
		say_once(r, format("%s %s", trial->pass, trial->reason),
			 format("No %s pass: %s.", trial->pass, trial->reason));
	else if (trial->status > TRIAL_SKIPPED)
		say_once(r, format("%s%s", r->run->prefix, outcome), outcome);
	else if (*trial->reason) /* one reason may skip dozens of points */
		say_once(r, trial->reason, outcome);
	else if (r->step->entry->workload->flags & CORRECTNESS)
		say_once(r, format("%s %s", fact(&r->run->facts, "label"), name),
			 format("%s: pass.", name));
}

static struct reader reader_of_rows(const char *rows, enum stored_file file)
{
	const char *text = format("%s%s", stored_header(file), rows);

	return reader_for(input_from("the agent's results", text, strlen(text)), file);
}

/* A stall that may be the host's doing spoils the trial's times, and must hide no later error. */
static void spoil_by_stall(struct recorder *r, struct stored_trial *trial)
{
	trial->kernel_error = r->hard_error ?: trial->kernel_error;
	r->samples.len = 0;
	if (trial->status != TRIAL_OK)
		return;
	trial->status = TRIAL_FAILED;
	trial->reason = "it stalled, so its times mean nothing";
}

/* `check` is there to try the race, so it must not end as if it had. */
static void note_untried_race(const struct recorder *r, struct stored_trial *trial)
{
	const struct entry *entry = r->step->entry;

	if (!(entry->workload->flags & CORRECTNESS) || entry->demand.needs.cpus < 2)
		return;
	trial->reason = r->no_overlap;
	if (r->run->plan->check)
		trial->status = TRIAL_FAILED;
}

static void store_trees(const struct recorder *r, const struct stored_trial *trial)
{
	const struct boot_run *run = r->run;

	if (r->paths.len)
		store_append(run->folder, PATHS_FILE, tree_row(trial, r->paths.text));
	if (r->addresses.len && run->kernel && run->kernel->debug.vmlinux)
		store_append(run->folder, ADDRESSES_FILE, tree_row(trial, r->addresses.text));
	if (r->code.len && run->stores_code)
		store_append(run->folder, CODE_FILE, tree_row(trial, r->code.text));
}

static void end_step(struct recorder *r, const char *row)
{
	struct reader reader = reader_of_rows(row, TRIALS_FILE);

	if (!next_row(&reader))
		return;

	struct stored_trial trial = take_trial(&reader);

	if (host_explains_hang(&trial, &r->facts))
		spoil_by_stall(r, &trial);
	if (r->no_overlap && trial.status == TRIAL_OK && !*trial.reason)
		note_untried_race(r, &trial);
	/* The plugin's rows begin with the headline, so they come first. */
	if (r->run->folder)
		store_trial(r->run->folder,
			    format("%s%s",
				   trial.status == TRIAL_OK ? sample_rows(&trial, &r->watched) : "",
				   r->samples.len ? r->samples.text : ""),
			    trial_row(trial));
	if (r->run->folder && trial.status == TRIAL_OK)
		store_trees(r, &trial);
	trial = excuse_hang(trial, &r->facts);
	r->result.ok += trial.status == TRIAL_OK;
	r->result.skipped += trial.status == TRIAL_SKIPPED;
	r->result.failed += trial.status > TRIAL_SKIPPED;
	r->result.misbehaved += *trial.kernel_error != '\0';
	r->result.new_fault |= *trial.kernel_error && !ends_with(trial.kernel_error, NO_FIX_YET);
	(r->run->plan->check ? take_check : say_outcome)(r, &trial);
	r->step = NULL;
}

static void take_metrics(struct recorder *r, const char *text)
{
	const struct strings fields = split(text, "\t\n");

	r->watched.n = 0;
	for (size_t i = 0; i + 2 < fields.n; i += 3)
		add_metric(&r->watched, fields.at[i], strtod(fields.at[i + 1], NULL),
			   fields.at[i + 2]);
}

/* A mistake would have ended the boot, so these may be meant for a program. */
static void tell_unused_words(struct recorder *r)
{
	const struct strings unused = split(fact(&r->facts, REFUSED_PARAMETERS), " ");
	struct buf words = { 0 };

	for_each_in(word, split(r->run->kernel ? r->run->kernel->append : NULL, " "))
		if (strings_find(unused, *word) >= 0)
			buf_item(&words, " ", *word);
	if (words.len)
		say_once(
			r, format("%s %s", r->run->kernel->label, words.text),
			format("'%s' of --append has no effect on the kernel, which does not know it.",
			       words.text));
}

static void take_facts(struct recorder *r, const char *rows)
{
	for (struct reader reader = reader_of_rows(rows, BOOT_FILE); next_row(&reader);) {
		const char *key = printable(take_text(&reader));

		add_fact(&r->facts, key, printable(take_text(&reader)));
	}
	tell_unused_words(r);
	if (describes_boot(r->run))
		store_append(r->run->folder, BOOT_FILE, rows);
}

static void take_log(struct recorder *r, const char *log)
{
	r->hard_error = first_error_besides_stalls(log);
	if (r->run->folder)
		store_append(r->run->folder, KERNEL_LOG_FILE, log);
	else if (first_kernel_error(log))
		fputs(log, stdout);
}

static void begin_step(struct recorder *r, const char *text)
{
	long index;

	if (!parse_count(text, &index) || (size_t)index >= r->steps.n)
		return;
	if (!r->last_begun)
		set_deadline(r->run->budget);
	r->step = r->last_begun = &r->steps.at[index];
	r->diagnosed = false;
	r->hard_error = r->no_overlap = NULL;
	r->samples.len = r->paths.len = r->addresses.len = r->code.len = r->watched.n = 0;
	if (!r->run->helper_console)
		show_progress(&r->progress, index);
}

void record_output(void *recorder, enum channel channel, const char *text)
{
	struct recorder *r = recorder;
	const char *folder = r->run->folder;

	if (channel == CHANNEL_BEGIN)
		begin_step(r, text);
	else if (channel == CHANNEL_SAMPLES)
		in_pool(r->pool, buf_printf(&r->samples, "%s", text));
	else if (channel == CHANNEL_PATHS)
		in_pool(r->pool, buf_printf(&r->paths, "%s", text));
	else if (channel == CHANNEL_ADDRESSES)
		in_pool(r->pool, buf_printf(&r->addresses, "%s", text));
	else if (channel == CHANNEL_CODE)
		in_pool(r->pool, buf_printf(&r->code, "%s", text));
	else if (channel == CHANNEL_METRICS)
		in_pool(r->pool, take_metrics(r, text));
	else if (channel == CHANNEL_NO_OVERLAP)
		r->no_overlap = in_pool(r->pool, xstrdup(text));
	else if (channel == CHANNEL_TRIAL && r->step)
		end_step(r, text);
	else if (channel == CHANNEL_DIAGNOSIS && r->step)
		take_diagnosis(r, text);
	else if (channel == CHANNEL_FACTS)
		in_pool(r->pool, take_facts(r, text));
	else if (channel == CHANNEL_CONFIG && describes_boot(r->run) && !known_config(r->run))
		store_config(folder, text);
	else if (channel == CHANNEL_OUTPUT && folder)
		store_append(folder, OUTPUT_FILE, text);
	else if (channel == CHANNEL_FUNCTIONS && folder && *text)
		store_append(folder, FUNCTIONS_FILE, text);
	else if (channel == CHANNEL_LOG)
		in_pool(r->pool, take_log(r, text));
}
