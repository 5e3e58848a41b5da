// SPDX-License-Identifier: GPL-2.0-only
/* The whole machine's counters: interrupts, vmstat and idle time. */
#include <ctype.h>
#include <math.h>

#include "lib/trial.h"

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

struct snapshot take_snapshot(void)
{
	return (struct snapshot){ read_file("/proc/interrupts"), read_file("/proc/vmstat"),
				  read_file("/proc/stat") };
}

/* The words after the colon of the line that ends in `row`: one count per online CPU. */
static struct strings interrupt_row(const char *table, const char *row)
{
	const char *end = strstr(table, format("%s\n", row));
	const char *colon = end ? memrchr(table, ':', end - table) : NULL;

	return split(colon ? copy_text(colon + 1, end - colon - 1) : "", " ");
}

double ipis_between(const char *before, const char *after, const char *row)
{
	if (!before || !after || !row)
		return NAN;

	const size_t header = strcspn(before, "\n");
	const struct strings old = interrupt_row(before, row), now = interrupt_row(after, row);
	double sum = 0;

	/* The columns no longer match if a CPU went on or off line. */
	if (!now.n || old.n != now.n || strncmp(before, after, header + 1) != 0)
		return NAN;
	/* Each CPU's count is 32 bits wide, and wraps. */
	for (size_t i = 0; i < now.n && isdigit((unsigned char)*now.at[i]); i++)
		sum += (uint32_t)(strtoull(now.at[i], NULL, 10) - strtoull(old.at[i], NULL, 10));
	return sum;
}

static void cpu_ticks(const char *stat, double sign, double *idle, double *total)
{
	enum { IDLE = 3, IOWAIT, FIELDS = 8 }; /* later fields repeat guest time */
	char *cursor = (char *)stat + strcspn(stat, " ");

	for (int field = 0; field < FIELDS; field++) {
		const double ticks = sign * strtod(cursor, &cursor);

		*total += ticks;
		if (field == IDLE || field == IOWAIT)
			*idle += ticks;
	}
}

double idle_percent(const struct snapshot *before, const struct snapshot *after)
{
	double idle = 0, total = 0;

	if (!before->stat || !after->stat)
		return NAN;
	cpu_ticks(before->stat, -1, &idle, &total);
	cpu_ticks(after->stat, +1, &idle, &total);
	return total > 0 ? 100 * MAX(idle, 0) / total : NAN;
}

/* Most nr_ entries are levels, not events. */
static bool counts_events(const char *name)
{
	static const char *const events[] = { "nr_tlb", "nr_dirtied", "nr_written", "nr_foll_pin",
					      NULL };

	return (!starts_with(name, "nr_") || contains_any(name, events)) &&
	       !same(name, "workingset_nodes");
}

static void add_vmstat_deltas(struct metrics *metrics, const char *before, const char *after,
			      double ops)
{
	const struct strings old = split(before, " \n"), new = split(after, " \n");

	for (size_t i = 0; i + 1 < MIN(old.n, new.n); i += 2) {
		const unsigned long delta = strtoul(new.at[i + 1], NULL, 10) -
					    strtoul(old.at[i + 1], NULL, 10);

		if ((long)delta > 0 && same(old.at[i], new.at[i]) && counts_events(new.at[i]))
			add_metric(metrics, format("vmstat.%s", new.at[i]), delta / ops, "1/op");
	}
}

void add_counter_deltas(struct metrics *metrics, const struct snapshot *before,
			const struct snapshot *after, double ops)
{
	static const char *const names[NR_IPIS] = { "ipi_call", "ipi_tlb", "ipi_reschedule" };
	const struct arch *arch = this_arch();

	add_metric(metrics, "idle", idle_percent(before, after), "%");
	for (int ipi = 0; arch && ipi < NR_IPIS; ipi++)
		add_metric(metrics, names[ipi],
			   ipis_between(before->interrupts, after->interrupts,
					arch->ipi_rows[ipi]) /
				   ops,
			   "1/op");
	if (before->vmstat && after->vmstat)
		add_vmstat_deltas(metrics, before->vmstat, after->vmstat, ops);
}
