// SPDX-License-Identifier: GPL-2.0-only
/* Rows for scripts: the same named fields as CSV and as JSON. */
#include "harness/words/fields.h"

void add_fields(struct fields *row, const struct field *more, size_t count)
{
	for (size_t i = 0; i < count; i++)
		*push(row) = more[i];
}

struct fields point_fields(const struct point_key *key)
{
	struct fields row = { 0 };

	ADD_FIELDS(&row, TEXT_FIELD("workload", key->workload), TEXT_FIELD("mode", key->mode),
		   NUMBER_FIELD("tasks", key->tasks ? (double)key->tasks : NAN),
		   NUMBER_FIELD("size", key->size ? (double)key->size : NAN),
		   TEXT_FIELD("numa", key->numa), TEXT_FIELD("pin", key->pin),
		   TEXT_FIELD("pages", key->pages), TEXT_FIELD("params", key->params));
	return row;
}

void add_csv_fields(struct buf *out, struct fields row)
{
	for_each(field, &row) {
		if (field->text)
			csv_text(out, field->text);
		else
			csv_number(out, field->number);
	}
}

void add_csv_header(struct buf *out, struct fields row)
{
	for_each(field, &row)
		csv_text(out, field->name);
	csv_end(out);
}

void add_csv_row(struct buf *out, struct fields row)
{
	if (!out->len)
		add_csv_header(out, row);
	add_csv_fields(out, row);
	csv_end(out);
}

const char *json_text(const char *text)
{
	return format("\"%s\"", replace_all(printable(text), "\\", "\\\\", "\"", "\\\""));
}

void add_json_row(struct buf *out, struct fields row)
{
	struct buf members = { 0 };

	for_each(field, &row) {
		const double x = field->number;
		const char *number = isfinite(x) ? format("%.*g", x == floor(x) ? 17 : 8, x) :
						   "null";

		buf_itemf(&members, ", ", "\"%s\": %s", field->name,
			  field->text ? json_text(field->text) : number);
	}
	buf_printf(out, "%s\n{%s}", out->text[out->len - 1] == '[' ? "" : ",", members.text);
}
