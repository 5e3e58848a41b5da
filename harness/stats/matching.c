// SPDX-License-Identifier: GPL-2.0-only
/* Which kernel is compared with which, and which of their points are the same. */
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
		if (++host->kernels == 2)
			with_pairs++;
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

/* Pasted output may lack its command or its first lines, so less and less of it has to agree. */
enum likeness { SAME_AXES, SAME_WORKLOAD, SAME_TOOL, NR_LIKENESSES };

struct candidates {
	struct map keys;
	LIST(const struct record *) only; /* NULL if several have that key */
};

static const char *loose_key(const struct record *record, enum likeness likeness)
{
	const struct point_key *key = &record->key;

	if (likeness == SAME_AXES)
		return format("%s\n%s\n%u\n%zu", key->workload, key->mode, key->tasks, key->size);
	return likeness == SAME_WORKLOAD ? key->workload : record->tool;
}

static struct candidates candidates_in(const struct dataset *data, enum likeness likeness)
{
	struct candidates found = { 0 };

	for_each(record, &data->records) {
		if (!record->tool)
			continue;

		const size_t index = map_intern(&found.keys, loose_key(record, likeness));
		const bool first = index == found.only.n;

		*item_for(&found.only, index) = first ? record : NULL;
	}
	return found;
}

static bool is_amount(const char *word)
{
	const char *number = *word == '-' ? word + strcspn(word, "0123456789/") : word;

	return isdigit((unsigned char)*number) &&
	       strlen(number + strspn(number, "0123456789")) <= strlen("GiB") &&
	       !strchr(number, '.');
}

/* "make -j8" and "make -j32", or "./t 1G" and "./t 4G".  A path or a release may well differ. */
bool differ_in_amount(const char *a, const char *b)
{
	const struct strings x = split(a, " ;"), y = split(b, " ;");

	for (size_t i = 1; starts_with(a, "command=") && x.n == y.n && i < x.n; i++)
		if (!same(x.at[i], y.at[i]) && is_amount(x.at[i]) && is_amount(y.at[i]))
			return true;
	return false;
}

/* A test that does not name itself goes by its tool. */
static bool contradict(const struct record *a, const struct record *b)
{
	return (!same(a->key.workload, b->key.workload) && !same(a->key.workload, a->tool) &&
		!same(b->key.workload, b->tool)) ||
	       (*a->key.mode && *b->key.mode && !same(a->key.mode, b->key.mode));
}

const struct record *partner_of(const struct pair *pair, enum side side,
				const struct record *record)
{
	return pair->partners[side][record - dataset_on(pair, side)->records.at];
}

static void join_records(struct pair *pair, const struct record *base, const struct record *other)
{
	if (!base || !other || partner_of(pair, BASE, base) || partner_of(pair, OTHER, other))
		return;
	pair->partners[BASE][base - pair->base->records.at] = other;
	pair->partners[OTHER][other - pair->other->records.at] = base;
}

void match_records(struct pair *pair)
{
	pair->partners[BASE] = xalloc(pair->base->records.n * sizeof(*pair->partners[BASE]));
	pair->partners[OTHER] = xalloc(pair->other->records.n * sizeof(*pair->partners[OTHER]));
	for_each(record, &pair->base->records)
		join_records(pair, record, matching_record(pair->other, record));
	for (enum likeness likeness = 0; likeness < NR_LIKENESSES; likeness++) {
		const struct candidates bases = candidates_in(pair->base, likeness),
					others = candidates_in(pair->other, likeness);

		for (size_t i = 0; i < bases.only.n; i++) {
			const long index = map_find(&others.keys, bases.keys.keys.at[i]);
			const struct record *base = bases.only.at[i],
					    *other = index < 0 || !others.only.n ?
							     NULL :
							     others.only.at[index];

			if (base && other && !contradict(base, other))
				join_records(pair, base, other);
		}
	}
}
