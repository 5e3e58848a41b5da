// SPDX-License-Identifier: GPL-2.0-only
/* From a folder of results to a dataset. */
#include <float.h>

#include "harness/store/store.h"

static void note_cut_row(struct dataset *data, const struct reader *reader)
{
	if (reader->cut_short && reader->line > 1)
		add_note(data, "line %ld of %s is half written, and left out", reader->line,
			 base_name(reader->input.path));
}

static void load_rows(struct dataset *data, struct reader *reader, size_t boot)
{
	const size_t trial_columns = strings_find(reader->header, "metric");
	struct buf last_trial = { 0 };
	unsigned int rep = 0;

	for (size_t record = 0; next_row(reader);) {
		/* A trial's rows start alike, and parsing that is a third of a row's cost. */
		if (!skip_repeated(reader, trial_columns, &last_trial)) {
			const struct stored_trial trial = take_row_start(reader);

			/* Its boot column is not used: a boot goes by its folder's name. */
			record = add_record(data, &trial.key);
			rep = trial.rep;
		}

		const char *metric = take_text(reader);
		const double step = last_place(reader->field, '.');
		const double value = take_number(reader, -DBL_MAX, DBL_MAX);
		const char *unit = take_text(reader);

		if (value < DBL_MIN && must_be_positive(metric))
			reader_fail(reader, "value %g is no measurement; remove the row", value);
		if (!add_value_of_rep(data, record, boot, rep,
				      (struct metric){ metric, unit, value, step }))
			reader_fail(reader, OTHER_UNIT, unit);
	}
	note_cut_row(data, reader);
}

/* Once a spreadsheet has saved it with another header, it is a user's file like any other. */
static void load_samples(struct dataset *data, const char *folder, size_t boot, importer *import)
{
	const char *path = stored_path(folder, SAMPLES_FILE);
	struct reader reader;

	if (!exists(path))
		return;
	if (reader_try(&reader, open_input(path), SAMPLES_FILE)) {
		data->ours = true;
		load_rows(data, &reader, boot);
	} else {
		close_input(&reader.input);
		import(data, path, data->boots.at[boot].name, true);
	}
}

static void load_trial(struct dataset *data, struct reader *reader, size_t boot)
{
	const struct stored_trial trial = allow_for_shared_cpus(data, boot, take_trial(reader));
	const size_t index = add_record(data, &trial.key);
	struct record *record = &data->records.at[index];
	const char *reason = printable(trial.reason), *error = printable(trial.kernel_error);
	const bool hang = starts_with(error, HANG), known = ends_with(error, NO_FIX_YET);
	const bool ok = trial.status == TRIAL_OK, timed = same(trial.pass, "time");

	if (*error)
		*push(&data->incidents) = (struct incident){ index, boot, error, !ok, hang, known };
	if (!ok && !timed)
		strings_add_new(&record->unexplained,
				format("%s: %s", printable(trial.pass), reason));
	if (!ok && timed)
		add_failure(record, trial.status, reason);
	if (!ok || !timed)
		return;
	record->passed++;
	strings_add_new(&record->versions, printable(trial.version));
	if (*trial.pages)
		strings_add_new(&record->pages_obtained, printable(trial.pages));
	if (!trial.pages_as_asked)
		record->wrong_pages = reason;
	else if (*reason)
		record->note = reason;
}

static void load_trees(struct dataset *data, const char *folder, size_t boot, enum tree_kind kind)
{
	struct reader reader = open_stored(folder, kind == BY_PATH ? PATHS_FILE : LINES_FILE);

	while (next_row(&reader)) {
		const struct stored_trial trial = take_row_start(&reader);
		const size_t record = add_record(data, &trial.key);
		const char *text;

		with_temporaries(text = take_tree(&reader, &(struct tree){ 0 }));
		*push(&data->records.at[record].trees[kind]) =
			(struct trial_tree){ xstrdup(text), boot, trial.rep };
	}
	note_cut_row(data, &reader);
}

static void load_source(struct dataset *data, const char *folder)
{
	for (struct reader reader = open_stored(folder, SOURCE_FILE); next_row(&reader);)
		if (map_intern(&data->source_frames, take_text(&reader)) == data->sources.n)
			*push(&data->sources) = take_source(&reader);
}

static void load_boot(struct dataset *data, const struct stored_boot *stored, importer *import)
{
	const char *folder = stored->folder, *name = printable(base_name(folder));
	const size_t boot = add_boot(data, stored->name);

	strings_add(&data->folders, folder);
	data->boots.at[boot].folder = data->boots.at[boot].folder ?: folder;
	push_all(&data->boots.at[boot].facts, stored->facts);
	if (is_unfinished(folder))
		add_note(data, "%s did not finish its plan", name);
	if (exists(format("%s/emulator-crash-1.log", folder)))
		add_note(
			data,
			"%s was started again, because the emulator failed, not the kernel; see its emulator-crash-1.log",
			name);
	if (same(fact(&data->boots.at[boot].facts, "quiet"), "never"))
		add_note(data, "%s never became idle before it was measured", name);
	note_shared_cpus(data, &data->boots.at[boot].facts);
	load_samples(data, folder, boot, import);

	struct reader trials = open_stored(folder, TRIALS_FILE);

	while (next_row(&trials))
		load_trial(data, &trials, boot);
	note_cut_row(data, &trials);
	load_trees(data, folder, boot, BY_PATH);
	load_trees(data, folder, boot, BY_LINE);
	load_source(data, folder);
}

/* The boots that have been added since the last call came from that file. */
static void set_file(struct indices *files, const struct dataset *data, size_t file)
{
	while (files->n < data->boots.n)
		*push(files) = file;
}

static void load_boots(struct dataset *data, struct strings folders, importer *import)
{
	const struct stored_boots boots = distinct_boots(data, folders);
	struct indices files = { 0 };
	bool all_have_ids = true;

	for_each(boot, &boots) {
		const bool has_id = *fact(&boot->facts, "boot_id");

		load_boot(data, boot, import);
		set_file(&files, data, has_id ? 0 : files.n + 1);
		all_have_ids &= has_id;
	}
	if (!all_have_ids)
		drop_copied_boots(data, files);
	with_temporaries(find_undone_points(data, boots));
}

/* Of other tools: each file is a boot. */
static void load_files(struct dataset *data, const char *path, importer *import)
{
	struct indices files = { 0 };

	for_each_in(name, list_folder(path)) {
		if (is_folder(format("%s/%s", path, *name)))
			continue;
		import(data, format("%s/%s", path, *name), *name, false);
		set_file(&files, data, files.n + 1);
	}
	refuse_unlike_files(data);
	if (!data->boots.n)
		reject("no results in %s; give a label's folder, a boot's folder or a CSV file",
		       path);
	drop_copied_boots(data, files);
}

static void load_folder(struct dataset *data, const char *path, importer *import)
{
	const struct strings boots = is_boot_folder(path) ? string_list(path) : boot_folders(path);

	if (boots.n)
		load_boots(data, boots, import);
	else
		load_files(data, path, import);
}

/* The facts that the statistics depend on, from their stored values. */
static void decode_facts(struct dataset *data)
{
	const char *engine = dataset_fact(data, "engine");
	const char *hypervisor = dataset_fact(data, "hypervisor");

	data->measure = measure_with_engine(engine) ?: data->measure;
	data->emulated = same(engine, ENGINE_EMULATION);
	for_each(boot, &data->boots)
		boot->facts = with_implied_facts(boot->facts);
	if (*dataset_fact(data, "layouts_unvaried"))
		add_note(data,
			 "a program's mappings could not be varied, so its count may be luck; %s",
			 dataset_fact(data, "layouts_unvaried"));
	if (*dataset_fact(data, "no_functions"))
		add_note(data, "instructions were not counted by function: %s",
			 dataset_fact(data, "no_functions"));
	if (*dataset_fact(data, "stalls"))
		add_note(data, "CPUs were held at %s, so its times are not the kernel's own",
			 dataset_fact(data, "stalls"));
	data->virtual_machine = *hypervisor && !same(hypervisor, "none seen");
	data->sequential = *dataset_fact(data, "sequential");
}

static void load(struct dataset *data, const char *path, importer *import)
{
	const char *name = base_name(path);

	data->path = path;
	if (is_folder(path)) {
		load_folder(data, path, import);
	} else {
		import(data, path, "", false);
		if (has_extension(name, ".csv") || has_extension(name, ".txt"))
			name = copy_text(name, strlen(name) - 4);
	}
	decode_facts(data);
	find_conditions(data);

	/* A folder that was renamed goes by its new name. */
	const char *label = dataset_fact(data, "label");
	const bool renamed = !is_boot_folder(path) && !same(name, ".") &&
			     !same(file_name_for(label), name);

	data->label = *label && !renamed ? label : printable(name);
}

struct dataset *load_dataset(const char *path, importer *import)
{
	struct dataset *data = new_dataset();

	data->pool = pool_new();
	in_pool(data->pool, load(data, path, import));
	return data;
}
