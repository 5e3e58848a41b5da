// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the number that a --pick or --figure pattern finds in a program's output.
 *
 * A pattern often matches only a part of a number.  "([0-9.]+)s" finds the 2.5 of "1m2.5s",
 * and "([0-9]+) ops" finds the 234 of "1,234 ops".  Storing that part would be a wrong result
 * that nobody notices.  So the match only says where the number is.  We then widen it to the
 * whole number, and either read all of that or refuse it.
 */
#include <regex.h>

#include "util/util.h"

#define MAX_JOINER_BYTES 3
#define MAX_DURATION_BYTES 48
#define SI_PREFIXES "kKMGT"
#define NO_NUMBER "no number above 0 is found in the command's output"

/* Offsets into the output. */
struct span {
	size_t start, end;
};

struct match {
	const char *text;
	struct span whole;
	struct span group; /* the pattern's first group; without one, the same as `whole` */
};

static bool is_within(struct span span, size_t at)
{
	return at >= span.start && at < span.end;
}

/* The character `back` places before `at`, or '\0' if the text starts later. */
static char char_before(const char *text, size_t at, size_t back)
{
	return at >= back ? text[at - back] : '\0';
}

static size_t digits_before(const char *text, size_t at)
{
	size_t count = 0;

	while (is_digit(char_before(text, at, count + 1)))
		count++;
	return count;
}

/* The digits of "p99" and "node0" belong to a name. */
static bool is_in_name(const char *text, size_t at)
{
	return is_letter(char_before(text, at, digits_before(text, at) + 1));
}

/* Finding where the number starts and ends */

/*
 * The pattern "^4,([0-9]+)" has a comma outside its group.  So in "4,1200,9" the user takes the
 * commas to separate fields, even the one after the match.  Any other character only counts
 * as a separator where the pattern matched it.
 */
static bool is_field_separator(const struct match *match, size_t at)
{
	const struct span whole = match->whole, group = match->group;
	const char *text = match->text;

	if (is_within(group, at))
		return false;
	if (text[at] != ',')
		return is_within(whole, at);
	return memchr(text + whole.start, ',', group.start - whole.start) ||
	       memchr(text + group.end, ',', whole.end - group.end);
}

/* Whether the punctuation at `at` is inside a number, as in "1,234", "1'234" or "1:02". */
static bool is_inner_punctuation(const struct match *match, size_t at)
{
	const char *text = match->text;
	const size_t before = digits_before(text, at), after = count_digits(text + at + 1);

	if (!after || is_field_separator(match, at) || is_in_name(text, at))
		return false;
	if (text[at] == ':')
		return after == 2;
	/* "12.5,13" is a list of two numbers, but "1.234,5" may be one. */
	return char_before(text, at, before + 1) != '.' || before == 3;
}

/*
 * A joiner stands between two digits and makes one number of them: the dot of "2.5", the e of
 * "1e6", the m of "1m2s".  Returns the length of the joiner at `at`, or 0 if there is none.
 */
static size_t joiner_at(const struct match *match, size_t at)
{
	static const char *const joiners[] = {
		".", "e+", "e-", "E+", "E-", "e", "E", "h", "m", NO_BREAK_SPACE, NARROW_SPACE,
	};
	const char *here = match->text + at;

	if (!digits_before(match->text, at))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(joiners); i++)
		if (starts_with(here, joiners[i]) && is_digit(here[strlen(joiners[i])]))
			return strlen(joiners[i]);
	return is_one_of(*here, ",:'_") && is_inner_punctuation(match, at) ? 1 : 0;
}

static size_t joiner_before(const struct match *match, size_t at)
{
	for (size_t len = 1; len <= MIN(MAX_JOINER_BYTES, at); len++)
		if (joiner_at(match, at - len) == len)
			return len;
	return 0;
}

/* The dot of ".5" is a decimal point.  Those of "no.5" and "...5" are not. */
static bool follows_decimal_point(const char *text, size_t at)
{
	const char before_dot = char_before(text, at, 2);

	return char_before(text, at, 1) == '.' && before_dot != '.' && !is_letter(before_dot);
}

static struct span whole_number_around(const struct match *match, size_t digit)
{
	const char *text = match->text;
	struct span number = { digit, digit };

	for (size_t len;
	     (len = digits_before(text, number.start) ?: joiner_before(match, number.start));)
		number.start -= len;
	if (follows_decimal_point(text, number.start))
		number.start--;
	for (size_t len; (len = count_digits(text + number.end) ?: joiner_at(match, number.end));)
		number.end += len;
	return number;
}

/*
 * Where the picked number is: at the group's first digit that is not in a name, so at the 123 of
 * "p99:123".  If the group has no such digit, at the first digit from the group's start on.
 */
static size_t picked_digit(const struct match *match)
{
	const char *text = match->text;
	const size_t first = match->group.start + strcspn(text + match->group.start, DIGITS);

	for (size_t at = first; at < match->group.end; at += strcspn(text + at, DIGITS)) {
		if (!is_in_name(text, at))
			return at;
		at += strspn(text + at, DIGITS ".");
	}
	return first;
}

/* Reading a time */

/* Given what follows " min": in "avg 12 min 3" it means minimum, but not in "1 min 30 s". */
static bool min_means_minimum(const char *after_min)
{
	const char *number = after_min + strspn(after_min, " :=");
	const char *after_number = number + strspn(number, DIGITS ".");
	const bool is_label = strcspn(after_min, ":=") < (size_t)(number - after_min);

	return after_number > number && (is_label || *skip_prefix(after_number, " ") != 's');
}

/* If a unit of time comes next, steps over it and returns it in seconds.  Otherwise returns 0. */
static double take_time_unit(const char **text)
{
	const char *start = skip_prefix(*text, " "), *rest = start;

	/* The word may be "µs", or one such as "min_lat" that only starts like a unit. */
	while (is_letter(*rest) || !isascii(*rest) || is_one_of(*rest, "_-"))
		rest++;

	const char *word = copy_text(start, rest - start);
	double seconds = seconds_per(word);

	if (same(word, "m"))
		seconds = 60;
	else if (matches_any(word, "d day days"))
		seconds = 24 * 3600;
	else if (starts_with(*text, " min") && same(word, "min") && min_means_minimum(rest))
		seconds = 0;
	if (seconds)
		*text = rest;
	return seconds;
}

/*
 * Reads a time of two or more parts in ever smaller units, such as "1min 2.5s" or "2s 500ms".
 * Returns its end, or NULL if there is none.
 */
static const char *scan_time_in_parts(const char *text, double *seconds)
{
	const char *end = NULL;
	double last_unit = INFINITY;
	struct reading part;

	*seconds = 0;
	for (int parts = 1; (text = scan_decimal(text, &part)); parts++) {
		const double unit = take_time_unit(&text);
		/* "2s 1500ms" is two times. */
		const bool overflows = last_unit < 60 && part.value * unit >= last_unit;

		if (!unit || unit >= last_unit || overflows)
			break;
		*seconds += part.value * unit;
		if (parts > 1)
			end = text;
		last_unit = unit;
		text = skip_prefix(text, " ");
	}
	return end;
}

/* If the digit lies in a time of several parts, returns that time in seconds.  Otherwise 0. */
static double time_in_parts_around(const char *text, size_t digit)
{
	for (size_t at = digit - MIN(digit, MAX_DURATION_BYTES); at <= digit; at++) {
		const char before = char_before(text, at, 1);
		double seconds;

		if (is_letter(before) || is_digit(before) || before == '.')
			continue;

		const char *end = scan_time_in_parts(text + at, &seconds);

		if (end && end > text + digit)
			return seconds;
	}
	return 0;
}

/* "1:02.5", in seconds.  NAN if days come before it, as in "1-02:03:04". */
static double read_clock_time(const char *text, struct span number)
{
	struct reading seconds;
	const char *end = scan_duration(
		format("0%.*s", (int)(number.end - number.start), text + number.start), &seconds);
	const bool has_days = number.start > 1 && text[number.start - 1] == '-';

	return end && !*end && !has_days ? seconds.value : NAN;
}

/* Reading any number */

/* NAN unless it is a plain decimal number, and the whole of one. */
static double read_plain_number(const struct match *match, struct span number)
{
	const char *start = match->text + number.start, *rest = match->text + number.end;
	const size_t len = number.end - number.start;
	/* The 1 of "1-02:03:04" */
	const bool is_days = *rest == '-' && count_digits(rest + 1) == 2 && rest[3] == ':';
	/* The 1 of "1 234", if the group has both */
	const bool is_thousands = len <= 3 && *rest == ' ' && count_digits(rest + 1) == 3 &&
				  number.end + strlen(" 234") <= match->group.end;
	double value;

	if (starts_with(start, "0x") || is_days || is_thousands)
		return NAN;
	return parse_real(copy_text(start, len), &value) ? value : NAN;
}

/* Whether the text after a number scales it otherwise than the unit does: "GiB/s" for MB/s. */
static bool has_other_scale(const char *after_number, const char *unit)
{
	const char *printed = skip_prefix(after_number, " ");
	const bool unit_has_prefix = is_one_of(*unit, SI_PREFIXES);
	const char *base_unit = unit_has_prefix ? unit + 1 : unit;

	if (!is_one_of(*printed, SI_PREFIXES)) /* "900 B/s" for MB/s */
		return unit_has_prefix && *base_unit && starts_with(printed, base_unit);
	if (!strncasecmp(printed, unit, 1))
		return false;

	/* It starts with another prefix, or else with a word such as "Total". */
	const char *rest = printed + 1;

	if (printed == after_number && !is_letter(*rest)) /* "1.5k" */
		return true;
	return starts_with_any(rest, base_unit, "op") ||
	       (strchr(unit, 'B') && starts_with_any(rest, "B", "iB"));
}

/* Returns it in `unit`; or NAN. */
static double read_time(const struct match *match, size_t digit, struct span number,
			const char *unit)
{
	const char *text = match->text, *rest = text + number.end;
	const double wanted = seconds_per(unit), in_parts = time_in_parts_around(text, digit);

	if (in_parts)
		return in_parts / wanted;
	if (memchr(text + number.start, ':', number.end - number.start))
		return read_clock_time(text, number) / wanted;
	return read_plain_number(match, number) * ((take_time_unit(&rest) ?: wanted) / wanted);
}

/* The - of "-5" is a sign.  That of "run-5" is a hyphen. */
static bool is_negative(const char *text, struct span number)
{
	return char_before(text, number.start, 1) == '-' &&
	       !isalnum((unsigned char)char_before(text, number.start, 2));
}

static const char *read_match(const struct match *match, const char *unit, double *figure)
{
	const char *text = match->text;
	const size_t digit = picked_digit(match);
	const struct span number = whole_number_around(match, digit);
	const char *number_text = copy_text(text + number.start, number.end - number.start);

	if (!text[digit] || is_negative(text, number))
		return NO_NUMBER;
	if (strchr(number_text, ','))
		return format(
			"the comma in the picked number '%.40s' could mark thousands or decimals; run the command with LC_ALL=C, or match the comma outside the group",
			number_text);
	if (seconds_per(unit))
		*figure = read_time(match, digit, number, unit);
	else if (has_other_scale(text + number.end, unit))
		*figure = NAN;
	else
		*figure = read_plain_number(match, number);
	if (isnan(*figure))
		return format("cannot read all of the picked '%.40s' as a number of %s",
			      text_before(text + number.start, "\r\n"), unit);
	/* A count may be zero.  A time or a rate of zero means that nothing was measured. */
	return *figure > 0 || !is_time_or_rate(unit) ? NULL : NO_NUMBER;
}

/* Empty matches are passed over.  If there is no other, the result's `whole` is empty. */
static struct match last_match(const regex_t *regex, const char *text)
{
	const regoff_t len = (regoff_t)strlen(text);
	struct match last = { .text = text };

	for (regoff_t from = 0; from < len;) {
		regmatch_t found[2] = { { from, len } };

		if (regexec(regex, text, ARRAY_SIZE(found), found, REG_STARTEND))
			break;

		const regmatch_t whole = found[0], group = found[1].rm_so >= 0 ? found[1] : whole;

		if (whole.rm_eo > whole.rm_so) {
			last.whole = (struct span){ whole.rm_so, whole.rm_eo };
			last.group = (struct span){ group.rm_so, group.rm_eo };
		}
		from = MAX(whole.rm_eo, whole.rm_so + 1);
	}
	return last;
}

/* The "1m" of a bold "\033[1m950ms" is not a minute.  Spaces keep the match's offsets right. */
static char *with_escapes_blanked(const char *text)
{
	char *copy = xstrdup(text);

	for (char *escape = copy; (escape = strchr(escape, '\033'));)
		memset(escape, ' ', skip_escape(escape) - escape);
	return copy;
}

const char *read_figure(const char *text, const char *pattern, const char *unit, double *figure)
{
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE))
		return "that is not a regular expression";

	struct match match = last_match(&regex, text);

	regfree(&regex);
	if (!match.whole.end)
		return NO_NUMBER;

	char *blanked = strchr(text, '\033') ? with_escapes_blanked(text) : NULL;

	match.text = blanked ?: text;

	const char *problem = read_match(&match, unit, figure);

	xfree(blanked);
	return problem;
}
