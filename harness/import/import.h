/* SPDX-License-Identifier: GPL-2.0-only */
/* Files that faultline did not write.  Each format is one file, with a struct import_format. */
#ifndef FAULTLINE_IMPORT_H
#define FAULTLINE_IMPORT_H

#include "harness/model/model.h"

/* csv.c: CSV as people and spreadsheets save it */
#define MAX_COLUMNS 1024

struct import;

struct csv {
	struct input *input;
	const char *next;
	char separator;
	char decimal; /* the decimal mark; 0 until the file shows it */
	long line, next_line;
	struct strings header;
	int format_column;
	bool cut_short; /* our own file's last row was half written, and is left out */
	const char *header_line;
	bool between_tables;   /* no row has come since a blank line or a prompt */
	struct import *import; /* gets the lines that are not rows; may be NULL */
	size_t count;
	char *fields[MAX_COLUMNS];
	char *row;
};

/* Finds the header: the first row with all these comma-separated names. */
bool csv_open(struct csv *csv, struct input *input, const char *columns);
/* takes any row that looks like a header */
bool csv_open_any(struct csv *csv, struct input *input);
bool csv_next(struct csv *csv);
int csv_column(const struct csv *csv, const char *name);  /* or -1 */
const char *csv_field(const struct csv *csv, int column); /* "" for column -1 */
#define csv_fail(csv, ...) reject_at((csv)->input->path, (csv)->line, __VA_ARGS__)

/* csv_number.c */
struct reading csv_real(struct csv *csv, int column);		  /* NAN if empty */
double csv_whole(struct csv *csv, int column);			  /* 0 if empty */
bool read_loose_number(const char *text, struct reading *number); /* false if it is none */

/* paste.c: what a mail or a terminal adds to a text */
DEFINE_LIST(quote_depths, unsigned char); /* of each line */

struct quote_depths clean_paste(struct input *input);
const char *command_after_prompt(const char *line);	   /* NULL if it has no prompt */
void collect_logins(struct map *logins, const char *line); /* its prompt's "user@host" */
bool is_decoration(const char *line);			   /* a rule, a fence or an ellipsis */

/* shell.c: what a command line runs, and what the shell says of it */
#define MAX_COMMAND 1024

bool uses_loop_variable(const char *command, const char *line);
struct strings timed_commands(const char *command); /* in order; none if they cannot be told */
struct strings timing_parts(const char *line);	    /* the commands with `time` or `perf stat` */
bool is_bare_command(const char *line); /* a timing command, pasted without its prompt */
const char *death_in(const char *line); /* such as "Killed", if a program died; or NULL */

/* context.c: the text between results, which may be all that tells them apart */
struct passage {
	struct strings lines; /* with N for the numbers that differ between repeats */
	bool remark;	      /* its last line is a comment */
	bool loops;	      /* its command is a loop that uses its variable */
};

struct context {
	LIST(struct passage *) passages;
	bool open;		/* no result has come since the last passage began */
	const char *command;	/* after the last prompt; or NULL */
	size_t command_passage; /* the number of the passage that has it, from 1 */
	struct strings timed;	/* what that command times, in order */
	size_t times_seen;	/* since that command */
	const char *typed;	/* the last command line as it was typed; or NULL */
	struct pool *scratch;
	double limit;	   /* seconds that the program says it will run for; or 0 */
	const char *death; /* from death_in(), if the program that is being timed died */
	long death_line;
};

struct pool *scratch_of(struct context *context); /* an empty pool, for one line's work */
void add_context(struct context *context, const char *line);
bool is_remark(const char *line); /* it starts with #, but is not root's command */

/* figure_line.c: a line's figures, as metrics that are not judged */
struct metrics figures_in(const char *line);
struct metric printed_figure(const char *name, struct reading reading, const char *unit);

/* figures.c */
struct figures {
	struct map names;
	LIST(struct named_figure) named;
	LIST(struct figure_sum) sums;
	bool too_many;
};

void collect_figures(struct import *in, const char *line); /* for a line that no format takes */
void collect_counter(struct import *in, struct metric counter); /* it belongs to the next result */
void give_figures_to_results(struct import *in);

/* import.c */
struct import {
	struct dataset *data;
	const char *path, *boot;
	bool one_boot;	    /* ignore a boot column */
	bool has_no_result; /* of any tool, as a first reading showed */
	long line;
	struct quote_depths depths;
	long first_result_line;
	struct context context;
	struct figures figures;
	LIST(struct tool_result *) results;
	struct map kernels;
};

/* A format is either a table, or certain lines of a program's output. */
struct import_format {
	const char *tool;    /* the tool's name, for messages; may be NULL */
	const char *columns; /* a table is in this format if its header has all of these */
	void (*read_table)(struct import *in, struct csv *csv);
	size_t state_size;
	/* false if not its line */
	bool (*read_line)(struct import *in, void *state, const char *line);
	void (*finish)(struct import *in, void *state); /* may be NULL */
};

extern DEFINE_LIST(import_formats, const struct import_format *) import_formats;

void import_input(struct import *in, struct input *input);
void import_file(struct dataset *data, const char *path, const char *boot, bool one_boot);

/* For the formats. */
#define bad_line(in, text, expected) \
	reject_at((in)->path, (in)->line, "cannot read '%.80s' as %s", text, expected)
#define import_note(in, ...) \
	add_note((in)->data, "%s: %s", base_name((in)->path), format(__VA_ARGS__))
void add_other_line(struct import *in, const char *line); /* one that holds no result */
void check_quoting(struct import *in);			  /* call it for each result */
struct dataset *side_of_row(struct import *in, const struct csv *csv, int kernel_column);
bool number_between(const char *line, const char *before, const char *after,
		    struct reading *number);
struct reading duration_in(const struct import *in, const char *text); /* or rejects the file */

/* unread.c */
_Noreturn void explain_unread(struct csv *csv, struct input *input);

/* results.c: a run of another tool.  Its reader fills in what the output says. */
struct tool_result {
	struct dataset *data;
	const char *tool;
	struct point_key key;
	const char *command;	/* NULL if it is not known */
	const char *typed;	/* as in struct context */
	struct metrics metrics; /* the headline first */
	struct task_bounds task_bounds;
	enum trial_status status;
	const char *failure;
	long line;
	size_t passage;		/* the number of the passage above it, from 1 */
	size_t command_passage; /* as in struct context */
	double limit;		/* as in struct context */
	bool watched;		/* perf stat watched other tasks, and not a program of its own */
	bool own_command;	/* its command stands right above it */
	bool named; /* its command is known for sure, and is not just the last one seen */
};

struct tool_result *add_result(struct import *in, const char *tool);
struct tool_result *add_time(struct import *in,
			     struct reading elapsed); /* for `time` and perf stat */
void name_command(struct tool_result *result, const char *command);
void keep_command(struct tool_result *result,
		  const struct tool_result *earlier); /* which may be NULL */
void add_reading(struct tool_result *result, const char *metric, struct reading reading,
		 const char *unit);
void fail_result(struct tool_result *result, const char *why);
long option_in(const char *command, const char *option); /* the number after it, or 0 */
void store_results(struct import *in);

/* fixed.c */
void mark_fixed_durations(struct import *in);

/* names.c */
struct strings name_results(const struct import *in); /* each one's params */

#endif
