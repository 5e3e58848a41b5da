// SPDX-License-Identifier: GPL-2.0-only
/* `faultline explain`: two kernels' profiles, counters and lock waits, side by side. */
#include "harness/print/print.h"

#define MAX_POINTS 3 /* as text, unless workloads are named */
#define MAX_ROWS 8   /* of each kind, as text */

static const char *partners_of(const struct evidence *row)
{
	return printable(join(row->partners, ", "));
}

static const char *name_of(const struct evidence *row)
{
	if (row->kind == METRIC_PATH)
		return path_of(row->node, SIZE_MAX, ";");
	if (row->kind == METRIC_SOURCE_LINE)
		return source_line_name(row->cell, row->node);
	return printable(place_name(row->kind, row->metric));
}

static bool is_row_per_operation(const struct evidence *row)
{
	if (is_part_of_count(row->kind))
		return is_per_operation(row->cell->quantity);
	return !(metric_types[row->kind].flags & NOT_PER_OPERATION);
}

/* NULL if the text has no list of that kind. */
static const char *heading_of(const struct evidence *row)
{
	const struct metric_type *type = &metric_types[row->kind];
	const char *what = row->kind == METRIC_FUNCTION || row->kind == METRIC_MEMORY ?
				   row->cell->quantity->by_part :
				   type->heading;
	const char *counted = is_part_of_count(row->kind) ? NULL : quantity_in(row->unit)->noun;

	if (!what)
		return NULL;
	return format("%s%s%s", what,
		      format_if(is_row_per_operation(row), ", per %s", operation_name(row->cell)),
		      format_if(counted, ", in %s", counted));
}

static const char *value_with_share(const struct evidence *row, enum side side)
{
	return format("%10s %6s", amount_of(row, row->values[side]),
		      format_if(row->shares[side] >= 0, "%.1f%%", row->shares[side]));
}

static void add_row(struct buf *out, const struct evidence *row)
{
	const struct cell *cell = row->cell;
	const char *name = name_of(row);
	const double change = row->values[OTHER] - row->values[BASE];
	const enum side higher = higher_side(row);

	buf_printf(out, "%s %s %11s%s %s\n", value_with_share(row, BASE),
		   value_with_share(row, OTHER), isnan(change) ? "" : signed_amount(row, row->net),
		   row->moved || isnan(change) ? " " : "~",
		   row->kind == METRIC_SOURCE_LINE ? text_before(name, " ") :
		   same(name, row->metric)	   ? plain_name(name) :
						     name);
	if (row->kind == METRIC_SOURCE_LINE) {
		add_wrapped(out, "    ", text_after(name, " "));
		add_wrapped(out, "    | ", source_of(cell, row->node).text);
	}
	if (row->partners.n)
		add_wrappedf(out, "    ", "without the %s that only moved %s %s",
			     amount_of(row, fabs(change - row->net)),
			     change > row->net ? "from" : "to", partners_of(row));
	if (row->kind == METRIC_LINE &&
	    row->values[higher] >= fmax(cell->quantity->floor, side_value(cell, higher) / 10))
		add_ends(out, "    - ", side_of(cell, higher), cell->records[higher], name);
}

static void add_figures(struct buf *out, const struct cell *cell)
{
	for_each(index, &cell->records[BASE]->series) {
		const struct series *series = &side_of(cell, BASE)->series.at[*index];

		if (series->kind == METRIC_FIGURE)
			add_wrappedf(
				out, "  ", "%s: %s -> %s", printable(metric_name(series->metric)),
				quantity(range_of(cell, BASE, series->metric).mean, series->unit),
				quantity(range_of(cell, OTHER, series->metric).mean, series->unit));
	}
}

/* A profile by function would put these first. */
static void add_moved_work(struct buf *out, struct evidence_list rows, double whole)
{
	struct strings names = { 0 };

	for_each(row, &rows) {
		const double change = row->values[OTHER] - row->values[BASE];

		if (row->partners.n && !row->node && change / whole > 1.0 / MAX_ROWS &&
		    fabs(row->net) < fabs(change) / 4)
			strings_add_new(&names, name_of(row));
	}
	add_wrapped(out, "",
		    format_if(names.n, "Work that only moved, by inlining or renaming: %s",
			      first_few(names, MAX_ROWS, ", ")));
}

static void add_point(struct buf *out, const struct cell *cell)
{
	const struct tree_node *paths = call_paths(cell);
	const struct evidence_list rows = shown_evidence(cell, paths);
	const bool named = strlen(label_of(cell, BASE)) <= 10 &&
			   strlen(label_of(cell, OTHER)) <= 17;
	size_t shown[NR_METRIC_KINDS] = { 0 };

	buf_printf(out, "\n");
	add_wrappedf(out, "", "%s: %s, %s -> %s%s", cell_name(cell),
		     is_finding(cell) ? change_in_words(cell) : verdict_names[cell->test.verdict],
		     value_text(cell, BASE), side_text(cell, OTHER),
		     format_if(*pages_text(cell), " (%s)", pages_text(cell)));
	add_wrapped(out, "", mismatch_text(cell));
	add_figures(out, cell);
	if (paths || is_split(cell))
		add_items(out, "  ", leading_causes(cell));
	if (paths) {
		add_path_tree(out, cell, paths);
		add_moved_work(out, rows, change_of(paths));
	}
	buf_printf(out, "%10s %17s %18s\n", named ? label_of(cell, BASE) : "base",
		   named ? label_of(cell, OTHER) : "other", "change");
	for_each(row, &rows) {
		if (!heading_of(row) || (row->kind == METRIC_SOURCE_LINE && !row->moved))
			continue;
		if (!shown[row->kind])
			buf_printf(out, "%s\n", heading_of(row));
		if (shown[row->kind]++ < MAX_ROWS)
			add_row(out, row);
	}
	for_each_in(line, evidence_caveats(cell))
		add_wrapped(out, "Note: ", *line);
	if (!is_profiled(cell) && !cell->quantity->is_memory && !missing_lines(cell).n &&
	    cell->records[BASE]->has_parts == cell->records[OTHER]->has_parts)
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
	add_warnings(&out, pair_notes(comparison->pairs.at));
	add_wrapped(&out, "", comparison->pairs.at->base->measure->caveat ?: "");
	for (size_t i = 0; i < count; i++)
		with_temporaries(add_point(&out, cells.at[i]));
	buf_printf(&out, "\n");
	add_wrappedf(
		&out, "",
		"~ marks a change within the spread of the trials or samples. Each list shows its %d largest, and --format csv all.%s",
		MAX_ROWS,
		format_if(count < cells.n, " Name a workload to see its part of the %s left out.",
			  plural(cells.n - count, "result")));
	add_wrapped(&out, "", how_to_get_lines(cells.at[0]));
	return out.text;
}

/* Columns are only ever added, at the end. */
static struct fields row_of(const struct cell *cell, const struct evidence *row)
{
	const struct metric_type *type = &metric_types[row->kind];
	const double *values = row->values;
	struct fields fields = point_fields(cell->key);

	ADD_FIELDS(&fields, TEXT_FIELD("kind", type->column), TEXT_FIELD("name", name_of(row)),
		   TEXT_FIELD("unit", format("%s%s", *row->unit ? row->unit : "1",
					     is_row_per_operation(row) ? "/op" : "")),
		   TEXT_FIELD("base", label_of(cell, BASE)),
		   TEXT_FIELD("other", label_of(cell, OTHER)),
		   NUMBER_FIELD("base_value", values[BASE]),
		   NUMBER_FIELD("other_value", values[OTHER]),
		   NUMBER_FIELD("change", values[OTHER] - values[BASE]),
		   NUMBER_FIELD("change_pct", 100 * (values[OTHER] / values[BASE] - 1)),
		   NUMBER_FIELD("base_share_pct", row->shares[BASE]),
		   NUMBER_FIELD("other_share_pct", row->shares[OTHER]),
		   TEXT_FIELD("moved", row->moved ? "yes" : "no"),
		   TEXT_FIELD("verdict", verdict_names[cell->test.verdict]),
		   NUMBER_FIELD("net_change", row->net),
		   TEXT_FIELD("moved_with", partners_of(row)));
	return fields;
}

static void add_rows(struct buf *out, const struct cell *cell, row_writer *add)
{
	for_each_in(row, shown_evidence(cell, call_paths(cell)))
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
