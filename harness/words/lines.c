// SPDX-License-Identifier: GPL-2.0-only
/* Text in lines that fit a mail and a terminal. */
#include "harness/words/words.h"

/* Later lines are indented as far as the prefix reaches.  A word too long for a line is cut. */
void add_wrapped(struct buf *out, const char *first_prefix, const char *text)
{
	const size_t indent = MIN(strlen(first_prefix), MAIL_WIDTH / 2), room = MAIL_WIDTH - indent;

	for (bool first = true; *text; first = false) {
		size_t len = strnlen(text, room + 1);

		if (len > room) {
			const char *space = memrchr(text, ' ', room + 1);

			for (len = space && space > text ? (size_t)(space - text) : room;
			     (text[len] & 0xc0) == 0x80 && len > 1;)
				len--;
		}
		while (len > 1 && text[len - 1] == ' ')
			len--;
		buf_printf(out, "%-*s%.*s\n", (int)indent, first ? first_prefix : "", (int)len,
			   text);
		text += len + strspn(text + len, " ");
	}
}

void add_items(struct buf *out, const char *prefix, struct strings items)
{
	for_each(item, &items)
		add_wrapped(out, prefix, *item);
}

void add_paragraph(struct buf *out, const char *text)
{
	if (*text)
		buf_printf(out, "\n");
	add_wrapped(out, "", text);
}

/* Breaks lines so that the command can still be pasted, inside quotes too. */
void add_pasteable(struct buf *out, const char *prefix, const char *command_line)
{
	size_t column = strlen(prefix);
	bool quoted = false;

	buf_printf(out, "%s", prefix);
	for (const char *c = command_line; *c; c++, column++) {
		const bool inside_character = (*c & 0xc0) == 0x80 ||
					      (c > command_line && c[-1] == '\\' && !quoted);

		if (*c == ' ' && !quoted && column + strcspn(c + 1, " ") > MAIL_WIDTH - 8) {
			buf_printf(out, " \\\n   ");
			column = 3;
		} else if (column >= MAIL_WIDTH - 6 && !inside_character) {
			buf_printf(out, quoted ? "'\\\n'" : "\\\n");
			column = 1;
		}
		quoted ^= *c == '\'' && !inside_character;
		buf_add(out, c, 1);
	}
	buf_printf(out, "\n");
}

void add_line_of_columns(struct buf *out, const char *line)
{
	size_t len = strlen(line);

	while (len && line[len - 1] == ' ')
		len--;
	buf_printf(out, "%.*s\n", (int)len, line);
}

/* printf() pads by bytes, so only ASCII is known to line up. */
bool fits_column(const char *text, size_t width)
{
	for (const char *at = text; *at; at++)
		if (!isascii(*at))
			return false;
	return strlen(text) <= width;
}

size_t count_lines(const char *text)
{
	size_t lines = 0;

	while ((text = text_after(text, "\n")))
		lines++;
	return lines;
}

const char *first_few(struct strings items, size_t max, const char *separator)
{
	const size_t more = items.n - MIN(items.n, max);

	items.n -= more;
	return format("%s%s", join(items, separator), format_if(more, " and %zu more", more));
}
