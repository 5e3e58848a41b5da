// SPDX-License-Identifier: GPL-2.0-only
/* Those needs that the whole machine feels, by the names that --allow takes. */
#include "lib/lib.h"

const char *const facility_names[] = { "swap",	   "ksm",	 "numa_balancing", "compaction",
				       "pressure", "read_ahead", ALLOW_DIRTY,	   NULL };

bool needs_facility(const struct needs *needs, enum facility facility)
{
	const bool needed[NR_FACILITIES] = { needs->swap,
					     needs->ksm,
					     needs->numa_balancing,
					     needs->compaction,
					     needs->memory_pressure,
					     needs->read_ahead_kb };

	return needed[facility];
}
