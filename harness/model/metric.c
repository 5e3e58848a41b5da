// SPDX-License-Identifier: GPL-2.0-only
/* Named values, and which of them are judged. */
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

bool is_headline(const char *metric)
{
	return same(metric, "rate") || same(metric, "instructions") || same(metric, "time") ||
	       same(metric, "shared_writes");
}

bool is_figure(const char *metric)
{
	return starts_with(metric, FIGURE_PREFIX);
}

bool is_unjudged(const char *metric)
{
	return starts_with(metric, UNJUDGED_PREFIX);
}

const char *figure_name(const char *metric)
{
	if (is_figure(metric))
		return printable(metric + strlen(FIGURE_PREFIX));
	if (!is_unjudged(metric))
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

/* A ratio needs that.  Only a count of shared writes can be 0, and it is judged from a floor. */
bool must_be_positive(const char *metric)
{
	return is_headline(metric) && !same(metric, "shared_writes");
}

bool is_part_of_count(const char *metric)
{
	return starts_with_any(metric, "instructions.", "shared_writes.", "shared_line.",
			       "shared_pair.");
}

bool is_named_line(const char *metric)
{
	return starts_with(metric, "shared_line.") && !ends_with(metric, "]");
}

/* What faultline and the shells' `time` measure beside a headline, to explain it. */
bool is_evidence(const char *metric)
{
	static const char names[] =
		" slowest_worker_rate fastest_worker_rate fairness latency_max user_time system_time"
		" run_time fork_time touch_time exit_time faults major_faults sleeps preemptions"
		" ipi_call ipi_tlb ipi_reschedule cpu_cycles cpu_instructions fault_rate idle operations"
		" window window_cycles page_tables page_size pages_checked pages_placed tables_shared"
		" largest_folio untimed_reset noise_floor checks profile_samples switch_samples"
		" switch_samples_lost ";
	char word[32];

	snprintf(word, sizeof(word), " %s ", metric);
	return (*metric && strlen(metric) < sizeof(word) - 2 && strstr(names, word)) ||
	       starts_with_any(metric, "vmstat.", "profile.", "control_") ||
	       same(metric, "lock_events_lost") ||
	       (starts_with(metric, "lock_") && strchr(metric, '.'));
}
