// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the deepest function that holds most of a change, on all its paths together.  What grew
 * only because it is called more often is its caller's doing, so the search ends there.
 */
#include "harness/stats/paths.h"

#define MOST 0.5
#define MUCH 0.25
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

static bool is_known(const struct search *s, const struct tree_node *node)
{
	return map_find(&s->known, node->name) >= 0;
}

static double growth_in_unknown(const struct search *s, const struct tree_node *top)
{
	double growth = 0;

	if (!is_known(s, top))
		return s->sign * change_of(top);
	for_each(callee, &top->callees)
		growth += growth_in_unknown(s, *callee);
	return growth;
}

/*
 * What running `ratio` times as often adds.  Callees that do not keep up add less: more system
 * calls may all be cheap ones.
 */
static double growth_by_calls(const struct search *s, const struct tree_node *node, double ratio)
{
	if (node->calls[s->less] && node->calls[s->more])
		ratio = fmin(ratio, node->calls[s->more] / node->calls[s->less]);

	double growth = (ratio - 1) * node->own[s->less];

	for_each(callee, &node->callees)
		growth += growth_by_calls(s, *callee, ratio);
	return growth;
}

/* A function that is new to the whole kernel's paths answers for itself, however it is reached. */
static bool is_called_more(const struct search *s, const struct tree_node *node)
{
	const double *calls = node->calls, growth = s->sign * change_of(node);

	if (is_new(s, node))
		return growth > MOST * node->measured[s->more] &&
		       growth_in_unknown(s, node) < MOST * growth;
	return calls[s->less] && calls[s->more] > calls[s->less] && growth > 0 &&
	       growth_by_calls(s, node, INFINITY) > MOST * growth;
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
	if (is_beneath(a->largest, b->name) || is_beneath(b->largest, a->name))
		return is_beneath(a->largest, b->name);
	return a->values[s->more] < b->values[s->more];
}

/* What grew by more than one of its callers has taken over work from another callee of that. */
static double change_held(const struct search *s, const struct tree_node *node)
{
	double growth = s->sign * change_of(node);

	for (const struct tree_node *up = node->caller; up->depth; up = up->caller)
		growth = fmin(growth, fmax(s->sign * change_of(up) + margin_of(&up->scatter), 0));
	return s->sign * growth;
}

/* With none that holds most, the root is returned. */
static struct part deepest_function(const struct search *s, struct tree_nodes nodes)
{
	struct part best = { "", s->root, change_of(s->root), .values = { INFINITY, INFINITY } };
	struct part_sums sums = { 0 };

	for_each(node, &nodes)
		if (may_be_culprit(s, *node))
			add_part(&sums, (*node)->name, *node, WITH_CALLEES, change_held(s, *node));

	const struct parts functions = sorted_parts(&sums, s->sign);
	/* One path may grow by more than the whole, while others shrink. */
	const double change = fmax(fabs(best.net), functions.n ? fabs(functions.at->net) : 0);

	for_each(function, &functions)
		if (fabs(function->net) > MOST * change && is_deeper(s, function, &best))
			best = *function;
	/* A profile is vague, and must not lead with a function that is only no longer inlined. */
	for_each(function, &functions)
		if (!is_counted(s->cell) && took_over(s, best.largest) &&
		    function->largest->caller == best.largest &&
		    own_change_of(function->largest) / best.net > MUCH)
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
		if (fabs(part->net) > least && exceeds_noise(s->cell, part->net, &part->scatter))
			*push(&grown) = *part;
	return grown;
}

static bool is_most(double part, const struct culprit *c)
{
	return part / c->function.net > MOST;
}

static void find_reason(struct culprit *c, const struct search *s, struct tree_nodes nodes)
{
	struct part_sums own = { 0 }, called = { 0 }, helpers = { 0 }, within = { 0 };
	const char *name = c->function.largest->name;

	for_each(each, &nodes) {
		const struct tree_node *node = *each;
		const bool is_itself = node->name == name && may_be_culprit(s, node);

		if (is_itself || is_beneath(node, name))
			add_end(s, &within, node);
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
		c->were_inlined = true;
		for_each(helper, &new_calls)
			c->were_inlined &= took_over(s, helper->largest);
	} else {
		c->reason = SPREAD;
	}
}

bool has_part(struct parts parts, const char *name)
{
	for_each(part, &parts)
		if (same(name, part->name))
			return true;
	return false;
}

static bool is_accounted_for(const struct culprit *c, const struct search *s,
			     const struct tree_node *node)
{
	const char *name = c->function.largest->name;

	switch (c->reason) {
	case OWN_COST:
	case NEW_CALL:
		return node->name == name;
	case CALLS_MORE:
		return node->caller->name == name && node->name == c->within.at->name;
	case HELPERS:
		if (!is_new(s, node))
			return false;
		return node->caller->name == name ? has_part(c->within, node->name) :
						    is_accounted_for(c, s, node->caller);
	default:
		return node->name == name || is_beneath(node, name);
	}
}

static void find_the_rest(struct culprit *c, const struct search *s, struct tree_nodes nodes)
{
	struct part_sums accounted = { 0 }, rest = { 0 };

	for_each(node, &nodes)
		add_end(s, is_accounted_for(c, s, *node) ? &accounted : &rest, *node);
	c->accounted = sum_of(accounted.parts);
	c->elsewhere = grown_parts(s, &rest, 0);
}

/* A new call is made on a line of the caller. */
static bool is_guilty(const struct culprit *c, const char *function)
{
	if (c->reason == SPREAD)
		return c->within.n && same(function, c->within.at->name);
	if (c->reason == NEW_CALL && same(function, c->caller->name))
		return true;
	return same(function, c->function.name) ||
	       (c->reason == HELPERS && has_part(c->within, function));
}

/* The line that makes a call costs little itself, but it is the one to look at. */
static struct parts guilty_lines(const struct culprit *c, const struct search *s)
{
	struct parts lines = { 0 };

	for_each_in(line, changed_lines(s->cell, s->root)) {
		const bool is_call = c->reason == CALLS_MORE && !lines.n;

		if (line->net / c->whole > (is_call ? 0 : MIN_CULPRIT_SHARE) &&
		    exceeds_noise(s->cell, line->net, &line->scatter) &&
		    is_guilty(c, function_of_line(outermost_of(line->largest))))
			*push(&lines) = *line;
	}
	return lines;
}

/* The nearest caller whose work both kernels do.  Those beneath it only pass the new call on. */
static const struct tree_node *changed_caller(const struct search *s, const struct tree_node *node)
{
	const struct tree_node *caller = node->caller ?: node;

	while (caller->caller && is_new(s, caller) && !took_over(s, caller))
		caller = caller->caller;
	return caller;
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
		if ((*node)->is_on[s.less])
			map_intern(&s.known, (*node)->name);

	const struct tree_nodes nodes = searched_nodes(&s);

	c->function = deepest_function(&s, nodes);
	c->caller = changed_caller(&s, c->function.largest);
	find_reason(c, &s, nodes);
	find_the_rest(c, &s, nodes);
	c->lines = guilty_lines(c, &s);
	return c;
}
