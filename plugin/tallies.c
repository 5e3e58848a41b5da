// SPDX-License-Identifier: GPL-2.0-only
/* The counts, each kept twice: by call path, and by its place in the kernel's code. */
#include "plugin/plugin.h"

struct table paths;
static struct table code;

uintptr_t place_of(const struct insn *first, unsigned int instructions)
{
	const uint64_t offset = first->address - watch->image_start;
	const union place place = {
		.function = first->function,
		.offset = offset,
		.instructions = instructions,
		.has_source = watch->counts_code && !(offset >> TEXT_BITS) &&
			      !is_thunk(first->function),
	};

	for (unsigned int i = 0; place.has_source && i < instructions; i++) {
		const uint64_t start = (first[i].address - watch->image_start) % (1 << TEXT_BITS);

		watch->instruction_starts[start / 8] |= 1 << start % 8;
	}
	return (uintptr_t)place.data;
}

static _Atomic uint32_t *slot_for(struct table *table, union tally_key key)
{
	for (uint64_t i = key.both * GOLDEN_RATIO >> 40;; i++) {
		_Atomic uint32_t *slot = &table->slots[i % ARRAY_SIZE(table->slots)];

		if (!*slot || table->tallies.at[*slot].key.both == key.both)
			return slot;
	}
}

/* A tally is whole before its slot is set, so finding one takes no lock. */
uint32_t tally_for(struct table *table, union tally_key key)
{
	static atomic_bool locked;
	struct tallies *tallies = &table->tallies;
	const uint32_t found = *slot_for(table, key);

	if (found && tallies->at[found].key.both == key.both)
		return found;
	lock(&locked);

	_Atomic uint32_t *slot = slot_for(table, key);

	if (!*slot && tallies->last + 1 < MAX_TALLIES) {
		tallies->at[tallies->last + 1] = (struct tally){ .key = key };
		*slot = ++tallies->last;
	}

	const uint32_t index = *slot;

	unlock(&locked);
	return index;
}

void add_count(uint32_t path, union place place, enum count_kind kind, uint64_t amount)
{
	const union tally_key key = { .offset = place.offset, .instructions = place.instructions };

	paths.tallies.at[path].counts[kind] += amount;
	if (place.has_source)
		code.tallies.at[tally_for(&code, key)].counts[kind] += amount;
}

static void zero(struct tallies *tallies)
{
	for (uint32_t i = 0; i <= tallies->last; i++)
		memset(tallies->at[i].counts, 0, sizeof(tallies->at[i].counts));
}

void zero_counts(void)
{
	zero(&paths.tallies);
	zero(&code.tallies);
}

static void drop(struct table *table)
{
	if (table->tallies.last)
		memset(table->slots, 0, sizeof(table->slots));
	table->tallies.last = 0;
	zero(&table->tallies);
}

void drop_tallies(void)
{
	drop(&paths);
	drop(&code);
}

static void copy(struct tallies *to, const struct tallies *from)
{
	to->last = from->last;
	memcpy(to->at, from->at, (to->last + 1) * sizeof(*to->at));
}

void hand_over_counts(void)
{
	copy(&watch->paths, &paths.tallies);
	copy(&watch->code, &code.tallies);
}
