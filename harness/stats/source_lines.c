// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares two kernels' source lines.  Their numbers shift, so a function's lines are paired as
 * diff(1) would pair them: in their order, by their cost, and by their text where it is known.
 */
#include "harness/stats/paths.h"

#define MAX_LINES 1000 /* of one function, to be paired */

/* What a pair of lines is worth, as a factor on how much of their cost is the same. */
#define SAME_TEXT 4
#define OTHER_TEXT 0.25
#define SAME_DISTANCE 1.1 /* to the line before it */
#define SAME_NUMBER 1.01

struct line {
	struct tree_node *node;
	const char *function, *hash; /* of its text; or "" */
	long number, distance;
};

DEFINE_LIST(lines, struct line);

const char *function_of_line(const struct tree_node *line)
{
	return text_before(line->name, ":");
}

bool has_source_lines(const struct cell *cell, enum side side)
{
	return cell->records[side] && cell->records[side]->trees[BY_LINE].n;
}

struct source source_of(const struct cell *cell, const struct tree_node *line)
{
	const struct dataset *data = side_of(cell, side_with(line));
	const long index = map_find(&data->source_frames, line->name);

	return index < 0 ? (struct source){ "?", "", "" } : data->sources.at[index];
}

/* A function that either kernel calls is compared as a whole, wherever else it is inlined. */
static void lift_called(struct tree_node *root, enum side side, const struct map *called)
{
	const struct tree_nodes nodes = nodes_from(root);

	for (size_t i = nodes.n; i--;) {
		struct tree_node *node = nodes.at[i];

		if (node->depth < 2 || map_find(called, function_of_line(node)) < 0)
			continue;
		move_costs(node, callee_named(root, node->name), side, 1);
		node->is_on[side] = false;
	}
}

static int by_place(const void *a, const void *b)
{
	const struct line *x = a, *y = b;

	return strcmp(x->function, y->function) ?: CMP(x->number, y->number);
}

static struct lines lines_in(const struct cell *cell, const struct tree_node *caller,
			     enum side side)
{
	struct lines lines = { 0 };

	for_each(node, &caller->callees)
		if ((*node)->is_on[side] && (*node)->total[side] > 0)
			*push(&lines) = (struct line){
				*node, function_of_line(*node), source_of(cell, *node).hash,
				.number = strtol(text_after((*node)->name, ":") ?: "", NULL, 10)
			};
	sort_list(&lines, by_place);
	for (size_t i = 1; i < lines.n; i++)
		if (same(lines.at[i].function, lines.at[i - 1].function))
			lines.at[i].distance = lines.at[i].number - lines.at[i - 1].number;
	return lines;
}

/* Takes the first function's lines off the list, if it is that one. */
static struct lines take_function(struct lines *lines, const char *function)
{
	struct lines own = { lines->at, 0 };

	for (; lines->n && same(lines->at->function, function); lines->n--, lines->at++)
		own.n++;
	return own;
}

static bool have_other_text(const struct line *base, const struct line *other)
{
	return *base->hash && *other->hash && !same(base->hash, other->hash);
}

static double worth(const struct line *base, const struct line *other)
{
	const double a = base->node->total[BASE], b = other->node->total[OTHER];
	double worth = fmin(a, b) * fmin(a, b) / fmax(a, b);

	if (*base->hash && *other->hash)
		worth = have_other_text(base, other) ? OTHER_TEXT * worth : SAME_TEXT * fmin(a, b);
	return worth * (base->distance == other->distance ? SAME_DISTANCE : 1) *
	       (base->number == other->number ? SAME_NUMBER : 1);
}

/* For each of the base's lines its partner, or NULL: the longest common subsequence, by worth. */
static const struct line **pair_lines(struct lines base, struct lines other)
{
	const size_t rows = MIN(base.n, MAX_LINES), columns = MIN(other.n, MAX_LINES);
	double(*best)[columns + 1] = xalloc((rows + 1) * sizeof(*best));
	const struct line **partners = xalloc(base.n * sizeof(*partners));

	for (size_t i = rows; i--;)
		for (size_t j = columns; j--;)
			best[i][j] = fmax(best[i + 1][j + 1] + worth(&base.at[i], &other.at[j]),
					  fmax(best[i + 1][j], best[i][j + 1]));
	for (size_t i = 0, j = 0; i < rows && j < columns;) {
		if (best[i][j] == best[i + 1][j])
			i++;
		else if (best[i][j] == best[i][j + 1])
			j++;
		else
			partners[i++] = &other.at[j++];
	}
	xfree(best);
	return partners;
}

/* Puts the base's line, and those inlined there, into the other kernel's tree. */
static void join_lines(const struct cell *cell, struct tree_node *base, struct tree_node *other)
{
	struct lines left = lines_in(cell, base, BASE), right = lines_in(cell, other, OTHER);

	add_own(other, BASE, base->own[BASE]);
	add_scatter(&other->scatter, &base->scatter, 1);
	add_scatter(&other->own_scatter, &base->own_scatter, 1);
	while (left.n) {
		const char *function = left.at->function;
		const struct lines own = take_function(&left, function);

		while (right.n && strcmp(right.at->function, function) < 0)
			take_function(&right, right.at->function);

		const struct line **partners = pair_lines(own, take_function(&right, function));

		for (size_t i = 0; i < own.n; i++) {
			/* The other tree has its own copy of each name, so this is a new node. */
			struct tree_node *to = partners[i] ?
						       partners[i]->node :
						       callee_named(other, own.at[i].node->name);

			to->is_edited = partners[i] && have_other_text(&own.at[i], partners[i]);
			to->is_on[BASE] = true;
			join_lines(cell, own.at[i].node, to);
		}
	}
}

static double sum_with_sign(struct tree_nodes nodes, double own, double sign)
{
	double sum = own * sign > 0 ? own : 0;

	for_each(node, &nodes)
		sum += change_of(*node) * sign > 0 ? change_of(*node) : 0;
	return sum;
}

/*
 * A compiler moves instructions between the lines of a function.  So the lines that went the way
 * of its net change share that, and the others have none.
 */
static double net_share(double change, double net, double sum)
{
	return change * net > 0 ? change * fmin(net / sum, 1) : 0;
}

/* A line that is new or edited stands for all that is inlined there. */
static void add_line(struct part_sums *sums, const struct tree_node *line, double net)
{
	const char *key = format("%d%s %s", side_with(line), line->name,
				 function_of_line(outermost_of(line)));
	const double sum = sum_with_sign(line->callees, own_change_of(line), net);

	if (!is_on_both(line) || line->is_edited) {
		add_part(sums, key, line, WITH_CALLEES, net);
		return;
	}
	if (line->own[BASE] > 0 || line->own[OTHER] > 0)
		add_part(sums, key, line, OWN, net_share(own_change_of(line), net, sum));
	for_each(inlined, &line->callees)
		if ((*inlined)->is_on[BASE] || (*inlined)->is_on[OTHER])
			add_line(sums, *inlined, net_share(change_of(*inlined), net, sum));
}

static struct parts lines_by_function(const struct tree_node *root, const struct tree_node *paths)
{
	struct part_sums functions = { 0 }, sums = { 0 };
	LIST(struct tree_nodes) groups = { 0 };
	struct map names = { 0 };

	for_each_in(node, nodes_from(paths))
		add_part(&functions, (*node)->name, *node, OWN, own_change_of(*node));
	for_each(line, &root->callees) {
		struct tree_nodes *group = item_for(&groups,
						    map_intern(&names, function_of_line(*line)));

		*push(group) = *line;
	}
	for (size_t i = 0; i < groups.n; i++) {
		const long function = map_find(&functions.names, names.keys.at[i]);
		const double net = function < 0 ? 0 : item_for(&functions.parts, function)->net;
		const double sum = sum_with_sign(groups.at[i], 0, net);

		for_each(line, &groups.at[i])
			if ((*line)->total[BASE] > 0 || (*line)->total[OTHER] > 0)
				add_line(&sums, *line, net_share(change_of(*line), net, sum));
	}
	return sorted_parts(&sums, 0);
}

struct parts changed_lines(const struct cell *cell, const struct tree_node *paths)
{
	struct tree_node *roots[2] = { new_root(), new_root() };
	struct map names[2] = { 0 }, called = { 0 };

	for_each_side(side) {
		if (!add_mean_tree(roots[side], &names[side], cell, side, BY_LINE))
			return (struct parts){ 0 };
		for_each(line, &roots[side]->callees)
			map_intern(&called, function_of_line(*line));
	}
	for_each_side(side)
		lift_called(roots[side], side, &called);
	join_lines(cell, roots[BASE], roots[OTHER]);
	return lines_by_function(roots[OTHER], paths);
}
