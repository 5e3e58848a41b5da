/* SPDX-License-Identifier: GPL-2.0-only */
/* Result files: writing ours, and reading anyone's.  docs/files.md describes them. */
#ifndef FAULTLINE_RESULTS_H
#define FAULTLINE_RESULTS_H

#include "util/util.h"

#define FORMAT_VERSION 1
#define FORMAT_COLUMN "faultline_format"
#define POINT_COLUMNS "workload,mode,tasks,size,numa,pin,pages,params"

/* csv_write.c: a row grows field by field */
void csv_text(struct buf *row, const char *text);
void csv_number(struct buf *row, double value); /* NAN is an empty field */
void csv_end(struct buf *row);
void csv_end_versioned(struct buf *row);

/* input.c: a file's bytes, as UTF-8 */
#define MAX_FILE_BYTES (8 * GIB)
#define MAX_STREAM_BYTES GIB

struct input {
	const char *path, *text, *end;
	void *mapping;
	size_t mapped, released;
};

struct input open_input(const char *path);
struct input input_from(const char *path, const char *bytes, size_t len);
void release_input_before(struct input *input, const char *position);
void close_input(struct input *input);

/* csv_read.c */
#define MAX_COLUMNS 1024
#define MAX_ROW_BYTES (256 * KIB)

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
const char *csv_get(const struct csv *csv, const char *name);
_Noreturn void csv_fail(const struct csv *csv, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* number.c */
double csv_real(struct csv *csv, int column);  /* NAN if empty */
double csv_whole(struct csv *csv, int column); /* 0 if empty */
int direction_of(const char *unit);	       /* +1: higher is better; -1: lower is; 0: neither */

/* store.c: one boot's folder */
enum stored_file { SAMPLES_FILE, TRIALS_FILE, BOOT_FILE, PLAN_FILE, KERNEL_LOG_FILE };

const char *stored_header(enum stored_file file);
void store_append(const char *folder, enum stored_file file, const char *text);
void store_trial(const char *folder, const char *samples, const char *trial);
void store_repair(const char *folder);
void store_emulator_crash(const char *folder, unsigned int number); /* drops all but its console */
unsigned int count_emulator_crashes(const char *folder);
const char *facts_as_rows(const struct facts *facts);
struct facts read_facts(const char *folder); /* none if it has no boot.csv */
bool is_boot_folder(const char *folder);

/* point.c */
struct point_key {
	const char *workload, *mode, *numa, *pin, *pages, *params;
	unsigned int tasks; /* 0: not given */
	size_t size;
};

const char *key_field(const struct point_key *key, const char *name);
const char *line_key(const struct point_key *key, const char *axis); /* all but that axis */
struct strings settings_of(const struct point_key *key); /* "thread", "size=4K"; not its tasks */

/* dataset.c: all that one kernel measured */
struct value {
	double value;
	size_t boot;
};

struct series {
	const char *metric, *unit;
	LIST(struct value) values;
};

struct record {
	struct point_key key;
	LIST(size_t) series;
	struct strings versions, pages_obtained;
	const char *wrong_pages;	      /* what was asked for and not obtained */
	const char *remark;		      /* on a trial that was ok */
	const char *trouble, *trouble_status; /* of a trial that gave no value */
	struct strings unexplained;	      /* why a pass that looks for causes did not run */
	unsigned int passed;		      /* trials that were ok */
};

struct boot {
	const char *name, *folder;
	struct facts facts;
};

struct incident {
	size_t record, boot;
	const char *what;
	bool ended_trial; /* unlike a warning */
};

struct dataset {
	const char *label, *path;
	LIST(struct boot) boots;
	LIST(struct record) records;
	LIST(struct series) series;
	LIST(struct incident) incidents; /* the kernel misbehaved */
	struct strings notes;
	size_t failed_trials;
	LIST(struct strings) common_settings; /* of all the points of each workload */
	struct map boot_names, workload_names, record_keys, series_keys;
	struct buf scratch;
};

struct datasets {
	struct dataset **at;
	size_t n;
};

size_t add_boot(struct dataset *data, const char *name);
size_t add_record(struct dataset *data, const struct point_key *key);
bool add_value(struct dataset *data, size_t record, size_t boot, const char *metric, double value,
	       const char *unit); /* false: the unit does not fit the earlier ones */
const struct record *matching_record(const struct dataset *data, const struct dataset *from,
				     size_t record);
const struct series *find_series(const struct dataset *data, const struct record *record,
				 const char *metric);
struct strings common_settings(const struct dataset *data, const struct point_key *key);
const char *dataset_fact(const struct dataset *data, const char *key); /* of its first boot */
const char *host_of(const struct dataset *data);
bool is_headline(const char *metric);

/* load.c */
void load_input(struct dataset *data, struct input *input, const char *boot);
struct dataset *load_dataset(const char *path);
/* folders.c */
struct strings boot_folders(const char *label_folder);
/* The `most` labels that were measured last, in the order of their first runs. */
struct strings label_folders(const char *results_folder, size_t most);

/* import.c: other tools' output.  False if the input is none of theirs. */
bool import_foreign(struct dataset *data, struct input *input, const char *boot);

#endif
