// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as text that fits a mail: what stands above and below its table. */
#include "harness/report/report.h"

#define MAX_CELLS_IN_BRIEF 40
#define BRIEF_ROWS 20

static void add_items(struct buf *out, const char *prefix, struct strings items)
{
	for_each(item, &items)
		add_wrapped(out, prefix, *item);
}

void say_unpaired(const struct comparison *comparison)
{
	for_each(side, &comparison->unpaired)
		say_line(unpaired_text(*side));
}

void add_caveats(struct buf *out, const struct pair *pair)
{
	const struct strings differences = list_differences(pair);

	add_wrapped(out, "", drift_caveat(pair));
	if (differences.n)
		buf_printf(out, "Differences between the sides:\n");
	add_items(out, "  - ", differences);
	add_items(out, "KERNEL: ", incident_lines(pair->base));
	add_items(out, "KERNEL: ", incident_lines(pair->other));
	add_items(out, "Note: ", pair_notes(pair, true));
}

const char *side_title(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");

	return format("%s (%s%s)", data->label,
		      format_if(*release && !same(release, data->label), "%s, ", release),
		      boots_measured(data));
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

void add_sides(struct buf *out, const struct pair *pair)
{
	add_wrapped(out, "Host:  ", pair->host);
	add_wrapped(out, "Base:  ", side_title(pair->base));
	add_wrapped(out, "Other: ", side_title(pair->other));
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
