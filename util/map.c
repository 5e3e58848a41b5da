// SPDX-License-Identifier: GPL-2.0-only
/* An open-addressed table that numbers strings in their order of arrival. */
#include "util/util.h"

/* A slot holds its key's number plus one; 0 is empty. */
static uint32_t *slot_for(const struct map *map, const char *key)
{
	for (size_t i = hash_bytes(key, strlen(key));; i++) {
		uint32_t *slot = &map->slots[i & (map->nr_slots - 1)];

		if (!*slot || same(map->keys.at[*slot - 1], key))
			return slot;
	}
}

long map_find(const struct map *map, const char *key)
{
	return map->nr_slots ? (long)*slot_for(map, key) - 1 : -1;
}

size_t map_intern(struct map *map, const char *key)
{
	if (2 * map->keys.n >= map->nr_slots) {
		xfree(map->slots);
		map->nr_slots = MAX(2 * map->nr_slots, 8);
		map->slots = xalloc(map->nr_slots * sizeof(*map->slots));
		for (size_t i = 0; i < map->keys.n; i++)
			*slot_for(map, map->keys.at[i]) = i + 1;
	}

	uint32_t *slot = slot_for(map, key);

	if (!*slot) {
		strings_add(&map->keys, xstrdup(key));
		*slot = map->keys.n;
	}
	return *slot - 1;
}

void add_fact(struct facts *facts, const char *key, const char *value)
{
	if (value)
		*push(facts) = (struct fact){ key, value };
}

const char *fact(const struct facts *facts, const char *key)
{
	for_each(item, facts)
		if (same(item->key, key))
			return item->value;
	return "";
}
