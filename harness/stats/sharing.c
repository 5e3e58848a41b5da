// SPDX-License-Identifier: GPL-2.0-only
/* One kernel's shared cache lines at a point, and who is at their two ends. */
#include "harness/stats/evidence.h"

#define MIN_END_SHARE 0.1 /* of the busiest pair's */

enum pair_field { PAIR_LINE, PAIR_KIND, PAIR_WRITER, PAIR_USER, NR_PAIR_FIELDS };

static int by_falling_value(const void *a, const void *b)
{
	const struct metric *x = a, *y = b;

	return CMP(y->value, x->value) ?: strcmp(x->name, y->name);
}

/* The means of the metrics of that kind, by the rest of their names, the largest first. */
static struct metrics means_of(const struct dataset *data, const struct record *record,
			       enum metric_kind kind)
{
	const char *prefix = metric_types[kind].prefix;
	const struct series *headline = find_series(data, record, data->measure->headline->metric);
	struct metrics means = { 0 };

	for (size_t i = 0; headline && i < record->series.n; i++) {
		const struct series *series = &data->series.at[record->series.at[i]];
		double sum = 0;

		if (series->kind != kind)
			continue;
		for_each(value, &series->values)
			sum += value->value;
		add_metric(&means, series->metric + strlen(prefix), sum / headline->values.n, "");
	}
	sort_list(&means, by_falling_value);
	return means;
}

struct metrics shared_lines(const struct dataset *data, const struct record *record)
{
	return means_of(data, record, METRIC_LINE);
}

struct line_ends ends_of_line(const struct dataset *data, const struct record *record,
			      const char *line, enum sharing sharing)
{
	const struct metrics pairs = means_of(data, record, METRIC_PAIR);
	struct line_ends ends = { 0 };

	for_each(pair, &pairs) {
		const struct strings fields = split(pair->name, "|");

		if (fields.n != NR_PAIR_FIELDS || !same(fields.at[PAIR_LINE], line) ||
		    same(fields.at[PAIR_KIND], "true") != (sharing == TRUE_SHARING))
			continue;
		if (pair->value < MIN_END_SHARE * ends.writes)
			break;
		ends.writes = fmax(ends.writes, pair->value);
		strings_add_new(&ends.writers, fields.at[PAIR_WRITER]);
		strings_add_new(&ends.users, fields.at[PAIR_USER]);
	}
	return ends;
}
