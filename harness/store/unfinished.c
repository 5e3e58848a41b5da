// SPDX-License-Identifier: GPL-2.0-only
/* What a kernel's runs were to measure, and did not. */
#include "harness/store/store.h"

struct planned {
	double started; /* of the latest run that was to measure it */
	bool cut_short;
};

static double latest_start(const struct facts *facts)
{
	double latest = 0;

	for_each(item, facts)
		if (same(item->key, "started"))
			latest = fmax(latest, strtod(item->value, NULL));
	return latest;
}

bool is_unfinished(const char *folder)
{
	return exists(format("%s/unfinished", folder));
}

/* `ab` renames an interrupted boot once the run has gone on without it. */
bool is_cut_boot(const char *folder)
{
	return matches_any(base_name(folder), "boot-*-cut* evidence-*-cut*");
}

/* A later run that finishes a point makes up for one that was interrupted. */
void find_undone_points(struct dataset *data, struct stored_boots boots)
{
	LIST(struct planned) planned = { 0 };
	struct map ids = { 0 };

	for_each(boot, &boots) {
		const struct planned own = { latest_start(&boot->facts),
					     is_unfinished(boot->folder) };

		if (is_cut_boot(boot->folder))
			continue;
		for_each_in(id, timed_points(boot->folder)) {
			struct planned *point = item_for(&planned, map_intern(&ids, *id));

			if (own.started >= point->started)
				*point = own;
		}
	}
	for (size_t i = 0; i < planned.n; i++)
		if (planned.at[i].cut_short || map_find(&data->record_ids, ids.keys.at[i]) < 0)
			in_pool(data->pool,
				strings_add(&data->undone,
					    printable(text_before(ids.keys.at[i], "\n"))));
}
