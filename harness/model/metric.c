// SPDX-License-Identifier: GPL-2.0-only
/* A trial's named values, and the kind of each. */
#include "harness/model/model.h"

const char *const status_names[] = { "ok", "skipped", "failed",
				     "timed out", [TRIAL_KERNEL_BUG] = "failed" };

const char *const control_metrics[NR_CONTROLS] = { "control_arithmetic", "control_memory" };

void add_metric(struct metrics *metrics, const char *name, double value, const char *unit)
{
	/* A missing value is not zero: it has no row. */
	if (isfinite(value))
		*push(metrics) = (struct metric){ name, unit, value, 0 };
}

double find_metric(const struct metrics *metrics, const char *name)
{
	for_each(metric, metrics)
		if (same(metric->name, name))
			return metric->value;
	return NAN;
}

double take_metric(struct metrics *metrics, const char *name)
{
	const double value = find_metric(metrics, name);
	size_t kept = 0;

	for_each(metric, metrics)
		if (!same(metric->name, name))
			metrics->at[kept++] = *metric;
	metrics->n = kept;
	return value;
}

static bool has_name_of(const struct metric_type *type, const char *name)
{
	const size_t len = strlen(name);

	if (type->prefix)
		return starts_with(name, type->prefix);
	for (const char *at = len ? type->names : NULL; at && (at = strstr(at, name)); at++)
		if (at > type->names && at[-1] == ' ' && at[len] == ' ')
			return !strchr(name, ' ');
	return false;
}

static enum metric_kind kind_by_name(const char *name)
{
	for_each(each, &quantities) {
		const size_t len = strlen((*each)->metric);

		if (same(name, (*each)->metric))
			return METRIC_HEADLINE;
		if (!(*each)->by_part || !starts_with(name, (*each)->metric) || name[len] != '.')
			continue;
		if ((*each)->is_memory)
			return METRIC_MEMORY;
		return ends_with(name, STRING_SUFFIX) ? METRIC_STRING : METRIC_FUNCTION;
	}
	for (enum metric_kind kind = 0; kind < NR_METRIC_KINDS; kind++)
		if (has_name_of(&metric_types[kind], name))
			return kind;
	return starts_with_any(name, VMSTAT_PREFIX, "control_") ? METRIC_DETAIL : METRIC_OTHER;
}

/* A probe or a workload may add any count or time per operation, so those go by their units. */
enum metric_kind kind_of_metric(const char *name, const char *unit)
{
	const enum metric_kind kind = kind_by_name(name);

	if (kind != METRIC_OTHER && kind != METRIC_DETAIL)
		return kind;
	if (same(unit, "1/op"))
		return METRIC_EVENTS;
	return same(unit, "ns/op") ? METRIC_TIME : kind;
}

bool is_part_of_count(enum metric_kind kind)
{
	return metric_types[kind].flags & PART_OF_COUNT;
}

bool is_our_counter(const char *metric)
{
	return metric_types[kind_by_name(metric)].flags & EXPLAINS;
}

bool names_memory_in_use(const char *name)
{
	const char *words = lower_case(name);

	if (contains_any(words, "free", "unused", "avail", "limit", "saved", "reclaim"))
		return false;
	return contains_any(words, "rss", "pss", "hwm", "resident", "footprint") ||
	       (strstr(words, "mem") && contains_any(words, "peak", "max", "use", "usage"));
}

/* A ratio needs that, unless the value is judged from a floor. */
bool must_be_positive(const char *metric)
{
	for_each(each, &quantities)
		if (same(metric, (*each)->metric))
			return !(*each)->floor;
	return kind_by_name(metric) == METRIC_HEADLINE;
}

bool is_named_line(enum metric_kind kind, const char *metric)
{
	return kind == METRIC_LINE && !ends_with(metric, "]");
}

const char *figure_name(const char *metric)
{
	if (kind_by_name(metric) == METRIC_FIGURE)
		return printable(metric + strlen(FIGURE_PREFIX));
	if (kind_by_name(metric) != METRIC_UNJUDGED)
		return printable(metric);

	const char *name = metric + strlen(UNJUDGED_PREFIX), *unit = strrchr(name, '(');

	if (!unit || unit > name + 1)
		return format("'%s'", printable(unit ? copy_text(name, unit - 1 - name) : name));
	if (starts_with_any(unit, "(B/", "(B)", "(" BINARY_BYTES))
		return strchr(unit, '/') ? "the throughput" : "a size";
	if (same(unit, "()") || same(unit, "(s)"))
		return unit[1] == 's' ? "a printed time" : "a number without a name";
	if (starts_with(unit, "(s/"))
		return format("the time per %s", printable(text_before(unit + strlen("(s/"), ")")));
	return format("the figure in %s", printable(text_before(unit + 1, ")")));
}
