// SPDX-License-Identifier: GPL-2.0-only
/* What earlier commands left in a campaign's folders: the boots to keep, and those to run again. */
#include "harness/run/rounds.h"

static bool has_run_plan(const struct kernel_state *side, const char *rows)
{
	const char *first = boot_folders(side->folder).at[0];

	return ends_with(read_file(stored_path(first, PLAN_FILE)) ?: "", rows);
}

/* Counts need not take turns, so kernels that are new to the folder catch up by themselves. */
static bool only_adds_kernels(const struct rounds *r, const char *rows)
{
	bool any_new = false;

	for_each(side, &r->sides) {
		if (!boot_folders(side->folder).n)
			any_new = true;
		else if (!has_run_plan(side, rows))
			return false;
	}
	return any_new && r->campaign->plan.measure->flags & SIDE_BY_SIDE;
}

/* The marker names the plan and the first boot, so that the same command goes on from there. */
unsigned int find_first_boot(const struct rounds *r)
{
	const char *rows = plan_rows(&r->campaign->plan), *text = read_line(r->marker);
	const char *hash = hash_text(format("%s %ld", rows, r->campaign->boots));
	unsigned int first = 1;

	if (text && starts_with(text, hash)) {
		say("Resuming an interrupted run; its finished boots are kept.");
		return MAX(strtoul(text + strlen(hash), NULL, 10), 1);
	}
	for_each(side, &r->sides)
		for_each_in(name, list_folder(side->folder))
			if (starts_with(*name, "boot-"))
				first = MAX(first, strtoul(*name + strlen("boot-"), NULL, 10) + 1);
	if (first > 1 && only_adds_kernels(r, rows)) {
		say("The kernels that are in %s already keep their boots.", r->campaign->out);
		first = 1;
	}
	write_text(r->marker, format("%s %u\n", hash, first));
	return first;
}

/* An interrupted boot keeps its trials under another name, and is then run again. */
static void rename_cut_boot(const char *folder)
{
	if (!exists(stored_path(folder, SAMPLES_FILE)))
		remove_flat_folder(folder);
	else if (!rename_guarded(folder, unused_path(format("%s-cut", folder), "")))
		die("cannot rename %s: %m", folder);
}

/* They would count as boots of this kernel, though they may be of an image that was broken. */
static void remove_empty_boots(struct kernel_state *side)
{
	for_each_in(boot, boot_folders(side->folder)) {
		if (has_results(*boot))
			continue;

		const struct facts facts = read_facts(*boot);

		if (same(fact(&facts, "setup_id"), side->id) && !is_unfinished(*boot))
			continue;
		/* The label keeps its place, so that a repaired base is still the base. */
		side->first_tried = side->first_tried ?: first_run_of(side->folder);
		remove_flat_folder(*boot);
	}
}

/* Also those that this run will not come to: it may have its answer sooner, or another plan. */
static void rename_cut_boots(const struct kernel_state *side)
{
	for_each_in(boot, boot_folders(side->folder))
		if (is_unfinished(*boot) && !is_cut_boot(*boot))
			rename_cut_boot(*boot);
}

bool is_finished_boot(const char *folder)
{
	return exists(stored_path(folder, BOOT_FILE)) && !is_unfinished(folder);
}

bool open_boot_folder(struct kernel_state *side, const char *name)
{
	const char *folder = format("%s/%s", side->folder, name);

	if (!side->boot_folder) {
		remove_empty_boots(side);
		rename_cut_boots(side);
	}
	if (is_finished_boot(folder))
		return false;
	rename_cut_boot(folder);
	require_writable_folder(folder);
	write_text(format("%s/unfinished", folder), "");
	side->boot_folder = folder;
	return true;
}

void mark_finished(const struct kernel_state *side)
{
	remove_guarded(format("%s/unfinished", side->boot_folder));
}
