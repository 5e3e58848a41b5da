// SPDX-License-Identifier: GPL-2.0-only
/* What the gate tells people, in the order of its importance. */
#include "harness/gate/gate.h"

#define MAX_ITEMS 15
#define MAX_IN_FULL 3 /* of one patch's failures */
#define MAX_FUNCTIONS_NAMED 100

const char *patch_title(const struct gate *gate, const struct gate_patch *patch)
{
	return format("patch %td/%zu %s(\"%s\")", patch - gate->patches.at + 1, gate->patches.n,
		      format_if(patch->commit && !gate->is_from_mail, "%s ",
				short_hash(patch->commit)),
		      patch->subject);
}

static void add_item(struct gate_section *section, const char *text)
{
	push(&section->items)->text = text;
}

static const char *check_line(const struct gate_check *check)
{
	if (same(check->group, GROUP_COVERAGE))
		return check->name;
	if (check->cell && !check->cell->mismatch)
		return format("%s: %s", full_point_name(check->cell->key), check->message);
	return format("%s: %s", check->name, check->message);
}

static void add_checks(struct gate_sections *sections, const char *title, struct gate_checks checks,
		       size_t max)
{
	struct gate_section section = { .title = title };

	for (size_t i = 0; i < MIN(checks.n, max); i++)
		*push(&section.items) = (struct gate_item){ check_line(&checks.at[i]),
							    i < MAX_IN_FULL ?
								    checks.at[i].details :
								    (struct strings){ 0 } };
	if (checks.n > max)
		add_item(&section, format("and %zu more", checks.n - max));
	if (checks.n)
		*push(sections) = section;
}

/* Without a group, those of any measure. */
static struct gate_checks checks_with(const struct gate *gate, const char *group,
				      enum gate_state state, const struct gate_patch *guilty)
{
	struct gate_checks found = { 0 };

	for_each(check, &gate->checks)
		if (check->state == state && check->guilty == guilty &&
		    (group ? same(check->group, group) : measure_with_option(check->group) != NULL))
			*push(&found) = *check;
	return found;
}

static void add_failures(struct gate_sections *sections, const struct gate *gate)
{
	for_each(patch, &gate->patches)
		add_checks(sections, format("Worse with %s", patch_title(gate, patch)),
			   checks_with(gate, NULL, GATE_FAIL, patch), MAX_ITEMS);

	const struct gate_checks untraced = checks_with(gate, NULL, GATE_FAIL, NULL);

	/* Their causes are mostly those above. */
	for (size_t i = 0; sections->n && i < untraced.n; i++)
		untraced.at[i].details.n = 0;
	add_checks(sections, sections->n ? "Also worse, and not traced to a patch" : "Worse",
		   untraced, MAX_ITEMS);
}

static struct gate_checks skipped_checks(const struct gate *gate, bool with_values)
{
	struct gate_checks found = { 0 };

	for_each_in(check, checks_with(gate, NULL, GATE_SKIP, NULL))
		if (with_values == (check->cell != NULL))
			*push(&found) = *check;
	return found;
}

static const char *measure_line(const struct gate_measure *measured)
{
	struct strings bounds = { 0 };

	for_each(cell, &measured->comparison.cells)
		strings_add_new(&bounds, format("%s +%g%%", cell->metric,
						measured->comparison.options.smallest_percent ?:
							100 * cell->quantity->tolerated));
	return format("--%s: %zu of %s%s. Bounds: %s.", measured->measure->option, measured->points,
		      plural(measured->points_in_plan, "point"),
		      measured->points < measured->points_in_plan ?
			      ", those that run the changed code" :
			      "",
		      join(bounds, ", "));
}

static const char *coverage_line(const struct gate *gate)
{
	if (!gate->knows_coverage)
		return "Which functions changed, and whether they ran, is not known without the sources.";
	return format("%zu of %s ran.", count_functions_run(&gate->code),
		      plural(gate->code.functions.n, "changed function"));
}

static struct gate_section what_was_measured(const struct gate *gate)
{
	struct gate_section section = { .title = "Measured" };

	add_item(&section, format("Compared %s with %s.", gate->tip, gate->base));
	add_item(&section, coverage_line(gate));
	if (gate->workloads.n)
		add_item(&section,
			 format("Only these workloads: %s.", join(gate->workloads, ", ")));
	for_each(measured, &gate->measures)
		if (measured->comparison.cells.n)
			add_item(&section, measure_line(measured));
	add_item(&section, "These are counts in a QEMU guest. Nothing was timed.");
	return section;
}

struct gate_sections gate_sections(const struct gate *gate)
{
	struct gate_sections sections = { 0 };
	struct gate_checks not_run = checks_with(gate, GROUP_COVERAGE, GATE_SKIP, NULL);

	add_failures(&sections, gate);
	add_checks(&sections, "Not measured", checks_with(gate, GROUP_PATCHES, GATE_UNKNOWN, NULL),
		   MAX_ITEMS);
	add_checks(&sections, "Not settled", checks_with(gate, NULL, GATE_UNKNOWN, NULL),
		   MAX_ITEMS);
	if (gate->accept_lines.n)
		*push(&sections) = (struct gate_section){
			format("If the cost is worth it, add to %s, with your reason",
			       printable(gate->allowances.path ?: "a file for --accept")),
			.verbatim = gate->accept_lines,
		};
	push_all(&not_run, checks_with(gate, GROUP_COVERAGE, GATE_UNKNOWN, NULL));
	add_checks(&sections, "Changed, and not seen to run", not_run, MAX_FUNCTIONS_NAMED);
	add_checks(&sections, "Accepted", checks_with(gate, NULL, GATE_ACCEPTED, NULL), MAX_ITEMS);
	add_checks(&sections,
		   format("Lines to remove from %s", printable(gate->allowances.path ?: "")),
		   checks_with(gate, GROUP_ACCEPT, GATE_SKIP, NULL), SIZE_MAX);
	add_checks(&sections, "Too noisy to judge", skipped_checks(gate, true), MAX_ITEMS);
	add_checks(&sections, "Not judged", skipped_checks(gate, false), MAX_ITEMS);
	if (gate->measures.n && gate->measures.at->comparison.cells.n)
		*push(&sections) = what_was_measured(gate);
	return sections;
}
