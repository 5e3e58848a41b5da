// SPDX-License-Identifier: GPL-2.0-only
/* Shared cache lines in words: what each holds, who writes it, and who else uses it. */
#include "harness/words/causes.h"

#define MAX_LINES 4
#define MAX_ENDS 8
#define MIN_KIND_RATIO 0.25
#define MIN_LINE_RATIO 0.1 /* to the most shared line */

/* No symbol covers the heap, so most lines there go by their busiest writer. */
const char *line_title(const char *line)
{
	if (*line != '[')
		return format("the line of %s", printable(line));
	return format("lines that %s writes", printable(text_before(line + 1, "]")));
}

static bool are_same(struct strings a, struct strings b)
{
	for_each(name, &a)
		if (strings_find(b, *name) < 0)
			return false;
	return a.n == b.n;
}

struct strings sharing_lines(const struct dataset *data, const struct record *record,
			     const char *line, size_t max_ends)
{
	struct strings lines = { 0 };
	const struct line_ends kinds[2] = { ends_of_line(data, record, line, false),
					    ends_of_line(data, record, line, true) };

	for (int same_bytes = 1; same_bytes >= 0; same_bytes--) {
		const struct line_ends *ends = &kinds[same_bytes];
		const char *writers = printable(first_few(ends->writers, max_ends, ", "));

		if (ends->writes <= MIN_KIND_RATIO * kinds[!same_bytes].writes)
			continue;
		if (same_bytes && are_same(ends->writers, ends->users))
			strings_addf(&lines, "true sharing: written and used by %s", writers);
		else
			strings_addf(&lines, "%s sharing: written by %s; %s bytes used by %s",
				     same_bytes ? "true" : "false", writers,
				     same_bytes ? "the same" : "other",
				     printable(first_few(ends->users, max_ends, ", ")));
	}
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
