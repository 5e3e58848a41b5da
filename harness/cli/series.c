// SPDX-License-Identifier: GPL-2.0-only
/* A results folder may hold several versions of a series.  It stands for the one given last. */
#include "harness/cli/cli.h"

/* That is how --series labels it. */
static bool is_named_by_hash(const struct dataset *data, const char *commit)
{
	return *commit && same(base_name(data->path), short_hash(commit));
}

/* By its name; or by its facts, if the user has renamed it. */
static struct dataset *side_at_commit(struct datasets all, const char *commit)
{
	struct dataset *renamed = NULL;

	for_each(side, &all) {
		if (is_named_by_hash(*side, commit))
			return *side;
		if (!renamed && *commit && same(dataset_fact(*side, "commit"), commit))
			renamed = *side;
	}
	return renamed;
}

/* The run was interrupted before its first boot.  It still gets its row. */
static struct dataset *unmeasured_patch(const char *folder, const char *line, const char *follows)
{
	struct dataset *patch = new_dataset();
	const size_t boot = add_boot(patch, "");
	struct facts *facts = &patch->boots.at[boot].facts;

	add_fact(facts, "commit", text_before(line, " "));
	add_fact(facts, "subject", text_after(line, " "));
	add_fact(facts, "follows", follows);
	patch->label = short_hash(fact(facts, "commit"));
	patch->path = format("%s/%s", folder, patch->label);
	add_note(patch, "it has not been measured; the same `ab` command resumes");
	return patch;
}

static struct datasets listed_series(struct datasets all, const char *folder, struct strings lines)
{
	struct datasets series = { 0 };
	const char *follows = NULL;

	for_each(line, &lines) {
		const char *commit = text_before(printable(*line), " ");

		*push(&series) = side_at_commit(all, commit) ?:
					 unmeasured_patch(folder, printable(*line), follows);
		follows = commit;
	}
	return series;
}

static double position_of(const struct boot *boot)
{
	return strtod(fact(&boot->facts, "position"), NULL);
}

static const struct boot *latest_boot(const struct dataset *data)
{
	const struct boot *latest = data->boots.at;

	for_each(boot, &data->boots)
		if (position_of(boot) > position_of(latest))
			latest = boot;
	return latest;
}

/*
 * Older folders have no list.  Their last patch is the one that the latest run had last.
 * A run that was interrupted may not have come that far, so then it is the newest label.
 */
static struct dataset *last_patch(struct datasets all, const char *folder)
{
	const bool finished = !exists(format("%s/.unfinished", folder));
	struct dataset *last = NULL;

	for_each(side, &all)
		if (*dataset_fact(*side, "follows") &&
		    !(last && finished &&
		      position_of(latest_boot(*side)) < position_of(latest_boot(last))))
			last = *side;
	return last;
}

/* Back to a commit that was the base when it last ran. */
static struct datasets inferred_series(struct datasets all, const char *folder)
{
	struct datasets backwards = { 0 }, series = { 0 };

	for (struct dataset *patch = last_patch(all, folder); patch && backwards.n < all.n;
	     patch = side_at_commit(all, fact(&latest_boot(patch)->facts, "follows")))
		*push(&backwards) = patch;
	while (backwards.n)
		*push(&series) = backwards.at[--backwards.n];
	return series;
}

static bool is_among(const struct dataset *data, struct datasets sides)
{
	for_each(side, &sides)
		if (*side == data)
			return true;
	return false;
}

/* Unlike a kernel that the user added with --kernel. */
static bool is_from_series(const struct dataset *data)
{
	return *dataset_fact(data, "follows") ||
	       is_named_by_hash(data, dataset_fact(data, "commit"));
}

struct datasets latest_series(struct datasets all, const char *folder)
{
	const struct strings lines = stored_series(folder);
	struct datasets kept = lines.n ? listed_series(all, folder, lines) :
					 inferred_series(all, folder);
	bool replaced = false;

	if (kept.n < 2)
		return all;
	for_each(side, &all) {
		if (is_among(*side, kept))
			continue;
		if (is_from_series(*side))
			replaced = true;
		else
			*push(&kept) = *side;
	}
	if (replaced)
		say("%s holds several versions of a series; this is the latest.", folder);
	return kept;
}

/* Patches are labelled by their hashes, so a wildcard names them in any order. */
struct datasets in_series_order(struct datasets sides)
{
	struct datasets chain = { 0 };

	for_each(side, &sides)
		if (!side_at_commit(sides, dataset_fact(*side, "follows")))
			*push(&chain) = *side;
	if (sides.n < 3 || chain.n != 1)
		return sides;
	for (size_t i = 0; i < chain.n; i++)
		for_each(side, &sides)
			if (*dataset_fact(*side, "follows") && !is_among(*side, chain) &&
			    same(dataset_fact(*side, "follows"),
				 dataset_fact(chain.at[i], "commit")))
				*push(&chain) = *side;
	return chain.n == sides.n ? chain : sides;
}
