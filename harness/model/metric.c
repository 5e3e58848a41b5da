// SPDX-License-Identifier: GPL-2.0-only
/* Named values, and which way is better. */
#include "harness/model/model.h"

const char *const status_names[] = { "ok", "skipped", "failed",
				     "timed out", [TRIAL_KERNEL_BUG] = "failed" };

void add_metric(struct metrics *metrics, const char *name, double value, const char *unit)
{
	/* A missing value is not zero: it has no row. */
	if (isfinite(value))
		*push(metrics) = (struct metric){ name, unit, value };
}

double find_metric(const struct metrics *metrics, const char *name)
{
	for_each(metric, metrics)
		if (same(metric->name, name))
			return metric->value;
	return NAN;
}

bool is_headline(const char *metric)
{
	return same(metric, "rate") || same(metric, "instructions") || same(metric, "time");
}

int direction_of(const char *unit)
{
	const char *per = strrchr(unit, '/');

	if (per && seconds_per(per + 1))
		return +1;
	return -(seconds_per(unit) || starts_with(unit, "instructions") ||
		 starts_with(unit, "cycles"));
}

double unit_scale(const char *from, const char *to)
{
	return strcasecmp(from, to) ? (seconds_per(from) ?: NAN) / (seconds_per(to) ?: NAN) : 1;
}
