// SPDX-License-Identifier: GPL-2.0-only
/* fish's time: "Executed in 12.10 secs", then "usr time" and "sys time".  Totals come first. */
#include "harness/import/import.h"

static bool take_line(struct import *in, void *state, const char *line)
{
	static const struct fact kinds[] = { { "Executed in ", "time" },
					     { "usr time ", "user_time" },
					     { "sys time ", "system_time" } };
	struct result **result = state;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct strings words = split(starts_with(line, kinds[i].key) ? line : NULL,
						   " \t");

		if (words.n < 4 || !seconds_per(words.at[3]))
			continue;

		const struct reading seconds =
			duration_in(in, format("%s %s", words.at[2], words.at[3]));

		if (!i)
			*result = add_time(in, seconds);
		else if (*result)
			add_reading(*result, kinds[i].value, seconds, "s");
		return true;
	}
	return false;
}

static const struct import_format fish_time = { .state_size = sizeof(struct result *),
						.read_line = take_line };
REGISTER(import_formats, 53, fish_time);
