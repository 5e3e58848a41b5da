// SPDX-License-Identifier: GPL-2.0-only
/* The output of will-it-scale, vm-scalability and the shell's `time`. */
#include <math.h>

#include "harness/results/results.h"

struct import {
	struct dataset *data;
	const char *path, *boot;
	long line;
	bool recognised;
	/* will-it-scale's current run */
	const char *testcase;
	LIST(double) totals;
	bool measuring, worker_died;
};

static _Noreturn void damaged(const struct import *in, const char *what, const char *line)
{
	die(EXIT_USAGE, "%s:%ld: cannot read '%.80s' as %s", in->path, in->line, printable(line),
	    what);
}

static void add(struct import *in, const char *workload, const char *mode, unsigned int tasks,
		const char *metric, double value, const char *unit)
{
	const struct point_key key = { workload, mode, "", "", "", "", tasks, 0 };

	add_value(in->data, add_record(in->data, &key), add_boot(in->data, in->boot), metric, value,
		  unit);
}

static void note(struct import *in, const char *text)
{
	strings_add_new(&in->data->notes, format("%s: %s", printable(base_name(in->path)), text));
}

/* The row for 0 tasks is an origin for plots, and -1 is a run that failed. */
static void import_scaling_csv(struct import *in, struct csv *csv)
{
	static const char *const modes[][3] = { { "processes", "processes_idle", "process" },
						{ "threads", "threads_idle", "thread" } };

	while (csv_next(csv)) {
		const unsigned int tasks =
			(unsigned int)fmin(csv_whole(csv, csv_column(csv, "tasks")), INT32_MAX);

		for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
			const double idle = csv_real(csv, csv_column(csv, modes[i][1]));
			const double rate = csv_real(csv, csv_column(csv, modes[i][0]));

			if (tasks && rate > 0)
				add(in, "will-it-scale", modes[i][2], tasks, "rate", rate, "op/s");
			if (tasks && rate > 0 && !isnan(idle))
				add(in, "will-it-scale", modes[i][2], tasks, "idle", idle, "%");
			if (tasks && rate <= 0)
				note(in, format("the run with %u %s failed, and is left out", tasks,
						modes[i][0]));
		}
	}
}

static void end_run(struct import *in)
{
	if (in->totals.n && !in->measuring)
		note(in, "no measurement phase, so its warm-up seconds are used");
	for_each(total, &in->totals)
		add(in, in->testcase ? in->testcase : "will-it-scale", "", 0, "rate", *total,
		    "op/s");
	in->totals.n = 0;
	in->measuring = false;
	in->worker_died = false;
}

static bool number_between(const char *line, const char *before, const char *after, double *value)
{
	const char *start = strstr(line, before);

	if (!start)
		return false;
	start += strlen(before);

	const char *end = *after ? strstr(start, after) : start + strlen(start);

	return end &&
	       parse_real(trim(replace_all(copy_text(start, end - start), ",", ".")), value) &&
	       *value >= 0;
}

static void import_second(struct import *in, const char *line)
{
	double least, total;

	if (!number_between(line, "min:", " max:", &least) ||
	    !number_between(line, " total:", "", &total) || total < least)
		damaged(in, "will-it-scale's min:N max:N total:N", line);
	if (!least && !in->worker_died) {
		/* It stopped during the second before, so that one is short too. */
		in->totals.n -= in->totals.n > 0;
		in->worker_died = true;
		note(in,
		     format("a worker stopped before line %ld (min:0); the run is left out from there",
			    in->line));
	}
	if (!in->worker_died)
		*push(&in->totals) = total;
}

static void import_throughput(struct import *in, const char *line)
{
	double rate;

	if (strchr(strrchr(line, '='), ',') ||
	    !number_between(strrchr(line, '='), "=", "KB/s", &rate) || !rate)
		damaged(in, "vm-scalability's = N KB/s", line);
	add(in, "vm-scalability", "", 0, "rate", rate, "KB/s");
}

/* "real 0m2.475s", or "real 2.47" from time -p. */
static bool import_time(struct import *in, const char *line)
{
	static const char *const kinds[][2] = { { "real", "time" },
						{ "user", "user_time" },
						{ "sys", "system_time" } };
	const struct strings words = split(line, " \t");
	double minutes = 0, seconds;

	for (size_t i = 0; words.n == 2 && i < ARRAY_SIZE(kinds); i++) {
		const char *text = words.at[1];

		if (!same(words.at[0], kinds[i][0]) || !strchr("0123456789", *text))
			continue;
		if (!(strchr(text, 'm') ? number_between(text, "", "m", &minutes) &&
						  number_between(text, "m", "s", &seconds) :
					  number_between(text, "", "", &seconds)) ||
		    (!i && !(minutes + seconds)))
			damaged(in, "a time such as 0m2.475s", line);
		add(in, "time", "", 0, kinds[i][1], 60 * minutes + seconds, "s");
		return true;
	}
	return false;
}

/* Any other line is the program's own chatter. */
static bool import_line(struct import *in, const char *line)
{
	if (starts_with(line, "testcase:")) {
		end_run(in);
		in->testcase = line[strlen("testcase:")] ?
				       format("%s", line + strlen("testcase:")) :
				       NULL;
	} else if (same(line, "measurement")) {
		in->totals.n = 0;
		in->measuring = true;
	} else if (starts_with(line, "min:")) {
		import_second(in, line);
	} else if (ends_with(line, "KB/s") && strchr(line, '=')) {
		import_throughput(in, line);
	} else {
		return strchr("rus", *line) && import_time(in, line);
	}
	return true;
}

bool import_foreign(struct dataset *data, struct input *input, const char *boot)
{
	struct import in = { .data = data, .path = input->path, .boot = boot };
	struct csv *csv = xalloc(sizeof(*csv));
	struct buf line = { 0 };

	if (csv_open(csv, input, "tasks,processes,threads")) {
		import_scaling_csv(&in, csv);
		return true;
	}
	for (const char *at = input->text; at < input->end; at++) {
		const char *start = at;

		in.line++;
		while (at < input->end && *at != '\n' && *at != '\r')
			if (++at - start > (long)MAX_ROW_BYTES)
				die(EXIT_USAGE, "%s:%ld: a line is over the limit of 256 KiB",
				    in.path, in.line);
		line.len = 0;
		buf_add(&line, start, at - start);
		in.recognised |= import_line(&in, trim(line.text));
		at += at + 1 < input->end && *at == '\r' && at[1] == '\n';
		release_input_before(input, at);
	}
	end_run(&in);
	return in.recognised;
}
