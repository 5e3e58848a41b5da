// SPDX-License-Identifier: GPL-2.0-only
/* Numbers and units as people write them.  A number that reads two ways is never guessed at. */
#include "harness/import/import.h"

#define MAX_NUMBER 64

static char other_mark(char mark)
{
	return mark == '.' ? ',' : '.';
}

/* The decimal mark that the text proves; '?' if it could mark thousands; 0 if it has none. */
static char proven_mark(const char *text)
{
	const char *dot = strrchr(text, '.'), *comma = strrchr(text, ',');
	const char *last = !dot || (comma && comma > dot) ? comma : dot;

	if (!last)
		return 0;
	if (dot && comma)
		return *last;
	if (strchr(text, *last) != last)
		return other_mark(*last);
	text += strspn(text, "+-");

	const size_t before = strspn(text, "0123456789");
	const bool three_follow = strlen(last) == 4 && strspn(last + 1, "0123456789") == 3;

	if (text + before == last && before && before <= 3 && *text != '0' && three_follow)
		return '?';
	return *last;
}

static size_t group_mark_length(const char *at, char decimal)
{
	static const char *const marks[] = { " ",	    "'", "_", "\xc2\xa0", "\xe2\x80\xaf",
					     "\xe2\x80\x99" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (starts_with(at, marks[i]))
			return strlen(marks[i]);
	return *at == other_mark(decimal);
}

static bool parse_with(const char *text, char decimal, double *value)
{
	char plain[MAX_NUMBER];
	size_t len = 0;
	bool fraction = false;

	if (decimal == '.' && parse_real(text, value))
		return true;
	while (*text && len < sizeof(plain) - 1) {
		const size_t mark = group_mark_length(text, decimal);

		if (mark && (!len || fraction || strspn(text + mark, "0123456789") != 3))
			return false;
		text += mark;
		fraction |= *text == decimal;
		plain[len++] = *text == decimal ? '.' : *text;
		text++;
	}
	plain[len] = '\0';
	return !*text && parse_real(plain, value);
}

/* For figures that are not judged.  Those are no reason to refuse a file. */
bool read_loose_number(const char *text, struct reading *number)
{
	const char shown = proven_mark(text);
	const char mark = shown == ',' ? ',' : '.';

	number->step = last_place(text, mark);
	return parse_with(text, mark, &number->value);
}

/* The rest of the column decides.  Failing that, a dot is decimal, as is a comma between ';'. */
static char infer_mark(const struct csv *csv, int column)
{
	const char *text = csv_field(csv, column);
	const char mark = strchr(text, '.') ? '.' : ',';
	struct csv *scan = xalloc(sizeof(*scan));
	bool small_whole_numbers = false;

	csv_open(scan, csv->input, join(csv->header, ","));
	while (csv_next(scan)) {
		const char *other = csv_field(scan, column);
		const char shown = proven_mark(other);

		if (shown && shown != '?')
			return shown;
		small_whole_numbers |= !shown && strlen(other) == 3;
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
	char mark = proven_mark(text);
	double value;

	if (!*text)
		return (struct reading){ NAN, 0 };
	if (mark == '?' && csv->decimal)
		mark = csv->decimal;
	else if (mark == '?')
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
	const char shown = proven_mark(text);
	const char mark = shown == '?' ? (strchr(text, '.') ? ',' : '.') : shown ? shown : '.';
	double value = 0;

	if (*text && (!parse_with(text, mark, &value) || value < 0 || value > MAX_SIZE ||
		      value != floor(value)))
		csv_fail(csv, "%s '%.40s' is not a whole number", csv->header.at[column], text);
	return value;
}
