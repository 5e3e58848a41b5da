// SPDX-License-Identifier: GPL-2.0-only
/*
 * The noise between boots, as a large table shows it.  Most workloads are the same on
 * both kernels, so their changes are noise.  That needs no second boot.
 */
#include "harness/stats/stats.h"

#define MIN_WORKLOADS 5
#define MIN_NOISE 0.02 /* real boots differ by nearly that much, even with one task */
#define MIN_TRIAL_SPREAD 1e-4
#define FAR_OFF 3  /* standard deviations, beyond which a change is not counted as noise */
#define CLEARLY 3  /* standard errors */
#define LOPSIDED 3 /* by luck, the gains or the losses alone can be that many times too small */
#define UNDERESTIMATE 1.5 /* by which the true noise may exceed what a table shows */
#define PEERS_SHARE 3	  /* a point's peers are a third of the table */

/* Noise grows with the tasks.  A band of task counts is one doubling. */
#define NR_BANDS 22
#define BAND_OF_MANY_TASKS 4

struct workload_noise {
	double excess; /* the logarithm of its trials' spread, over that of the other points */
	size_t spreads;
	double df;     /* of those spreads together */
	double factor; /* by which it is noisier than the median workload; at least 1 */
};

struct sample {
	struct cell *cell;
	size_t workload;
	unsigned int band;
	double log_spread; /* of its trials; NAN if it has none */
	double gain;	   /* scaled to one boot of the median workload */
};

DEFINE_LIST(samples, struct sample);

struct table {
	struct samples samples; /* the smallest change first */
	LIST(struct workload_noise) workloads;
	size_t in_band[NR_BANDS];
};

static unsigned int band_of(unsigned int tasks)
{
	return tasks ? MIN((unsigned int)ilogb(tasks), NR_BANDS - 1) : NR_BANDS - 1;
}

static struct table list_samples(const struct pair *pair)
{
	struct table table = { 0 };
	struct map names = { 0 };

	for_each(cell, &pair->cells) {
		if (cell->mismatch || cell->percentile || is_counted(cell))
			continue;

		const struct summary *sides = cell->sides;
		const bool repeated = within_df(&sides[0], &sides[1]);
		const struct sample sample = {
			cell, map_intern(&names, cell->key->workload), band_of(cell->key->tasks),
			repeated ? log(fmax(trial_spread(&sides[0], &sides[1]), MIN_TRIAL_SPREAD)) :
				   NAN,
			(sides[1].mean - sides[0].mean) * cell->thresholds.better /
				error_factor(sides[0].boots, sides[1].boots)
		};

		item_for(&table.workloads, sample.workload);
		table.in_band[sample.band]++;
		*push(&table.samples) = sample;
	}
	return table;
}

/* A workload whose trials vary five times as much is taken to have such boots too. */
static void compare_workloads(struct table *table)
{
	double sums[NR_BANDS] = { 0 }, counts[NR_BANDS] = { 0 };
	LIST(double) excesses = { 0 };

	for_each(sample, &table->samples) {
		if (isnan(sample->log_spread))
			continue;
		sums[sample->band] += sample->log_spread;
		counts[sample->band]++;
	}
	for_each(sample, &table->samples) {
		struct workload_noise *own = &table->workloads.at[sample->workload];
		const double excess = sample->log_spread -
				      sums[sample->band] / counts[sample->band];

		if (isnan(excess))
			continue;
		own->excess += (excess - own->excess) / ++own->spreads;
		own->df += within_df(&sample->cell->sides[0], &sample->cell->sides[1]);
	}
	for_each(workload, &table->workloads)
		*push(&excesses) = workload->excess;
	sort_list(&excesses, by_number);
	for_each(workload, &table->workloads) {
		const double excess = workload->excess - excesses.at[excesses.n / 2];

		/* The standard error of a spread's logarithm is 1 / sqrt(2 df). */
		workload->factor = excess * sqrt(2 * workload->df) > CLEARLY ? exp(excess) : 1;
	}
}

/* Never those with only a few tasks for a point with more: they are quieter. */
static struct samples peers_of(const struct table *table, unsigned int band)
{
	const size_t wanted = table->samples.n / PEERS_SHARE;
	unsigned int low = band, high = band;
	size_t count = table->in_band[band];
	struct samples peers = { 0 };

	while (count < wanted && high + 1 < NR_BANDS)
		count += table->in_band[++high];
	while (count < wanted && low > BAND_OF_MANY_TASKS)
		count += table->in_band[--low];
	for_each(sample, &table->samples)
		if (sample->band >= low && sample->band <= high)
			*push(&peers) = *sample;
	return peers;
}

/*
 * The root mean square of the smaller half of the changes, and then of each next one
 * until one is far off.  Every workload has the same weight, so a regression in one
 * with many points does not pass for noise.
 */
static struct table_noise noise_among(struct samples peers, size_t nr_workloads)
{
	size_t *points = xalloc(nr_workloads * sizeof(*points));
	double workloads = 0, weight = 0, weight_squares = 0, squares[2] = { 0 };

	for_each(peer, &peers)
		workloads += !points[peer->workload]++;
	if (workloads < MIN_WORKLOADS)
		return (struct table_noise){ 0 };
	for_each(peer, &peers) {
		const double own = 1.0 / points[peer->workload];
		const double so_far = fmax(sqrt((squares[0] + squares[1]) / weight), MIN_NOISE);

		if (2 * weight > workloads && fabs(peer->gain) > FAR_OFF * so_far)
			break;
		squares[peer->gain > 0] += own * pow(peer->gain, 2);
		weight += own;
		weight_squares += own * own;
	}

	const double deviation = sqrt((squares[0] + squares[1]) / weight),
		     lesser_side = sqrt(2 * fmin(squares[0], squares[1]) / weight);

	return (struct table_noise){
		.deviation = deviation,
		.two_sided = fmin(deviation, LOPSIDED * lesser_side),
		.df = floor(weight * weight /
			    (weight * SHARED_LUCK * SHARED_LUCK +
			     weight_squares * (1 - SHARED_LUCK * SHARED_LUCK))),
	};
}

static int by_size(const void *a, const void *b)
{
	return CMP(fabs(((const struct sample *)a)->gain), fabs(((const struct sample *)b)->gain));
}

/*
 * A table may also be noisier than was assumed.  Luck goes both ways, so that takes
 * gains as well as losses: a kernel that is slower everywhere is still called.
 */
static void apply(struct cell *cell, struct table_noise noise, double factor)
{
	const struct summary *base = &cell->sides[0], *other = &cell->sides[1];
	struct thresholds *thresholds = &cell->thresholds;
	const double shown = factor * fmin(UNDERESTIMATE * noise.two_sided, thresholds->worst);
	const double of_boots =
		sqrt((base->between + other->between) / fmax(base->boots + other->boots - 2, 1));
	const double least = fmax(fmax(of_boots, trial_spread(base, other)),
				  fmax(thresholds->resolution, MIN_NOISE));

	thresholds->assumed = fmax(thresholds->assumed, shown);
	thresholds->worst = fmax(thresholds->worst, shown);
	thresholds->table = (struct table_noise){
		.deviation = fmax(factor * noise.deviation, least),
		.df = noise.df,
		.two_sided = factor * noise.two_sided,
	};
}

void estimate_table_noise(struct pair *pair)
{
	struct table table = list_samples(pair);
	struct table_noise bands[NR_BANDS];

	compare_workloads(&table);
	for_each(sample, &table.samples)
		sample->gain /= table.workloads.at[sample->workload].factor;
	sort_list(&table.samples, by_size);
	for (unsigned int band = 0; band < NR_BANDS; band++)
		if (table.in_band[band])
			bands[band] = noise_among(peers_of(&table, band), table.workloads.n);
	for_each(sample, &table.samples)
		if (bands[sample->band].df)
			apply(sample->cell, bands[sample->band],
			      table.workloads.at[sample->workload].factor);
}
