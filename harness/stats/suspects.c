// SPDX-License-Identifier: GPL-2.0-only
/* A suspect is an unresolved cell whose change is worth another boot, and a word to the user. */
#include "harness/stats/rules.h"

#define SUSPECTS_RISK 3 /* times that of a finding */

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

	return !cell->percentile && size > 2 * cell->thresholds.smallest &&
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

bool moved_with_machine(const struct cell *cell)
{
	return is_suspect_at(cell, cell->test.change) && !is_suspect(cell);
}
