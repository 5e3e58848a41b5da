// SPDX-License-Identifier: GPL-2.0-only
/* How far each kernel's value on a line can be trusted: the noise of all, and its own. */
#include "harness/stats/segments.h"

#define WILD 6 /* standard deviations, from which a boot or a kernel's spread is not noise */
#define MIN_DF (MIN_SAMPLE - 1)
#define LONG_LINE 10	  /* kernels, so many that most jumps can hardly be steps */
#define MAX_RETURN 3	  /* kernels, after which a line is back at its level */
#define MEDIAN_JUMP 0.954 /* between two normal values, in standard deviations */
#define JUMPS_PER_DF 3	  /* a median of overlapping differences is that much less exact */

struct scatter {
	double squares, df;
};

static double deviation(struct scatter scatter)
{
	return scatter.df ? sqrt(scatter.squares / scatter.df) : 0;
}

static int by_deviation(const void *a, const void *b)
{
	return CMP(deviation(*(const struct scatter *)a), deviation(*(const struct scatter *)b));
}

/* Between boots, over the kernels; without up to a third of them, if those are wild. */
static struct scatter pooled_scatter(const struct kernel_samples *samples, double resolution)
{
	LIST(struct scatter) scatters = { 0 };
	struct scatter pooled = { 0 };

	for_each(sample, samples) {
		const struct summary own = summarize_medians(sample->medians);

		if (own.boots > 1)
			*push(&scatters) = (struct scatter){ own.between, own.boots - 1 };
	}
	sort_list(&scatters, by_deviation);
	for (size_t i = 0; i < scatters.n; i++) {
		if (3 * i >= 2 * scatters.n && pooled.df >= MIN_DF &&
		    deviation(scatters.at[i]) > WILD * fmax(deviation(pooled), resolution))
			break;
		pooled.squares += scatters.at[i].squares;
		pooled.df += scatters.at[i].df;
	}
	return pooled;
}

static struct scatter scatter_of_jumps(struct numbers jumps)
{
	if (jumps.n < MIN_DF)
		return (struct scatter){ 0 };
	sort_list(&jumps, by_number);

	const double df = floor((double)jumps.n / JUMPS_PER_DF);

	return (struct scatter){ df * pow(jumps.at[(jumps.n - 1) / 2] / MEDIAN_JUMP, 2), df };
}

/*
 * Most neighbours do not differ, so with single boots their differences show the noise.
 * If the line keeps coming back to far closer than that, those differences are steps.
 */
static struct scatter scatter_along(const struct kernel_samples *samples)
{
	struct scatter scatter = { 0 };

	for (size_t back = 1; back <= MAX_RETURN; back++) {
		struct numbers jumps = { 0 };

		for (size_t i = back; i < samples->n; i++)
			*push(&jumps) = fabs(summarize_medians(samples->at[i].medians).mean -
					     summarize_medians(samples->at[i - back].medians).mean);

		const struct scatter own = scatter_of_jumps(jumps);

		if (back == 1 || (own.df && WILD * deviation(own) < deviation(scatter)))
			scatter = own;
	}
	return scatter;
}

double noise_along(const struct kernel_samples *samples)
{
	const struct scatter scatter = scatter_along(samples);

	return scatter.df ? deviation(scatter) : NAN;
}

static bool neighbour_agrees(const struct kernel_samples *samples,
			     const struct kernel_sample *sample, double value, double noise)
{
	const bool has_next = sample + 1 < samples->at + samples->n;

	return (sample > samples->at &&
		fabs(centre_of(sample[-1].medians) - value) < CLEARLY * noise) ||
	       (has_next && fabs(centre_of(sample[1].medians) - value) < CLEARLY * noise);
}

/* Of three boots or more, the others tell which one strays.  Of two, a neighbour has to. */
static bool is_stray(const struct kernel_samples *samples, const struct kernel_sample *sample,
		     double value, struct values rest, double noise)
{
	if (fabs(value - centre_of(rest)) <
	    WILD * fmax(noise, side_spread(summarize_medians(rest))))
		return false;
	return rest.n > 1 || (neighbour_agrees(samples, sample, rest.at->value, noise) &&
			      !neighbour_agrees(samples, sample, value, noise));
}

static void drop_stray(const struct kernel_samples *samples, struct kernel_sample *sample,
		       double noise, struct stray_boots *strays)
{
	const struct values all = sample->medians;

	if (all.n < 2)
		return;

	const struct values but_highest = { all.at, all.n - 1 },
			    but_lowest = { all.at + 1, all.n - 1 };
	const struct value highest = all.at[all.n - 1], lowest = all.at[0];

	if (is_stray(samples, sample, highest.value, but_highest, noise)) {
		*push(strays) = (struct stray_boot){ sample->kernel, highest };
		sample->medians = but_highest;
	} else if (is_stray(samples, sample, lowest.value, but_lowest, noise)) {
		*push(strays) = (struct stray_boot){ sample->kernel, lowest };
		sample->medians = but_lowest;
	}
}

/* From the source with the most degrees of freedom: the boots, the jumps or a table. */
static struct line_noise noise_of_line(const struct kernel_samples *samples,
				       const struct thresholds *thresholds)
{
	const struct table_noise *table = &thresholds->table;
	const struct scatter jumps = scatter_along(samples);
	struct scatter best = pooled_scatter(samples, thresholds->resolution);
	size_t boots = 0;

	for_each(sample, samples)
		boots += sample->medians.n;

	double bound = boots >= 2 * samples->n ? thresholds->max_noise : thresholds->assumed_noise;

	/* A count's jumps are real, however small. */
	if (!thresholds->same_spread && jumps.df > best.df) {
		/* Beyond this, the jumps are more likely to be steps. */
		const double most = fmax(2 * bound,
					 samples->n >= LONG_LINE ? thresholds->max_noise : 0);

		best = jumps;
		if (deviation(jumps) > most) {
			best.df = 0;
			bound = most;
		}
	}
	if (table->df > best.df)
		best = (struct scatter){ table->df * pow(table->deviation, 2), table->df };

	const double noise = best.df ? fmax(deviation(best), thresholds->resolution) : bound;

	return (struct line_noise){ noise, critical_values(noise, best.df, fmax(bound, noise),
							   thresholds) };
}

struct line_noise weigh_samples(struct kernel_samples *samples, const struct thresholds *thresholds,
				struct stray_boots *strays)
{
	/* The noise is that of all boots: without the outermost it would seem less than it is. */
	const struct line_noise noise = noise_of_line(samples, thresholds);

	for_each(sample, samples) {
		drop_stray(samples, sample, noise.deviation, strays);

		const struct summary own = summarize_medians(sample->medians);
		const double spread = fmax(noise.deviation, side_spread(own));

		sample->level = (struct level){ own.mean, spread * spread / own.boots };
	}
	return noise;
}
