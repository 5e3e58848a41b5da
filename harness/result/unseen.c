// SPDX-License-Identifier: GPL-2.0-only
/* With no regression found, what matters is how large a one could have been missed. */
#include "harness/result/internal.h"

#define MOST_POINTS 0.75
#define TOO_NOISY 2 /* a point is, if its margin is this many times that of most points */
#define MUCH_LARGER 1.25
#define MAX_NAMES 3
#define MANY_SUSPECTS 3 /* equal kernels seldom have that many */

/* The machine's drift may hide a loss, or be taken for its cause. */
static double drift_range(const struct cell *cell)
{
	return cell->thresholds.max_drift - cell->thresholds.min_drift;
}

static double seen_in_sweep(const struct cell *cell)
{
	return cell->test.sweep_margin + drift_range(cell);
}

static double seen_alone(const struct cell *cell)
{
	return cell->test.table_margin + drift_range(cell);
}

static double quantile(struct cells cells, double (*seen)(const struct cell *), double share)
{
	LIST(double) losses = { 0 };

	for_each(cell, &cells)
		*push(&losses) = seen(*cell);
	sort_list(&losses, by_number);
	return losses.at[(size_t)(share * (losses.n - 0.5))];
}

static const char *size_of_loss(const struct cell *cell, double loss)
{
	return amount_text(cell, -cell->thresholds.better * loss, loss >= M_LN2);
}

static const char *smallest_seen(struct cells cells)
{
	const struct cell *widest = widest_loss(cells);

	if (!widest)
		return "";

	const double in_sweep = quantile(cells, seen_in_sweep, 0.5),
		     alone = quantile(cells, seen_alone, MOST_POINTS);
	const bool is_memory = widest->quantity->is_memory;
	const char *slowdowns = in_sweep < M_LN2 ? "Losses" : "Slowdowns";

	if (expm1(worst_loss(widest)) < widest->thresholds.smallest)
		return format(is_memory ? "No point grew by more than %s, or a negligible amount." :
					  "No point lost more than %s.",
			      loss_text(widest));
	return format("%s under %s could not have been seen.%s", is_memory ? "Growth" : slowdowns,
		      size_of_loss(widest, in_sweep),
		      format_if(alone > MUCH_LARGER * in_sweep,
				" At a single point, the limit is %s.",
				size_of_loss(widest, alone)));
}

struct point_counts {
	size_t noisy, all;
};

static const char *too_noisy(struct cells noisy, struct cells all)
{
	LIST(struct point_counts) counts = { 0 };
	struct strings names = { 0 };
	struct map workloads = { 0 };
	bool several = false;

	for_each(cell, &noisy)
		item_for(&counts, map_intern(&workloads, workload_name((*cell)->key)))->noisy++;
	for_each(cell, &all)
		item_for(&counts, map_intern(&workloads, workload_name((*cell)->key)))->all++;
	for_each(count, &counts) {
		const char *name = workloads.keys.at[count - counts.at];

		if (!count->noisy || names.n > MAX_NAMES)
			break;
		several = names.n || (count->noisy > 1 && count->noisy < count->all);
		strings_add(&names,
			    names.n == MAX_NAMES ?
				    "others" :
			    count->noisy == count->all ?
				    name :
				    format("%s of %s", plural(count->noisy, "point"), name));
	}
	if (!names.n)
		return "";

	const char *last = names.at[--names.n];

	return format("%s%s %s too noisy to judge; run %s again.",
		      format_if(names.n, "%s and ", join(names, ", ")), last,
		      several ? "were" : "was", several ? "them" : "it");
}

static double common_loss(const struct cell *cell)
{
	return -cell->thresholds.better *
	       without_drift(cell->thresholds.table.common, &cell->thresholds);
}

/* The point at which the typical workload lost most, if that loss is large; or NULL. */
static const struct cell *lost_together(struct cells cells)
{
	const struct cell *worst = NULL;

	for_each(cell, &cells)
		if (common_loss(*cell) >
		    (worst ? common_loss(worst) : 2 * (*cell)->thresholds.smallest))
			worst = *cell;
	return worst;
}

static const char *unseen_losses(struct cells all)
{
	const double limit = TOO_NOISY * quantile(all, seen_alone, MOST_POINTS);
	struct cells judged = { 0 }, noisy = { 0 };

	for_each(each, &all) {
		const struct cell *cell = *each;
		const bool open = cell->test.verdict == UNRESOLVED &&
				  expm1(worst_loss(cell)) >= cell->thresholds.smallest;
		struct cells *kind = open && seen_alone(cell) > limit ? &noisy : &judged;

		/* Its few KiB may be a large share of it, and would stand for all points. */
		if (!cell->quantity->is_memory || !is_negligible(cell))
			*push(kind) = cell;
	}
	return join(string_list(smallest_seen(judged), too_noisy(noisy, all)), " ");
}

static const char *common_loss_text(const struct cell *cell)
{
	return format(
		"Most workloads are about %s slower%s. That may be a boot's luck; boot each kernel again.",
		size_of_loss(cell, common_loss(cell)),
		format_if(cell->key->tasks > 1, " around %u tasks", cell->key->tasks));
}

bool leans_to_loss(struct cells cells)
{
	size_t suspects = 0;

	for_each(cell, &cells)
		if (is_suspect(*cell) && is_loss(*cell))
			suspects++;
	return suspects >= MANY_SUSPECTS || lost_together(cells);
}

const char *unseen_text(struct cells cells)
{
	const struct cell *common = lost_together(cells);

	if (!cells.n)
		return "";
	return common ? common_loss_text(common) : unseen_losses(cells);
}
