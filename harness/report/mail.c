// SPDX-License-Identifier: GPL-2.0-only
/* report.txt: plain text that stands without the plots, and that no mail client rewraps. */
#include "harness/report/report.h"

#define MAX_PATHS 5
#define MAX_LINES 60 /* beside a kernel's trace */

/* The parts of a mail that grow if there is room.  The last three are only present or absent. */
enum mail_part {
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

/* A workload's commit may hold for one setting only: "bd225530a4c7 (with --pages 2M)". */
static const char *known_commit(const struct cell *cell)
{
	const struct workload *workload = find_workload(cell->key->workload);
	const char *commits = workload && cell->records[BASE]->versions.n ? workload->commits :
									    NULL;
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
	const struct result *result = report->result;
	const struct finding *lead = result->overall.lead;
	const char *introduced = report->options->introduced;
	struct buf out = { 0 };

	add_wrapped(&out, "Subject: ", result->subject);
	add_paragraph(&out, result->drift);
	add_paragraph(&out, result->opening);
	if (lead && lead->causes.n) {
		add_paragraph(&out, "What moved with it:");
		add_items(&out, "  ", lead->causes);
	}
	if (introduced && result->overall.blames_kernel)
		add_paragraph(&out, format("#regzbot introduced: %s", printable(introduced)));
	else if (introduced)
		say("No #regzbot line, as the subject has no [REGRESSION].");
	return out.text;
}

/* A suspect that leads the mail is one of the `max`. */
static void add_further_suspects(struct buf *out, const struct result *result, size_t max)
{
	const struct conclusion *c = &result->overall;
	const bool one_leads = c->lead && !c->findings.n;
	const char *heading = one_leads ? "Further suspects:" : SUSPECTS_HEADING ":";
	size_t count = one_leads ? 1 : 0;

	for_each(suspect, &c->suspects) {
		if (suspect == c->lead || count++ >= max)
			continue;
		add_paragraph(out, heading);
		heading = "";
		add_suspect(out, suspect,
			    format_if(result->pairs.n > 1, " on %s",
				      pair_title(suspect->cell->pair)));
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
static struct curves not_yet_listed(struct curves curves, const struct map *listed)
{
	struct curves left = { 0 };

	for_each(curve, &curves)
		if (curve->sweep.records.n > 1 || !has_all(listed, &curve->sweep))
			*push(&left) = *curve;
	return left.n == 1 && has_all(listed, &left.at->sweep) ? (struct curves){ 0 } : left;
}

static void add_sweeps(struct buf *out, const struct result *result, const struct detail *detail,
		       struct curves curves)
{
	const struct pairs pairs = pairs_with(result, result, result->base, detail->of[CHANGES]);
	const size_t others = pairs_with(result, result, result->base, SIZE_MAX).n - pairs.n;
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
static void add_tables(struct buf *out, const struct result *result, const struct detail *detail)
{
	const struct comparison *comparison = result->comparison;
	const struct cells changes = result->overall.changes;
	/* A kernel alone lists its values, unless its table by tasks needs the room. */
	const bool has_list = !result->pairs.n && detail->of[EVERY_POINT];
	struct cells listed = cells_for_table(comparison, changes, detail->of[FINDINGS]);
	struct map ids = { 0 };

	if (!result->overall.regression)
		add_further_suspects(out, result, detail->of[SUSPECTS]);
	add_brief_table(out, listed, changes.n);
	if (!listed.n && detail->of[EVERY_POINT] && result->pairs.n == 1 &&
	    comparison->cells.n < MAX_LINES) {
		add_table(out, comparison->pairs.at);
		listed = cells_of(&comparison->cells);
	}

	for_each(cell, &listed)
		if ((*cell)->records[BASE] && !(*cell)->secondary)
			map_intern(&ids, (*cell)->records[BASE]->id);

	const struct curves curves = not_yet_listed(result->main_curves,
						    has_list ? &result->base->record_ids : &ids);

	if (curves.n)
		add_sweeps(out, result, detail, curves);
	if (changes.n)
		add_paragraph(out, test_text(changes.at[0]));
	if (has_list) {
		buf_printf(out, "\n");
		add_values(out, comparison->sides.at[0]);
	}
}

static const char *provenance(const struct result *result)
{
	const char *version = dataset_fact(result->comparison->sides.at[0], "faultline");
	const struct notes notes = result->leading ? result->leading->notes : result->notes;

	return join(string_list(*version ? format("Measured with faultline %s.", version) :
					   "Imported measurements.",
				paragraph_of(notes, NOTES_ON_METHOD)),
		    " ");
}

/* Without its text, `compare` would miss a run that failed, or the error that perf stated. */
static bool lacks_pasted_text(const struct report *report)
{
	for_each(side, &report->result->all->comparison->sides)
		for_each(record, &(*side)->records)
			if (record->tool && report->aliases)
				return true;
	return false;
}

static void add_way_to_every_point(struct buf *out, const struct report *report)
{
	const struct result *result = report->result;
	const char *file = result->pairs.n ? "comparison.csv" : "index.html";
	const char *command = result->pairs.n ? "compare" : "report --out=again";

	if (result->history_leads) {
		file = has_long_history(result) ? "history.txt" : file;
		command = "history";
	}
	if (report->raw_paths.n > MAX_PATHS || lacks_pasted_text(report)) {
		buf_printf(out, "Every point is in the attached %s.\n", file);
		return;
	}
	buf_printf(out, "Every point, from the attached data:\n");
	add_pasteable(out, "  ", format("faultline %s %s", command, join(report->raw_paths, " ")));
}

static void add_commands(struct buf *out, const struct report *report, bool in_full)
{
	const struct result *result = report->result;
	struct rerun alone = result->lead_alone;

	if (result->overall.confirmation.purpose)
		add_rerun(out, &result->overall.confirmation, "faultline");
	else if (in_full || !result->overall.lead)
		add_rerun(out, &result->whole_run, "faultline");
	if (alone.purpose && report->reproducer)
		alone.purpose = format("%s (or the attached reproducer.c)", alone.purpose);
	add_rerun(out, &alone, "faultline");
	add_way_to_every_point(out, report);
}

static const char *body(const struct report *report, const struct detail *detail,
			struct strings notes)
{
	const struct result *result = report->result;
	struct buf out = { 0 };

	if (result->is_series) {
		buf_printf(&out, "\n");
		add_series(&out, result);
	} else {
		add_tables(&out, result, detail);
	}
	buf_printf(&out, "\n");
	add_kernels(&out, result, detail->of[KERNELS], detail->of[VERSIONS]);
	add_machine(&out, result->comparison->sides.at[0]);
	add_notes(&out, notes, detail->of[NOTES]);
	add_paragraph(&out, provenance(result));
	buf_printf(&out, "\n");
	add_commands(&out, report, detail->of[VERSIONS]);
	return out.text;
}

static size_t count_workloads(struct cells cells)
{
	struct map names = { 0 };

	for_each(cell, &cells)
		map_intern(&names, (*cell)->key->workload);
	return names.keys.n;
}

static size_t count_main(struct curves curves)
{
	size_t count = 0;

	for_each(curve, &curves)
		if (curve->is_main)
			count++;
	return count;
}

static bool fits(const struct report *report, struct detail detail, struct strings notes,
		 size_t lines)
{
	bool result;

	with_temporaries(result = count_lines(body(report, &detail, notes)) <= lines);
	return result;
}

/* Starts from the shortest mail, and enlarges one part after another as far as the lines allow. */
static struct detail choose_detail(const struct report *report, struct strings notes, size_t lines)
{
	const size_t sweeps = count_main(report->result->main_curves);
	const struct wish {
		enum mail_part part;
		size_t amount;
	} wishes[] = {
		/* clang-format off */
		{ FINDINGS, 3 }, { SWEEPS, MIN(sweeps, 7) }, { NOTES, 2 },
		{ FINDINGS, MIN(count_workloads(report->result->overall.changes) + 2, 16) },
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
			if (fits(report, larger, notes, lines))
				detail = larger;
			else
				most = larger.of[wish->part] - 1;
		}
	}
	return detail;
}

const char *compose_mail(const struct report *report)
{
	const struct result *result = report->result;
	const struct strings notes = mail_notes(result);
	const char *head = opening(report);
	/* Without a table, one kernel's values are the whole point, however many. */
	const bool is_list = !result->pairs.n && !result->main_curves.n;
	const struct detail detail = choose_detail(
		report, notes, is_list ? SIZE_MAX : MAX_LINES - MIN(count_lines(head), MAX_LINES));
	struct buf out = { 0 };

	buf_printf(&out, "%s", head);
	if (result->overall.error) {
		buf_printf(&out, "\n");
		add_trace(&out, result->overall.erring, result->overall.error);
	}
	return buf_printf(&out, "%s", body(report, &detail, notes));
}
