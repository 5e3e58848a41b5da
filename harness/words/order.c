// SPDX-License-Identifier: GPL-2.0-only
/* The order in which points are read: workloads as they came, and numbers from low to high. */
#include "harness/words/words.h"

struct placed {
	const struct point_key *key;
	size_t workload, variant, index;
};

static int by_place(const void *a, const void *b)
{
	const struct placed *x = a, *y = b;
	const int group = CMP(x->workload, y->workload) ?: CMP(x->variant, y->variant);
	const int amount = CMP(x->key->size, y->key->size) ?: CMP(x->key->tasks, y->key->tasks);

	if (group)
		return group;
	return strverscmp(x->key->params, y->key->params) ?: (amount ?: CMP(x->index, y->index));
}

struct indices reading_order(struct keys keys)
{
	struct map workloads = { 0 }, variants = { 0 };
	LIST(struct placed) placed = { 0 };
	struct indices order = { 0 };
	struct buf variant = { 0 };

	for_each(key, &keys) {
		variant.len = 0;
		buf_printf(&variant, "%s\n%s\n%s\n%s\n%s", (*key)->workload, (*key)->mode,
			   (*key)->pages, (*key)->numa, (*key)->pin);
		*push(&placed) = (struct placed){ *key, map_intern(&workloads, (*key)->workload),
						  map_intern(&variants, variant.text),
						  key - keys.at };
	}
	sort_list(&placed, by_place);
	for_each(item, &placed)
		*push(&order) = item->index;
	return order;
}

struct cells in_reading_order(struct cells cells)
{
	struct cells sorted = { 0 };
	struct keys keys = { 0 };

	for_each(cell, &cells)
		*push(&keys) = (*cell)->key;
	for_each_in(index, reading_order(keys))
		*push(&sorted) = cells.at[*index];
	return sorted;
}

struct cells cells_of(const struct cell_array *array)
{
	struct cells cells = { 0 };

	for_each(cell, array)
		*push(&cells) = cell;
	return cells;
}
