// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for scripts: the same fields as CSV and as JSON. */
#include "harness/report/report.h"

#define MAX_PAIR_CAVEATS 1000 /* bytes, in each row */

/* Columns are only ever added, at the end. */
static struct fields row_of(const struct cell *cell, const char *caveats)
{
	const struct test *test = &cell->test;
	const struct causes causes = find_causes(cell);
	struct strings why = cause_lines(cell, &causes.parts);
	struct fields row = point_fields(cell->key);

	push_all(&why, cause_lines(cell, &causes.counters));
	ADD_FIELDS(&row, TEXT_FIELD("metric", cell->metric), TEXT_FIELD("unit", cell->unit),
		   TEXT_FIELD("base", label_of(cell, 0)), TEXT_FIELD("other", label_of(cell, 1)),
		   NUMBER_FIELD("base_value", side_value(cell, 0)),
		   NUMBER_FIELD("other_value", side_value(cell, 1)),
		   NUMBER_FIELD("change_pct", percent(test->change)),
		   NUMBER_FIELD("ci_low_pct", percent(test->change - test->margin)),
		   NUMBER_FIELD("ci_high_pct", percent(test->change + test->margin)),
		   TEXT_FIELD("verdict", verdict_names[test->verdict]),
		   TEXT_FIELD("provisional", test->provisional ? "yes" : "no"),
		   NUMBER_FIELD("table_low_pct", percent(test->change - test->table_margin)),
		   NUMBER_FIELD("table_high_pct", percent(test->change + test->table_margin)),
		   NUMBER_FIELD("noise_pct", 100 * test->noise),
		   NUMBER_FIELD("base_boots", cell->sides[0].boots),
		   NUMBER_FIELD("other_boots", cell->sides[1].boots),
		   NUMBER_FIELD("boots_needed",
				test->verdict == UNRESOLVED ? (double)test->boots_needed : NAN),
		   TEXT_FIELD("host", cell->pair->host),
		   TEXT_FIELD("note", cell->mismatch ? mismatch_text(cell) : ""),
		   TEXT_FIELD("cause", join(why, "; ")),
		   TEXT_FIELD("caveats",
			      join(string_list(join(point_caveats(cell), "; "), caveats), "; ")),
		   TEXT_FIELD("suspect", is_suspect(cell) ? "yes" : "no"),
		   NUMBER_FIELD("machine_speed_pct", percent(machine_drift(cell->pair))),
		   TEXT_FIELD("pages_obtained", replace_all(pages_text(cell), " pages", "")));
	return row;
}

static void add_cells(struct buf *out, const struct comparison *comparison, const char *separator,
		      const char *(*row_text)(struct fields))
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

const char *comparison_as_csv(const struct comparison *comparison)
{
	/* The header needs a row, even if there is no cell.  This one has no causes to look up. */
	const struct pair pair = { &(struct dataset){ 0 }, &(struct dataset){ 0 }, .host = "" };
	const struct cell blank = { &pair,
				    &(struct point_key){ 0 },
				    .metric = "",
				    .unit = "",
				    .mismatch = NOT_MEASURED,
				    .test.verdict = SAME,
				    .percentile = true };
	struct buf out = { 0 };

	buf_printf(&out, "%s", csv_header(row_of(&blank, "")));
	add_cells(&out, comparison, "", csv_row);
	return out.text;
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
	add_cells(&out, comparison, ",", json_row);
	buf_printf(&out, "\n]\n}\n");
	return out.text;
}
