/* SPDX-License-Identifier: GPL-2.0-only */
/* Writing and reading our own files, which docs/files.md describes. */
#ifndef FAULTLINE_STORE_H
#define FAULTLINE_STORE_H

#include "harness/model/conditions.h"
#include "harness/model/model.h"

/* reader.c: accepts what we write, and guesses at nothing.  Fields are taken in their order. */
enum stored_file {
	SAMPLES_FILE,
	TRIALS_FILE,
	BOOT_FILE,
	PLAN_FILE,
	PATHS_FILE,
	ADDRESSES_FILE, /* until they have been turned into the next two */
	LINES_FILE,
	SOURCE_FILE,
	CODE_FILE,
	KERNEL_LOG_FILE,
	OUTPUT_FILE,
	FUNCTIONS_FILE,
	NR_STORED_FILES
};

struct reader {
	struct input input;
	const char *next;
	long line;
	struct strings header;
	struct buf row; /* its fields, each with a NUL after it */
	const char *field;
	size_t column, last; /* last: the offset of the last field */
	bool cut_short;	     /* the last row was half written, and is left out */
};

#define reader_fail(reader, ...) reject_at((reader)->input.path, (reader)->line, __VA_ARGS__)

const char *stored_path(const char *folder, enum stored_file file);
const char *stored_header(enum stored_file file);
bool reader_try(struct reader *reader, struct input input, enum stored_file file); /* is it ours? */
struct reader reader_for(struct input input, enum stored_file file);		   /* or die */
struct reader open_stored(const char *folder, enum stored_file file); /* no rows if it is absent */
bool next_row(struct reader *reader); /* closes the input after the last */
bool skip_repeated(struct reader *reader, size_t columns, struct buf *last);
const char *take_text(struct reader *reader);
double take_number(struct reader *reader, double min, double max);
size_t take_count(struct reader *reader, size_t max);

/* rows.c: each file's rows, both ways */
struct stored_trial {
	const char *boot;
	struct point_key key;
	unsigned int rep;
	const char *pass, *version;
	enum trial_status status;
	const char *reason, *pages, *kernel_error; /* "" if there is none */
	bool pages_as_asked;
};

void put_key(struct buf *row, const struct point_key *key);
struct point_key take_key(struct reader *reader);
void end_row(struct buf *row);
const char *trial_row(struct stored_trial trial);
struct stored_trial take_row_start(struct reader *reader); /* the boot, the key and the repeat */
struct stored_trial take_trial(struct reader *reader);
const char *sample_rows(const struct stored_trial *trial, const struct metrics *metrics);
const char *tree_row(const struct stored_trial *trial, const char *tree);
const char *take_tree(struct reader *reader, struct tree *tree); /* returns its text */
const char *source_row(const char *frame, struct source source);
struct source take_source(struct reader *reader); /* after the frame */
const char *fact_rows(const struct facts *facts);
struct facts read_facts(const char *folder); /* none if it has no boot.csv */

/* old_facts.c */
void add_stored_fact(struct facts *facts, const char *key, const char *value); /* of boot.csv */
struct facts with_implied_facts(struct facts boot); /* what held before it was recorded */

/* plan_file.c */
const char *plan_rows(const struct plan *plan);
const char *plan_text(const struct plan *plan);
struct plan parse_plan(struct input input);
struct strings timed_points(const char *folder); /* the ids of those that a boot was to run */
struct plan replay_or_keep_plan(const struct request *request, struct plan made,
				const char *results, bool fresh, bool save);

/* folder.c: one boot's folder */
void store_append(const char *folder, enum stored_file file, const char *text);
void store_trial(const char *folder, const char *samples, const char *trial);
void store_repair(const char *folder);
void store_config(const char *folder, const char *config);
const char *stored_config(const struct dataset *data);	     /* or NULL */
int store_console(const char *folder);			     /* an empty log, open for writing */
void store_more_console(const char *folder, struct buf log); /* of a further guest */
void store_emulator_crash(const char *folder, unsigned int number); /* keeps the console aside */
void store_discard(const char *folder);				    /* its rows */
bool is_boot_folder(const char *folder);

/* kept.c.  Points go by their ids. */
bool is_kept(const char *kept, const char *id);
void keep_trials(const char *boot, const char *kept, const struct facts *machine);
void restore_trials(const char *kept, struct strings ids, const char *boot);

/* labels.c */
struct strings boot_folders(const char *label_folder);
bool has_results(const char *boot_folder);
struct map points_with_trials(const char *boot_folder); /* their ids */
double first_run_of(const char *label_folder);		/* when it began */
/* The `max` labels that were measured last, in the order of their first runs. */
struct strings label_folders(const char *results_folder, size_t max);

/* series.c.  A line is a commit's hash and its subject.  The base comes first. */
void store_series(const char *results, struct strings lines);
struct strings stored_series(const char *results); /* none if it has no list */
void store_neighbours(const char *boot_folder, const struct facts *now);

/* boots.c: only different boots of one kernel are replicates */
struct stored_boot {
	const char *folder, *name; /* two runs in one boot have one name */
	struct facts facts;
};

DEFINE_LIST(stored_boots, struct stored_boot);

struct stored_boots distinct_boots(struct dataset *data,
				   struct strings folders); /* notes the rest */
void refuse_unlike_files(const struct dataset *data);

/* copies.c: `files` has the number of each boot's file, or 0 for a boot that has an id */
void drop_copied_boots(struct dataset *data, struct indices files);

/* unfinished.c: of a boot's folder */
bool is_unfinished(const char *folder);
bool is_cut_boot(const char *folder);
void find_undone_points(struct dataset *data, struct stored_boots boots);

/* shared_cpus.c: a guest that had more CPUs than its host */
const char *cpu_shortage(const struct facts *facts); /* in words; or NULL */
bool host_explains_hang(const struct stored_trial *trial, const struct facts *facts);
/* Both turn such a trial into one that failed, with no kernel error.  The second notes it. */
struct stored_trial excuse_hang(struct stored_trial trial, const struct facts *facts);
struct stored_trial allow_for_shared_cpus(struct dataset *data, size_t boot,
					  struct stored_trial trial);
void note_shared_cpus(struct dataset *data, const struct facts *facts);

/* load.c.  Files that are not ours go to `import`. */
typedef void importer(struct dataset *data, const char *path, const char *boot, bool one_boot);
struct dataset *load_dataset(const char *path, importer *import);

#endif
