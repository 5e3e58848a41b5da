/* SPDX-License-Identifier: GPL-2.0-only */
/* From one point's values on many kernels to its steps.  All values are logarithms. */
#ifndef FAULTLINE_SEGMENTS_H
#define FAULTLINE_SEGMENTS_H

#include "harness/stats/history.h"
#include "harness/stats/rules.h"

struct level {
	double mean, variance; /* of that mean */
};

/* One kernel's values of a point. */
struct kernel_sample {
	size_t kernel;
	struct values medians;	 /* of its boots but for a stray, in rising order */
	const struct cell *cell; /* against the sample before it, if they are comparable; or NULL */
	struct level level;
};

struct kernel_samples {
	struct kernel_sample *at; /* of the kernels that have values */
	size_t n;
	double trial_spread, step; /* within a boot; that the values were rounded to */
};

/* lines.c */
void find_lines(struct history *history);
/* NULL if those two kernels' points are not taken for each other. */
const struct cell *cell_between(struct history *history, const struct history_line *line,
				size_t from, size_t to);
struct kernel_samples samples_of(struct history *history, struct history_line *line);

/* kernel_samples.c */
struct line_noise {
	double deviation; /* between boots */
	struct critical_values critical;
};

double noise_along(const struct kernel_samples *samples); /* by its kernels' differences; or NAN */
/* Drops stray boots, and sets each sample's level. */
struct line_noise weigh_samples(struct kernel_samples *samples, const struct thresholds *thresholds,
				struct stray_boots *strays);

/* segments.c: of two samples or more */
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
	struct line_noise noise;
};

struct segments find_segments(struct kernel_samples samples, const struct thresholds *thresholds,
			      struct stray_boots *strays);

#endif
