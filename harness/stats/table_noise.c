// SPDX-License-Identifier: GPL-2.0-only
/*
 * The noise between boots, as a large table shows it.  Most workloads are the same on
 * both kernels, so their changes are noise.  That needs no second boot.
 */
#include "harness/stats/stats.h"

#define MIN_WORKLOADS 5
#define MIN_NOISE 0.02 /* real boots differ by nearly that much, even with one task */
#define MIN_TRIAL_SPREAD 1e-4
#define FAR_OFF 3.2	/* standard deviations, beyond which a change is not counted as noise */
#define CLEARLY 3	/* standard errors */
#define PEERS_SHARE 3	/* a point's peers are a third of the table */
#define COMMON_LUCK 1.5 /* the most that luck moves all points together, in standard deviations */
#define UNDERESTIMATE 2 /* by which the true noise may exceed what a table shows */
#define MIN_JUMPS 8
#define NOISE_PER_JUMP 2  /* at most, unless a workload's points share nearly all their luck */
#define MEDIAN_ERROR 1.25 /* the standard error of a median, over that of a mean */
#define MIN_ZIGZAG_POINTS 5
#define CLEAR_ZIGZAG 1.5 /* times the noise; less may be chance */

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
	double weight;	   /* among some peers */
	double distance;   /* from their centre: its own, or its workload's if that is more */
};

DEFINE_LIST(samples, struct sample);

struct table {
	struct samples samples; /* in the order of the cells */
	LIST(struct workload_noise) workloads;
	size_t in_band[NR_BANDS];
};

static unsigned int band_of(unsigned int tasks)
{
	return tasks ? MIN((unsigned int)ilogb(tasks), NR_BANDS - 1) : NR_BANDS - 1;
}

/* Its change, as one boot of each kernel would vary. */
static double scaled_change(const struct cell *cell)
{
	return (cell->sides[1].mean - cell->sides[0].mean) /
	       error_factor(cell->sides[0].boots, cell->sides[1].boots);
}

static struct table list_samples(const struct pair *pair)
{
	struct table table = { 0 };
	struct map names = { 0 };

	for_each(cell, &pair->cells) {
		if (cell->mismatch || cell->percentile || cell->quantity->is_count)
			continue;

		const struct summary *sides = cell->sides;
		const bool repeated = within_df(&sides[0], &sides[1]);
		const struct sample sample = {
			cell,
			map_intern(&names, cell->key->workload),
			band_of(cell->key->tasks),
			repeated ? log(fmax(trial_spread(&sides[0], &sides[1]), MIN_TRIAL_SPREAD)) :
				   NAN,
			scaled_change(cell) * cell->thresholds.better,
			.weight = 0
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

/* Each workload has the same weight, so that one with many points cannot pass for the noise. */
static double weigh(struct samples peers, size_t nr_workloads)
{
	size_t *points = xalloc(nr_workloads * sizeof(*points));
	double workloads = 0;

	for_each(peer, &peers)
		workloads += !points[peer->workload]++;
	for_each(peer, &peers)
		peer->weight = 1.0 / points[peer->workload];
	return workloads;
}

/* The median difference between a workload's successive points; 0 if there are few. */
static double usual_jump(struct samples peers)
{
	LIST(double) jumps = { 0 };

	for (size_t i = 1; i < peers.n; i++)
		if (peers.at[i].workload == peers.at[i - 1].workload)
			*push(&jumps) = fabs(peers.at[i].gain - peers.at[i - 1].gain);
	sort_list(&jumps, by_number);
	return jumps.n < MIN_JUMPS ? 0 : jumps.at[jumps.n / 2];
}

static int by_gain(const void *a, const void *b)
{
	return CMP(((const struct sample *)a)->gain, ((const struct sample *)b)->gain);
}

static double median_gain(struct samples peers, double workloads)
{
	double weight = 0;

	sort_list(&peers, by_gain);
	for_each(peer, &peers) {
		weight += peer->weight;
		if (2 * weight >= workloads)
			return peer->gain;
	}
	return 0;
}

static int by_distance(const void *a, const void *b)
{
	return CMP(((const struct sample *)a)->distance, ((const struct sample *)b)->distance);
}

/* A workload that really changed is then left out whole, with those points that changed less. */
static void sort_by_distance(struct samples peers, double centre, size_t nr_workloads)
{
	double *mean_squares = xalloc(nr_workloads * sizeof(*mean_squares));

	for_each(peer, &peers)
		mean_squares[peer->workload] += peer->weight * pow(peer->gain - centre, 2);
	for_each(peer, &peers)
		peer->distance = fmax(fabs(peer->gain - centre),
				      sqrt(mean_squares[peer->workload]));
	sort_list(&peers, by_distance);
}

/* The root mean square of the nearer half, and then of each next one until one is far off. */
static struct table_noise noise_about(double centre, struct samples peers, double workloads,
				      size_t nr_workloads)
{
	const double correlation = SHARED_LUCK * SHARED_LUCK; /* of two squared changes */
	/* Fewer than MIN_WORKLOADS would too often be quiet by chance. */
	const double least = fmax(workloads / 2, MIN_WORKLOADS - 0.5);
	double weight = 0, weight_squares = 0, squares = 0;

	sort_by_distance(peers, centre, nr_workloads);
	for_each(peer, &peers) {
		if (weight > least &&
		    peer->distance > FAR_OFF * fmax(sqrt(squares / weight), MIN_NOISE))
			break;
		squares += peer->weight * pow(peer->gain - centre, 2);
		weight += peer->weight;
		weight_squares += pow(peer->weight, 2);
	}
	return (struct table_noise){
		.deviation = sqrt(squares / weight),
		.df = floor(weight * weight /
			    (weight * correlation + weight_squares * (1 - correlation))),
	};
}

static struct table_noise noise_among(struct samples peers, size_t nr_workloads)
{
	const double workloads = weigh(peers, nr_workloads);

	if (workloads < MIN_WORKLOADS)
		return (struct table_noise){ 0 };

	const double jump = usual_jump(peers), median = median_gain(peers, workloads);
	const double most = jump ? NOISE_PER_JUMP * jump : INFINITY;
	struct table_noise noise = noise_about(0, peers, workloads, nr_workloads);

	/* If most workloads moved together, only some of that can be luck. */
	noise.scatter = fmin(noise_about(median, peers, workloads, nr_workloads).deviation,
			     noise.deviation);
	noise.deviation = fmin(noise.deviation, noise.scatter * hypot(1, COMMON_LUCK));
	/* Real changes scatter too, but they vary little from one point to the next. */
	noise.bound = jump ? UNDERESTIMATE * fmin(noise.deviation, most) : 0;
	noise.scatter = fmin(noise.scatter, most);
	noise.common = median;
	return noise;
}

/* A table may also be noisier than was assumed. */
static void apply(struct cell *cell, struct table_noise noise, double factor)
{
	const struct summary *base = &cell->sides[0], *other = &cell->sides[1];
	struct thresholds *thresholds = &cell->thresholds;
	/* Pooled: of two boots a side, the noisier side would too often hide a real loss. */
	const double of_boots =
		sqrt((base->between + other->between) / fmax(base->boots + other->boots - 2, 1));
	const double of_trials = MEDIAN_ERROR * trial_error(base, other) /
				 error_factor(base->boots, other->boots);
	const double least = fmax(fmax(of_boots, of_trials),
				  fmax(thresholds->resolution, MIN_NOISE));

	noise.deviation = fmax(factor * noise.deviation, least);
	noise.scatter *= factor;
	noise.common *= thresholds->better * error_factor(base->boots, other->boots);
	noise.bound = factor * fmin(noise.bound, thresholds->max_noise);
	thresholds->assumed_noise = fmax(thresholds->assumed_noise, noise.bound);
	thresholds->max_noise = fmax(thresholds->max_noise, noise.bound);
	thresholds->table = noise;
}

/* A real change dips or peaks once along a sweep.  All further ups and downs are noise. */
static double zigzag(struct cells along)
{
	const double first = scaled_change(along.at[0]);
	double last = first, lowest = first, highest = first, travelled = 0;

	for_each(cell, &along) {
		const double change = scaled_change(*cell);

		travelled += fabs(change - last);
		lowest = fmin(lowest, change);
		highest = fmax(highest, change);
		last = change;
	}
	travelled -= fmax(first + last - 2 * lowest, 2 * highest - first - last);
	return travelled / (along.n - 2); /* for each point between the ends */
}

/* This shows a noisy workload that has steady trials, or only one. */
static void raise_to_zigzag(struct pair *pair, struct cells along)
{
	const double own = along.n < MIN_ZIGZAG_POINTS ? 0 : zigzag(along);

	for_each(cell, &along) {
		struct table_noise *noise =
			&pair->cells.at[*cell - pair->cells.at].thresholds.table;

		if (noise->df && own > CLEAR_ZIGZAG * noise->deviation)
			noise->deviation = own;
	}
}

void estimate_table_noise(struct pair *pair)
{
	struct table table = list_samples(pair);
	struct table_noise bands[NR_BANDS];

	compare_workloads(&table);
	for_each(sample, &table.samples)
		sample->gain /= table.workloads.at[sample->workload].factor;
	for (unsigned int band = 0; band < NR_BANDS; band++)
		if (table.in_band[band])
			bands[band] = noise_among(peers_of(&table, band), table.workloads.n);
	for_each(sample, &table.samples)
		if (bands[sample->band].df)
			apply(sample->cell, bands[sample->band],
			      table.workloads.at[sample->workload].factor);
	for_each_in(sweep, find_sweeps(pair->base, "tasks"))
		raise_to_zigzag(pair, cells_along(pair, sweep));
}
