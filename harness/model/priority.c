// SPDX-License-Identifier: GPL-2.0-only
/* Which points a short plan keeps: those that cover the most that is not yet covered. */
#include "harness/model/model.h"

/* Each level is a sweep over all points, which takes those that show something new. */
enum level {
	NEW_WORKLOAD,
	NEW_VALUE,	    /* of one axis, in any workload */
	NEW_IN_WORKLOAD,    /* the same, or a parameter, in this one */
	NEW_PAIR_OF_VALUES, /* of two axes */
	ANY,
};

struct candidate {
	size_t index;
	uint32_t turn;
	bool extra, explained;
};

/* 0, 1/2, 1/4, 3/4 and so on: any first few of these lie evenly over a sweep. */
static uint32_t reversed_bits(uint32_t number)
{
	uint32_t reversed = 0;

	for (int bit = 0; bit < 32; bit++)
		reversed = reversed << 1 | (number >> bit & 1);
	return reversed;
}

static int by_turn(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return CMP(y->explained, x->explained) ?:
						 (CMP(x->turn, y->turn) ?: CMP(x->index, y->index));
}

/* A suite's chosen points, then each workload's last, its first, and those between. */
static struct candidate *candidates_of(const struct plan *plan)
{
	struct candidate *candidates = xalloc(plan->entries.n * sizeof(*candidates));
	const struct entry *entries = plan->entries.at;

	for (size_t i = 0, first = 0; i < plan->entries.n; i++) {
		const bool last = i + 1 == plan->entries.n ||
				  entries[i + 1].workload != entries[i].workload;

		candidates[i] = (struct candidate){ i, last ? 0 : reversed_bits(i - first) + 1,
						    entries[i].extra, entries[i].passes & PROBED };
		first = last ? i + 1 : first;
	}
	qsort(candidates, plan->entries.n, sizeof(*candidates), by_turn);
	return candidates;
}

static struct strings features_of(const struct entry *entry, enum level level)
{
	const char *workload = entry->workload->name;
	const struct point *at = &entry->point;
	struct strings features = { 0 };

	if (level == NEW_WORKLOAD)
		return string_list(workload);
	if (level == NEW_IN_WORKLOAD)
		strings_addf(&features, "%s %s", workload, entry->params);
	for (enum axis axis = 0; axis < NR_AXES; axis++) {
		const char *value = format("%d=%s", axis, axis_value(at, axis));

		if (level < NEW_PAIR_OF_VALUES)
			strings_addf(&features, "%s %s", level == NEW_VALUE ? "" : workload, value);
		for (enum axis other = 0; level == NEW_PAIR_OF_VALUES && other < axis; other++)
			strings_addf(&features, "%s %d=%s", value, other, axis_value(at, other));
	}
	return features;
}

/* Returns whether any of its features was new. */
static bool cover(struct map *covered, const struct entry *entry, enum level level,
		  struct pool *scratch)
{
	const size_t before = covered->keys.n;

	for_each_in(feature, in_pool(scratch, features_of(entry, level)))
		map_intern(covered, *feature);
	pool_clear(scratch);
	return covered->keys.n > before;
}

struct indices entries_by_priority(const struct plan *plan, bool extra)
{
	const struct candidate *candidates = candidates_of(plan);
	bool *taken = xalloc(plan->entries.n * sizeof(*taken));
	struct pool *scratch = pool_new();
	struct indices order = { 0 };

	for (enum level level = NEW_WORKLOAD; level <= ANY; level++) {
		struct map covered = { 0 };

		for_each(index, &order)
			cover(&covered, &plan->entries.at[*index], level, scratch);
		for (const struct candidate *c = candidates; c < candidates + plan->entries.n;
		     c++) {
			const struct entry *entry = &plan->entries.at[c->index];

			if (taken[c->index] || c->extra != extra || entry->skip ||
			    (level != ANY && !cover(&covered, entry, level, scratch)))
				continue;
			taken[c->index] = true;
			*push(&order) = c->index;
		}
	}
	return order;
}
