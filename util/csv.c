// SPDX-License-Identifier: GPL-2.0-only
/* Writes RFC 4180 rows, each on one line.  Text that a spreadsheet would run gets a ' before it. */
#include "util/util.h"

/* Every field is written with the comma after it; csv_end() takes back the last. */
void csv_text(struct buf *row, const char *text)
{
	const char *line = replace_all(text, "\n", " ", "\r", " ");
	const char first = line[strspn(line, " \t")];
	const char *guard = is_one_of(first, "=+-@'") || *line == '\t' ? "'" : "";

	if (strpbrk(line, ",\";\t") || *line == ' ' || ends_with(line, " "))
		buf_printf(row, "\"%s%s\",", guard, replace_all(line, "\"", "\"\""));
	else
		buf_printf(row, "%s%s,", guard, line);
}

void csv_number(struct buf *row, double value)
{
	if (!isfinite(value))
		buf_printf(row, ",");
	else
		buf_printf(row, value == floor(value) && fabs(value) < 1e18 ? "%.0f," : "%.8g,",
			   value + 0.0); /* adding 0 turns -0 into 0 */
}

void csv_end(struct buf *row)
{
	row->text[row->len - 1] = '\n';
}
