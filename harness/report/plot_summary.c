// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/summary.gp. */
#include "harness/report/report.h"

#define SUMMARY_ROWS 10
#define SUMMARY_KERNELS 6
#define LEAD_LINES 4

static struct strings summary_notes(const struct report *report, const struct cell *top)
{
	struct strings notes = { 0 };

	for_each_in(cause, leading_causes(top && is_finding(top) ? top : NULL))
		strings_add(&notes, shortened(*cause, 160));
	strings_addf(&notes, "%s%s.", machine_line(report->comparison.sides.at[0]),
		     top && top->pair->exact ?
			     "; path length only, blind to contention, caches and IPI latency" :
		     report->comparison.sides.at[0]->engine == ENGINE_SHARING ?
			     "; it " SHARING_LIMIT :
		     top && top->test.provisional ? "; provisional, with one boot on a side" :
						    "");
	return notes;
}

/* The picture is twice as wide as the mail, so its lines are joined in pairs. */
static struct strings lead_lines(const struct report *report)
{
	struct strings lines = { 0 };
	struct buf lead = { 0 };

	add_wrapped(&lead, "",
		    join(string_list(leading_pair(report) ? drift_caveat(leading_pair(report)) : "",
				     lead_sentence(report)),
			 " "));

	const struct strings halves = split(buf_text(&lead), "\n");

	for (size_t i = 0; i < halves.n && lines.n < LEAD_LINES; i += 2)
		strings_addf(&lines, "%s %s", halves.at[i],
			     i + 1 < halves.n ? halves.at[i + 1] : "");
	return lines;
}

/* The sweep that shows where the finding begins; or else the longest through it. */
static struct sweep telling_sweep(const struct cell *top)
{
	struct sweep best = { 0 };
	size_t best_score = 0;

	for_each_in(axis, string_list("tasks", "size", "numa")) {
		const struct sweep sweep = sweep_through(top->pair->base, top->records[0], *axis);
		const bool has_onset = find_onset(cells_along(top->pair, &sweep)).below;
		const size_t score = sweep.records.n + (has_onset ? MAX_TASKS : 0);

		if (score > best_score) {
			best = sweep;
			best_score = score;
		}
	}
	return best;
}

void plot_summary(struct report *report)
{
	const size_t all = leading_cells(report, SIZE_MAX).n;
	const struct cells cells = leading_cells(report, SUMMARY_ROWS);
	const struct cell *top = cells.n ? cells.at[0] : NULL;
	const bool overview = !report->findings.n && all > SUMMARY_ROWS;
	const struct strings notes = summary_notes(report, top), lead = lead_lines(report);
	struct sweep sweep = top && !overview ? telling_sweep(top) : (struct sweep){ 0 };
	struct buf variables = { 0 };

	for_each_in(each, top ? (struct sweeps){ 0 } :
				find_sweeps(report->comparison.sides.at[0], "tasks"))
		if (each->records.n > sweep.records.n)
			sweep = *each;
	buf_printf(&variables, "width = 1400\nheight = 800\nhas_sweep = %d\nhas_change = %d\n",
		   sweep.records.n > 0, cells.n > 0);
	add_string(&variables, "headline", shortened(subject_line(report), 100));
	add_array(&variables, "lead", &lead);
	add_array(&variables, "note", &notes);
	if (sweep.records.n)
		buf_printf(&variables, "sweep_title = %s\n%s",
			   gnuplot_string(shortened(sweep_title(&sweep), 60)),
			   sweep_variables(report, &sweep,
					   cells.n ? "summary-sweep.csv" : "summary.csv",
					   SUMMARY_KERNELS));
	if (overview) {
		buf_printf(&variables, "change_title = ''\n%s",
			   overview_variables(report, "summary.csv"));
	} else if (top) {
		const struct cells rows = in_reading_order(
			report->findings.n && all > SUMMARY_ROWS ?
				brief_cells(&report->comparison, report->findings, SUMMARY_ROWS) :
				cells);

		buf_printf(&variables, "change_title = '%s%s'\n%s",
			   format_if(rows.n < all, "%zu of ", rows.n), plural(all, "point"),
			   change_variables(report, &rows, "summary.csv", 40));
	}
	write_script(report, "summary", subject_line(report), variables.text,
		     replace_all(drawing("summary"), "#SWEEP\n", drawing("sweep"), "#CHANGE\n",
				 drawing("change")));
}
