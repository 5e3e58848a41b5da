// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as text that fits a mail: what stands above and below its table. */
#include "harness/report/report.h"

#define MAX_CELLS_IN_BRIEF 40
#define BRIEF_ROWS 20

void say_unpaired(const struct comparison *comparison)
{
	for_each(side, &comparison->unpaired)
		say_line(unpaired_text(*side));
}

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
		if (value && series->quantity->noun)
			add_wrappedf(out, "", "%s: %s %s per %s", name, value,
				     series->quantity->noun, *op ? op : "operation");
		else if (value)
			add_wrapped(out, format("%16s  ", shortened(value, 20)), name);
	}
	add_shared_lines(out, data, record);
}

/* One kernel alone has only its values to show. */
void add_values(struct buf *out, const struct dataset *data)
{
	struct strings mixtures = { 0 };
	struct keys keys = { 0 };

	add_mixtures(&mixtures, data);
	add_items(out, "Note: ", mixtures);
	add_items(out, "KERNEL: ", incident_lines(data));
	add_items(out, "Note: ", side_notes(data, true));
	for_each(record, &data->records)
		*push(&keys) = &record->key;
	for_each_in(index, reading_order(keys))
		add_value_lines(out, data, &data->records.at[*index]);
	add_wrapped(out, "", data->measure->caveat ?: "");
}

static void add_pair(struct buf *out, const struct comparison *comparison, const struct pair *pair,
		     enum length length)
{
	const struct cells findings = leading_findings(comparison, pair);
	const bool brief = length == BRIEF && pair->cells.n > MAX_CELLS_IN_BRIEF;
	const char *sides = format("%s %s", shell_quote(pair->base->path ?: ""),
				   shell_quote(pair->other->path ?: ""));

	add_sides(out, pair);
	add_caveats(out, pair);
	if (brief)
		add_brief_table(out, brief_cells(NULL, findings, BRIEF_ROWS), findings.n);
	else
		add_table(out, pair);
	buf_printf(out, "\n");
	add_items(out, "", unmeasured_lines(pair, brief));
	add_wrapped(out, "", verdict_caveats(pair));
	if (brief)
		add_pasteable(out, "Every point:  ",
			      format("%s compare %s", this_program(), printable(sides)));
	if (findings.n && pair->base->folders.n && pair->other->folders.n)
		add_pasteable(out, "The evidence: ",
			      format("%s explain %s", this_program(), printable(sides)));
	if (findings.n)
		add_confirmation(out, findings.at[0], this_program());
	buf_printf(out, "\n");
}

static void add_series_result(struct buf *out, const struct comparison *comparison)
{
	const struct pair *first = comparison->pairs.at;

	add_series(out, comparison);
	buf_printf(out, "\n");
	for_each_in(caveat, all_caveats(comparison))
		if (!same(*caveat, engine_caveat(first)) &&
		    !same(*caveat, provisional_caveat(first)))
			add_wrapped(out, "Note: ", *caveat);
	add_items(out, "", unmeasured_lines(first, true));
	add_wrapped(out, "", verdict_caveats(first));
}

const char *comparison_as_text(const struct comparison *comparison, enum length length)
{
	struct buf out = { 0 };

	buf_printf(&out, "%s", "");
	if (comparison->sides.n == 1) {
		add_wrapped(&out, "Kernel: ", side_title(comparison->sides.at[0]));
		add_values(&out, comparison->sides.at[0]);
	}
	for_each(pair, &comparison->pairs)
		if (length == IN_FULL || !is_series(comparison))
			with_temporaries(add_pair(&out, comparison, pair, length));
	(is_series(comparison) ? add_series_result : add_results)(&out, comparison);
	return out.text;
}
