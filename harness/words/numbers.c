// SPDX-License-Identifier: GPL-2.0-only
/* Values, with three digits and their units. */
#include "harness/words/words.h"

const char *three_digits(double value)
{
	return format("%.*f", fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2, value);
}

const char *figure(double value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T" };
	size_t step = 0;

	if (!isfinite(value))
		return "-";
	if (fabs(value) < 0.1 || fabs(value) >= 1e15)
		return format("%.2g", value);
	for (; fabs(value) >= (step ? 999.5 : 9999.5) && step + 1 < ARRAY_SIZE(prefixes); step++)
		value /= 1000;
	return format("%s%s", three_digits(value), prefixes[step]);
}

static const char *size_text(double bytes)
{
	static const char *const units[] = { "bytes", "KiB", "MiB", "GiB", "TiB" };
	size_t step = 0;

	for (; fabs(bytes) >= 999.5 && step + 1 < ARRAY_SIZE(units); step++)
		bytes /= KIB;
	if (fabs(bytes) < 0.015)
		return "0";
	return format("%s %s",
		      fabs(bytes - round(bytes)) < 0.005 ? format("%.0f", bytes) :
							   three_digits(bytes),
		      units[step]);
}

const char *quantity(double value, const char *unit)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	const struct quantity *of = quantity_in(unit);
	size_t step = 0;

	if (!isfinite(value))
		return "-";
	if (of->is_memory)
		return size_text(value * bytes_per(unit));
	if (is_under_floor(value, of))
		return format("<%g", of->floor);
	if (of->is_count)
		return of->in_full ? format(value < 1e5 ? "%.1f" : "%.0f", value) : figure(value);
	if (!seconds_per(unit))
		return *unit ? format("%s %s", figure(value), printable(unit)) : figure(value);
	for (value *= seconds_per(unit) * 1e9; value >= 999.5 && step + 1 < ARRAY_SIZE(times);
	     step++)
		value /= 1000;
	return value ? format("%s %s", three_digits(value), times[step]) : "0";
}

const char *unit_title(const char *metric, const char *unit)
{
	if (is_size(unit))
		return format("%s%s", quantity_of(metric, unit)->noun,
			      printable(strchrnul(unit, '/')));
	return seconds_per(unit) ? "time" : unit;
}
