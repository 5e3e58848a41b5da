// SPDX-License-Identifier: GPL-2.0-only
/* The noise that the changes of some like points show, although a few of them may be real. */
#include "harness/stats/rules.h"

#define FAR_OFF 3.2	 /* standard deviations, beyond which a change is not counted as noise */
#define COMMON_LUCK 1.5	 /* the most that luck moves all points together, in standard deviations */
#define MIN_GAINS 0.1	 /* of the squared changes; under pure noise, half are gains */
#define NOISE_PER_JUMP 2 /* at most, unless a workload's points share nearly all their luck */

/* Each workload has the same weight, so that one with many points cannot pass for the noise. */
static double weigh(struct table_points peers, size_t nr_workloads)
{
	size_t *points = xalloc(nr_workloads * sizeof(*points));
	double workloads = 0;

	for_each(peer, &peers)
		if (++points[peer->workload] == 1)
			workloads++;
	for_each(peer, &peers)
		peer->weight = 1.0 / points[peer->workload];
	return workloads;
}

/* The median difference between a workload's successive points; 0 if there are few. */
static double usual_jump(struct table_points peers)
{
	struct numbers jumps = { 0 };

	for (size_t i = 1; i < peers.n; i++)
		if (peers.at[i].workload == peers.at[i - 1].workload)
			*push(&jumps) = fabs(peers.at[i].gain - peers.at[i - 1].gain);
	return jumps.n < MIN_SAMPLE ? 0 : median_of(jumps);
}

static int by_gain(const void *a, const void *b)
{
	return CMP(((const struct table_point *)a)->gain, ((const struct table_point *)b)->gain);
}

static double median_gain(struct table_points peers, double workloads)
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
	return CMP(((const struct table_point *)a)->distance,
		   ((const struct table_point *)b)->distance);
}

/* A workload that really changed is then left out whole, with those points that changed less. */
static void sort_by_distance(struct table_points peers, double centre, size_t nr_workloads)
{
	double *mean_squares = xalloc(nr_workloads * sizeof(*mean_squares));

	for_each(peer, &peers)
		mean_squares[peer->workload] += peer->weight * pow(peer->gain - centre, 2);
	for_each(peer, &peers)
		peer->distance = fmax(fabs(peer->gain - centre),
				      sqrt(mean_squares[peer->workload]));
	sort_list(&peers, by_distance);
}

/* The root mean square.  It starts with the nearer half, and adds points until one is far off. */
static struct table_noise noise_about(double centre, struct table_points peers, double workloads,
				      size_t nr_workloads)
{
	const double correlation = SHARED_LUCK * SHARED_LUCK; /* of two squared changes */
	/* Fewer workloads would too often be quiet by chance. */
	const double least = fmax(workloads / 2, MIN_SAMPLE - 0.5);
	double weight = 0, weight_squares = 0, squares = 0, squares_of_gains = 0;

	sort_by_distance(peers, centre, nr_workloads);
	for_each(peer, &peers) {
		if (weight > least &&
		    peer->distance > FAR_OFF * fmax(sqrt(squares / weight), MIN_NOISE))
			break;
		squares += peer->weight * pow(peer->gain - centre, 2);
		squares_of_gains += peer->weight * pow(fmax(peer->gain - centre, 0), 2);
		weight += peer->weight;
		weight_squares += pow(peer->weight, 2);
	}
	return (struct table_noise){
		.deviation = sqrt(squares / weight),
		.goes_both_ways = squares_of_gains > MIN_GAINS * squares,
		.df = floor(weight * weight /
			    (weight * correlation + weight_squares * (1 - correlation))),
	};
}

struct table_noise noise_among(struct table_points peers, size_t nr_workloads)
{
	const double workloads = weigh(peers, nr_workloads);

	if (workloads < MIN_SAMPLE)
		return (struct table_noise){ 0 };

	const double jump = usual_jump(peers), median = median_gain(peers, workloads);
	const double most = jump ? NOISE_PER_JUMP * jump : INFINITY;
	struct table_noise noise = noise_about(0, peers, workloads, nr_workloads);

	/* If most workloads moved together, only some of that can be luck. */
	noise.scatter = fmin(noise_about(median, peers, workloads, nr_workloads).deviation,
			     noise.deviation);
	noise.deviation = fmin(noise.deviation, noise.scatter * hypot(1, COMMON_LUCK));
	/* Real changes scatter too, but they vary little from one point to the next. */
	noise.along_sweeps = jump ? fmin(noise.deviation, most) : 0;
	noise.scatter = fmin(noise.scatter, most);
	noise.common = median;
	return noise;
}
