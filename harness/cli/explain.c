// SPDX-License-Identifier: GPL-2.0-only
/* faultline explain */
#include "harness/cli/cli.h"

static void check_workloads(const struct datasets *sides, struct strings names)
{
	struct strings valid = { 0 };

	for_each(name, &sides->at[0]->workload_names.keys)
		if (map_find(&sides->at[1]->workload_names, *name) >= 0)
			strings_add(&valid, *name);
	for_each(name, &names)
		if (strings_find(valid, *name) < 0 &&
		    !(has_name(sides->at[0], *name) && has_name(sides->at[1], *name)))
			reject("no workload '%s' on both sides%s; valid: %.1000s", *name,
			       exists(*name) ? ", and explain takes only two" : "",
			       valid.n ? join(valid, ", ") : "none");
}

/* The sides are the first two operands, or one results folder that holds both. */
int cmd_explain(const struct options *options)
{
	struct options of_sides = *options;
	struct strings workloads = options->operands;
	const bool both_in_one = workloads.n > 1 && !exists(workloads.at[1]) &&
				 find_workload(workloads.at[1]);

	of_sides.operands.n = options->latest ? 0 : MIN(workloads.n, both_in_one ? 1 : 2);
	workloads.n -= of_sides.operands.n;
	workloads.at = workloads.n ? workloads.at + of_sides.operands.n : NULL;

	const struct datasets sides = load_sides(&of_sides, 2);

	if (sides.n > 2)
		reject("explain takes two kernels, and these are %zu; give two labels' folders",
		       sides.n);
	check_workloads(&sides, workloads);

	const struct comparison comparison = compare_datasets(&sides, &options->compare);
	const struct cells cells = cells_to_explain(&comparison, workloads);
	const char *as = options->format ?: "text";

	if (!cells.n)
		die("no point that both sides ran has counters, a profile or lock waits");
	if (same(as, "text")) {
		fputs(explanation_as_text(&comparison, cells, workloads.n), stdout);
	} else if (same(as, "folded")) {
		const char *folded = explanation_as_folded(cells);

		if (!*folded)
			die("no point has call paths on both kernels; measure them with --exact, --sharing or --explain");
		fputs(folded, stdout);
	} else {
		fputs(explanation_for_scripts(cells, same(as, "json")), stdout);
		say_all(standalone_texts(find_result(&comparison)->notes, NOTES_FOR_SCRIPTS));
	}
	return EXIT_CLEAN;
}
