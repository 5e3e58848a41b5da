// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps the text between results: commands, headings and the programs' own output.  A
 * passage is all the text between two results.  names.c tells results apart by their
 * passages.
 */
#include "harness/import/import.h"

#define MAX_LINES 512 /* a longer passage loses lines from its middle */

static bool is_size_unit(const char *word)
{
	return is_one_of(*word, "kKMGT") &&
	       (!word[1] || same(word + 1, "B") || same(word + 1, "iB"));
}

/* The 4 of "run 4" numbers a repeat.  That of "run 4 threads" or "run 4G" does not. */
static bool numbers_a_repeat(const char *line, const char *number, size_t len)
{
	const char *next = text_before(skip_prefix(number + len, " "), " ,.:;)");

	return ends_in_counter_word(line, number - line) && !is_size_unit(next) &&
	       !contains_any(next, "thread", "task", "process", "worker", "job", "cpu", "CPU",
			     "core", "node", "page");
}

/* Tells a measurement or a date from a setting.  People choose round numbers, as in "4G". */
static bool looks_measured(const char *line, const char *start, size_t len, bool names_kernel)
{
	const char *number = copy_text(start, len), *dot = strchr(number, '.'), *rest = start + len;
	const char *next_word = text_before(skip_prefix(rest, " "), " ,;)");
	const bool is_assigned = start > line && start[-1] == '=';
	const bool is_date = strpbrk(number, ":/") ||
			     strspn(start, DIGITS "-") >= strlen("2000-01-01");
	const bool has_time_unit = scan_duration(start, &(struct reading){ 0 }) > rest;

	if (is_date || has_time_unit || (direction_of(next_word) && !is_size(next_word)))
		return true;
	if (!dot) {
		const double whole = strtod(replace_all(number, ",", ""), NULL);

		return whole >= 1000 && fmod(whole, 100) && fmod(whole, 256);
	}
	/* "ratio=0.5" and "1.5 GB" are settings. */
	if (strlen(dot) == 2 && (is_assigned || is_size_unit(next_word)))
		return false;
	/* So are "Linux 6.1", "6.1.2", "6.1-rc1" and "1.25G". */
	return !names_kernel && dot == strrchr(number, '.') && !is_one_of(*rest, "KMGT-");
}

/* The length of the number, date or time of day that starts here; or 0. */
static size_t number_length(const char *at)
{
	size_t len = starts_with(at, "0x") ? strspn(at, DIGITS "abcdefx") : count_digits(at);

	while (len && ((is_one_of(at[len], ".:/-") && is_digit(at[len + 1])) ||
		       (at[len] == ',' && count_digits(at + len + 1) == 3)))
		len += 1 + count_digits(at + len + 1);
	return len;
}

static bool varies_between_repeats(const char *line, const char *number, size_t len,
				   bool names_kernel)
{
	const bool in_word = number > line && is_letter(number[-1]);

	return starts_with(number, "0x") || numbers_a_repeat(line, number, len) ||
	       (!in_word && looks_measured(line, number, len, names_kernel));
}

/* Puts N for each such number, so that "run 2 took 1.31 s" and "run 3 took 1.28 s" are equal. */
static char *mask_numbers(const char *line)
{
	const bool names_kernel = strcasestr(line, "kernel") || strcasestr(line, "linux");
	struct buf masked = { 0 };

	for (const char *at = line; *at;) {
		const size_t len = number_length(at);

		if (len && varies_between_repeats(line, at, len, names_kernel)) {
			/* Padding varies with the width of the number. */
			while (masked.len > 1 && masked.text[masked.len - 1] == ' ' &&
			       strchr(" [", masked.text[masked.len - 2]))
				masked.len--;
			buf_add(&masked, "N", 1);
		} else {
			buf_add(&masked, at, MAX(len, 1));
		}
		at += MAX(len, 1);
	}
	return masked.text;
}

struct pool *scratch_of(struct context *context)
{
	context->scratch = context->scratch ?: pool_new();
	pool_clear(context->scratch);
	return context->scratch;
}

static void add_line(struct context *context, struct strings *lines, const char *line)
{
	if (lines->n == MAX_LINES) {
		xfree((char *)lines->at[MAX_LINES / 2]);
		memmove(lines->at + MAX_LINES / 2, lines->at + MAX_LINES / 2 + 1,
			(MAX_LINES / 2 - 1) * sizeof(*lines->at));
		lines->n--;
	}
	strings_add(lines, xstrdup(in_pool(scratch_of(context), mask_numbers(line))));
}

/* "# Date: today" and "# run 2" are remarks, and not commands at root's prompt. */
bool is_remark(const char *line)
{
	if (*line != '#')
		return false;

	const char *word = text_before(command_after_prompt(line) ?: "", " \t");

	return !strchr(word, '=') &&
	       (isupper((unsigned char)*word) || ends_with(word, ":") ||
		(ends_in_counter_word(word, strlen(word)) && !strchr(word, '/')));
}

static void begin_command(struct context *context, struct passage *passage, const char *line,
			  const char *command)
{
	const char *prompt = trim(copy_text(line, command - line));

	/* The prompt shows the host or the folder, and a command elsewhere is no repeat. */
	if (strpbrk(prompt, "@~/"))
		add_line(context, &passage->lines, prompt);
	context->command = join(split(skip_prefix(command, "time "), " \t"), " ");
	context->command_passage = context->passages.n;
	context->timed = timed_commands(command);
	context->typed = xstrdup(command);
	context->times_seen = 0;
	context->death = NULL;
	context->limit = 0;
	passage->loops = false;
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
	char start[256];

	snprintf(start, sizeof(start), "%s", command ?: line);
	passage->remark = *line == '#' && !contains_any(line, "/", "cat ", ".csv");
	if (command && !is_remark(line))
		begin_command(context, passage, line, command);
	else if (is_bare_command(line))
		context->typed = xstrdup(line);
	if (context->command_passage == context->passages.n && !context->timed.n &&
	    strchr(start, '$'))
		passage->loops |= uses_loop_variable(shortened(context->command, sizeof(start)),
						     start);
	add_line(context, &passage->lines, start);
}
