// SPDX-License-Identifier: GPL-2.0-only
/* Which kernel is compared with which. */
#include "harness/stats/rules.h"

struct host {
	const struct dataset *first;
	size_t kernels;
};

const struct dataset *patch_before(const struct datasets *sides, const struct dataset *patch)
{
	const char *commit = dataset_fact(patch, "follows");

	for_each(side, sides) {
		if (!*commit || *side == patch)
			break;
		if (same(dataset_fact(*side, "commit"), commit) &&
		    same(host_of(*side), host_of(patch)))
			return *side;
	}
	return NULL;
}

/* Results from a fleet are compared within each host, and a series patch by patch. */
void add_pairs(struct comparison *comparison)
{
	const struct datasets *sides = &comparison->sides;
	LIST(struct host) hosts = { 0 };
	struct map names = { 0 };
	size_t with_pairs = 0;

	for_each(side, sides) {
		struct host *host = item_for(&hosts, map_intern(&names, host_of(*side)));

		host->first = host->first ?: *side;
		with_pairs += ++host->kernels == 2;
	}
	for_each(side, sides) {
		const bool fleet = with_pairs > 1;
		const struct host *host = item_for(&hosts, map_intern(&names, host_of(*side)));
		const struct dataset *base = patch_before(sides, *side) ?:
						     (fleet ? host->first : sides->at[0]);

		if (fleet && host->kernels == 1)
			*push(&comparison->unpaired) = *side;
		if (base == *side)
			continue;
		*push(&comparison->pairs) = (struct pair){
			.base = base,
			.other = *side,
			.host = fleet ? host_of(*side) : "",
			.other_stalls = !same(dataset_fact(base, "stalls"),
					      dataset_fact(*side, "stalls")),
		};
	}
}

const struct dataset *dataset_on(const struct pair *pair, enum side side)
{
	return side == BASE ? pair->base : pair->other;
}
