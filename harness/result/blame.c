// SPDX-License-Identifier: GPL-2.0-only
/* Whether a difference between two sides can be held against the kernel. */
#include "harness/result/internal.h"

bool has_other_settings(const struct pair *pair)
{
	return own_settings(pair->base, pair->other).n || own_settings(pair->other, pair->base).n;
}

/* A guest's id does not count: on the instruction clock, every boot draws the same one. */
bool share_a_boot(const struct pair *pair)
{
	if (has_other_settings(pair))
		return false;
	for_each(a, &pair->base->boots)
		for_each(b, &pair->other->boots)
			if (*fact(&a->facts, "boot_id") && !*fact(&a->facts, "engine") &&
			    same(fact(&a->facts, "boot_id"), fact(&b->facts, "boot_id")))
				return true;
	return false;
}

static bool differ_in(const struct pair *pair, enum condition_kind kind)
{
	for (const struct condition *condition = conditions; condition->key; condition++)
		if (condition->kind == kind &&
		    values_differ(condition->key, dataset_fact(pair->base, condition->key),
				  dataset_fact(pair->other, condition->key)))
			return true;
	return false;
}

static const char *added_debug_option(const struct pair *pair)
{
	const char *base = stored_config(pair->base), *other = stored_config(pair->other);

	if (!base || !other)
		return "";
	for_each_in(option, split(SLOW_DEBUG_OPTIONS, " ")) {
		const char *line = format("\nCONFIG_%s=y", *option);

		if (strstr(other, line) && !strstr(base, line))
			return format("with CONFIG_%s on one side", *option);
	}
	return "";
}

const char *other_setup(const struct pair *pair)
{
	if (has_other_settings(pair))
		return OTHER_SETTINGS;
	if (share_a_boot(pair))
		return "on the same boot";
	if (differ_in(pair, MACHINE))
		return "on different machines";
	for_each_in(key, string_list("governor", "filesystem"))
		if (values_differ(*key, dataset_fact(pair->base, *key),
				  dataset_fact(pair->other, *key)))
			return format("with another %s", *key);
	return differ_in(pair, METHOD) ? "under versions of faultline that measure differently" :
					 NULL;
}

static const char *pasted_command(const struct record *record)
{
	for_each_in(item, split_items(record->key.params))
		if (record->tool && starts_with(*item, "command="))
			return *item;
	return "";
}

const char *other_explanation(const struct cell *cell)
{
	const char *base = pasted_command(cell->records[BASE]),
		   *other = pasted_command(cell->records[OTHER]);
	const char *option = kept_text(added_debug_option(cell->pair));

	if (*base && *other && !same(base, other))
		return "with different commands";
	return other_setup(cell->pair) ?: (*option ? option : NULL);
}
