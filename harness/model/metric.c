// SPDX-License-Identifier: GPL-2.0-only
/* A trial's named values, and the table of their kinds. */
#include "harness/model/model.h"

const char *const status_names[] = { "ok", "skipped", "failed",
				     "timed out", [TRIAL_KERNEL_BUG] = "failed" };

const char *const control_metrics[NR_CONTROLS] = { "control_arithmetic", "control_memory" };

/* A count's name, and those of its parts by function, come from measure/. */
const struct metric_type metric_types[NR_METRIC_KINDS] = {
	[METRIC_HEADLINE] = { .names = " time " },
	[METRIC_PERCENTILE] = { .names = " latency_p50 latency_p99 latency_p999 " },
	[METRIC_FIGURE] = { .prefix = FIGURE_PREFIX },
	[METRIC_UNJUDGED] = { .prefix = UNJUDGED_PREFIX },
	[METRIC_DETAIL] = {
		.names = " slowest_worker_rate fastest_worker_rate fairness latency_max user_time"
			 " system_time run_time fork_time touch_time exit_time faults major_faults"
			 " sleeps preemptions ipi_call ipi_tlb ipi_reschedule cpu_cycles"
			 " cpu_instructions fault_rate idle operations window window_cycles"
			 " page_tables page_size pages_checked pages_placed tables_shared"
			 " largest_folio untimed_reset noise_floor checks profile_samples"
			 " switch_samples switch_samples_lost lock_events_lost ",
		.flags = EXPLAINS,
	},
	[METRIC_LINE] = { .prefix = "shared_line.", .flags = PART_OF_COUNT },
	[METRIC_FUNCTION] = { .flags = PART_OF_COUNT },
	[METRIC_PROFILE] = { "profile.", .flags = EXPLAINS, .zero_if = "profile_samples" },
	[METRIC_STRING] = { .flags = PART_OF_COUNT },
	[METRIC_PAIR] = { .prefix = "shared_pair.", .flags = PART_OF_COUNT },
	[METRIC_CALLS] = { .prefix = "calls." },
	[METRIC_LOCK_TIME] = { "lock_time.", .flags = EXPLAINS, .zero_if = "lock_events_lost" },
	[METRIC_LOCK_WAITS] = { "lock_waits.", .flags = EXPLAINS, .zero_if = "lock_events_lost" },
	[METRIC_LOCK_LONGEST] = { "lock_longest.", .flags = EXPLAINS, .zero_if = "lock_events_lost" },
	[METRIC_LOCK_SLEEPS] = { "lock_sleeps.", .flags = EXPLAINS, .zero_if = "switch_samples" },
};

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
		if ((*each)->is_count && starts_with(name, (*each)->metric) && name[len] == '.')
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

bool is_evidence(const char *metric)
{
	return metric_types[kind_by_name(metric)].flags & EXPLAINS;
}

/* A ratio needs that, unless the value is judged from a floor. */
bool must_be_positive(const char *metric)
{
	return kind_by_name(metric) == METRIC_HEADLINE && !quantity_in(metric)->floor;
}

bool is_named_line(const char *metric)
{
	return has_name_of(&metric_types[METRIC_LINE], metric) && !ends_with(metric, "]");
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
