// SPDX-License-Identifier: GPL-2.0-only
/* From what was built and measured to a list of checks, and from those to the exit status. */
#include "harness/gate/gate.h"

#define MAX_EXPLAINED 12 /* of a measure's failures; finding a cause takes time */

static struct gate_check *add_check(struct gate *gate, const char *group, const char *name,
				    enum gate_state state, const char *message)
{
	struct gate_check *check = push(&gate->checks);

	*check = (struct gate_check){ group, name, message, .state = state };
	return check;
}

static void check_patches(struct gate *gate)
{
	for_each(patch, &gate->patches) {
		struct gate_check *check = add_check(
			gate, GROUP_PATCHES, patch_title(gate, patch),
			patch->problem ? GATE_UNKNOWN : (patch->is_built ? GATE_PASS : GATE_SKIP),
			patch->problem ?: (patch->is_built ? "builds" : "was not built"));

		check->details = patch->log;
	}
}

static bool is_over_limit(const struct cell *cell, const struct allowances *allowances)
{
	const enum gate_state state = judge_cell(cell, allowances);

	return state == GATE_FAIL ||
	       (state == GATE_UNKNOWN && !cell->mismatch && cell->test.verdict == SLOWER);
}

/* What keeps a point from being compared is said once, not for each of its counts. */
static bool repeats_mismatch(const struct cell *cell)
{
	const struct cell *headline = headline_beside(cell);

	return headline && cell->mismatch && headline->mismatch;
}

/* Those that are sure come first.  The rest have had only one boot. */
struct cells failing_cells(const struct comparison *comparison, const struct allowances *allowances)
{
	struct cells sure = { 0 }, unsure = { 0 };

	for_each_in(cell, ranked_cells(comparison, NULL, NULL)) {
		if (repeats_mismatch(*cell))
			continue;
		if (judge_cell(*cell, allowances) == GATE_FAIL)
			*push(&sure) = *cell;
		else if (is_over_limit(*cell, allowances))
			*push(&unsure) = *cell;
	}
	sure = by_workload_in_turn(sure);
	push_all(&sure, unsure);
	return sure;
}

static const char *loss_in_words(const struct cell *cell, const struct allowances *allowances)
{
	const double limit = limit_of(cell, allowances);

	return format("%s (%s -> %s; the bound is %s)", change_in_words(cell),
		      side_text(cell, BASE), side_text(cell, OTHER),
		      limit < LARGEST_SHARE ?
			      format("+%.3g%%", 100 * limit) :
			      quantity((1 + limit) * side_value(cell, BASE), cell->unit));
}

static const char *message_for(const struct cell *cell, enum gate_state state,
			       const struct allowances *allowances)
{
	if (cell->mismatch)
		return mismatch_text(cell);
	if (state == GATE_PASS)
		return percent_text(cell, cell->test.change);
	if (state == GATE_ACCEPTED)
		return format("%s, accepted by line %u: %s", change_in_words(cell),
			      allowance_for(allowances, cell)->line,
			      allowance_for(allowances, cell)->reason);
	if (state == GATE_FAIL)
		return loss_in_words(cell, allowances);
	return format("%s, but %s", loss_in_words(cell, allowances),
		      state == GATE_SKIP ?
			      "too noisy to judge" :
			      format("not sure after %s", plural(fewest_boots(cell), "boot")));
}

static struct gate_check *check_cell(struct gate *gate, const struct gate_measure *measured,
				     const struct cell *cell)
{
	const enum gate_state state = judge_cell(cell, &gate->allowances);
	struct gate_check *check =
		add_check(gate, measured->measure->option,
			  format("%s: %s", full_point_name(cell->key), cell->metric), state,
			  message_for(cell, state, &gate->allowances));

	check->cell = cell;
	return check;
}

static void check_cells(struct gate *gate, const struct gate_measure *measured)
{
	const struct cell_array *cells = &measured->comparison.cells;
	const struct cells failing = failing_cells(&measured->comparison, &gate->allowances);
	bool *is_done = xalloc(cells->n * sizeof(*is_done));

	for_each(cell, &failing) {
		struct gate_check *check = check_cell(gate, measured, *cell);

		if (cell - failing.at < MAX_EXPLAINED && !(*cell)->mismatch)
			check->details = leading_causes(*cell);
		if (check->state == GATE_FAIL)
			blame_patch(gate, measured, check, (*cell)->records[BASE]);
		is_done[*cell - cells->at] = true;
	}
	for_each_in(cell, in_reading_order(cells_of(cells)))
		if (!is_done[*cell - cells->at] && !repeats_mismatch(*cell))
			check_cell(gate, measured, *cell);
}

/* A kernel's error, and a point that neither kernel finishes, have no cell. */
static void check_points(struct gate *gate, const struct gate_measure *measured)
{
	const struct pair *pair = measured->comparison.pairs.at;
	const char *group = measured->measure->option;

	for_each(record, &pair->other->records) {
		const struct incident *error = new_error(pair, record);
		const char *name = full_point_name(&record->key);

		if (error)
			blame_patch(gate, measured,
				    add_check(gate, group, name, GATE_FAIL,
					      format("the kernel misbehaved: %s", error->what)),
				    record);
		else if (!has_values(record) && !has_values(partner_of(pair, OTHER, record)))
			add_check(gate, group, name,
				  record->failure_status == TRIAL_SKIPPED ? GATE_SKIP :
									    GATE_UNKNOWN,
				  format("%s on both kernels: %s",
					 status_names[record->failure_status],
					 record->failure ?: "it gave no value"));
	}
	if (pair->base->incidents.n)
		add_check(gate, group, "the base", GATE_SKIP,
			  format("its kernel misbehaved: %s", pair->base->incidents.at->what));
	for_each_side(side)
		if (dataset_on(pair, side)->undone.n)
			add_check(gate, group, dataset_on(pair, side)->label, GATE_UNKNOWN,
				  format("it has not finished %s",
					 plural(dataset_on(pair, side)->undone.n, "point")));
}

static void check_measure(struct gate *gate, const struct gate_measure *measured)
{
	if (measured->mishaps.n || !measured->comparison.cells.n)
		add_check(gate, measured->measure->option,
			  format("--%s", measured->measure->option), GATE_UNKNOWN,
			  measured->mishaps.n ? join(measured->mishaps, "; ") :
						"nothing could be compared");
	if (!measured->comparison.pairs.n)
		return;
	check_points(gate, measured);
	check_cells(gate, measured);
}

/* If none of the changed code ran, nothing is known of it. */
static void check_coverage(struct gate *gate)
{
	const enum gate_state if_not_run = count_functions_run(&gate->code) ? GATE_SKIP :
									      GATE_UNKNOWN;

	if (!gate->knows_coverage)
		return;
	for_each(function, &gate->code.functions)
		add_check(gate, GROUP_COVERAGE,
			  printable(format("%s() in %s", function->name, function->file)),
			  function->ran[AFTER] ? GATE_PASS : if_not_run,
			  function->ran[AFTER] ? "ran" : "no workload ran it");
	for_each(file, &gate->code.other_files)
		add_check(gate, GROUP_COVERAGE,
			  printable(format("%s, outside its functions", *file)), GATE_SKIP,
			  "whether that change took effect is not known");
}

static const char *why_unused(const struct gate *gate, const struct allowance *allowance)
{
	const char *why = "it names no point that was measured";

	for_each(check, &gate->checks) {
		if (!check->cell || !is_allowance_for(allowance, check->cell))
			continue;
		if (check->state != GATE_PASS)
			return NULL;
		why = "its points pass without it";
	}
	return why;
}

static bool is_all_measured(const struct gate *gate)
{
	for_each(check, &gate->checks)
		if (check->state == GATE_UNKNOWN && !check->cell &&
		    !same(check->group, GROUP_COVERAGE))
			return false;
	return true;
}

/* A line that stays after its cost has gone into the base would allow that cost again. */
static void check_allowances(struct gate *gate)
{
	for_each(allowance, &gate->allowances) {
		const char *why = why_unused(gate, allowance);
		bool is_in_scope = !gate->workloads.n;

		for_each(workload, &gate->workloads)
			is_in_scope |= matches_any(*workload, allowance->workload);
		if (why && is_in_scope)
			add_check(gate, GROUP_ACCEPT,
				  format("line %u, %s", allowance->line, allowance->text),
				  GATE_SKIP, format("no longer applies: %s", why));
	}
}

static void suggest_allowances(struct gate *gate)
{
	struct strings reasons = { 0 };
	struct cells cells = { 0 };

	for_each(check, &gate->checks) {
		if (!check->cell || check->cell->mismatch || check->state < GATE_UNKNOWN)
			continue;
		*push(&cells) = check->cell;
		strings_add(&reasons, check->guilty && *check->guilty->subject ?
					      check->guilty->subject :
					      format("a known cost of %s", gate->tip));
	}
	gate->accept_lines = lines_to_accept(cells, reasons);
}

static const struct gate_check *gravest_check(const struct gate *gate)
{
	const struct gate_check *gravest = NULL;

	for_each(check, &gate->checks)
		if (!gravest || check->state > gravest->state ||
		    (check->state == gravest->state && check->guilty && !gravest->guilty))
			gravest = check;
	return gravest;
}

/* It says what a pass does not cover. */
static const char *summary_of_pass(const struct gate *gate)
{
	const size_t all = gate->code.functions.n, not_run = all - count_functions_run(&gate->code);
	size_t noisy = 0;

	if (!gate->measures.n)
		return "PASS: the series changes no code, so nothing was measured.";
	for_each(check, &gate->checks)
		noisy += check->cell && check->state == GATE_SKIP;
	if (!not_run && !noisy && !gate->code.other_files.n)
		return "PASS: nothing is worse than its bound.";
	return format("PASS for what was measured.%s%s%s",
		      format_if(not_run, " No workload ran %zu of the %s.", not_run,
				plural(all, "changed function")),
		      gate->code.other_files.n ?
			      " Changes outside functions may not have been exercised." :
			      "",
		      format_if(noisy, " Too noisy to judge: %s.", plural(noisy, "count")));
}

static const char *summary_of(const struct gate *gate, const struct gate_check *gravest)
{
	if (gate->status == EXIT_CLEAN)
		return summary_of_pass(gate);
	if (gate->status == EXIT_FINDING)
		return format("FAIL: %s%s.",
			      format_if(gravest->guilty, "with %s, ",
					patch_title(gate, gravest->guilty)),
			      gravest->cell && !gravest->cell->mismatch ?
				      format("%s %s", full_point_name(gravest->cell->key),
					     change_as_predicate(gravest->cell, true)) :
				      format("%s: %s", gravest->name, gravest->message));
	if (same(gravest->group, GROUP_COVERAGE))
		return "CANNOT TELL: no workload ran any of the changed functions.";
	return format("CANNOT TELL: %s%s %s.", gravest->name,
		      same(gravest->group, GROUP_PATCHES) ? "" : ":", gravest->message);
}

void conclude_gate(struct gate *gate)
{
	check_patches(gate);
	for_each(measured, &gate->measures)
		check_measure(gate, measured);
	check_coverage(gate);
	if (is_all_measured(gate))
		check_allowances(gate);

	const struct gate_check *gravest = gravest_check(gate);

	if (gravest && gravest->state >= GATE_UNKNOWN)
		gate->status = gravest->state == GATE_FAIL ? EXIT_FINDING : EXIT_UNMEASURED;
	if (gate->status == EXIT_FINDING)
		suggest_allowances(gate);
	gate->summary = summary_of(gate, gravest);
}
