// SPDX-License-Identifier: GPL-2.0-only
/* The profile, counters and lock waits of a cell's point, per operation and side by side. */
#include "harness/stats/stats.h"

#define SAMPLING_ERRORS 3
#define MIN_RATIO 1.01
#define SINGLE_TRIAL_RATIO 2

double whole_change(const struct cell *cell)
{
	return range_of(cell, 1, cell->metric).mean - range_of(cell, 0, cell->metric).mean;
}

double busy_per_operation(const struct cell *cell, int side)
{
	return range_of(cell, side, "user_time").mean + range_of(cell, side, "system_time").mean;
}

/* NR_EVIDENCE_KINDS if it is not measured per operation, or says nothing here. */
static enum evidence_kind kind_of(const struct cell *cell, const struct series *series)
{
	static const char *const prefixes[NR_EVIDENCE_KINDS] = {
		[EVIDENCE_LINE] = "shared_line.",	   [EVIDENCE_PAIR] = "shared_pair.",
		[EVIDENCE_LOCK_TIME] = "lock_time.",	   [EVIDENCE_LOCK_WAITS] = "lock_waits.",
		[EVIDENCE_LOCK_LONGEST] = "lock_longest.", [EVIDENCE_LOCK_SLEEPS] = "lock_sleeps.",
	};
	const char *metric = series->metric;

	for (enum evidence_kind kind = 0; kind < NR_EVIDENCE_KINDS; kind++)
		if (prefixes[kind] && starts_with(metric, prefixes[kind]))
			return kind;
	/* Counts replace the samples of a profile. */
	if (is_part_of_count(series->kind) || starts_with(metric, "profile.")) {
		if (is_part_of_count(series->kind) != is_split(cell))
			return NR_EVIDENCE_KINDS;
		return ends_with(metric, STRING_SUFFIX) ? EVIDENCE_STRING : EVIDENCE_FUNCTION;
	}
	if (same(series->unit, "1/op"))
		return EVIDENCE_EVENTS;
	/* Under --sharing a time is mostly the plugin's. */
	return same(series->unit, "ns/op") && series->kind != METRIC_HEADLINE &&
			       !counts_sharing(cell) ?
		       EVIDENCE_TIME :
		       NR_EVIDENCE_KINDS;
}

static double noise_of_part(const struct cell *cell)
{
	return cell->quantity->noise.part *
	       fmax(range_of(cell, 0, cell->metric).mean, range_of(cell, 1, cell->metric).mean);
}

/* The variance of a function's time, from the number of samples that it rests on. */
static double sampling_variance(const struct cell *cell, int side, const struct evidence *row)
{
	const struct series *series = series_on(cell, side, "profile_samples");
	const double samples =
		series ? range_of(cell, side, "profile_samples").mean * series->values.n : NAN;

	return pow(busy_per_operation(cell, side) / samples, 2) *
	       fmax(row->shares[side] / 100 * samples, 1);
}

/* A single trial shows no spread, so it has to be far off. */
static bool lie_apart(struct range low, struct range high)
{
	const bool single = low.min == low.max || high.min == high.max;

	return high.min > low.max * (single ? SINGLE_TRIAL_RATIO : MIN_RATIO);
}

static struct evidence evidence_of(const struct cell *cell, const struct series *series)
{
	const struct range a = range_of(cell, 0, series->metric),
			   b = range_of(cell, 1, series->metric);
	struct evidence row = { .kind = kind_of(cell, series),
				.metric = series->metric,
				.values = { a.mean, b.mean },
				.shares = { NAN, NAN },
				.moved = lie_apart(a, b) || lie_apart(b, a) };

	if (is_part_of_count(series->kind)) {
		for (int side = 0; side < 2; side++)
			row.shares[side] = 100 * row.values[side] /
					   range_of(cell, side, cell->metric).mean;
		row.moved = (a.min > b.max || b.min > a.max) &&
			    fabs(b.mean - a.mean) > noise_of_part(cell);
	} else if (row.kind == EVIDENCE_FUNCTION) {
		for (int side = 0; side < 2; side++) {
			row.shares[side] = row.values[side];
			row.values[side] *= busy_per_operation(cell, side) / 100;
		}
		row.moved = fabs(row.values[1] - row.values[0]) >
			    SAMPLING_ERRORS * sqrt(sampling_variance(cell, 0, &row) +
						   sampling_variance(cell, 1, &row));
	}
	row.net = row.values[1] - row.values[0];
	return row;
}

/* What only one side measured has no change, and goes by its size after those that have. */
static int by_kind_and_change(const void *a, const void *b)
{
	const struct evidence *x = a, *y = b;
	const double change_x = fmax(fabs(x->net), -1), change_y = fmax(fabs(y->net), -1);

	if (x->kind != y->kind || change_x != change_y)
		return CMP(x->kind, y->kind) ?: CMP(change_y, change_x);
	return CMP(fmax(y->values[0], y->values[1]), fmax(x->values[0], x->values[1])) ?:
		       strcmp(x->metric, y->metric);
}

struct evidence_list list_evidence(const struct cell *cell)
{
	struct evidence_list rows = { 0 };

	for (int side = 0; side < 2; side++) {
		for_each(index, &cell->records[side]->series) {
			const struct series *series = &side_of(cell, side)->series.at[*index];

			if (kind_of(cell, series) != NR_EVIDENCE_KINDS &&
			    !(side && series_on(cell, 0, series->metric)))
				*push(&rows) = evidence_of(cell, series);
		}
	}
	if (is_split(cell))
		offset_moves(cell, rows);
	for_each(row, &rows)
		row->moved &= !row->partners.n || fabs(row->net) > noise_of_part(cell);
	sort_list(&rows, by_kind_and_change);
	return rows;
}
