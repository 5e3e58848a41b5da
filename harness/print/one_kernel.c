// SPDX-License-Identifier: GPL-2.0-only
/* The values of a kernel that has no other to be compared with. */
#include "harness/print/print.h"

/* The median, since a count may be zero. */
static void add_figure_line(struct buf *out, const char *name, const struct series *series)
{
	struct values sorted = { 0 };

	push_all(&sorted, series->values);
	sort_list(&sorted, by_value);
	if (!sorted.n)
		return;
	add_wrapped(out,
		    format("%16s  ",
			   shortened(quantity(sorted.at[sorted.n / 2].value, series->unit), 20)),
		    format("%s, %s", name, metric_name(series->metric)));
}

static void add_value_lines(struct buf *out, const struct dataset *data,
			    const struct record *record)
{
	const char *name =
		format("%s%s", name_with_tasks(data, &record->key),
		       format_if(*pages_obtained(record), " (%s)", pages_obtained(record)));
	const char *op = workload_fact(data, &record->key, "operation");

	for_each(index, &record->series) {
		const struct series *series = &data->series.at[*index];
		const char *value = same(series->metric, "checks") && !record->failure ? "pass" :
											 NULL;

		if (series->kind == METRIC_HEADLINE)
			value = quantity(exp(summarize(series, 1).mean), series->unit);
		if (series->kind == METRIC_FIGURE) {
			add_figure_line(out, name, series);
			continue;
		}
		if (series->quantity->is_incidental)
			continue;
		if (value && series->quantity->noun)
			add_wrappedf(out, "", "%s: %s %s%s", name, value,
				     series->quantity->is_memory ? series->metric :
								   series->quantity->noun,
				     format_if(is_per_operation(series->quantity), " per %s",
					       *op ? op : "operation"));
		else if (value)
			add_wrapped(out, format("%16s  ", shortened(value, 20)), name);
	}
	add_shared_lines(out, data, record);
}

void add_values(struct buf *out, const struct dataset *data)
{
	struct keys keys = { 0 };

	for_each(record, &data->records)
		*push(&keys) = &record->key;
	for_each_in(index, reading_order(keys))
		add_value_lines(out, data, &data->records.at[*index]);
}
