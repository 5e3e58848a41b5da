// SPDX-License-Identifier: GPL-2.0-only
/* A program's figure is read whole, though the pattern found only a part of it, or not at all. */
#include <regex.h>

#include "util/util.h"

#define DIGITS "0123456789"
#define PREFIXES "kKMGT"
#define MAX_TIME_LENGTH 48

#define NO_NUMBER "no number above 0 is found in the command's output"

struct found_at {
	size_t match, match_end, group, group_end;
};

struct number {
	const char *text;
	struct found_at at;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static size_t digits_before(const char *text, size_t at)
{
	size_t count = 0;

	while (count < at && is_digit(text[at - count - 1]))
		count++;
	return count;
}

/* The digits of "p99" or "node0". */
static bool ends_word(const char *text, size_t at)
{
	at -= digits_before(text, at);
	return at && isalpha((unsigned char)text[at - 1]);
}

/* A mark that the pattern matches outside its group separates fields. */
static bool is_separator(const struct number *number, size_t at)
{
	const struct found_at found = number->at;
	const char *text = number->text;

	return (at < found.group || at >= found.group_end) &&
	       (memchr(text + found.match, text[at], found.group - found.match) ||
		memchr(text + found.group_end, text[at], found.match_end - found.group_end)) &&
	       (text[at] == ',' || (at >= found.match && at < found.match_end));
}

/* The length of what stands at `at`, if it makes one number of the digits on either side. */
static size_t joint_at(const struct number *number, size_t at)
{
	static const char *const joints[] = { ".", "e+", "e-", "E+",	   "E-",	  "e",
					      "E", "h",	 "m",  "\xc2\xa0", "\xe2\x80\xaf" };
	const char *text = number->text;
	const size_t before = digits_before(text, at);

	if (!before || !text[at])
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(joints); i++)
		if (starts_with(text + at, joints[i]) && is_digit(text[at + strlen(joints[i])]))
			return strlen(joints[i]);
	if (!strchr(",:'_", text[at]) || !is_digit(text[at + 1]) || is_separator(number, at) ||
	    ends_word(text, at))
		return 0;
	if (text[at] == ':')
		return strspn(text + at + 1, DIGITS) == 2;
	/* "12.5,13" is a list, but "1.234,5" may be a number. */
	return before == 3 || before == at || text[at - before - 1] != '.';
}

static size_t start_of(const struct number *number, size_t at)
{
	const char *text = number->text;

	at -= digits_before(text, at);
	for (size_t len = 1; len <= 3 && len < at; len++) {
		if (joint_at(number, at - len) == len) {
			at -= len + digits_before(text, at - len);
			len = 0;
		}
	}
	return at - (at && text[at - 1] == '.' &&
		     !(at > 1 && (isalpha((unsigned char)text[at - 2]) || text[at - 2] == '.')));
}

static size_t end_of(const struct number *number, size_t at)
{
	for (size_t len; (len = strspn(number->text + at, DIGITS) ?: joint_at(number, at));)
		at += len;
	return at;
}

/* Steps over a unit of time, and returns its seconds.  In "avg 12 min 3" there is none. */
static double take_unit(const char **text)
{
	const char *word = *text + (**text == ' ');
	const char *name = text_before(word, " \t\r\n,;:=()[]{}\"'/." DIGITS),
		   *rest = word + strlen(name);
	const double seconds = same(name, "m")				    ? 60 :
			       strstr(" d day days ", format(" %s ", name)) ? 86400 :
									      seconds_per(name);
	const char *next = rest + strspn(rest, " :=");
	const char *after = next + strspn(next, DIGITS ".");

	if (!seconds ||
	    (same(name, "min") && word > *text && after > next &&
	     (strcspn(rest, ":=") < (size_t)(next - rest) || after[*after == ' '] != 's')))
		return 0;
	*text = rest;
	return seconds;
}

/* "1min 2.5s", "2s 500ms": parts in ever smaller units.  Returns their end; NULL unless several. */
static const char *scan_parts(const char *text, double *seconds)
{
	const char *end = NULL;
	struct reading part;

	*seconds = 0;
	for (double last = INFINITY; (text = scan_decimal(text, &part)); text += *text == ' ') {
		const double unit = take_unit(&text);

		if (!unit || unit >= last || (last < 60 && part.value * unit >= last))
			break;
		*seconds += part.value * unit;
		end = isinf(last) ? NULL : text;
		last = unit;
	}
	return end;
}

/* The time of several parts that the digit lies in, or 0. */
static double time_around(const char *text, size_t digit)
{
	for (size_t at = digit - MIN(digit, MAX_TIME_LENGTH); at <= digit; at++) {
		const bool starts = !at ||
				    !(isalnum((unsigned char)text[at - 1]) || text[at - 1] == '.');
		double seconds;
		const char *end = starts ? scan_parts(text + at, &seconds) : NULL;

		if (end && end > text + digit)
			return seconds;
	}
	return 0;
}

/* "1.5k" is not 1.5, and 2 GiB/s are not 2 MB/s. */
static bool has_other_scale(const char *suffix, const char *unit)
{
	const char *word = suffix + (*suffix == ' ');
	const bool prefixed = *word && strchr(PREFIXES, *word),
		   wanted = *unit && strchr(PREFIXES, *unit);

	if (!prefixed)
		return wanted && unit[1] && starts_with(word, unit + 1);
	if (tolower((unsigned char)*word) == tolower((unsigned char)*unit))
		return false;
	return (word == suffix && !isalpha((unsigned char)word[1])) ||
	       starts_with(word + 1, unit + wanted) || starts_with(word + 1, "op") ||
	       (strchr(unit, 'B') && (word[1] == 'B' || starts_with(word + 1, "iB")));
}

/* The first number in the group that is not the end of a word, if there is such. */
static size_t first_digit(const char *text, struct found_at at)
{
	const size_t first = at.group + strcspn(text + at.group, DIGITS);

	for (size_t digit = first; digit < at.group_end; digit += strcspn(text + digit, DIGITS)) {
		if (!ends_word(text, digit))
			return digit;
		digit += strspn(text + digit, DIGITS ".");
	}
	return first;
}

/* NAN if it is not all of a number of that unit. */
static double value_of(const struct number *number, size_t start, size_t end, const char *unit)
{
	const char *text = number->text, *rest = text + end;
	const char *digits = format("%s%s", text[start] == '.' ? "0" : "",
				    copy_text(text + start, end - start));
	struct reading clock;
	double value;

	if (seconds_per(unit) && strchr(digits, ':')) {
		const bool has_days = start > 1 && text[start - 1] == '-';

		return !has_days && same(scan_duration(digits, &clock) ?: "?", "") ?
			       clock.value / seconds_per(unit) :
			       NAN;
	}
	if (!parse_real(digits, &value) || starts_with(text + start, "0x") ||
	    (*rest == '-' && strspn(rest + 1, DIGITS) == 2 && rest[3] == ':') ||
	    (end + 4 <= number->at.group_end && *rest == ' ' && end - start <= 3 &&
	     strspn(rest + 1, DIGITS) == 3))
		return NAN;
	if (seconds_per(unit))
		return value * ((take_unit(&rest) ?: seconds_per(unit)) / seconds_per(unit));
	return has_other_scale(rest, unit) ? NAN : value;
}

static const char *read_found(const char *text, struct found_at at, const char *unit,
			      double *figure)
{
	const struct number number = { text, at };
	const size_t digit = first_digit(text, at);
	const size_t start = start_of(&number, digit), end = end_of(&number, digit);
	const bool negative = start && text[start - 1] == '-' &&
			      !(start > 1 && isalnum((unsigned char)text[start - 2]));

	if (!text[digit] || negative)
		return NO_NUMBER;
	if (memchr(text + start, ',', end - start))
		return format(
			"the picked number '%.40s' has a comma, which reads two ways; run the command with LC_ALL=C, or match the comma outside the group",
			copy_text(text + start, end - start));
	*figure = seconds_per(unit) ? time_around(text, digit) / seconds_per(unit) : 0;
	*figure = *figure ?: value_of(&number, start, end, unit);
	if (isnan(*figure))
		return format("cannot read all of the picked '%.40s' as a number of %s",
			      text_before(text + start, "\r\n"), unit);
	/* A count can be zero, but a time or a rate that is has not been measured. */
	return *figure > 0 || !is_time_or_rate(unit) ? NULL : NO_NUMBER;
}

const char *read_figure(const char *text, const char *pattern, const char *unit, double *figure)
{
	const regoff_t len = (regoff_t)strlen(text);
	regmatch_t found[2] = { { 0, len } };
	struct found_at last = { 0 };
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE))
		return "that is no regular expression";
	while (found->rm_so < len && !regexec(&regex, text, 2, found, REG_STARTEND)) {
		const regmatch_t *group = &found[found[1].rm_so >= 0];

		if (found->rm_eo > found->rm_so)
			last = (struct found_at){ found->rm_so, found->rm_eo, group->rm_so,
						  group->rm_eo };
		*found = (regmatch_t){ MAX(found->rm_eo, found->rm_so + 1), len };
	}
	regfree(&regex);
	return last.match_end ? read_found(text, last, unit, figure) : NO_NUMBER;
}
