// SPDX-License-Identifier: GPL-2.0-only
/* Which cells there are, which can be compared, and the standards that each is held to. */
#include <math.h>

#include "harness/compare/compare.h"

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

const char *const verdict_names[] = { "slower", "faster", "same", "unresolved", "incomparable" };

/* The further out in the tail, the fewer operations decide the value. */
static const struct {
	const char *metric;
	double noise;
} percentiles[] = { { "latency_p50", 0.1 }, { "latency_p99", 0.2 }, { "latency_p999", 0.3 } };

static double percentile_noise(const char *metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(percentiles); i++)
		if (same(metric, percentiles[i].metric))
			return percentiles[i].noise;
	return 0;
}

double percent(double log_ratio)
{
	return 100 * expm1(log_ratio);
}

double side_value(const struct cell *cell, int side)
{
	return cell->sides[side].boots ? exp(cell->sides[side].mean) : NAN;
}

bool is_counted(const struct cell *cell)
{
	return starts_with(cell->unit, "instructions");
}

bool is_finding(const struct cell *cell)
{
	return cell->judgement.verdict == SLOWER || cell->judgement.verdict == FASTER;
}

/* The base finished this point, and the other kernel never did. */
bool is_lost(const struct cell *cell)
{
	const struct record *other = cell->records[1];

	return cell->sides[0].boots && other && !other->passed && other->trouble &&
	       !same(other->trouble_status, "skipped");
}

/* Large, or a finding if it were the only cell. */
bool is_suspect(const struct cell *cell)
{
	const struct judgement *j = &cell->judgement;
	const double size = fabs(j->change), smallest = cell->standards.smallest;

	return j->verdict == UNRESOLVED && ((size > j->margin && size > smallest) ||
					    (!cell->percentile && size > 2 * smallest));
}

static struct standards standards_for(const struct cell *cell,
				      const struct compare_options *options)
{
	const unsigned int tasks = cell->key->tasks;
	const bool emulated = same(dataset_fact(cell->pair->base, "engine"), "QEMU emulation");
	const char *hypervisor = dataset_fact(cell->pair->base, "hypervisor");
	const bool counted = is_counted(cell);
	const double crowding = tasks && !emulated ? fmin(log(tasks) / log(MANY_TASKS), 1) : 1;
	struct standards standards = {
		.smallest = counted && !cell->percentile ? SMALLEST_COUNTED_EFFECT :
							   SMALLEST_EFFECT,
		.assumed = counted ? NOISE_OF_COUNTS :
				     NOISE_AT_ONE_TASK +
					     crowding * (NOISE_AT_MANY_TASKS - NOISE_AT_ONE_TASK),
		.worst = counted ? WORST_NOISE_OF_COUNTS : NOISE_AT_MANY_TASKS,
		.resolution = cell->percentile ? HISTOGRAM_RESOLUTION :
			      counted	       ? NOISE_OF_COUNTS / 10 :
						 1e-9,
		.sequential = cell->pair->sequential,
		.same_spread = counted,
		.leapt = { !cell->percentile && counter_leapt(cell, 0),
			   !cell->percentile && counter_leapt(cell, 1) },
		.better = direction_of(cell->unit),
	};

	/* A guest shares its processor, its caches and its memory's page tables with strangers. */
	if (!counted && *hypervisor && !same(hypervisor, "none seen"))
		standards.assumed = fmax(standards.assumed, cell->sides[0].trials > 2 ?
								    NOISE_WHEN_VIRTUAL :
								    NOISE_AT_MANY_TASKS);
	if (options->smallest_percent)
		standards.smallest = options->smallest_percent / 100;
	if (options->noise_percent)
		standards.assumed = options->noise_percent / 100;
	standards.assumed = fmax(standards.assumed, percentile_noise(cell->metric));
	standards.worst = fmax(standards.worst, standards.assumed);
	return standards;
}

static const char *why_missing(const struct dataset *data, const struct record *record)
{
	if (record && record->trouble)
		return format("%s on %s: %s", record->trouble_status, data->label, record->trouble);
	return format("not measured on %s", data->label);
}

static const char *different_work(const struct cell *cell)
{
	const struct dataset *sides[] = { cell->pair->base, cell->pair->other };
	struct strings versions = { 0 };

	for (int side = 0; side < 2; side++) {
		if (cell->records[side]->wrong_pages)
			return format("%s %s", sides[side]->label,
				      cell->records[side]->wrong_pages);
		for_each(version, &cell->records[side]->versions)
			strings_add_new(&versions, *version);
	}
	return versions.n > 1 ?
		       format("different work: workload versions %s", join(&versions, " and ")) :
		       NULL;
}

/* Returns why the cell cannot be judged, or NULL. */
static const char *fill_sides(struct cell *cell)
{
	const struct dataset *sides[] = { cell->pair->base, cell->pair->other };
	const char *why = NULL;

	for (int side = 0; side < 2; side++) {
		const struct series *series = cell->records[side] ?
						      find_series(sides[side], cell->records[side],
								  cell->metric) :
						      NULL;
		const double scale = !series ? 0 :
				     !strcasecmp(series->unit, cell->unit) ?
					       1 :
					       seconds_per(series->unit) / seconds_per(cell->unit);

		if (scale > 0 && isfinite(scale))
			cell->sides[side] = summarize(series, scale);
		if (!series)
			why = why_missing(sides[side], cell->records[side]);
		else if (!why && !(scale > 0 && isfinite(scale)))
			why = format("the units differ: %s and %s", cell->unit,
				     printable(series->unit));
		else if (!why && !cell->sides[side].boots)
			why = format("%s has a value that is not above 0", sides[side]->label);
	}
	return why || !cell->records[0] || !cell->records[1] ? why : different_work(cell);
}

/* Counters are evidence, not tests.  Someone else's metrics are judged if they have a direction. */
static void add_judged(struct facts *metrics, const struct dataset *data,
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

	add_judged(&metrics, pair->base, base);
	add_judged(&metrics, pair->other, other);
	for_each(metric, &metrics) {
		struct cell cell = {
			.pair = pair,
			.key = base ? &base->key : &other->key,
			.records = { base, other },
			.metric = printable(metric->key),
			.unit = printable(metric->value),
			.percentile = percentile_noise(metric->key) > 0,
		};

		cell.note = fill_sides(&cell);
		/* A slower side may have made too few operations for its far tail. */
		if (cell.note && cell.percentile && base && other && base->passed && other->passed)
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
			say("Left out %s: it is the only kernel of host %s.", (*side)->path,
			    host_of(*side));
		if (base == *side)
			continue;
		*push(&comparison->pairs) = (struct pair){
			.base = base,
			.other = *side,
			.host = fleet ? host_of(*side) : "",
			.differences = list_differences(base, *side),
			.exact = same(dataset_fact(base, "engine"), "QEMU instruction counting"),
			.sequential = *dataset_fact(*side, "sequential"),
		};
	}
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* In a table that is noisier than the worst we presume, a cell that looks quiet is only lucky. */
static double typical_spread(const struct comparison *comparison, bool percentile)
{
	LIST(double) spreads = { 0 };

	for_each(cell, &comparison->cells)
		if (!cell->note && cell->percentile == percentile &&
		    boot_spread(&cell->sides[0], &cell->sides[1]) >= 0)
			*push(&spreads) = boot_spread(&cell->sides[0], &cell->sides[1]);
	sort_list(&spreads, by_value);
	/* Spreads from two boots a side have a median of 0.83 of the true one. */
	return spreads.n ? spreads.at[spreads.n / 2] / 0.83 : 0;
}

/* Bonferroni's correction holds though the cells of one boot depend on each other. */
static void judge_cells(struct comparison *comparison, const struct compare_options *options)
{
	const double typical[2] = { typical_spread(comparison, false),
				    typical_spread(comparison, true) };
	size_t tested[2] = { 0 };

	for_each(cell, &comparison->cells)
		tested[cell->percentile] += !cell->note;
	for_each(cell, &comparison->cells) {
		const double share = !tested[!cell->percentile] ? 1 :
				     cell->percentile		? PERCENTILES_SHARE :
								  1 - PERCENTILES_SHARE;

		cell->judgement = (struct judgement){ INCOMPARABLE, NAN,   NAN,	  NAN,
						      NAN,	    false, false, 0 };
		if (!cell->note) {
			cell->standards = standards_for(cell, options);
			cell->standards.alpha = TABLE_ALPHA * share / tested[cell->percentile];
			cell->standards.worst = fmax(cell->standards.worst,
						     typical[cell->percentile]);
			cell->judgement = judge(&cell->sides[0], &cell->sides[1], &cell->standards);
		}
		comparison->verdicts[cell->judgement.verdict]++;
	}
}

struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options)
{
	struct comparison comparison = { .sides = *sides };

	add_pairs(&comparison);
	for_each(pair, &comparison.pairs) {
		for (size_t i = 0; i < pair->base->records.n; i++)
			add_cells(&comparison, pair, &pair->base->records.at[i],
				  matching_record(pair->other, pair->base, i));
		for (size_t i = 0; i < pair->other->records.n; i++)
			if (!matching_record(pair->base, pair->other, i))
				add_cells(&comparison, pair, NULL, &pair->other->records.at[i]);
	}
	judge_cells(&comparison, options);
	return comparison;
}

enum exit_status comparison_status(const struct comparison *comparison)
{
	bool measured = comparison->cells.n > comparison->verdicts[INCOMPARABLE];
	bool failed = false;

	for_each(cell, &comparison->cells) {
		if (is_lost(cell) && same(cell->records[1]->trouble_status, "timed out"))
			return EXIT_FINDING;
		failed |= is_lost(cell);
	}
	for_each(side, &comparison->sides) {
		if ((*side)->incidents.n)
			return EXIT_FINDING;
		/* Correctness reproducers, and a kernel alone, give no cells. */
		for_each(record, &(*side)->records)
			measured |= !comparison->cells.n && record->passed;
	}
	return comparison->verdicts[SLOWER] ? EXIT_FINDING :
	       measured && !failed	    ? EXIT_CLEAN :
					      EXIT_UNMEASURED;
}
