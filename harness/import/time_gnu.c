// SPDX-License-Identifier: GPL-2.0-only
/* GNU time: "1.20user 47.80system 0:50.00elapsed ...", or a line for each figure with -v. */
#include "harness/import/import.h"

struct report {
	const char *command, *failure;
	struct reading user, system;
	bool verbose; /* within the lines of -v */
};

static void end_report(struct import *in, struct report *report, const char *elapsed)
{
	struct result *result = add_time(in, duration_in(in, elapsed));

	if (report->command)
		name_command(result, report->command);
	if (report->user.step && report->system.step) {
		add_reading(result, "user_time", report->user, "s");
		add_reading(result, "system_time", report->system, "s");
	}
	if (report->failure)
		fail_result(result, report->failure);
	*report = (struct report){ .verbose = report->verbose };
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *command = text_after(line, "Command being timed: \""),
		   *system = text_after(line, "system ");
	struct report *report = state;

	report->verbose = command ||
			  (report->verbose && strstr(line, ": ") && !command_after_prompt(line));
	if (command)
		report->command = copy_text(command, strlen(command) - ends_with(command, "\""));
	else if (starts_with(line, "Command exited with non-zero") ||
		 starts_with(line, "Command terminated by"))
		report->failure = xstrdup(line);
	else if (starts_with(line, "Elapsed (wall clock) time"))
		end_report(in, report, strrchr(line, ' ') + 1);
	else if (system && strstr(system, "elapsed") &&
		 number_between(line, "", "user", &report->user) &&
		 number_between(line, "user", "system", &report->system))
		end_report(in, report, text_before(system, "e"));
	else if (starts_with(line, "Exit status: "))
		report->verbose = false;
	else
		return number_between(line, "User time (seconds):", "", &report->user) ||
		       number_between(line, "System time (seconds):", "", &report->system) ||
		       strstr(line, "minor)pagefaults") || report->verbose;
	return true;
}

static const struct import_format gnu_time = { .state_size = sizeof(struct report),
					       .read_line = take_line };
REGISTER(import_formats, 51, gnu_time);
