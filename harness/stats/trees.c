// SPDX-License-Identifier: GPL-2.0-only
/* From the stored trees of a cell's trials to one tree of their means. */
#include "harness/stats/evidence.h"

#define STANDARD_ERRORS 3

struct parsed_trial {
	struct tree tree;
	size_t place; /* among the deviations */
};

DEFINE_LIST(parsed_trials, struct parsed_trial);

bool is_counted(const struct cell *cell)
{
	return cell->quantity->by_part ? is_split(cell) : cell->quantity->is_extra;
}

bool counts_every_call(const struct cell *cell)
{
	return is_counted(cell) && cell->pair->base->measure->plugin == WATCH_INSTRUCTIONS;
}

/* Its index among the opposite side's trees; or -1. */
static long twin_of(const struct cell *cell, enum side side, enum tree_kind kind,
		    const struct trial_tree *trial)
{
	const struct record *record = cell->records[opposite(side)];

	for_each(twin, &record->trees[kind])
		if (twin->rep == trial->rep &&
		    same(side_of(cell, opposite(side))->boots.at[twin->boot].name,
			 side_of(cell, side)->boots.at[trial->boot].name))
			return twin - record->trees[kind].at;
	return -1;
}

/* The two kernels may have been given their debug information in different boots. */
static bool goes_by_twins(const struct cell *cell, enum tree_kind kind)
{
	for_each(trial, &cell->records[BASE]->trees[kind])
		if (cell->has_twins && is_counted(cell) && twin_of(cell, BASE, kind, trial) >= 0)
			return true;
	return false;
}

static const char *count_of(const struct cell *cell)
{
	return is_counted(cell) ? cell->metric : PROFILE_COUNT;
}

static struct parsed_trials trials_of(const struct cell *cell, enum side side, enum tree_kind kind)
{
	const bool by_twins = goes_by_twins(cell, kind);
	struct parsed_trials trials = { 0 };

	for_each(stored, &cell->records[side]->trees[kind]) {
		const size_t index = stored - cell->records[side]->trees[kind].at;
		const long twin = by_twins ? twin_of(cell, side, kind, stored) : 0;
		struct parsed_trial trial = { .place = 2 * index + side };

		if (by_twins)
			trial.place = side == BASE ? index : (size_t)twin;
		trial.place %= NR_DEVIATIONS;
		if (twin >= 0 && parse_tree(stored->text, &trial.tree) &&
		    strings_find(trial.tree.counts, count_of(cell)) >= 0)
			*push(&trials) = trial;
	}
	return trials;
}

/* From a trial's deviation to that of the change.  A profile's samples stand in for trials. */
static double weight_of(const struct cell *cell, enum side side, size_t trials)
{
	if (!is_counted(cell) || trials < 2)
		return 0;
	return (side == BASE ? -1 : 1) / sqrt((double)trials * (trials - 1));
}

static void deviate(struct tree_node *node, size_t place, double total, double own)
{
	node->scatter.deviations[place] += total;
	node->own_scatter.deviations[place] += own;
}

/* Its costs go among the deviations as they are, since the means are not known yet. */
static void add_trial(struct tree_node *root, struct map *names, const struct cell *cell,
		      enum side side, const struct parsed_trial *trial, size_t trials)
{
	const struct tree *tree = &trial->tree;
	const size_t count = strings_find(tree->counts, count_of(cell));
	const double scale = is_counted(cell) ? 1 : busy_per_operation(cell, side) / 100;
	const double weight = weight_of(cell, side, trials);
	struct tree_node **nodes = xalloc(tree->frames.n * sizeof(*nodes));
	double *totals = xalloc(tree->frames.n * sizeof(*totals));

	for (size_t i = tree->frames.n; --i;) {
		totals[i] += tree->frames.at[i].own[count];
		totals[tree->frames.at[i].caller] += totals[i];
	}
	nodes[0] = root;
	deviate(root, trial->place, weight * totals[0], 0);
	for (size_t i = 1; i < tree->frames.n; i++) {
		const struct frame *frame = &tree->frames.at[i];
		const size_t name = map_intern(names, frame->name);

		nodes[i] = callee_named(nodes[frame->caller], names->keys.at[name]);
		nodes[i]->is_on[side] = true;
		nodes[i]->calls[side] += frame->calls / trials;
		deviate(nodes[i], trial->place, weight * totals[i], weight * frame->own[count]);
		add_own(nodes[i], side, scale * frame->own[count] / trials);
	}
}

/* Of the time that a function gets from a profile, over that time. */
static double variance_per_ns(const struct cell *cell, enum side side, size_t trials)
{
	return busy_per_operation(cell, side) /
	       (range_of(cell, side, "profile_samples").mean * trials);
}

bool add_mean_tree(struct tree_node *root, struct map *names, const struct cell *cell,
		   enum side side, enum tree_kind kind)
{
	const struct parsed_trials trials = trials_of(cell, side, kind);

	if (!trials.n || !(is_counted(cell) || busy_per_operation(cell, side) > 0))
		return false;

	const double weight = weight_of(cell, side, trials.n);
	const double sampling = is_counted(cell) ? 0 : variance_per_ns(cell, side, trials.n);

	for_each(trial, &trials)
		add_trial(root, names, cell, side, trial, trials.n);
	for_each_in(each, nodes_from(root)) {
		struct tree_node *node = *each;

		for_each(trial, &trials)
			deviate(node, trial->place, -weight * node->total[side],
				-weight * node->own[side]);
		node->scatter.sampling += sampling * node->total[side];
		node->own_scatter.sampling += sampling * node->own[side];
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

	if (cell->quantity->is_memory || (is_counted(cell) && cell->kind != METRIC_HEADLINE))
		return NULL;
	if (!cell->records[BASE] || !cell->records[OTHER])
		return NULL;
	for_each_side(side)
		if (!add_mean_tree(root, &names, cell, side, BY_PATH))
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

double margin_of(const struct scatter *scatter)
{
	double variance = scatter->sampling;

	for (size_t i = 0; i < NR_DEVIATIONS; i++)
		variance += scatter->deviations[i] * scatter->deviations[i];
	return STANDARD_ERRORS * sqrt(variance);
}

bool exceeds_noise(const struct cell *cell, double change, const struct scatter *scatter)
{
	return fabs(change) > fmax(margin_of(scatter), is_counted(cell) ? noise_of_part(cell) : 0);
}
