// SPDX-License-Identifier: GPL-2.0-only
/*
 * A request becomes a list of points.  Each workload's sweep is built in layers,
 * a later one replacing whole axes: built-in defaults, the workload's defaults,
 * its part of the suite, the user's options.  Where the defaults have alternatives,
 * the first is that layer, and outside a suite each is run.
 */
#include "harness/sweep/sweep.h"

struct planner {
	const struct request *request;
	const struct shape *shape;
	const struct workload *workload;
	struct plan plan;
	struct map seen;
};

void set_dimension(struct dimensions *sweep, const char *name, struct strings values)
{
	for_each(dimension, sweep) {
		if (same(dimension->name, name)) {
			dimension->values = values;
			return;
		}
	}
	*push(sweep) = (struct dimension){ name, values };
}

/* For an option that is given twice. */
void extend_dimension(struct dimensions *sweep, const char *name, struct strings values)
{
	struct strings all = { 0 };

	for_each(dimension, sweep)
		if (same(dimension->name, name))
			all = dimension->values;
	for_each(value, &values)
		strings_add(&all, *value);
	set_dimension(sweep, name, all);
}

static enum axis axis_named(const char *name)
{
	enum axis axis = 0;

	while (axis < NR_AXES && !same(axis_names[axis], name))
		axis++;
	return axis;
}

/* Returns whether it holds the word "explain". */
static bool add_layer(struct dimensions *sweep, const char *text)
{
	const struct strings words = split(text ? text : "", " ");

	for_each(word, &words) {
		const size_t len = strcspn(*word, "=");

		if ((*word)[len])
			set_dimension(sweep, copy_text(*word, len), split(*word + len + 1, ","));
	}
	return strings_find(&words, "explain") >= 0;
}

static const char *suite_sweep(const struct workload *workload, enum suite suite)
{
	const char *const sweeps[] = {
		[SUITE_NONE] = NULL, workload->stress, workload->full, workload->check
	};

	return sweeps[suite];
}

static void check_param(const struct request *request, const struct dimension *dimension)
{
	struct strings known = { 0 };
	const struct param *refuser = NULL;
	const struct params shared = shared_params();

	for_each(value, &dimension->values) {
		bool taken = false;

		for_each(workload, &request->workloads) {
			const struct param *param = find_param(*workload, dimension->name);

			taken |= param && param_set(param, *value);
			refuser = param ? param : refuser;
		}
		if (refuser && !taken)
			die(EXIT_USAGE, "bad --set %s=%.100s; valid: %s", dimension->name, *value,
			    param_valid_values(refuser));
	}
	if (refuser)
		return;
	for_each(workload, &request->workloads) {
		const struct params own = own_params(*workload);

		for_each(param, &own)
			strings_add_new(&known, (*param)->name);
	}
	for_each(param, &shared)
		strings_add(&known, (*param)->name);
	die(EXIT_USAGE, "no parameter '%s' in the chosen workloads; valid: %s", dimension->name,
	    join(&known, ", "));
}

void check_request(struct request *request)
{
	if (!request->workloads.n) {
		request->suite = request->suite ? request->suite : SUITE_STRESS;
		for_each(workload, all_workloads())
			if (suite_sweep(*workload, request->suite))
				*push(&request->workloads) = *workload;
	}
	for_each(dimension, &request->sweep) {
		if (axis_named(dimension->name) < NR_AXES)
			check_axis(axis_named(dimension->name), &dimension->values);
		else
			check_param(request, dimension);
	}
}

struct needs bind_entry(const struct entry *entry)
{
	bind_point(entry->workload, &entry->point, entry->params);
	return point_needs(entry->workload);
}

const char *command_of(const struct entry *entry)
{
	const struct param *param = find_param(entry->workload, "command");

	param = param ? param : find_param(entry->workload, "program");
	if (!param || entry->skip)
		return NULL;
	bind_entry(entry);
	return param_value(param);
}

static const char *misfit(const struct entry *entry, bool exact)
{
	const struct point *at = &entry->point;
	const unsigned int flags = entry->workload->flags;

	if (at->mode == MODE_THREAD && flags & PROCESSES_ONLY)
		return "runs as processes only; use --mode process";
	if (at->pages != PAGES_HUGETLB && flags & ONLY_HUGETLB)
		return "is about hugetlb pages; use --pages 2M or 1G";
	if (at->pages == PAGES_HUGETLB && !(flags & (TAKES_HUGETLB | ONLY_HUGETLB)))
		return "does not use hugetlb pages; use --pages default";
	if (at->pages == PAGES_THP && !(flags & TAKES_THP))
		return "does not use THP; use --pages default";
	if (at->size < at->huge_size)
		return "the size is less than one huge page; raise --size";

	const struct needs needs = bind_entry(entry);

	if (exact && flags & CORRECTNESS)
		return "looks for races, which needs more than one CPU; leave out --exact";
	if (exact && at->tasks > 1)
		return "needs more than one CPU, and --exact has one; use --tasks 1, or leave out --exact";
	if (exact && needs.cpus > 1)
		return "needs more than one CPU, and --exact has one; leave out --exact";
	return needs.unfit;
}

static void add_entry(struct planner *p, const struct dimensions *sweep, const size_t *chosen,
		      bool explain)
{
	struct entry entry = { .workload = p->workload,
			       .explain = explain && !(p->workload->flags & CORRECTNESS) };
	struct buf params = { 0 }, key = { 0 };

	for (size_t i = 0; i < sweep->n; i++) {
		const char *name = sweep->at[i].name, *value = sweep->at[i].values.at[chosen[i]];

		if (axis_named(name) < NR_AXES)
			set_axis(&entry.point, axis_named(name), value);
		else
			buf_item(&params, ";", format("%s=%s", name, escape_item(value)));
	}
	if (entry.point.pages == PAGES_DEFAULT && p->workload->flags & ONLY_HUGETLB)
		set_axis(&entry.point, AXIS_PAGES, format_size(page_table_span()));

	const char *refusal = bind_point(p->workload, &entry.point, buf_text(&params));

	if (refusal) {
		say("Left out: %s.", refusal);
		return;
	}
	entry.params = params_text(p->workload);
	entry.skip = misfit(&entry, p->request->exact);
	csv_entry(&key, &entry);

	const size_t index = map_intern(&p->seen, key.text);

	if (index == MAX_POINTS)
		die(EXIT_USAGE, "the sweep has over %d points; give fewer values", MAX_POINTS);
	if (index >= p->plan.entries.n)
		*push(&p->plan.entries) = entry;
	p->plan.entries.at[index].explain |= entry.explain;
}

/* Counts through every combination, with the task count changing fastest. */
static void add_combinations(struct planner *p, struct dimensions *sweep, bool explain)
{
	const struct dimension tasks = { "tasks",
					 expand_tasks(&sweep->at[AXIS_TASKS].values, p->shape) };
	size_t *chosen = xalloc(sweep->n * sizeof(*chosen));
	size_t turning = 0;

	sweep->at[AXIS_TASKS] = sweep->at[0];
	sweep->at[0] = tasks;
	while (turning < sweep->n) {
		add_entry(p, sweep, chosen, explain);
		for (turning = 0;
		     turning < sweep->n && ++chosen[turning] == sweep->at[turning].values.n;
		     turning++)
			chosen[turning] = 0;
	}
}

static struct strings alternatives_of(const char *sweep)
{
	return split(sweep && *sweep ? sweep : " ", "|");
}

static void add_alternative(struct planner *p, const char *alternative)
{
	const struct request *request = p->request;
	struct dimensions sweep = { 0 };

	for (enum axis axis = 0; axis < NR_AXES; axis++)
		push(&sweep)->name = axis_names[axis];
	add_layer(&sweep, PLAIN_SWEEP);
	add_layer(&sweep, alternatives_of(p->workload->defaults).at[0]);

	const bool telling = add_layer(&sweep, alternative);

	for_each(dimension, &request->sweep) {
		const enum axis axis = axis_named(dimension->name);

		if (axis == NR_AXES ? !!find_param(p->workload, dimension->name) :
				      axis != AXIS_SIZE || p->workload->size)
			set_dimension(&sweep, dimension->name, dimension->values);
	}
	add_combinations(p, &sweep,
			 request->explain == EXPLAIN_ALL ||
				 (request->explain == EXPLAIN_SUITE && telling));
}

struct plan make_plan(const struct request *request, const struct shape *shape)
{
	struct planner p = { .request = request, .shape = shape };
	/* Where there are many boots, they are the repeats that count. */
	const unsigned int repeat = request->many_boots || request->suite == SUITE_CHECK ? 1 : 3;

	p.plan = (struct plan){
		.seconds = request->seconds ? request->seconds :
			   request->exact   ? 0.04 :
					      USUAL_SECONDS,
		.timeout = request->timeout,
		.repeat = request->repeat ? request->repeat : repeat,
		.exact = request->exact,
		.check = request->suite == SUITE_CHECK,
		.folder = request->folder ? request->folder : "",
	};
	for_each(workload, &request->workloads) {
		const char *text = suite_sweep(*workload, request->suite);
		const struct strings alternatives = alternatives_of(text ? text :
									   (*workload)->defaults);

		p.workload = *workload;
		for_each(alternative, &alternatives)
			add_alternative(&p, *alternative);
	}
	return p.plan;
}
