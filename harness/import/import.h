/* SPDX-License-Identifier: GPL-2.0-only */
/* Files that faultline did not write.  Each format is one file, with a struct import_format. */
#ifndef FAULTLINE_IMPORT_H
#define FAULTLINE_IMPORT_H

#include "harness/model/model.h"

/* csv.c: CSV as people and spreadsheets save it */
#define MAX_COLUMNS 1024

struct csv {
	struct input *input;
	const char *next;
	char separator, decimal; /* decimal is 0 until the file shows it */
	long line, next_line;
	struct strings header;
	int format_column;
	bool cut_short; /* our own file's last row was half written, and is left out */
	size_t count;
	char *fields[MAX_COLUMNS];
	char *row;
};

/* Finds the header: the first row with all these comma-separated names. */
bool csv_open(struct csv *csv, struct input *input, const char *columns);
bool csv_next(struct csv *csv);
int csv_column(const struct csv *csv, const char *name);  /* or -1 */
const char *csv_field(const struct csv *csv, int column); /* "" for column -1 */
#define csv_fail(csv, ...) reject_at((csv)->input->path, (csv)->line, __VA_ARGS__)

/* csv_number.c */
double csv_real(struct csv *csv, int column);  /* NAN if empty */
double csv_whole(struct csv *csv, int column); /* 0 if empty */

/* import.c */
struct import {
	struct dataset *data;
	const char *path, *boot;
	bool one_boot; /* ignore a boot column */
	long line;
};

/* A format is either a table, or certain lines of a program's output. */
struct import_format {
	const char *tool;    /* whose output it is, for messages; may be NULL */
	const char *columns; /* by which a table's header is known */
	void (*read_table)(struct import *in, struct csv *csv);
	size_t state_size;
	bool (*read_line)(struct import *in, void *state, const char *line); /* true: it is ours */
	void (*finish)(struct import *in, void *state);			     /* may be NULL */
};

extern DEFINE_LIST(import_formats, const struct import_format *) import_formats;

void import_input(struct import *in, struct input *input);
void import_file(struct dataset *data, const char *path, const char *boot, bool one_boot);

/* For the formats. */
#define bad_line(in, text, expected) \
	reject_at((in)->path, (in)->line, "cannot read '%.80s' as %s", text, expected)
void import_value(struct import *in, const char *workload, const char *mode, unsigned int tasks,
		  struct metric metric);
#define import_note(in, ...)                \
	strings_add_new(&(in)->data->notes, \
			printable(format("%s: %s", base_name((in)->path), format(__VA_ARGS__))))
bool number_between(const char *line, const char *before, const char *after, double *value);

#endif
