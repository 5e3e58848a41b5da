// SPDX-License-Identifier: GPL-2.0-only
/* A matrix with a row per workload and a column per task count: the base, then the change. */
#include "harness/report/report.h"

#define COLUMNS 6
#define NAME_WIDTH 30
#define COLUMN_WIDTH 8

static const char *change_text(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (cell->mismatch)
		return "-";
	return format("%s%c", percent_text(cell, test->change),
		      test->verdict == UNRESOLVED ? '?' : ' ');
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
				     changes ? " " : "");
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

/* The most sweeps that have the same task counts and unit. */
static struct sweeps largest_matrix(const struct pair *pair)
{
	struct sweeps largest = { 0 };
	LIST(struct sweeps) matrices = { 0 };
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
	for_each(matrix, &matrices)
		if (!largest.n ||
		    matrix->n * matrix->at->records.n > largest.n * largest.at->records.n)
			largest = *matrix;
	return largest;
}

bool has_matrix(const struct pair *pair)
{
	return largest_matrix(pair).n > 1;
}

void add_matrices(struct buf *out, const struct pair *pair, bool with_base)
{
	const struct sweeps matrix = largest_matrix(pair);

	if (!matrix.n)
		return;

	const char *unit = unit_of(matrix.at);

	buf_printf(out, "\n");
	if (with_base) {
		add_wrappedf(out, "", "%s, %s:", pair->base->title,
			     seconds_per(unit) ? "time" : format("in %s", unit));
		add_block(out, pair, &matrix, false);
	}
	add_wrappedf(out, "", "Change on %s (%c is %s, ? is unresolved):", pair->other->title,
		     direction_of(unit) > 0 ? '+' : '-',
		     counted_noun(unit) ? format("fewer %s", counted_noun(unit)) : "faster");
	add_block(out, pair, &matrix, true);
}
