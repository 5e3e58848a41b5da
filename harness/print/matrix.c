// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of a cover letter, with a row for each workload and a column for each number of
 * tasks: first the base's values, and then each other kernel's change in percent.
 * Results without a sweep of tasks get a column for each size.
 */
#include "harness/print/print.h"

#define MAX_COLUMNS 16
#define FEW_COLUMNS 8
#define MIN_NAME_WIDTH 11 /* "page_fault1" */

struct row {
	const struct sweep *sweep;
	const char *whole_name;
	const char *name;	/* without the settings of its workload's first row */
	const char *brief_name; /* for a narrow column: only what differs from the row above */
	const char *unit;	/* of the values as they are shown */
	double scale;
};

/* Rows that have about the same columns, and so share a header. */
struct block {
	LIST(struct row) rows;
	struct indices columns; /* numbers of tasks, or sizes */
	size_t widths[MAX_COLUMNS], name_width;
	bool thinned; /* it had more columns than fit */
};

DEFINE_LIST(blocks, struct block);

#define unit_of(sweep) (headline_of((sweep)->data, (sweep)->records.at[0])->unit)

static size_t column_of(const struct sweep *sweep, const struct record *record)
{
	return same(sweep->axis, "size") ? record->key.size : record->key.tasks;
}

static const char *column_title(const struct block *block, size_t column)
{
	return same(block->rows.at->sweep->axis, "size") ? format_size(column) :
							   format("%zu", column);
}

static double value_of(const struct sweep *sweep, const struct record *record)
{
	const struct series *series = headline_of(sweep->data, record);
	const struct summary summary = summarize(series, unit_scale(series->unit, unit_of(sweep)));

	return summary.boots ? exp(summary.mean) : NAN;
}

/* One scale for a row, the largest at which its least value still has two digits: 0.46 M/s. */
static void choose_scale(struct row *row)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	static const char *const sizes[] = { "B", "KiB", "MiB", "GiB" };
	static const char *const prefixes[] = { "", "k", "M", "G" };
	const struct record *first = row->sweep->records.at[0];
	const char *unit = printable(unit_of(row->sweep));
	const bool of_operations = same(unit, "op/s") ||
				   (first->versions.n && !command_of(&first->key));
	const double limit = of_operations || seconds_per(unit) ? 100 : 10000; /* 3000 MB/s */
	double least = INFINITY;
	size_t step = 0;

	for_each(record, &row->sweep->records)
		least = fmin(least, value_of(row->sweep, *record));
	row->scale = seconds_per(unit) * 1e9 ?: is_size(unit) ? bytes_per(unit) : 1;
	for (; least * row->scale >= limit && step + 1 < ARRAY_SIZE(times); step++)
		row->scale /= is_size(unit) ? KIB : 1000;
	if (is_size(unit))
		row->unit = format("%s%s", sizes[step], strchrnul(unit, '/'));
	else if (seconds_per(unit))
		row->unit = format("%s%s", times[step], strchrnul(unit, '/'));
	else if (of_operations && ends_with(unit, "/s"))
		row->unit = format("%s/s", prefixes[step]);
	else
		row->unit = join(string_list(prefixes[step], shortened(unit, 16)), " ");
}

/* Its mode, and what else tells it from its workload's first row. */
static struct strings settings_shown(const struct sweep *sweep, const struct sweep *first)
{
	const struct point_key *key = &sweep->records.at[0]->key;
	const struct strings known = settings_of(&first->records.at[0]->key);
	struct strings shown = { 0 };

	for_each_in(setting, distinct_settings(sweep->data, key))
		if (same(*setting, key->mode) || (strings_find(known, *setting) < 0 &&
						  !same(text_before(*setting, "="), sweep->axis)))
			strings_add(&shown, *setting);
	if (key->tasks > 1 && same(sweep->axis, "size"))
		strings_add(&shown, plural(key->tasks, "task"));
	return shown;
}

static struct row make_row(const struct sweep *sweep, const struct sweep *first, bool follows)
{
	const char *workload = workload_name(&sweep->records.at[0]->key);
	const char *settings = join(settings_shown(sweep, first), " ");
	struct row row = { .sweep = sweep, .name = join(string_list(workload, settings), " ") };

	row.whole_name = sweep_title(sweep);
	if (follows && *settings)
		row.brief_name = format("  %s", settings);
	else
		row.brief_name = same(settings, "process") ? workload : row.name;
	choose_scale(&row);
	return row;
}

static int by_count(const void *a, const void *b)
{
	return CMP(*(const size_t *)a, *(const size_t *)b);
}

static struct indices missing_columns(const struct block *block, const struct sweep *sweep)
{
	struct indices missing = { 0 };

	for_each(record, &sweep->records) {
		const size_t column = column_of(sweep, *record);

		if (!block->columns.n || !bsearch(&column, block->columns.at, block->columns.n,
						  sizeof(column), by_count))
			*push(&missing) = column;
	}
	return missing;
}

static struct block *block_for(struct blocks *blocks, const struct sweep *sweep)
{
	for_each(block, blocks) {
		const size_t missing = missing_columns(block, sweep).n;

		if (2 * missing <= sweep->records.n || block->columns.n + missing <= FEW_COLUMNS)
			return block;
	}
	return push(blocks);
}

static bool same_workload(const struct sweep *a, const struct sweep *b)
{
	return same(workload_name(&a->records.at[0]->key), workload_name(&b->records.at[0]->key));
}

static struct blocks make_blocks(struct sweeps sweeps)
{
	const struct sweep *first = sweeps.at;
	struct blocks blocks = { 0 };

	for_each(sweep, &sweeps) {
		struct block *block = block_for(&blocks, sweep);
		const bool follows = block->rows.n &&
				     same_workload(sweep, block->rows.at[block->rows.n - 1].sweep);

		first = same_workload(sweep, first) ? first : sweep;
		*push(&block->rows) = make_row(sweep, first, follows);
		push_all(&block->columns, missing_columns(block, sweep));
		sort_list(&block->columns, by_count);
	}
	return blocks;
}

static const char *scaled_text(double value)
{
	if (isnan(value))
		return "n/a";
	if (value < 0.1 || value >= 1e6)
		return format("%.2g", value);
	return three_digits(value);
}

/* In percent; but a value that has doubled is put as a factor, as it is in words. */
static const char *change_text(const struct cell *cell)
{
	if (!cell || cell->mismatch)
		return "n/a";

	const double factor = exp(cell->test.change);
	const char *amount = text_before(percent_text(cell, cell->test.change), "%");

	if (factor >= 2 && factor < 1e4)
		amount = format(factor < 9.95 ? "%.1fx" : "%.0fx", factor);
	return format("%s%s", ends_with(amount, "10.0") ? text_before(amount, ".") : amount,
		      is_finding(cell) ? "*" : "");
}

/* The pair's change; or without a pair, the base's value. */
static const char *entry(const struct row *row, size_t column, const struct pair *pair)
{
	for_each(record, &row->sweep->records)
		if (column_of(row->sweep, *record) == column)
			return pair ? change_text(headline_cell(pair, *record)) :
				      scaled_text(value_of(row->sweep, *record) * row->scale);
	return "";
}

/* Returns the width of all but the names. */
static size_t measure_columns(struct block *block, struct pairs pairs)
{
	size_t total = 0;

	for_each(row, &block->rows)
		total = MAX(total, strlen(row->unit) + 1);
	for (size_t i = 0; i < block->columns.n; i++) {
		size_t width = strlen(column_title(block, block->columns.at[i]));

		for_each(row, &block->rows) {
			width = MAX(width, strlen(entry(row, block->columns.at[i], NULL)));
			for_each(pair, &pairs)
				width = MAX(width, strlen(entry(row, block->columns.at[i], *pair)));
		}
		block->widths[i] = width + 1;
		total += width + 1;
	}
	return total;
}

/* Evenly spaced, with the first and the last. */
static struct indices thinned(struct indices all, size_t count)
{
	struct indices kept = { 0 };

	for (size_t i = 0; i < count; i++)
		*push(&kept) = all.at[i * (all.n - 1) / MAX(count - 1, 1)];
	return kept;
}

/* Columns are left out until the rest fit; room that is left then goes between them. */
static void lay_out(struct block *block, struct pairs pairs, size_t longest_name)
{
	const struct indices all = block->columns;
	size_t count = MIN(all.n, MAX_COLUMNS), used;

	do {
		block->columns = thinned(all, count);
		used = measure_columns(block, pairs);
	} while (used + MIN(longest_name, MIN_NAME_WIDTH) > MAIL_WIDTH && --count);
	block->thinned = block->columns.n < all.n;
	block->name_width = MIN(longest_name, MAIL_WIDTH - used);

	const size_t spare = (MAIL_WIDTH - used - block->name_width) / MAX(block->columns.n, 1);

	for (size_t i = 0; i < block->columns.n; i++)
		block->widths[i] += MIN(spare, 2);
}

static void add_line(struct buf *out, const struct block *block, const char *name,
		     struct strings entries, const char *unit)
{
	struct buf line = { 0 };

	buf_printf(&line, "%-*s", (int)block->name_width, name);
	for (size_t i = 0; i < entries.n; i++)
		buf_printf(&line, "%*s", (int)block->widths[i], entries.at[i]);
	add_line_of_columns(out, buf_printf(&line, " %s", unit));
}

static void add_row(struct buf *out, const struct block *block, const struct row *row,
		    const struct pair *pair)
{
	struct strings entries = { 0 };
	const char *name = "";

	for_each_in(each, string_list(row->brief_name, row->name, row->whole_name))
		name = fits_column(*each, block->name_width) ? *each : name;
	add_wrapped(out, "", *name ? "" : row->name);
	for_each(column, &block->columns)
		strings_add(&entries, entry(row, *column, pair));
	add_line(out, block, name, entries, pair ? "" : row->unit);
}

static void add_blocks(struct buf *out, struct blocks blocks, const struct pair *pair)
{
	for_each(block, &blocks) {
		struct strings header = { 0 };

		for_each(column, &block->columns)
			strings_add(&header, column_title(block, *column));
		add_line(out, block, format("%s:", block->rows.at->sweep->axis), header,
			 block->thinned ? "..." : "");
		for_each(row, &block->rows)
			add_row(out, block, row, pair);
	}
}

/* Readers cannot know whether + is good or bad, so the heading says it. */
static const char *meaning_of_plus(struct sweeps sweeps)
{
	struct strings meanings = { 0 };

	for_each(sweep, &sweeps) {
		const char *unit = unit_of(sweep);
		const struct quantity *of = quantity_in(unit);

		strings_add_new(&meanings, direction_of(unit) > 0 ? of->better : worse_words(of));
	}

	const char *text = join(meanings, " and ");

	return meanings.n > 1 ? replace_all(text, "faster", "faster in a rate", "slower",
					    "slower in a time") :
				text;
}

void add_matrix(struct buf *out, struct sweeps sweeps, struct pairs pairs, bool with_values)
{
	const struct blocks blocks = make_blocks(sweeps);
	size_t longest_name = strlen("tasks:");

	for_each(block, &blocks)
		for_each(row, &block->rows)
			longest_name = MAX(longest_name, strlen(row->whole_name));
	for_each(block, &blocks)
		lay_out(block, pairs, MIN(longest_name, MAIL_WIDTH / 2));
	if (with_values) {
		buf_printf(out, "\n");
		add_wrappedf(out, "", "Measured on %s%s:", sweeps.at->data->title,
			     format_if(pairs.n && *pairs.at[0]->host, " at %s", pairs.at[0]->host));
		add_blocks(out, blocks, NULL);
	}
	for_each(pair, &pairs) {
		struct buf rows = { 0 };

		add_blocks(&rows, blocks, *pair);
		buf_printf(out, "\n");
		add_wrappedf(out, "", "Change on %s, in percent (+ is %s%s):", pair_title(*pair),
			     meaning_of_plus(sweeps),
			     strchr(buf_text(&rows), '*') ? "; * is a finding" : "");
		buf_printf(out, "%s", buf_text(&rows));
	}
}
