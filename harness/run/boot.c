// SPDX-License-Identifier: GPL-2.0-only
/* One boot: run the plan on its testbed, and turn the kernel's death or silence into a result. */
#include "harness/run/run.h"

#define GRACE_SECONDS 15 /* so that the agent's own timeout, with its reason, fires first */
#define SECONDS_BETWEEN_TRIALS 120
#define MAX_ATTEMPTS 4

void fit_testbed(struct testbed *bed, const struct plan *plan)
{
	struct requirements needed = { 0 };

	for_each(entry, &plan->entries) {
		const struct demand *d = &entry->demand;
		const bool spreads = d->point.numa == NUMA_LOCAL && d->point.pin == PIN_NONE;
		size_t *bytes = spreads ? &needed.spread_bytes : &needed.node_bytes;

		if (entry->skip)
			continue;
		*bytes = MAX(*bytes, d->memory_bytes);
		needed.nodes = MAX(needed.nodes, d->needs.nodes);
		needed.memory_block |= d->needs.memory_block && *d->needs.memory_block;
		for_each_in(text, entry_commands(entry))
			strings_add_new(&needed.commands, *text);
	}
	if (bed->ops->fit)
		bed->ops->fit(bed, &needed);
	if (bed->description)
		say("Machine: %s", bed->description);
}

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

static void execute(void *recorder)
{
	const struct boot_run *run = ((struct recorder *)recorder)->run;

	run_plan(run->plan, &run->from, &run->bed->topology,
		 &(struct output){ record_output, recorder });
}

static double silence_allowed(void *recorder)
{
	const struct recorder *r = recorder;

	return r->step ? 2 * step_timeout(r->run->plan, r->step) + GRACE_SECONDS :
			 SECONDS_BETWEEN_TRIALS;
}

static void await_turn(void *recorder)
{
	const int turn = ((struct recorder *)recorder)->run->turn;

	if (turn && !shutdown(turn, SHUT_WR))
		while (!interrupted && read(turn, &(char){ 0 }, 1) < 0)
			;
}

static const char *last_error(const char *text)
{
	const struct strings lines = split(text, "\r\n");

	for_each(line, &lines)
		if (starts_with(*line, "faultline: "))
			return *line + strlen("faultline: ");
	return first_kernel_error(text) ?:
		       (lines.n ? lines.at[lines.n - 1] : "nothing on its console");
}

/* The crash is stored as the outcome of the running trial, or else of the last one begun. */
static void record_crash(struct recorder *r, const char *console, double silence)
{
	struct trial trial = { .status = silence ? TRIAL_TIMED_OUT : TRIAL_FAILED };

	/* This trial's first error: earlier ones are stored, and later ones follow from it. */
	while (strstr(console, TRIAL_MARK))
		console = text_after(console, TRIAL_MARK);

	const char *error = first_kernel_error(console);

	trial.reason = silence ? format(HANG ": no sign of life for %.0f s", silence) :
				 "the machine went down";
	trial.kernel_error = error && silence ? format("%s; %s", trial.reason, error) :
						(error ?: trial.reason);
	r->step = r->last_begun ?: r->steps.at;
	r->samples.len = 0;
	record_output(r, CHANNEL_TRIAL, trial_row(as_stored(&trial, r->step, &r->run->from)));
}

static void explain_end(struct recorder *r, const struct job_result *job, const char *console_log)
{
	const struct boot_run *run = r->run;
	const char *console = read_file(console_log) ?: "";
	enum boot_end *end = &r->result.end;

	*end = job->ended ? BOOT_FINISHED : job->started ? BOOT_CRASHED : BOOT_NOT_STARTED;
	if (interrupted ||
	    (*end == BOOT_CRASHED && strstr(format("%s%s", job->errors, console), "faultline: ")))
		*end = BOOT_LOST;
	if (*end == BOOT_CRASHED)
		record_crash(r, console, job->silence);
	if (*end >= BOOT_NOT_STARTED && !interrupted)
		say("faultline: %s%s%s: %s", run->prefix,
		    job->started ? "stopped" : "never started",
		    format_if(job->silence, " within %.0f s (--boot-timeout)", job->silence),
		    last_error(*console ? console : job->errors));
	if (run->folder && exists(console_log) && !interrupted &&
	    (*end != BOOT_FINISHED || r->result.misbehaved))
		say("%sthe console's log is %s", run->prefix, console_log);
	if (!run->folder && *end == BOOT_CRASHED)
		fputs(console, stdout);
}

static struct boot_result try_boot(const struct boot_run *run, const char **emulator_fault)
{
	const struct testbed_ops *ops = run->bed->ops;
	const char *failure = ops->reboot ? ops->reboot(run->bed, run->kernel) : NULL;

	if (failure || interrupted) {
		say("faultline: %s%s", run->prefix, interrupted ? "interrupted" : failure);
		return (struct boot_result){ .end = BOOT_LOST };
	}

	struct recorder *recorder = start_recorder(run);
	const struct job job = {
		.name = run->from.boot,
		.plan_text = plan_text(run->plan),
		.console_log = run->folder ? format("%s/console.log", run->folder) :
					     format("/proc/%d/fd/%d", getpid(), memory_file("", 0)),
		.output = { record_output, recorder },
		.execute = execute,
		.silence_allowed = silence_allowed,
		.await_turn = await_turn,
	};
	const struct job_result result = ops->run(run->bed, run->kernel, &job);

	end_progress();
	*emulator_fault = result.emulator_fault;
	if (!result.emulator_fault)
		explain_end(recorder, &result, job.console_log);
	return recorder->result;
}

/* A boot that the emulator crashed says nothing of the kernel: only its console is kept. */
struct boot_result run_boot(const struct boot_run *run)
{
	for (unsigned int attempt = 1;; attempt++) {
		const char *fault = NULL;
		const struct boot_result result = try_boot(run, &fault);

		/* A new fault is worth more than the later points, and may not come again. */
		if (fault && result.new_fault)
			say("%sthe emulator, not the kernel, then caused %s.", run->prefix, fault);
		if (!fault || result.new_fault)
			return result;
		if (run->folder)
			store_emulator_crash(run->folder, attempt);
		say("%sthe emulator, not the kernel, caused %s; %s.", run->prefix, fault,
		    attempt < MAX_ATTEMPTS ? "booting again" :
					     "giving up. Try KVM, or a later QEMU");
		if (attempt == MAX_ATTEMPTS || interrupted)
			return (struct boot_result){ .end = BOOT_LOST };
	}
}

enum exit_status boot_status(const struct boot_result *result)
{
	if (result->misbehaved || result->affected)
		return EXIT_FINDING;
	if (interrupted || result->failed || result->ok <= result->undecided)
		return EXIT_UNMEASURED;
	return EXIT_CLEAN;
}
