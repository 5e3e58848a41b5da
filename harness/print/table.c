// SPDX-License-Identifier: GPL-2.0-only
/* The table of a comparison, as text. */
#include "harness/print/print.h"

#define NAME_AND_BASE 23 /* a long name takes the room that the first value leaves */

static void add_row(struct buf *out, const char *name, const char *base, const char *other,
		    const char *change, const char *interval, const char *verdict)
{
	buf_printf(out, "  %s %*s %9s %8s %16s  %s\n", name,
		   MAX(NAME_AND_BASE - 1 - (int)strlen(name), 0), base, other, change, interval,
		   verdict);
}

static const char *row_text(const struct cell *cell)
{
	const struct test *test = &cell->test;
	const char *tasks = cell->key->tasks ? plural(cell->key->tasks, "task") : "";
	const char *name = format("  %s", replace_all(cell->metric, "latency_", "", "999", "99.9"));
	const bool has_change = !cell->mismatch && !is_negligible(cell);
	struct buf row = { 0 };

	add_row(&row, cell->secondary ? name : tasks, value_text(cell, BASE),
		value_text(cell, OTHER), has_change ? percent_text(cell, test->change) : "",
		has_change     ? interval_text(cell) :
		cell->mismatch ? "" :
				 "negligible",
		verdict_word(cell));
	add_wrapped(&row, "    ", mismatch_text(cell));
	add_items(&row, "    ", cell_caveats(cell));
	return row.text;
}

static const char *heading_of(const struct cell *cell)
{
	const char *name = point_name(cell->pair->base, cell->key, "");

	if (is_percentile(cell))
		return format("%s (latency, lower is better)",
			      name_with_tasks(cell->pair->base, cell->key));
	return format("%s (%s%s, %s%s)", name,
		      cell->kind == METRIC_HEADLINE ? "" :
						      format("%s: ", metric_name(cell->metric)),
		      unit_title(cell->metric, cell->unit), which_is_better(cell->unit),
		      format_if(*pages_text(cell), "; %s", pages_text(cell)));
}

void add_table(struct buf *out, const struct pair *pair)
{
	const struct record *last_record = NULL;
	const bool short_labels = fits_column(pair->base->label, 9) &&
				  fits_column(pair->other->label, 9);
	struct pool *row_pool = pool_new();
	const char *last_heading = "";

	buf_printf(out, "\n");
	add_row(out, "", short_labels ? pair->base->label : "base",
		short_labels ? pair->other->label : "other", "change", "95% interval", "verdict");
	for_each_in(each, in_reading_order(cells_of(&pair->cells))) {
		const struct cell *cell = *each;
		const struct record *record = cell->records[BASE] ?: cell->records[OTHER];
		const char *heading = in_pool(row_pool, heading_of(cell));

		if (!(cell->secondary && record == last_record) && !same(heading, last_heading))
			add_wrapped(out, "", last_heading = xstrdup(heading));
		buf_printf(out, "%s", in_pool(row_pool, row_text(cell)));
		pool_clear(row_pool);
		last_record = record;
	}
}
