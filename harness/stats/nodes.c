// SPDX-License-Identifier: GPL-2.0-only
/* Building a tree of nodes, walking it, and adding up its nodes by name. */
#include "harness/stats/paths.h"

struct tree_node *new_root(void)
{
	struct tree_node *root = xalloc(sizeof(*root));

	*root = (struct tree_node){ .name = "", .is_on = { true, true } };
	return root;
}

struct tree_node *callee_named(struct tree_node *caller, const char *name)
{
	for_each(callee, &caller->callees)
		if ((*callee)->name == name)
			return *callee;

	struct tree_node *node = *push(&caller->callees) = xalloc(sizeof(*node));

	*node = (struct tree_node){ .name = name, .caller = caller, .depth = caller->depth + 1 };
	return node;
}

void add_scatter(struct scatter *to, const struct scatter *from, double share)
{
	to->sampling += share * from->sampling;
	for (size_t i = 0; i < NR_DEVIATIONS; i++)
		to->deviations[i] += share * from->deviations[i];
}

void add_own(struct tree_node *node, enum side side, double amount)
{
	node->own[side] += amount;
	for (; node; node = node->caller)
		node->total[side] += amount;
}

void move_costs(struct tree_node *from, struct tree_node *to, enum side side, double share)
{
	const double own = share * from->own[side], calls = share * from->calls[side];

	add_own(from, side, -own);
	add_own(to, side, own);
	from->calls[side] -= calls;
	to->calls[side] += calls;
	add_scatter(&to->scatter, &from->scatter, share);
	add_scatter(&to->own_scatter, &from->own_scatter, share);
	to->is_on[side] = true;
	for_each(callee, &from->callees)
		if ((*callee)->is_on[side])
			move_costs(*callee, callee_named(to, (*callee)->name), side, share);
}

struct tree_nodes nodes_from(const struct tree_node *top)
{
	struct tree_nodes nodes = { 0 };

	*push(&nodes) = (struct tree_node *)top;
	for (size_t i = 0; i < nodes.n; i++)
		push_all(&nodes, nodes.at[i]->callees);
	return nodes;
}

const struct tree_node *outermost_of(const struct tree_node *node)
{
	return node->depth > 1 ? outermost_of(node->caller) : node;
}

bool is_beneath(const struct tree_node *node, const char *name)
{
	while ((node = node->caller))
		if (node->name == name)
			return true;
	return false;
}

void add_part(struct part_sums *sums, const char *name, const struct tree_node *node,
	      enum scope scope, double net)
{
	const size_t index = map_intern(&sums->names, name);
	struct part *part = item_for(&sums->parts, index);
	double *largest = item_for(&sums->largest, index);

	if (!part->largest || fabs(net) > *largest) {
		part->name = node->name;
		part->largest = node;
		part->scope = scope;
		*largest = fabs(net);
	}
	part->net += net;
	add_scatter(&part->scatter, scope == OWN ? &node->own_scatter : &node->scatter, 1);
	for_each_side(side) {
		part->values[side] += scope == OWN ? node->own[side] : node->total[side];
		part->calls[side] += node->calls[side];
	}
}

static int by_size(const void *a, const void *b)
{
	const struct part *x = a, *y = b;

	return CMP(fabs(y->net), fabs(x->net)) ?: strcmp(x->name, y->name);
}

struct parts sorted_parts(const struct part_sums *sums, double sign)
{
	struct parts parts = { 0 };

	for_each(part, &sums->parts)
		if (!sign || part->net * sign > 0)
			*push(&parts) = *part;
	sort_list(&parts, by_size);
	return parts;
}
