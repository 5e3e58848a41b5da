// SPDX-License-Identifier: GPL-2.0-only
/* The `time` of bash, ksh and BusyBox: "real 0m2.475s", or "real 2.47" with -p. */
#include "harness/import/import.h"

static bool take_figure(struct import *in, void *state, const char *line)
{
	static const struct fact kinds[] = { { "real", "time" },
					     { "user", "user_time" },
					     { "sys", "system_time" } };
	const size_t len = strcspn(line, " \t");
	const char *text = line + len + strspn(line + len, " \t");
	struct result **result = state;
	struct reading seconds;

	for (size_t i = 0; isdigit((unsigned char)*text) && i < ARRAY_SIZE(kinds); i++) {
		if (len != strlen(kinds[i].key) || !starts_with(line, kinds[i].key))
			continue;

		const char *rest = scan_duration(text, &seconds) ?: "";

		if (isspace((unsigned char)*rest) && !i && strpbrk(rest, "0123456789") &&
		    contains_any(text_before(text, " \t"), "m", "."))
			reject_at(
				in->path, in->line,
				"this file holds two columns of times, or more; give each column its own file, the base first");
		if (isspace((unsigned char)*rest))
			return false;
		if (!i)
			*result = add_time(in, duration_in(in, text));
		else if (*result)
			add_reading(*result, kinds[i].value, duration_in(in, text), "s");
		return true;
	}
	return false;
}

/* A label or a log's timestamp may stand before it. */
static bool take_line(struct import *in, void *state, const char *line)
{
	const char *real = strstr(line, " real"), *word = real				?:
								  strstr(line, " user") ?:
								  strstr(line, " sys");
	const char *minutes = word ? strrchr(word, 'm') : NULL;

	if (!minutes || word == line || !strchr(":]Z", word[-1]) ||
	    !isdigit((unsigned char)minutes[-1]) || !ends_with(line, "s"))
		return take_figure(in, state, line);
	if (real)
		add_context(&in->context, copy_text(line, real - line));
	return take_figure(in, state, word + 1);
}

static const struct import_format shell_time = { .tool = "time (bash, zsh, fish or GNU)",
						 .state_size = sizeof(struct result *),
						 .read_line = take_line };
REGISTER(import_formats, 50, shell_time);
