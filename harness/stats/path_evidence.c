// SPDX-License-Identifier: GPL-2.0-only
/* What call paths add to the evidence: paths, source lines, and functions' net changes. */
#include "harness/stats/evidence.h"

#define MIN_SHARE 0.001 /* of the whole, for a row that has not moved */
#define MIN_MOVED 0.01	/* of a function's cost */

struct evidence path_row(const struct cell *cell)
{
	return (struct evidence){ .cell = cell,
				  .kind = METRIC_PATH,
				  .metric = "",
				  .unit = is_counted(cell) ?
						  cell->metric :
						  cell->pair->base->measure->clock_unit };
}

static void add_row(struct evidence_list *rows, const struct tree_node *root, struct evidence row,
		    const struct part *part)
{
	row.metric = part->name;
	row.node = part->largest;
	row.net = part->net;
	row.moved = exceeds_noise(row.cell, part->net, &part->scatter);
	for_each_side(side) {
		row.values[side] = part->values[side];
		row.shares[side] = 100 * part->values[side] / root->total[side];
	}
	if (row.moved || fmax(row.shares[BASE], row.shares[OTHER]) > 100 * MIN_SHARE)
		*push(rows) = row;
}

static void add_paths(struct evidence_list *rows, const struct cell *cell,
		      const struct tree_node *root)
{
	for_each_in(each, nodes_from(root)) {
		const struct tree_node *node = *each;
		const struct part part = { node->name,
					   node,
					   change_of(node),
					   { node->measured[BASE], node->measured[OTHER] },
					   .scatter = node->scatter };
		struct evidence row = path_row(cell);

		if (node->moved_with)
			strings_add(&row.partners, node->moved_with);
		if (node->depth && (node->measured[BASE] || node->measured[OTHER]))
			add_row(rows, root, row, &part);
	}
}

static void add_source_lines(struct evidence_list *rows, const struct cell *cell,
			     const struct tree_node *root)
{
	struct evidence row = path_row(cell);

	row.kind = METRIC_SOURCE_LINE;
	for_each_in(line, changed_lines(cell, root))
		add_row(rows, root, row, line);
}

/* Its strings, or the cache lines that are named after it.  A tree does not keep them apart. */
static bool is_part_of_function(const struct evidence *row)
{
	return row->kind == METRIC_STRING || row->kind == METRIC_LINE;
}

/* Such a part has moved no further than it has changed. */
static void take_moved(struct evidence *row, struct part *function)
{
	const double most = row->net * function->net < 0 ? fabs(row->net) : 0;
	const double amount = is_part_of_function(row) ?
				      copysign(fmin(most, fabs(function->net)), function->net) :
				      function->net;

	/* A frame that was too small to store on one side looks as if it was inlined. */
	if (fabs(amount) < MIN_MOVED * fmax(row->values[BASE], row->values[OTHER]) ||
	    !exceeds_noise(row->cell, amount, &(struct scatter){ 0 }))
		return;
	row->net += amount;
	if (row->kind == METRIC_STRING)
		function->net -= amount;
	row->moved = has_moved(row->cell, row);
	if (function->largest->moved_with)
		strings_add(&row->partners, function->largest->moved_with);
}

/* From "instructions.f", "instructions.f:rep", "profile.f" or "shared_line.[f]"; or "". */
static const char *function_of(const struct evidence *row)
{
	const char *name = text_after(row->metric, ".");

	if (row->kind == METRIC_LINE && !is_named_line(row->kind, row->metric) && !row->partners.n)
		return text_before(name + 1, "]");
	if (row->kind == METRIC_FUNCTION || row->kind == METRIC_PROFILE ||
	    row->kind == METRIC_STRING)
		return text_before(name, ":");
	return "";
}

void take_out_moves(struct evidence_list rows, const struct tree_node *root)
{
	struct part_sums moved = { 0 };

	for_each_in(node, nodes_from(root))
		if ((*node)->depth && !same((*node)->name, THE_REST))
			add_part(&moved, (*node)->name, *node, OWN,
				 (*node)->measured_own[BASE] - (*node)->own[BASE]);
	/* Backwards, so that the strings come first. */
	for (struct evidence *row = rows.at + rows.n; rows.n && row-- > rows.at;) {
		const long index = map_find(&moved.names, function_of(row));

		if (index >= 0)
			take_moved(row, item_for(&moved.parts, index));
	}
}

static struct evidence_list with_columns(struct evidence_list rows)
{
	struct evidence_list shown = { 0 };

	for_each(row, &rows)
		if (metric_types[row->kind].column)
			*push(&shown) = *row;
	return shown;
}

bool has_shown_evidence(const struct cell *cell)
{
	return with_columns(list_evidence(cell)).n;
}

struct evidence_list shown_evidence(const struct cell *cell, const struct tree_node *paths)
{
	struct evidence_list rows = with_columns(list_evidence(cell));

	if (!paths)
		return rows;
	take_out_moves(rows, paths);
	add_paths(&rows, cell, paths);
	add_source_lines(&rows, cell, paths);
	sort_evidence(&rows);
	return rows;
}
