// SPDX-License-Identifier: GPL-2.0-only
/* Which cells there are, which can be compared, and the thresholds that each is held to. */
#include "harness/stats/stats.h"

/* Under 5%, because real noise has heavier tails than the tests suppose. */
#define TABLE_ALPHA 0.04
#define PERCENTILES_SHARE 0.2

/* Standard deviations between boots, as shares of the value. */
#define NOISE_AT_ONE_TASK 0.03
#define NOISE_AT_MANY_TASKS 0.15
#define MANY_TASKS 10
#define NOISE_WHEN_VIRTUAL 0.10
#define NOISE_OF_COUNTS 0.0005
#define WORST_NOISE_OF_COUNTS 0.0075
#define HISTOGRAM_RESOLUTION 0.008

#define SMALLEST_EFFECT 0.05
#define SMALLEST_COUNTED_EFFECT 0.001

/* 10%, 20% and 30%: the further out in the tail, the fewer operations decide the value. */
static double percentile_noise(const char *metric)
{
	if (same(metric, "latency_p50"))
		return 0.1;
	return same(metric, "latency_p99") ? 0.2 : same(metric, "latency_p999") ? 0.3 : 0;
}

static struct thresholds thresholds_for(const struct cell *cell,
					const struct compare_options *options)
{
	const unsigned int tasks = cell->key->tasks;
	const bool emulated = cell->pair->base->engine == ENGINE_EMULATION;
	const bool counted = is_counted(cell);
	const double task_factor = tasks && !emulated ? fmin(log(tasks) / log(MANY_TASKS), 1) : 1;
	const double timed = NOISE_AT_ONE_TASK +
			     task_factor * (NOISE_AT_MANY_TASKS - NOISE_AT_ONE_TASK);
	struct thresholds thresholds = {
		.smallest = counted && !cell->percentile ? SMALLEST_COUNTED_EFFECT :
							   SMALLEST_EFFECT,
		.assumed = counted ? NOISE_OF_COUNTS : timed,
		.worst = counted ? WORST_NOISE_OF_COUNTS : NOISE_AT_MANY_TASKS,
		.resolution = cell->percentile ? HISTOGRAM_RESOLUTION :
						 (counted ? NOISE_OF_COUNTS / 10 : 1e-9),
		.sequential = cell->pair->other->sequential,
		.same_spread = counted,
		.tenfold = { !cell->percentile && has_tenfold_counter(cell, 0),
			     !cell->percentile && has_tenfold_counter(cell, 1) },
		.better = direction_of(cell->unit),
	};

	/* A virtual machine shares its processors and caches with other guests. */
	if (!counted && cell->pair->base->virtual_machine)
		thresholds.assumed = cell->sides[0].trials > 2 ? fmax(timed, NOISE_WHEN_VIRTUAL) :
								 NOISE_AT_MANY_TASKS;
	if (options->smallest_percent)
		thresholds.smallest = options->smallest_percent / 100;
	if (options->noise_percent)
		thresholds.assumed = options->noise_percent / 100;
	thresholds.assumed = fmax(thresholds.assumed, percentile_noise(cell->metric));
	thresholds.worst = fmax(thresholds.worst, thresholds.assumed);
	return thresholds;
}

static enum mismatch summarize_side(struct cell *cell, int side)
{
	const struct series *series = series_on(cell, side, cell->metric);

	if (!cell->records[side] || !series)
		return NOT_MEASURED;

	const double scale = unit_scale(series->unit, cell->unit);

	if (isnan(scale))
		return UNITS_DIFFER;
	cell->sides[side] = summarize(series, scale);
	return cell->sides[side].boots ? COMPARABLE : NOT_POSITIVE;
}

static void fill_sides(struct cell *cell)
{
	const enum mismatch base = summarize_side(cell, 0), other = summarize_side(cell, 1);

	cell->mismatch_side = !base || other == NOT_MEASURED;
	cell->mismatch = cell->mismatch_side ? other : base;
	if (base || other)
		return;
	cell->mismatch_side = !cell->records[0]->wrong_pages;
	if (cell->records[cell->mismatch_side]->wrong_pages)
		cell->mismatch = WRONG_PAGES;
	else if (versions_of(cell).n > 1)
		cell->mismatch = OTHER_VERSION;
}

/* Our counters are not tested.  Imported metrics are, if their unit says which way is better. */
static void add_tested_metrics(struct facts *metrics, const struct dataset *data,
			       const struct record *record)
{
	bool ours = record && record->versions.n;

	if (!record)
		return;
	for_each(index, &record->series)
		ours |= is_headline(data->series.at[*index].metric);
	for_each(index, &record->series) {
		const struct series *series = &data->series.at[*index];

		if ((!ours || is_headline(series->metric) || percentile_noise(series->metric)) &&
		    direction_of(series->unit) && !*fact(metrics, series->metric))
			add_fact(metrics, series->metric, series->unit);
	}
}

static void add_cells(struct comparison *comparison, const struct pair *pair,
		      const struct record *base, const struct record *other)
{
	struct facts metrics = { 0 };

	add_tested_metrics(&metrics, pair->base, base);
	add_tested_metrics(&metrics, pair->other, other);
	for_each(metric, &metrics) {
		struct cell cell = {
			.pair = pair,
			.key = base ? &base->key : &other->key,
			.records = { base, other },
			.metric = printable(metric->key),
			.unit = printable(metric->value),
			.percentile = percentile_noise(metric->key) > 0,
		};

		fill_sides(&cell);
		/* A slower side may have made too few operations for its far tail. */
		if (cell.mismatch && cell.percentile && base && other && base->passed &&
		    other->passed)
			continue;
		*push(&comparison->cells) = cell;
	}
	xfree(metrics.at);
}

static const struct dataset *first_on_host(const struct datasets *sides, const char *host,
					   size_t *count)
{
	const struct dataset *first = NULL;

	*count = 0;
	for_each(side, sides)
		if (same(host_of(*side), host) && !(*count)++)
			first = *side;
	return first;
}

/* Results from a fleet are compared within each host. */
static void add_pairs(struct comparison *comparison)
{
	const struct datasets *sides = &comparison->sides;
	struct strings hosts = { 0 };
	size_t count;

	for_each(side, sides)
		if (first_on_host(sides, host_of(*side), &count) && count > 1)
			strings_add_new(&hosts, host_of(*side));
	for_each(side, sides) {
		const bool fleet = hosts.n > 1;
		const struct dataset *base = fleet ? first_on_host(sides, host_of(*side), &count) :
						     sides->at[0];

		if (fleet && count == 1)
			*push(&comparison->unpaired) = *side;
		if (!base || base == *side)
			continue;
		*push(&comparison->pairs) = (struct pair){
			.base = base,
			.other = *side,
			.host = fleet ? host_of(*side) : "",
			.exact = base->engine == ENGINE_COUNTING,
		};
	}
}

static int by_value(const void *a, const void *b)
{
	return CMP(*(const double *)a, *(const double *)b);
}

/* The median boot spread of the table.  In a noisy table, a cell with little spread is chance. */
static double typical_spread(const struct comparison *comparison, bool percentile)
{
	LIST(double) spreads = { 0 };

	for_each(cell, &comparison->cells)
		if (!cell->mismatch && cell->percentile == percentile &&
		    boot_spread(&cell->sides[0], &cell->sides[1]) >= 0)
			*push(&spreads) = boot_spread(&cell->sides[0], &cell->sides[1]);
	sort_list(&spreads, by_value);
	/* Spreads from two boots a side have a median of 0.83 of the true one. */
	return spreads.n ? spreads.at[spreads.n / 2] / 0.83 : 0;
}

/* Bonferroni's correction holds though the cells of one boot depend on each other. */
static void test_cells(struct comparison *comparison, const struct compare_options *options)
{
	const double typical[2] = { typical_spread(comparison, false),
				    typical_spread(comparison, true) };
	struct pool *scratch = pool_new();
	size_t tested[2] = { 0 };

	for_each(cell, &comparison->cells)
		tested[cell->percentile] += !cell->mismatch;
	for_each(cell, &comparison->cells) {
		const double own = cell->percentile ? PERCENTILES_SHARE : 1 - PERCENTILES_SHARE;
		const double share = tested[!cell->percentile] ? own : 1;

		cell->test = (struct test){ INCOMPARABLE, NAN, NAN, NAN, NAN, false, false, 0 };
		if (!cell->mismatch) {
			cell->thresholds = in_pool(scratch, thresholds_for(cell, options));
			pool_clear(scratch);
			cell->thresholds.alpha = TABLE_ALPHA * share / tested[cell->percentile];
			cell->thresholds.worst = fmax(cell->thresholds.worst,
						      typical[cell->percentile]);
			cell->test = test_change(&cell->sides[0], &cell->sides[1],
						 &cell->thresholds);
		}
		comparison->verdicts[cell->test.verdict]++;
	}
}

struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options)
{
	struct comparison comparison = { .sides = *sides };

	add_pairs(&comparison);
	for_each(pair, &comparison.pairs) {
		for_each(record, &pair->base->records)
			add_cells(&comparison, pair, record, matching_record(pair->other, record));
		for_each(record, &pair->other->records)
			if (!matching_record(pair->base, record))
				add_cells(&comparison, pair, NULL, record);
	}
	test_cells(&comparison, options);
	return comparison;
}

enum exit_status comparison_status(const struct comparison *comparison)
{
	bool measured = comparison->cells.n > comparison->verdicts[INCOMPARABLE];
	bool failed = false;

	for_each(cell, &comparison->cells) {
		if (fails_only_on_other(cell) &&
		    cell->records[1]->failure_status == TRIAL_TIMED_OUT)
			return EXIT_FINDING;
		failed |= fails_only_on_other(cell);
	}
	for_each(side, &comparison->sides) {
		if ((*side)->incidents.n)
			return EXIT_FINDING;
		/* Correctness reproducers, and a kernel alone, give no cells. */
		for_each(record, &(*side)->records)
			measured |= !comparison->cells.n && record->passed;
	}
	if (comparison->verdicts[SLOWER])
		return EXIT_FINDING;
	return measured && !failed ? EXIT_CLEAN : EXIT_UNMEASURED;
}
