// SPDX-License-Identifier: GPL-2.0-only
/* From the stored trees of a cell's trials to one tree of their means. */
#include "harness/stats/evidence.h"

#define STANDARD_ERRORS 3

DEFINE_LIST(trees, struct tree);

bool is_counted(const struct cell *cell)
{
	return cell->quantity->by_function ? is_split(cell) : cell->quantity->is_extra;
}

static bool has_twin(const struct cell *cell, enum side side, enum tree_kind kind,
		     const struct trial_tree *trial)
{
	for_each(twin, &cell->records[opposite(side)]->trees[kind])
		if (twin->rep == trial->rep &&
		    same(side_of(cell, opposite(side))->boots.at[twin->boot].name,
			 side_of(cell, side)->boots.at[trial->boot].name))
			return true;
	return false;
}

static const char *count_of(const struct cell *cell)
{
	return is_counted(cell) ? cell->metric : PROFILE_COUNT;
}

static struct trees trees_of(const struct cell *cell, enum side side, enum tree_kind kind)
{
	struct trees trees = { 0 };

	for_each(trial, &cell->records[side]->trees[kind]) {
		struct tree tree;

		if ((!cell->has_twins || !is_counted(cell) || has_twin(cell, side, kind, trial)) &&
		    parse_tree(trial->text, &tree) &&
		    strings_find(tree.counts, count_of(cell)) >= 0)
			*push(&trees) = tree;
	}
	return trees;
}

/* Leaves the sums of the squares of each node's costs in `measured` and `measured_own`. */
static void add_trial(struct tree_node *root, struct map *names, const struct tree *tree,
		      size_t count, enum side side, double scale, size_t trials)
{
	struct tree_node **nodes = xalloc(tree->frames.n * sizeof(*nodes));
	double *totals = xalloc(tree->frames.n * sizeof(*totals));

	for (size_t i = tree->frames.n; --i;) {
		totals[i] += scale * tree->frames.at[i].own[count];
		totals[tree->frames.at[i].caller] += totals[i];
	}
	nodes[0] = root;
	for (size_t i = 1; i < tree->frames.n; i++) {
		const struct frame *frame = &tree->frames.at[i];
		const size_t name = map_intern(names, frame->name);

		nodes[i] = callee_named(nodes[frame->caller], names->keys.at[name]);
		nodes[i]->is_on[side] = true;
		nodes[i]->calls[side] += frame->calls / trials;
		nodes[i]->measured[side] += totals[i] * totals[i];
		nodes[i]->measured_own[side] += pow(scale * frame->own[count], 2);
		add_own(nodes[i], side, scale * frame->own[count] / trials);
	}
}

/* Of a mean.  A profile's samples stand in for trials. */
static double variance_of(const struct cell *cell, enum side side, double mean, double squares,
			  size_t trials)
{
	if (!is_counted(cell))
		return mean * busy_per_operation(cell, side) /
		       (range_of(cell, side, "profile_samples").mean * trials);
	return trials > 1 ? fmax(squares / trials - mean * mean, 0) / (trials - 1) : 0;
}

bool add_mean_tree(struct tree_node *root, struct map *names, const struct cell *cell,
		   enum side side, enum tree_kind kind)
{
	const struct trees trees = trees_of(cell, side, kind);
	const double scale = is_counted(cell) ? 1 : busy_per_operation(cell, side) / 100;

	if (!trees.n || !(scale > 0))
		return false;
	for_each(tree, &trees)
		add_trial(root, names, tree, strings_find(tree->counts, count_of(cell)), side,
			  scale, trees.n);
	for_each_in(each, nodes_from(root)) {
		struct tree_node *node = *each;

		node->variance += variance_of(cell, side, node->total[side], node->measured[side],
					      trees.n);
		node->own_variance += variance_of(cell, side, node->own[side],
						  node->measured_own[side], trees.n);
		node->measured[side] = node->total[side];
		node->measured_own[side] = node->own[side];
	}
	return true;
}

/* What ran in frames that were too small to store, or just before a fault; less the idle task. */
static void add_rest(struct tree_node *root, const struct cell *cell)
{
	struct tree_node *rest = callee_named(root, THE_REST);

	for_each_side(side) {
		const double whole = is_counted(cell) ? mean_count(cell, side, cell->metric) :
							busy_per_operation(cell, side);

		add_own(rest, side, whole - root->total[side]);
		rest->measured[side] = rest->measured_own[side] = fmax(rest->own[side], 0);
		rest->is_on[side] = true;
	}
}

const struct tree_node *call_paths(const struct cell *cell)
{
	struct tree_node *root = new_root();
	struct map names = { 0 };
	bool has_calls = is_counted(cell);

	if (is_counted(cell) && cell->kind != METRIC_HEADLINE)
		return NULL;
	for_each_side(side)
		if (!cell->records[side] || !add_mean_tree(root, &names, cell, side, BY_PATH))
			return NULL;
	/* A kernel that gives no call chains has each function at the top. */
	for_each(top, &root->callees)
		has_calls |= (*top)->callees.n > 0;
	if (!has_calls)
		return NULL;
	undo_moves(root);
	add_rest(root, cell);
	return root;
}

bool exceeds_noise(const struct cell *cell, double change, double variance)
{
	return fabs(change) > STANDARD_ERRORS * sqrt(variance) &&
	       fabs(change) > (is_counted(cell) ? noise_of_part(cell) : 0);
}
