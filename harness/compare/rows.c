// SPDX-License-Identifier: GPL-2.0-only
/* The table of a comparison, as text. */
#include "harness/compare/compare.h"

#define ROW "  %-13s %9s %9s %8s %16s  %s\n"

const char *value_text(const struct cell *cell, int side)
{
	return direction_of(cell->unit) > 0 ? figure(side_value(cell, side)) :
					      quantity(side_value(cell, side), cell->unit);
}

static void add_row(struct buf *out, const struct cell *cell)
{
	const struct judgement *j = &cell->judgement;
	const char *name = cell->percentile ?
				   format("  %s", replace_all(cell->metric + strlen("latency_"),
							      "999", "99.9")) :
			   cell->key->tasks ? plural(cell->key->tasks, "task") :
					      "";
	const char *verdict = j->verdict == UNRESOLVED ? format("unresolved +%u", j->boots_needed) :
							 verdict_names[j->verdict];

	buf_printf(out, ROW, name, value_text(cell, 0), value_text(cell, 1),
		   cell->note ? "" : change_as_percent(j->change, cell->pair->exact),
		   cell->note ? "" : interval_text(cell), verdict);
	if (cell->note)
		add_wrapped(out, "    ", cell->note);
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

	for (size_t i = 0; i < pair->base->records.n; i++) {
		const struct record *base = &pair->base->records.at[i],
				    *other = matching_record(pair->other, pair->base, i);
		const bool passed = base->passed && other && other->passed && !base->trouble &&
				    !other->trouble && find_series(pair->base, base, "checks");

		if (!passed && (base->passed || !base->trouble || (other && other->passed)))
			continue;

		const size_t index = map_intern(&reasons,
						passed ? "Passed on both" :
							 format("Not run (%s)", base->trouble));

		strings_add_new(item_for(&workloads, index),
				point_name(pair->base, &base->key, ""));
	}
	for (size_t i = 0; i < workloads.n; i++)
		add_wrapped(out, "",
			    format("%s: %s", reasons.keys.at[i], join(&workloads.at[i], ", ")));
}

struct placed_cell {
	const struct cell *cell;
	size_t line; /* of points that differ in their tasks alone */
};

static int by_line_and_tasks(const void *a, const void *b)
{
	const struct placed_cell *x = a, *y = b;

	if (x->line != y->line)
		return x->line < y->line ? -1 : 1;
	if (x->cell->key->tasks != y->cell->key->tasks)
		return x->cell->key->tasks < y->cell->key->tasks ? -1 : 1;
	return (x->cell > y->cell) - (x->cell < y->cell);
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
	struct buf heading = { 0 };
	bool unresolved = false;

	buf_printf(out, "\n" ROW, "", short_labels ? pair->base->label : "base",
		   short_labels ? pair->other->label : "other", "change", "95% interval",
		   "verdict");
	buf_add(&heading, "", 0);
	for (size_t i = 0; i < cells.n; i++) {
		const struct cell *cell = cells.at[i];
		const struct record *record = cell->records[!cell->records[0]];
		void *mark = memory_mark();

		if (!(cell->percentile && record == last_record) &&
		    !same(heading_of(cell), heading.text)) {
			heading.len = 0;
			buf_printf(&heading, "%s", heading_of(cell));
			add_wrapped(out, "", heading.text);
		}
		add_row(out, cell);
		memory_release(mark);
		last_record = record;
		unresolved |= cell->judgement.verdict == UNRESOLVED;
	}
	if (unresolved)
		buf_printf(
			out,
			"\"unresolved +N\": about N more boots of each kernel should settle it.\n");
	add_unmeasured(out, pair);
}
