// SPDX-License-Identifier: GPL-2.0-only
/* The text between results: commands, headings and the programs' own output. */
#include "harness/import/import.h"

#define MAX_LINES 512 /* of a passage; its middle is dropped */

static bool follows_counter_word(const char *line, const char *number)
{
	static const char *const words[] = { "run",   "iteration", "iter", "round",
					     "trial", "repeat",	   "pass", "attempt",
					     "try",   "loop",	   "boot", "pid" };

	while (number > line && strchr(" #:=_-", number[-1]))
		number--;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		const size_t len = strlen(words[i]), before = number - line;

		if (before >= len && !strncasecmp(number - len, words[i], len) &&
		    (before == len || !isalpha((unsigned char)line[before - len - 1])))
			return true;
	}
	return false;
}

/* People choose round numbers, as in "4G" or "16 threads".  Clocks and measurements do not. */
static bool looks_measured(const char *number, size_t len, bool may_be_release)
{
	const char *dot = memchr(number, '.', len), *unit = number + len;
	const double whole = strtod(number, NULL);
	struct reading time;

	if (memchr(number, ':', len) || memchr(number, '/', len) ||
	    strspn(number, "0123456789-") >= strlen("2000-01-01"))
		return true;
	if (scan_duration(number, &time) > unit)
		return true;
	if (dot)
		return !may_be_release && dot == memrchr(number, '.', len) &&
		       !(*unit && strchr("KMGT-", *unit));
	return whole >= 1000 && fmod(whole, 100) && fmod(whole, 256);
}

/* So that "run 2 took 1.31 s" and "run 3 took 1.28 s" are one line. */
static char *mask_numbers(const char *line)
{
	const bool may_be_release = strcasestr(line, "kernel") || strcasestr(line, "linux");
	struct buf masked = { 0 };

	for (const char *at = line; *at;) {
		const bool address = starts_with(at, "0x");
		size_t len = address ? strspn(at, "0123456789abcdefx") :
				       isdigit((unsigned char)*at) != 0;

		while (len && at[len] &&
		       (isdigit((unsigned char)at[len]) ||
			(strchr(".:/-", at[len]) && isdigit((unsigned char)at[len + 1]))))
			len++;

		const bool in_word = at > line && isalpha((unsigned char)at[-1]);
		const bool mask = len && (address || follows_counter_word(line, at) ||
					  (!in_word && looks_measured(at, len, may_be_release)));

		buf_add(&masked, mask ? "N" : at, mask ? 1 : MAX(len, 1));
		at += MAX(len, 1);
	}
	return masked.text;
}

static bool uses_loop_variable(const char *command, const char *line)
{
	for (const char *loop = command; (loop = text_after(loop, "for "));) {
		const char *name = text_before(loop + strspn(loop, "( "), " =");

		if (strstr(line, format("$%s", name)) || strstr(line, format("${%s", name)))
			return true;
	}
	return false;
}

void add_context(struct context *context, const char *line)
{
	const char *command = command_after_prompt(line);

	if (is_decoration(command ?: line))
		return;
	if (!context->open)
		*push(&context->passages) = xalloc(sizeof(struct passage));
	context->open = true;

	struct passage *passage = context->passages.at[context->passages.n - 1];
	struct strings *lines = &passage->lines;
	char start[256];

	snprintf(start, sizeof(start), "%s", command ?: line);
	passage->remark = *line == '#' && !contains_any(line, "/", "cat ", ".csv");
	if (command) {
		context->command =
			join(split(command + (starts_with(command, "time ") ? strlen("time ") : 0),
				   " \t"),
			     " ");
		context->command_passage = context->passages.n;
		passage->loops = false;
	}
	if (context->command_passage == context->passages.n && strchr(start, '$'))
		passage->loops |= uses_loop_variable(shortened(context->command, sizeof(start)),
						     start);
	if (lines->n == MAX_LINES) {
		xfree((char *)lines->at[MAX_LINES / 2]);
		memmove(lines->at + MAX_LINES / 2, lines->at + MAX_LINES / 2 + 1,
			(MAX_LINES / 2 - 1) * sizeof(*lines->at));
		lines->n--;
	}
	strings_add(lines, mask_numbers(start));
}
