// SPDX-License-Identifier: GPL-2.0-only
/* report.txt: plain text that stands without the plots, and that no mail client rewraps. */
#include "harness/report/report.h"

#define MAX_LINES 60 /* beside a kernel's trace */

/* The parts of which a mail has more or less, as there is room.  The last three are 0 or 1. */
enum part {
	FINDINGS, /* rows of their table */
	SWEEPS,	  /* rows of the table by tasks */
	CHANGES,  /* kernels in that table, beside the base */
	KERNELS,  /* in their list */
	NOTES,
	SUSPECTS,
	BASE_VALUES,
	VERSIONS,
	EVERY_POINT,
	NR_PARTS
};

struct detail {
	size_t of[NR_PARTS];
};

/* What does not depend on the detail. */
struct material {
	struct strings notes;
	struct curves curves;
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
		return format_if(settings.n > !!*cell->key->mode, "The settings of %s: %s.",
				 workload_name(cell->key), join(settings, " "));
	return join(string_list(format_if(!command_of(cell->key), "The test, %s, is synthetic: %s.",
					  cell->key->workload, summary),
				known_commit(cell)),
		    " ");
}

static const char *opening(const struct report *report)
{
	const struct cell *lead = report->lead;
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
	const struct cell *lead = report->findings.n ? NULL : report->lead;
	size_t count = !!lead;

	for_each_in(cell, leading_suspects(&report->comparison, NULL)) {
		if (*cell == lead || count++ >= max)
			continue;
		if (count == 1 + !!lead)
			add_paragraph(out, lead ? "Further suspects:" : SUSPECTS_HEADING ":");
		add_suspect(out, *cell,
			    format_if(report->comparison.pairs.n > 1, " on %s",
				      pair_title((*cell)->pair)));
	}
}

static bool has_all(const struct map *ids, const struct sweep *sweep)
{
	for_each(record, &sweep->records)
		if (map_find(ids, (*record)->id) < 0)
			return false;
	return true;
}

/* A row for a lone point, or a table of one sweep, adds nothing to a list that has those points. */
static struct curves not_yet_listed(struct curves curves, struct cells listed)
{
	struct curves left = { 0 };
	struct map ids = { 0 };

	for_each(cell, &listed)
		if ((*cell)->records[0] && !(*cell)->percentile)
			map_intern(&ids, (*cell)->records[0]->id);
	for_each(curve, &curves)
		if (curve->sweep.records.n > 1 || !has_all(&ids, &curve->sweep))
			*push(&left) = *curve;
	return left.n == 1 && has_all(&ids, &left.at->sweep) ? (struct curves){ 0 } : left;
}

/* The same, beside the list of all one kernel's values. */
static struct curves beside_values(struct curves curves)
{
	struct curves left = { 0 };

	for_each(curve, &curves)
		if (curve->sweep.records.n > 1)
			*push(&left) = *curve;
	return left.n > 1 ? left : (struct curves){ 0 };
}

static void add_sweeps(struct buf *out, const struct report *report, const struct detail *detail,
		       struct curves curves)
{
	const struct dataset *base = leading_base(report);
	const struct pairs pairs = pairs_with(report, &report->comparison, base,
					      detail->of[CHANGES]);
	const size_t others = pairs_with(report, &report->comparison, base, SIZE_MAX).n - pairs.n;
	const char *left_out =
		join(string_list(format_if(curves.n > detail->of[SWEEPS], "%s",
					   plural(curves.n - detail->of[SWEEPS], "more sweep")),
				 format_if(others, "%s", plural(others, "more kernel"))),
		     " and ");

	add_matrix(out, leading_sweeps(curves, detail->of[SWEEPS]), pairs,
		   detail->of[BASE_VALUES] || !pairs.n);
	add_wrapped(out, "", format_if(*left_out, "index.html has %s.", left_out));
}

/* With nothing found, the mail reads as the cost section of a cover letter. */
static void add_outcome(struct buf *out, const struct report *report, const struct detail *detail,
			struct curves curves)
{
	const struct comparison *comparison = &report->comparison;
	struct cells listed = brief_cells(comparison, report->findings, detail->of[FINDINGS]);

	if (is_series(comparison)) {
		buf_printf(out, "\n");
		add_series(out, comparison);
		return;
	}
	if (!report->worst)
		add_further_suspects(out, report, detail->of[SUSPECTS]);
	add_brief_table(out, listed, report->findings.n);
	if (!listed.n && detail->of[EVERY_POINT] && comparison->pairs.n == 1 &&
	    comparison->cells.n < MAX_LINES) {
		add_table(out, comparison->pairs.at);
		listed = cells_of(&comparison->cells);
	}
	curves = !comparison->pairs.n && detail->of[EVERY_POINT] ? beside_values(curves) :
								   not_yet_listed(curves, listed);
	if (curves.n)
		add_sweeps(out, report, detail, curves);
	if (report->findings.n)
		add_paragraph(out, test_text(report->findings.at[0]));
}

static const char *provenance(const struct report *report)
{
	const char *version = dataset_fact(report->comparison.sides.at[0], "faultline");
	const struct pair *pair = leading_pair(report);
	const char *tool = *version ? format("Measured with faultline %s.", version) :
				      "Imported measurements.";

	return pair ? join(string_list(tool, verdict_caveats(pair)), " ") : tool;
}

/* A kernel alone lists its values, with their notes, unless its table by tasks needs the room. */
static const char *body(const struct report *report, const struct detail *detail,
			const struct material *material)
{
	const struct dataset *first = report->comparison.sides.at[0];
	const bool alone = !report->comparison.pairs.n;
	const bool has_list = alone && detail->of[EVERY_POINT];
	struct strings notes = { 0 };
	struct buf out = { 0 };

	add_outcome(&out, report, detail, material->curves);
	if (has_list) {
		buf_printf(&out, "\n");
		add_values(&out, first);
	} else if (alone) {
		add_mixtures(&notes, first);
		push_all(&notes, side_notes(first, true));
		if (first->measure->caveat)
			strings_add(&notes, first->measure->caveat);
	}
	push_all(&notes, material->notes);
	buf_printf(&out, "\n");
	add_kernels(&out, report, detail->of[KERNELS], detail->of[VERSIONS]);
	add_machine(&out, first);
	add_notes(&out, notes, detail->of[NOTES]);
	add_paragraph(&out, provenance(report));
	buf_printf(&out, "\n");
	add_commands(&out, report, detail->of[VERSIONS]);
	return out.text;
}

static size_t workloads_with_findings(const struct report *report)
{
	struct map names = { 0 };

	for_each(cell, &report->findings)
		map_intern(&names, (*cell)->key->workload);
	return names.keys.n;
}

static size_t main_curves(struct curves curves)
{
	size_t count = 0;

	for_each(curve, &curves)
		count += curve->is_main;
	return count;
}

static bool fits(const struct report *report, struct detail detail, const struct material *material,
		 size_t lines)
{
	bool result;

	with_temporaries(result = count_lines(body(report, &detail, material)) <= lines);
	return result;
}

/* From the least that a mail has, each wish in turn is granted as far as the lines allow. */
static struct detail choose_detail(const struct report *report, const struct material *material,
				   size_t lines)
{
	const size_t sweeps = main_curves(material->curves);
	const struct wish {
		enum part part;
		size_t amount;
	} wishes[] = {
		/* clang-format off */
		{ FINDINGS, 3 }, { SWEEPS, MIN(sweeps, 7) }, { NOTES, 2 },
		{ FINDINGS, MIN(workloads_with_findings(report) + 2, 16) },
		{ KERNELS, 4 }, { CHANGES, 2 }, { BASE_VALUES, 1 }, { SWEEPS, MIN(sweeps, 9) },
		{ NOTES, 4 }, { CHANGES, 3 }, { SUSPECTS, 3 }, { VERSIONS, 1 },
		{ FINDINGS, 6 }, { SWEEPS, MIN(sweeps, 20) },
		{ NOTES, 8 }, { KERNELS, 8 }, { FINDINGS, 16 }, { CHANGES, 7 },
		{ EVERY_POINT, 1 }, { SWEEPS, 20 },
		/* clang-format on */
	};
	struct detail detail = { { [FINDINGS] = 1,
				   [SWEEPS] = 1,
				   [CHANGES] = 1,
				   [KERNELS] = 2,
				   [NOTES] = 1,
				   [SUSPECTS] = 1 } };

	for (const struct wish *wish = wishes; wish < wishes + ARRAY_SIZE(wishes); wish++) {
		size_t *granted = &detail.of[wish->part];

		for (size_t most = wish->amount; *granted < most;) {
			struct detail larger = detail;

			larger.of[wish->part] = most == wish->amount ? most :
								       (*granted + most + 1) / 2;
			if (fits(report, larger, material, lines))
				detail = larger;
			else
				most = larger.of[wish->part] - 1;
		}
	}
	return detail;
}

const char *compose_mail(const struct report *report)
{
	const struct dataset *erring = side_with_error(report);
	const struct material material = { mail_notes(report), first_curves(report) };
	const char *head = opening(report);
	/* Without a table, one kernel's values are the whole point, however many. */
	const bool is_list = !report->comparison.pairs.n && !material.curves.n;
	const struct detail detail =
		choose_detail(report, &material,
			      is_list ? SIZE_MAX : MAX_LINES - MIN(count_lines(head), MAX_LINES));
	struct buf out = { 0 };

	buf_printf(&out, "%s%s", head, erring ? "\n" : "");
	if (erring)
		add_trace(&out, erring, leading_incident(erring));
	return buf_printf(&out, "%s", body(report, &detail, &material));
}
