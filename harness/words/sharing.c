// SPDX-License-Identifier: GPL-2.0-only
/* Shared cache lines in words: what each holds, who writes it, and who else uses it. */
#include "harness/words/causes.h"

#define MAX_LINES 4
#define MAX_ENDS 8
#define MIN_KIND_RATIO 0.25
#define MIN_LINE_RATIO 0.1 /* to the most shared line */

/* No symbol covers the heap, so most lines there go by the functions that lock or write them. */
const char *line_title(const char *line)
{
	if (*line != '[')
		return format("the line of %s", printable(line));
	if (starts_with(line, LOCK_LINE))
		return format("the lock taken in %s",
			      printable(text_before(line + strlen(LOCK_LINE), "]")));
	return format("lines that %s writes", printable(text_before(line + 1, "]")));
}

static bool are_same(struct strings a, struct strings b)
{
	for_each(name, &a)
		if (strings_find(b, *name) < 0)
			return false;
	return a.n == b.n;
}

/* Neighbours that use the same member name it once: "a, b (zone.lock), c (zone.flags)". */
static const char *few_names(struct strings ends, size_t max)
{
	struct strings names = { 0 };

	for (size_t i = 0; i < ends.n; i++) {
		const char *member = strstr(ends.at[i], " (");
		const bool repeats = member && i + 1 < MIN(ends.n, max) &&
				     ends_with(ends.at[i + 1], member);

		strings_add(&names,
			    repeats ? copy_text(ends.at[i], member - ends.at[i]) : ends.at[i]);
	}
	return printable(first_few(names, max, ", "));
}

static const char *ends_in_words(const struct line_ends *ends, const char *bytes, size_t max)
{
	return format("written by %s; %s bytes used by %s", few_names(ends->writers, max), bytes,
		      few_names(ends->users, max));
}

struct strings sharing_lines(const struct dataset *data, const struct record *record,
			     const char *line, size_t max_ends)
{
	struct strings lines = { 0 };
	const struct line_ends truly = ends_of_line(data, record, line, TRUE_SHARING),
			       falsely = ends_of_line(data, record, line, FALSE_SHARING);

	if (truly.writes > MIN_KIND_RATIO * falsely.writes)
		strings_addf(&lines, "true sharing: %s",
			     are_same(truly.writers, truly.users) ?
				     format("written and used by %s",
					    few_names(truly.writers, max_ends)) :
				     ends_in_words(&truly, "the same", max_ends));
	if (falsely.writes > MIN_KIND_RATIO * truly.writes)
		strings_addf(&lines, "false sharing: %s",
			     ends_in_words(&falsely, "other", max_ends));
	return lines;
}

void add_ends(struct buf *out, const char *indent, const struct dataset *data,
	      const struct record *record, const char *line)
{
	for_each_in(text, sharing_lines(data, record, line, MAX_ENDS))
		add_wrapped(out, indent, *text);
}

/* What will stop this point scaling. */
void add_shared_lines(struct buf *out, const struct dataset *data, const struct record *record)
{
	const struct metrics lines = shared_lines(data, record);
	double rest = 0;
	size_t shown = 0;

	for_each(line, &lines)
		rest += line->value;
	for_each(line, &lines) {
		if (rest < data->measure->headline->floor)
			return;
		if (shown == MAX_LINES || line->value < MIN_LINE_RATIO * lines.at->value) {
			buf_printf(out, "%10s  %zu more in samples.csv, together\n", figure(rest),
				   lines.n - shown);
			return;
		}
		add_wrapped(out, format("%10s  ", figure(line->value)), line_title(line->name));
		add_ends(out, "            - ", data, record, line->name);
		rest -= line->value;
		shown++;
	}
}
