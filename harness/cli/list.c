// SPDX-License-Identifier: GPL-2.0-only
/* faultline list */
#include "harness/cli/cli.h"

static void add_params(struct buf *out, struct params params)
{
	for_each(param, &params)
		add_wrappedf(out, "    ", "--set %s=%s: %s (%s)", (*param)->name,
			     param_value(*param, ""), (*param)->help, param_valid_values(*param));
}

static struct strings suites_of(const struct workload *workload)
{
	struct strings suites = string_list(workload->stress ? "stress" : "",
					    workload->full ? "full" : "",
					    workload->check ? "check" : "");

	for_each(measure, &measures)
		if ((*measure)->suite && (*measure)->suite(workload))
			strings_add(&suites, (*measure)->option);
	return suites;
}

static void add_workload(struct buf *out, const struct workload *workload)
{
	add_wrapped(out, format("%s: ", workload->name), workload->summary);
	buf_printf(out, "    one operation: %s\n    --tasks: %s\n", workload->op, workload->tasks);
	if (workload->size)
		buf_printf(out, "    --size: %s\n", workload->size);
	add_wrapped(out, "    defaults: ", workload->defaults ?: "");
	add_wrapped(out, "    suites: ", join(suites_of(workload), ", "));
	add_wrapped(out, "    shows: ", workload->commits ?: "");
	add_params(out, params_from(workload->source));
	buf_printf(out, "\n");
}

static void add_table_row(struct buf *out, const struct workload *workload)
{
	struct buf names = { 0 };

	for_each_in(param, params_from(workload->source))
		buf_itemf(&names, ", ", "`%s`", (*param)->name);
	buf_printf(out, "| [%s](../%s) | %s | %s | %s | %s |\n", workload->name, workload->source,
		   workload->summary, workload->op, buf_text(&names), workload->commits ?: "");
}

int cmd_list(const struct options *options)
{
	struct workloads chosen = { 0 };
	struct buf out = { 0 };

	for_each(name, &options->operands)
		*push(&chosen) = workload_named(*name);
	if (options->markdown)
		buf_printf(
			&out,
			"| Workload | What it does | Operation | Parameters | Would have caught |\n|---|---|---|---|---|\n");
	for_each(workload, chosen.n ? &chosen : &all_workloads)
		(options->markdown ? add_table_row : add_workload)(&out, *workload);
	if (!options->markdown) {
		buf_printf(&out, "Every workload, unless it says otherwise:\n");
		add_wrapped(&out, "    defaults: ", DEFAULT_SWEEP);
		add_params(&out, params_from(COMMON_PARAMS));
	}
	fputs(buf_text(&out), stdout);
	return EXIT_CLEAN;
}
