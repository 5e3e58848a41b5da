// SPDX-License-Identifier: GPL-2.0-only
/* The points that have no verdict, by the reason. */
#include "harness/result/internal.h"

struct reasons {
	struct map texts;
	LIST(struct map) workloads; /* of each text */
};

static void add_reason(struct reasons *reasons, const char *text, const struct point_key *key)
{
	map_intern(item_for(&reasons->workloads, map_intern(&reasons->texts, text)),
		   workload_name(key));
}

static struct strings lines_of(const struct reasons *reasons)
{
	struct strings lines = { 0 };

	for (size_t i = 0; i < reasons->workloads.n; i++)
		strings_addf(&lines, "%s: %s", reasons->texts.keys.at[i],
			     join(reasons->workloads.at[i].keys, ", "));
	return lines;
}

/* On either side.  A test of correctness has no value either, and is named if it passed. */
struct strings points_not_run(const struct pair *pair)
{
	struct reasons reasons = { 0 };

	for_each(base, &pair->base->records) {
		const struct record *other = partner_of(pair, BASE, base);
		const bool other_passed = other && other->passed;

		if (base->passed && other_passed && !base->failure && !other->failure &&
		    find_series(pair->base, base, "checks"))
			add_reason(&reasons, "Passed on both", &base->key);
		else if (!base->passed && !other_passed && base->failure)
			add_reason(&reasons, format("Some points not run (%s)", base->failure),
				   &base->key);
	}
	return lines_of(&reasons);
}

struct strings points_not_compared(const struct pair *pair)
{
	struct reasons reasons = { 0 };

	for_each(cell, &pair->cells)
		if (cell->mismatch)
			add_reason(&reasons,
				   format("Some points not compared (%s)", mismatch_text(cell)),
				   cell->key);
	return lines_of(&reasons);
}
