// SPDX-License-Identifier: GPL-2.0-only
/* The verdict on one cell, from its change and its margins; or the boots that it still needs. */
#include "harness/stats/rules.h"

#define SUSPECTS_RISK 3 /* times that of a finding */

double without_drift(double change, const struct thresholds *thresholds)
{
	return change - fmin(fmax(change, thresholds->min_drift), thresholds->max_drift);
}

enum verdict direction_of_change(const struct cell *cell)
{
	return is_loss(cell) ? SLOWER : FASTER;
}

/* It has to hold whether the machine's drift acted on this cell or not. */
static bool is_within_smallest(const struct test *test, const struct thresholds *thresholds)
{
	return expm1(test->change - thresholds->min_drift + test->margin) < thresholds->smallest &&
	       expm1(test->change - thresholds->max_drift - test->margin) > -thresholds->smallest;
}

/* As when neither kernel leaks.  No noise is assumed of nothing. */
static bool is_nothing_on_both(const struct cell *cell)
{
	return cell->quantity->is_memory &&
	       is_under_floor(fmax(side_value(cell, BASE), side_value(cell, OTHER)),
			      cell->quantity);
}

static bool is_too_small_to_mention(const struct cell *cell)
{
	return is_nothing_on_both(cell) ||
	       (cell->quantity->is_incidental &&
		fabs(cell->test.change) < log1p(cell->thresholds.smallest));
}

/* The table margin pays for picking a cell by its timing.  This one was picked by a counter. */
static bool has_counter_support(const struct cell *cell)
{
	const enum side slower = is_loss(cell) ? OTHER : BASE;

	return !cell->test.provisional && cell->thresholds.tenfold[slower];
}

void call_with_support(struct cell *cell, enum support support)
{
	cell->test.verdict = direction_of_change(cell);
	cell->test.margin = cell->test.supported_margin;
	cell->test.support = support;
}

/* This margin is never less than the change, so it can only show that the kernels are the same. */
static void use_agreement_of_parts(struct test *test, const struct thresholds *thresholds)
{
	struct test by_parts = *test;

	by_parts.margin = fmax(thresholds->parts_margin, thresholds->resolution);
	if (!is_within_smallest(&by_parts, thresholds))
		return;
	test->margin = fmin(test->margin, by_parts.margin);
	test->parts_agree = true;
	test->provisional = false;
}

void test_change(struct cell *cell)
{
	struct test *test = &cell->test;

	*test = measure_change(cell);
	use_agreement_of_parts(test, &cell->thresholds);
	if (is_within_smallest(test, &cell->thresholds) || is_too_small_to_mention(cell))
		test->verdict = SAME;
	else if (fabs(test->net_change) > test->table_margin)
		test->verdict = direction_of_change(cell);
	else if (has_counter_support(cell) && fabs(test->net_change) > test->supported_margin)
		call_with_support(cell, SUPPORT_COUNTER);
}

/* If its change and its noise stay as they are. */
static bool would_settle(struct cell cell, unsigned int boots)
{
	for_each_side(side)
		cell.sides[side] = (struct summary){
			.boots = boots,
			.trials = boots,
			.mean = cell.sides[side].mean,
			.between = (boots - 1) * pow(cell.test.noise, 2),
			.step = cell.sides[side].step,
		};
	test_change(&cell);
	return cell.test.verdict != UNRESOLVED;
}

/* The further boots a side, by bisection. */
unsigned int boots_to_settle(const struct cell *cell)
{
	unsigned int too_few = 0, enough = MANY_BOOTS;

	while (enough - too_few > 1) {
		const unsigned int more = (too_few + enough) / 2;

		if (would_settle(*cell, fewest_boots(cell) + more))
			enough = more;
		else
			too_few = more;
	}
	return enough;
}

/* Some of a large table's points always lie outside their intervals. */
static bool is_usual_luck(const struct cell *cell, double size)
{
	const struct table_noise *table = &cell->thresholds.table;

	return table->df && size < t_critical(SUSPECTS_RISK * cell->thresholds.alpha, table->df) *
					    table->scatter * boot_factor(cell->sides);
}

/* An interval from few boots is wide, however little the cell's own trials and boots vary. */
static bool stands_out(const struct cell *cell, double size)
{
	const double boot_error = fewest_boots(cell) > 1 ?
					  boot_spread(cell->sides) * boot_factor(cell->sides) :
					  0;

	return !cell->secondary && size > 2 * cell->thresholds.smallest &&
	       size > CLEARLY * fmax(trial_error(cell->sides), boot_error / 2);
}

static bool is_suspect_at(const struct cell *cell, double change)
{
	const double size = fabs(change);

	if (cell->test.verdict != UNRESOLVED ||
	    size <= fmax(cell->thresholds.smallest, 2 * noise_floor(cell)) ||
	    is_usual_luck(cell, size))
		return false;
	return size > cell->test.margin || stands_out(cell, size);
}

bool is_suspect(const struct cell *cell)
{
	return is_suspect_at(cell, cell->test.net_change);
}

bool is_negligible(const struct cell *cell)
{
	if (cell->test.verdict == SAME && is_nothing_on_both(cell))
		return true;
	return cell->test.verdict == SAME && cell->quantity->background &&
	       (fabs(cell->test.change) + cell->test.margin > cell->quantity->smallest ||
		!cell->test.change) &&
	       cell->thresholds.smallest > cell->quantity->smallest;
}

bool moved_with_machine(const struct cell *cell)
{
	return is_suspect_at(cell, cell->test.change) && !is_suspect(cell);
}
