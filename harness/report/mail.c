// SPDX-License-Identifier: GPL-2.0-only
/* report.txt: plain text that stands without the plots, and that no mail client rewraps. */
#include "harness/report/report.h"

#define MAX_EXPLAINED 5
#define MAX_LISTED 30
#define MAX_CELLS_IN_FULL 40

static void add_paragraph(struct buf *out, const char *text)
{
	if (*text)
		buf_printf(out, "\n");
	add_wrapped(out, "", text);
}

static void add_heading(struct buf *out, const char *title)
{
	buf_printf(out, "\n%s\n%.*s\n", title, (int)strlen(title),
		   "------------------------------");
}

static void add_test(struct buf *out, const struct cell *cell)
{
	const char *summary = workload_fact(cell->pair->base, cell->key, "workload");
	const struct strings settings = settings_of(cell->key);
	struct buf text = { 0 };

	if (*summary && !command_of(cell->key))
		buf_printf(&text, "The test is synthetic: %s.", summary);
	if (settings.n)
		buf_itemf(&text, " ", "Its settings: %s.", join(settings, " "));
	add_paragraph(out, buf_text(&text));
}

static void add_opening(struct buf *out, const struct report *report)
{
	const struct cell *lead = leading_cell(report);
	const struct causes causes = find_causes(lead);

	add_wrapped(out, "Subject: ", subject_line(report));
	add_paragraph(out, lead_sentence(report));
	add_paragraph(out, onset_sentence(report));
	if (causes.counters.n)
		add_paragraph(out, format("What moved most with it is %s.",
					  cause_lines(lead, &causes.counters).at[0]));
	if (lead)
		add_test(out, lead);
	if (report->options->introduced && starts_with(subject_line(report), "[REGRESSION]"))
		add_paragraph(out, format("#regzbot introduced: %s",
					  printable(report->options->introduced)));
	else if (report->options->introduced)
		say("No #regzbot line: no regression was found.");
}

/* The same point under the further kernels, such as a revert and a fix. */
static void add_other_kernels(struct buf *out, const struct report *report,
			      const struct cell *finding)
{
	for_each(cell, &report->comparison.cells)
		if (cell != finding && cell->records[0] == finding->records[0] &&
		    same(cell->metric, finding->metric) && !cell->mismatch)
			add_wrappedf(out, "    ", "on %s: %s (%s, %s)", label_of(cell, 1),
				     side_text(cell, 1), percent_text(cell, cell->test.change),
				     verdict_names[cell->test.verdict]);
}

static void add_findings(struct buf *out, const struct report *report)
{
	size_t explained = 0;

	if (report->findings.n)
		add_heading(out, "Findings and evidence");
	for (size_t i = 0; i < MIN(report->findings.n, MAX_LISTED); i++) {
		const struct cell *cell = report->findings.at[i];
		const char *where = format_if(report->comparison.pairs.n > 1, " on %s%s%s",
					      label_of(cell, 1), *cell->pair->host ? " at " : "",
					      cell->pair->host);

		add_wrappedf(out, "* ", "%s: %s%s, %s -> %s", cell_name(cell),
			     change_in_words(cell), where, value_text(cell, 0), side_text(cell, 1));
		for_each_in(caveat, cell_caveats(cell))
			add_wrapped(out, "    ", *caveat);
		add_other_kernels(out, report, cell);
		/* Causes for the first few findings, and for any that was profiled. */
		if ((!cell->percentile || !i) &&
		    (explained++ < MAX_EXPLAINED ||
		     find_series(cell->pair->base, cell->records[0], "profile_samples")))
			add_causes(out, cell, true);
	}
	if (report->findings.n > MAX_LISTED)
		buf_printf(out, "and %zu more, in comparison.csv\n",
			   report->findings.n - MAX_LISTED);
}

static void add_pair(struct buf *out, const struct comparison *comparison, const struct pair *pair,
		     bool in_full)
{
	buf_printf(out, "%s", pair == comparison->pairs.at ? "" : "\n");
	add_wrappedf(out, "", "%s against %s%s%s.", pair->other->label, pair->base->label,
		     *pair->host ? " on " : "", pair->host);
	add_caveats(out, pair);
	add_suspects(out, comparison, pair);
	add_matrices(out, pair);
	if (in_full)
		add_table(out, pair);
}

static void add_results(struct buf *out, const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const bool in_full = comparison->cells.n <= MAX_CELLS_IN_FULL * comparison->pairs.n;

	add_heading(out, "Results");
	if (!comparison->pairs.n)
		add_values(out, comparison->sides.at[0]);
	for_each(pair, &comparison->pairs)
		with_temporaries(add_pair(out, comparison, pair, in_full));
	if (!in_full)
		add_paragraph(
			out,
			format("All %zu comparisons, with their intervals, are in comparison.csv and index.html.",
			       comparison->cells.n));
}

static void add_setup(struct buf *out, const struct report *report)
{
	const struct dataset *base = report->comparison.sides.at[0];
	const struct record *record = report->worst ? report->worst->records[1] : NULL;

	add_heading(out, "Kernels");
	for_each(side, &report->comparison.sides) {
		add_wrappedf(out, "", "%s: %s", (*side)->label, boots_measured(*side));
		add_wrapped(out, "  ", dataset_fact(*side, "version"));
		add_wrapped(out, "  command line: ", dataset_fact(*side, "cmdline"));
		add_wrapped(out, "  taint:        ", dataset_fact(*side, "taint"));
	}
	add_heading(out, "Machine");
	add_wrapped(out, "  ", machine_line(base));
	add_wrapped(out, "  host:         ", same(host_of(base), "(none)") ? "" : host_of(base));
	add_wrapped(out, "  distribution: ", dataset_fact(base, "distribution"));
	add_wrapped(out, "  governor:     ", dataset_fact(base, "governor"));
	if (*dataset_fact(base, "thp"))
		add_wrappedf(out, "  THP:          ", "enabled=%s defrag=%s shmem=%s %s",
			     dataset_fact(base, "thp"), dataset_fact(base, "thp_defrag"),
			     dataset_fact(base, "thp_shmem"), dataset_fact(base, "thp_sizes"));
	add_wrapped(out, "  pages got:    ", record ? join(record->pages_obtained, ", ") : "");
	add_wrapped(out, "  files on:     ", dataset_fact(base, "filesystem"));
}

static void add_method(struct buf *out, const struct report *report)
{
	const struct dataset *base = report->comparison.sides.at[0];
	const struct cell *worst = report->worst;
	const struct pair *pair = worst ? worst->pair : report->comparison.pairs.at;
	const char *ours = format("Measured with faultline %s; each trial is a fresh process.",
				  dataset_fact(base, "faultline"));

	add_heading(out, "Method");
	add_wrappedf(
		out, "",
		"%s A value is the geometric mean, over boots, of each boot's median trial%s. %s",
		*dataset_fact(base, "command") ? ours : "Imported measurements.",
		format_if(worst, " (%u and %u trials for the first finding)",
			  worst->sides[0].trials, worst->sides[1].trials),
		pair ? method_text(&report->comparison, pair) : "");
}

const char *compose_mail(const struct report *report)
{
	struct buf out = { 0 };

	add_opening(&out, report);
	if (side_with_error(report)) {
		add_heading(&out, "Kernel log");
		add_trace(&out, side_with_error(report), leading_incident(side_with_error(report)));
	}
	add_findings(&out, report);
	add_results(&out, report);
	add_setup(&out, report);
	add_method(&out, report);
	add_heading(&out, "To repeat it");
	add_commands(&out, report);
	return out.text;
}
