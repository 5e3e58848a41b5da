/* SPDX-License-Identifier: GPL-2.0-only */
/* Many kernels in order: each point as a line, and its steps.  docs/history.md has the method. */
#ifndef FAULTLINE_HISTORY_H
#define FAULTLINE_HISTORY_H

#include "harness/stats/stats.h"

enum shape { SHAPE_STEP, SHAPE_STEP_OR_DRIFT, SHAPE_DRIFT };

struct stray_boot {
	size_t kernel;
	struct value median; /* as a logarithm */
};

DEFINE_LIST(stray_boots, struct stray_boot);

/* history.c and lines.c: of two kernels or more.  A kernel is named by its index in `sides`. */
struct history_line {
	const struct dataset *data; /* the first that has its point */
	const struct point_key *key;
	const char *metric, *unit;
	enum metric_kind kind;
	const struct record **records; /* of each kernel; or NULL */
	struct range *values;	       /* of each kernel, over its boots */
	const struct cell *cell;       /* of its first two kernels that compare; or NULL */
	struct stray_boots strays;
	double largest;	       /* of its steps */
	double smallest_step;  /* that would be called between two kernels */
	bool compared_on_last; /* the last kernel's value can be compared with the one before */
	bool ends_slower;      /* by a step that lasts */
};

struct history_step {
	struct cell cell; /* of its two kernels, but with the levels and the test of the line */
	const struct history_line *line;
	size_t from, to;
	enum shape shape;
	size_t recovered; /* the first kernel that is back at the level before a loss; or 0 */
};

struct history {
	struct datasets sides;
	struct compare_options options;
	LIST(struct history_line) lines;
	/* The largest first.  Dismissed: other work or the machine's drift may explain them. */
	LIST(struct history_step) steps, dismissed;
	/* Slower on the last kernel than on the first, or than on the one before it. */
	struct cells losses_without_step;
	struct map compared;
	LIST(struct comparison *) comparisons; /* of two kernels each, the neighbours first */
};

struct history follow_history(const struct datasets *sides, const struct compare_options *options);
struct comparison *comparison_of(struct history *history, size_t from, size_t to);
const struct pair *pair_before(const struct history *history, size_t kernel); /* and that kernel */
bool lasts_to_the_end(const struct history *history, const struct history_step *step); /* a loss */

/* story.c: the two kernels of a history that its report is about */
struct story {
	const struct comparison *comparison; /* with the history's verdicts */
	struct cells findings;
	const struct history_step *step; /* of the first finding, if that is a loss; or NULL */
};

bool falls_below_first(const struct history *history); /* some step does */
struct story find_story(struct history *history, const struct comparison *with_first);

/* status.c */
bool reaches_last_kernel(const struct history *history);
bool last_kernel_misbehaved(const struct history *history);
enum exit_status history_status(const struct history *history);

#endif
