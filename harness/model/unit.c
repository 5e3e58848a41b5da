// SPDX-License-Identifier: GPL-2.0-only
/* Units: which way is better, and which convert into each other. */
#include "harness/model/model.h"

#define MAX_UNIT 128

/* What stands above and below the line.  These are read for every row, so they avoid the heap. */
struct unit {
	char what[MAX_UNIT], per[MAX_UNIT];
};

/* IOPS, MBps, tps and the like; but "ops", "loops" and "steps" are counts. */
static bool abbreviates_rate(const char *text)
{
	static const char *const words[] = { "iops", "flops", "mips", "bps", "tps",
					     "qps",  "rps",   "fps",  "pps", "hz" };
	const char *unprefixed = *text && strchr("kKMGT", *text) ? text + 1 : text;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]) || !strcasecmp(unprefixed, words[i]))
			return true;
	return false;
}

static struct unit parse_unit(const char *text)
{
	const char *slash = strrchr(text, '/'), *word = slash ? NULL : strstr(text, "per");
	const bool spelt = word && word > text && strchr(" _-", word[-1]) && word[3] &&
			   strchr(" _-", word[3]);
	const char *end = slash ?: spelt ? word - 1 : strchr(text, '\0');
	const char *per = slash ? slash + 1 : spelt ? word + 4 : abbreviates_rate(text) ? "s" : "";
	struct unit unit = { 0 };

	while (end > text && end[-1] == ' ')
		end--;
	per += strspn(per, " ");
	memcpy(unit.what, text, MIN((size_t)(end - text), MAX_UNIT - 1));
	memcpy(unit.per, per, strnlen(per, MAX_UNIT - 1));
	return unit;
}

int direction_of(const char *text)
{
	const struct unit unit = parse_unit(text);

	if (seconds_per(unit.per)) /* ms/s may be time worked, or time lost */
		return !seconds_per(unit.what);
	return -(seconds_per(unit.what) || quantity_in(text)->is_count ||
		 starts_with(text, "cycles"));
}

/* Case is free, as is a plural, except where it tells bytes from bits: MB is not Mb. */
static bool same_word(const char *a, const char *b)
{
	const size_t len_a = strlen(a) - (strlen(a) > 2 && ends_with(a, "s"));
	const size_t len_b = strlen(b) - (strlen(b) > 2 && ends_with(b, "s"));
	const size_t prefix = strspn(a, "kKmMgGtTi");

	if (strcasecmp(a, b) != 0 && (len_a != len_b || strncasecmp(a, b, len_a) != 0))
		return false;
	return !(tolower((unsigned char)a[prefix]) == 'b' && a[prefix] != b[prefix] &&
		 (!a[prefix + 1] || !strcasecmp(a + prefix + 1, "ps")));
}

/* In a rate, KB and MB are not converted: tools differ on whether that is 1000 or 1024. */
static double word_scale(const char *from, const char *to)
{
	if (seconds_per(from) && seconds_per(to) && !strchr(from, '/') && !strchr(to, '/'))
		return seconds_per(from) / seconds_per(to);
	return same_word(from, to) ? 1 : NAN;
}

double unit_scale(const char *from, const char *to)
{
	if (same(from, to))
		return 1;

	const struct unit a = parse_unit(from), b = parse_unit(to);

	if (is_size(from) && is_size(to))
		return bytes_per(a.what) / bytes_per(b.what) / word_scale(a.per, b.per);
	return word_scale(a.what, b.what) / word_scale(a.per, b.per);
}
