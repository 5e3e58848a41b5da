// SPDX-License-Identifier: GPL-2.0-only
/* Plans as CSV: kept with the results, replayed for the next kernel, sent to a guest. */
#include "harness/sweep/sweep.h"

#define LATENCY_ALONE 2 /* in the explain column */

const char *plan_rows(const struct plan *plan)
{
	struct buf rows = { 0 };

	for_each(entry, &plan->entries) {
		csv_entry(&rows, entry);
		csv_number(&rows,
			   entry->explain && plan->unsampled ? LATENCY_ALONE : entry->explain);
		csv_text(&rows, entry->skip ? entry->skip : "");
		buf_printf(&rows, "%.9g,%u,%.9g,%d,%d,", plan->seconds, plan->repeat, plan->timeout,
			   plan->exact, plan->check);
		csv_text(&rows, plan->folder);
		csv_end_versioned(&rows);
	}
	return buf_text(&rows);
}

const char *plan_text(const struct plan *plan)
{
	return format("%s%s", stored_header(PLAN_FILE), plan_rows(plan));
}

static double number(struct csv *csv, const char *column, double least, double most)
{
	const double value = csv_real(csv, csv_column(csv, column));

	if (!(value >= least && value <= most))
		csv_fail(csv, "bad %s '%s'", column, csv_get(csv, column));
	return value;
}

static struct entry parse_entry(struct csv *csv)
{
	struct entry entry = {
		.workload = find_workload(csv_get(csv, "workload")),
		.params = format("%s", csv_get(csv, "params")),
		.explain = number(csv, "explain", 0, LATENCY_ALONE),
		.skip = *csv_get(csv, "skip") ? format("%s", csv_get(csv, "skip")) : NULL,
	};

	if (!entry.workload)
		csv_fail(csv, "no workload '%s' in this faultline; use --new-plan",
			 csv_get(csv, "workload"));
	for (enum axis axis = 0; axis < NR_AXES; axis++)
		if (!set_axis(&entry.point, axis, csv_get(csv, axis_names[axis])))
			csv_fail(csv, "bad %s '%s'", axis_names[axis],
				 csv_get(csv, axis_names[axis]));

	const char *refusal = bind_point(entry.workload, &entry.point, entry.params);

	if (refusal)
		csv_fail(csv, "%s; use --new-plan", refusal);
	return entry;
}

struct plan parse_plan(const char *path, const char *text)
{
	struct input input = input_from(path, text, strlen(text));
	struct plan plan = { 0 };
	struct csv csv;

	if (csv_open(&csv, &input, POINT_COLUMNS)) {
		while (csv_next(&csv)) {
			const struct entry entry = parse_entry(&csv);

			*push(&plan.entries) = entry;
			plan.seconds = number(&csv, "seconds", 1e-3, 1e6);
			plan.timeout = number(&csv, "timeout", 0, 1e6);
			plan.repeat = (unsigned int)number(&csv, "repeat", 1, 1e6);
			plan.unsampled |= number(&csv, "explain", 0, LATENCY_ALONE) ==
					  LATENCY_ALONE;
			plan.exact = number(&csv, "exact", 0, 1);
			plan.check = number(&csv, "check", 0, 1);
			plan.folder = format("%s", csv_get(&csv, "dir"));
		}
	}
	if (!plan.entries.n)
		die(EXIT_USAGE, "%s:1: this is no plan; use --new-plan", path);
	return plan;
}

/*
 * The same request gets the same plan, though the next kernel may see other CPUs.
 * Two requests are the same if they give the same plan for one imaginary machine.
 */
struct plan replay_or_make_plan(const struct request *request, const struct shape *shape,
				const char *results, bool fresh, bool save)
{
	const struct plan plan = make_plan(request, shape);
	const struct plan yardstick = make_plan(request, &(struct shape){ 9973, 9967, 4999 });
	const char *path = format("%s/.plans/%s.csv", results, hash_text(plan_rows(&yardstick)));
	const char *saved = fresh ? NULL : read_file(path);

	if (saved && !same(saved, plan_text(&plan)))
		say("Replaying the plan of the earlier run, %s; --new-plan would fit it to the CPUs seen now.",
		    path);
	if (saved)
		return parse_plan(path, saved);
	if (save) {
		require_writable_folder(folder_of(path));
		write_text(path, plan_text(&plan));
	}
	return plan;
}
