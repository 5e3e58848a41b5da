// SPDX-License-Identifier: GPL-2.0-only
/* What a cell is held to, as far as its quantity, its machine and the options say. */
#include "harness/stats/evidence.h"
#include "harness/stats/rules.h"

#define MANY_TASKS 10
#define NOISE_WHEN_VIRTUAL 0.10
#define HISTOGRAM_RESOLUTION 0.008
#define HEAVY_DRIFT 0.25
#define UNMATCHED_LAYOUTS 0.05 /* the noise of a count whose trials have no twins */
#define BACKGROUND_NOISE 0.02  /* of the background, between trials */
#define RSS_BACKGROUND (512.0 * KIB)
#define SAMPLED_BACKGROUND (384 * KIB) /* of a footprint that was not read at rest */

/* The further out in the tail, the fewer operations decide the value. */
static double percentile_noise(const char *metric)
{
	if (same(metric, "latency_p50"))
		return 0.1;
	return same(metric, "latency_p99") ? 0.2 : 0.3;
}

/* Between boots.  It grows with the tasks, and is high under emulation or if they are unknown. */
static double usual_noise(const struct cell *cell)
{
	const struct noise *noise = &cell->quantity->noise;
	const struct dataset *base = cell->pair->base;
	const unsigned int tasks = cell->key->tasks;

	if (!tasks || tasks >= MANY_TASKS || base->emulated)
		return noise->many_tasks;

	const double by_tasks = noise->one_task + (noise->many_tasks - noise->one_task) *
							  log(tasks) / log(MANY_TASKS);

	if (!base->virtual_machine || cell->quantity->is_count)
		return by_tasks;
	/* Other guests disturb a virtual machine.  It takes three trials to outvote a bad one. */
	return cell->sides[BASE].trials > 2 ? fmax(by_tasks, NOISE_WHEN_VIRTUAL) :
					      noise->many_tasks;
}

/* How much of a count may come from the start and the end of its trials. */
static double background_share(const struct cell *cell, double count)
{
	const double operations = is_per_operation(cell->quantity) ?
					  fmin(range_of(cell, BASE, "operations").mean,
					       range_of(cell, OTHER, "operations").mean) :
					  1;

	if (!cell->quantity->background || !(operations > 0))
		return 0;
	if (cell->quantity->is_memory && noise_floor(cell))
		return SAMPLED_BACKGROUND / count;
	return cell->quantity->background / operations / count;
}

/* A small process's RSS varies with what was in the page cache.  Half more always counts. */
static double least_change_of_size(const struct cell *cell)
{
	if (cell->quantity != &users_memory || strchr(cell->unit, '/'))
		return 0;
	return fmin(RSS_BACKGROUND / bytes_per(cell->unit) / side_value(cell, BASE), 0.5);
}

static double resolution_of(const struct cell *cell)
{
	const struct noise *noise = &cell->quantity->noise;
	const double base = side_value(cell, BASE), other = side_value(cell, OTHER);
	/* A rare event's count may be next to nothing, but a footprint never is. */
	const double value = cell->quantity->is_memory ? fmin(base, other) : fmax(base, other);
	double own = is_percentile(cell) ? HISTOGRAM_RESOLUTION : noise->resolution;

	own = fmax(own, fmax(noise_floor(cell), BACKGROUND_NOISE * background_share(cell, value)));
	if (has_varied_layouts(cell) && !cell->has_twins)
		own = fmax(own, UNMATCHED_LAYOUTS);
	if (noise->builds && other_condition(&cell->records[BASE]->conditions,
					     &cell->records[OTHER]->conditions, BUILD))
		return fmax(own, noise->builds);
	return own;
}

static double drift_of(const struct cell *cell, enum control control)
{
	const double drift = cell->pair->kernel_caused_drift || cell->quantity->is_memory ?
				     0 :
				     cell->pair->drift[control];

	/* Drift over 25% means that other tasks were competing; ignore percentiles. */
	return is_percentile(cell) && fabs(drift) > HEAVY_DRIFT ? copysign(INFINITY, drift) : drift;
}

/* Near its floor a count is mostly noise, however large the ratio. */
static double tolerated_by_gate(const struct cell *cell)
{
	const struct quantity *of = cell->quantity;

	return fmax(fmax(of->tolerated, of->smallest), 2 * of->floor / side_value(cell, BASE));
}

struct thresholds thresholds_for(const struct cell *cell, const struct compare_options *options)
{
	/* A percentile of a count is no more exact than that of a time. */
	const struct quantity *like = is_percentile(cell) ? default_measure.headline :
							    cell->quantity;
	const double usual = options->as_gate ? tolerated_by_gate(cell) : like->smallest;
	struct thresholds thresholds = {
		.smallest = fmax(options->smallest_percent / 100 ?:
					 fmax(usual, least_change_of_size(cell)),
				 background_share(cell, side_value(cell, BASE))),
		.assumed_noise = fmax(options->noise_percent / 100 ?: usual_noise(cell),
				      is_percentile(cell) ? percentile_noise(cell->metric) : 0),
		.resolution = resolution_of(cell),
		.sequential = cell->pair->other->sequential,
		.same_spread = cell->quantity->is_count,
		.is_steady = has_steady_change(cell),
		.parts_margin = margin_by_parts(cell),
		.better = direction_of(cell->unit),
	};

	/* Two layouts may do the same to both kernels by chance. */
	thresholds.max_noise = fmax(fmax(cell->quantity->noise.worst, cell->layout_spread),
				    fmax(thresholds.resolution, thresholds.assumed_noise));
	for_each_side(side)
		thresholds.tenfold[side] = cell->kind == METRIC_HEADLINE && !cell->secondary &&
					   has_tenfold_counter(cell, side);
	for (enum control control = 0; control < NR_CONTROLS; control++) {
		const double drift = drift_of(cell, control) * thresholds.better;

		thresholds.min_drift = fmin(thresholds.min_drift, drift);
		thresholds.max_drift = fmax(thresholds.max_drift, drift);
	}
	return thresholds;
}
