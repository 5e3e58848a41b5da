/* SPDX-License-Identifier: GPL-2.0-only */
/* Many kernels in order: each point as a line, and its steps.  docs/history.md has the method. */
#ifndef FAULTLINE_HISTORY_H
#define FAULTLINE_HISTORY_H

#include "harness/stats/stats.h"

/* kernel_samples.c: a sample is a kernel that has values of some point.  All values are logarithms.
 */
struct level {
	double mean, variance; /* of that mean */
};

struct kernel_sample {
	size_t kernel, boots;
	struct values medians; /* of its boots, but for a stray */
	struct level level;
};

struct stray_boot {
	size_t kernel;
	struct value median;
};

DEFINE_LIST(kernel_samples, struct kernel_sample);
DEFINE_LIST(stray_boots, struct stray_boot);

double noise_along(const struct kernel_samples *samples); /* by its kernels' differences; or NAN */
/* Sets each one's boots and level from its medians. */
struct line_noise weigh_samples(struct kernel_samples *samples, const struct thresholds *thresholds,
				struct stray_boots *strays);

/* segments.c: of two samples or more */
enum shape { SHAPE_STEP, SHAPE_STEP_OR_DRIFT, SHAPE_DRIFT };

struct shift {
	size_t from, to; /* kernels: the last at the old level, and the first at the new */
	struct level before, after;
	double error; /* of their difference */
	enum shape shape;
};

struct plateau {
	size_t first; /* kernel */
	struct level level;
};

struct segments {
	DEFINE_LIST(shifts, struct shift) shifts;	/* in the kernels' order */
	DEFINE_LIST(plateaus, struct plateau) plateaus; /* however little they differ */
	struct stray_boots strays;
	struct line_noise noise;
};

struct segments find_segments(struct kernel_samples samples, const struct thresholds *thresholds);

/* history.c: of two kernels or more, which go by their places */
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
	double smallest_step;  /* that a step between two kernels needs, to be called */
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
	struct cells losses_without_step; /* slower on the last kernel than on one other, yet
					     without a step */
	struct map compared;
	LIST(struct comparison *) comparisons; /* of two kernels each, the neighbours first */
};

struct history follow_history(const struct datasets *sides, const struct compare_options *options);
struct comparison *comparison_of(struct history *history, size_t from, size_t to);
const struct pair *pair_before(const struct history *history, size_t kernel); /* and that kernel */
bool lasts_to_the_end(const struct history *history, const struct history_step *step); /* a loss */

/* story.c: the two kernels of a history that its report is about */
struct story {
	struct comparison comparison; /* with the history's verdicts */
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
