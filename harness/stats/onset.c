// SPDX-License-Identifier: GPL-2.0-only
/* Where along a sweep a slowdown begins. */
#include "harness/stats/stats.h"

struct onset find_onset(struct cells along)
{
	struct onset onset = { 0 };

	for_each(cell, &along) {
		if ((*cell)->test.verdict == SLOWER) {
			onset.first = *cell;
			return onset;
		}
		onset.second = onset.below;
		onset.below = *cell;
		/* It may be unresolved, if what its interval leaves open is a gain. */
		if (expm1(worst_loss(*cell)) < (*cell)->thresholds.smallest)
			onset.absent = *cell;
	}
	return (struct onset){ 0 };
}
