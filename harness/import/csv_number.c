// SPDX-License-Identifier: GPL-2.0-only
/* Numbers as people write them, with either decimal mark and with marks between the thousands. */
#include "harness/import/import.h"

#define MAX_NUMBER 64
#define NO_MARK '\0'
#define AMBIGUOUS '?' /* "1,234" may be a thousand and more, or one and a bit */

static char other_mark(char mark)
{
	return mark == '.' ? ',' : '.';
}

/* Returns the decimal mark that this text alone shows to be in use; or NO_MARK, or AMBIGUOUS. */
static char decimal_mark_of(const char *text)
{
	const char *dot = strrchr(text, '.'), *comma = strrchr(text, ',');
	const char *last = !dot || (comma && comma > dot) ? comma : dot;

	if (!last)
		return NO_MARK;
	if (dot && comma)
		return *last;
	if (strchr(text, *last) != last) /* "1,234,567" */
		return other_mark(*last);
	text += strspn(text, "+-");

	const size_t before = count_digits(text);
	const bool three_follow = strlen(last) == 4 && count_digits(last + 1) == 3;

	if (text + before == last && before && before <= 3 && *text != '0' && three_follow)
		return AMBIGUOUS;
	return *last;
}

/* The length of the mark between thousands at `at`, or 0 if there is none. */
static size_t thousands_mark_length(const char *at, char decimal)
{
	static const char *const marks[] = { " ", "'", "’", "_", NO_BREAK_SPACE, NARROW_SPACE };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (starts_with(at, marks[i]))
			return strlen(marks[i]);
	return *at == other_mark(decimal) ? 1 : 0;
}

static bool parse_with(const char *text, char decimal, double *value)
{
	char plain[MAX_NUMBER];
	size_t len = 0;
	bool fraction = false;

	if (decimal == '.' && parse_real(text, value))
		return true;
	while (*text && len < sizeof(plain) - 1) {
		const size_t mark = thousands_mark_length(text, decimal);

		if (mark && (!len || fraction || count_digits(text + mark) != 3))
			return false;
		text += mark;
		fraction |= *text == decimal;
		plain[len++] = *text == decimal ? '.' : *text;
		text++;
	}
	plain[len] = '\0';
	return !*text && parse_real(plain, value);
}

/* For a figure that gets no verdict, and so may not fail a file.  "1,234" is taken as whole. */
bool read_loose_number(const char *text, struct reading *number)
{
	const char mark = decimal_mark_of(text) == ',' ? ',' : '.';

	number->step = last_place(text, mark);
	return parse_with(text, mark, &number->value);
}

/*
 * Settles an ambiguous number by the rest of its column.  If no other row shows the mark, a
 * dot is taken as decimal, and so is a comma in a file that is separated by semicolons.  But
 * beside a value such as 987, "1.012" may well be a thousand and twelve, and is refused.
 */
static char infer_mark(const struct csv *csv, int column)
{
	const char *text = csv_field(csv, column);
	const char mark = strchr(text, '.') ? '.' : ',';
	struct csv *scan = xalloc(sizeof(*scan));
	bool small_whole_numbers = false;

	csv_open(scan, csv->input, join(csv->header, ","));
	while (csv_next(scan)) {
		const char *other = csv_field(scan, column);
		const char shown = decimal_mark_of(other);

		if (shown != NO_MARK && shown != AMBIGUOUS)
			return shown;
		small_whole_numbers |= shown == NO_MARK && strlen(other) == 3;
	}
	if (small_whole_numbers || (mark == ',' && csv->separator != ';'))
		csv_fail(csv, "'%s' may or may not have decimals; write it as %s, or as %s0", text,
			 replace_all(text, mark == '.' ? "." : ",", ""), text);
	if (mark == '.' && csv->separator == ';')
		say("%s:%ld: reading the dot in '%s' as a decimal point.", csv->input->path,
		    csv->line, text);
	return mark;
}

struct reading csv_real(struct csv *csv, int column)
{
	const char *text = csv_field(csv, column);
	char mark = decimal_mark_of(text);
	double value;

	if (!*text)
		return (struct reading){ NAN, 0 };
	if (mark == AMBIGUOUS && csv->decimal)
		mark = csv->decimal;
	else if (mark == AMBIGUOUS)
		mark = csv->separator == ',' && strchr(text, '.') ? '.' : infer_mark(csv, column);
	if (!parse_with(text, mark ?: '.', &value))
		csv_fail(csv, "%s '%.40s' is not a number", csv->header.at[column], text);
	if (mark && csv->decimal && mark != csv->decimal)
		csv_fail(csv, "'%s' has the decimal mark '%c', and earlier rows have '%c'", text,
			 mark, csv->decimal);
	if (mark)
		csv->decimal = mark;
	return (struct reading){ value, last_place(text, mark ?: '.') };
}

double csv_whole(struct csv *csv, int column)
{
	const char *text = csv_field(csv, column);
	char mark = decimal_mark_of(text) ?: '.';
	double value = 0;

	if (mark == AMBIGUOUS) /* in a whole number it marks the thousands */
		mark = strchr(text, '.') ? ',' : '.';
	if (*text && (!parse_with(text, mark, &value) || value < 0 || value > MAX_SIZE ||
		      value != floor(value)))
		csv_fail(csv, "%s '%.40s' is not a whole number", csv->header.at[column], text);
	return value;
}
