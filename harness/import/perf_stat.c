// SPDX-License-Identifier: GPL-2.0-only
/* perf stat: its elapsed time, which with -r is the mean of the runs. */
#include "harness/import/import.h"

/* Half a step on each side then adds up to the 95% margin of the difference. */
#define STEP_PER_ERROR 2.8

struct report {
	const char *command;
	bool in_counters;
	struct result *result;
};

/* The standard error of the mean: "+- 0.012 seconds", or "( +- 0.10% )" in older versions. */
static double error_in(const char *text, double mean)
{
	struct reading error;

	if (number_between(text, "+-", "seconds", &error))
		return error.value;
	return number_between(text, "+-", "%", &error) ? mean * error.value / 100 : 0;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *command = text_after(line, "Performance counter stats for '");
	struct report *report = state;
	struct reading seconds;
	const char *rest = scan_decimal(line, &seconds);

	if (command) {
		*report = (struct report){ copy_text(command,
						     (strrchr(command, '\'') ?: command) - command),
					   true, NULL };
	} else if (rest && strstr(rest, "seconds time elapsed")) {
		if (!isspace((unsigned char)*rest))
			bad_line(in, line, "perf stat's elapsed time");
		seconds.step = fmax(seconds.step, STEP_PER_ERROR * error_in(rest, seconds.value));
		report->result = add_time(in, seconds);
		/* Such a report names no program, and only the prompt does. */
		if (report->command && *report->command && !same(report->command, "system wide"))
			name_command(report->result, report->command);
		*report = (struct report){ .result = report->result };
	} else if (rest && report->result &&
		   (ends_with(rest, " seconds user") || ends_with(rest, " seconds sys"))) {
		add_reading(report->result, ends_with(rest, "user") ? "user_time" : "system_time",
			    seconds, "s");
	} else {
		/* The counters are not read, but they are no heading either. */
		report->in_counters &= *line == '#' || !command_after_prompt(line);
		return report->in_counters || starts_with(line, "# started on ");
	}
	return true;
}

static const struct import_format perf_stat = { .tool = "perf stat",
						.state_size = sizeof(struct report),
						.read_line = take_line };
REGISTER(import_formats, 60, perf_stat);
