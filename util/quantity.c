// SPDX-License-Identifier: GPL-2.0-only
/* Counts, sizes and durations, to and from text. */
#include "util/util.h"

static const char size_suffixes[] = "KMGTP";

bool parse_count(const char *text, long *count)
{
	char *end;

	errno = 0;
	*count = strtol(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

bool parse_real(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && !*end && isfinite(*value) && !strpbrk(text, "xX");
}

bool parse_size(const char *text, size_t *bytes)
{
	const char *rest = text + strspn(text, DIGITS ".");
	char *end;
	long double value = strtold(text, &end);

	if (end != rest || end == text)
		return false;

	const char *suffix = *rest ? strchr(size_suffixes, toupper((unsigned char)*rest)) : NULL;

	if (suffix) {
		value = ldexpl(value, 10 * (int)(suffix - size_suffixes + 1));
		rest += strcasecmp(rest + 1, "iB") ? strlen("K") : strlen("Ki");
	}
	if ((*rest && strcasecmp(rest, "B") != 0) || value > MAX_SIZE)
		return false;
	*bytes = (size_t)value;
	return true;
}

const char *format_size(size_t bytes)
{
	size_t steps = 0;

	for (; bytes && bytes % 1024 == 0 && steps < strlen(size_suffixes); steps++)
		bytes /= 1024;
	return steps ? format("%zu%c", bytes, size_suffixes[steps - 1]) : format("%zu", bytes);
}

const char *format_bytes(double bytes)
{
	size_t steps = 0;

	for (; bytes >= 1024 && steps < strlen(size_suffixes); steps++)
		bytes /= 1024;
	if (!steps)
		return format("%.0f B", bytes);
	return format("%.*f %ciB", bytes < 10 && bytes != floor(bytes) ? 1 : 0, bytes,
		      size_suffixes[steps - 1]);
}

const char *format_seconds(double seconds)
{
	const long whole = lround(ceil(seconds));

	if (whole < 120)
		return format("%ld s", whole);
	return format("%ld min %ld s", whole / 60, whole % 60);
}

const char *plural(size_t count, const char *noun)
{
	return format("%zu %s%s", count, noun, count == 1 ? "" : "s");
}

double seconds_per(const char *unit)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = {
		{ "ns", 1e-9 }, { "nsec", 1e-9 }, { "nanosecond", 1e-9 },  { "us", 1e-6 },
		{ "µs", 1e-6 }, { "μs", 1e-6 },	  { "usec", 1e-6 },	   { "microsecond", 1e-6 },
		{ "ms", 1e-3 }, { "msec", 1e-3 }, { "millisecond", 1e-3 }, { "s", 1 },
		{ "sec", 1 },	{ "second", 1 },  { "min", 60 },	   { "minute", 60 },
		{ "h", 3600 },	{ "hour", 3600 }, { "milli", 1e-3 },	   { "micro", 1e-6 },
	};
	const size_t len = strcspn(unit, "/");

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		const size_t name = strlen(units[i].name);
		const bool plural = name > 2 && len == name + 1 &&
				    tolower((unsigned char)unit[name]) == 's';

		if ((len == name || plural) && !strncasecmp(unit, units[i].name, name))
			return units[i].seconds;
	}
	return 0;
}

bool is_time_or_rate(const char *unit)
{
	return seconds_per(unit) || ends_with(unit, "/s");
}

/* As for the kernel, a kB is 1024 bytes.  "Mb" may be bits, but "kb" and "mb" are sloppy bytes. */
double bytes_per(const char *unit)
{
	const char *prefix = *unit ? strchr(size_suffixes, toupper((unsigned char)*unit)) : NULL;
	const char *rest = prefix ? skip_prefix(unit + 1, "i") : unit;
	const size_t len = strcspn(rest, "/");
	const bool is_letter_b = *rest == 'B' || (*rest == 'b' && prefix && *unit != *prefix);

	if (len == 1 ? !is_letter_b : len < strlen("byte") || strncasecmp(rest, "bytes", len) != 0)
		return 0;
	return prefix ? ldexp(1, 10 * (int)(prefix - size_suffixes + 1)) : 1;
}

bool is_size(const char *unit)
{
	return bytes_per(unit) && !seconds_per(text_after(unit, "/") ?: "");
}
