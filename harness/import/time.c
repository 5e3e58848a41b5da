// SPDX-License-Identifier: GPL-2.0-only
/* The shell's `time`: "real 0m2.475s", or "real 2.47" with -p. */
#include "harness/import/import.h"

static bool take_line(struct import *in, void *state, const char *line)
{
	static const char *const kinds[][2] = { { "real", "time" },
						{ "user", "user_time" },
						{ "sys", "system_time" } };
	const struct strings words = split(strchr("rus", *line) ? line : NULL, " \t");
	double minutes = 0, seconds;

	for (size_t i = 0; words.n == 2 && i < ARRAY_SIZE(kinds); i++) {
		const char *text = words.at[1];

		if (!same(words.at[0], kinds[i][0]) || !strchr("0123456789", *text))
			continue;
		if (!(strchr(text, 'm') ? number_between(text, "", "m", &minutes) &&
						  number_between(text, "m", "s", &seconds) :
					  number_between(text, "", "", &seconds)) ||
		    (!i && !(minutes + seconds)))
			bad_line(in, line, "a time such as 0m2.475s");
		import_value(in, "time", "", 0,
			     (struct metric){ kinds[i][1], "s", 60 * minutes + seconds });
		return true;
	}
	return false;
}

static const struct import_format shell_time = { .tool = "time", .read_line = take_line };
REGISTER(import_formats, 50, shell_time);
