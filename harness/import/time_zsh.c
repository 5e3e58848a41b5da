// SPDX-License-Identifier: GPL-2.0-only
/* zsh's time: "COMMAND  0.20s user 3.78s system 99% cpu 4.020 total". */
#include "harness/import/import.h"

static bool take_line(struct import *in, void *state, const char *line)
{
	/* where each is, in words from the line's end */
	enum { USER = 8, SYSTEM = 6, ELAPSED = 2 };

	if (!ends_with(line, " total") || !strstr(line, "% cpu "))
		return false;

	struct strings words = split(line, " \t");
	const char **end = words.at + words.n;

	if (words.n < USER || !same(end[1 - USER], "user") || !same(end[1 - SYSTEM], "system"))
		bad_line(in, line, "zsh's time, with its default TIMEFMT");

	struct tool_result *result = add_time(in, duration_in(in, end[-ELAPSED]));

	add_reading(result, "user_time", duration_in(in, end[-USER]), "s");
	add_reading(result, "system_time", duration_in(in, end[-SYSTEM]), "s");
	words.n -= USER;
	if (words.n)
		name_command(result, join(words, " "));
	return true;
}

static const struct import_format zsh_time = { .read_line = take_line };
REGISTER(import_formats, 52, zsh_time);
