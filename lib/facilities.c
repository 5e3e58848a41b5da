// SPDX-License-Identifier: GPL-2.0-only
/* Facilities are the needs that the whole machine feels.  --allow takes their names. */
#include "lib/lib.h"

const char *const facility_names[] = { "swap",	   "ksm",	 "numa_balancing", "compaction",
				       "pressure", "read_ahead", ALLOW_DIRTY,	   NULL };

bool needs_facility(const struct needs *needs, enum facility facility)
{
	const bool needed[NR_FACILITIES] = {
		[FACILITY_SWAP] = needs->swap,
		[FACILITY_KSM] = needs->ksm,
		[FACILITY_BALANCING] = needs->numa_balancing,
		[FACILITY_COMPACTION] = needs->compaction,
		[FACILITY_PRESSURE] = needs->memory_pressure,
		[FACILITY_READ_AHEAD] = needs->read_ahead_kb,
	};

	return needed[facility];
}
