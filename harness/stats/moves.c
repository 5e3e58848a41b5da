// SPDX-License-Identifier: GPL-2.0-only
/*
 * Inlining and renaming change a path, but not what its caller costs in all.  So beneath a
 * function that both kernels run, the base's work is moved to where the other kernel does it.
 * Nothing leaves that function, and no name is guessed at.
 */
#include "harness/stats/paths.h"

#define ALIKE 0.7	/* a renamed function's own cost, before and after */
#define SAME_CALLS 0.98 /* and its calls */

/* What lies beneath `top`, down to the next functions that both kernels run. */
static struct tree_nodes region_of(const struct tree_node *top)
{
	struct tree_nodes region = { 0 };

	push_all(&region, top->callees);
	for (size_t i = 0; i < region.n; i++)
		if (!is_on_both(region.at[i]))
			push_all(&region, region.at[i]->callees);
	return region;
}

static bool is_in_region(const struct tree_node *node, const struct tree_node *top)
{
	do
		node = node->caller;
	while (!is_on_both(node));
	return node == top;
}

/* A profile does not count calls. */
static const double *weights_of(const struct tree_node *node, const struct tree_node *loser)
{
	return loser->calls[BASE] ? node->calls : node->total;
}

static double gain_of(const struct tree_node *node, const struct tree_node *loser)
{
	return weights_of(node, loser)[OTHER] - weights_of(node, loser)[BASE];
}

/* The function is now called from a helper that is new, or from the caller of one that is gone. */
static void follow_function(struct tree_node *loser, struct tree_nodes region,
			    const struct tree_node *top)
{
	struct tree_nodes gainers = { 0 };
	double gained = 0;

	if (gain_of(loser, loser) > -ROUNDING || !is_in_region(loser, top))
		return;
	for_each(node, &region) {
		if ((*node)->name != loser->name || gain_of(*node, loser) < ROUNDING ||
		    !is_in_region(*node, top))
			continue;
		*push(&gainers) = *node;
		gained += gain_of(*node, loser);
	}

	const double lost = -gain_of(loser, loser);
	const double moved = loser->is_on[OTHER] ? fmin(lost, gained) : lost;

	for_each(gainer, &gainers)
		move_costs(loser, *gainer, BASE,
			   fmin(moved * gain_of(*gainer, loser) / gained /
					weights_of(loser, loser)[BASE],
				1));
}

static double likeness(double a, double b)
{
	return a == b ? 1 : fmin(a, b) / fmax(a, b);
}

static double own_left(const struct tree_node *node)
{
	return fabs(own_change_of(node));
}

/* The new function that runs as often as one that is gone, and costs most nearly the same. */
static struct tree_node *successor_of(const struct tree_node *gone, struct tree_nodes region)
{
	struct tree_node *best = NULL;
	double best_likeness = ALIKE;

	for_each(each, &region) {
		struct tree_node *node = *each;

		if (node->is_on[BASE] || node->own[BASE] ||
		    likeness(gone->own[BASE], node->own[OTHER]) <= best_likeness ||
		    likeness(gone->calls[BASE], node->calls[OTHER]) < SAME_CALLS)
			continue;
		best = node;
		best_likeness = likeness(gone->own[BASE], node->own[OTHER]);
	}
	return best;
}

static int by_own_left(const void *a, const void *b)
{
	const struct tree_node *x = *(struct tree_node *const *)a,
			       *y = *(struct tree_node *const *)b;

	return CMP(own_left(y), own_left(x)) ?: strcmp(x->name, y->name);
}

/* Without this, what else changed at a shallower depth would be put down to the renamed one. */
static void undo_renaming(struct tree_nodes region)
{
	sort_list(&region, by_own_left);
	for_each(each, &region) {
		struct tree_node *gone = *each;
		struct tree_node *renamed = gone->is_on[OTHER] || gone->own[BASE] < ROUNDING ?
						    NULL :
						    successor_of(gone, region);

		if (!renamed)
			continue;

		const double amount = fmin(gone->own[BASE], renamed->own[OTHER]);

		add_own(gone, BASE, -amount);
		add_own(renamed, BASE, amount);
		gone->moved_with = renamed->name;
		renamed->moved_with = gone->name;
	}
}

/* The part of a node's own change that inlining can account for. */
static double movable(const struct tree_node *node, const struct tree_node *top)
{
	const double change = own_change_of(node);

	if (node == top || !is_on_both(node))
		return change;

	/* It may have been inlined at one of its two calls. */
	const double by_calls = (node->calls[OTHER] - node->calls[BASE]) *
				fmax(node->own[BASE], node->own[OTHER]) /
				fmax(node->calls[BASE], node->calls[OTHER]);

	return by_calls * change > 0 ? copysign(fmin(fabs(by_calls), fabs(change)), change) : 0;
}

struct movers {
	LIST(struct mover {
		struct tree_node *node;
		double amount;
	})
	all; /* the shallowest first */
	double sum;
	const char *largest;
};

static struct movers movers_of(struct tree_nodes nodes, const struct tree_node *top, double sign)
{
	struct movers movers = { 0 };
	double most = 0;

	for_each(node, &nodes) {
		const double amount = sign * movable(*node, top);

		if (amount < ROUNDING)
			continue;
		*push(&movers.all) = (struct mover){ *node, amount };
		movers.sum += amount;
		movers.largest = amount > most ? (*node)->name : movers.largest;
		most = fmax(most, amount);
	}
	return movers;
}

/* Inlining peels off the outer functions first.  Those of one depth share what is left. */
static void take_up(const struct movers *movers, double left, double sign, const char *partner)
{
	const struct mover *end = movers->all.at + movers->all.n;

	for (const struct mover *first = movers->all.at, *next; left > ROUNDING && first < end;
	     first = next) {
		double level = 0;

		for (next = first; next < end && next->node->depth == first->node->depth; next++)
			level += next->amount;
		for (const struct mover *mover = first; mover < next; mover++) {
			add_own(mover->node, BASE, sign * mover->amount * fmin(left / level, 1));
			mover->node->moved_with = mover->node->moved_with ?: partner;
		}
		left -= level;
	}
}

static void undo_inlining(struct tree_node *top)
{
	struct tree_nodes nodes = { 0 };

	*push(&nodes) = top;
	push_all(&nodes, region_of(top));

	const struct movers gainers = movers_of(nodes, top, 1), losers = movers_of(nodes, top, -1);

	if (!gainers.all.n || !losers.all.n)
		return;
	take_up(&gainers, fmin(gainers.sum, losers.sum), 1, losers.largest);
	take_up(&losers, fmin(gainers.sum, losers.sum), -1, gainers.largest);
}

void undo_moves(struct tree_node *top)
{
	const struct tree_nodes region = region_of(top);

	for_each(node, &region)
		follow_function(*node, region, top);
	undo_renaming(region_of(top));
	undo_inlining(top);
	for_each_in(node, region_of(top))
		if (is_on_both(*node))
			undo_moves(*node);
}
