/* SPDX-License-Identifier: GPL-2.0-only */
/* What moved with a change, in words. */
#ifndef FAULTLINE_CAUSES_H
#define FAULTLINE_CAUSES_H

#include "harness/stats/evidence.h"
#include "harness/words/words.h"

/* evidence.c */
const char *plain_name(const char *metric);
const char *place_name(enum metric_kind kind, const char *metric); /* without the kind's prefix */
const char *operation_name(const struct cell *cell);
const char *amount_of(const struct evidence *row, double value); /* in that row's unit */
const char *signed_amount(const struct evidence *row, double change);
const char *part_in_short(const struct evidence *part); /* "70% in copy_pte" */
const char *evidence_in_words(const struct evidence *row);

/* paths.c */
const char *frame_name(const char *name);
const char *share_in_words(double share); /* "all", "nearly all", "70%" */
const char *path_of(const struct tree_node *node, size_t frames,
		    const char *separator); /* its last */
const char *source_line_name(const struct cell *cell, const struct tree_node *line);
const char *culprit_in_short(const struct culprit *culprit); /* "70% under copy_page_range" */
const char *culprit_in_words(const struct evidence *row);    /* with the whole, and why */
struct strings culprit_lines(const struct evidence *row);    /* then its path and source lines */

const char *how_to_get_lines(const struct cell *cell); /* or "" */

/* causes.c */
struct strings missing_lines(const struct cell *cell); /* the passes that did not run, and why */
struct strings evidence_caveats(const struct cell *cell);
void add_causes(struct buf *out, const struct cell *cell); /* all */
struct strings leading_causes(const struct cell *cell);	   /* two or three; none for NULL */
struct strings causes_in_brief(const struct cell *cell);   /* one or two */
const char *cause_in_short(const struct cell *cell);
const char *cause_for_scripts(const struct cell *cell);
const char *main_cause_name(const struct cell *cell);

/* memory.c */
const char *memory_part_in_words(const struct evidence *row);
struct strings memory_caveats(const struct cell *cell);

/* sharing.c.  A line is named as in its metric. */
const char *line_title(const char *line); /* "the line of mmap_lock" */
struct strings sharing_lines(const struct dataset *data, const struct record *record,
			     const char *line, size_t max_ends);
void add_ends(struct buf *out, const char *indent, const struct dataset *data,
	      const struct record *record, const char *line);
void add_shared_lines(struct buf *out, const struct dataset *data, const struct record *record);

#endif
