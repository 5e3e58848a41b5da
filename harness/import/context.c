// SPDX-License-Identifier: GPL-2.0-only
/* The text between results: commands, headings and the programs' own output. */
#include "harness/import/import.h"

#define MAX_LINES 512 /* of a passage; its middle is dropped */

static bool is_size_unit(const char *word)
{
	return *word && strchr("kKMGT", *word) &&
	       (!word[1] || same(word + 1, "B") || same(word + 1, "iB"));
}

/* "run 4", but not "run 4 threads" or "run 4G". */
static bool counts_repeats(const char *line, const char *number, size_t len)
{
	const char *next = text_before(number + len + (number[len] == ' '), " ,.:;)");

	return ends_in_counter_word(line, number - line) && !is_size_unit(next) &&
	       !contains_any(next, "thread", "task", "process", "worker", "job", "cpu", "CPU",
			     "core", "node", "page");
}

/* People choose round numbers, as in "4G" or "16 threads".  Clocks and measurements do not. */
static bool looks_measured(const char *number, size_t len, bool assigned, bool may_be_release)
{
	const char *dot = memchr(number, '.', len), *unit = number + len;
	const char *word = text_before(unit + (*unit == ' '), " ,;)");
	const double whole = strtod(replace_all(copy_text(number, len), ",", ""), NULL);
	struct reading time;

	if (memchr(number, ':', len) || memchr(number, '/', len) ||
	    strspn(number, "0123456789-") >= strlen("2000-01-01"))
		return true;
	if (scan_duration(number, &time) > unit || direction_of(word))
		return true;
	if (dot && dot + 2 == unit && (assigned || is_size_unit(word))) /* "ratio=0.5", "1.5 GB" */
		return false;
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
			(strchr(".:/-", at[len]) && isdigit((unsigned char)at[len + 1])) ||
			(at[len] == ',' && strspn(at + len + 1, "0123456789") == 3)))
			len++;

		const bool in_word = at > line && isalpha((unsigned char)at[-1]);
		const bool mask = len &&
				  (address || counts_repeats(line, at, len) ||
				   (!in_word && looks_measured(at, len, at > line && at[-1] == '=',
							       may_be_release)));

		/* Padding varies with the width of the number. */
		while (mask && masked.len > 1 && masked.text[masked.len - 1] == ' ' &&
		       strchr(" [", masked.text[masked.len - 2]))
			masked.len--;
		buf_add(&masked, mask ? "N" : at, mask ? 1 : MAX(len, 1));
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

/* "# Date: today" and "# run 2" are not root's commands. */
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

	/* The same command is something else on another host, or in another folder. */
	if (strpbrk(prompt, "@~/"))
		add_line(context, &passage->lines, prompt);
	context->command = join(
		split(command + (starts_with(command, "time ") ? strlen("time ") : 0), " \t"), " ");
	context->command_passage = context->passages.n;
	context->timed = timed_commands(command);
	context->typed = xstrdup(command);
	context->times = 0;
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
