// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the deepest function that holds most of a change, on all its paths together.  What grew
 * only because it is called more often is its caller's doing, so the search ends there.
 */
#include "harness/stats/paths.h"

#define MOST 0.5
#define MUCH 0.25
#define SAME_COST 1e-6
#define MIN_HELPER_SHARE 0.03 /* of its caller's change */

struct search {
	const struct cell *cell;
	const struct tree_node *root;
	double sign;
	enum side more, less;
	struct map known; /* the functions that run on the side with less */
};

static bool is_new(const struct search *s, const struct tree_node *node)
{
	return !node->is_on[s->less];
}

/* Most of what it does itself was done before: it was inlined, or had another name. */
static bool took_over(const struct search *s, const struct tree_node *node)
{
	return is_new(s, node) && node->depth > 1 &&
	       fabs(node->own[BASE] - node->measured_own[BASE]) > fabs(own_change_of(node));
}

/* Then what is left over is the cost of the call, as a rule, and its caller answers for that. */
static bool only_took_over(const struct search *s, const struct tree_node *node)
{
	return took_over(s, node) && fabs(own_change_of(node)) >= MOST * fabs(change_of(node));
}

/* A function that is new to the whole kernel's paths answers for itself. */
static bool is_called_more(const struct search *s, const struct tree_node *node)
{
	const double *calls = node->calls, growth = s->sign * change_of(node);

	if (is_new(s, node))
		return map_find(&s->known, node->name) >= 0 &&
		       growth > MOST * node->measured[s->more];
	return calls[s->less] && growth > 0 &&
	       (calls[s->more] / calls[s->less] - 1) * node->total[s->less] > MOST * growth;
}

static bool ends_search(const struct search *s, const struct tree_node *node)
{
	return node->depth && (is_called_more(s, node) || only_took_over(s, node));
}

/* The nodes that may be to blame, and those at which the search ends. */
static struct tree_nodes searched_nodes(const struct search *s)
{
	struct tree_nodes nodes = { 0 };

	push_all(&nodes, s->root->callees);
	for (size_t i = 0; i < nodes.n; i++)
		if (!ends_search(s, nodes.at[i]))
			push_all(&nodes, nodes.at[i]->callees);
	return nodes;
}

static bool may_be_culprit(const struct search *s, const struct tree_node *node)
{
	return (node->depth == 1 || !ends_search(s, node)) && !is_beneath(node, node->name) &&
	       !same(node->name, THE_REST);
}

/* Depths on different paths do not compare.  But a function costs less than its callers. */
static bool is_deeper(const struct search *s, const struct part *a, const struct part *b)
{
	if (fabs(log(a->values[s->more] / b->values[s->more])) < SAME_COST)
		return a->largest->depth > b->largest->depth;
	return a->values[s->more] < b->values[s->more];
}

/* With none that holds most, the root is returned. */
static struct part deepest_function(const struct search *s, struct tree_nodes nodes)
{
	struct part best = { "", s->root, change_of(s->root), .values = { INFINITY, INFINITY } };
	struct part_sums sums = { 0 };

	for_each(node, &nodes)
		if (may_be_culprit(s, *node))
			add_part(&sums, (*node)->name, *node, WITH_CALLEES, change_of(*node));

	const struct parts functions = sorted_parts(&sums, s->sign);
	/* One path may grow by more than the whole, while others shrink. */
	const double change = fmax(fabs(best.net), functions.n ? fabs(functions.at->net) : 0);

	for_each(function, &functions)
		if (fabs(function->net) > MOST * change && is_deeper(s, function, &best))
			best = *function;
	/* One that only the compiler has brought out would mislead, if it came first. */
	for_each(function, &functions)
		if (took_over(s, best.largest) && function->largest->caller == best.largest &&
		    function->net / best.net > MUCH)
			best = *function;
	return best;
}

/* Each share of the change lies in one node: in its own cost, or where the search ends. */
static void add_end(const struct search *s, struct part_sums *sums, const struct tree_node *node)
{
	if (ends_search(s, node))
		add_part(sums, node->name, node, WITH_CALLEES, change_of(node));
	else if (!same(node->name, THE_REST))
		add_part(sums, node->name, node, OWN, own_change_of(node));
}

/* Of a new frame's change, without that of the functions which it only took over calling. */
static double new_work(const struct search *s, const struct tree_node *node)
{
	double work = own_change_of(node);

	for_each(callee, &node->callees)
		work += is_new(s, *callee) ? new_work(s, *callee) : 0;
	return work;
}

static double sum_of(struct parts parts)
{
	double sum = 0;

	for_each(part, &parts)
		sum += part->net;
	return sum;
}

static struct parts grown_parts(const struct search *s, const struct part_sums *sums, double least)
{
	struct parts grown = { 0 };

	for_each_in(part, sorted_parts(sums, s->sign))
		if (fabs(part->net) > least && exceeds_noise(s->cell, part->net, part->variance))
			*push(&grown) = *part;
	return grown;
}

static bool is_most(double part, const struct culprit *c)
{
	return part / c->function.net > MOST;
}

static void find_reason(struct culprit *c, const struct search *s, struct tree_nodes nodes)
{
	struct part_sums own = { 0 }, called = { 0 }, helpers = { 0 }, within = { 0 }, rest = { 0 };
	const char *name = c->function.largest->name;

	for_each(each, &nodes) {
		const struct tree_node *node = *each;
		const bool is_itself = node->name == name && may_be_culprit(s, node);

		add_end(s, is_itself || is_beneath(node, name) ? &within : &rest, node);
		if (is_itself)
			add_part(&own, name, node, OWN, own_change_of(node));
		if (node->caller->name != name || node->depth == 1)
			continue;
		if (is_called_more(s, node))
			add_part(&called, node->name, node, WITH_CALLEES, change_of(node));
		if (is_new(s, node))
			add_part(&helpers, node->name, node, WITH_CALLEES, new_work(s, node));
	}

	const struct parts callees = sorted_parts(&called, s->sign);
	const struct parts new_calls = grown_parts(s, &helpers,
						   MIN_HELPER_SHARE * fabs(c->function.net));

	c->own = own.parts.n ? *own.parts.at : c->own;
	c->within = grown_parts(s, &within, 0);
	c->elsewhere = grown_parts(s, &rest, 0);
	if (ends_search(s, c->function.largest)) {
		c->reason = RUNS_MORE;
	} else if (callees.n && is_most(callees.at->net, c)) {
		c->reason = CALLS_MORE;
		c->within = callees;
	} else if (is_most(c->own.net, c)) {
		c->reason = is_new(s, c->function.largest) ? NEW_CALL : OWN_COST;
	} else if (is_most(sum_of(new_calls), c)) {
		c->reason = HELPERS;
		c->within = new_calls;
	} else {
		c->reason = SPREAD;
	}
}

static bool is_guilty(const struct culprit *c, const char *function)
{
	if (c->reason == SPREAD)
		return c->within.n && same(function, c->within.at->name);
	for_each(helper, &c->within)
		if (c->reason == HELPERS && same(function, helper->name))
			return true;
	return same(function, c->function.name);
}

static struct parts guilty_lines(const struct culprit *c, const struct search *s)
{
	struct parts lines = { 0 };

	for_each_in(line, changed_lines(s->cell, s->root)) {
		const struct tree_node *outermost = outermost_of(line->largest);

		if (line->net * s->sign > 0 && exceeds_noise(s->cell, line->net, line->variance) &&
		    is_guilty(c, text_before(outermost->name, ":")))
			*push(&lines) = *line;
	}
	return lines;
}

const struct culprit *find_culprit(const struct cell *cell)
{
	struct search s = { .cell = cell, .root = call_paths(cell) };

	if (!s.root)
		return NULL;

	struct culprit *c = xalloc(sizeof(*c));

	c->root = s.root;
	c->whole = change_of(s.root);
	s.sign = c->whole > 0 ? 1 : -1;
	s.more = c->whole > 0 ? OTHER : BASE;
	s.less = opposite(s.more);
	for_each_in(node, nodes_from(s.root))
		if ((*node)->measured[s.less])
			map_intern(&s.known, (*node)->name);

	const struct tree_nodes nodes = searched_nodes(&s);

	c->function = deepest_function(&s, nodes);
	find_reason(c, &s, nodes);
	c->lines = guilty_lines(c, &s);
	return c;
}
