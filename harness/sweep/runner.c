// SPDX-License-Identifier: GPL-2.0-only
/* Runs a plan's trials on this machine, with the settings that each needs. */
#include "harness/sweep/sweep.h"
#include "setup/boot.h"

#define MAX_DITHER_US 1000000
#define MAX_DITHER_SHARE 0.2

struct runner {
	const struct plan *plan;
	const struct position *from;
	const struct topology *topology;
	const struct entry *provided; /* whose settings are in force */
	const char *obstacle;	      /* to every point */
	long taint;
};

static void (*put)(enum channel channel, const char *text);

static void csv_trial_start(struct buf *row, const struct step *step, const struct position *from)
{
	csv_text(row, from->boot);
	csv_entry(row, step->entry);
	csv_number(row, from->reps_before + step->rep);
}

const char *trial_row(const struct step *step, const struct position *from,
		      const struct trial_result *result, const char *complaint)
{
	static const char *const statuses[] = { "ok", "skipped", "failed",
						"timed out", [TRIAL_KERNEL_BUG] = "failed" };
	struct buf row = { 0 };

	csv_trial_start(&row, step, from);
	buf_printf(&row, "%s,%u,%s,", pass_names[step->pass], step->entry->workload->version,
		   statuses[result->status]);
	csv_text(&row, result->reason);
	csv_text(&row, result->pages ? result->pages : "");
	csv_text(&row, !result->pages || !*result->pages ? "" :
		       result->pages_as_asked		 ? "yes" :
							   "no");
	csv_text(&row, complaint			  ? complaint :
		       result->status == TRIAL_KERNEL_BUG ? result->reason :
							    "");
	csv_end_versioned(&row);
	return row.text;
}

static const char *sample_rows(const struct step *step, const struct position *from,
			       const struct metrics *metrics)
{
	struct buf start = { 0 }, rows = { 0 };

	csv_trial_start(&start, step, from);
	for_each(metric, metrics) {
		buf_add(&rows, start.text, start.len);
		csv_text(&rows, metric->name);
		csv_number(&rows, metric->value);
		csv_text(&rows, metric->unit);
		csv_end_versioned(&rows);
	}
	return buf_text(&rows);
}

/* One trial's dirty pages must not be written back during the next. */
static void drain_writeback(const char *folder)
{
	const int fd = open(folder, O_RDONLY | O_CLOEXEC);

	syncfs(fd);
	close(fd);
}

static const char *prepare_machine(struct runner *r, const struct entry *entry)
{
	if (r->obstacle || r->provided == entry)
		return r->obstacle;
	if (!restore_settings(false))
		die(EXIT_UNMEASURED,
		    "stopping, since settings that are still in force would distort the next points");

	const char *obstacle = find_obstacle(entry->workload, r->topology, plan_folder(r->plan));

	obstacle = obstacle ? obstacle : provide(entry->workload, r->topology);
	r->provided = obstacle ? NULL : entry;
	return obstacle;
}

/*
 * A counting guest runs much the same way every boot, so a periodic event that
 * falls just inside one kernel's window and outside the other's would pass for
 * a sure change.  Moving the window from boot to boot turns it into noise.
 */
static void dither(struct trial *trial, const struct step *step, const char *boot)
{
	const char *name = format("%s %u", boot, step->rep);
	const uint64_t bits = hash_bytes(name, strlen(name));

	usleep(bits % MAX_DITHER_US);
	trial->seconds *= 1 + MAX_DITHER_SHARE * (double)(bits >> 48) / (1 << 16);
}

/* A far end that stays silent is taken for dead. */
static void report_overdue(void)
{
	put(CHANNEL_OVERDUE, "");
}

static struct trial_result run_step(struct runner *r, const struct step *step)
{
	const struct entry *entry = step->entry;
	const bool sampled = step->pass >= PASS_PROFILE;
	struct trial trial = {
		.workload = entry->workload,
		.topology = r->topology,
		.folder = plan_folder(r->plan),
		.seconds = step_window(r->plan, step),
		.timeout = step_timeout(r->plan, step),
		.exact = r->plan->exact,
		.latency = step_latency(r->plan, step),
	};
	const bool uses_disk = !entry->skip && bind_entry(entry).disk;
	const char *obstacle = entry->skip ? entry->skip : prepare_machine(r, entry);

	if (!obstacle && sampled) {
		obstacle = (step->pass == PASS_PROFILE ? profile_begin : locks_begin)(r->topology,
										      trial.exact);
		trial.hooks = sampler_hooks();
	}
	if (obstacle)
		return (struct trial_result){ .status = TRIAL_SKIPPED, .reason = obstacle };
	trial.hooks.spawned = enter_cgroup;
	trial.hooks.overdue = r->plan->timeout ? NULL : report_overdue;
	if (uses_disk)
		drain_writeback(trial.folder);
	if (trial.exact)
		dither(&trial, step, r->from->boot);
	if (trial.exact && !sampled) {
		trial.hooks.start_counting = start_counting;
		trial.hooks.stop_counting = stop_counting;
	}

	struct trial_result result = run_trial(&trial);

	if (uses_disk && !result.stuck && !interrupted)
		drain_writeback(trial.folder);
	if (sampled) {
		/* The sampling disturbed everything else that this trial measured. */
		result.metrics.n = r->plan->check ? result.metrics.n : 0;
		(step->pass == PASS_PROFILE ? profile_end : locks_end)(&result);
		result.metrics.n = result.status == TRIAL_OK ? result.metrics.n : 0;
	}
	return result;
}

/* Taint shows a warning even to a user who may not read the log. */
static const char *new_taint(struct runner *r)
{
	enum { BAD_PAGE = 1 << 5, DIED = 1 << 7, WARNED = 1 << 9, SOFT_LOCKUP = 1 << 14 };
	const long before = r->taint;

	r->taint = read_number("/proc/sys/kernel/tainted");
	if (r->taint > 0 && r->taint & ~before & (BAD_PAGE | DIED | WARNED | SOFT_LOCKUP))
		return format("the kernel's taint went from %ld to %ld; see dmesg", before,
			      r->taint);
	return NULL;
}

static void report_step(struct runner *r, const struct step *step,
			const struct trial_result *result)
{
	const struct workload *workload = step->entry->workload;
	const char *log = kernel_log_news(), *taint = new_taint(r), *why;

	if (*log)
		put(CHANNEL_LOG,
		    format("--- %s, repeat %u, %s pass\n%s", describe_entry(step->entry),
			   r->from->reps_before + step->rep, pass_names[step->pass], log));
	if (r->plan->check && workload->diagnose && result->status == TRIAL_OK) {
		const enum diagnosis diagnosis = diagnose_trial(workload, &result->metrics, &why);

		put(CHANNEL_DIAGNOSIS, format("%d%s", diagnosis, why));
	}
	put(CHANNEL_SAMPLES, sample_rows(step, r->from, &result->metrics));
	put(CHANNEL_TRIAL,
	    trial_row(step, r->from, result, first_complaint(log) ? first_complaint(log) : taint));
}

static void describe_boot(struct runner *r)
{
	struct facts facts = describe_machine(r->topology, plan_folder(r->plan));
	const char *config = kernel_config();

	for_each(entry, &r->plan->entries)
		if (command_of(entry))
			describe_programs(&facts, command_of(entry));
	if (r->plan->exact)
		r->obstacle = settle_guest(&facts);
	else
		wait_for_quiet(&facts, r->plan->seconds * r->plan->entries.n * r->plan->repeat);
	add_fact(&facts, "kernel_log", kernel_log_open() ? "read" : "not readable");
	put(CHANNEL_FACTS, facts_as_rows(&facts));
	if (config)
		put(CHANNEL_CONFIG, config);
	r->taint = read_number("/proc/sys/kernel/tainted");
}

static void restore_at_exit(void)
{
	restore_settings(false);
}

/* The caller holds the machine's lock. */
void run_plan(const struct plan *plan, const struct position *from, const struct topology *topology,
	      void (*output)(enum channel channel, const char *text))
{
	struct runner r = { .plan = plan, .from = from, .topology = topology };
	const struct steps steps = plan_steps(plan);
	bool stuck = false;

	put = output;
	if (journal_pending())
		say("An earlier run was killed; undoing its settings.");
	restore_settings(true);
	raise_file_limit();
	atexit(restore_at_exit);
	describe_boot(&r);
	for (size_t i = from->step; i < steps.n && !interrupted && !stuck; i++) {
		void *mark = memory_mark();

		keep_privilege();
		/* Returns in the guest as it was before the first point, so none moves another. */
		if (plan->exact && steps.at[i].pass == PASS_TIME && !steps.at[i].entry->skip)
			i = uplink_ask(CHANNEL_REWIND, format("%zu", i));
		put(CHANNEL_BEGIN, format("%zu", i));

		const struct trial_result result = run_step(&r, &steps.at[i]);

		if (!interrupted)
			report_step(&r, &steps.at[i], &result);
		stuck = result.stuck;
		memory_release(mark);
	}
	/* With a task stuck in the kernel, shrinking the pool may hang too. */
	if (stuck)
		put(CHANNEL_END, "");
	restore_settings(false);
	if (!interrupted && !stuck)
		put(CHANNEL_END, "");
}
