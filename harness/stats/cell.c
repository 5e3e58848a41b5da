// SPDX-License-Identifier: GPL-2.0-only
/* Properties of a cell, and the ranking of cells. */
#include "harness/stats/stats.h"

#define STANDS_OUT 3	/* standard deviations */
#define SUSPECTS_RISK 3 /* times that of a finding */
#define ECHO_SHARE 0.5	/* of a percentile's change, that its headline has too */

const struct dataset *side_of(const struct cell *cell, int side)
{
	return side ? cell->pair->other : cell->pair->base;
}

const struct series *series_on(const struct cell *cell, int side, const char *metric)
{
	return find_series(side_of(cell, side), cell->records[side], metric);
}

/* A workload may know that it is chaotic: a few boots can then agree by chance. */
double noise_floor(const struct cell *cell)
{
	double percent = 0;

	for (int side = 0; side < 2; side++) {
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

struct range range_of(const struct cell *cell, int side, const char *metric)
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

struct strings versions_of(const struct cell *cell)
{
	struct strings versions = { 0 };

	for (int side = 0; side < 2; side++)
		for_each(version, &cell->records[side]->versions)
			strings_add_new(&versions, *version);
	return versions;
}

/* Other machines and settings may be what is compared.  Other work or another instrument is not. */
const char *unlike_condition(const struct cell *cell)
{
	const struct facts *base = &cell->records[0]->conditions,
			   *other = &cell->records[1]->conditions;

	return other_condition(base, other,
			       PROGRAM | ENGINE | (cell->quantity->is_count ? METHOD : 0));
}

unsigned int fewest_boots(const struct cell *cell)
{
	return MIN(cell->sides[BASE].boots, cell->sides[OTHER].boots);
}

double percent(double log_ratio)
{
	return 100 * expm1(log_ratio);
}

double side_value(const struct cell *cell, int side)
{
	return cell->sides[side].boots ? exp(cell->sides[side].mean) : NAN;
}

bool is_split(const struct cell *cell)
{
	for_each_side(side)
		if (!cell->records[side] || !cell->records[side]->has_parts)
			return false;
	return cell->quantity->is_count;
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
	return cell->sides[0].boots && !is_mostly_lost(cell->records[0]) &&
	       is_mostly_lost(cell->records[1]);
}

bool has_counters(const struct cell *cell)
{
	return cell->percentile || cell->kind == METRIC_HEADLINE;
}

bool is_profiled(const struct cell *cell)
{
	return is_split(cell) ||
	       (series_on(cell, 0, "profile_samples") && series_on(cell, 1, "profile_samples"));
}

double worst_loss(const struct cell *cell)
{
	const struct thresholds *thresholds = &cell->thresholds;
	/* A machine that ran faster may hide a loss. */
	const double drift = thresholds->better > 0 ? thresholds->max_drift : thresholds->min_drift;

	return cell->test.margin - thresholds->better * (cell->test.change - drift);
}

/* Large beside what its own trials and boots vary. */
static bool stands_out(const struct cell *cell, double size)
{
	const struct summary *sides = cell->sides;

	return size > STANDS_OUT * trial_error(&sides[0], &sides[1]) &&
	       size > STANDS_OUT / 2.0 * fmax(boot_error(&sides[0], &sides[1]), 0);
}

/* Some of a large table's points always lie outside their intervals. */
static bool is_usual_luck(const struct cell *cell, double size)
{
	const struct table_noise *table = &cell->thresholds.table;

	return table->df &&
	       size < t_critical(SUSPECTS_RISK * cell->thresholds.alpha, table->df) *
			       table->scatter *
			       error_factor(cell->sides[0].boots, cell->sides[1].boots);
}

static bool is_suspect_at(const struct cell *cell, double change)
{
	const double size = fabs(change), smallest = cell->thresholds.smallest;

	if (cell->test.verdict != UNRESOLVED || size <= fmax(smallest, 2 * noise_floor(cell)) ||
	    is_usual_luck(cell, size))
		return false;
	return size > cell->test.margin ||
	       (!cell->percentile && size > 2 * smallest && stands_out(cell, size));
}

bool is_suspect(const struct cell *cell)
{
	return is_suspect_at(cell, cell->test.net_change);
}

bool moved_with_machine(const struct cell *cell)
{
	return is_suspect_at(cell, cell->test.change) && !is_suspect(cell);
}

bool repeats_headline(const struct cell *cell)
{
	const struct cell *headline = cell->percentile && !cell->mismatch ?
					      headline_cell(cell->pair, cell->records[0]) :
					      NULL;

	if (!headline || headline->percentile || headline->mismatch ||
	    (is_finding(cell) && !is_finding(headline)))
		return false;

	const double share = headline->test.change * headline->thresholds.better /
			     (cell->test.change * cell->thresholds.better);

	return share > ECHO_SHARE;
}

bool is_new_finding(const struct cell *cell)
{
	return is_finding(cell) && !repeats_headline(cell);
}

/* A finding ranks by the near end of its interval, and an unresolved cell by its loss. */
static double importance(const struct cell *cell)
{
	const struct test *test = &cell->test;

	if (test->verdict != UNRESOLVED)
		return fabs(test->change) - test->margin;
	return -test->net_change * cell->thresholds.better;
}

/* Within a verdict, rates come before percentiles. */
static int by_importance(const void *a, const void *b)
{
	static const int rank[] = {
		[FASTER] = 1, [UNRESOLVED] = 2, [SAME] = 3, [INCOMPARABLE] = 4
	};
	const struct cell *x = *(const struct cell *const *)a, *y = *(const struct cell *const *)b;

	if (x->test.verdict != y->test.verdict)
		return CMP(rank[x->test.verdict], rank[y->test.verdict]);
	return CMP(x->percentile, y->percentile) ?:
						   (CMP(importance(y), importance(x)) ?: CMP(x, y));
}

const struct cell *widest_loss(struct cells cells)
{
	const struct cell *widest = NULL;

	for_each(cell, &cells)
		if (worst_loss(*cell) > (widest ? worst_loss(widest) : 0))
			widest = *cell;
	return widest;
}

/* Of one pair, or of all if it is NULL. */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *))
{
	struct cells cells = { 0 };

	for_each(cell, pair ? &pair->cells : &comparison->cells)
		if (wanted(cell))
			*push(&cells) = cell;
	sort_list(&cells, by_importance);
	return cells;
}

struct turn {
	const struct cell *cell;
	size_t round, rank;
};

static int by_turn(const void *a, const void *b)
{
	const struct turn *x = a, *y = b;

	return CMP(x->cell->test.verdict, y->cell->test.verdict) ?:
		       (CMP(x->round, y->round) ?: CMP(x->rank, y->rank));
}

/* So that one workload's many points do not crowd out another's. */
struct cells by_workload_in_turn(struct cells ranked)
{
	LIST(struct turn) turns = { 0 };
	LIST(size_t) rounds = { 0 };
	struct map workloads = { 0 };
	struct cells cells = { 0 };

	for_each(cell, &ranked) {
		size_t *round = item_for(&rounds, map_intern(&workloads, (*cell)->key->workload));

		*push(&turns) = (struct turn){ *cell, (*round)++, cell - ranked.at };
	}
	sort_list(&turns, by_turn);
	for_each(turn, &turns)
		*push(&cells) = turn->cell;
	return cells;
}
