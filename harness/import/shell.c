// SPDX-License-Identifier: GPL-2.0-only
/* Understands just enough of a shell's command line to name the results under it. */
#include "harness/import/import.h"

bool uses_loop_variable(const char *command, const char *line)
{
	for (const char *loop = command; (loop = text_after(loop, "for "));) {
		const char *name = text_before(loop + strspn(loop, "( "), " =");

		if (strstr(line, format("$%s", name)) || strstr(line, format("${%s", name)))
			return true;
	}
	return false;
}

/* "time ./t" gives "./t", and "/usr/bin/time -p ./t" itself.  NULL if it times nothing. */
static const char *timed_by(const char *command)
{
	const char *program = text_before(command, " ");

	if (same(program, "time"))
		return text_after(command, " ");
	return ends_with(program, "/time") || same(program, "\\time") ? command : NULL;
}

/* The command as it is run in one turn of a loop. */
static const char *at_turn(const char *command, const char *variable, const char *value)
{
	const char *filled = replace_all(command, format("${%s}", variable), value,
					 format("$%s", variable), value);

	return same(filled, command) ? format("%s=%s %s", variable, value, command) : filled;
}

struct strings timed_commands(const char *command)
{
	const struct strings unknown = { 0 };
	struct strings timed = { 0 }, turns = { 0 }, loop = { 0 };
	bool varies = false, ended = false;

	if (strlen(command) > MAX_COMMAND || strstr(command, "perf stat"))
		return unknown;
	for_each_in(part, split(replace_all(command, "&&", ";"), ";")) {
		const struct strings words = split(*part, " \t");
		const char *text = skip_prefix(join(words, " "), "do ");

		if (starts_with(text, "for ") && (loop.n || timed.n))
			return unknown;
		if (starts_with(text, "for "))
			loop = words;
		else if (timed_by(text) && ended)
			return unknown;
		else if (timed_by(text))
			strings_add(&timed, timed_by(text));
		ended |= starts_with(text, "done");
		/* A variable that is only echoed just numbers the repeats. */
		varies |= uses_loop_variable(command, text) &&
			  !(starts_with(text, "echo ") && !contains_any(text, ">", "|"));
	}
	if (!varies)
		return loop.n || timed.n > 1 ? timed : unknown;
	/* Only "for NAME in" with plain words can be followed. */
	if (loop.n < 4 || !same(loop.at[2], "in") || strpbrk(join(loop, " "), "$`{*?(\"'"))
		return unknown;
	for (size_t i = 3; i < loop.n; i++)
		for_each(each, &timed)
			strings_add(&turns, at_turn(*each, loop.at[1], loop.at[i]));
	return turns;
}

/* Up to the first ;, &, | or # that is not inside brackets or quotes. */
static size_t command_length(const char *text)
{
	const char *at = text;
	bool quoted = false;
	int depth = 0;

	for (; *at && (depth > 0 || quoted || !strchr(";&|#", *at)); at++) {
		if (strchr("'\"", *at))
			quoted = !quoted;
		else if (strchr("({", *at))
			depth++;
		else if (strchr(")}", *at))
			depth--;
		else if (starts_with(at, ">&"))
			at++;
	}
	return at - text;
}

/* In `sleep 5; time ./t` the sleep is not timed. */
struct strings timing_parts(const char *line)
{
	struct strings parts = { 0 };

	for (const char *at = line;; at++) {
		const char *part = copy_text(at, command_length(at));

		if (contains_any(format(" %s", part), " time ", "/time ", "\\time ", "(time ",
				 "perf stat "))
			strings_add(&parts, part);
		at += strlen(part);
		if (!*at)
			return parts;
	}
}

/* "time ./t" and "time sleep 5", but not "time taken 5 s". */
bool is_bare_command(const char *line)
{
	return starts_with_any(line, "/usr/bin/time ", "perf stat ", "sudo ") ||
	       (starts_with(line, "time ") &&
		contains_any(line, " ./", " -", "sleep ", "timeout "));
}

/* bash may pad its message with spaces, and print the command after it. */
static bool is_first_column(const char *line, const char *words)
{
	return same(line, words) ||
	       (starts_with(line, words) && starts_with(line + strlen(words), "  "));
}

/*
 * Programs and the kernel's log use these words too, so they count only in the forms that a
 * shell or perf prints.  Only the words are returned: the rest of the line may repeat a
 * command with a password in it.
 */
const char *death_in(const char *line)
{
	static const char *const signals[] = {
		"Killed",  "Segmentation fault",  "Bus error",
		"Aborted", "Illegal instruction", "Floating point exception"
	};
	static const char *const errors[] = { "not found", "No such file", "Permission denied",
					      "terminated by signal" };
	const bool from_shell = ends_with(text_before(line, " "), "sh:");
	const bool dumped = strstr(line, "(core dumped)");

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		const char *word = strcasestr(line, signals[i]);

		if (word && (from_shell || dumped || is_first_column(line, signals[i]) ||
			     (word > line + 1 && word[-2] == ':' && same(word, signals[i]))))
			return signals[i];
	}
	for (size_t i = 0; from_shell && i < ARRAY_SIZE(errors); i++)
		if (strstr(line, errors[i]))
			return errors[i];
	if (starts_with(line, "^C"))
		return "^C";
	if (is_first_column(line, "Terminated"))
		return "Terminated";
	return dumped ? "core dumped" : NULL;
}
