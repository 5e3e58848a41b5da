/* SPDX-License-Identifier: GPL-2.0-only */
/* How values, points, kernels and changes are put in words, the same in every form of output. */
#ifndef FAULTLINE_WORDS_H
#define FAULTLINE_WORDS_H

#include "harness/stats/stats.h"

/* lines.c */
#define MAIL_WIDTH 78

void add_wrapped(struct buf *out, const char *first_prefix, const char *text); /* to MAIL_WIDTH */
void add_items(struct buf *out, const char *prefix, struct strings items);
void add_paragraph(struct buf *out, const char *text); /* after an empty line, unless it is "" */
void add_pasteable(struct buf *out, const char *prefix, const char *command_line);
void add_line_of_columns(struct buf *out, const char *line); /* without spaces at its end */
bool fits_column(const char *text, size_t width);
size_t count_lines(const char *text);
const char *first_few(struct strings items, size_t max,
		      const char *separator); /* "a, b and 3 more" */
#define add_wrappedf(out, prefix, ...) add_wrapped(out, prefix, format(__VA_ARGS__))

/* numbers.c */
const char *three_digits(double value); /* 0.46, 1230 */
const char *figure(double value);	/* 0.46, 1.23M */
const char *quantity(double value, const char *unit);
const char *unit_title(const char *metric, const char *unit); /* above values from quantity() */
#define which_is_better(unit) (direction_of(unit) > 0 ? "higher is better" : "lower is better")

/* points.c */
const char *workload_name(const struct point_key *key);
struct strings distinct_settings(const struct dataset *data, const struct point_key *key);
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except);
const char *pages_obtained(const struct record *record); /* "2M THP pages"; or "" */
const char *pages_text(const struct cell *cell);	 /* the same, of both sides */
const char *name_with_tasks(const struct dataset *data, const struct point_key *key);
const char *full_point_name(const struct point_key *key); /* whatever else was measured */
const char *metric_name(const char *metric);
const char *cell_name(const struct cell *cell);
const char *sweep_title(const struct sweep *sweep);
#define workload_fact(data, key, name) dataset_fact(data, format(name ".%s", (key)->workload))

/* kernels.c */
#define HIDDEN "hidden" /* and a number: the alias of a private value */

struct strings items_added(const char *base, const char *other, const char *separators);
void give_titles(const struct datasets *sides);
const char *kernel_name(const struct dataset *data);
const char *pair_title(const struct pair *pair); /* its other kernel, and in a fleet its host */
const char *boots_measured(const struct dataset *data); /* "3 boots", "2 to 4 boots" */
const char *side_title(const struct dataset *data);	/* "bad (6.12.73, 3 boots)" */
const char *machine_line(const struct dataset *data);
#define label_of(cell, side) (side_of(cell, side)->label)
#define kernel_title(data) ((data)->title ?: (data)->label) /* only a report gives titles */
#define title_of_side(cell, side) kernel_title(side_of(cell, side))

/* changes.c */
extern const char *const verdict_names[];

const char *percent_text(const struct cell *cell, double log_ratio);
const char *amount_text(const struct cell *cell, double change, bool as_factor); /* "56%" */
const char *loss_text(const struct cell *cell);	    /* the largest that its interval allows */
const char *bound_text(const struct cell *cell);    /* "at most 8% slower" */
const char *worse_words(const struct quantity *of); /* "slower", "more instructions" */
const char *direction_word(const struct cell *cell);
const char *short_change(const struct cell *cell);	/* as below, without "instructions" */
const char *change_in_words(const struct cell *cell);	/* "56% slower" */
const char *tasks_of_run(struct cells run);		/* "16 to 192 tasks" */
const char *changes_of_run(struct cells run);		/* "34% to 45% slower" */
const char *interval_in_words(const struct cell *cell); /* "41..73%" */
const char *change_as_predicate(const struct cell *cell, bool sure); /* "is 56% slower" */
const char *interval_text(const struct cell *cell);
const char *verdict_text(const struct quantity *of, enum verdict verdict); /* "slower", "larger" */
const char *loss_noun(const struct quantity *of); /* "slowdown", "growth" */
const char *verdict_word(const struct cell *cell);
const char *change_or_verdict(const struct cell *cell);
const char *how_to_settle(const struct cell *cell); /* if it is unresolved */
const char *value_text(const struct cell *cell, enum side side);
#define is_factor(cell) (fabs((cell)->test.change) >= M_LN2) /* from 2x on, it is put as one */
#define side_text(cell, side) quantity(side_value(cell, side), (cell)->unit)

/* problems.c */
const char *failure_text(const struct record *record); /* "5 of 6 trials timed out" */
const char *mismatch_text(const struct cell *cell);    /* "" if it is comparable */
const char *incident_text(const struct dataset *data, const struct incident *incident);

/* order.c */
DEFINE_LIST(keys, const struct point_key *);

struct indices reading_order(struct keys keys);
struct cells in_reading_order(struct cells cells);
struct cells cells_of(const struct cell_array *array);

#endif
