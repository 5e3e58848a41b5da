// SPDX-License-Identifier: GPL-2.0-only
/* One kernel's values in memory, by point and metric. */
#include "harness/model/model.h"

struct dataset *new_dataset(void)
{
	struct dataset *data = xalloc(sizeof(*data));

	data->measure = &default_measure;
	return data;
}

size_t add_boot(struct dataset *data, const char *name)
{
	const size_t index = map_intern(&data->boot_names, name);

	if (index == data->boots.n)
		push(&data->boots)->name = data->boot_names.keys.at[index];
	return index;
}

/* Keys are built for every row of a file, so this avoids printf. */
static void key_add(struct buf *key, const char *text)
{
	buf_add(key, text, strlen(text));
	buf_add(key, "\x1f", 1);
}

static void key_add_number(struct buf *key, size_t number)
{
	char digits[24], *first = digits + sizeof(digits) - 1;

	for (*first = '\0'; number; number /= 16)
		*--first = (char)('a' + number % 16);
	key_add(key, first);
}

static void note_workload(struct dataset *data, const struct point_key *key)
{
	const size_t index = map_intern(&data->workload_names, key->workload);

	if (index == data->common_settings.n) {
		*push(&data->common_settings) = settings_of(key);
		return;
	}

	const struct strings own = in_pool(data->scratch, settings_of(key));
	struct strings *common = &data->common_settings.at[index];
	size_t kept = 0;

	for_each(setting, common)
		if (strings_find(own, *setting) >= 0)
			common->at[kept++] = *setting;
	common->n = kept;
}

struct strings common_settings(const struct dataset *data, const struct point_key *key)
{
	const long index = map_find(&data->workload_names, key->workload);

	return index < 0 ? (struct strings){ 0 } : data->common_settings.at[index];
}

static const char *shared_text(struct dataset *data, const char *text)
{
	const size_t index = map_intern(&data->texts, text);

	return data->texts.keys.at[index];
}

static const char *key_text(struct dataset *data, const char *text)
{
	return shared_text(data, in_pool(data->scratch, printable(text)));
}

static size_t intern_record(struct dataset *data, const struct point_key *key)
{
	data->scratch = data->scratch ?: pool_new();
	pool_clear(data->scratch);

	const size_t index = map_intern(&data->record_ids, in_pool(data->scratch, point_id(key)));

	if (index < data->records.n)
		return index;
	*push(&data->records) = (struct record){
		.key = { key_text(data, key->workload), key_text(data, key->mode),
			 key_text(data, key->numa), key_text(data, key->pin),
			 key_text(data, key->pages), key_text(data, key->params), key->tasks,
			 key->size },
		.id = data->record_ids.keys.at[index],
	};
	note_workload(data, &data->records.at[index].key);
	return index;
}

/* point_id() is too slow for every row, so each spelling of a key is looked up once. */
size_t add_record(struct dataset *data, const struct point_key *key)
{
	const char *const texts[] = { key->workload, key->mode,	 key->numa,
				      key->pin,	     key->pages, key->params };

	data->key.len = 0;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		key_add(&data->key, texts[i]);
	key_add_number(&data->key, key->tasks);
	key_add_number(&data->key, key->size);

	const size_t index = map_intern(&data->raw_keys, data->key.text);

	if (index == data->raw_records.n)
		*push(&data->raw_records) = intern_record(data, key);
	return data->raw_records.at[index];
}

static const char *series_key(struct buf *key, size_t record, const char *metric)
{
	key->len = 0;
	key_add_number(key, record);
	key_add(key, metric);
	return key->text;
}

/* Only the plugin gives such a count, so even a table that has it was made by that measure. */
static void recognize_measure(struct dataset *data, struct record *record,
			      const struct series *headline)
{
	for_each(measure, &measures) {
		if ((*measure)->flags & NEEDS_PLUGIN &&
		    same(headline->metric, (*measure)->headline->metric)) {
			data->measure = *measure;
			record->has_parts = true;
		}
	}
}

static void add_series(struct dataset *data, struct record *record, struct metric metric)
{
	const struct series series = { .metric = shared_text(data, metric.name),
				       .unit = shared_text(data, metric.unit),
				       .kind = kind_of_metric(metric.name, metric.unit),
				       .quantity = quantity_of(metric.name, metric.unit),
				       .step = metric.step };

	if (series.kind == METRIC_HEADLINE)
		recognize_measure(data, record, &series);
	record->has_parts |= is_part_of_count(series.kind);
	*push(&record->series) = data->series.n;
	*push(&data->series) = series;
}

/* A size may as well be of what was written, or of what is free. */
bool has_direction(const struct series *series)
{
	if (!series->quantity->is_memory)
		return direction_of(series->unit);
	return series->kind == METRIC_HEADLINE || series->kind == METRIC_FIGURE ||
	       (series->kind == METRIC_OTHER && names_memory_in_use(series->metric));
}

/* A floor is for the whole, and not for its parts. */
static double floor_of(const struct series *series)
{
	const bool is_whole = series->quantity->is_memory ? has_direction(series) :
							    series->kind == METRIC_HEADLINE;

	return is_whole ? series->quantity->floor : 0;
}

bool add_value_of_rep(struct dataset *data, size_t record, size_t boot, unsigned int rep,
		      struct metric metric)
{
	const size_t index = map_intern(&data->series_keys,
					series_key(&data->key, record, metric.name));

	if (index == data->series.n)
		add_series(data, &data->records.at[record], metric);

	struct series *series = &data->series.at[index];
	const double scale = unit_scale(metric.unit, series->unit);

	if (isnan(scale))
		return false;
	if (floor_of(series) && metric.value >= 0 &&
	    (metric.value < floor_of(series) || !series->quantity->is_memory)) {
		metric.value = fmax(metric.value, floor_of(series));
		metric.step = 0; /* "0" was not rounded */
	}
	/* A spreadsheet drops the zeros that end a number, so the longest shows the step. */
	series->step = MIN(series->step, metric.step * scale);
	*push(&series->values) = (struct value){ metric.value * scale, boot, rep };
	return true;
}

bool add_value(struct dataset *data, size_t record, size_t boot, struct metric metric)
{
	return add_value_of_rep(data, record, boot, 0, metric);
}

void index_series_again(struct dataset *data)
{
	size_t *owners = xalloc(data->series.n * sizeof(*owners));

	for_each(record, &data->records)
		for_each(index, &record->series)
			owners[*index] = record - data->records.at;
	data->series_keys = (struct map){ 0 };
	for (size_t i = 0; i < data->series.n; i++) {
		/* Two names may have become one, and each series needs a number of its own. */
		while (map_intern(&data->series_keys, series_key(&data->key, owners[i],
								 data->series.at[i].metric)) != i)
			data->series.at[i].metric = format("%s'", data->series.at[i].metric);
	}
}

/* Of several reasons, that of the worst outcome is kept. */
void add_failure(struct record *record, enum trial_status status, const char *why)
{
	record->failed += status == TRIAL_FAILED;
	record->timed_out += status == TRIAL_TIMED_OUT;
	if (status >= record->failure_status) {
		record->failure = why;
		record->failure_status = status;
	}
}

const struct record *matching_record(const struct dataset *data, const struct record *record)
{
	const long index = map_find(&data->record_ids, record->id);

	return index < 0 ? NULL : &data->records.at[index];
}

const struct series *find_series(const struct dataset *data, const struct record *record,
				 const char *metric)
{
	struct buf key = { 0 };
	const long index = record ? map_find(&data->series_keys,
					     series_key(&key, record - data->records.at, metric)) :
				    -1;

	xfree(key.text);
	return index < 0 ? NULL : &data->series.at[index];
}

bool has_values(const struct record *record)
{
	return record && record->series.n;
}

bool has_name(const struct dataset *data, const char *name)
{
	for_each(record, &data->records)
		if (name && same(option_of(&record->key, OPTION_NAME) ?: "", name))
			return true;
	return false;
}

bool has_headline(const struct dataset *data, const struct record *record)
{
	for_each(index, &record->series)
		if (data->series.at[*index].kind == METRIC_HEADLINE)
			return true;
	return false;
}

/* Without the count beside it, a name such as instructions.kernel is somebody's own measurement. */
bool details_a_count(const struct dataset *data, const struct record *record,
		     const struct series *series)
{
	if (!is_part_of_count(series->kind) && series->kind != METRIC_CALLS)
		return false;
	for_each(each, &quantities)
		if ((*each)->is_count && find_series(data, record, (*each)->metric))
			return true;
	return false;
}

const char *dataset_fact(const struct dataset *data, const char *key)
{
	for_each(boot, &data->boots)
		if (*fact(&boot->facts, key))
			return fact(&boot->facts, key);
	return "";
}

const char *cmdline_in_force(const struct dataset *data)
{
	const struct strings refused = split_cmdline(dataset_fact(data, "refused_parameters"));
	struct buf text = { 0 };

	for_each_in(word, split_cmdline(dataset_fact(data, "cmdline")))
		buf_item(&text, " ", strings_find(refused, *word) < 0 ? *word : "");
	return buf_text(&text);
}

struct strings own_settings(const struct dataset *data, const struct dataset *other)
{
	const struct strings others = split_items(dataset_fact(other, "settings"));
	struct strings own = { 0 };

	for_each_in(setting, split_items(dataset_fact(data, "settings")))
		if (strings_find(others, *setting) < 0)
			strings_add(&own, *setting);
	return own;
}

bool differ_in_settings(const struct datasets *sides)
{
	for_each(side, sides)
		if (!same(dataset_fact(*side, "settings"), dataset_fact(sides->at[0], "settings")))
			return true;
	return false;
}

const char *host_of(const struct dataset *data)
{
	return dataset_fact(data, *dataset_fact(data, "host") ? "host" : "hostname");
}

/* A kernel's "position" is the time when `ab` began, less a millisecond for each later kernel. */
bool ran_together(const struct dataset *a, const struct dataset *b)
{
	for_each(x, &a->boots)
		for_each(y, &b->boots)
			if (*fact(&x->facts, "position") && *fact(&y->facts, "position") &&
			    fabs(strtod(fact(&x->facts, "position"), NULL) -
				 strtod(fact(&y->facts, "position"), NULL)) < 1)
				return true;
	return false;
}
