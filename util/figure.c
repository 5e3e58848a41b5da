// SPDX-License-Identifier: GPL-2.0-only
/* A program's figure is read whole, though the pattern found only a part of it, or not at all. */
#include <regex.h>

#include "util/util.h"

#define DIGITS "0123456789"

#define NO_NUMBER "--pick finds no number above 0 in the command's output"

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

/* A comma or a colon that the pattern matched outside its group separates two fields. */
static bool joins_digits(const struct number *number, size_t at)
{
	const char *text = number->text;
	const bool in_match = at >= number->at.match && at < number->at.match_end;
	const bool in_group = at >= number->at.group && at < number->at.group_end;

	if (!at || !text[at] || !is_digit(text[at - 1]) || !is_digit(text[at + 1]))
		return false;
	return strchr(".hmeE", text[at]) || (strchr(",:'_", text[at]) && (in_group || !in_match));
}

/* "1m 2.5s", and "1e+06". */
static bool pair_joins_digits(const char *text, size_t at)
{
	return at && is_digit(text[at - 1]) && text[at] && text[at + 1] && is_digit(text[at + 2]) &&
	       ((strchr("hm", text[at]) && text[at + 1] == ' ') ||
		(strchr("eE", text[at]) && strchr("+-", text[at + 1])));
}

static size_t start_of(const struct number *number, size_t at)
{
	for (;;) {
		if (at && (is_digit(number->text[at - 1]) || joins_digits(number, at - 1)))
			at--;
		else if (at > 1 && pair_joins_digits(number->text, at - 2))
			at -= 2;
		else
			return at - (at && number->text[at - 1] == '.' &&
				     !(at > 1 && (isalpha((unsigned char)number->text[at - 2]) ||
						  number->text[at - 2] == '.')));
	}
}

static size_t end_of(const struct number *number, size_t at)
{
	for (;;) {
		if (is_digit(number->text[at]) || joins_digits(number, at))
			at++;
		else if (pair_joins_digits(number->text, at))
			at += 2;
		else
			return at;
	}
}

/* "1.5k" is not 1.5, and 2 GB/s are not 2 MB/s. */
static bool has_other_scale(const char *suffix, const char *unit)
{
	const char *word = suffix + (*suffix == ' ');

	if (!*word || !strchr("kKMGT", *word) ||
	    tolower((unsigned char)*word) == tolower((unsigned char)*unit))
		return false;
	return (word == suffix && !isalpha((unsigned char)word[1])) ||
	       starts_with(word + 1, unit + !!strchr("kKMGT", *unit));
}

static const char *read_found(const char *text, struct found_at at, const char *unit,
			      double *figure)
{
	const struct number number = { text, at };
	const size_t digit = at.group + strcspn(text + at.group, DIGITS);
	const size_t start = start_of(&number, digit), end = end_of(&number, digit);
	const bool negative = start && text[start - 1] == '-' &&
			      !(start > 1 && isalnum((unsigned char)text[start - 2]));
	/* A word after a space is its unit only if the pattern took it in. */
	const size_t space = text[end] == ' ' && end + 1 < at.match_end;
	const char *word = text_before(text + end + space, " \t\r\n,;:()[]/." DIGITS);
	const char *digits = copy_text(text + start, end - start);
	const bool timed = seconds_per(unit) && (seconds_per(word) || same(word, "m"));
	struct reading seconds;

	if (!text[digit] || negative)
		return NO_NUMBER;
	if (strchr(digits, ','))
		return format(
			"the picked number '%.40s' has a comma, which reads two ways; run the command with LC_ALL=C, or match the comma outside the group",
			digits);
	if (seconds_per(unit) && (timed || strpbrk(digits, ":hm"))) {
		const char *rest = scan_duration(format("%s%s%s", *digits == '.' ? "0" : "", digits,
							timed ? word : ""),
						 &seconds);

		*figure = rest && !*rest ? seconds.value / seconds_per(unit) : NAN;
		if (timed && parse_real(digits, &seconds.value))
			*figure = seconds.value * ((seconds_per(word) ?: 60) / seconds_per(unit));
	} else if (!parse_real(digits, figure) || has_other_scale(text + end, unit) ||
		   starts_with(text + start, "0x") ||
		   (end + 4 <= at.group_end && text[end] == ' ' && end - start <= 3 &&
		    strspn(text + end + 1, DIGITS) == 3)) {
		*figure = NAN;
	}
	if (isnan(*figure))
		return format("cannot read all of the picked '%.40s' as a number of %s",
			      text_before(text + start, "\r\n"), unit);
	return *figure > 0 ? NULL : NO_NUMBER;
}

const char *read_figure(const char *text, const char *pattern, const char *unit, double *figure)
{
	const regoff_t len = (regoff_t)strlen(text);
	regmatch_t found[2] = { { 0, len } };
	struct found_at last = { 0 };
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE))
		return "--pick is no regular expression";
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
