// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/summary.gp. */
#include "harness/report/report.h"

#define SUMMARY_ROWS 10

static struct strings summary_notes(const struct report *report, const struct cell *top)
{
	const struct causes causes = find_causes(top);
	const struct cause_list *evidence[] = { &causes.counters, &causes.locks,
						&causes.functions };
	struct strings notes = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(evidence); i++)
		for (size_t line = 0; line < MIN(evidence[i]->n, i ? 1 : 2); line++)
			strings_add(&notes,
				    shortened(format("%s: %s", i == 2 ? "Profile" : "Evidence",
						     cause_lines(top, evidence[i]).at[line]),
					      150));
	strings_addf(&notes, "%s%s.", machine_line(report->comparison.sides.at[0]),
		     top && top->pair->exact ?
			     "; path length only, blind to contention, caches and IPI latency" :
		     top && top->test.provisional ? "; provisional, with one boot on a side" :
						    "");
	return notes;
}

void plot_summary(struct report *report)
{
	const struct cells cells = leading_cells(report, SUMMARY_ROWS);
	const struct cell *top = cells.n ? cells.at[0] : NULL;
	const struct dataset *base = top ? top->pair->base : report->comparison.sides.at[0];
	const struct sweeps all = find_sweeps(base, "tasks");
	struct sweep sweep = top   ? sweep_through(base, top->records[0], "tasks") :
			     all.n ? all.at[0] :
				     (struct sweep){ 0 };
	const struct strings notes = summary_notes(report, top);
	struct buf variables = { 0 }, lead = { 0 };

	if (top && sweep.records.n < 2 &&
	    sweep_through(base, top->records[0], "size").records.n > 1)
		sweep = sweep_through(base, top->records[0], "size");
	add_wrapped(&lead, "", lead_sentence(report));

	/* The picture is twice as wide as the mail, so join the lines in pairs. */
	const struct strings halves = split(buf_text(&lead), "\n");
	struct strings lines = { 0 };

	for (size_t i = 0; i < MIN(halves.n, 6); i += 2)
		strings_addf(&lines, "%s %s", halves.at[i],
			     i + 1 < halves.n ? halves.at[i + 1] : "");
	buf_printf(&variables, "width = 1400\nheight = 760\n");
	add_string(&variables, "headline", shortened(subject_line(report), 100));
	buf_printf(&variables, "has_sweep = %d\nhas_change = %d\n", sweep.records.n > 0,
		   cells.n > 0);
	add_array(&variables, "lead", &lines);
	add_array(&variables, "note", &notes);
	if (sweep.records.n)
		buf_printf(&variables, "sweep_title = %s\n%s",
			   gnuplot_string(shortened(sweep_title(&sweep), 50)),
			   sweep_variables(report, &sweep,
					   cells.n ? "summary-sweep.csv" : "summary.csv"));
	if (top)
		buf_printf(&variables, "change_title = '%s%zu comparison%s'\n%s",
			   cells.n < SUMMARY_ROWS ? "" : "the leading ", cells.n,
			   cells.n > 1 ? "s" : "",
			   change_variables(report, &cells, "summary.csv", 40));
	write_script(report, "summary", subject_line(report), variables.text,
		     replace_all(drawing("summary"), "#SWEEP\n", drawing("sweep"), "#CHANGE\n",
				 drawing("change")));
}
