// SPDX-License-Identifier: GPL-2.0-only
/* Anyone's table of values: a CSV with the columns workload, value and unit. */
#include "harness/import/import.h"

struct columns {
	int boot, workload, mode, tasks, size, numa, pin, pages, params, metric, value, unit;
};

static int tasks_column(const struct csv *csv)
{
	for_each_in(name, string_list("tasks", "threads", "processes", "workers", "nr_task"))
		if (csv_column(csv, *name) >= 0)
			return csv_column(csv, *name);
	return -1;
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
		if (strings_find(known, csv->header.at[i]) < 0 && (int)i != tasks_column(csv))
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

static void read_table(struct import *in, struct csv *csv)
{
	struct dataset *data = in->data;
	const char *boot = in->boot;
	const struct columns column = find_columns(csv);
	struct buf last_point = { 0 };
	size_t empty = 0, record = 0;

	while (csv_next(csv)) {
		const char *unit = csv_field(csv, column.unit),
			   *metric = csv_field(csv, column.metric);
		const char *own_boot = in->one_boot ? "" : csv_field(csv, column.boot);

		if (!repeats_point(&last_point, csv, &column))
			record = record_of_row(data, csv, &column);

		const double value = csv_real(csv, column.value);

		if (isnan(value)) {
			empty++;
			continue;
		}
		if (!in->one_boot && column.boot >= 0 && !*own_boot)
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
			csv_fail(csv, OTHER_UNIT, unit);
	}
	if (empty)
		strings_addf(&data->notes, "%zu rows of %s have no value, and are left out", empty,
			     base_name(csv->input->path));
	note_unknown_columns(data, csv);
	if (csv->cut_short)
		strings_addf(&data->notes, "line %ld of %s is half written, and left out",
			     csv->line, base_name(csv->input->path));
}

static const struct import_format table = { .columns = "workload,value,unit",
					    .read_table = read_table };
REGISTER(import_formats, 10, table);
