// SPDX-License-Identifier: GPL-2.0-only
/* Which version of a patch series a results folder stands for. */
#include "harness/store/store.h"

/* Hidden, so that a wildcard in the results folder matches only labels. */
static const char *series_path(const char *results)
{
	return format("%s/.series", results);
}

void store_series(const char *results, struct strings lines)
{
	write_text(series_path(results), format("%s\n", join(lines, "\n")));
}

struct strings stored_series(const char *results)
{
	struct buf text = { 0 };

	if (!read_guarded(series_path(results), &text) && exists(series_path(results)))
		reject("cannot read %s, which lists the patches of the series",
		       series_path(results));
	return split(text.text, "\r\n");
}

/* A commit keeps its boots from one version to the next, but it may get other neighbours. */
void store_neighbours(const char *boot_folder, const struct facts *now)
{
	const struct strings keys = string_list("follows", "unbuilt_before", "unbuilt_after");
	const struct facts old = read_facts(boot_folder);
	struct facts facts = { 0 };
	bool changed = false;

	for_each(item, &old)
		if (strings_find(keys, item->key) < 0)
			*push(&facts) = *item;
	for_each(key, &keys) {
		changed |= !same(fact(&old, *key), fact(now, *key));
		add_fact(&facts, *key, *fact(now, *key) ? fact(now, *key) : NULL);
	}
	if (changed)
		write_text(stored_path(boot_folder, BOOT_FILE),
			   format("%s%s", stored_header(BOOT_FILE), fact_rows(&facts)));
}
