// SPDX-License-Identifier: GPL-2.0-only
/*
 * What `gate` measures.  Each measure first gives its points one boot on the base and on the new
 * kernel.  Only those near or over their bound get more.  The patches in between are measured last,
 * and only where the series fails.  Every trial is kept in the cache.
 */
#include "harness/cli/cli.h"

#define MAX_RETRIED 12 /* points in a later round */
#define MAX_TRACED 6   /* points of a measure that each patch is run at */
#define MAX_ROUNDS 12
#define NO_HURRY 1e7 /* seconds: a verdict must not depend on the host's speed */

struct gate_run {
	struct gate *gate;
	const struct options *options;
	struct kernels two;
	struct reach reach;
};

/* Counts by instruction take the full suite.  The other measures have their own points. */
static struct options options_for(const struct options *given, const struct measure *measure)
{
	struct options options = *given;

	options.bed.measure = measure;
	options.suite = measure->suite ? NULL : "full";
	options.series = NULL;
	options.repeat = 1;
	options.no_explain = true;
	options.compare.as_gate = true;
	options.operands = (struct strings){ 0 };
	for_each(name, &given->operands) {
		const struct workload *workload = workload_named(*name);

		if (measure->suite ? measure->suite(workload) : workload->full)
			strings_add_new(&options.operands, *name);
	}
	return options;
}

static bool has_points(const struct options *given, const struct measure *measure)
{
	return measure->option && (!given->operands.n || options_for(given, measure).operands.n);
}

void check_gate_machine(const struct options *given)
{
	for_each(measure, &measures) {
		const struct options options = options_for(given, *measure);

		if (has_points(given, *measure))
			check_before_building(&options);
	}
}

/* The guest is sized for the whole plan, so that a kept trial fits whichever points are chosen. */
static struct campaign *campaign_for(const struct gate_run *run, const struct measure *measure,
				     struct kernels kernels, const char *folder)
{
	const struct options options = options_for(run->options, measure);
	struct campaign *campaign = xalloc(sizeof(*campaign));

	campaign->out = folder;
	campaign->reuses_trials = true;
	plan_campaign(campaign, &options, kernels);
	campaign->budget = NO_HURRY;
	add_reached_points(&campaign->plan, &run->reach);
	for_each(entry, &campaign->plan.entries)
		entry->passes = entry->skip ? 0 : entry->passes;
	return campaign;
}

static void run_or_die(struct campaign *campaign)
{
	run_campaign(campaign);
	if (interrupted)
		die("interrupted; the finished trials are kept for the next run");
}

static void keep_only(struct campaign *campaign, const struct map *ids)
{
	for_each(entry, &campaign->plan.entries)
		if (map_find(ids, entry_id(entry)) < 0)
			entry->passes = 0;
}

static size_t count_points(const struct plan *plan)
{
	size_t count = 0;

	for_each(entry, &plan->entries)
		count += entry->passes != 0;
	return count;
}

/* A failed trial may leave no cell, and a crash leaves the later points without a trial. */
static void add_unfinished_points(struct map *ids, const struct campaign *campaign)
{
	for_each(entry, &campaign->plan.entries) {
		for_each(side, &campaign->results) {
			const long index = map_find(&(*side)->record_ids, entry_id(entry));

			if (entry->passes &&
			    (index < 0 || is_mostly_lost(&(*side)->records.at[index])))
				map_intern(ids, entry_id(entry));
		}
	}
}

/* The base is counted at every point, once, to learn what each of them executes. */
static void find_affected_points(struct gate_run *run, const struct measure *measure)
{
	struct changed_code *code = &run->gate->code;
	const char *folder = format("%s/%s", run->options->out, measure->option);

	if (!code->functions.n)
		return;

	struct campaign *campaign = campaign_for(run, measure, (struct kernels){ run->two.at, 1 },
						 folder);

	campaign->skips_source_lines = true;
	run_or_die(campaign);

	struct map ids = find_coverage(code, BEFORE, &run->two.at[BEFORE].debug,
				       label_folder(campaign, run->two.at));

	add_unfinished_points(&ids, campaign);
	run->reach = reach_of(code, &campaign->plan, &ids);
	remove_tree(folder);
}

static void add_points(struct map *ids, struct cells cells, size_t max)
{
	for_each(cell, &cells)
		if (ids->keys.n < max)
			map_intern(ids, point_id((*cell)->key));
}

static bool has_failed(const struct comparison *comparison, const struct allowances *allowances)
{
	const struct cells failing = failing_cells(comparison, allowances);

	return failing.n && judge_cell(failing.at[0], allowances) == GATE_FAIL;
}

/* Once one failure is sure, the rest would not change the result. */
static bool decided(struct campaign *campaign, unsigned int rounds)
{
	const struct allowances *allowances = campaign->question;

	if (campaign->results.n < 2 || rounds == MAX_ROUNDS)
		return true;

	const struct comparison comparison = compare_datasets(&campaign->results,
							      &campaign->compare);
	struct cells open = { 0 };
	struct map ids = { 0 };

	if (has_failed(&comparison, allowances))
		return true;
	for_each_in(cell, ranked_cells(&comparison, NULL, NULL))
		if (needs_another_boot(*cell, allowances))
			*push(&open) = *cell;
	add_points(&ids, by_workload_in_turn(open), MAX_RETRIED);
	if (rounds < MAX_BOOTS_OF_POINT)
		add_unfinished_points(&ids, campaign);
	for_each(entry, &campaign->plan.entries)
		if (map_find(&ids, entry_id(entry)) < 0)
			campaign->passes[entry - campaign->plan.entries.at] = 0;
	return !ids.keys.n;
}

static struct map points_to_trace(const struct gate *gate, const struct comparison *comparison)
{
	struct cells sure = { 0 };
	struct map ids = { 0 };

	for_each(pair, &comparison->pairs)
		for_each(record, &pair->other->records)
			if (new_error(pair, record) && ids.keys.n < MAX_TRACED)
				map_intern(&ids, record->id);
	for_each_in(cell, failing_cells(comparison, &gate->allowances))
		if (judge_cell(*cell, &gate->allowances) == GATE_FAIL)
			*push(&sure) = *cell;
	add_points(&ids, sure, MAX_TRACED);
	return ids;
}

/* The last patch that changes code is in the new kernel, and is left out. */
static struct kernels kernels_between(const struct gate *gate)
{
	struct kernels between = { 0 };

	for_each(patch, &gate->patches)
		if (patch->changes_code)
			*push(&between) = patch->kernel;
	between.n -= between.n > 0;
	return between;
}

/* Each patch is booted for one point.  If all of them come up, it is the last. */
static void blame_for_no_boot(const struct gate_run *run, const struct gate_measure *measured)
{
	const struct kernels between = kernels_between(run->gate);
	size_t booted = 0;

	for (; booted < between.n; booted++) {
		struct campaign *campaign = campaign_for(run, measured->measure,
							 (struct kernels){ &between.at[booted], 1 },
							 format("%s/patches", measured->folder));
		size_t points = 0;

		for_each(entry, &campaign->plan.entries)
			entry->passes = entry->passes && !points++ ? entry->passes : 0;
		run_or_die(campaign);
		if (!campaign->results.n)
			break;
	}
	for_each(patch, &run->gate->patches)
		if (patch->changes_code && !booted--)
			patch->problem = "does not boot";
}

static void trace_to_patches(const struct gate_run *run, struct gate_measure *measured)
{
	const struct map ids = points_to_trace(run->gate, &measured->comparison);
	const struct kernels between = kernels_between(run->gate);

	if (measured->only_base_booted)
		blame_for_no_boot(run, measured);
	if (!between.n || !ids.keys.n)
		return;

	struct campaign *campaign = campaign_for(run, measured->measure, between,
						 format("%s/patches", measured->folder));

	campaign->boots = measured->measure->flags & DEPENDS_ON_HOST ? MIN_BOOTS : 1;
	keep_only(campaign, &ids);
	run_or_die(campaign);
	if (campaign->results.n < between.n)
		return;
	for_each(side, &measured->comparison.sides) {
		if (measured->series.n)
			push_all(&measured->series, campaign->results);
		*push(&measured->series) = *side;
	}
	measured->steps = xalloc(measured->series.n * sizeof(*measured->steps));
}

static struct gate_measure compare_kernels(const struct gate_run *run,
					   const struct measure *measure)
{
	struct gate_measure measured = { measure, .folder = format("%s/%s", run->options->out,
								   measure->option) };
	struct campaign *campaign = campaign_for(run, measure, run->two, measured.folder);

	measured.points_in_plan = count_points(&campaign->plan);
	keep_reached_points(&campaign->plan, &run->reach);
	measured.points = count_points(&campaign->plan);
	if (!measured.points)
		return measured;
	campaign->decided = decided;
	campaign->question = &run->gate->allowances;
	run_or_die(campaign);
	if (campaign->results.n == 2)
		measured.comparison = compare_datasets(&campaign->results, &campaign->compare);
	for_each(side, &campaign->results) /* the last one decides */
		measured.only_base_booted = same((*side)->path,
						 label_folder(campaign, run->two.at));
	measured.mishaps = campaign->mishaps;
	return measured;
}

static void note_coverage(const struct gate_run *run, const struct gate_measure *measured)
{
	const struct kernel *tip = &run->two.at[AFTER];

	run->gate->knows_coverage = measured->comparison.pairs.n;
	if (run->gate->code.functions.n)
		find_coverage(&run->gate->code, AFTER, &tip->debug,
			      format("%s/%s", measured->folder, tip->label));
}

/* A new function may be called from outside the chosen points, as an initcall is. */
static struct gate_measure count_instructions(struct gate_run *run, const struct measure *measure)
{
	find_affected_points(run, measure);

	struct gate_measure measured = compare_kernels(run, measure);

	note_coverage(run, &measured);
	if (run->reach.is_complete && run->gate->knows_coverage &&
	    count_functions_run(&run->gate->code) < run->gate->code.functions.n) {
		run->reach.is_complete = false;
		remove_tree(measured.folder);
		measured = compare_kernels(run, measure);
		note_coverage(run, &measured);
	}
	return measured;
}

void measure_for_gate(struct gate *gate, const struct options *options, struct kernels two)
{
	struct gate_run run = { .gate = gate, .options = options, .two = two };

	for_each(measure, &measures) {
		if (!has_points(options, *measure))
			continue;

		struct gate_measure measured = gate->patches.n && (*measure)->flags &
									  INSTRUCTION_CLOCK ?
						       count_instructions(&run, *measure) :
						       compare_kernels(&run, *measure);

		trace_to_patches(&run, &measured);
		if (measured.points)
			*push(&gate->measures) = measured;
		if (measured.points && !measured.comparison.pairs.n)
			return;
	}
}
