// SPDX-License-Identifier: GPL-2.0-only
/* Which sweeps and kernels the pictures of curves and the mail's table show. */
#include "harness/report/report.h"

#define MIN_CURVE 3 /* points; two show no shape */

/* What is known of all the points of one workload. */
struct family {
	size_t points, longest;
	bool has_sweep; /* along any axis */
	bool is_shown;
	const char *lead; /* the id of its leading finding's point; or NULL */
};

struct census {
	struct map names, findings;
	LIST(struct family) families;
};

#define first_key(sweep) (&(sweep)->records.at[0]->key)

/* Finding them takes long among many points, and every picture and table asks for the same. */
struct sweeps sweeps_along(const struct report *report, const struct dataset *data,
			   const char *axis)
{
	for_each(known, report->sweeps)
		if (known->n && known->at->data == data && same(known->at->axis, axis))
			return *known;
	return in_pool(report->pool, *push(report->sweeps) = find_sweeps(data, axis));
}

static struct family *family_of(struct census *census, const struct point_key *key)
{
	return item_for(&census->families, map_intern(&census->names, workload_name(key)));
}

static struct census take_census(const struct report *report, struct sweeps sweeps)
{
	struct census census = { 0 };

	for_each(sweep, &sweeps) {
		struct family *family = family_of(&census, first_key(sweep));

		family->points += sweep->records.n;
		family->longest = MAX(family->longest, sweep->records.n);
		family->has_sweep |= sweep->records.n > 1;
	}
	for_each(cell, &report->findings) {
		struct family *family = family_of(&census, (*cell)->key);

		family->lead = family->lead ?: (*cell)->records[0]->id;
		map_intern(&census.findings, (*cell)->records[0]->id);
	}
	return census;
}

static struct curve describe(struct census *census, const struct sweep *sweep, size_t index)
{
	const struct family *family = family_of(census, first_key(sweep));
	struct curve curve = { .sweep = *sweep,
			       .index = index,
			       .workload = family - census->families.at,
			       .workload_points = family->points,
			       .is_ours = find_workload(first_key(sweep)->workload),
			       .workload_rank = family->lead ? (size_t)map_find(&census->findings,
										family->lead) :
							       SIZE_MAX };

	for_each(record, &sweep->records) {
		curve.has_finding |= map_find(&census->findings, (*record)->id) >= 0;
		curve.has_lead |= family->lead && same(family->lead, (*record)->id);
	}
	return curve;
}

static int by_length(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;

	return CMP(y->sweep.records.n, x->sweep.records.n)	   ?:
		       CMP(y->workload_points, x->workload_points) ?:
		       CMP(y->is_ours, x->is_ours)		   ?:
								     CMP(x->index, y->index);
}

static int by_rank(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;

	return CMP(y->is_main, x->is_main) ?:
					     (CMP(y->has_finding, x->has_finding) ?: by_length(a, b));
}

/* A workload that no picture would have is shown among the tasks, point by point. */
static void add_lone_points(const struct report *report, struct curves *chosen,
			    struct census *census, struct curves all)
{
	for_each_in(axis, string_list("size", "numa"))
		for_each_in(sweep, sweeps_along(report, all.at->sweep.data, *axis))
			if (sweep->records.n > 1)
				family_of(census, first_key(sweep))->has_sweep = true;
	for_each(curve, &all) {
		struct family *family = &census->families.at[curve->workload];

		if (family->has_sweep || !first_key(&curve->sweep)->tasks)
			continue;
		curve->is_main = !family->is_shown || curve->has_lead;
		family->is_shown = true;
		*push(chosen) = *curve;
	}
}

struct curves choose_curves(const struct report *report, const struct dataset *base,
			    const char *axis)
{
	const struct sweeps sweeps = sweeps_along(report, base, axis);
	struct census census = take_census(report, sweeps);
	struct curves all = { 0 }, chosen = { 0 };
	struct map modes = { 0 };

	for_each(sweep, &sweeps)
		*push(&all) = describe(&census, sweep, sweep - sweeps.at);
	sort_list(&all, by_length);
	for_each(curve, &all) {
		const size_t length = curve->sweep.records.n, known = modes.keys.n;
		const bool is_long = length >= MIN_CURVE &&
				     2 * length > census.families.at[curve->workload].longest;

		if (length < 2)
			break;
		map_intern(&modes,
			   format("%zu %s", curve->workload, first_key(&curve->sweep)->mode));
		curve->is_main = modes.keys.n > known || curve->has_lead;
		if (curve->is_main || curve->has_finding || is_long)
			*push(&chosen) = *curve;
	}
	if (all.n > 1 && same(axis, "tasks"))
		add_lone_points(report, &chosen, &census, all);
	sort_list(&chosen, by_rank);
	return chosen;
}

struct curves first_curves(const struct report *report)
{
	const struct curves by_tasks = choose_curves(report, leading_base(report), "tasks");

	return by_tasks.n ? by_tasks : choose_curves(report, leading_base(report), "size");
}

static int by_workload(const void *a, const void *b)
{
	const struct curve *x = a, *y = b;
	const struct point_key *p = first_key(&x->sweep), *q = first_key(&y->sweep);
	const int order[] = { CMP(x->workload_rank, y->workload_rank),
			      CMP(y->workload_points, x->workload_points),
			      CMP(y->is_ours, x->is_ours),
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

/* The base of the leading finding: in a fleet, each host has its own. */
const struct dataset *leading_base(const struct report *report)
{
	return leading_pair(report) && !is_series(&report->comparison) ?
		       leading_pair(report)->base :
		       report->comparison.sides.at[0];
}

struct pairs pairs_with(const struct report *report, const struct comparison *comparison,
			const struct dataset *base, size_t max)
{
	const struct pair *leading = leading_pair(report);
	const bool all_patches = base == comparison->sides.at[0] && is_series(comparison);
	struct pairs pairs = { 0 };

	for_each(pair, &comparison->pairs) {
		if (pair->base != base && !all_patches)
			continue;
		if (pairs.n < max)
			*push(&pairs) = pair;
		else if (pairs.n && pair->other == leading->other)
			pairs.at[pairs.n - 1] = pair;
	}
	return pairs;
}
