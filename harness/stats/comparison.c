// SPDX-License-Identifier: GPL-2.0-only
/* Which cells there are, which can be compared, and the thresholds that each is held to. */
#include "harness/stats/evidence.h"

#define PERCENTILES_SHARE 0.2

#define MANY_TASKS 10
#define NOISE_WHEN_VIRTUAL 0.10
#define HISTOGRAM_RESOLUTION 0.008

/* As shares of the true spread: from two boots a side, and from three less the furthest. */
#define MEDIAN_SPREAD 0.83
#define MEDIAN_SPREAD_WITHOUT_STRAY 0.55

#define HEAVY_DRIFT 0.25

/* 10%, 20% and 30%: the further out in the tail, the fewer operations decide the value. */
static double percentile_noise(const char *metric)
{
	if (same(metric, "latency_p50"))
		return 0.1;
	return same(metric, "latency_p99") ? 0.2 : same(metric, "latency_p999") ? 0.3 : 0;
}

static double drift_of(const struct cell *cell, enum control control)
{
	const double drift = cell->pair->kernel_caused_drift ? 0 : cell->pair->drift[control];

	/* Drift over 25% means that other tasks were competing; ignore percentiles. */
	return cell->percentile && fabs(drift) > HEAVY_DRIFT ? copysign(INFINITY, drift) : drift;
}

static struct thresholds thresholds_for(const struct cell *cell,
					const struct compare_options *options)
{
	const unsigned int tasks = cell->key->tasks;
	const struct noise *noise = &cell->quantity->noise;
	const bool counted = cell->quantity->is_count, headline = cell->kind == METRIC_HEADLINE;
	const double task_factor = tasks && !cell->pair->base->emulated ?
					   fmin(log(tasks) / log(MANY_TASKS), 1) :
					   1;
	struct thresholds thresholds = {
		.smallest =
			(cell->percentile ? default_measure.headline : cell->quantity)->smallest,
		.assumed_noise = noise->one_task +
				 task_factor * (noise->many_tasks - noise->one_task),
		.max_noise = noise->worst,
		.resolution = cell->percentile ? HISTOGRAM_RESOLUTION : noise->resolution,
		.sequential = cell->pair->other->sequential,
		.same_spread = counted,
		.tenfold = { headline && has_tenfold_counter(cell, BASE),
			     headline && has_tenfold_counter(cell, OTHER) },
		.better = direction_of(cell->unit),
	};

	thresholds.resolution = fmax(thresholds.resolution, noise_floor(cell));
	if (noise->builds &&
	    other_condition(&cell->records[0]->conditions, &cell->records[1]->conditions, BUILD))
		thresholds.resolution = fmax(thresholds.resolution, noise->builds);
	thresholds.max_noise = fmax(thresholds.max_noise, thresholds.resolution);
	for (enum control control = 0; control < NR_CONTROLS; control++) {
		const double drift = drift_of(cell, control) * thresholds.better;

		thresholds.min_drift = fmin(thresholds.min_drift, drift);
		thresholds.max_drift = fmax(thresholds.max_drift, drift);
	}
	/* A virtual machine shares its processors and caches with other guests. */
	if (!counted && cell->pair->base->virtual_machine)
		thresholds.assumed_noise = cell->sides[0].trials > 2 ?
						   fmax(thresholds.assumed_noise,
							NOISE_WHEN_VIRTUAL) :
						   noise->many_tasks;
	if (options->smallest_percent)
		thresholds.smallest = options->smallest_percent / 100;
	if (options->noise_percent)
		thresholds.assumed_noise = options->noise_percent / 100;
	thresholds.assumed_noise = fmax(thresholds.assumed_noise, percentile_noise(cell->metric));
	thresholds.max_noise = fmax(thresholds.max_noise, thresholds.assumed_noise);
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

static bool have_other_tasks(const struct record *a, const struct record *b)
{
	return a->key.tasks && b->key.tasks ? a->key.tasks != b->key.tasks :
					      tasks_differ(a->task_bounds, b->task_bounds);
}

/* Pasted results match loosely, so their amounts may still differ. */
static bool do_other_work(const struct point_key *a, const struct point_key *b)
{
	return differ_in_amount(a->params, b->params) || (a->size && b->size && a->size != b->size);
}

static enum mismatch check_side(const struct record *record)
{
	return record->wrong_pages ? WRONG_PAGES : record->mixture ? MIXED_CONDITIONS : COMPARABLE;
}

static enum mismatch check_both(const struct cell *cell)
{
	const struct record *base = cell->records[0], *other = cell->records[1];

	if (cell->pair->other_stalls)
		return OTHER_STALLS;
	if (versions_of(cell).n > 1)
		return OTHER_VERSION;
	if (have_other_tasks(base, other))
		return OTHER_TASKS;
	if (base->tool && do_other_work(&base->key, &other->key))
		return OTHER_COMMAND;
	return unlike_condition(cell) ? OTHER_CONDITIONS : COMPARABLE;
}

static void fill_sides(struct cell *cell)
{
	const enum mismatch base = summarize_side(cell, 0), other = summarize_side(cell, 1);

	cell->mismatch_side = !base || other == NOT_MEASURED;
	cell->mismatch = cell->mismatch_side ? other : base;
	if (base || other)
		return;
	cell->mismatch_side = !check_side(cell->records[0]);
	cell->mismatch = check_side(cell->records[cell->mismatch_side]) ?: check_both(cell);
}

/* Of our own metrics, headlines, percentiles and figures.  Of others, all with a direction. */
static bool is_tested(const struct series *series, bool ours, bool beside_headline)
{
	if (!direction_of(series->unit) || series->kind == METRIC_UNJUDGED)
		return false;
	return series->kind == METRIC_HEADLINE || series->kind == METRIC_PERCENTILE ||
	       series->kind == METRIC_FIGURE ||
	       !(ours || (beside_headline && is_evidence(series->metric)));
}

static void add_cell(struct comparison *comparison, struct cell cell, const struct series *series)
{
	cell.metric = printable(series->metric);
	cell.unit = printable(series->unit);
	cell.kind = series->kind;
	cell.quantity = series->quantity;
	cell.percentile = series->kind == METRIC_PERCENTILE;
	in_pool(comparison->scratch, fill_sides(&cell));

	const bool needless = in_pool(comparison->scratch, adds_nothing(&cell, series));

	pool_clear(comparison->scratch);
	if (needless)
		return;
	/* A slower side may have made too few operations for its far tail. */
	if (!(cell.mismatch && cell.percentile && cell.records[0] && cell.records[1] &&
	      cell.records[0]->passed && cell.records[1]->passed))
		*push(&comparison->cells) = cell;
}

static void add_cells(struct comparison *comparison, const struct pair *pair,
		      const struct record *base, const struct record *other)
{
	const struct cell point = { pair, base ? &base->key : &other->key,
				    .records = { base, other } };
	bool ours = false, beside_headline = false;

	for (int side = 0; side < 2; side++) {
		const struct record *record = point.records[side];

		ours |= record && (record->versions.n || side_of(&point, side)->ours);
		beside_headline |= record && has_headline(side_of(&point, side), record);
	}
	for (int side = !base; side < 1 + !!other; side++) {
		for_each(index, &point.records[side]->series) {
			const struct series *series = &side_of(&point, side)->series.at[*index];
			const struct series *earlier = side ? series_on(&point, 0, series->metric) :
							      NULL;

			if (is_tested(series, ours, beside_headline) &&
			    !details_a_count(side_of(&point, side), point.records[side], series) &&
			    !(earlier && is_tested(earlier, ours, beside_headline)))
				add_cell(comparison, point, series);
		}
	}
}

struct host {
	const struct dataset *first;
	size_t kernels;
};

const struct dataset *patch_before(const struct datasets *sides, const struct dataset *patch)
{
	const char *commit = dataset_fact(patch, "follows");

	for_each(side, sides) {
		if (!*commit || *side == patch)
			break;
		if (same(dataset_fact(*side, "commit"), commit) &&
		    same(host_of(*side), host_of(patch)))
			return *side;
	}
	return NULL;
}

/* Results from a fleet are compared within each host, and a series patch by patch. */
static void add_pairs(struct comparison *comparison)
{
	const struct datasets *sides = &comparison->sides;
	LIST(struct host) hosts = { 0 };
	struct map names = { 0 };
	size_t with_pairs = 0;

	for_each(side, sides) {
		struct host *host = item_for(&hosts, map_intern(&names, host_of(*side)));

		host->first = host->first ?: *side;
		with_pairs += ++host->kernels == 2;
	}
	for_each(side, sides) {
		const bool fleet = with_pairs > 1;
		const struct host *host = item_for(&hosts, map_intern(&names, host_of(*side)));
		const struct dataset *base = patch_before(sides, *side) ?:
						     (fleet ? host->first : sides->at[0]);

		if (fleet && host->kernels == 1)
			*push(&comparison->unpaired) = *side;
		if (base == *side)
			continue;
		*push(&comparison->pairs) = (struct pair){
			.base = base,
			.other = *side,
			.host = fleet ? host_of(*side) : "",
			.other_stalls = !same(dataset_fact(base, "stalls"),
					      dataset_fact(*side, "stalls")),
		};
	}
}

static double spread_of_all(const struct cell *cell)
{
	return boot_spread(&cell->sides[0], &cell->sides[1]);
}

/* The median boot spread of the table.  In a noisy table, a cell with little spread is chance. */
static double median_spread(const struct comparison *comparison, bool percentile,
			    double (*measure)(const struct cell *))
{
	LIST(double) spreads = { 0 };

	for_each(cell, &comparison->cells) {
		const double spread = cell->mismatch || cell->percentile != percentile ?
					      NAN :
					      in_pool(comparison->scratch, measure(cell));

		pool_clear(comparison->scratch);
		if (spread >= 0)
			*push(&spreads) = spread;
	}
	sort_list(&spreads, by_number);
	return spreads.n ? spreads.at[spreads.n / 2] : 0;
}

/* The trials that were lost may be the worst.  What is left can show no more than that. */
static void distrust_partial_side(struct cell *cell)
{
	for (int side = 0; side < 2; side++) {
		if (is_mostly_lost(cell->records[side]) &&
		    cell->test.verdict != (side ? SLOWER : FASTER)) {
			cell->mismatch = MOSTLY_LOST;
			cell->mismatch_side = side;
		}
	}
}

struct typical_spread {
	double all, without_strays;
};

static void test_cell(struct cell *cell, double alpha, struct typical_spread typical)
{
	const double least = cell->thresholds.max_noise;

	cell->thresholds.alpha = alpha;
	cell->thresholds.max_noise = fmax(least, typical.all);
	cell->test = test_change(&cell->sides[0], &cell->sides[1], &cell->thresholds);
	test_without_strays(cell, fmax(least, fmin(typical.all, typical.without_strays)));
	distrust_partial_side(cell);
	distrust_fixed_duration(cell);
	if (page_lists_may_explain(cell))
		cell->mismatch = OTHER_PAGE_LISTS;
}

/* Bonferroni's correction holds though the cells of one boot depend on each other. */
static void test_cells(struct comparison *comparison)
{
	struct typical_spread typical[2];
	size_t tested[2] = { 0 };

	for (int kind = 0; kind < 2; kind++)
		typical[kind] = (struct typical_spread){
			median_spread(comparison, kind, spread_of_all) / MEDIAN_SPREAD,
			median_spread(comparison, kind, spread_without_stray) /
				MEDIAN_SPREAD_WITHOUT_STRAY
		};
	for_each(cell, &comparison->cells)
		tested[cell->percentile] += !cell->mismatch;
	for_each(cell, &comparison->cells) {
		const double own = cell->percentile ? PERCENTILES_SHARE : 1 - PERCENTILES_SHARE;
		const double share = tested[!cell->percentile] ? own : 1;

		if (!cell->mismatch)
			in_pool(comparison->scratch,
				test_cell(cell, TABLE_ALPHA * share / tested[cell->percentile],
					  typical[cell->percentile]));
		pool_clear(comparison->scratch);
		if (cell->mismatch)
			cell->test = (struct test){ .verdict = INCOMPARABLE,
						    .change = NAN,
						    .margin = NAN,
						    .net_change = NAN,
						    .table_margin = NAN,
						    .noise = NAN };
	}
	for_each(pair, &comparison->pairs)
		with_temporaries(judge_neighbours(pair));
	for_each(cell, &comparison->cells)
		comparison->verdicts[cell->test.verdict]++;
}

static void set_thresholds(const struct comparison *comparison, struct pair *pair)
{
	for_each(cell, &pair->cells) {
		if (!cell->mismatch)
			cell->thresholds = in_pool(comparison->scratch,
						   thresholds_for(cell, &comparison->options));
		pool_clear(comparison->scratch);
	}
	if (!comparison->options.noise_percent)
		with_temporaries(estimate_table_noise(pair));
}

struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options)
{
	struct comparison comparison = { .sides = *sides,
					 .options = *options,
					 .scratch = pool_new() };
	size_t first = 0;

	add_pairs(&comparison);
	for_each(pair, &comparison.pairs) {
		const size_t before = comparison.cells.n;

		match_records(pair);
		with_temporaries(measure_drift(pair));
		for_each(record, &pair->base->records)
			add_cells(&comparison, pair, record, partner_of(pair, 0, record));
		for_each(record, &pair->other->records)
			if (!partner_of(pair, 1, record))
				add_cells(&comparison, pair, NULL, record);
		pair->cells.n = comparison.cells.n - before;
	}
	for_each(pair, &comparison.pairs) {
		pair->cells.at = pair->cells.n ? &comparison.cells.at[first] : NULL;
		first += pair->cells.n;
		set_thresholds(&comparison, pair);
	}
	test_cells(&comparison);
	return comparison;
}

struct comparison compare_two(const struct datasets *sides, size_t base, size_t other,
			      const struct compare_options *options)
{
	struct datasets two = { 0 };

	*push(&two) = sides->at[base];
	*push(&two) = sides->at[other];
	return compare_datasets(&two, options);
}

const struct cell *find_cell(const struct comparison *comparison, const struct record *base,
			     const char *metric)
{
	for_each(cell, &comparison->cells)
		if (cell->records[0] == base && same(cell->metric, metric))
			return cell;
	return NULL;
}
