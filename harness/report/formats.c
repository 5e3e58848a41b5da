// SPDX-License-Identifier: GPL-2.0-only
/* A comparison or a history for scripts: the same fields as CSV and as JSON. */
#include "harness/report/report.h"

#define MAX_PAIR_CAVEATS 1000 /* bytes, in each row */

/* Columns are only ever added, at the end. */
static struct fields row_of(const struct cell *cell, const char *note, const char *caveats)
{
	const struct test *test = &cell->test;
	struct fields row = point_fields(cell->key);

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
		   TEXT_FIELD("host", cell->pair->host), TEXT_FIELD("note", note),
		   TEXT_FIELD("cause", cause_for_scripts(cell)),
		   TEXT_FIELD("caveats",
			      join(string_list(join(point_caveats(cell), "; "), caveats), "; ")),
		   TEXT_FIELD("suspect", is_suspect(cell) ? "yes" : "no"),
		   NUMBER_FIELD("machine_speed_pct", percent(machine_drift(cell->pair))),
		   TEXT_FIELD("pages_obtained", replace_all(pages_text(cell), " pages", "")));
	return row;
}

static const char *caveats_of(const struct pair *pair)
{
	return shortened(join(pair_caveats(pair, false), "; "), MAX_PAIR_CAVEATS);
}

static void add_cells(struct buf *out, const struct comparison *comparison, row_writer *add)
{
	struct pool *pool = pool_new();

	for_each(pair, &comparison->pairs) {
		const char *caveats = caveats_of(pair);

		for_each(cell, &pair->cells) {
			in_pool(pool,
				add(out, row_of(cell, cell->mismatch ? mismatch_text(cell) : "",
						caveats)));
			pool_clear(pool);
		}
	}
}

/* The header needs a row, even if there is no cell.  This one has no causes to look up. */
static void add_header(struct buf *out)
{
	const struct pair pair = { new_dataset(), new_dataset(), .host = "" };
	const struct cell blank = { &pair,
				    &(struct point_key){ 0 },
				    .metric = "",
				    .unit = "",
				    .quantity = quantity_in(""),
				    .mismatch = NOT_MEASURED,
				    .test.verdict = SAME,
				    .percentile = true };

	add_csv_header(out, row_of(&blank, "", ""));
}

const char *comparison_as_csv(const struct comparison *comparison)
{
	struct buf out = { 0 };

	add_header(&out);
	add_cells(&out, comparison, add_csv_row);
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
	add_cells(&out, comparison, add_json_row);
	buf_printf(&out, "\n]\n}\n");
	return out.text;
}

static void add_steps(struct buf *out, const struct history *history, row_writer *add)
{
	struct pool *pool = pool_new();
	struct facts caveats = { 0 }; /* reading two configs for every step would be slow */

	for_each(step, &history->steps) {
		const char *kernels = format("%zu %zu", step->from, step->to);

		if (!*fact(&caveats, kernels))
			add_fact(&caveats, kernels,
				 format(" %s", in_pool(pool, caveats_of(step->cell.pair))));
		in_pool(pool, add(out, row_of(&step->cell, step_remarks(history, step),
					      fact(&caveats, kernels) + 1)));
		pool_clear(pool);
	}
}

const char *history_as_csv(const struct history *history)
{
	struct buf out = { 0 };

	add_header(&out);
	add_steps(&out, history, add_csv_row);
	return out.text;
}

static struct fields value_row(const struct history *history, const struct history_line *line,
			       size_t kernel)
{
	const struct range *value = &line->values[kernel];
	struct fields row = point_fields(line->key);

	ADD_FIELDS(&row, TEXT_FIELD("metric", line->metric), TEXT_FIELD("unit", line->unit),
		   TEXT_FIELD("kernel", history->sides.at[kernel]->label),
		   NUMBER_FIELD("value", value->mean), NUMBER_FIELD("lowest_boot", value->min),
		   NUMBER_FIELD("highest_boot", value->max));
	return row;
}

const char *history_as_json(const struct history *history)
{
	struct buf out = { 0 }, kernels = { 0 }, caveats = { 0 }, values = { 0 };

	for_each(side, &history->sides)
		buf_item(&kernels, ", ", json_text((*side)->label));
	for_each_in(caveat, history_caveats(history))
		buf_item(&caveats, ", ", json_text(*caveat));
	buf_printf(&values, "[");
	for_each(line, &history->lines)
		for (size_t kernel = 0; kernel < history->sides.n; kernel++)
			with_temporaries(add_json_row(&values, value_row(history, line, kernel)));
	buf_printf(&out, "{\n\"format\": %d,\n\"kernels\": [%s],\n\"caveats\": [%s],\n\"steps\": [",
		   FORMAT_VERSION, buf_text(&kernels), buf_text(&caveats));
	add_steps(&out, history, add_json_row);
	return buf_printf(&out, "\n],\n\"values\": %s\n]\n}\n", values.text);
}
