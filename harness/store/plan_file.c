// SPDX-License-Identifier: GPL-2.0-only
/* Plans as CSV: kept with the results, replayed for the next kernel, sent to a guest. */
#include "harness/store/store.h"

/* What each number in the explain column stands for. */
static const unsigned int stored_passes[] = { TIMED, TIMED | LATENCIES | PROBED, TIMED | LATENCIES,
					      TIMED | PROBED, PROBED };

static size_t explain_column(const struct entry *entry)
{
	size_t number = ARRAY_SIZE(stored_passes) - 1;

	while (number && stored_passes[number] != entry->passes)
		number--;
	return number;
}

const char *plan_rows(const struct plan *plan)
{
	struct buf rows = { 0 };

	for_each(entry, &plan->entries) {
		const struct point_key key = entry_key(entry);

		put_key(&rows, &key);
		csv_number(&rows, explain_column(entry));
		csv_text(&rows, entry->skip ?: "");
		buf_printf(&rows, "%.9g,%u,%.9g,%u,%d,", plan->seconds, plan->repeat, plan->timeout,
			   plan->measure->number, plan->check);
		csv_text(&rows, plan->folder);
		end_row(&rows);
	}
	return buf_text(&rows);
}

const char *plan_text(const struct plan *plan)
{
	return format("%s%s", stored_header(PLAN_FILE), plan_rows(plan));
}

struct plan parse_plan(struct input input)
{
	struct reader reader = reader_for(input, PLAN_FILE);
	struct plan plan = { 0 };

	while (next_row(&reader)) {
		const struct point_key key = take_key(&reader);
		struct entry *entry = push(&plan.entries);
		const char *problem = entry_from_key(entry, &key);
		const size_t explain = take_count(&reader, ARRAY_SIZE(stored_passes) - 1);
		const char *skip = take_text(&reader);

		if (problem)
			reader_fail(&reader, "%s; use --new-plan", problem);
		entry->passes = stored_passes[explain];
		entry->skip = *skip ? xstrdup(skip) : entry->skip;
		plan.seconds = take_number(&reader, 1e-3, 1e6);
		plan.repeat = (unsigned int)take_number(&reader, 1, 1e6);
		plan.timeout = take_number(&reader, 0, 1e6);
		plan.measure = measure_with_number(take_count(&reader, measures.n - 1));
		plan.check = take_count(&reader, 1);
		plan.folder = xstrdup(take_text(&reader));
	}
	if (!plan.entries.n)
		reject_at(input.path, 1, "this is no plan; use --new-plan");
	return plan;
}

/* Read without the workloads, which the faultline that compares may not have. */
struct strings timed_points(const char *folder)
{
	const char *path = stored_path(folder, PLAN_FILE);
	struct strings ids = { 0 };
	struct reader reader;

	if (!exists(path) || !reader_try(&reader, open_input(path), PLAN_FILE))
		return ids;
	while (next_row(&reader)) {
		const struct point_key key = take_key(&reader);
		const size_t explain = take_count(&reader, ARRAY_SIZE(stored_passes) - 1);
		const char *skip = take_text(&reader);

		if (stored_passes[explain] & TIMED && !*skip)
			strings_add(&ids, point_id(&key));
	}
	return ids;
}

static const char *all_but_tasks(const struct entry *entry)
{
	struct point_key key = entry_key(entry);

	key.tasks = 0;
	return point_id(&key);
}

/* A copy that is kept beside the saved plan, to tell what was deleted from that. */
static const char *original_of(const char *path)
{
	return format("%s/.%s", folder_of(path), base_name(path));
}

/* They are stored as skipped, so that no comparison passes without them. */
static void add_deleted_points(struct plan *saved, const char *path)
{
	struct map kept = { 0 };

	if (!exists(original_of(path)))
		return;
	for_each(entry, &saved->entries)
		map_intern(&kept, entry_id(entry));
	for_each_in(entry, parse_plan(open_input(original_of(path))).entries) {
		entry->skip = entry->skip ?: DELETED_FROM_PLAN;
		if (map_find(&kept, entry_id(entry)) < 0)
			*push(&saved->entries) = *entry;
	}
}

/*
 * Whoever can write to the results can write this file, and must not thereby get to run
 * a command.  All that it may differ in is what follows from a machine's CPUs and speed.
 */
static struct plan replay(const char *path, const struct plan *here, const struct plan *largest,
			  bool budgeted)
{
	const struct plan saved = parse_plan(open_input(path));
	struct plan plan = *here;
	LIST(unsigned int) max_tasks = { 0 };
	struct map asked = { 0 };

	for (int i = 0; i < 2; i++) {
		for_each(entry, &(i ? largest : here)->entries) {
			unsigned int *max = item_for(&max_tasks,
						     map_intern(&asked, all_but_tasks(entry)));

			*max = MAX(*max, entry->point.tasks);
		}
	}
	plan.entries = saved.entries;
	plan.repeat = budgeted ? saved.repeat : here->repeat;
	for_each(entry, &plan.entries) {
		const long index = map_find(&asked, all_but_tasks(entry));

		if (index < 0 || entry->point.tasks > *item_for(&max_tasks, (size_t)index))
			reject("%s has been changed: this command does not ask for %.200s; use --new-plan",
			       path, describe_entry(entry));
	}
	add_deleted_points(&plan, path);
	return plan;
}

/*
 * The same request gets the same plan, though the next kernel may see other CPUs.
 * Two requests are the same if they give the same plan for one imaginary machine.
 */
struct plan replay_or_keep_plan(const struct request *request, struct plan plan,
				const char *results, bool fresh, bool save)
{
	const struct plan reference = make_plan(request, &(struct cpu_counts){ 9973, 9967, 4999 });
	const char *asked =
		format("%s%s", plan_rows(&reference),
		       format_if(request->budget, "%g %u", request->budget, request->repeat));
	const char *path = format("%s/.plans/%s.csv", results, hash_text(asked));

	if (!fresh && exists(path)) {
		const struct plan saved = replay(path, &plan, &reference, request->budget > 0);

		if (!same(plan_rows(&saved), plan_rows(&plan)))
			say("Replaying the plan of the earlier run, %s; --new-plan would fit it to the machine as it is now.",
			    path);
		return saved;
	}
	if (save) {
		require_writable_folder(folder_of(path));
		write_text(original_of(path), plan_text(&plan));
		write_text(path, plan_text(&plan));
	}
	return plan;
}
