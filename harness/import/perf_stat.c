// SPDX-License-Identifier: GPL-2.0-only
/* perf stat: its elapsed time, which with -r is the mean of the runs. */
#include "harness/import/import.h"

/*
 * perf's standard error becomes the reading's step.  Half a step on each side then adds up
 * to the 95% margin of a difference, which is 1.96 * sqrt(2) standard errors.
 */
#define STEP_PER_ERROR 2.8

#define MAX_EVENT 60

struct report {
	const char *subject; /* what follows "Performance counter stats for"; or NULL */
	bool in_counters;
	bool after_counter;	    /* a counter may go on in lines that start with # */
	struct tool_result *result; /* the last report's, until the next heading */
};

/* The standard error of the mean: "+- 0.012 seconds", or "( +- 0.10% )" in older versions. */
static double error_in(const char *text, double mean)
{
	struct reading error;

	if (number_between(text, "+-", "seconds", &error))
		return error.value;
	return number_between(text, "+-", "%", &error) ? mean * error.value / 100 : 0;
}

/*
 * "1,990.00 msec task-clock  # 0.995 CPUs utilized  ( +- 0.41% )".  With -A or -I, a CPU or
 * a time stands before the number.  Returns false if the line is not like that.
 */
static bool add_counter(struct import *in, const struct report *report, const char *line)
{
	const struct strings words = split(text_before(line, "#("), " \t");
	struct reading count;

	/* One word follows the number, or else two. */
	for (size_t after = 1; after <= 2 && after < words.n; after++) {
		const char *number = words.at[words.n - 1 - after], *name = words.at[words.n - 1];
		const char *unit = after == 2 ? words.at[words.n - 2] : "";

		/* With -G the two are an event and a cgroup, and not a unit and an event. */
		if (*unit && !seconds_per(unit) && !contains_any(unit, "Joules", "iB")) {
			name = unit;
			unit = "";
		}
		/* A count is whole, whatever mark the locale puts between its thousands. */
		if (!isalpha((unsigned char)*name) ||
		    !read_loose_number(*unit ? number : replace_all(number, ".", ""), &count))
			continue;
		/* Without a heading above it, only the event's name tells this from "4 threads". */
		if (!report->in_counters && (direction_of(name) > 0 || !strpbrk(name, "-_:/")) &&
		    !starts_with_any(name, "cycles", "instructions", "branches", "faults", "cs",
				     "migrations"))
			return false;
		collect_counter(in, printed_figure(shortened(name, MAX_EVENT), count, unit));
		return true;
	}
	return false;
}

static void end_report(struct import *in, struct report *report, struct reading seconds)
{
	struct tool_result *result = add_time(in, seconds);
	const char *command = text_after(report->subject, "'");

	/* Such a heading names no program, so the command after the prompt is kept. */
	result->watched = report->subject && starts_with_any(report->subject, "'system wide'",
							     "'CPU(s) ", "process id", "thread id");
	if (!report->subject)
		keep_command(result, report->result);
	else if (!result->watched && command && strrchr(command, '\'') > command)
		name_command(result, copy_text(command, strrchr(command, '\'') - command));
	*report = (struct report){ .result = result };
}

/* Any line that is not a heading or a time. */
static bool take_counter_line(struct import *in, struct report *report, const char *line,
			      bool starts_with_number)
{
	if (*line != '#' && command_after_prompt(line))
		report->in_counters = false;

	/* Another run's counters may follow a result, without a heading of their own. */
	const bool expected = report->in_counters ||
			      (report->result && (starts_with_number || is_one_of(*line, "<#")));

	report->after_counter = expected &&
				(add_counter(in, report, line) || starts_with(line, "<not ") ||
				 (report->after_counter && starts_with(line, "#  ")));
	return report->in_counters || report->after_counter || starts_with(line, "# started on ");
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *subject = text_after(line, "Performance counter stats for ");
	struct report *report = state;
	struct reading seconds;
	const char *rest = scan_decimal(line, &seconds);

	if (subject) {
		*report = (struct report){ .subject = xstrdup(subject), .in_counters = true };
	} else if (rest && strstr(rest, "seconds time elapsed")) {
		if (!isspace((unsigned char)*rest))
			bad_line(in, line, "perf stat's elapsed time");
		seconds.step = fmax(seconds.step, STEP_PER_ERROR * error_in(rest, seconds.value));
		end_report(in, report, seconds);
	} else if (rest && report->result &&
		   (ends_with(rest, " seconds user") || ends_with(rest, " seconds sys"))) {
		add_reading(report->result, ends_with(rest, "user") ? "user_time" : "system_time",
			    seconds, "s");
	} else {
		return take_counter_line(in, report, line, rest);
	}
	return true;
}

static const struct import_format perf_stat = { .tool = "perf stat",
						.state_size = sizeof(struct report),
						.read_line = take_line };
REGISTER(import_formats, 60, perf_stat);
