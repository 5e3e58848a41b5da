// SPDX-License-Identifier: GPL-2.0-only
/* Matrices with a row per workload and a column per task count: the base, then the change. */
#include "harness/report/report.h"

#define COLUMNS 4
#define NAME_WIDTH 22
#define COLUMN_WIDTH 14

static const char *change_text(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (cell->mismatch)
		return "-";
	return format("%s %-6s", percent_text(cell, test->change),
		      test->verdict == UNRESOLVED ? "?" : verdict_names[test->verdict]);
}

static void add_line(struct buf *out, const char *name, const struct strings *columns)
{
	struct buf line = { 0 };

	if (strlen(name) > NAME_WIDTH) {
		add_wrapped(out, "", name);
		name = "";
	}
	buf_printf(&line, "%-*s", NAME_WIDTH, name);
	for_each(column, columns)
		buf_printf(&line, "%*s", COLUMN_WIDTH, *column);
	trim(line.text);
	buf_printf(out, "%s\n", line.text);
}

static void add_block(struct buf *out, const struct pair *pair, const struct sweeps *rows,
		      bool changes)
{
	const size_t count = rows->at->records.n;

	for (size_t first = 0; first < count; first += COLUMNS) {
		const size_t end = MIN(first + COLUMNS, count);
		struct strings header = { 0 };

		for (size_t i = first; i < end; i++)
			strings_addf(&header, "%u%s", rows->at->records.at[i]->key.tasks,
				     changes ? "       " : "");
		add_line(out, "tasks:", &header);
		for_each(row, rows) {
			struct strings columns = { 0 };

			for (size_t i = first; i < end; i++) {
				const struct cell *cell = headline_cell(pair, row->records.at[i]);

				strings_add(&columns, !cell ? "-" :
							      (changes ? change_text(cell) :
									 value_text(cell, 0)));
			}
			add_line(out, point_name(pair->base, &row->records.at[0]->key, ""),
				 &columns);
		}
	}
}

static const char *unit_of(const struct sweep *sweep)
{
	return printable(headline_of(sweep->data, sweep->records.at[0])->unit);
}

void add_matrices(struct buf *out, const struct pair *pair)
{
	LIST(struct sweeps) matrices = { 0 }; /* each over the same task counts, in one unit */
	struct map shapes = { 0 };

	for_each_in(sweep, find_sweeps(pair->base, "tasks")) {
		struct buf shape = { 0 };

		if (sweep->records.n < 2)
			continue;
		buf_printf(&shape, "%s", unit_of(sweep));
		for_each(record, &sweep->records)
			buf_printf(&shape, " %u", (*record)->key.tasks);

		struct sweeps *rows = item_for(&matrices, map_intern(&shapes, shape.text));

		*push(rows) = *sweep;
	}
	for_each(matrix, &matrices) {
		const char *unit = unit_of(matrix->at);

		buf_printf(out, "\n");
		add_wrappedf(out, "", "%s, %s:", pair->base->label,
			     seconds_per(unit) ? "time" : format("in %s", unit));
		add_block(out, pair, matrix, false);
		add_wrappedf(out, "",
			     "Change on %s (%c is %s, ? is unresolved):", pair->other->label,
			     direction_of(unit) > 0 ? '+' : '-',
			     starts_with(unit, "instructions") ? "fewer instructions" : "faster");
		add_block(out, pair, matrix, true);
	}
}
