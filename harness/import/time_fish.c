// SPDX-License-Identifier: GPL-2.0-only
/* fish's time: "Executed in 12.10 secs", "usr time" and "sys time".  The total comes first. */
#include "harness/import/import.h"

static bool take_line(struct import *in, void *state, const char *line)
{
	struct tool_result **result = state;

	if (!starts_with_any(line, "Executed in ", "usr time ", "sys time "))
		return false;

	const struct strings words = split(line, " \t");

	if (words.n < 4 || !seconds_per(words.at[3]))
		return false;

	const struct reading seconds = duration_in(in, format("%s %s", words.at[2], words.at[3]));

	if (starts_with(line, "Executed"))
		*result = add_time(in, seconds);
	else if (*result)
		add_reading(*result, starts_with(line, "usr") ? "user_time" : "system_time",
			    seconds, "s");
	return true;
}

static const struct import_format fish_time = { .state_size = sizeof(struct tool_result *),
						.read_line = take_line };
REGISTER(import_formats, 53, fish_time);
