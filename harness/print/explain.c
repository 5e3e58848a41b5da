// SPDX-License-Identifier: GPL-2.0-only
/* `faultline explain`: two kernels' profiles, counters and lock waits, side by side. */
#include "harness/print/explain.h"

#define MAX_POINTS 3 /* as text, unless workloads are named */
#define MAX_ROWS 8   /* of each kind, as text */

static const struct {
	const char *name, *heading;
	bool is_cost; /* in the headline's terms: a time, instructions or shared writes */
} kinds[NR_EVIDENCE_KINDS] = {
	[EVIDENCE_LINE] = { "shared_line", "Shared writes to each line", true },
	[EVIDENCE_FUNCTION] = { "function", "CPU time in each function", true },
	[EVIDENCE_STRING] = { "string", "String iterations in each function", true },
	[EVIDENCE_PAIR] = { "shared_pair", NULL, true }, /* as text, each is under its line */
	[EVIDENCE_EVENTS] = { "counter", "Events", false },
	[EVIDENCE_LOCK_TIME] = { "lock_time", "Time waiting for locks", true },
	[EVIDENCE_LOCK_WAITS] = { "lock_waits", "Waits for locks", false },
	[EVIDENCE_LOCK_LONGEST] = { "lock_longest", "Longest wait for a lock", true },
	[EVIDENCE_LOCK_SLEEPS] = { "lock_sleeps", "Sleeps on locks", false },
	[EVIDENCE_TIME] = { "time", "Time", true },
};

static bool is_explicable(const struct cell *cell)
{
	return cell->kind == METRIC_HEADLINE && cell->records[0] && cell->records[1];
}

/* What moved before what did not, and within each, what was profiled. */
struct cells cells_to_explain(const struct comparison *comparison, struct strings workloads)
{
	struct cells ranked = { 0 };
	struct pool *scratch = pool_new();
	struct cells cells = { 0 };

	for_each_in(cell, by_workload_in_turn(leading_findings(comparison, NULL)))
		if (is_explicable(*cell))
			*push(&ranked) = *cell;
	for_each_in(cell, ranked_cells(comparison, NULL, is_explicable))
		if (!is_finding(*cell))
			*push(&ranked) = *cell;
	for (int turn = 0; turn < 4; turn++) {
		for_each(cell, &ranked) {
			const bool moved = is_finding(*cell) ||
					   in_pool(scratch, has_telling_counter(*cell));

			if (turn == 2 * !moved + !is_profiled(*cell) &&
			    (!workloads.n || strings_find(workloads, (*cell)->key->workload) >= 0 ||
			     strings_find(workloads, workload_name((*cell)->key)) >= 0) &&
			    in_pool(scratch, list_evidence(*cell).n))
				*push(&cells) = *cell;
			pool_clear(scratch);
		}
	}
	return cells;
}

static const char *name_of(enum evidence_kind kind, const char *metric)
{
	if (kind == EVIDENCE_EVENTS || kind == EVIDENCE_TIME)
		return metric;
	return replace_all(text_after(metric, "."), STRING_SUFFIX, "");
}

static const char *partners_of(const struct evidence *row)
{
	struct strings names = { 0 };

	for_each(metric, &row->partners)
		strings_add(&names, name_of(row->kind, *metric));
	return printable(join(names, ", "));
}

static const char *unit_of(const struct cell *cell, enum evidence_kind kind)
{
	if (!kinds[kind].is_cost)
		return "1";
	return counts_sharing(cell) ? "shared_writes" : time_unit(cell);
}

static const char *heading_of(const struct cell *cell, enum evidence_kind kind)
{
	const char *per = format_if(kind != EVIDENCE_LOCK_LONGEST, ", per %s",
				    operation_name(cell));

	if (kind == EVIDENCE_FUNCTION && is_split(cell))
		return format("%s each function%s",
			      counts_sharing(cell) ? "Shared writes by" : "Instructions in", per);
	return format("%s%s%s", kinds[kind].heading, per,
		      cell->pair->base->measure->flags & INSTRUCTION_CLOCK && kinds[kind].is_cost &&
				      kind != EVIDENCE_STRING ?
			      ", in instructions" :
			      "");
}

static const char *value_with_share(const struct evidence *row, int side, const char *unit)
{
	return format("%10s %6s", quantity(row->values[side], unit),
		      format_if(row->shares[side] >= 0, "%.1f%%", row->shares[side]));
}

static void add_row(struct buf *out, const struct cell *cell, const struct evidence *row)
{
	const bool has_unit = kinds[row->kind].is_cost && !counts_sharing(cell);
	const char *unit = has_unit ? time_unit(cell) : "", *name = name_of(row->kind, row->metric);
	const double change = row->values[1] - row->values[0];
	const int higher = change > 0;

	buf_printf(out, "%s %s %11s%s %s\n", value_with_share(row, 0, unit),
		   value_with_share(row, 1, unit),
		   isnan(change) ? "" : signed_quantity(row->net, unit),
		   row->moved || isnan(change) ? " " : "~",
		   printable(name == row->metric ? plain_name(name) : name));
	if (row->partners.n)
		add_wrappedf(out, "    ", "without the %s that seem to have moved %s %s",
			     quantity(fabs(change - row->net), unit), higher ? "from" : "to",
			     partners_of(row));
	if (row->kind == EVIDENCE_LINE &&
	    row->values[higher] >= fmax(cell->quantity->floor, side_value(cell, higher) / 10))
		add_ends(out, "    - ", side_of(cell, higher), cell->records[higher], name);
}

static void add_figures(struct buf *out, const struct cell *cell)
{
	for_each(index, &cell->records[0]->series) {
		const struct series *series = &side_of(cell, 0)->series.at[*index];

		if (series->kind == METRIC_FIGURE)
			add_wrappedf(
				out, "  ", "%s: %s -> %s", printable(metric_name(series->metric)),
				quantity(range_of(cell, 0, series->metric).mean, series->unit),
				quantity(range_of(cell, 1, series->metric).mean, series->unit));
	}
}

static void add_point(struct buf *out, const struct cell *cell)
{
	const struct evidence_list rows = list_evidence(cell);
	const bool named = strlen(label_of(cell, 0)) <= 10 && strlen(label_of(cell, 1)) <= 17;
	size_t shown[NR_EVIDENCE_KINDS] = { 0 };

	buf_printf(out, "\n");
	add_wrappedf(out, "", "%s: %s, %s -> %s%s", cell_name(cell),
		     is_finding(cell) ? change_in_words(cell) : verdict_names[cell->test.verdict],
		     value_text(cell, 0), side_text(cell, 1),
		     format_if(*pages_text(cell), " (%s)", pages_text(cell)));
	add_wrapped(out, "", mismatch_text(cell));
	add_figures(out, cell);
	if (is_split(cell) && !counts_sharing(cell))
		for_each_in(line, leading_causes(cell))
			add_wrapped(out, "  ", *line);
	buf_printf(out, "%10s %17s %18s\n", named ? label_of(cell, 0) : "base",
		   named ? label_of(cell, 1) : "other", "change");
	for_each(row, &rows) {
		if (!kinds[row->kind].heading)
			continue;
		if (!shown[row->kind])
			buf_printf(out, "%s\n", heading_of(cell, row->kind));
		if (shown[row->kind]++ < MAX_ROWS)
			add_row(out, cell, row);
	}
	for_each_in(line, evidence_caveats(cell))
		add_wrapped(out, "Note: ", *line);
	if (!is_profiled(cell) && !missing_lines(cell).n &&
	    cell->records[0]->has_parts == cell->records[1]->has_parts)
		add_wrapped(out,
			    "Note: ", "not profiled on both kernels; measure it with --explain.");
}

const char *explanation_as_text(const struct comparison *comparison, struct cells cells, bool all)
{
	struct buf out = { 0 };
	size_t count = 1;

	/* What moved is not followed by what did not. */
	while (count < cells.n && (all || (count < MAX_POINTS && is_finding(cells.at[count]))))
		count++;
	add_sides(&out, comparison->pairs.at);
	add_caveats(&out, comparison->pairs.at);
	add_wrapped(&out, "", comparison->pairs.at->base->measure->caveat ?: "");
	for (size_t i = 0; i < count; i++)
		with_temporaries(add_point(&out, cells.at[i]));
	buf_printf(&out, "\n");
	add_wrappedf(
		&out, "",
		"~ marks a change within the spread of the trials or samples. Each list shows its %d largest, and --format csv all.%s",
		MAX_ROWS,
		format_if(count < cells.n, " Name a workload to see its part of the %s left out.",
			  plural(cells.n - count, "point")));
	return out.text;
}

/* Columns are only ever added, at the end. */
static struct fields row_of(const struct cell *cell, const struct evidence *row)
{
	const double *values = row->values;
	struct fields fields = point_fields(cell->key);

	ADD_FIELDS(&fields, TEXT_FIELD("kind", kinds[row->kind].name),
		   TEXT_FIELD("name", printable(name_of(row->kind, row->metric))),
		   TEXT_FIELD("unit", format("%s%s", unit_of(cell, row->kind),
					     row->kind == EVIDENCE_LOCK_LONGEST ? "" : "/op")),
		   TEXT_FIELD("base", label_of(cell, 0)), TEXT_FIELD("other", label_of(cell, 1)),
		   NUMBER_FIELD("base_value", values[0]), NUMBER_FIELD("other_value", values[1]),
		   NUMBER_FIELD("change", values[1] - values[0]),
		   NUMBER_FIELD("change_pct", 100 * (values[1] / values[0] - 1)),
		   NUMBER_FIELD("base_share_pct", row->shares[0]),
		   NUMBER_FIELD("other_share_pct", row->shares[1]),
		   TEXT_FIELD("moved", row->moved ? "yes" : "no"),
		   TEXT_FIELD("verdict", verdict_names[cell->test.verdict]),
		   NUMBER_FIELD("net_change", row->net),
		   TEXT_FIELD("moved_with", partners_of(row)));
	return fields;
}

static void add_rows(struct buf *out, const struct cell *cell, row_writer *add)
{
	for_each_in(row, list_evidence(cell))
		add(out, row_of(cell, row));
}

const char *explanation_for_scripts(struct cells cells, bool json)
{
	struct buf out = { 0 };

	buf_printf(&out, "%s", format_if(json, "{\n\"format\": %d,\n\"rows\": [", FORMAT_VERSION));
	for_each(cell, &cells)
		with_temporaries(add_rows(&out, *cell, json ? add_json_row : add_csv_row));
	return buf_printf(&out, "%s", json ? "\n]\n}\n" : "");
}
