// SPDX-License-Identifier: GPL-2.0-only
/* Facts that older results hold in another form, or do not hold, in the form of today's. */
#include "harness/store/old_facts.h"
#include "harness/model/conditions.h"

#define PTE_BYTES 8

static void add_thp_size(struct facts *facts, const char *size, const char *state)
{
	add_fact(facts, format(THP_FACT "hugepages-%s/enabled", size), state);
}

/* The list, such as "64kB=always 2048kB=inherit", leaves out the sizes that were off. */
static void add_thp_sizes(struct facts *facts, const char *list)
{
	size_t page = 0;

	for_each_in(item, split(list, " "))
		add_thp_size(facts, text_before(*item, "="), text_after(*item, "="));
	if (!parse_size(fact(facts, "base_page"), &page) || page < KIB || page > MIB)
		return;
	for (size_t size = 4 * page; size < page / PTE_BYTES * page; size *= 2)
		if (!strstr(format(" %s", list), format(" %zukB=", size / KIB)))
			add_thp_size(facts, format("%zukB", size / KIB), "never");
}

void add_stored_fact(struct facts *facts, const char *key, const char *value)
{
	static const struct fact renamed[] = { { "thp", THP_FACT "enabled" },
					       { "thp_defrag", THP_FACT "defrag" },
					       { "thp_shmem", THP_FACT "shmem_enabled" } };

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (same(key, renamed[i].key))
			key = renamed[i].value;
	if (same(key, "thp_sizes"))
		add_thp_sizes(facts, value);
	else
		add_fact(facts, key, value);
}

static void assume(struct facts *facts, const char *key, const char *value)
{
	if (!*fact(facts, key))
		add_fact(facts, key, value);
}

void add_implied_facts(struct facts *facts)
{
	const char *engine = fact(facts, "engine");

	if (!*engine || same(engine, "QEMU with KVM"))
		return;
	/* An emulated guest had no entropy, which can add 13% to a count. */
	assume(facts, "random_pool", "not seeded");
}
