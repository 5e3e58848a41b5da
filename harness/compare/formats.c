// SPDX-License-Identifier: GPL-2.0-only
/* A comparison for scripts: the same fields as CSV and as JSON. */
#include <math.h>

#include "harness/compare/compare.h"

struct field {
	const char *name;
	const char *text; /* NULL for a number */
	double number;
};

#define NR_FIELDS 28

struct row {
	struct field fields[NR_FIELDS];
};

#define TEXT(name, value)      \
	{                      \
		name, value, 0 \
	}
#define NUMBER(name, value)       \
	{                         \
		name, NULL, value \
	}

/* Columns are only ever added, at the end. */
static struct row row_of(const struct cell *cell)
{
	const struct judgement *j = &cell->judgement;
	const struct point_key *key = cell->key;
	const struct causes causes = is_finding(cell) || has_evidence(cell) ? find_causes(cell) :
									      (struct causes){ 0 };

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
		TEXT("base", cell->pair->base->label),
		TEXT("other", cell->pair->other->label),
		NUMBER("base_value", side_value(cell, 0)),
		NUMBER("other_value", side_value(cell, 1)),
		NUMBER("change_pct", percent(j->change)),
		NUMBER("ci_low_pct", percent(j->change - j->margin)),
		NUMBER("ci_high_pct", percent(j->change + j->margin)),
		TEXT("verdict", verdict_names[j->verdict]),
		TEXT("provisional", j->provisional ? "yes" : "no"),
		NUMBER("table_low_pct", percent(j->change - j->table_margin)),
		NUMBER("table_high_pct", percent(j->change + j->table_margin)),
		NUMBER("noise_pct", 100 * j->noise),
		NUMBER("base_boots", cell->sides[0].boots),
		NUMBER("other_boots", cell->sides[1].boots),
		NUMBER("boots_needed", j->verdict == UNRESOLVED ? (double)j->boots_needed : NAN),
		TEXT("host", cell->pair->host),
		TEXT("note", cell->note ? cell->note : ""),
		TEXT("cause", join(&causes.counters, "; ")),
	} };
}

const char *comparison_as_csv(const struct comparison *comparison)
{
	const struct dataset nobody = { .label = "" };
	const struct row names =
		row_of(&(struct cell){ .key = &(struct point_key){ 0 },
				       .pair = &(struct pair){ .base = &nobody, .other = &nobody },
				       .judgement.verdict = SAME });
	struct buf out = { 0 };

	for (size_t i = 0; i < NR_FIELDS; i++)
		csv_text(&out, names.fields[i].name);
	csv_end(&out);
	for_each(cell, &comparison->cells) {
		void *mark = memory_mark();
		const struct row row = row_of(cell);

		for (const struct field *field = row.fields; field < row.fields + NR_FIELDS;
		     field++) {
			if (field->text)
				csv_text(&out, field->text);
			else
				csv_number(&out, field->number);
		}
		csv_end(&out);
		memory_release(mark);
	}
	return out.text;
}

static const char *json_text(const char *text)
{
	return format("\"%s\"",
		      replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\""));
}

static const char *json_cell(const struct cell *cell)
{
	const struct row row = row_of(cell);
	struct buf members = { 0 };

	for (const struct field *field = row.fields; field < row.fields + NR_FIELDS; field++) {
		const char *value = field->text ?
					    json_text(field->text) :
				    isfinite(field->number) ?
					    format("%.*g",
						   field->number == floor(field->number) ? 17 : 8,
						   field->number) :
					    "null";

		buf_item(&members, ", ", format("\"%s\": %s", field->name, value));
	}
	return members.text;
}

const char *comparison_as_json(const struct comparison *comparison)
{
	struct buf out = { 0 }, differences = { 0 }, incidents = { 0 };

	for_each(pair, &comparison->pairs)
		for_each(difference, &pair->differences)
			buf_item(&differences, ", ",
				 json_text(format("%s: %s", pair->other->label, *difference)));
	for_each(side, &comparison->sides)
		for_each(incident, &(*side)->incidents)
			buf_item(&incidents, ", ", json_text(incident_text(*side, incident)));
	buf_printf(&out,
		   "{\n\"format\": %d,\n\"differences\": [%s],\n\"incidents\": [%s],\n\"cells\": [",
		   FORMAT_VERSION, buf_text(&differences), buf_text(&incidents));
	for_each(cell, &comparison->cells) {
		void *mark = memory_mark();

		buf_printf(&out, "%s\n{%s}", cell == comparison->cells.at ? "" : ",",
			   json_cell(cell));
		memory_release(mark);
	}
	buf_printf(&out, "\n]\n}\n");
	return out.text;
}
