// SPDX-License-Identifier: GPL-2.0-only
/*
 * A file has no boot id, so its copy is known only by its values: it may have been saved in
 * another way, or only in part.  Two boots whose rounded values all agree are
 * also taken for one.  That costs a boot, where the other mistake would fake certainty.
 */
#include "harness/store/store.h"

struct sample {
	size_t series;
	double value;
};

DEFINE_LIST(samples, struct sample);

static int by_series_and_value(const void *a, const void *b)
{
	const struct sample *x = a, *y = b;

	return CMP(x->series, y->series) ?: CMP(x->value, y->value);
}

static struct samples *samples_by_boot(const struct dataset *data)
{
	struct samples *samples = xalloc(data->boots.n * sizeof(*samples));

	for_each(series, &data->series)
		for_each(each, &series->values)
			*push(&samples[each->boot]) = (struct sample){ series - data->series.at,
								       each->value };
	for (size_t boot = 0; boot < data->boots.n; boot++)
		sort_list(&samples[boot], by_series_and_value);
	return samples;
}

static bool is_part_of(struct samples part, struct samples whole)
{
	size_t at = 0;

	for_each(sample, &part) {
		while (at < whole.n && by_series_and_value(&whole.at[at], sample) < 0)
			at++;
		if (at == whole.n || by_series_and_value(&whole.at[at++], sample))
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
			    !is_part_of(samples[copy], samples[i]))
				continue;
			dropped[copy] = true;
			add_note(data,
				 "%s only repeats the values of %s, so they count as one boot",
				 data->boots.at[copy].name, data->boots.at[i].name);
		}
	}
	drop_values(data, dropped);
}
