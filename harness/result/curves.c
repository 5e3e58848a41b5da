// SPDX-License-Identifier: GPL-2.0-only
/* Which sweeps and kernels the pictures of curves and the mail's table show. */
#include "harness/result/internal.h"

#define MIN_CURVE 3 /* points; two show no shape */

/* What is known of all the sweeps of one workload along an axis. */
struct workload_curves {
	size_t points, longest;
	size_t rank;	  /* of its leading finding; SIZE_MAX if it has none */
	const char *lead; /* the id of that finding's point; or NULL */
	bool is_ours;	  /* by its name */
	bool has_sweep;	  /* along any axis */
	bool is_shown;
};

struct census {
	struct map names, findings;
	LIST(struct workload_curves) workloads;
};

#define first_key(sweep) (&(sweep)->records.at[0]->key)

static struct workload_curves *workload_of(struct census *census, const struct point_key *key)
{
	const size_t index = map_intern(&census->names, workload_name(key));

	if (index == census->workloads.n)
		*push(&census->workloads) = (struct workload_curves){
			.rank = SIZE_MAX, .is_ours = find_workload(key->workload)
		};
	return &census->workloads.at[index];
}

static struct census take_census(struct cells changes, struct curves_by_axis axes,
				 struct sweeps sweeps)
{
	struct census census = { 0 };

	for_each(sweep, &sweeps) {
		struct workload_curves *workload = workload_of(&census, first_key(sweep));

		workload->points += sweep->records.n;
		workload->longest = MAX(workload->longest, sweep->records.n);
	}
	for_each(along, &axes)
		for_each(sweep, &along->all)
			if (sweep->records.n > 1)
				workload_of(&census, first_key(sweep))->has_sweep = true;
	for_each(cell, &changes) {
		struct workload_curves *workload = workload_of(&census, (*cell)->key);
		const size_t rank = map_intern(&census.findings, (*cell)->records[BASE]->id);

		if (!workload->lead) {
			workload->lead = (*cell)->records[BASE]->id;
			workload->rank = rank;
		}
	}
	return census;
}

static struct curve describe(struct census *census, const struct sweep *sweep, size_t index)
{
	struct curve curve = { *sweep, workload_of(census, first_key(sweep)), .index = index };

	for_each(record, &sweep->records) {
		curve.has_finding |= map_find(&census->findings, (*record)->id) >= 0;
		curve.has_lead |= same(curve.workload->lead ?: "", (*record)->id);
	}
	return curve;
}

static int larger_first(const struct workload_curves *x, const struct workload_curves *y)
{
	return CMP(y->points, x->points) ?: CMP(y->is_ours, x->is_ours);
}

static int by_length(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;
	const int longer_first = CMP(y->sweep.records.n, x->sweep.records.n);

	return longer_first ?: (larger_first(x->workload, y->workload) ?: CMP(x->index, y->index));
}

static int by_rank(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;
	const int main_first = CMP(y->is_main, x->is_main);

	return main_first ?: (CMP(y->has_finding, x->has_finding) ?: by_length(a, b));
}

static struct curves choose_curves(const struct result *result, struct curves_by_axis axes,
				   const struct axis_curves *along)
{
	struct census census = take_census(result->overall.changes, axes, along->all);
	struct curves all = { 0 }, chosen = { 0 };
	struct map modes = { 0 };

	for_each(sweep, &along->all)
		*push(&all) = describe(&census, sweep, sweep - along->all.at);
	sort_list(&all, by_length);
	for_each(curve, &all) {
		const struct point_key *key = first_key(&curve->sweep);
		const size_t length = curve->sweep.records.n, known = modes.keys.n;
		const bool is_long = length >= MIN_CURVE && 2 * length > curve->workload->longest;
		/* A workload without any sweep is shown among the tasks, point by point. */
		const bool is_lone = !curve->workload->has_sweep && key->tasks && all.n > 1 &&
				     same(along->axis, "tasks");

		if (length < 2 && !is_lone)
			continue;
		map_intern(&modes, format("%s %s", workload_name(key), is_lone ? "" : key->mode));
		curve->is_main = modes.keys.n > known || curve->has_lead;
		if (curve->is_main || curve->has_finding || is_long || is_lone)
			*push(&chosen) = *curve;
	}
	sort_list(&chosen, by_rank);
	/* A workload's leading finding stands for it; or for a kernel alone, its first curve. */
	for_each(curve, &chosen) {
		curve->stands_for_workload = result->pairs.n ? curve->has_lead :
							       !curve->workload->is_shown;
		curve->workload->is_shown = true;
	}
	return chosen;
}

struct curves_by_axis find_curves(const struct result *result, const struct dataset *base)
{
	struct curves_by_axis axes = { 0 };

	for_each_in(axis, string_list("tasks", "size", "numa"))
		*push(&axes) = (struct axis_curves){ .axis = *axis,
						     .all = find_sweeps(base, *axis) };
	for_each(along, &axes)
		along->chosen = choose_curves(result, axes, along);
	return axes;
}

static int by_workload(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;
	const struct point_key *p = first_key(&x->sweep), *q = first_key(&y->sweep);
	const int order[] = { CMP(x->workload->rank, y->workload->rank),
			      larger_first(x->workload, y->workload),
			      CMP(x->workload, y->workload),
			      CMP(y->sweep.records.n, x->sweep.records.n),
			      strcmp(p->mode, q->mode),
			      strcmp(p->pages, q->pages),
			      CMP(p->size, q->size),
			      CMP(p->tasks, q->tasks) };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		if (order[i])
			return order[i];
	return CMP(x->index, y->index);
}

struct sweeps leading_sweeps(struct curves curves, size_t max)
{
	struct curves leading = { 0 };
	struct sweeps sweeps = { 0 };

	curves.n = MIN(curves.n, max);
	push_all(&leading, curves);
	sort_list(&leading, by_workload);
	for_each(curve, &leading)
		*push(&sweeps) = curve->sweep;
	return sweeps;
}

struct pairs pairs_with(const struct result *result, const struct result *among,
			const struct dataset *base, size_t max)
{
	const bool all_patches = among->is_series && base == among->comparison->sides.at[0];
	struct pairs pairs = { 0 };

	for_each(pair, &among->comparison->pairs) {
		if (pair->base != base && !all_patches)
			continue;
		if (pairs.n < max)
			*push(&pairs) = pair;
		else if (pairs.n && pair->other == result->leading->pair->other)
			pairs.at[pairs.n - 1] = pair;
	}
	return pairs;
}
