// SPDX-License-Identifier: GPL-2.0-only
/* The sentences that open the mail, the page and the summary picture. */
#include "harness/report/report.h"

#define MAX_OTHER_LOSSES 4
#define UNSEEN_IN_THREE_DIGITS 0.0005

/* A known race is no regression: every kernel has it, and which one hits it is chance. */
const struct incident *leading_incident(const struct dataset *data)
{
	for_each(incident, &data->incidents)
		if (!incident->known)
			return incident;
	return data->incidents.at;
}

static bool has_unknown_error(const struct dataset *data)
{
	return data->incidents.n && !leading_incident(data)->known;
}

/* The first after the base that has an unknown error, since the later ones may only inherit it. */
const struct dataset *side_with_error(const struct report *report)
{
	const struct datasets *sides = &report->all.sides;
	const struct dataset *found = NULL;

	for_each(side, sides) {
		if (side > sides->at && has_unknown_error(*side))
			return *side;
		if ((*side)->incidents.n && !(found && has_unknown_error(found)))
			found = *side;
	}
	return found;
}

static const struct dataset *last_kernel(const struct report *report)
{
	return report->all.sides.at[report->all.sides.n - 1];
}

/* In a history, what went wrong on the way may be over by the last kernel. */
static bool error_is_over(const struct report *report)
{
	return report->history_leads && !last_kernel(report)->incidents.n;
}

static bool failure_is_over(const struct report *report, const struct cell *cell)
{
	const struct record *last = matching_record(last_kernel(report), cell->records[0]);

	return report->history_leads && has_values(last) && !is_mostly_lost(last);
}

/* A point that the base finishes, and a later kernel does not; or NULL. */
static const struct cell *lost_cell(const struct report *report)
{
	for_each_in(cell, ranked_cells(&report->all, NULL, fails_only_on_other))
		if (!failure_is_over(report, *cell))
			return *cell;
	return NULL;
}

/* With nothing found, the first suspect, if it may be a loss. */
const struct cell *find_leading_cell(const struct report *report)
{
	if (report->findings.n)
		return report->findings.at[0];
	for_each_in(cell, leading_suspects(&report->comparison, NULL))
		if (is_suspect(*cell) && !(*cell)->percentile && is_loss(*cell))
			return *cell;
	return NULL;
}

const struct pair *leading_pair(const struct report *report)
{
	const struct cell *lead = report->lead;

	return lead ? lead->pair : report->comparison.pairs.at;
}

static const char *finding_in_short(const struct cell *cell)
{
	return format("%s%s %s on %s than %s%s", workload_name(cell->key),
		      cell->percentile ? " latency" :
					 format_if(cell->kind == METRIC_FIGURE, " %s",
						   metric_name(cell->metric)),
		      cell->quantity->is_count ? change_as_predicate(cell, true) :
						 change_in_words(cell),
		      title_of_side(cell, 1), title_of_side(cell, 0),
		      cell->test.provisional ? " (provisional)" : "");
}

/* The tag says that the kernel did it. */
static const char *subject_of_loss(const char *loss, const char *other_explanation)
{
	return other_explanation ? format("mm: %s (%s)", loss, other_explanation) :
				   format("[REGRESSION] mm: %s", loss);
}

static const char *recovered_in(const struct report *report)
{
	const size_t kernel = report->step ? report->step->recovered : 0;

	return format_if(kernel, ", recovered in %s", report->history->sides.at[kernel]->title);
}

static const char *error_subject(const struct report *report, const struct dataset *erring)
{
	const struct pair pair = { report->all.sides.at[0], erring, .host = "" };
	const char *what =
		format("%s misbehaves under %s", erring->title,
		       workload_name(&erring->records.at[leading_incident(erring)->record].key));

	return format("[%s] mm: %s",
		      other_setup(&pair) || erring == pair.base || error_is_over(report) ?
			      "BUG" :
			      "REGRESSION",
		      what);
}

const char *subject_line(const struct report *report)
{
	const struct datasets *sides = &report->comparison.sides;
	const struct cell *worst = report->worst, *lost = lost_cell(report);
	const struct dataset *erring = side_with_error(report);

	/* It is no regression if the base misbehaves too. */
	if (erring && (sides->n == 1 ||
		       (has_unknown_error(erring) && !has_unknown_error(report->all.sides.at[0]))))
		return error_subject(report, erring);
	if (worst)
		return subject_of_loss(format("%s%s", finding_in_short(worst),
					      recovered_in(report)),
				       other_explanation(worst));
	if (lost)
		return subject_of_loss(format("%s %s on %s", workload_name(lost->key),
					      status_names[lost->records[1]->failure_status],
					      title_of_side(lost, 1)),
				       other_explanation(lost));
	if (sides->n == 1)
		return format("mm: measurements of %s", sides->at[0]->title);
	if (report->findings.n) {
		const char *doubt = other_explanation(report->findings.at[0]);

		return format("mm: %s%s", finding_in_short(report->findings.at[0]),
			      format_if(doubt, " (%s)", doubt));
	}
	if (is_series(&report->comparison))
		return format("mm: cost of each patch on top of %s", sides->at[0]->title);
	return format("mm: cost of %s against %s",
		      sides->n > 2 ? plural(sides->n - 1, "kernel") : sides->at[1]->title,
		      sides->at[0]->title);
}

static const char *task_phrase(const struct cell *cell)
{
	if (cell->key->tasks < 2)
		return cell->key->tasks ? " with one task" : "";
	return format(" with %u %s", cell->key->tasks, task_noun(cell->pair->base, cell->key));
}

static const char *run_sentence(const struct cell *cell)
{
	const struct cells run = cell && !cell->quantity->is_count ? findings_around(cell) :
								     (struct cells){ 0 };

	return format_if(run.n, "With %s it is %s.", tasks_of_run(run), changes_of_run(run));
}

/* Its values and its interval are in the table. */
static const char *finding_sentence(const struct cell *cell)
{
	const char *subject = printable(dataset_fact(cell->pair->other, "subject"));

	return format("%s%s%s %s%s on %s than on %s.%s",
		      format_if(cell->kind != METRIC_HEADLINE, "The %s of ",
				metric_name(cell->metric)),
		      point_name(cell->pair->base, cell->key, ""), task_phrase(cell),
		      change_as_predicate(cell, true),
		      format_if(cell->quantity->is_count, " per %s", operation_name(cell)),
		      pair_title(cell->pair), title_of_side(cell, 0),
		      format_if(*dataset_fact(cell->pair->other, "follows") && *subject,
				" That commit is \"%s\".", subject));
}

static const char *suspect_sentence(const struct comparison *comparison, const struct cell *cell)
{
	return format("However, %s %s%s; %s.", cell_name(cell), change_as_predicate(cell, false),
		      format_if(comparison->pairs.n > 1, " on %s", pair_title(cell->pair)),
		      how_to_settle(cell));
}

static const char *cost_sentence(const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const struct cell *suspect = report->findings.n ? NULL : report->lead;
	const char *base = base_title(comparison);
	const bool all_is_well = !side_with_error(report) && is_all_compared(&report->all);

	if (comparison->sides.n == 1)
		return format(
			"These are measurements of %s alone, with no kernel to compare them with.",
			base);
	if (comparison->cells.n == comparison->verdicts[INCOMPARABLE])
		return "No speed could be compared between the kernels.";

	const struct no_finding nothing = nothing_found(comparison, NULL, all_is_well);

	return join(string_list(format("%s against %s.", nothing.verdict, base),
				report->findings.n ? finding_sentence(report->findings.at[0]) : "",
				nothing.unseen,
				suspect ? suspect_sentence(comparison, suspect) : ""),
		    " ");
}

static const char *fate_of(const struct history *history, const struct history_step *step)
{
	const char *last = history->sides.at[history->sides.n - 1]->title;

	if (step->recovered)
		return format("It has recovered in %s", history->sides.at[step->recovered]->title);
	if (!lasts_to_the_end(history, step))
		return format("The point has no value on %s", last);
	return step->to + 1 < history->sides.n ? format("It has not recovered by %s", last) :
						 "No later kernel was measured";
}

/* A step's values are those of its two levels, each of which may span several kernels. */
static bool is_averaged(const struct history_step *step)
{
	return fabs(step->cell.sides[0].mean - log(step->line->values[step->from].mean)) +
		       fabs(step->cell.sides[1].mean - log(step->line->values[step->to].mean)) >
	       UNSEEN_IN_THREE_DIGITS;
}

/* Where the two kernels lie among the rest. */
static const char *history_sentence(const struct report *report)
{
	const struct history *history = report->history;
	const struct history_step *step = report->step;
	const char *among = format("the %zu kernels from %s to %s", history->sides.n,
				   history->sides.at[0]->title,
				   history->sides.at[history->sides.n - 1]->title);
	const char *result = format_if(has_history_files(report), " history.txt has them all: %s.",
				       history_result(history));

	if (!report->history_leads)
		return format("history.txt takes the kernels as a line, in the order given: %s.",
			      history_result(history));
	if (!step)
		return format("These are two of %s.%s", among, result);
	return format(
		"Of %s, %s. %s.%s%s", among,
		step->to == step->from + 1 ?
			format("%s is the first with this loss", title_of_side(&step->cell, 1)) :
			"it comes in between those two",
		fate_of(history, step),
		is_averaged(step) ?
			" A finding's values are averaged over neighbouring kernels that agree." :
			"",
		result);
}

static const char *other_losses(const struct report *report)
{
	struct strings names = string_list(workload_name(report->worst->key));

	for_each(cell, &report->findings)
		if (is_loss(*cell) && (*cell)->pair == report->worst->pair)
			strings_add_new(&names, workload_name((*cell)->key));

	const struct strings shown = { names.at + 1, MIN(names.n - 1, MAX_OTHER_LOSSES) };

	return format_if(shown.n, "Also %s: %s%s.",
			 report->worst->quantity->is_count ? "worse" : "slower", join(shown, ", "),
			 format_if(names.n - 1 > shown.n, " and %zu more", names.n - 1 - shown.n));
}

static const char *speed_sentences(const struct report *report)
{
	const struct cell *worst = report->worst;
	const char *doubt = worst ? other_explanation(worst) : NULL;

	return join(string_list(worst ? finding_sentence(worst) : cost_sentence(report),
				run_sentence(worst), onset_sentence(worst),
				worst ? other_losses(report) : "",
				format_if(doubt,
					  "That need not be the kernel's doing, as the two ran %s.",
					  doubt),
				report->history ? history_sentence(report) : "",
				leading_pair(report) ?
					trim(xstrdup(largest_unjudged_move(leading_pair(report)))) :
					"",
				worst || report->history_leads || is_all_compared(&report->all) ?
					"" :
					"Not all that was planned was compared."),
		    " ");
}

const char *lead_sentence(const struct report *report)
{
	const struct dataset *erring = side_with_error(report);
	const char *speed = speed_sentences(report);
	const struct cell *lost = lost_cell(report);

	if (lost && !erring)
		return format("%s finishes on %s, but %s on %s: %s. %s", cell_name(lost),
			      title_of_side(lost, 0), failure_text(lost->records[1]),
			      title_of_side(lost, 1), lost->records[1]->failure,
			      report->worst ? speed : "");
	if (!erring)
		return speed;
	return format("%s. %s%s", incident_text(erring, leading_incident(erring)),
		      format_if(error_is_over(report), "That was not seen on %s. ",
				last_kernel(report)->title),
		      speed);
}
