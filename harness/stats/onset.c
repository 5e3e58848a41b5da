// SPDX-License-Identifier: GPL-2.0-only
/* Where along a sweep a slowdown begins. */
#include "harness/stats/stats.h"

#define MIN_RUN 3

/* It may be unresolved, if what its interval leaves open is a gain. */
static bool is_unaffected(const struct cell *cell)
{
	return cell->test.verdict != SLOWER && expm1(worst_loss(cell)) < cell->thresholds.smallest;
}

struct onset find_onset(struct cells along)
{
	struct onset onset = { 0 };

	for_each(cell, &along) {
		if (onset.first) {
			onset.gone = onset.gone ?: (is_unaffected(*cell) ? *cell : NULL);
		} else if ((*cell)->test.verdict == SLOWER) {
			onset.first = *cell;
		} else {
			onset.second = onset.below;
			onset.below = *cell;
			onset.absent = is_unaffected(*cell) ? *cell : onset.absent;
		}
	}
	return onset.first ? onset : (struct onset){ 0 };
}

struct cells findings_around(const struct cell *finding)
{
	const struct cells along = cells_through(finding, "tasks");
	struct cells run = { 0 };
	bool passed = false;

	for_each(cell, &along) {
		if ((*cell)->test.verdict == finding->test.verdict)
			*push(&run) = *cell;
		else if (passed)
			break;
		else
			run.n = 0;
		passed |= *cell == finding;
	}
	return run.n < MIN_RUN ? (struct cells){ 0 } : run;
}
