// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file has no boot id, so its copy is known only by its values: it may have been saved in
 * another way, or before the run was over.  Two boots whose rounded values all agree are
 * also taken for one.  That costs a boot, where the other mistake would fake certainty.
 */
#include "harness/store/store.h"

struct sample {
	size_t series;
	double value;
};

DEFINE_LIST(samples, struct sample);

static struct samples *samples_by_boot(const struct dataset *data)
{
	struct samples *samples = xalloc(data->boots.n * sizeof(*samples));

	for_each(series, &data->series)
		for_each(each, &series->values)
			*push(&samples[each->boot]) = (struct sample){ series - data->series.at,
								       each->value };
	return samples;
}

/* Each of the part's series begins as that of the whole does. */
static bool is_start_of(struct samples part, struct samples whole)
{
	size_t at = 0;

	for_each(sample, &part) {
		while (at < whole.n && whole.at[at].series < sample->series)
			at++;
		if (at == whole.n || whole.at[at].series != sample->series ||
		    whole.at[at++].value != sample->value)
			return false;
	}
	return part.n;
}

static void drop_values(struct dataset *data, const bool *dropped)
{
	for_each(series, &data->series) {
		size_t kept = 0;

		for_each(each, &series->values)
			if (!dropped[each->boot])
				series->values.at[kept++] = *each;
		series->values.n = kept;
	}
}

void drop_copied_boots(struct dataset *data, struct indices files)
{
	const struct samples *samples = samples_by_boot(data);
	bool *dropped = xalloc(data->boots.n * sizeof(*dropped));

	for (size_t copy = files.n; copy--;) {
		for (size_t i = 0; files.at[copy] && !dropped[copy] && i < files.n; i++) {
			if (dropped[i] || files.at[i] == files.at[copy] ||
			    !is_start_of(samples[copy], samples[i]))
				continue;
			dropped[copy] = true;
			add_note(data,
				 "%s only repeats the values of %s, so they count as one boot",
				 data->boots.at[copy].name, data->boots.at[i].name);
		}
	}
	drop_values(data, dropped);
}
