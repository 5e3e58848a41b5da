// SPDX-License-Identifier: GPL-2.0-only
/* The table of a comparison, as text. */
#include "harness/report/report.h"

#define ROW "  %-13s %9s %9s %8s %16s  %s\n"

const char *value_text(const struct cell *cell, int side)
{
	return direction_of(cell->unit) > 0 ? figure(side_value(cell, side)) :
					      quantity(side_value(cell, side), cell->unit);
}

static const char *row_text(const struct cell *cell)
{
	const struct test *test = &cell->test;
	const char *name = cell->percentile ?
				   format("  %s", replace_all(cell->metric + strlen("latency_"),
							      "999", "99.9")) :
			   cell->key->tasks ? plural(cell->key->tasks, "task") :
					      "";
	const char *verdict = test->verdict == UNRESOLVED ?
				      format("unresolved +%u", test->boots_needed) :
				      verdict_names[test->verdict];
	struct buf row = { 0 };

	buf_printf(&row, ROW, name, value_text(cell, 0), value_text(cell, 1),
		   cell->mismatch ? "" : change_as_percent(test->change, cell->pair->exact),
		   cell->mismatch ? "" : interval_text(cell), verdict);
	add_wrapped(&row, "    ", mismatch_text(cell));
	return row.text;
}

static const char *heading_of(const struct cell *cell)
{
	const char *name = point_name(cell->pair->base, cell->key, "");

	if (cell->percentile)
		return format("%s (latency, lower is better)",
			      name_with_tasks(cell->pair->base, cell->key));
	return format("%s (%s%s, %s is better)", name,
		      is_headline(cell->metric) ? "" : format("%s: ", cell->metric),
		      seconds_per(cell->unit) ? "time" : cell->unit,
		      direction_of(cell->unit) > 0 ? "higher" : "lower");
}

/* Points that neither side ran, grouped by the reason. */
static void add_unmeasured(struct buf *out, const struct pair *pair)
{
	struct map reasons = { 0 };
	LIST(struct strings) workloads = { 0 };

	for_each(base, &pair->base->records) {
		const struct record *other = matching_record(pair->other, base);
		const bool passed = base->passed && other && other->passed && !base->failure &&
				    !other->failure && find_series(pair->base, base, "checks");

		if (!passed && (base->passed || !base->failure || (other && other->passed)))
			continue;

		const size_t index = map_intern(&reasons,
						passed ? "Passed on both" :
							 format("Not run (%s)", base->failure));

		strings_add_new(item_for(&workloads, index),
				point_name(pair->base, &base->key, ""));
	}
	for (size_t i = 0; i < workloads.n; i++)
		add_wrappedf(out, "", "%s: %s", reasons.keys.at[i], join(&workloads.at[i], ", "));
}

struct placed_cell {
	const struct cell *cell;
	size_t line; /* of points that differ in their tasks alone */
};

static int by_line_and_tasks(const void *a, const void *b)
{
	const struct placed_cell *x = a, *y = b;

	return CMP(x->line, y->line)				     ?:
		       CMP(x->cell->key->tasks, y->cell->key->tasks) ?:
								       CMP(x->cell, y->cell);
}

static struct cells cells_in_table_order(const struct comparison *comparison,
					 const struct pair *pair)
{
	LIST(struct placed_cell) placed = { 0 };
	struct cells cells = { 0 };
	struct map lines = { 0 };

	for_each(cell, &comparison->cells)
		if (cell->pair == pair)
			*push(&placed) = (struct placed_cell){
				cell, map_intern(&lines, line_key(cell->key, "tasks"))
			};
	sort_list(&placed, by_line_and_tasks);
	for_each(item, &placed)
		*push(&cells) = item->cell;
	return cells;
}

void add_table(struct buf *out, const struct comparison *comparison, const struct pair *pair)
{
	const struct cells cells = cells_in_table_order(comparison, pair);
	const struct record *last_record = NULL;
	const bool short_labels = strlen(pair->base->label) <= 9 && strlen(pair->other->label) <= 9;
	struct pool *row_pool = pool_new();
	const char *last_heading = "";
	bool unresolved = false;

	buf_printf(out, "\n" ROW, "", short_labels ? pair->base->label : "base",
		   short_labels ? pair->other->label : "other", "change", "95% interval",
		   "verdict");
	for (size_t i = 0; i < cells.n; i++) {
		const struct cell *cell = cells.at[i];
		const struct record *record = cell->records[!cell->records[0]];
		const char *heading = "", *row = "";

		with_pool(row_pool) {
			heading = heading_of(cell);
			row = row_text(cell);
		}
		if (!(cell->percentile && record == last_record) && !same(heading, last_heading))
			add_wrapped(out, "", last_heading = xstrdup(heading));
		buf_add(out, row, strlen(row));
		pool_clear(row_pool);
		last_record = record;
		unresolved |= cell->test.verdict == UNRESOLVED;
	}
	if (unresolved)
		buf_printf(
			out,
			"\"unresolved +N\": about N more boots of each kernel should settle it.\n");
	add_unmeasured(out, pair);
}
