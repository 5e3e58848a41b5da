// SPDX-License-Identifier: GPL-2.0-only
/* What was read of another tool's results, as a table that `compare` reads again. */
#include "harness/privacy/privacy.h"

/* With as many decimals as were read, since those say how far it may have been rounded. */
static const char *as_read(double value, double step)
{
	if (!step)
		return format("%.17g", value);
	return format("%.*f", (int)fmax(ceil(-log10(step) - 1e-6), 0), value);
}

static void add_rows(struct buf *out, const char *kernel, const struct point_key *key,
		     const struct series *series)
{
	for_each(each, &series->values) {
		if (kernel)
			csv_text(out, kernel);
		csv_number(out, each->boot + 1);
		add_csv_fields(out, point_fields(key));
		csv_text(out, series->metric);
		buf_printf(out, "%s,", as_read(each->value, series->step));
		csv_text(out, series->unit);
		csv_end(out);
	}
}

static void add_side(struct buf *out, const char *kernel, const struct dataset *data,
		     const struct pair *pair)
{
	const struct point_key **keys = xalloc(data->records.n * sizeof(*keys));

	/* A table's rows match only by name, so a row that matched loosely takes its partner's. */
	for (size_t i = 0; pair && i < pair->cells.n; i++)
		if (!pair->cells.at[i].mismatch)
			keys[pair->cells.at[i].records[OTHER] - data->records.at] =
				pair->cells.at[i].key;
	for_each(record, &data->records)
		for_each(index, &record->series)
			if (data->series.at[*index].kind != METRIC_UNJUDGED)
				add_rows(out, kernel,
					 keys[record - data->records.at] ?: &record->key,
					 &data->series.at[*index]);
}

/* Without the figures that get no verdict: any number in a scrollback may be among them. */
const char *values_as_csv(struct datasets sides, const struct pair *pair)
{
	struct buf out = { 0 };

	buf_printf(&out, "%sboot," POINT_COLUMNS ",metric,value,unit\n",
		   sides.n > 1 ? "kernel," : "");
	for_each(side, &sides)
		with_temporaries(add_side(&out, sides.n > 1 ? (*side)->label : NULL, *side, pair));
	return out.text;
}
