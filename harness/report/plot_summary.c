// SPDX-License-Identifier: GPL-2.0-only
/* The data and variables for plots/summary.gp. */
#include "harness/report/report.h"

#define SUMMARY_ROWS 10
#define SUMMARY_PANELS 12
#define SUMMARY_PAIRS 5
#define WIDTH 1400
#define LINE_PIXELS 23
#define LEAD_LINES 8

static struct strings summary_notes(const struct report *report, const struct cell *top)
{
	const struct dataset *base = report->comparison.sides.at[0];
	struct strings notes = { 0 };

	for_each_in(cause, leading_causes(top && is_finding(top) ? top : NULL))
		strings_add(&notes, shortened_to_draw(*cause, 160));
	strings_addf(&notes, "%s%s.", machine_line(base),
		     base->measure->limit	  ? format("; %s", base->measure->limit) :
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

/* One kernel's first point, if it has no sweep. */
static struct sweeps first_point(const struct dataset *data)
{
	struct sweeps sweeps = find_sweeps(data, "tasks");

	sweeps.n = MIN(sweeps.n, 1);
	return sweeps;
}

/* The sweep through the leading point, with room beside it for the changes. */
static struct panels leading_panel(const struct report *report, const struct cell *top)
{
	struct sweeps sweeps = { 0 };

	*push(&sweeps) = telling_sweep(top);
	sweeps.n = sweeps.at->records.n > 0;
	return (struct panels){ .sweeps = sweeps,
				.pairs = pairs_with(report, &report->comparison, top->pair->base,
						    SUMMARY_PAIRS),
				.across = 1,
				.width = 600,
				.row_height = 480 };
}

static const char *change_panel(struct report *report, size_t top, size_t bottom)
{
	const size_t all = leading_cells(report, SIZE_MAX).n;
	const struct cells rows = in_reading_order(
		report->findings.n && all > SUMMARY_ROWS ?
			brief_cells(&report->comparison, report->findings, SUMMARY_ROWS) :
			leading_cells(report, SUMMARY_ROWS));

	return format("change_top = %zu\nchange_bottom = %zu\nchange_title = '%s%s'\n%s", top + 40,
		      bottom - 90, format_if(rows.n < all, "%zu of ", rows.n), plural(all, "point"),
		      change_variables(report, &rows, "summary.csv", 40));
}

/* With no finding among many points, the workloads' curves take the whole picture. */
static struct panels summary_panels(struct report *report, struct cells cells)
{
	const struct dataset *base = leading_base(report);
	const bool has_lead = report->findings.n || (cells.n && cells.n <= SUMMARY_ROWS);
	struct sweeps sweeps = has_lead ? (struct sweeps){ 0 } :
					  leading_sweeps(first_curves(report), SUMMARY_PANELS);

	report->summary_is_curves = sweeps.n > 0;
	if (!sweeps.n && cells.n)
		return leading_panel(report, cells.at[0]);
	sweeps = sweeps.n ? sweeps : first_point(base);
	if (!sweeps.n)
		return (struct panels){ 0 };

	struct panels panels = arrange_panels(sweeps, pairs_with(report, &report->comparison, base,
								 SUMMARY_PAIRS));

	panels.width = WIDTH;
	return panels;
}

void plot_summary(struct report *report)
{
	const struct cells cells = leading_cells(report, SIZE_MAX);
	const struct strings notes = summary_notes(report, cells.n ? cells.at[0] : NULL);
	const struct strings lead = lead_lines(report);
	struct panels panels = summary_panels(report, cells);
	const bool has_change = cells.n && !report->summary_is_curves;
	struct buf variables = { 0 };

	panels.top = 64 + LINE_PIXELS * lead.n;
	panels.bottom = panels.top + panels.row_height;
	if (panels.sweeps.n)
		buf_printf(&variables, "%s",
			   sweep_variables(report, &panels,
					   has_change ? "summary-sweep.csv" : "summary.csv"));
	if (has_change)
		buf_printf(&variables, "%s", change_panel(report, panels.top, panels.bottom));
	buf_printf(&variables, "width = %d\nheight = %zu\nhas_sweep = %d\nhas_change = %d\n", WIDTH,
		   panels.bottom + LINE_PIXELS * notes.n + 16, panels.sweeps.n > 0, has_change);
	add_string(&variables, "headline", shortened_to_draw(subject_line(report), 105));
	add_array(&variables, "lead", &lead);
	add_array(&variables, "note", &notes);
	write_script(report, "summary", subject_line(report), variables.text,
		     replace_all(drawing("summary"), "#SWEEP\n", drawing("sweep"), "#CHANGE\n",
				 drawing("change")));
}
