// SPDX-License-Identifier: GPL-2.0-only
/* Runs a plan's trials on this machine, with the settings that each needs. */
#include "harness/run/run.h"
#include "lib/layout.h"

#define MAX_DITHER_US 1000000
#define MAX_DITHER_SHARE 0.2
#define MAX_ATTEMPTS 10 /* at a trial that is suspended again and again */

struct runner {
	const struct plan *plan;
	const struct position *from;
	struct supervision with;
	const char *skip; /* why no point can be run; or NULL */
	/* The entry whose settings are in force, and the owner of with.folder and with.cgroup. */
	const struct entry *provided;
	struct pool *provided_pool;
};

static const struct metrics *being_diagnosed;

/* Part of the workload API.  It is here because diagnose() runs in the harness. */
double measured(const char *metric)
{
	return find_metric(being_diagnosed, metric);
}

static void emit(const struct runner *r, enum channel channel, const char *text)
{
	r->with.output->put(r->with.output->context, channel, text);
}

struct trial trial_on(const struct topology *topology, const struct plan *plan)
{
	struct trial trial = { .plan = plan, .pages_as_asked = true };

	for_each(cpu, &topology->cpus)
		*push(&trial.cpus) = cpu->id;
	return trial;
}

struct stored_trial as_stored(const struct trial *trial, const struct step *step,
			      const struct position *from)
{
	return (struct stored_trial){
		.boot = from->boot,
		.key = entry_key(step->entry),
		.rep = from->reps_before + step->rep,
		.pass = pass_name(step),
		.version = format("%u", step->entry->workload->version),
		.status = trial->status,
		.reason = trial->reason ?: "",
		.pages = trial->pages ?: "",
		.pages_as_asked = trial->pages_as_asked,
		.kernel_error = trial->kernel_error ?:
					(trial->status == TRIAL_KERNEL_BUG ? trial->reason : ""),
	};
}

/* One trial's dirty pages must not be written back during the next. */
static void drain_writeback(const char *folder)
{
	const int fd = open(folder, O_RDONLY | O_CLOEXEC);

	syncfs(fd);
	close(fd);
}

static const char *provide_for(struct runner *r, const struct demand *demand)
{
	struct venue venue = plan_venue(r->plan, r->with.topology);
	const char *skip = NULL;

	for (enum disk disk = 0; r->plan->emulator && !skip && disk < NR_DISKS; disk++)
		if (disk_bytes(demand, disk))
			skip = attach_disk(disk, r->plan->measure->flags & FROM_SNAPSHOT,
					   disk == DISK_SWAP ? &venue.swap_device : &venue.folder);
	r->with.folder = venue.folder;
	skip = skip ?: check_demand(demand, &venue) ?: provide(demand, &venue, &r->with.cgroup);

	/* It would measure something other than what its side is named for. */
	const char *changed = skip ? NULL : changed_since_held();

	return changed ? format("needs another value in %s than --setting gives it", changed) :
			 skip;
}

/* Returns why the entry must be skipped, or NULL. */
static const char *prepare_machine(struct runner *r, const struct entry *entry)
{
	if (entry->skip || r->skip || r->provided == entry)
		return entry->skip ?: r->skip;
	if (!restore_after_point())
		die("stopping, since settings that are still in force would distort the next points");

	pool_clear(r->provided_pool);

	const char *skip = in_pool(r->provided_pool, provide_for(r, &entry->demand));

	r->provided = skip ? NULL : entry;
	return skip;
}

/*
 * From a snapshot a guest runs almost identically every boot, so a periodic event that
 * falls just inside one kernel's window and outside the other's would look like
 * a real change.  Moving the window from boot to boot turns it into noise.
 * The layout changes too, and is the same for every kernel's boot of that number.
 */
static void dither(struct trial *trial, const struct step *step, const char *boot)
{
	const char *name = format("%s %u", boot, step->rep);
	const uint64_t bits = hash_bytes(name, strlen(name));

	trial->layout = layout_of(strtoul(text_after(boot, "-") ?: "1", NULL, 10), step->rep);
	usleep(bits % MAX_DITHER_US);
	trial->seconds *= 1 + MAX_DITHER_SHARE * (double)(bits >> 48) / (1 << 16);
}

static void run_step(struct runner *r, const struct step *step, struct trial *trial)
{
	const bool uses_disk = step->entry->demand.needs.disk;

	trial->entry = step->entry;
	trial->seconds = step_window(r->plan, step);
	trial->timeout = step_timeout(r->plan, step);
	trial->latency = step_latency(r->plan, step);
	trial->reason = prepare_machine(r, step->entry);
	trial->cgroup = r->with.cgroup;
	trial->status = trial->reason ? TRIAL_SKIPPED : TRIAL_OK;

	struct supervision with = r->with;

	for_each(probe, &probes)
		if ((*probe)->own_pass ? *probe == step->probe :
					 probe_applies(*probe, r->plan, step->pass))
			activate_probe(&with.probes, *probe);
	if (trial->status == TRIAL_OK) {
		if (uses_disk)
			drain_writeback(with.folder);
		if (r->plan->measure->flags & FROM_SNAPSHOT) {
			dither(trial, step, r->from->boot);
			drain_page_lists(r->with.topology);
		}
		time_controls(trial, step, with.topology);
		notify_probes(&with.probes, TRIAL_BEGINS, trial);
	}
	if (trial->status == TRIAL_OK) {
		const long kills = oom_kills(with.cgroup);

		run_trial(trial, &with);
		trial->ran_out = trial->status == TRIAL_FAILED && oom_kills(with.cgroup) > kills;
		if (trial->ran_out)
			trial->reason = format(
				"%s; its memory cgroup ran out, and the kernel killed a task",
				trial->reason);
		if (uses_disk && !trial->stuck && !interrupted)
			drain_writeback(with.folder);
	}
	if (step->probe && !keeps_counters(r->plan, step->pass))
		trial->metrics.n = 0;
	notify_probes(&with.probes, TRIAL_ENDED, trial);
	if (trial->status != TRIAL_OK)
		trial->metrics.n = 0;
	check_writeback(trial);
}

static const char *under_heading(const struct entry *entry, const struct stored_trial *trial,
				 const char *text)
{
	return format("--- %s, repeat %u, %s pass\n%s", describe_entry(entry), trial->rep,
		      trial->pass, text);
}

static void report_log(const struct runner *r, const struct step *step, const struct trial *trial)
{
	const struct stored_trial stored = as_stored(trial, step, r->from);

	if (trial->kernel_log)
		emit(r, CHANNEL_LOG, under_heading(step->entry, &stored, trial->kernel_log));
}

/*
 * With the multi-generational LRU, now and then all of a small cgroup's pages are under writeback
 * at once.  Any kernel then kills a task.  The limit of a user's program is theirs, not our luck.
 */
static bool may_be_bad_luck(const struct trial *trial)
{
	return trial->ran_out && !(trial->entry->workload->flags & FOREIGN_PROGRAM);
}

static struct trial run_undisturbed(struct runner *r, const struct step *step)
{
	for (int attempt = 1;; attempt++) {
		struct trial trial = trial_on(r->with.topology, r->plan);

		run_step(r, step, &trial);

		const bool again = trial.paused || (attempt == 1 && may_be_bad_luck(&trial));

		if (!again || trial.kernel_error || trial.stuck || interrupted)
			return trial;
		if (attempt == MAX_ATTEMPTS) {
			trial.reason = format("%s; all %d attempts were suspended", trial.reason,
					      MAX_ATTEMPTS);
			return trial;
		}
		report_log(r, step, &trial);
		say("That trial is run again: %s.", trial.reason);
	}
}

static void report_step(const struct runner *r, const struct step *step, const struct trial *trial)
{
	const struct entry *entry = step->entry;
	const struct stored_trial stored = as_stored(trial, step, r->from);
	char why[512] = "";

	report_log(r, step, trial);
	if (trial->output)
		emit(r, CHANNEL_OUTPUT, under_heading(entry, &stored, trial->output));
	if (is_hang(stored.kernel_error))
		emit(r, CHANNEL_STUCK, "");
	if (r->plan->check && entry->workload->diagnose && trial->status == TRIAL_OK) {
		bind_point(entry->workload, &entry->point, entry->params);
		being_diagnosed = &trial->metrics;
		emit(r, CHANNEL_DIAGNOSIS,
		     format("%d%s", entry->workload->diagnose(why, sizeof(why)), why));
	}
	if (trial->paths) {
		emit(r, CHANNEL_PATHS, trial->paths);
		emit(r, CHANNEL_ADDRESSES, trial->addresses);
	}
	emit(r, CHANNEL_SAMPLES, sample_rows(&stored, &trial->metrics));
	emit(r, CHANNEL_TRIAL, trial_row(stored));
}

static void describe_boot(struct runner *r)
{
	const struct trial blank = trial_on(r->with.topology, r->plan);
	struct facts facts = describe_machine(r->with.topology, r->with.folder);
	const char *config = kernel_config();

	describe_nodes(&facts, r->with.topology);
	describe_settings(&facts);
	/* The rest of a guest's command line is ours, so its agent looks only at --append. */
	if (!r->plan->emulator)
		add_unused_parameters(&facts, unused_in_this_boot(fact(&facts, "cmdline")));
	for_each(probe, &probes)
		if ((*probe)->begin_run && probe_applies(*probe, r->plan, PASS_TIME))
			r->skip = (*probe)->begin_run(&blank, &facts) ?: r->skip;
	emit(r, CHANNEL_FACTS, fact_rows(&facts));
	if (config)
		emit(r, CHANNEL_CONFIG, config);
}

static struct named_files files_named_in(const struct plan *plan)
{
	struct named_files files = { 0 };

	for_each(entry, &plan->entries)
		find_named_files(&files, join(entry_commands(entry), " "));
	return files;
}

/* So that another program or input is not taken for another kernel. */
static void describe_inputs(const struct runner *r, const struct named_files *files)
{
	struct facts facts = { 0 };

	for_each(file, files) {
		const unsigned long long hash = hash_input(file);

		if (hash)
			add_fact(&facts, format(PROGRAM_FACT "%s", file->name),
				 format("%016llx", hash));
	}
	if (facts.n)
		emit(r, CHANNEL_FACTS, fact_rows(&facts));
}

/* Returns the step to run: with snapshots the host chooses it, as other guests take some too. */
static size_t go_to_step(const struct plan *plan, const struct steps *steps, size_t next)
{
	if (!(plan->measure->flags & FROM_SNAPSHOT) || next >= steps->n ||
	    steps->at[next].pass != PASS_TIME)
		return next;
	next = uplink_ask(CHANNEL_STEP, format("%zu", next));
	if (next >= steps->n || steps->at[next].entry->skip)
		return next;
	/* Resumes in the snapshot that was taken before the first point, but with this answer. */
	return uplink_ask(CHANNEL_REWIND, format("%zu", next));
}

/* The caller holds the machine's lock, and has called begin_settings(). */
void run_plan(const struct plan *plan, const struct position *from, const struct topology *topology,
	      const struct output *output)
{
	struct runner r = { .plan = plan, .from = from, .provided_pool = pool_new() };
	const struct steps steps = plan_steps(plan);
	const struct named_files files = files_named_in(plan);
	struct pool *trial_pool = pool_new();
	bool stuck = false;

	r.with = (struct supervision){ .topology = topology,
				       .folder = plan_folder(plan),
				       .output = output };
	raise_file_limit();
	describe_boot(&r);
	for (size_t i = from->step; !interrupted && !stuck; i++) {
		in_pool(trial_pool, i = go_to_step(plan, &steps, i));
		if (i >= steps.n)
			break;
		pool_clear(trial_pool);
		with_pool(trial_pool) {
			keep_privilege();
			emit(&r, CHANNEL_BEGIN, format("%zu", i));

			const struct trial trial = run_undisturbed(&r, &steps.at[i]);

			if (!interrupted || trial.kernel_error)
				report_step(&r, &steps.at[i], &trial);
			stuck = trial.stuck;
		}
	}
	describe_inputs(&r, &files);
	/* With a task stuck in the kernel, shrinking the pool may hang too. */
	if (stuck)
		emit(&r, CHANNEL_END, "");
	restore_settings(false);
	if (!interrupted && !stuck)
		emit(&r, CHANNEL_END, "");
}
