// SPDX-License-Identifier: GPL-2.0-only
/* Numbers and durations as programs print them, each with the step that it was rounded to. */
#include "util/util.h"

double last_place(const char *number, char decimal_mark)
{
	const char *mark = strchr(number, decimal_mark), *exponent = strpbrk(number, "eE");
	double step = exponent ? exp10(strtod(exponent + 1, NULL)) : 1;

	while (mark && isdigit((unsigned char)*++mark))
		step *= 0.1;
	return step;
}

const char *scan_decimal(const char *text, struct reading *reading)
{
	size_t len = count_digits(text);
	char plain[64];

	if (is_one_of(text[len], ".,") && is_digit(text[len + 1]))
		len += 1 + count_digits(text + len + 1);
	if (!len || len >= sizeof(plain))
		return NULL;
	snprintf(plain, len + 1, "%s", text);
	if (strchr(plain, ','))
		*strchr(plain, ',') = '.';
	*reading = (struct reading){ strtod(plain, NULL), last_place(plain, '.') };
	return text + len;
}

/* Steps over the word, and returns its seconds, if it is a unit of time.  Otherwise 0. */
static double take_time_unit(const char **text)
{
	const char *word = *text + strspn(*text, " ");
	char unit[16] = "";
	size_t len = 0;

	for (; len < sizeof(unit) - 1 && (isalpha((unsigned char)word[len]) || word[len] & 0x80);
	     len++)
		unit[len] = word[len];

	const double seconds = same(unit, "m") ? 60 : seconds_per(unit);

	if (seconds)
		*text = word + len;
	return seconds;
}

const char *scan_duration(const char *text, struct reading *seconds)
{
	struct reading part;

	*seconds = (struct reading){ 0 };
	while ((text = scan_decimal(text, &part))) {
		if (*text == ':' && isdigit((unsigned char)text[1])) {
			seconds->value = 60 * (seconds->value + part.value);
			text++;
			continue;
		}

		const double unit = take_time_unit(&text) ?: 1;

		seconds->value += part.value * unit;
		seconds->step = part.step * unit;
		/* Only hours and minutes can have more after them. */
		if (unit < 60 || !is_digit(*skip_prefix(text, " ")))
			break;
		text = skip_prefix(text, " ");
	}
	return text;
}
