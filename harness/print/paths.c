// SPDX-License-Identifier: GPL-2.0-only
/* A point's call paths: those that differ as an indented tree, and all of them folded. */
#include "harness/print/print.h"

#define MIN_SHARE 0.05 /* of the whole change, for a path to be in the tree */
#define MAX_TREE_ROWS 30

struct tree_printer {
	const struct evidence *row; /* for its unit */
	double least;
	struct buf text;
};

/* A caller's change may be noise, or nothing, and a callee's not. */
static bool differs(const struct tree_printer *p, const struct tree_node *node)
{
	for_each(callee, &node->callees)
		if (differs(p, *callee))
			return true;
	return fabs(change_of(node)) > p->least && !same(node->name, THE_REST) &&
	       exceeds_noise(p->row->cell, change_of(node), &node->scatter);
}

static int by_change(const void *a, const void *b)
{
	const struct tree_node *x = *(struct tree_node *const *)a,
			       *y = *(struct tree_node *const *)b;

	return CMP(fabs(change_of(y)), fabs(change_of(x))) ?: strcmp(x->name, y->name);
}

static struct tree_nodes differing_callees(const struct tree_printer *p,
					   const struct tree_node *node)
{
	struct tree_nodes callees = { 0 };

	for_each(callee, &node->callees)
		if (differs(p, *callee))
			*push(&callees) = *callee;
	sort_list(&callees, by_change);
	return callees;
}

static const char *remark_on(const struct tree_node *node)
{
	const double *calls = node->calls;

	if (!is_on_both(node) && node->own[OTHER] && node->own[BASE] > MIN_SHARE * node->own[OTHER])
		return " (was inlined or renamed)";
	if (!is_on_both(node))
		return format(" (%s%s)", node->is_on[OTHER] ? "new" : "gone",
			      format_if(calls[side_with(node)], "; %s calls",
					figure(calls[side_with(node)])));
	return format_if(fabs(calls[OTHER] - calls[BASE]) > MIN_SHARE * calls[BASE],
			 " (%s -> %s calls)", figure(calls[BASE]), figure(calls[OTHER]));
}

/* A lone callee is indented by only one space, or deep paths would not fit. */
static void add_node(struct tree_printer *p, const struct tree_node *node, int indent,
		     bool is_branch)
{
	const struct tree_nodes callees = differing_callees(p, node);

	buf_printf(&p->text, "%10s %10s %11s  %*s%s%s%s\n", amount_of(p->row, node->total[BASE]),
		   amount_of(p->row, node->total[OTHER]), signed_amount(p->row, change_of(node)),
		   indent, "", is_branch ? "\\ " : "", node->name, remark_on(node));
	for_each(callee, &callees)
		add_node(p, *callee, indent + (is_branch ? 2 : 0) + (callees.n == 1),
			 callees.n > 1);
}

void add_path_tree(struct buf *out, const struct cell *cell, const struct tree_node *root)
{
	const struct evidence row = path_row(cell);
	struct tree_printer p = { .row = &row, .least = MIN_SHARE * fabs(change_of(root)) };

	for (;; p.least = 1.5 * p.least + 1e-9) {
		const struct tree_nodes tops = differing_callees(&p, root);

		p.text.len = 0;
		buf_add(&p.text, "", 0);
		for_each(top, &tops)
			add_node(&p, *top, 0, false);
		if (count_lines(p.text.text) <= MAX_TREE_ROWS ||
		    !differs(&(struct tree_printer){ &row, 1.5 * p.least, { 0 } }, root))
			break;
	}
	if (p.text.len)
		buf_printf(out, "%10s %10s %11s  Call paths that differ, with their callees\n%s",
			   "base", "other", "change", p.text.text);
}

/* Flame-graph tools read no exponents. */
static const char *plain_number(double value)
{
	char *text = format("%.6f", value);
	size_t len = strlen(text);

	while (text[len - 1] == '0')
		len--;
	return copy_text(text, text[len - 1] == '.' ? len - 1 : len);
}

static void add_folded(struct buf *out, const struct cell *cell, const char *point)
{
	const struct tree_node *root = call_paths(cell);

	for_each_in(each, root ? nodes_from(root) : (struct tree_nodes){ 0 }) {
		const struct tree_node *node = *each;

		if (node->measured_own[BASE] || node->measured_own[OTHER])
			buf_printf(out, "%s%s %s %s\n", point,
				   replace_all(path_of(node, SIZE_MAX, ";"), " ", "_"),
				   plain_number(node->measured_own[BASE]),
				   plain_number(node->measured_own[OTHER]));
	}
}

/* The paths of several points each begin with the point's name. */
const char *explanation_as_folded(struct cells cells)
{
	struct cells headlines = { 0 };
	struct buf out = { 0 };

	for_each(cell, &cells)
		if (!(*cell)->secondary && (*cell)->records[BASE]->trees[BY_PATH].n &&
		    (*cell)->records[OTHER]->trees[BY_PATH].n)
			*push(&headlines) = *cell;
	buf_add(&out, "", 0);
	for_each(cell, &headlines)
		with_temporaries(add_folded(&out, *cell,
					    format_if(headlines.n > 1, "%s;",
						      replace_all(cell_name(*cell), ", ", ",", " ",
								  "_", ";", "_"))));
	return out.text;
}
