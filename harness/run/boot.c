// SPDX-License-Identifier: GPL-2.0-only
/* One boot: run the plan on its testbed, and turn the kernel's death or silence into a result. */
#include "harness/run/run.h"

#define GRACE_SECONDS 15 /* so that the agent's own timeout, with its reason, fires first */
#define SECONDS_BETWEEN_TRIALS 120
#define SECONDS_AFTER_CRASH 45 /* beyond its window, for a trial to end by itself */
#define MAX_CRASHES 4	       /* of the emulator */
#define MAX_PAUSES 10

void fit_testbed(struct testbed *bed, struct plan *plan)
{
	struct requirements needed = { 0 };

	for_each(entry, &plan->entries) {
		const struct demand *d = &entry->demand;
		const bool spreads = d->point.numa == NUMA_LOCAL && d->point.pin == PIN_NONE;
		size_t *bytes = spreads ? &needed.spread_bytes : &needed.node_bytes;

		if (entry->skip)
			continue;
		*bytes = MAX(*bytes, d->memory_bytes);
		for (enum disk disk = 0; disk < NR_DISKS; disk++)
			needed.disk_bytes[disk] = MAX(needed.disk_bytes[disk], disk_bytes(d, disk));
		needed.nodes = MAX(needed.nodes, d->needs.nodes);
		needed.memory_block |= d->needs.memory_block && *d->needs.memory_block;
		for_each_in(text, entry_commands(entry))
			strings_add_new(entry->workload->flags & FOREIGN_PROGRAM ?
						&needed.commands :
						&needed.named,
					*text);
		/* A comparison looks for changes, and would only meet the races of every kernel. */
		for_each_in(place, split(plan->check ? entry->workload->stalls : NULL, " "))
			strings_add_new(&needed.stalls, *place);
	}
	if (bed->ops->fit)
		bed->ops->fit(bed, &needed);
	if (bed->emulator_slowness)
		plan->speed = emulated_speed(plan->measure, bed->emulator_slowness);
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

static void await_turn(void *recorder)
{
	const int turn = ((struct recorder *)recorder)->run->turn;

	if (turn && !shutdown(turn, SHUT_WR))
		while (!interrupted && read(turn, &(char){ 0 }, 1) < 0)
			;
}

/* A point's passes stay together.  The first guest that asks gets the next point. */
static size_t take_step(void *recorder, size_t next_in_plan)
{
	const struct recorder *r = recorder;

	if (!r->run->next_step)
		return next_in_plan;

	size_t step;

	do
		step = (*r->run->next_step)++;
	while (step < r->steps.n && r->steps.at[step].pass != PASS_TIME);
	return step;
}

/* The message with which faultline gave up there; or NULL. */
static const char *own_error(const char *text)
{
	const char *message = text_after(format("\n%s", text), "\nfaultline: ");

	return message ? text_before(message, "\r\n") : NULL;
}

static const char *last_error(const char *text)
{
	const struct strings lines = split(text, "\r\n");

	return own_error(text)					    ?:
		       first_kernel_error(reports_on_console(text)) ?:
		       (lines.n ? lines.at[lines.n - 1] : "nothing on its console");
}

/* Earlier trials' errors are stored already. */
static const char *reports_of_last_trial(const char *console)
{
	while (strstr(console, "\n" TRIAL_MARK))
		console = text_after(console, "\n" TRIAL_MARK);
	return reports_on_console(console);
}

/* In a guest the agent is init, whose exit makes the kernel panic. */
static bool agent_gave_up(const struct job_result *job, const char *console)
{
	const char *error = first_kernel_error(reports_of_last_trial(console)) ?: "";

	return strstr(job->errors, "faultline: ") ||
	       (own_error(console) && strstr(error, "Attempted to kill init"));
}

static bool only_hung(const char *console)
{
	return is_hang(first_kernel_error(reports_of_last_trial(console)) ?: HANG);
}

/* A warning leaves the kernel working, and so does a stall for want of the host's CPUs. */
static bool has_crashed(const struct recorder *r)
{
	const char *log = reports_of_last_trial(read_file(r->console_log) ?: "");
	const bool stalled = !cpu_shortage(&r->facts) && has_stall(log);

	return stalled || from_first_oops(log);
}

static double silence_allowed(void *recorder)
{
	const struct recorder *r = recorder;
	const struct plan *plan = r->run->plan;

	if (!r->step)
		return SECONDS_BETWEEN_TRIALS;
	if (!plan->timeout && has_crashed(r))
		return step_window(plan, r->step) + SECONDS_AFTER_CRASH;
	return 2 * step_timeout(plan, r->step) + GRACE_SECONDS;
}

/* The crash is stored as the outcome of the running trial, or else of the last one begun. */
static void record_crash(struct recorder *r, const char *console, double silence)
{
	struct trial trial = { .status = silence ? TRIAL_TIMED_OUT : TRIAL_FAILED };
	/* The rest follow from the first. */
	const char *error = first_kernel_error(reports_of_last_trial(console));

	trial.reason = silence	   ? format(HANG ": no sign of life for %.0f s", silence) :
		       interrupted ? "interrupted" :
				     "the machine went down";
	trial.kernel_error = error && silence ? format("%s; %s", trial.reason, error) :
						(error ?: trial.reason);
	r->step = r->last_begun ?: r->steps.at;
	r->samples.len = 0;
	r->hard_error = first_error_besides_stalls(reports_of_last_trial(console));
	record_output(r, CHANNEL_TRIAL, trial_row(as_stored(&trial, r->step, &r->run->from)));
}

static void explain_end(struct recorder *r, const struct job_result *job, const char *console)
{
	const struct boot_run *run = r->run;
	const bool agent_died = agent_gave_up(job, console);
	const bool logged_error = first_kernel_error(reports_of_last_trial(console));
	const bool lost = job->lost && !logged_error;
	enum boot_end *end = &r->result.end;

	*end = job->ended ? BOOT_FINISHED : job->started ? BOOT_CRASHED : BOOT_NOT_STARTED;
	if (interrupted || (*end == BOOT_CRASHED && (agent_died || lost)))
		*end = BOOT_LOST;
	if (*end == BOOT_CRASHED || (interrupted && r->step && logged_error && !agent_died))
		record_crash(r, console, job->silence);
	if (*end >= BOOT_NOT_STARTED && !interrupted)
		say("faultline: %s%s%s: %s", run->prefix,
		    job->started ? "stopped" : "never started",
		    format_if(job->silence && !job->started, " within %.0f s (--boot-timeout)",
			      job->silence),
		    lost && !agent_died ?
			    format("%s. Nothing is held against the kernel.", job->lost) :
			    last_error(*console ? console : job->errors));
	if (run->folder && *console &&
	    ((*end != BOOT_FINISHED && !interrupted) || r->result.misbehaved))
		say("%sthe console's log is %s/console.log", run->prefix, run->folder);
	if (!run->folder && (*end == BOOT_CRASHED || (interrupted && r->result.misbehaved)))
		fputs(console, stdout);
}

static int open_console(const struct boot_run *run)
{
	if (run->helper_console)
		return dup(run->helper_console);
	return run->folder && run->kernel && run->kernel->image && !run->bed->ops->reboot ?
		       store_console(run->folder) :
		       memory_file("", 0);
}

static struct boot_result try_boot(const struct boot_run *run, struct job_result *result)
{
	const struct testbed_ops *ops = run->bed->ops;
	const char *failure = run->bed->reboots_with ? ops->reboot(run->bed, run->kernel) : NULL;

	if (failure || interrupted) {
		say("faultline: %s%s", run->prefix, interrupted ? "interrupted" : failure);
		return (struct boot_result){ .end = BOOT_LOST };
	}

	struct recorder *recorder = start_recorder(run);
	const int console = open_console(run);
	const struct job job = {
		.name = run->from.boot,
		.plan_text = plan_text(run->plan),
		.console_log = path_of_fd(console),
		.allowed = run->plan->allowed,
		.settings = run->kernel ? run->kernel->settings : (struct strings){ 0 },
		.output = { record_output, recorder },
		.execute = execute,
		.silence_allowed = silence_allowed,
		.await_turn = await_turn,
		.take_step = take_step,
		.only_hung = only_hung,
	};

	recorder->console_log = job.console_log;
	*result = ops->run(run->bed, run->kernel, &job);
	end_progress();
	if (result->refusal) {
		say("faultline: %s%s", run->prefix, result->refusal);
		recorder->result.end = result->refusal_status == EXIT_USAGE ? BOOT_MISUSED :
									      BOOT_LOST;
	} else if (!result->emulator_fault && !result->paused) {
		explain_end(recorder, result, read_file(job.console_log) ?: "");
	}
	if (result->ended && result->unreached.n)
		say("%sno CPU was held at %s: no trial reached it within its window.", run->prefix,
		    join(result->unreached, " or "));
	close(console);
	return recorder->result;
}

/* A boot that the emulator crashed or hung, or whose clock jumped, says nothing of the kernel. */
struct boot_result run_boot(const struct boot_run *run)
{
	for (unsigned int crashes = 0, pauses = 0; crashes < MAX_CRASHES && pauses < MAX_PAUSES;) {
		struct job_result job = { 0 };
		const struct boot_result result = try_boot(run, &job);
		const char *what = job.paused ? "the guest was suspended, which spoils its clock" :
				   job.emulator_fault ?
						format("the emulator, not the kernel, %scaused %s",
						       result.new_fault ? "then " : "",
						       job.emulator_fault) :
						NULL;

		/* A new fault is worth more than the later points, and may not come again. */
		if (what && result.new_fault)
			say("%s%s.", run->prefix, what);
		if (!what || result.new_fault)
			return result;
		crashes += !job.paused;
		pauses += job.paused;
		if (run->folder && !job.paused && !run->helper_console)
			store_emulator_crash(run->folder, crashes);
		/* Trials from a snapshot are sound whatever came later, and may be another guest's.
		 */
		if (run->folder && !(run->plan->measure->flags & FROM_SNAPSHOT))
			store_discard(run->folder);
		say("%s%s; %s.", run->prefix, what,
		    crashes == MAX_CRASHES ? "giving up. Try KVM, or a later QEMU" :
		    pauses == MAX_PAUSES   ? "giving up" :
					     "booting again");
	}
	return (struct boot_result){ .end = BOOT_LOST };
}

enum exit_status boot_status(const struct boot_result *result)
{
	if (result->end == BOOT_MISUSED)
		return EXIT_USAGE;
	if (result->misbehaved || result->affected)
		return EXIT_FINDING;
	if (interrupted || result->end >= BOOT_NOT_STARTED || result->failed ||
	    result->ok <= result->undecided)
		return EXIT_UNMEASURED;
	return EXIT_CLEAN;
}
