// SPDX-License-Identifier: GPL-2.0-only
/* The profile, counters and lock waits of a cell's point, per operation and side by side. */
#include "harness/stats/stats.h"

#define SAMPLING_ERRORS 3
#define MIN_RATIO 1.01
#define SINGLE_TRIAL_RATIO 2

double busy_per_operation(const struct cell *cell, int side)
{
	return range_of(cell, side, "user_time").mean + range_of(cell, side, "system_time").mean;
}

/* NR_EVIDENCE_KINDS if it is not measured per operation. */
static enum evidence_kind kind_of(const struct series *series)
{
	static const char *const prefixes[NR_EVIDENCE_KINDS] = {
		[EVIDENCE_FUNCTION] = "profile.",	 [EVIDENCE_LOCK_TIME] = "lock_time.",
		[EVIDENCE_LOCK_WAITS] = "lock_waits.",	 [EVIDENCE_LOCK_LONGEST] = "lock_longest.",
		[EVIDENCE_LOCK_SLEEPS] = "lock_sleeps.",
	};

	for (enum evidence_kind kind = 0; kind < NR_EVIDENCE_KINDS; kind++)
		if (prefixes[kind] && starts_with(series->metric, prefixes[kind]))
			return kind;
	if (same(series->unit, "1/op"))
		return EVIDENCE_EVENTS;
	return same(series->unit, "ns/op") && !is_headline(series->metric) ? EVIDENCE_TIME :
									     NR_EVIDENCE_KINDS;
}

/* The variance of a function's time, from the number of samples that it rests on. */
static double sampling_variance(const struct cell *cell, int side, const struct evidence *row)
{
	const double samples = range_of(cell, side, "profile_samples").mean *
			       trials_with(cell, side, "profile_samples");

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
	struct evidence row = { kind_of(series),
				series->metric,
				{ a.mean, b.mean },
				{ NAN, NAN },
				lie_apart(a, b) || lie_apart(b, a) };

	if (row.kind != EVIDENCE_FUNCTION)
		return row;
	for (int side = 0; side < 2; side++) {
		row.shares[side] = row.values[side];
		row.values[side] *= busy_per_operation(cell, side) / 100;
	}
	row.moved = fabs(row.values[1] - row.values[0]) >
		    SAMPLING_ERRORS * sqrt(sampling_variance(cell, 0, &row) +
					   sampling_variance(cell, 1, &row));
	return row;
}

/* What only one side measured has no change, and goes by its size after those that have. */
static int by_kind_and_change(const void *a, const void *b)
{
	const struct evidence *x = a, *y = b;
	const double change_x = fmax(fabs(x->values[1] - x->values[0]), -1),
		     change_y = fmax(fabs(y->values[1] - y->values[0]), -1);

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

			if (kind_of(series) != NR_EVIDENCE_KINDS &&
			    !(side && series_on(cell, 0, series->metric)))
				*push(&rows) = evidence_of(cell, series);
		}
	}
	sort_list(&rows, by_kind_and_change);
	return rows;
}
