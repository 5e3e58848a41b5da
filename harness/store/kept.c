// SPDX-License-Identifier: GPL-2.0-only
/*
 * Trials that are kept for later runs.  They lie in a folder for one boot's number of one kernel
 * under one instrument.  Each point has a folder in it, which appears whole or not at all.
 */
#include "harness/store/store.h"

static const enum stored_file point_files[] = { SAMPLES_FILE, PATHS_FILE, ADDRESSES_FILE, CODE_FILE,
						TRIALS_FILE };

static const char *point_folder(const char *kept, const char *id)
{
	return format("%s/%s", kept, hash_text(id));
}

bool is_kept(const char *kept, const char *id)
{
	return exists(stored_path(kept, BOOT_FILE)) && is_folder(point_folder(kept, id));
}

/* A failure may be luck, and is measured again. */
static struct map sound_new_points(const char *boot, const char *kept)
{
	struct map all = { 0 }, unsound = { 0 }, ids = { 0 };

	for (struct reader reader = open_stored(boot, TRIALS_FILE); next_row(&reader);) {
		const struct stored_trial trial = take_trial(&reader);
		const bool is_sound = trial.status <= TRIAL_SKIPPED && !*trial.kernel_error &&
				      !same(trial.reason, CRASHED_EARLIER);

		map_intern(is_sound ? &all : &unsound, point_id(&trial.key));
	}
	for_each(id, &all.keys)
		if (map_find(&unsound, *id) < 0 && !is_folder(point_folder(kept, *id)))
			map_intern(&ids, *id);
	return ids;
}

static const char *id_of_row(struct reader *reader)
{
	const struct stored_trial trial = take_row_start(reader);

	return point_id(&trial.key);
}

/* Returns the rows of each of those points. */
static struct buf *rows_by_point(const char *boot, enum stored_file file, const struct map *ids)
{
	struct buf *rows = xalloc(ids->keys.n * sizeof(*rows));
	struct reader reader = open_stored(boot, file);

	for (const char *start = reader.next; next_row(&reader); start = reader.next) {
		long point;

		with_temporaries(point = map_find(ids, id_of_row(&reader)));
		if (point >= 0)
			buf_add(&rows[point], start, reader.next - start);
	}
	return rows;
}

static const char *unfinished_folder(const char *kept, const char *id)
{
	return format("%s.part-%d", point_folder(kept, id), getpid());
}

void keep_trials(const char *boot, const char *kept, const struct facts *machine)
{
	const struct map ids = sound_new_points(boot, kept);
	const char *config = read_file(format("%s/config.txt", boot));

	if (!ids.keys.n)
		return;
	for_each(id, &ids.keys)
		require_writable_folder(unfinished_folder(kept, *id));
	for (size_t i = 0; i < ARRAY_SIZE(point_files); i++) {
		const struct buf *rows = rows_by_point(boot, point_files[i], &ids);

		for (size_t k = 0; k < ids.keys.n; k++)
			if (rows[k].len)
				write_text(stored_path(unfinished_folder(kept, ids.keys.at[k]),
						       point_files[i]),
					   rows[k].text);
	}
	if (config)
		store_config(kept, config);
	write_text(stored_path(kept, BOOT_FILE),
		   format("%s%s", stored_header(BOOT_FILE), fact_rows(machine)));
	/* Another run may have kept the point meanwhile. */
	for_each(id, &ids.keys)
		if (!rename_guarded(unfinished_folder(kept, *id), point_folder(kept, *id)))
			remove_flat_folder(unfinished_folder(kept, *id));
}

void restore_trials(const char *kept, struct strings ids, const char *boot)
{
	const char *config = read_file(format("%s/config.txt", kept));

	for (size_t i = 0; i < ARRAY_SIZE(point_files); i++) {
		struct buf rows = { 0 };

		for_each(id, &ids)
			read_bytes(stored_path(point_folder(kept, *id), point_files[i]), &rows);
		if (rows.len)
			store_append(boot, point_files[i], rows.text);
	}
	if (config)
		store_config(boot, config);
}
