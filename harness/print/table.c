// SPDX-License-Identifier: GPL-2.0-only
/* The table of a comparison, as text. */
#include "harness/print/print.h"

#define ROW "  %-13s %9s %9s %8s %16s  %s\n"
#define WIDE_MARGIN 0.4 /* an interval from -33% to +49% */

static const char *row_text(const struct cell *cell)
{
	const struct test *test = &cell->test;
	const char *tasks = cell->key->tasks ? plural(cell->key->tasks, "task") : "";
	const char *name = replace_all(cell->metric, "latency_", "  ", "999", "99.9");
	const bool hopeless = test->boots_needed == MANY_BOOTS && test->margin > WIDE_MARGIN;
	struct buf row = { 0 };

	buf_printf(&row, ROW, cell->percentile ? name : tasks, value_text(cell, 0),
		   value_text(cell, 1), cell->mismatch ? "" : percent_text(cell, test->change),
		   cell->mismatch ? "" : interval_text(cell),
		   hopeless ? "too noisy" : verdict_names[test->verdict]);
	add_wrapped(&row, "    ", mismatch_text(cell));
	for_each_in(caveat, cell_caveats(cell))
		add_wrapped(&row, "    ", *caveat);
	return row.text;
}

static const char *heading_of(const struct cell *cell)
{
	const char *name = point_name(cell->pair->base, cell->key, "");

	if (cell->percentile)
		return format("%s (latency, lower is better)",
			      name_with_tasks(cell->pair->base, cell->key));
	return format("%s (%s%s, %s%s)", name,
		      cell->kind == METRIC_HEADLINE ? "" :
						      format("%s: ", metric_name(cell->metric)),
		      seconds_per(cell->unit) ? "time" : cell->unit, which_is_better(cell->unit),
		      format_if(*pages_text(cell), "; %s", pages_text(cell)));
}

/* Points that neither side ran, and perhaps those that only one did, grouped by the reason. */
struct strings unmeasured_lines(const struct pair *pair, bool with_incomparable)
{
	LIST(struct map) workloads = { 0 };
	struct strings lines = { 0 };
	struct map reasons = { 0 };

	for_each(base, &pair->base->records) {
		const struct record *other = partner_of(pair, 0, base);
		const bool passed = base->passed && other && other->passed && !base->failure &&
				    !other->failure && find_series(pair->base, base, "checks");

		if (!passed && (base->passed || !base->failure || (other && other->passed)))
			continue;

		const char *reason = passed ? "Passed on both" :
					      format("Some points not run (%s)", base->failure);

		map_intern(item_for(&workloads, map_intern(&reasons, reason)),
			   workload_name(&base->key));
	}
	for_each(cell, &pair->cells)
		if (with_incomparable && cell->mismatch)
			map_intern(item_for(&workloads,
					    map_intern(&reasons,
						       format("Some points not compared (%s)",
							      mismatch_text(cell)))),
				   workload_name(cell->key));
	for (size_t i = 0; i < workloads.n; i++)
		strings_addf(&lines, "%s: %s", reasons.keys.at[i],
			     join(workloads.at[i].keys, ", "));
	return lines;
}

void add_table(struct buf *out, const struct pair *pair)
{
	const struct record *last_record = NULL;
	const bool short_labels = fits_column(pair->base->label, 9) &&
				  fits_column(pair->other->label, 9);
	struct pool *row_pool = pool_new();
	const char *last_heading = "";

	buf_printf(out, "\n" ROW, "", short_labels ? pair->base->label : "base",
		   short_labels ? pair->other->label : "other", "change", "95% interval",
		   "verdict");
	for_each_in(each, in_reading_order(cells_of(&pair->cells))) {
		const struct cell *cell = *each;
		const struct record *record = cell->records[!cell->records[0]];
		const char *heading = in_pool(row_pool, heading_of(cell));

		if (!(cell->percentile && record == last_record) && !same(heading, last_heading))
			add_wrapped(out, "", last_heading = xstrdup(heading));
		buf_printf(out, "%s", in_pool(row_pool, row_text(cell)));
		pool_clear(row_pool);
		last_record = record;
	}
}

void add_sides(struct buf *out, const struct pair *pair)
{
	add_wrapped(out, "Host:  ", pair->host);
	add_wrapped(out, "Base:  ", side_title(pair->base));
	add_wrapped(out, "Other: ", side_title(pair->other));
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
