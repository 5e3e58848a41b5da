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
	char separator, decimal; /* decimal is 0 until the file shows it */
	long line, next_line;
	struct strings header;
	int format_column;
	bool cut_short; /* our own file's last row was half written, and is left out */
	const char *header_line;
	bool outside;	       /* no row has come since a blank line or a prompt */
	struct import *import; /* gets the lines that are no rows; may be NULL */
	size_t count;
	char *fields[MAX_COLUMNS];
	char *row;
};

/* Finds the header: the first row with all these comma-separated names. */
bool csv_open(struct csv *csv, struct input *input, const char *columns);
bool csv_open_any(struct csv *csv, struct input *input); /* the first row that may be one */
bool csv_next(struct csv *csv);
int csv_column(const struct csv *csv, const char *name);  /* or -1 */
const char *csv_field(const struct csv *csv, int column); /* "" for column -1 */
#define csv_fail(csv, ...) reject_at((csv)->input->path, (csv)->line, __VA_ARGS__)

/* csv_number.c */
struct reading csv_real(struct csv *csv, int column);		  /* NAN if empty */
double csv_whole(struct csv *csv, int column);			  /* 0 if empty */
bool read_loose_number(const char *text, struct reading *number); /* "1,234" is whole */

/* paste.c: what a mail or a terminal adds to a text */
DEFINE_LIST(quote_depths, unsigned char); /* of each line */

struct quote_depths clean_paste(struct input *input);
const char *command_after_prompt(const char *line);	   /* NULL if it has no prompt */
void collect_logins(struct map *logins, const char *line); /* its prompt's "user@host" */
bool is_decoration(const char *line);			   /* a rule, a fence or an ellipsis */

/* shell.c: what a command line runs, and what the shell says of it */
#define MAX_COMMAND 1024

bool uses_loop_variable(const char *command, const char *line);
struct strings timed_commands(const char *command); /* in order; none if it does not tell */
struct strings timing_parts(const char *line);	    /* each from its `time` or `perf stat` on */
bool is_bare_command(const char *line); /* that times something, pasted without its prompt */
const char *death_in(const char *line); /* the shell's words for it, a constant; or NULL */

/* context.c: the text between results, which may be all that tells them apart */
struct passage {
	struct strings lines; /* with N for the numbers that differ between repeats */
	bool remark; /* it ends in a line with #, which does not look like root's command */
	bool loops;  /* its command passes a loop's variable on */
};

struct context {
	LIST(struct passage *) passages;
	bool open;	     /* the last passage goes on */
	const char *command; /* after the last prompt; or NULL */
	size_t command_passage;
	struct strings timed; /* what that command times, in turn */
	size_t times;	      /* seen since */
	const char *typed;    /* the last command line whole, also one without a prompt; or NULL */
	struct pool *scratch;
	double limit;	   /* seconds that the program says it will run for; or 0 */
	const char *death; /* the shell's word that the next time is of a program that died */
	long death_line;
};

struct pool *scratch_of(struct context *context); /* cleared, so that a long log stays small */
void add_context(struct context *context, const char *line);
bool is_remark(const char *line); /* it starts with #, but is not root's command */

/* figure_line.c: as metrics that are not judged */
struct metrics figures_in(const char *line);
struct metric unjudged_figure(const char *name, struct reading reading, const char *unit);

/* figures.c */
struct figures {
	struct map names;
	LIST(struct named_figure) named;
	LIST(struct figure_sum) sums;
	bool too_many;
};

void collect_figures(struct import *in, const char *line);	/* of a line that no format takes */
void collect_counter(struct import *in, struct metric counter); /* of the result that comes next */
void give_figures_to_results(struct import *in);

/* import.c */
struct import {
	struct dataset *data;
	const char *path, *boot;
	bool one_boot; /* ignore a boot column */
	long line;
	struct quote_depths depths;
	long first_result; /* its line */
	struct context context;
	struct figures figures;
	LIST(struct result *) results;
	struct map kernels;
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
#define import_note(in, ...) \
	add_note((in)->data, "%s: %s", base_name((in)->path), format(__VA_ARGS__))
void add_other_line(struct import *in, const char *line); /* that is no result */
void check_quoting(struct import *in);			  /* of a line with a result */
struct dataset *side_of_row(struct import *in, const struct csv *csv, int kernel_column);
bool number_between(const char *line, const char *before, const char *after,
		    struct reading *number);
struct reading duration_in(const struct import *in, const char *text); /* which is all of it */

/* unread.c */
_Noreturn void explain_unread(struct csv *csv, struct input *input);

/* results.c: a run of another tool.  Its reader fills in what the output says. */
struct result {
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
	size_t passage;		/* how many came before it */
	size_t command_passage; /* that of the last prompt above it */
	double limit;		/* as in struct context */
	bool watched;		/* it is the time for which perf watched other tasks */
	bool own_command;	/* it is in the passage above, and not merely the last one seen */
	bool named;		/* the output itself has the command */
};

struct result *add_result(struct import *in, const char *tool);
struct result *add_time(struct import *in, struct reading elapsed); /* of any tool that times */
void name_command(struct result *result, const char *command);
void keep_command(struct result *result, const struct result *earlier); /* which may be NULL */
void add_reading(struct result *result, const char *metric, struct reading reading,
		 const char *unit);
void fail_result(struct result *result, const char *why);
long option_in(const char *command, const char *option); /* the number after it, or 0 */
void store_results(struct import *in);

/* fixed.c */
void mark_fixed_durations(struct import *in);

/* names.c */
struct strings name_results(const struct import *in); /* each one's params */

#endif
