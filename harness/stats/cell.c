// SPDX-License-Identifier: GPL-2.0-only
/* What can be asked of one cell. */
#include "harness/stats/stats.h"

const struct dataset *side_of(const struct cell *cell, enum side side)
{
	return dataset_on(cell->pair, side);
}

const struct series *series_on(const struct cell *cell, enum side side, const char *metric)
{
	return find_series(side_of(cell, side), cell->records[side], metric);
}

/* A workload may know that it is chaotic: a few boots can then agree by chance. */
double noise_floor(const struct cell *cell)
{
	double percent = 0;

	if (cell->quantity->is_memory && cell->quantity->is_extra)
		return 0;
	for_each_side(side) {
		const struct series *series = series_on(cell, side, "noise_floor");

		if (series && series->values.n)
			percent = fmax(percent, series->values.at[0].value);
	}
	return percent / 100;
}

/* The metric whose trials count as 0 where they lack this one; or NULL. */
static const char *zero_if(const struct cell *cell, enum side side, const struct series *series)
{
	const char *counter = text_after(series->metric, VMSTAT_PREFIX);
	const struct record *record = cell->records[side];

	if (counter && strstr(format(" %s ", dataset_fact(side_of(cell, side), "vmstat_counters")),
			      format(" %s ", counter)))
		return "operations";
	if (!is_part_of_count(series->kind) || !record || !record->has_parts)
		return metric_types[series->kind].zero_if;

	const char *count = series->quantity->metric, *rest = format("%s." THE_REST, count);

	/* Where the plugin is optional, only the trials that it watched have the rest. */
	return !(side_of(cell, side)->measure->flags & NEEDS_PLUGIN) &&
			       series_on(cell, side, rest) ?
		       rest :
		       count;
}

size_t trials_with(const struct cell *cell, enum side side, const char *metric)
{
	const struct series *own = series_on(cell, side, metric);
	const struct series *either = own ?: series_on(cell, opposite(side), metric);
	const char *marker = either ? zero_if(cell, side, either) : NULL;
	const struct series *counted = marker ? series_on(cell, side, marker) : own;

	return counted ? counted->values.n : 0;
}

struct range range_of(const struct cell *cell, enum side side, const char *metric)
{
	const struct series *series = series_on(cell, side, metric);
	const size_t trials = trials_with(cell, side, metric);
	const bool in_all = series && series->values.n >= trials;
	struct range range = { 0, in_all ? INFINITY : 0, in_all ? -INFINITY : 0 };

	if (!trials)
		return (struct range){ NAN, NAN, NAN };
	for (size_t i = 0; series && i < series->values.n; i++) {
		range.mean += series->values.at[i].value / trials;
		range.min = fmin(range.min, series->values.at[i].value);
		range.max = fmax(range.max, series->values.at[i].value);
	}
	return range;
}

unsigned int fewest_boots(const struct cell *cell)
{
	return MIN(cell->sides[BASE].boots, cell->sides[OTHER].boots);
}

double percent(double log_ratio)
{
	return 100 * expm1(log_ratio);
}

double side_value(const struct cell *cell, enum side side)
{
	return cell->sides[side].boots ? exp(cell->sides[side].mean) : NAN;
}

/* A side that lacks the count, as after a timeout, does not hide the other's parts. */
bool is_split(const struct cell *cell)
{
	bool has_parts = false;

	for_each_side(side) {
		if (!series_on(cell, side, cell->quantity->metric))
			continue;
		if (!cell->records[side]->has_parts)
			return false;
		has_parts = true;
	}
	return has_parts && cell->quantity->by_part;
}

double string_share(const struct cell *cell)
{
	double most = 0;

	if (cell->kind != METRIC_HEADLINE || cell->secondary)
		return 0;
	for_each_side(side) {
		double sum = 0;

		for_each(index, &cell->records[side]->series) {
			const struct series *series = &side_of(cell, side)->series.at[*index];

			if (series->kind == METRIC_STRING)
				sum += range_of(cell, side, series->metric).mean;
		}
		most = fmax(most, sum / range_of(cell, side, cell->metric).mean);
	}
	return most;
}

bool is_percentile(const struct cell *cell)
{
	return cell->kind == METRIC_PERCENTILE;
}

bool is_finding(const struct cell *cell)
{
	return cell->test.verdict == SLOWER || cell->test.verdict == FASTER;
}

bool is_loss(const struct cell *cell)
{
	return cell->test.change * cell->thresholds.better < 0;
}

bool is_mostly_lost(const struct record *record)
{
	return record && record->failed + record->timed_out >= MAX(record->passed, 1);
}

/* The base finished this point as a rule, and the other kernel did not. */
bool fails_only_on_other(const struct cell *cell)
{
	return cell->sides[BASE].boots && !is_mostly_lost(cell->records[BASE]) &&
	       is_mostly_lost(cell->records[OTHER]);
}

bool has_counters(const struct cell *cell)
{
	return is_percentile(cell) || cell->kind == METRIC_HEADLINE;
}

bool is_profiled(const struct cell *cell)
{
	return is_split(cell) || (series_on(cell, BASE, "profile_samples") &&
				  series_on(cell, OTHER, "profile_samples"));
}

double worst_loss(const struct cell *cell)
{
	const struct thresholds *thresholds = &cell->thresholds;
	/* A machine that ran faster may hide a loss. */
	const double drift = thresholds->better > 0 ? thresholds->max_drift : thresholds->min_drift;

	return cell->test.margin - thresholds->better * (cell->test.change - drift);
}
