/* SPDX-License-Identifier: GPL-2.0-only */
/* A result as text, for the terminal and the mail, and as rows for scripts. */
#ifndef FAULTLINE_PRINT_H
#define FAULTLINE_PRINT_H

#include "harness/result/result.h"
#include "harness/words/fields.h"

enum length { BRIEF, IN_FULL }; /* BRIEF: of a large table, only the findings */

/* A value of --format.  Each is a file that walks a result, and adds itself with REGISTER(). */
struct output_format {
	const char *name;
	const char *(*result)(const struct result *result, enum length length);
	const char *(*timeline)(const struct timeline *timeline);
	bool for_scripts; /* the caveats then go to standard error */
};

/* formats.c.  Without a name, the format is the first. */
extern DEFINE_LIST(output_formats, const struct output_format *) output_formats;
void print_result(const struct result *result, const char *name, enum length length);
void print_timeline(const struct timeline *timeline, const char *name);
void say_all(struct strings lines); /* on standard error */

/* scripts.c */
const char *result_as_csv(const struct result *result, enum length length);
const char *timeline_as_csv(const struct timeline *timeline);

/* terminal.c */
const char *result_as_text(const struct result *result, enum length length);
void add_sides(struct buf *out, const struct pair *pair);
void add_warnings(struct buf *out, struct notes notes); /* those to read before a table */
void add_rerun(struct buf *out, const struct rerun *rerun, const char *program);

/* findings.c */
#define SUSPECTS_HEADING "Suspects, which noise could still explain"
const char *failure_line(const struct cell *cell);
const char *finding_line(const struct finding *finding);
void add_suspect(struct buf *out, const struct finding *suspect, const char *where);
void add_conclusions(struct buf *out, const struct result *result);

/* table.c, brief.c, matrix.c and one_kernel.c */
void add_table(struct buf *out, const struct pair *pair);
void add_brief_table(struct buf *out, struct cells cells, size_t findings);
void add_matrix(struct buf *out, struct sweeps sweeps, struct pairs pairs, bool with_values);
void add_values(struct buf *out, const struct dataset *data);

/* explain.c */
const char *explanation_as_text(const struct comparison *comparison, struct cells cells, bool all);
const char *explanation_for_scripts(struct cells cells, bool json);

/* paths.c */
void add_path_tree(struct buf *out, const struct cell *cell, const struct tree_node *root);
const char *explanation_as_folded(struct cells cells); /* "" if none has call paths */

/* series.c, history.c and checklist.c */
void add_series(struct buf *out, const struct result *result);
const char *timeline_as_text(const struct timeline *timeline);
void print_checklist(const struct plan *plan, const struct checks *checks);

#endif
