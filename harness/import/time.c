// SPDX-License-Identifier: GPL-2.0-only
/* The `time` of bash, ksh and BusyBox: "real 0m2.475s", or "real 2.47" with -p. */
#include "harness/import/import.h"

static bool take_time(struct import *in, struct tool_result **result, const char *line)
{
	const size_t len = strcspn(line, " \t");
	const char *text = line + len + strspn(line + len, " \t");

	if (!is_digit(*text) || !starts_with_any(line, "real", "user", "sys"))
		return false;

	const char *label = copy_text(line, len);
	const char *rest = scan_duration(text, &(struct reading){ 0 }) ?: "";
	const bool goes_on = isspace((unsigned char)*rest);

	if (goes_on && same(label, "real") && strpbrk(rest, DIGITS) &&
	    strpbrk(text_before(text, " \t"), "m."))
		reject_at(
			in->path, in->line,
			"this file holds two columns of times, or more; give each column its own file, the base first");
	if (goes_on || !is_listed(" real user sys ", label))
		return false;
	if (same(label, "real"))
		*result = add_time(in, duration_in(in, text));
	else if (*result)
		add_reading(*result, same(label, "user") ? "user_time" : "system_time",
			    duration_in(in, text), "s");
	return true;
}

/* A label or a log's timestamp may stand before the time: "run 1: real 0m2.475s". */
static bool take_line(struct import *in, void *state, const char *line)
{
	const char *real = strstr(line, " real");
	const char *word = real ?: (strstr(line, " user") ?: strstr(line, " sys"));
	const char *minutes = word ? strrchr(word, 'm') : NULL;
	const bool has_prefix = minutes && word > line && strchr(":]Z", word[-1]) &&
				is_digit(minutes[-1]) && ends_with(line, "s");

	if (has_prefix && real)
		add_context(&in->context, copy_text(line, real - line));
	return take_time(in, state, has_prefix ? word + 1 : line);
}

static const struct import_format shell_time = { .tool = "time (bash, zsh, fish or GNU)",
						 .state_size = sizeof(struct tool_result *),
						 .read_line = take_line };
REGISTER(import_formats, 50, shell_time);
