// SPDX-License-Identifier: GPL-2.0-only
/*
 * A testbed that boots nothing.  Its kernel is a folder of stored results, and a boot
 * sends the frames from which they were stored: for each trial of its plan, the recorded
 * one of the same point and pass.  A recorded crash or hang ends the boot as it did then.
 *
 * The clock is ours too, so that a time budget ends after the same boot in every run.
 * REPLAY_INTERRUPT='LABEL/BOOT SIGNAL' sends faultline that signal's number after the
 * first trial of that boot.
 */
#include "harness/run/run.h"

#define BOOT_SECONDS 5
#define TRIAL_SECONDS 1

static time_t *clock_seconds; /* shared with the process of each boot */

/* The linker's --wrap gives these two their names. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
	if (clock != CLOCK_MONOTONIC || !clock_seconds)
		return __real_clock_gettime(clock, now);
	*now = (struct timespec){ .tv_sec = *clock_seconds };
	return 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

struct recorded {
	const char *folder; /* of its boot; NULL if there is no such trial */
	struct stored_trial trial;
	bool first; /* of its point in that boot.  Samples name no pass, so this one gets them. */
};

static void send_frame(const struct job *job, enum channel channel, const char *text)
{
	job->output.put(job->output.context, channel, text);
}

/* A build folder's image holds the path of its recording. */
static const char *recording_of(const struct kernel *kernel)
{
	return read_line(format("%s/%s", kernel->image, built_image())) ?: kernel->image;
}

/* The job's own boot comes first.  After the last recorded boot, the first is played again. */
static struct strings recorded_boots(const struct kernel *kernel, const struct job *job)
{
	const struct strings all = boot_folders(recording_of(kernel));
	const size_t number = strtoul(text_after(job->name, "-") ?: "1", NULL, 10);
	struct strings timed = { 0 }, boots = { 0 };

	for_each(folder, &all)
		if (starts_with(base_name(*folder), "boot-"))
			strings_add(&timed, *folder);
	if (timed.n)
		strings_add(&boots, timed.at[(number - 1) % timed.n]);
	push_all(&boots, all);
	return boots;
}

static void send_facts(const struct job *job, const struct kernel *kernel, const char *folder)
{
	struct facts facts = { 0 };
	bool from_guest = false;

	for_each_in(item, read_facts(folder)) {
		from_guest |= same(item->key, "release");
		if (same(item->key, "boot_id"))
			add_fact(&facts, item->key, read_line("/proc/sys/kernel/random/uuid"));
		else if (same(item->key, "cmdline"))
			add_fact(&facts, item->key,
				 trim(format("%s %s", item->value, kernel->append)));
		else if (from_guest ||
			 strings_find(string_list("engine", "random_pool", "host_cpus"),
				      item->key) >= 0)
			*push(&facts) = *item;
	}
	send_frame(job, CHANNEL_FACTS, fact_rows(&facts));
}

static struct recorded find_trial(struct strings boots, const struct stored_trial *wanted)
{
	for_each(folder, &boots) {
		struct reader reader = open_stored(*folder, TRIALS_FILE);

		for (bool first = true; next_row(&reader);) {
			const struct stored_trial trial = take_trial(&reader);

			if (!same(point_id(&trial.key), point_id(&wanted->key)))
				continue;
			if (same(trial.pass, wanted->pass))
				return (struct recorded){ *folder, trial, first };
			first = false;
		}
	}
	return (struct recorded){ 0 };
}

static struct metrics recorded_samples(const struct recorded *recorded)
{
	struct reader reader = open_stored(recorded->folder, SAMPLES_FILE);
	struct metrics metrics = { 0 };

	while (recorded->first && next_row(&reader)) {
		const struct stored_trial row = take_row_start(&reader);
		const char *name = take_text(&reader);
		const double value = take_number(&reader, -INFINITY, INFINITY);

		if (same(point_id(&row.key), point_id(&recorded->trial.key)))
			add_metric(&metrics, xstrdup(name), value, xstrdup(take_text(&reader)));
	}
	return metrics;
}

static void write_console(const struct job *job, const char *folder)
{
	const char *text = read_file(format("%s/console.log", folder)) ?: "";
	const int fd = open(job->console_log, O_WRONLY | O_CLOEXEC);

	if (!write_all(fd, text, strlen(text)))
		die("cannot write the console: %m");
	close(fd);
}

/* Returns false if the boot ended in this trial. */
static bool play_trial(const struct job *job, struct strings boots, const struct step *step,
		       struct job_result *result)
{
	const struct trial skipped = { .status = TRIAL_SKIPPED,
				       .reason = step->entry->skip ?: "it was not recorded" };
	const struct stored_trial wanted = as_stored(&skipped, step,
						     &(struct position){ .boot = job->name });
	struct recorded found = step->entry->skip ? (struct recorded){ 0 } :
						    find_trial(boots, &wanted);

	if (!found.folder) {
		send_frame(job, CHANNEL_TRIAL, trial_row(wanted));
		return true;
	}
	*clock_seconds += TRIAL_SECONDS;
	if (starts_with(found.trial.reason, "QEMU ")) {
		result->lost = found.trial.reason;
		return false;
	}
	if (contains_any(found.trial.reason, "went down", "no sign of life")) {
		write_console(job, found.folder);
		result->silence = found.trial.status == TRIAL_TIMED_OUT ?
					  job->silence_allowed(job->output.context) :
					  0;
		return false;
	}
	if (*found.trial.kernel_error)
		send_frame(job, CHANNEL_LOG,
			   read_file(stored_path(found.folder, KERNEL_LOG_FILE)) ?: "");

	const struct metrics samples = recorded_samples(&found);

	found.trial.boot = wanted.boot;
	found.trial.rep = wanted.rep;
	send_frame(job, CHANNEL_SAMPLES, sample_rows(&found.trial, &samples));
	send_frame(job, CHANNEL_TRIAL, trial_row(found.trial));
	return true;
}

static void interrupt_if_asked(const struct kernel *kernel, const struct job *job)
{
	const char *asked = getenv("REPLAY_INTERRUPT") ?: "";
	const pid_t campaign = getppid();

	if (!starts_with(asked, format("%s/%s ", kernel->label, job->name)))
		return;
	/* The campaign passes it on to this boot.  One that it gets between two calls may wait. */
	while (!interrupted) {
		kill(campaign, (int)strtol(text_after(asked, " "), NULL, 10));
		usleep(10000);
	}
}

static struct job_result replay_run(struct testbed *bed, const struct kernel *kernel,
				    const struct job *job)
{
	const struct plan plan =
		parse_plan(input_from("plan", job->plan_text, strlen(job->plan_text)));
	const struct steps steps = plan_steps(&plan);
	const struct strings boots = recorded_boots(kernel, job);
	struct job_result result = { .started = boots.n, .errors = "" };
	bool alive = result.started;

	*clock_seconds += BOOT_SECONDS;
	if (!alive)
		return result;
	send_facts(job, kernel, boots.at[0]);
	for (size_t i = 0; i < steps.n && alive; i++) {
		send_frame(job, CHANNEL_BEGIN, format("%zu", i));
		alive = play_trial(job, boots, &steps.at[i], &result);
		interrupt_if_asked(kernel, job);
		alive &= !interrupted;
	}
	result.ended = alive;
	return result;
}

static const char *replay_open_kernel(struct kernel *kernel)
{
	kernel->config = read_file(format("%s/.config", kernel->image));
	return is_folder(kernel->image) ? NULL : "it is no folder of results";
}

static void replay_open(struct testbed *bed)
{
	const unsigned int cpus = bed->options.measure->cpus ?: 2;

	clock_seconds = clock_seconds ?: shared_memory(sizeof(*clock_seconds));
	bed->counts = (struct cpu_counts){ cpus, cpus, cpus };
	bed->id = bed->instrument = "replay";
}

static const struct testbed_ops replay = {
	.name = "a recording",
	.selected_by = "kernel series mbox",
	.options = "exact",
	.open = replay_open,
	.run = replay_run,
	.open_kernel = replay_open_kernel,
	.budget = 80,
};
REGISTER(testbeds, 1, replay);
