// SPDX-License-Identifier: GPL-2.0-only
/* A campaign that keeps its trials in the cache, and does not run again those that it finds there.
 */
#include "harness/run/rounds.h"

static void add_hashes(struct buf *key, const struct archive *modules)
{
	for_each(module, modules)
		buf_printf(key, " %llx",
			   (unsigned long long)hash_bytes(module->data.text, module->data.len));
}

static const char *kept_folder(const struct campaign *campaign, const struct kernel_state *side)
{
	const struct plan *plan = &campaign->plan;
	struct buf key = { 0 };

	buf_printf(&key, "%s %s %g %u %s", side->id, campaign->bed.instrument, plan->seconds,
		   plan->repeat, side->kernel->debug.vmlinux ? "lines" : "");
	add_hashes(&key, &side->kernel->modules);
	for_each(spare, &side->kernel->spares)
		add_hashes(&key, &spare->modules);
	return format("%s/trials/%s/%s", cache_folder(), hash_text(key.text),
		      base_name(side->boot_folder));
}

void reuse_kept_trials(const struct rounds *r, struct kernel_state *side)
{
	const char *kept = kept_folder(r->campaign, side);
	const struct plan whole = side->plan;
	struct plan found = whole;
	struct strings ids = { 0 };

	memset(&found.entries, 0, sizeof(found.entries));
	side->plan.entries = found.entries;
	for_each(entry, &whole.entries) {
		if (!is_kept(kept, entry_id(entry))) {
			*push(&side->plan.entries) = *entry;
			continue;
		}
		*push(&found.entries) = *entry;
		strings_add(&ids, entry_id(entry));
	}
	if (!ids.n)
		return;
	say("%s %s: %s measured before.", side->kernel->label, base_name(side->boot_folder),
	    plural(ids.n, "point"));
	restore_trials(kept, ids, side->boot_folder);
	store_append(side->boot_folder, PLAN_FILE, plan_rows(&found));
	/* Otherwise the guest describes the boot. */
	if (!side->plan.entries.n) {
		struct facts facts = boot_facts(r, side);

		push_all(&facts, read_facts(kept));
		store_append(side->boot_folder, BOOT_FILE, fact_rows(&facts));
	}
}

/* The label, the command and the like belong to this run, and are not kept. */
void keep_new_trials(const struct rounds *r, const struct kernel_state *side)
{
	const struct facts own = boot_facts(r, side);
	struct facts machine = { 0 };
	struct map keys = { 0 };

	for_each(item, &own)
		map_intern(&keys, item->key);
	for_each_in(item, read_facts(side->boot_folder))
		if (map_find(&keys, item->key) < 0)
			*push(&machine) = *item;
	if (*fact(&machine, "release"))
		keep_trials(side->boot_folder, kept_folder(r->campaign, side), &machine);
}
