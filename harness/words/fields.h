/* SPDX-License-Identifier: GPL-2.0-only */
/* Rows for scripts: the same named fields as CSV and as JSON. */
#ifndef FAULTLINE_FIELDS_H
#define FAULTLINE_FIELDS_H

#include "harness/model/model.h"

struct field {
	const char *name;
	const char *text; /* NULL for a number */
	double number;
};

DEFINE_LIST(fields, struct field);

#define TEXT_FIELD(column, value) ((struct field){ .name = (column), .text = (value) })
#define NUMBER_FIELD(column, value) ((struct field){ .name = (column), .number = (value) })
#define ADD_FIELDS(row, ...)                                   \
	add_fields(row, (const struct field[]){ __VA_ARGS__ }, \
		   sizeof((const struct field[]){ __VA_ARGS__ }) / sizeof(struct field))
void add_fields(struct fields *row, const struct field *more, size_t count);
struct fields point_fields(const struct point_key *key);
void add_csv_fields(struct buf *out, struct fields row); /* without ending the line */
void add_csv_header(struct buf *out, struct fields row);
const char *json_text(const char *text);

typedef void row_writer(struct buf *out, struct fields row);
row_writer add_csv_row;	 /* the first comes with the header */
row_writer add_json_row; /* to an array that has been opened */

#endif
