// SPDX-License-Identifier: GPL-2.0-only
/* What a will-it-scale test prints: each second after "measurement" is a trial. */
#include "harness/import/import.h"

#define AVERAGE_TOLERANCE 0.02

struct log {
	struct tool_result *run; /* NULL between runs */
	bool warming, measuring, worker_died;
	/* In the last second: the slowest worker, in percent of the fastest. */
	struct reading fairness;
};

/* Takes -t and -s out of the command.  The tasks are an axis, and the seconds do not matter. */
static void begin_run(struct import *in, struct log *log)
{
	struct tool_result *run = log->run = add_result(in, "will-it-scale");
	const struct strings words = split(run->command, " ");
	struct buf rest = { 0 };

	run->key.tasks = option_in(run->command, "-t");
	for (size_t i = 0; i < words.n; i++) {
		if (ends_with(words.at[i], "_processes") || ends_with(words.at[i], "_threads"))
			run->key.mode = ends_with(words.at[i], "_threads") ? "thread" : "process";

		const bool is_dropped = *run->key.mode &&
					(starts_with(words.at[i], "-s") ||
					 (run->key.tasks && starts_with(words.at[i], "-t")));

		if (!is_dropped)
			buf_item(&rest, " ", words.at[i]);
		else if (!words.at[i][2]) /* its value is the next word */
			i++;
	}
	run->command = rest.text;
}

static void end_run(struct import *in, void *state)
{
	struct log *log = state;

	if (log->run && log->run->metrics.n && log->warming && !log->measuring)
		import_note(in, "no measurement phase, so its warm-up seconds are used");
	if (log->run && log->run->metrics.n && log->fairness.value)
		add_reading(log->run, "fairness", log->fairness, "%");
	*log = (struct log){ 0 };
}

static void read_second(struct import *in, struct log *log, const char *line)
{
	struct metrics *seconds = &log->run->metrics;
	struct reading min, max, total;

	if (!number_between(line, "min:", "max:", &min) ||
	    !number_between(line, "max:", "total:", &max) ||
	    !number_between(line, "total:", "", &total) || total.value < min.value)
		bad_line(in, line, "will-it-scale's min:N max:N total:N");
	if (!min.value && !log->worker_died) {
		/* It stopped during the second before, so that one is short too. */
		if (seconds->n)
			seconds->n--;
		log->worker_died = true;
		import_note(
			in,
			"a worker stopped before line %ld (min:0); the run is left out from there",
			in->line);
	}
	if (log->worker_died)
		return;
	add_reading(log->run, "rate", total, "op/s");
	if (max.value)
		log->fairness = (struct reading){ 100 * min.value / max.value, 1 };
	log->run->task_bounds = (struct task_bounds){ total.value / max.value,
						      total.value / min.value };
}

/* The average replaces the run's seconds if some of them were cut from the paste. */
static void read_average(struct import *in, struct log *log, const char *line)
{
	struct metrics *seconds = &log->run->metrics;
	struct reading average;
	double sum = 0;

	if (!number_between(line, "average:", "", &average) || !(average.value || log->worker_died))
		bad_line(in, line, "will-it-scale's average:N");
	for_each(second, seconds)
		sum += second->value;
	if (!log->worker_died &&
	    !(log->measuring && fabs(sum / seconds->n / average.value - 1) < AVERAGE_TOLERANCE)) {
		seconds->n = 0;
		add_reading(log->run, "rate", average, "op/s");
	}
	log->warming = false;
	end_run(in, log);
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *testcase = starts_with(line, "testcase:") ? line + strlen("testcase:") : NULL;
	const char *grepped = strstr(line, ":average:"); /* after a file's name */
	const bool average = starts_with(line, "average:") || (grepped && !strchr(line, ' '));
	struct log *log = state;

	if (!testcase && !average && !starts_with(line, "min:") && !same(line, "warmup") &&
	    !same(line, "measurement"))
		return false;
	if (grepped)
		add_context(&in->context, copy_text(line, grepped - line));
	if (testcase || (log->run && (in->context.command_passage > log->run->passage ||
				      (log->measuring && same(line, "warmup")))))
		end_run(in, log);
	if (!log->run)
		begin_run(in, log);
	if (testcase && *testcase)
		log->run->key.workload = xstrdup(testcase);
	log->warming |= same(line, "warmup");
	if (same(line, "measurement") && !log->measuring)
		log->run->metrics.n = 0;
	log->measuring |= same(line, "measurement");
	if (starts_with(line, "min:"))
		read_second(in, log, line);
	if (average)
		read_average(in, log, line);
	return true;
}

static const struct import_format will_it_scale_log = { .tool = "will-it-scale",
							.state_size = sizeof(struct log),
							.read_line = take_line,
							.finish = end_run };
REGISTER(import_formats, 30, will_it_scale_log);
