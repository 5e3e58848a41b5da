// SPDX-License-Identifier: GPL-2.0-only
/* Where one point's value changes along a row of kernels.  docs/history.md has the method. */
#include "harness/stats/segments.h"

#define FITS_AS_WELL 4 /* in chi-squared */

/* Weighted sums over the kernels before one; k is a kernel's place, and y its mean. */
struct sums {
	double w, wk, wkk, wy, wky;
};

struct search {
	const struct kernel_samples *samples;
	struct sums *sums;
	struct critical_values critical;
	double smallest;
	struct shifts found; /* by place among the samples */
};

DEFINE_LIST(bounds, size_t); /* where each level begins, and the last one ends */

static void add_up(struct search *s)
{
	s->sums = xalloc((s->samples->n + 1) * sizeof(*s->sums));
	for (size_t k = 0; k < s->samples->n; k++) {
		const struct sums before = s->sums[k];
		const double w = 1 / s->samples->at[k].level.variance,
			     y = s->samples->at[k].level.mean;

		s->sums[k + 1] = (struct sums){ before.w + w, before.wk + w * k,
						before.wkk + w * k * k, before.wy + w * y,
						before.wky + w * k * y };
	}
}

static struct sums sums_of(const struct search *s, size_t begin, size_t end)
{
	const struct sums *a = &s->sums[begin], *b = &s->sums[end];

	return (struct sums){ b->w - a->w, b->wk - a->wk, b->wkk - a->wkk, b->wy - a->wy,
			      b->wky - a->wky };
}

/* Least squares within begin..end: level up to `from`, straight to `to`, and level again. */
static struct shift fit(const struct search *s, size_t begin, size_t end, size_t from, size_t to)
{
	const struct sums all = sums_of(s, begin, end), slope = sums_of(s, from + 1, to),
			  after = sums_of(s, to, end);
	const double start = from, width = to - from;
	const double wx = (slope.wk - start * slope.w) / width + after.w;
	const double wxx = (slope.wkk - 2 * start * slope.wk + start * start * slope.w) /
				   (width * width) +
			   after.w;
	const double wxy = (slope.wky - start * slope.wy) / width + after.wy;
	const double x = wx / all.w, spread = wxx - x * wx, change = (wxy - x * all.wy) / spread;
	const double before = all.wy / all.w - change * x;

	return (struct shift){ from, to, .before = { before, 1 / all.w + x * x / spread },
			       .after = { before + change, 1 / all.w + (1 - x) * (1 - x) / spread },
			       .error = 1 / sqrt(spread) };
}

static double size_of(struct shift shift)
{
	return fabs(shift.after.mean - shift.before.mean);
}

/* Its size, in standard errors. */
static double score(struct shift shift)
{
	return size_of(shift) / shift.error;
}

static struct shift better_of(struct shift a, struct shift b)
{
	return score(b) > score(a) ? b : a;
}

static struct shift between_neighbours(const struct search *s, size_t from)
{
	return fit(s, from, from + 2, from, from + 1);
}

/* Moves one end at a time to where it fits best.  Trying every pair would take quadratic time. */
static struct shift move_ends(const struct search *s, size_t begin, size_t end, struct shift best)
{
	for (double before = -1; score(best) > before;) {
		before = score(best);
		for (size_t from = begin; from < best.to; from++)
			best = better_of(best, fit(s, begin, end, from, best.to));
		for (size_t to = best.from + 1; to < end; to++)
			best = better_of(best, fit(s, begin, end, best.from, to));
	}
	return best;
}

/*
 * The change that fits best.  Its ends are then moved apart as far as it fits about as well, so
 * that a faint step gets a range and not a wrong place.  Two neighbours that show it fix its place.
 */
static struct shift best_shift(const struct search *s, size_t begin, size_t end)
{
	struct shift step = fit(s, begin, end, begin, begin + 1);

	for (size_t from = begin + 1; from + 1 < end; from++)
		step = better_of(step, fit(s, begin, end, from, from + 1));

	const struct shift best = move_ends(s, begin, end, step);

	if (best.to == best.from + 1 && score(between_neighbours(s, best.from)) > CLEARLY)
		return best;

	const double enough =
		sqrt(fmax(pow(score(best), 2) - FITS_AS_WELL, pow(s->critical.table, 2)));
	struct shift widest = best;

	/* The further one end moves out, the less the other can. */
	for (size_t from = best.from + 1, to = end - 1; from-- > begin;) {
		while (to > best.to && score(fit(s, begin, end, from, to)) <= enough)
			to--;
		if (to - from >= widest.to - widest.from &&
		    score(fit(s, begin, end, from, to)) > enough)
			widest = fit(s, begin, end, from, to);
	}
	return widest;
}

static struct shift at_bound(const struct search *s, const size_t *bound)
{
	return fit(s, bound[-1], bound[1], *bound - 1, *bound);
}

/* Each kernel begins as a level.  The two most alike are joined, until all neighbours differ. */
static struct bounds find_levels(const struct search *s)
{
	double *scores = xalloc((s->samples->n + 1) * sizeof(*scores)); /* of each inner bound */
	struct bounds bounds = { 0 };

	for (size_t k = 0; k <= s->samples->n; k++)
		*push(&bounds) = k;
	for (size_t i = 1; i + 1 < bounds.n; i++)
		scores[i] = score(at_bound(s, &bounds.at[i]));
	while (bounds.n > 2) {
		size_t weakest = 1;

		for (size_t i = 2; i + 1 < bounds.n; i++)
			weakest = scores[i] < scores[weakest] ? i : weakest;
		if (scores[weakest] > s->critical.table)
			break;

		const size_t rest = --bounds.n - weakest;

		memmove(&bounds.at[weakest], &bounds.at[weakest + 1], rest * sizeof(*bounds.at));
		memmove(&scores[weakest], &scores[weakest + 1], rest * sizeof(*scores));
		for (size_t i = MAX(weakest - 1, 1); i <= weakest && i + 1 < bounds.n; i++)
			scores[i] = score(at_bound(s, &bounds.at[i]));
	}
	return bounds;
}

/* Its two kernels differ by themselves, or no slope fits the levels around it as well. */
static bool is_step(const struct search *s, const size_t *bound)
{
	const struct shift neighbours = between_neighbours(s, *bound - 1);

	if (score(neighbours) > s->critical.table && size_of(neighbours) > s->smallest)
		return true;

	const struct shift best = best_shift(s, bound[-1], bound[1]);

	return best.from + 1 == *bound && best.to == *bound && size_of(best) > s->smallest;
}

/* As a cell is called: beyond the table's margin, and not shown to be too small to matter. */
static bool is_called(const struct search *s, struct shift shift)
{
	return score(shift) > s->critical.table &&
	       size_of(shift) + s->critical.interval * shift.error > s->smallest;
}

static enum shape shape_of(const struct search *s, size_t begin, size_t end, struct shift shift)
{
	if (shift.to == shift.from + 1)
		return SHAPE_STEP;
	for (size_t from = shift.from; from < shift.to; from++)
		if (pow(score(fit(s, begin, end, from, from + 1)), 2) >
		    pow(score(shift), 2) - FITS_AS_WELL)
			return SHAPE_STEP_OR_DRIFT;
	return SHAPE_DRIFT;
}

/* Between two steps: drifts, and steps whose place is not certain.  Adds them in order. */
static void find_drifts(struct search *s, size_t begin, size_t end)
{
	if (end - begin < 2)
		return;

	const struct shift shift = best_shift(s, begin, end);
	const size_t first = s->found.n;

	if (!is_called(s, shift))
		return;
	find_drifts(s, begin, shift.from + 1);

	const size_t own = s->found.n;

	*push(&s->found) = shift;
	find_drifts(s, shift.to, end);
	/* Its levels reach only as far as the next change. */
	s->found.at[own] = fit(s, own > first ? s->found.at[own - 1].to : begin,
			       own + 1 < s->found.n ? s->found.at[own + 1].from + 1 : end,
			       shift.from, shift.to);
	s->found.at[own].shape = shape_of(s, begin, end, shift);
}

static void find_shifts(struct search *s, struct bounds bounds)
{
	size_t begin = 0;

	for (const size_t *bound = &bounds.at[1]; bound < &bounds.at[bounds.n - 1]; bound++) {
		if (!is_step(s, bound))
			continue;
		find_drifts(s, begin, *bound);
		*push(&s->found) = at_bound(s, bound);
		begin = *bound;
	}
	find_drifts(s, begin, s->samples->n);
}

static struct plateaus plateaus_of(const struct search *s, struct bounds bounds)
{
	struct plateaus plateaus = { 0 };

	for (size_t i = 0; i + 1 < bounds.n; i++) {
		const struct sums own = sums_of(s, bounds.at[i], bounds.at[i + 1]);

		*push(&plateaus) = (struct plateau){ s->samples->at[bounds.at[i]].kernel,
						     { own.wy / own.w, 1 / own.w } };
	}
	return plateaus;
}

struct segments find_segments(struct kernel_samples samples, const struct thresholds *thresholds,
			      struct stray_boots *strays)
{
	struct segments segments = { 0 };
	struct thresholds shared = *thresholds;

	/* A change could lie between any two kernels. */
	shared.alpha /= samples.n * (samples.n - 1) / 2.0;
	segments.noise = weigh_samples(&samples, &shared, strays);

	struct search s = { &samples, .critical = segments.noise.critical,
			    .smallest = log1p(thresholds->smallest) };

	add_up(&s);

	const struct bounds bounds = find_levels(&s);

	find_shifts(&s, bounds);
	segments.plateaus = plateaus_of(&s, bounds);
	for_each(shift, &s.found) {
		shift->from = samples.at[shift->from].kernel;
		shift->to = samples.at[shift->to].kernel;
		if (is_called(&s, *shift))
			*push(&segments.shifts) = *shift;
	}
	return segments;
}
