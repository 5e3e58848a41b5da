// SPDX-License-Identifier: GPL-2.0-only
/* GNU time: "1.20user 47.80system 0:50.00elapsed ...", or a line for each figure with -v. */
#include "harness/import/import.h"

struct report {
	const char *command, *failure;
	struct reading user, system;
	bool verbose;		    /* within the lines of -v */
	struct tool_result *result; /* the latest */
};

/* The figures after the elapsed time.  In the short form a word follows each number. */
static const struct gnu_figure {
	const char *word, *verbose, *name, *unit;
} gnu_figures[] = {
	{ "maxresident", "Maximum resident set size (kbytes):", "maximum resident set size (RSS)",
	  "kB" },
	{ "major", "Major (requiring I/O) page faults:", "major page faults", "" },
	{ "minor", "Minor (reclaiming a frame) page faults:", "minor page faults", "" },
	{ "inputs", "File system inputs:", "file system inputs", "" },
	{ "outputs", "File system outputs:", "file system outputs", "" },
	{ "swaps", "Swaps:", "swaps", "" },
};

static bool number_before(const char *line, const char *word, struct reading *number)
{
	const char *start = strstr(line, word);

	while (start && start > line && isdigit((unsigned char)start[-1]))
		start--;
	return start && scan_decimal(start, number);
}

/* A figure gets one name in both forms, since one side may have been timed with -v and one not. */
static bool add_figures(struct import *in, const struct report *report, const char *line)
{
	bool known = false;
	const bool short_form = contains_any(line, "maxresident)", "minor)pagefaults");
	struct reading number;

	/* Before the elapsed time, there is no result yet to add a figure to. */
	if (!report->result || report->command) {
		if (report->verbose)
			collect_figures(in, line);
		return short_form;
	}
	for (size_t i = 0; i < ARRAY_SIZE(gnu_figures); i++) {
		const struct gnu_figure *figure = &gnu_figures[i];

		if (!number_between(line, figure->verbose, "", &number) &&
		    !(short_form && number_before(line, figure->word, &number)))
			continue;
		*push(&report->result->metrics) = printed_figure(figure->name, number,
								 figure->unit);
		known = true;
	}
	if (!known && report->verbose && !starts_with(line, "Page size"))
		push_all(&report->result->metrics, figures_in(line));
	return known || short_form;
}

static void end_report(struct import *in, struct report *report, const char *elapsed)
{
	struct tool_result *result = add_time(in, duration_in(in, elapsed));

	if (report->command)
		name_command(result, report->command);
	if (report->user.step && report->system.step) {
		add_reading(result, "user_time", report->user, "s");
		add_reading(result, "system_time", report->system, "s");
	}
	if (report->failure)
		fail_result(result, report->failure);
	*report = (struct report){ .verbose = report->verbose, .result = result };
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *command = text_after(line, "Command being timed: \""),
		   *system = text_after(line, "system ");
	struct report *report = state;

	report->verbose = command ||
			  (report->verbose && strstr(line, ": ") && !command_after_prompt(line));
	if (command) {
		report->command = ends_with(command, "\"") ?
					  copy_text(command, strlen(command) - 1) :
					  xstrdup(command);
	} else if (starts_with(line, "Command exited with non-zero")) {
		report->failure = format("the command exited with status %ld",
					 option_in(line, "status"));
	} else if (starts_with(line, "Command terminated by")) {
		report->failure = format("the command was ended by signal %ld",
					 option_in(line, "signal"));
	} else if (starts_with(line, "Elapsed (wall clock) time")) {
		const struct tool_result *earlier = report->result;

		end_report(in, report, strrchr(line, ' ') + 1);
		keep_command(report->result, earlier);
	} else if (system && strstr(system, "elapsed") &&
		   number_between(line, "", "user", &report->user) &&
		   number_between(line, "user", "system", &report->system)) {
		end_report(in, report, text_before(system, "e"));
		add_figures(in, report, line);
	} else if (starts_with(line, "Exit status: ")) {
		report->verbose = false;
	} else if (!number_between(line, "User time (seconds):", "", &report->user) &&
		   !number_between(line, "System time (seconds):", "", &report->system) &&
		   !starts_with(line, "Percent of CPU this job got")) {
		return add_figures(in, report, line) || report->verbose;
	}
	return true;
}

static const struct import_format gnu_time = { .state_size = sizeof(struct report),
					       .read_line = take_line };
REGISTER(import_formats, 51, gnu_time);
