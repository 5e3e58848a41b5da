// SPDX-License-Identifier: GPL-2.0-only
/*
 * A request becomes a list of points.  Each workload's sweep is built in layers,
 * a later one replacing whole axes: built-in defaults, the workload's defaults,
 * its part of the suite, the measure, the user's options.  Where the defaults have alternatives,
 * the first is that layer, and outside a suite each is run.
 *
 * An alternative may hold the words "explain", for all the passes that look for
 * causes; "profile", for the probes' alone; and "extra", for a long budget only.
 */
#include "harness/model/model.h"

#define USUAL_HUGE_SIZE (2 * MIB)
#define MAX_POINTS 100000

struct planner {
	const struct request *request;
	const struct cpu_counts *machine;
	const struct workload *workload;
	struct plan plan;
	struct map seen;
	bool may_use_block;
	unsigned int passes; /* of the alternative in hand */
	bool extra;
};

struct strings *dimension_values(struct dimensions *sweep, const char *name)
{
	for_each(dimension, sweep)
		if (same(dimension->name, name))
			return &dimension->values;
	push(sweep)->name = name;
	return &sweep->at[sweep->n - 1].values;
}

/* An option that is given twice has the values of both. */
void add_dimension(struct dimensions *sweep, const char *name, struct strings values)
{
	struct strings *all = dimension_values(sweep, name);

	push_all(all, values);
}

/* Returns its words. */
static struct strings add_layer(struct dimensions *sweep, const char *text)
{
	const struct strings words = split(text, " ");

	for_each(word, &words)
		if (strchr(*word, '='))
			*dimension_values(sweep, text_before(*word, "=")) =
				split(text_after(*word, "="), ",");
	return words;
}

static const char *suite_sweep(const struct request *request, const struct workload *workload)
{
	const char *const sweeps[] = { NULL, workload->stress, workload->full, workload->check };

	return request->suite == SUITE_OF_MEASURE ? request->measure->suite(workload) :
						    sweeps[request->suite];
}

static void check_param(const struct request *request, const struct dimension *dimension)
{
	struct strings known = { 0 };
	const struct param *named = NULL;

	for_each(value, &dimension->values) {
		bool taken = false;

		for_each(workload, &request->workloads) {
			const struct param *param = find_param(*workload, dimension->name);

			taken |= param && parse_param(param, *value, &(long){ 0 });
			named = param ?: named;
		}
		if (named && !taken)
			reject("bad --set %s=%.100s; valid: %s", dimension->name, *value,
			       param_valid_values(named));
	}
	if (named)
		return;
	for_each(workload, &request->workloads)
		for_each_in(param, params_from((*workload)->source))
			strings_add_new(&known, (*param)->name);
	for_each_in(param, params_from(COMMON_PARAMS))
		strings_add(&known, (*param)->name);
	reject("no parameter '%s' in the chosen workloads; valid: %s", dimension->name,
	       join(known, ", "));
}

void check_request(struct request *request)
{
	if (!request->workloads.n) {
		request->suite = request->suite ?: SUITE_STRESS;
		for_each(workload, &all_workloads)
			if (suite_sweep(request, *workload))
				*push(&request->workloads) = *workload;
	}
	for_each(dimension, &request->sweep) {
		if (axis_named(dimension->name) < NR_AXES)
			check_axis(axis_named(dimension->name), &dimension->values);
		else
			check_param(request, dimension);
	}
}

/* A workload asks for a block by pointing needs.memory_block at one of its text parameters. */
static void assign_block(struct entry *entry, const char *block)
{
	const struct point at = entry->point;

	for_each_in(param, params_from(entry->workload->source))
		if ((*param)->text && *(*param)->text == entry->demand.needs.memory_block)
			init_entry(entry, entry->workload, &at,
				   format("%s;%s=%s", entry->params, (*param)->name,
					  escape_item(block)));
}

/* A PMD's size.  Where its tables are never shared, 2M is as good and far cheaper. */
static size_t default_hugetlb_size(void)
{
	if (!can_share_tables() && is_folder(format(POOL_FOLDER, USUAL_HUGE_SIZE / KIB)))
		return USUAL_HUGE_SIZE;
	return page_table_span();
}

/*
 * Workloads choose their sizes for huge pages of 2M.  Where those are larger, a sweep's sizes
 * become at least one, two, four... of them.  With 512M, keeping the count would take 32G a task.
 */
static size_t size_for_huge_pages(const struct point *at, const struct strings *sizes, size_t nth)
{
	size_t huge = at->huge_size, least, size;

	if (at->pages == PAGES_THP && !huge)
		huge = page_table_span();
	if (huge <= USUAL_HUGE_SIZE || huge > page_table_span() || at->size < USUAL_HUGE_SIZE)
		return at->size;
	least = huge;
	for (size_t i = 0; i < nth; i++)
		if (parse_size(sizes->at[i], &size) && size >= USUAL_HUGE_SIZE)
			least *= 2;
	return MAX(roundup(at->size, huge), least);
}

static bool user_gave(const struct request *request, enum axis axis)
{
	for_each(dimension, &request->sweep)
		if (axis_named(dimension->name) == axis)
			return true;
	return false;
}

static void add_entry(struct planner *p, const struct dimensions *sweep, const size_t *chosen)
{
	const char *block = p->request->testbed_block ?: p->request->user_block;
	struct buf params = { 0 };
	struct point at = { 0 };
	struct entry entry;

	for (size_t i = 0; i < sweep->n; i++) {
		const char *name = sweep->at[i].name, *value = sweep->at[i].values.at[chosen[i]];

		if (axis_named(name) < NR_AXES)
			set_axis(&at, axis_named(name), value);
		else
			buf_itemf(&params, ";", "%s=%s", name, escape_item(value));
	}
	if (at.pages == PAGES_DEFAULT && p->workload->flags & ONLY_HUGETLB)
		set_axis(&at, AXIS_PAGES, format_size(default_hugetlb_size()));
	if (!user_gave(p->request, AXIS_SIZE))
		at.size = size_for_huge_pages(&at, &sweep->at[AXIS_SIZE].values, chosen[AXIS_SIZE]);

	const char *refusal = init_entry(&entry, p->workload, &at, buf_text(&params));

	if (refusal) {
		say("Left out: %s.", refusal);
		return;
	}
	p->may_use_block |= entry.skip || entry.demand.needs.memory_block;
	if (block && entry.demand.needs.memory_block)
		assign_block(&entry, block);
	if (entry.workload->flags & IDLE_KERNEL && !(p->request->measure->flags & READS_MEMORY))
		entry.skip = "does nothing, so only `ab --footprint` can measure it";
	if (!entry.skip && p->request->measure->refusal)
		entry.skip = p->request->measure->refusal(entry.workload, &entry.demand);
	entry.skip = entry.skip ?: entry.demand.needs.unfit;

	const struct point_key key = entry_key(&entry);
	const size_t index = map_intern(&p->seen, point_id(&key));

	if (index == MAX_POINTS)
		reject("the sweep has over %d points; give fewer values", MAX_POINTS);
	entry.extra = p->extra;
	if (index >= p->plan.entries.n)
		*push(&p->plan.entries) = entry;
	p->plan.entries.at[index].extra &= p->extra;
	if (!(p->workload->flags & CORRECTNESS))
		p->plan.entries.at[index].passes |= p->passes;
}

/* Counts through every combination, with the task count changing fastest. */
static void add_combinations(struct planner *p, struct dimensions *sweep)
{
	for (enum axis axis = 0; axis < NR_AXES; axis++)
		sweep->at[axis].values = expand_axis(axis, &sweep->at[axis].values, p->machine);

	const struct dimension tasks = sweep->at[AXIS_TASKS];
	size_t *chosen = xalloc(sweep->n * sizeof(*chosen));
	size_t digit = 0;

	sweep->at[AXIS_TASKS] = sweep->at[0];
	sweep->at[0] = tasks;
	while (digit < sweep->n) {
		add_entry(p, sweep, chosen);
		for (digit = 0; digit < sweep->n && ++chosen[digit] == sweep->at[digit].values.n;
		     digit++)
			chosen[digit] = 0;
	}
}

static struct strings alternatives_of(const char *sweep)
{
	return split(sweep && *sweep ? sweep : " ", "|");
}

static unsigned int passes_for(struct strings words, enum explain explain)
{
	if (explain == EXPLAIN_NONE)
		return TIMED;
	if (explain == EXPLAIN_ALL || strings_find(words, "explain") >= 0)
		return TIMED | LATENCIES | PROBED;
	return strings_find(words, "profile") >= 0 ? TIMED | PROBED : TIMED;
}

/* A sweep that was written for this measure knows best how many tasks it needs. */
static bool has_own_tasks(const struct planner *p, const char *alternative)
{
	return p->workload->flags & OWN_TASKS ||
	       (p->request->suite == SUITE_OF_MEASURE && suite_sweep(p->request, p->workload) &&
		strstr(alternative, "tasks="));
}

static void add_measure_layer(struct dimensions *sweep, const struct planner *p,
			      const char *alternative)
{
	const struct measure *measure = p->request->measure;

	if (measure->tasks && !has_own_tasks(p, alternative))
		*dimension_values(sweep, "tasks") = string_list(measure->tasks);
	if (!measure->pages || !(p->workload->flags & TAKES_THP))
		return;
	for_each_in(kind, *dimension_values(sweep, "pages"))
		if (same(*kind, "default"))
			*kind = measure->pages;
}

static void add_alternative(struct planner *p, const char *alternative)
{
	const struct request *request = p->request;
	struct dimensions sweep = { 0 };

	for (enum axis axis = 0; axis < NR_AXES; axis++)
		push(&sweep)->name = axis_names[axis];
	add_layer(&sweep, DEFAULT_SWEEP);
	add_layer(&sweep, alternatives_of(p->workload->defaults).at[0]);

	const struct strings words = add_layer(&sweep, alternative);

	add_measure_layer(&sweep, p, alternative);
	p->passes = passes_for(words, request->explain);
	p->extra = strings_find(words, "extra") >= 0;
	if (p->extra && !request->budget)
		return;
	for_each(dimension, &request->sweep) {
		const enum axis axis = axis_named(dimension->name);

		if (axis == NR_AXES ? !!find_param(p->workload, dimension->name) :
				      axis != AXIS_SIZE || p->workload->size)
			*dimension_values(&sweep, dimension->name) = dimension->values;
	}
	add_combinations(p, &sweep);
}

struct plan make_plan(const struct request *request, const struct cpu_counts *machine)
{
	struct planner p = { .request = request, .machine = machine };
	const struct measure *measure = request->measure;
	const bool lone = request->many_boots || request->suite == SUITE_CHECK;

	p.plan = (struct plan){
		.measure = measure,
		.seconds = request->seconds ?: (lone ? measure->lone_seconds : measure->seconds),
		.timeout = request->timeout,
		.repeat = request->repeat ?: (lone ? measure->lone_repeat : measure->repeat),
		.check = request->suite == SUITE_CHECK,
		.folder = request->folder ?: "",
		.allowed = request->allowed,
	};
	for_each(dimension, &request->sweep)
		for_each(value, &dimension->values)
			if (axis_named(dimension->name) < NR_AXES && is_range(*value))
				p.plan.ranged[axis_named(dimension->name)] = true;
	for_each(workload, &request->workloads) {
		const char *text = suite_sweep(request, *workload);

		p.workload = *workload;
		for_each_in(alternative, alternatives_of(text ?: (*workload)->defaults))
			add_alternative(&p, *alternative);
	}
	if (request->user_block && !p.may_use_block)
		reject("no chosen point takes memory offline; leave out --hotplug-block");
	return p.plan;
}
