// SPDX-License-Identifier: GPL-2.0-only
/* A dataset with only some of its workloads. */
#include "harness/model/model.h"

/* A program of --exec also goes by its --name. */
bool is_of_workloads(const struct point_key *key, struct strings names)
{
	return strings_find(names, key->workload) >= 0 ||
	       strings_find(names, option_of(key, OPTION_NAME) ?: "") >= 0;
}

static void keep_records(struct dataset *data, struct strings names)
{
	const struct dataset all = *data;

	memset(&data->records, 0, sizeof(data->records));
	memset(&data->series, 0, sizeof(data->series));
	data->record_ids = data->raw_keys = (struct map){ 0 };
	data->raw_records.n = data->incidents.n = 0;
	for_each(record, &all.records) {
		if (!is_of_workloads(&record->key, names))
			continue;
		for_each(index, &record->series) {
			*push(&data->series) = all.series.at[*index];
			*index = data->series.n - 1;
		}
		map_intern(&data->record_ids, record->id);
		*push(&data->records) = *record;
	}
	for_each(incident, &all.incidents) {
		const long record = map_find(&data->record_ids,
					     all.records.at[incident->record].id);

		if (record < 0)
			continue;
		data->incidents.at[data->incidents.n] = *incident;
		data->incidents.at[data->incidents.n++].record = record;
	}
	index_series_again(data);
}

void keep_workloads(struct dataset *data, struct strings names)
{
	const struct strings undone = data->undone;

	if (!names.n)
		return;
	data->only_workloads = names;
	data->undone.n = 0;
	for_each(workload, &undone)
		if (strings_find(names, *workload) >= 0)
			data->undone.at[data->undone.n++] = *workload;
	keep_records(data, names);
}
