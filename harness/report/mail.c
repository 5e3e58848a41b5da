// SPDX-License-Identifier: GPL-2.0-only
/* report.txt: plain text that stands without the plots, and that no mail client rewraps. */
#include "harness/report/report.h"

#define LINES_WITH_FINDING 60 /* beside a kernel's trace */
#define LINES_WITHOUT 40

enum costs { NO_COSTS, CHANGES_ONLY, MATRICES, EVERY_CELL };

/* The mail is written at the first of these that fits. */
static const struct detail {
	size_t rows, notes, kernels, suspects;
	enum costs costs; /* the table, if nothing was found */
	bool versions, method;
} details[] = {
	/* clang-format off */
	{ 16, 8, 8, 3, EVERY_CELL,   true,  true },
	{ 12, 6, 8, 3, MATRICES,     true,  true },
	{ 10, 5, 6, 3, MATRICES,     true,  false },
	{ 10, 4, 6, 3, CHANGES_ONLY, true,  false },
	{  8, 4, 5, 3, NO_COSTS,     true,  false },
	{  6, 3, 5, 3, NO_COSTS,     true,  false },
	{  6, 4, 5, 3, NO_COSTS,     false, false },
	{  6, 2, 4, 3, NO_COSTS,     false, false },
	{  4, 2, 2, 1, NO_COSTS,     false, false },
	{  3, 1, 2, 1, NO_COSTS,     false, false },
	/* clang-format on */
};

static void add_paragraph(struct buf *out, const char *text)
{
	if (*text)
		buf_printf(out, "\n");
	add_wrapped(out, "", text);
}

/* A workload's commit may hold for one setting only: "bd225530a4c7 (with --pages 2M)". */
static const char *known_commit(const struct cell *cell)
{
	const struct workload *workload = find_workload(cell->key->workload);
	const char *commits = workload && cell->records[0]->versions.n ? workload->commits : NULL;
	const char *condition = text_after(commits, " (with ");

	if (!commits || (condition && !strstr(replace_all(point_options(cell->key), "=", " "),
					      replace_all(condition, "=", " ", ")", ""))))
		return "";
	return format(
		"It is known to show the regression from %s%s; no bisection says that this is the same.",
		trim(text_before(commits, "(")),
		format_if(workload->fixed, ", fixed in %s", workload->fixed));
}

static const char *test_text(const struct cell *cell)
{
	const char *summary = workload_fact(cell->pair->base, cell->key, "workload");
	const struct strings settings = settings_of(cell->key);

	/* Our own settings stand in the command that repeats it. */
	if (!*summary)
		return format_if(settings.n, "The settings of %s: %s.", workload_name(cell->key),
				 join(settings, " "));
	return join(string_list(format_if(!command_of(cell->key), "The test, %s, is synthetic: %s.",
					  cell->key->workload, summary),
				known_commit(cell)),
		    " ");
}

static const char *opening(const struct report *report)
{
	const struct cell *lead = leading_cell(report);
	const struct strings causes = leading_causes(
		lead && (is_finding(lead) || has_telling_counter(lead)) ? lead : NULL);
	const char *introduced = report->options->introduced;
	struct buf out = { 0 };

	add_wrapped(&out, "Subject: ", subject_line(report));
	add_paragraph(&out, leading_pair(report) ? drift_caveat(leading_pair(report)) : "");
	add_paragraph(&out, lead_sentence(report));
	add_paragraph(&out, causes.n ? "What moved with it:" : "");
	for_each(cause, &causes)
		add_wrapped(&out, "  ", *cause);
	if (introduced && starts_with(subject_line(report), "[REGRESSION]"))
		add_paragraph(&out, format("#regzbot introduced: %s", printable(introduced)));
	else if (introduced)
		say("No #regzbot line, as the subject has no [REGRESSION].");
	return out.text;
}

static void add_further_suspects(struct buf *out, const struct report *report, size_t max)
{
	const struct cell *lead = report->findings.n ? NULL : leading_cell(report);
	size_t count = !!lead;

	for_each_in(cell, leading_suspects(&report->comparison, NULL)) {
		if (*cell == lead || count++ >= max)
			continue;
		if (count == 1 + !!lead)
			add_paragraph(out, lead ? "Also open:" : "Open:");
		add_suspect(out, *cell,
			    format_if(report->comparison.pairs.n > 1, " on %s",
				      pair_title((*cell)->pair)));
	}
}

/* With nothing found, the mail reads as the cost section of a cover letter. */
static void add_costs(struct buf *out, const struct comparison *comparison, enum costs costs)
{
	if (comparison->pairs.n != 1)
		return;
	if (costs == EVERY_CELL && comparison->cells.n < LINES_WITHOUT &&
	    !has_matrix(comparison->pairs.at))
		add_table(out, comparison->pairs.at);
	else if (costs)
		add_matrices(out, comparison->pairs.at, costs > CHANGES_ONLY);
}

static void add_outcome(struct buf *out, const struct report *report, const struct detail *detail)
{
	const struct comparison *comparison = &report->comparison;

	if (!comparison->pairs.n) {
		buf_printf(out, "\n");
		add_values(out, comparison->sides.at[0]);
	}
	if (is_series(comparison)) {
		buf_printf(out, "\n");
		add_series(out, comparison);
		return;
	}
	if (!report->worst)
		add_further_suspects(out, report, detail->suspects);
	if (!report->findings.n) {
		add_costs(out, comparison, detail->costs);
		return;
	}
	add_brief_table(out, brief_cells(comparison, report->findings, detail->rows),
			report->findings.n);
	add_paragraph(out, report->worst ? "" : open_loss(comparison));
	add_paragraph(out, test_text(report->findings.at[0]));
}

static const char *method(const struct report *report, bool in_full)
{
	const char *version = dataset_fact(report->comparison.sides.at[0], "faultline");
	const struct pair *pair = leading_pair(report);
	const char *tool = *version ? format("Measured with faultline %s.", version) :
				      "Imported measurements.";

	if (!pair)
		return tool;
	if (in_full)
		return format("%s %s", tool,
			      report->history_leads ? history_method(report->history) :
						      method_text(&report->comparison, pair));
	return join(string_list(tool, provisional_caveat(pair), engine_caveat(pair)), " ");
}

static const char *body(const struct report *report, const struct detail *detail,
			struct strings notes)
{
	struct buf out = { 0 };

	add_outcome(&out, report, detail);
	buf_printf(&out, "\n");
	add_kernels(&out, report, detail->kernels, detail->versions);
	add_machine(&out, report->comparison.sides.at[0]);
	add_notes(&out, notes, detail->notes);
	add_paragraph(&out, method(report, detail->method));
	buf_printf(&out, "\n");
	add_commands(&out, report, detail->versions);
	return out.text;
}

const char *compose_mail(const struct report *report)
{
	const struct dataset *erring = side_with_error(report);
	const size_t limit = report->findings.n || erring ? LINES_WITH_FINDING : LINES_WITHOUT;
	const struct strings notes = mail_notes(report);
	const char *head = opening(report);
	const struct detail *detail = details;
	struct buf out = { 0 };

	/* One kernel's values are the whole point, however many. */
	while (report->comparison.pairs.n && detail + 1 < details + ARRAY_SIZE(details) &&
	       count_lines(head) + count_lines(body(report, detail, notes)) > limit)
		detail++;
	buf_printf(&out, "%s%s", head, erring ? "\n" : "");
	if (erring)
		add_trace(&out, erring, leading_incident(erring));
	return buf_printf(&out, "%s", body(report, detail, notes));
}
