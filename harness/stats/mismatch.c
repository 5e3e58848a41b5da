// SPDX-License-Identifier: GPL-2.0-only
/* Why the two sides of a cell cannot be compared. */
#include "harness/stats/evidence.h"
#include "harness/stats/rules.h"

static void set_mismatch(struct cell *cell, enum mismatch mismatch, enum side side)
{
	cell->mismatch = mismatch;
	cell->mismatch_side = side;
}

static enum mismatch summarize_side(struct cell *cell, enum side side)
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

static enum mismatch check_side(const struct record *record)
{
	return record->wrong_pages ? WRONG_PAGES : record->mixture ? MIXED_CONDITIONS : COMPARABLE;
}

struct strings versions_of(const struct cell *cell)
{
	struct strings versions = { 0 };

	for_each_side(side)
		for_each(version, &cell->records[side]->versions)
			strings_add_new(&versions, *version);
	return versions;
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

/* Other machines and settings may be what is compared.  Other work or another instrument is not. */
const char *unlike_condition(const struct cell *cell)
{
	return other_condition(&cell->records[BASE]->conditions, &cell->records[OTHER]->conditions,
			       PROGRAM | ENGINE | (cell->quantity->is_count ? METHOD : 0));
}

static enum mismatch check_both(const struct cell *cell)
{
	const struct record *base = cell->records[BASE], *other = cell->records[OTHER];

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

void summarize_sides(struct cell *cell)
{
	const enum mismatch base = summarize_side(cell, BASE), other = summarize_side(cell, OTHER);

	if (base && other != NOT_MEASURED)
		set_mismatch(cell, base, BASE);
	else if (other)
		set_mismatch(cell, other, OTHER);
	else if (check_side(cell->records[BASE]))
		set_mismatch(cell, check_side(cell->records[BASE]), BASE);
	else
		set_mismatch(cell, check_side(cell->records[OTHER]) ?: check_both(cell), OTHER);
	if (!cell->mismatch)
		summarize_twins(cell);
}

/* The lost trials may have been the worst, so the rest can only show that this side is worse. */
static void distrust_partial_side(struct cell *cell, enum side side)
{
	const enum verdict this_side_worse = side == OTHER ? SLOWER : FASTER;

	if (is_mostly_lost(cell->records[side]) && cell->test.verdict != this_side_worse)
		set_mismatch(cell, MOSTLY_LOST, side);
}

static bool has_fixed_duration(const struct cell *cell, enum side side)
{
	const struct series *series = series_on(cell, side, FIXED_DURATION);

	return series && 2 * series->values.n >= cell->records[side]->passed;
}

/* A command that stops after a set time, such as `timeout 10 ...`, takes as long on any kernel. */
static void distrust_fixed_duration(struct cell *cell)
{
	const enum side fixed = has_fixed_duration(cell, BASE) ? BASE : OTHER;
	const enum side unfixed = opposite(fixed);

	if (!has_fixed_duration(cell, fixed) || cell->quantity->is_memory)
		return;
	if (!has_fixed_duration(cell, unfixed)) {
		/* Only one side ran into the limit, so the true difference is larger still. */
		if (is_finding(cell))
			return;
		/* The other side went on well past it, so it was no limit. */
		if (log(range_of(cell, unfixed, "time").mean / range_of(cell, fixed, "time").mean) >
		    MIN_MOVE)
			return;
	}
	set_mismatch(cell, DURATION_FIXED, fixed);
}

void distrust_verdict(struct cell *cell)
{
	for_each_side(side)
		distrust_partial_side(cell, side);
	distrust_fixed_duration(cell);
	if (page_lists_may_explain(cell))
		cell->mismatch = OTHER_PAGE_LISTS;
	if (copy_width_may_explain(cell))
		cell->mismatch = OTHER_COPY_WIDTH;
}
