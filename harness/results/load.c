// SPDX-License-Identifier: GPL-2.0-only
/* From a path on the command line to a dataset. */
#include <limits.h>
#include <math.h>

#include "harness/results/results.h"

struct columns {
	int boot, workload, mode, tasks, size, numa, pin, pages, params, metric, value, unit;
};

static int tasks_column(const struct csv *csv)
{
	static const char *const names[] = { "tasks", "threads", "processes", "workers",
					     "nr_task" };
	int column = -1;

	for (size_t i = 0; column < 0 && i < ARRAY_SIZE(names); i++)
		column = csv_column(csv, names[i]);
	return column;
}

static struct columns find_columns(const struct csv *csv)
{
#define COLUMN(name) .name = csv_column(csv, #name)
	return (struct columns){
		COLUMN(boot),	COLUMN(workload), COLUMN(mode),	 .tasks = tasks_column(csv),
		COLUMN(size),	COLUMN(numa),	  COLUMN(pin),	 COLUMN(pages),
		COLUMN(params), COLUMN(metric),	  COLUMN(value), COLUMN(unit)
	};
#undef COLUMN
}

/* Such a column may hold remarks, or the very thing that was swept. */
static void note_unknown_columns(struct dataset *data, const struct csv *csv)
{
	const struct strings known = split("boot," POINT_COLUMNS ",rep,metric,value,unit", ",");
	struct buf unknown = { 0 };

	for (size_t i = 0; csv->format_column < 0 && i < csv->header.n; i++)
		if (strings_find(&known, csv->header.at[i]) < 0 && (int)i != tasks_column(csv))
			buf_item(&unknown, ", ", printable(csv->header.at[i]));
	if (unknown.len)
		strings_add_new(
			&data->notes,
			format("columns not read: %.200s. Rows that differ only there count as repeats; rename a swept one to params",
			       unknown.text));
}

static size_t record_of_row(struct dataset *data, struct csv *csv, const struct columns *column)
{
	const char *size = csv_field(csv, column->size);
	const double tasks = csv_whole(csv, column->tasks);
	struct point_key key = {
		.workload = csv_field(csv, column->workload),
		.mode = csv_field(csv, column->mode),
		.numa = csv_field(csv, column->numa),
		.pin = csv_field(csv, column->pin),
		.pages = csv_field(csv, column->pages),
		.params = csv_field(csv, column->params),
	};

	if (!*key.workload)
		csv_fail(csv, "the workload is empty");
	if (tasks > INT_MAX)
		csv_fail(csv, "tasks '%s' is too large", csv_field(csv, column->tasks));
	key.tasks = (unsigned int)tasks;
	if (!strpbrk(size, "KMGTPBkmgtpb") || !parse_size(replace_all(size, " ", ""), &key.size))
		key.size = (size_t)csv_whole(csv, column->size);
	return add_record(data, &key);
}

/* A trial's rows share their point, and parsing it is a quarter of a row's cost. */
static bool repeats_point(struct buf *last, const struct csv *csv, const struct columns *column)
{
	const int columns[] = { column->workload, column->mode, column->tasks, column->size,
				column->numa,	  column->pin,	column->pages, column->params };
	const char *was = last->text;

	for (size_t i = 0; was && i < ARRAY_SIZE(columns); i++)
		was = same(was, csv_field(csv, columns[i])) ? was + strlen(was) + 1 : NULL;
	if (was)
		return true;
	last->len = 0;
	for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
		buf_add(last, csv_field(csv, columns[i]), strlen(csv_field(csv, columns[i])) + 1);
	return false;
}

/* A file without a metric column holds one headline value per row. */
static const char *implied_metric(const struct csv *csv, const char *unit)
{
	if (!direction_of(unit))
		csv_fail(
			csv,
			"unit '%s' does not say whether more is better; use one that ends in /s, or a time such as ns, us, ms or s",
			unit);
	return direction_of(unit) > 0 ? "rate" : seconds_per(unit) ? "time" : "instructions";
}

static void note_cut_row(struct dataset *data, const struct csv *csv)
{
	if (csv->cut_short)
		strings_add(&data->notes, format("line %ld of %s is half written, and left out",
						 csv->line, base_name(csv->input->path)));
}

static void load_samples(struct dataset *data, struct csv *csv, const char *boot, bool one_boot)
{
	const struct columns column = find_columns(csv);
	struct buf last_point = { 0 };
	size_t empty = 0, record = 0;

	while (csv_next(csv)) {
		const char *unit = csv_field(csv, column.unit),
			   *metric = csv_field(csv, column.metric);
		const char *own_boot = one_boot ? "" : csv_field(csv, column.boot);

		if (!repeats_point(&last_point, csv, &column))
			record = record_of_row(data, csv, &column);

		const double value = csv_real(csv, column.value);

		if (isnan(value)) {
			empty++;
			continue;
		}
		if (!one_boot && column.boot >= 0 && !*own_boot)
			csv_fail(csv, "the boot is empty");
		if (!*metric)
			metric = implied_metric(csv, unit);
		if (value <= 0 && is_headline(metric))
			csv_fail(
				csv,
				"value %g is no measurement; remove the row, or leave the value empty",
				value);
		if (*own_boot && *boot)
			own_boot = format("%s/%s", boot, own_boot);
		if (!add_value(data, record, add_boot(data, *own_boot ? own_boot : boot), metric,
			       value, unit))
			csv_fail(csv,
				 "unit '%s' differs from that of the earlier rows of this point",
				 unit);
	}
	if (empty)
		strings_add(&data->notes, format("%zu rows of %s have no value, and are left out",
						 empty, base_name(csv->input->path)));
	note_unknown_columns(data, csv);
	note_cut_row(data, csv);
}

static _Noreturn void refuse(struct input *input)
{
	static const char *const pairs[][2] = { { "workload,value", "unit" },
						{ "workload,unit", "value" },
						{ "value,unit", "workload" } };
	struct csv *csv = xalloc(sizeof(*csv));

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (csv_open(csv, input, pairs[i][0]))
			csv_fail(csv,
				 "the header has no column '%s'; it needs workload, value and unit",
				 pairs[i][1]);
	die(EXIT_USAGE,
	    "%s:1: %s; expected a CSV with the columns workload, value and unit, or the output of will-it-scale, vm-scalability or time",
	    input->path, input->text == input->end ? "the file is empty" : "no header");
}

void load_input(struct dataset *data, struct input *input, const char *boot)
{
	struct csv csv;

	if (csv_open(&csv, input, "workload,value,unit"))
		load_samples(data, &csv, boot, false);
	else if (!import_foreign(data, input, boot))
		refuse(input);
}

static void load_trial(struct dataset *data, const struct csv *csv, size_t index, size_t boot)
{
	struct record *record = &data->records.at[index];
	const char *status = printable(csv_get(csv, "status")),
		   *reason = printable(csv_get(csv, "reason"));
	const char *complaint = csv_get(csv, "kernel_complaint"), *pass = csv_get(csv, "pass");
	const bool ok = same(status, "ok"), timed = same(pass, "time");

	if (*complaint)
		*push(&data->incidents) = (struct incident){ index, boot, printable(complaint),
							     !ok };
	data->failed_trials += !ok && !same(status, "skipped");
	if (!ok && !timed)
		strings_add_new(&record->unexplained, format("%s: %s", printable(pass), reason));
	if (!ok && timed && !(record->trouble && same(status, "skipped"))) {
		record->trouble = reason;
		record->trouble_status = status;
	}
	if (!ok || !timed)
		return;
	record->passed++;
	strings_add_new(&record->versions, printable(csv_get(csv, "version")));
	if (*csv_get(csv, "pages_obtained"))
		strings_add_new(&record->pages_obtained, printable(csv_get(csv, "pages_obtained")));
	if (same(csv_get(csv, "pages_as_asked"), "no"))
		record->wrong_pages = reason;
	else if (*reason)
		record->remark = reason;
}

static void load_trials(struct dataset *data, const char *path, size_t boot)
{
	struct input input = open_input(path);
	struct csv csv;

	if (csv_open(&csv, &input, "workload,status")) {
		const struct columns column = find_columns(&csv);

		while (csv_next(&csv))
			load_trial(data, &csv, record_of_row(data, &csv, &column), boot);
		note_cut_row(data, &csv);
	}
	close_input(&input);
}

static void load_boot(struct dataset *data, const char *folder)
{
	const char *samples = format("%s/samples.csv", folder),
		   *trials = format("%s/trials.csv", folder);
	const size_t boot = add_boot(data, base_name(folder));
	struct csv csv;

	data->boots.at[boot].folder = folder;
	data->boots.at[boot].facts = read_facts(folder);
	if (exists(format("%s/unfinished", folder)))
		strings_add(&data->notes, format("boot %s did not finish its plan",
						 printable(base_name(folder))));
	if (count_emulator_crashes(folder))
		strings_add(
			&data->notes,
			format("boot %s was started again, because the emulator crashed, not the kernel; see its emulator-crash-1.log",
			       printable(base_name(folder))));
	if (same(fact(&data->boots.at[boot].facts, "quiet"), "never"))
		strings_add(&data->notes, format("boot %s never became idle before it was measured",
						 printable(base_name(folder))));
	if (exists(samples)) {
		struct input input = open_input(samples);

		if (csv_open(&csv, &input, "workload,value,unit"))
			load_samples(data, &csv, base_name(folder), true);
		else if (memchr(input.text, '\n', input.end - input.text))
			refuse(&input);
		close_input(&input);
	}
	if (exists(trials))
		load_trials(data, trials, boot);
}

static void load_file(struct dataset *data, const char *path, const char *boot)
{
	struct input input = open_input(path);
	const size_t before = data->boots.n;

	load_input(data, &input, boot);
	close_input(&input);
	if (data->boots.n == before)
		die(EXIT_USAGE, "%s:1: no measurement in this file%s%s", path,
		    data->notes.n ? "; " : "", join(&data->notes, "; "));
}

static void load_folder(struct dataset *data, const char *path)
{
	const struct strings boots = boot_folders(path), names = list_folder(path);

	for_each(boot, &boots)
		load_boot(data, *boot);
	/* A folder of other tools' files: each file is a boot. */
	for (size_t i = 0; !boots.n && i < names.n; i++)
		if (!is_folder(format("%s/%s", path, names.at[i])))
			load_file(data, format("%s/%s", path, names.at[i]), names.at[i]);
	if (!data->boots.n)
		die(EXIT_USAGE,
		    "no results in %s; give a label's folder, a boot's folder or a CSV file", path);
}

struct dataset *load_dataset(const char *path)
{
	struct dataset *data = xalloc(sizeof(*data));
	const char *name = base_name(path);

	data->path = path;
	if (is_boot_folder(path)) {
		load_boot(data, path);
	} else if (is_folder(path)) {
		load_folder(data, path);
	} else {
		load_file(data, path, "");
		name = ends_with(name, ".csv") || ends_with(name, ".txt") ?
			       copy_text(name, strlen(name) - 4) :
			       name;
	}
	/* A folder that was renamed goes by its new name. */
	const char *label = dataset_fact(data, "label");

	data->label = *label && (is_boot_folder(path) || same(name, ".") ||
				 same(file_name_for(label), name)) ?
			      label :
			      printable(name);
	return data;
}
