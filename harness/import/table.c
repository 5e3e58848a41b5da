// SPDX-License-Identifier: GPL-2.0-only
/* A user's own table: a CSV with the columns workload, value and unit. */
#include "harness/import/import.h"

#define MAX_FURTHER_COLUMNS 16

struct columns {
	int kernel, boot, workload, mode, tasks, size, numa, pin, pages, params, metric, value,
		unit;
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
	return (struct columns){ COLUMN(kernel),
				 COLUMN(boot),
				 COLUMN(workload),
				 COLUMN(mode),
				 .tasks = tasks_column(csv),
				 COLUMN(size),
				 COLUMN(numa),
				 COLUMN(pin),
				 COLUMN(pages),
				 COLUMN(params),
				 COLUMN(metric),
				 COLUMN(value),
				 COLUMN(unit) };
#undef COLUMN
}

/* Rows of one point that differ too much for repeats were probably swept in a column not read. */
static void refuse_unlike_rows(const struct dataset *data, const struct csv *csv,
			       const char *columns)
{
	for_each(record, &data->records) {
		for_each(index, &record->series) {
			const struct series *series = &data->series.at[*index];
			struct values rows = { 0 }; /* of the last boot */

			for_each(each, &series->values)
				if (each->boot == series->values.at[series->values.n - 1].boot)
					*push(&rows) = *each;

			const struct spread spread = spread_of(rows);

			xfree(rows.at);
			if (has_direction(series) && spread.agreement == UNLIKE)
				reject_at(
					csv->input->path, 1,
					"rows of '%.60s' differ %.1f-fold, and these columns are not read: %.200s. Rename a swept one to params, or remove them if the rows are repeats",
					record->key.workload, spread.high.value / spread.low.value,
					columns);
		}
	}
}

static bool is_unknown_column(const struct csv *csv, size_t column)
{
	return csv->format_column < 0 && (int)column != tasks_column(csv) &&
	       strings_find(split("kernel,boot," POINT_COLUMNS ",rep,metric,value,unit", ","),
			    csv->header.at[column]) < 0;
}

static bool is_remark_column(const char *name)
{
	return !*name || ends_in_counter_word(name, strlen(name)) ||
	       contains_any(name, "date", "stamp", "note", "remark", "comment");
}

/* The numbers in a column that we do not know get no verdict, unless they are memory in use. */
struct further_column {
	int column;
	struct metric one; /* of its unit */
};

/* "max_rss_kb" and "RSS (MiB)" end in their units. */
static const char *unit_of_column(const char *name)
{
	const struct strings words = split(name, " _-()[]");

	return names_memory_in_use(name) && bytes_per(words.at[words.n - 1]) ?
		       words.at[words.n - 1] :
		       "";
}

DEFINE_LIST(further_columns, struct further_column);

static struct further_columns find_further_columns(const struct csv *csv)
{
	struct further_columns found = { 0 };

	for (size_t i = 0; i < csv->header.n && found.n < MAX_FURTHER_COLUMNS; i++)
		if (is_unknown_column(csv, i) && !is_remark_column(csv->header.at[i]))
			*push(&found) = (struct further_column){
				(int)i, printed_figure(shortened(csv->header.at[i], 40),
						       (struct reading){ 1, 1 },
						       unit_of_column(csv->header.at[i]))
			};
	return found;
}

static void add_further_values(struct dataset *data, const struct csv *csv,
			       struct further_columns columns, size_t record, size_t boot)
{
	struct reading number;

	for_each(each, &columns)
		if (read_loose_number(csv_field(csv, each->column), &number))
			add_value(data, record, boot,
				  (struct metric){ each->one.name, each->one.unit,
						   number.value * each->one.value,
						   number.step * each->one.value });
}

/* An unknown column may hold remarks, or it may hold the parameter that was swept. */
static void check_unknown_columns(struct dataset *data, const struct csv *csv)
{
	struct buf unknown = { 0 };
	bool may_be_swept = false;

	for (size_t i = 0; i < csv->header.n; i++) {
		const char *name = csv->header.at[i];

		if (!is_unknown_column(csv, i) || *unit_of_column(name))
			continue;
		if (names_memory_in_use(name))
			add_note(
				data,
				"to have the column %.40s judged, end its name in its unit, such as _kb",
				name);
		buf_item(&unknown, ", ", printable(name));
		may_be_swept |= !is_remark_column(name);
	}
	if (may_be_swept) {
		refuse_unlike_rows(data, csv, unknown.text);
		for_each(further, &data->further_kernels)
			refuse_unlike_rows(*further, csv, unknown.text);
	}
	if (unknown.len)
		add_note(
			data,
			"columns not read: %.200s. Rows that differ only there count as repeats; rename a swept one to params",
			unknown.text);
}

/*
 * Names the metrics that get no verdict, so that nobody takes silence for a pass.  Our own
 * counters and events per operation are left out, since they are only ever causes.
 */
static void note_unjudged(struct dataset *data)
{
	struct map names = { 0 };

	for_each(record, &data->records) {
		const bool explained = has_headline(data, record);

		for_each(index, &record->series) {
			const struct series *series = &data->series.at[*index];

			if (details_a_count(data, record, series) ||
			    series->kind == METRIC_UNJUDGED)
				continue;
			if (has_direction(series) ? explained && is_our_counter(series->metric) :
						    !is_our_counter(series->metric) &&
							    series->kind != METRIC_EVENTS)
				map_intern(&names, format("%s (%s)", series->metric, series->unit));
		}
	}
	if (names.keys.n)
		add_note(
			data,
			"not judged, being one of faultline's counters or no time, rate or memory in use: %s",
			shortened(join(names.keys, ", "), 200));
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

/* Saves parsing the point again for each of a trial's rows: that is a quarter of their cost. */
static bool repeats_point(struct buf *last, const struct csv *csv, const struct columns *column)
{
	const int columns[] = { column->kernel, column->workload, column->mode,
				column->tasks,	column->size,	  column->numa,
				column->pin,	column->pages,	  column->params };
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
	const int direction = direction_of(unit);

	if (!direction)
		csv_fail(
			csv,
			"unit '%s' does not say whether more is better; use a rate such as op/s, a time such as ns, us, ms or s, or a size such as kB",
			unit);
	if (direction > 0)
		return "rate";
	if (starts_with(unit, "cycles"))
		return "instructions";
	return quantity_in(unit)->is_count ? quantity_in(unit)->metric : "time";
}

/* A file may hold several tables.  A new part begins where the line above a table differs. */
struct part {
	size_t passage;
	long line;	   /* of its first row */
	const char *title; /* NULL before the first row */
	bool is_first, under_remark;
	struct map values; /* a key for each value that it has given; not kept for the first part */
};

static void follow_title(struct part *part, const struct context *context, long line)
{
	const struct passage *passage = context->passages.n ?
						context->passages.at[context->passages.n - 1] :
						NULL;
	const char *title = passage ? passage->lines.at[passage->lines.n - 1] : "";

	part->passage = context->passages.n;
	if (!part->title || !same(title, part->title))
		*part = (struct part){ .passage = part->passage,
				       .line = line,
				       .title = xstrdup(title),
				       .is_first = !part->title,
				       .under_remark = passage && passage->remark };
}

/* `cat old.csv` and `cat new.csv` in one scrollback must not become repeats. */
static void refuse_pooling(struct part *part, const struct csv *csv, struct dataset *data,
			   size_t record, size_t boot, const char *metric)
{
	const size_t known = part->values.keys.n;
	bool repeated = false;
	const struct series *series = find_series(data, &data->records.at[record], metric);

	if (map_intern(&part->values,
		       format("%s %zu %zu %s", data->kernel ?: "", record, boot, metric)) < known)
		return;
	for (size_t i = 0; series && i < series->values.n; i++)
		repeated |= series->values.at[i].boot == boot;
	if (repeated && part->under_remark)
		add_note(
			data,
			"the rows from line %ld on are under another remark, but are taken as repeats of earlier ones",
			part->line);
	else if (repeated)
		csv_fail(
			csv,
			"this table, under '%.60s', repeats a point of an earlier one, and may be of something else; give each its own file, or add a column kernel or boot",
			part->title);
}

static size_t boot_of_row(const struct import *in, struct dataset *data, const struct csv *csv,
			  int column)
{
	const char *own = csv_field(csv, column);

	if (in->one_boot || column < 0)
		return add_boot(data, in->boot);
	if (!*own)
		csv_fail(csv, "the boot is empty");
	return add_boot(data, *in->boot ? format("%s/%s", in->boot, own) : own);
}

static void read_table(struct import *in, struct csv *csv)
{
	const struct columns column = find_columns(csv);
	const struct further_columns further = find_further_columns(csv);
	struct buf last_point = { 0 };
	struct part part = { 0 };
	size_t empty = 0, record = 0;

	while (csv_next(csv)) {
		struct dataset *data = side_of_row(in, csv, column.kernel);
		const char *unit = csv_field(csv, column.unit),
			   *metric = csv_field(csv, column.metric);

		if (!repeats_point(&last_point, csv, &column))
			record = record_of_row(data, csv, &column);
		if (!part.title || part.passage != in->context.passages.n)
			follow_title(&part, &in->context, csv->line);

		const struct reading reading = csv_real(csv, column.value);

		if (isnan(reading.value)) {
			empty++;
			continue;
		}

		const size_t boot = boot_of_row(in, data, csv, column.boot);

		if (!*metric)
			metric = implied_metric(csv, unit);
		if (reading.value <= 0 && must_be_positive(metric))
			csv_fail(
				csv,
				"value %g is no measurement; remove the row, or leave the value empty",
				reading.value);
		if (!part.is_first)
			refuse_pooling(&part, csv, data, record, boot, metric);
		if (!add_value(data, record, boot,
			       (struct metric){ metric, unit, reading.value, reading.step }))
			csv_fail(csv, OTHER_UNIT, unit);
		add_further_values(data, csv, further, record, boot);
		data->ours |= csv->format_column >= 0;
	}
	if (empty)
		add_note(in->data, "%zu rows of %s have no value, and are left out", empty,
			 base_name(csv->input->path));
	check_unknown_columns(in->data, csv);
	if (!in->data->ours && column.metric >= 0)
		note_unjudged(in->data);
	if (csv->cut_short)
		add_note(in->data, "line %ld of %s is half written, and left out", csv->line,
			 base_name(csv->input->path));
}

static const struct import_format table = { .columns = "workload,value,unit",
					    .read_table = read_table };
REGISTER(import_formats, 10, table);
