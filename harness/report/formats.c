// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for scripts: the same fields as CSV and as JSON. */
#include "harness/report/report.h"

struct field {
	const char *name;
	const char *text; /* NULL for a number */
	double number;
};

#define NR_FIELDS 29
#define MAX_PAIR_CAVEATS 1000 /* bytes, in each row */

struct row {
	struct field fields[NR_FIELDS];
};

#define TEXT(column, value) ((struct field){ .name = (column), .text = (value) })
#define NUMBER(column, value) ((struct field){ .name = (column), .number = (value) })

/* Columns are only ever added, at the end. */
static struct row row_of(const struct cell *cell, const char *caveats)
{
	const struct test *test = &cell->test;
	const struct point_key *key = cell->key;
	const struct causes causes = find_causes(cell);

	return (struct row){ {
		TEXT("workload", key->workload),
		TEXT("mode", key->mode),
		NUMBER("tasks", key->tasks ? (double)key->tasks : NAN),
		NUMBER("size", key->size ? (double)key->size : NAN),
		TEXT("numa", key->numa),
		TEXT("pin", key->pin),
		TEXT("pages", key->pages),
		TEXT("params", key->params),
		TEXT("metric", cell->metric),
		TEXT("unit", cell->unit),
		TEXT("base", label_of(cell, 0)),
		TEXT("other", label_of(cell, 1)),
		NUMBER("base_value", side_value(cell, 0)),
		NUMBER("other_value", side_value(cell, 1)),
		NUMBER("change_pct", percent(test->change)),
		NUMBER("ci_low_pct", percent(test->change - test->margin)),
		NUMBER("ci_high_pct", percent(test->change + test->margin)),
		TEXT("verdict", verdict_names[test->verdict]),
		TEXT("provisional", test->provisional ? "yes" : "no"),
		NUMBER("table_low_pct", percent(test->change - test->table_margin)),
		NUMBER("table_high_pct", percent(test->change + test->table_margin)),
		NUMBER("noise_pct", 100 * test->noise),
		NUMBER("base_boots", cell->sides[0].boots),
		NUMBER("other_boots", cell->sides[1].boots),
		NUMBER("boots_needed",
		       test->verdict == UNRESOLVED ? (double)test->boots_needed : NAN),
		TEXT("host", cell->pair->host),
		TEXT("note", cell->mismatch ? mismatch_text(cell) : ""),
		TEXT("cause", join(cause_lines(cell, &causes.counters), "; ")),
		TEXT("caveats", join(string_list(join(point_caveats(cell), "; "), caveats), "; ")),
	} };
}

static void add_cells(struct buf *out, const struct comparison *comparison, const char *separator,
		      const char *(*row_text)(struct row))
{
	struct pool *cell_pool = pool_new(), *pair_pool = pool_new();

	for_each(pair, &comparison->pairs) {
		const char *caveats =
			in_pool(pair_pool,
				shortened(join(pair_caveats(pair, false), "; "), MAX_PAIR_CAVEATS));

		for_each(cell, &pair->cells) {
			buf_printf(out, "%s%s", cell == comparison->cells.at ? "" : separator,
				   in_pool(cell_pool, row_text(row_of(cell, caveats))));
			pool_clear(cell_pool);
		}
		pool_clear(pair_pool);
	}
}

static const char *csv_cell(const struct row row)
{
	struct buf text = { 0 };

	for (const struct field *field = row.fields; field < row.fields + NR_FIELDS; field++) {
		if (field->text)
			csv_text(&text, field->text);
		else
			csv_number(&text, field->number);
	}
	csv_end(&text);
	return text.text;
}

const char *comparison_as_csv(const struct comparison *comparison)
{
	/* The header needs a row, even if there is no cell.  This one has no causes to look up. */
	const struct pair pair = { &(struct dataset){ 0 }, &(struct dataset){ 0 }, .host = "" };
	const struct cell blank = { &pair,
				    &(struct point_key){ 0 },
				    .metric = "",
				    .mismatch = NOT_MEASURED,
				    .test.verdict = SAME,
				    .percentile = true };
	const struct row header = row_of(&blank, "");
	struct buf out = { 0 };

	for (size_t i = 0; i < NR_FIELDS; i++)
		csv_text(&out, header.fields[i].name);
	csv_end(&out);
	add_cells(&out, comparison, "", csv_cell);
	return out.text;
}

static const char *json_text(const char *text)
{
	return format("\"%s\"", replace_all(printable(text), "\\", "\\\\", "\"", "\\\""));
}

static const char *json_cell(const struct row row)
{
	struct buf members = { 0 };

	for (const struct field *field = row.fields; field < row.fields + NR_FIELDS; field++) {
		const double x = field->number;
		const char *number = isfinite(x) ? format("%.*g", x == floor(x) ? 17 : 8, x) :
						   "null";

		buf_itemf(&members, ", ", "\"%s\": %s", field->name,
			  field->text ? json_text(field->text) : number);
	}
	return format("\n{%s}", members.text);
}

const char *comparison_as_json(const struct comparison *comparison)
{
	struct buf out = { 0 }, differences = { 0 }, incidents = { 0 }, caveats = { 0 };

	for_each(pair, &comparison->pairs)
		for_each_in(line, list_differences(pair))
			buf_item(&differences, ", ",
				 json_text(format("%s: %s", pair->other->label, *line)));
	for_each(side, &comparison->sides)
		for_each(incident, &(*side)->incidents)
			buf_item(&incidents, ", ", json_text(incident_text(*side, incident)));
	for_each_in(caveat, all_caveats(comparison))
		buf_item(&caveats, ", ", json_text(*caveat));
	buf_printf(
		&out,
		"{\n\"format\": %d,\n\"differences\": [%s],\n\"incidents\": [%s],\n\"caveats\": [%s],\n\"cells\": [",
		FORMAT_VERSION, buf_text(&differences), buf_text(&incidents), buf_text(&caveats));
	add_cells(&out, comparison, ",", json_cell);
	buf_printf(&out, "\n]\n}\n");
	return out.text;
}
