// SPDX-License-Identifier: GPL-2.0-only
/* The subject and the first sentences of the mail, the page and the summary picture. */
#include "harness/result/internal.h"

#define MAX_OTHER_LOSSES 4
#define UNSEEN_IN_THREE_DIGITS 0.0005

static const char *finding_in_short(const struct result *result, const struct cell *cell)
{
	const size_t recovered = result->step ? result->step->recovered : 0;

	return format("%s%s %s%s on %s than %s%s%s", workload_name(cell->key),
		      is_percentile(cell) ? " latency" :
					    format_if(cell->kind == METRIC_FIGURE, " %s",
						      metric_name(cell->metric)),
		      cell->quantity->noun ? change_as_predicate(cell, true) :
					     change_in_words(cell),
		      format_if(is_leak(cell->quantity), " per %s", operation_name(cell)),
		      title_of_side(cell, OTHER), title_of_side(cell, BASE),
		      cell->test.provisional ? " (provisional)" : "",
		      format_if(recovered, ", recovered in %s",
				result->timeline->history->sides.at[recovered]->title));
}

static const char *subject_without_finding(const struct result *result)
{
	const struct datasets *sides = &result->comparison->sides;

	if (sides->n == 1)
		return format("measurements of %s", sides->at[0]->title);
	if (result->is_series)
		return format("cost of each patch on top of %s", sides->at[0]->title);
	return format("cost of %s against %s",
		      sides->n > 2 ? plural(sides->n - 1, "kernel") : sides->at[1]->title,
		      sides->at[0]->title);
}

/* Sides that differ in a setting are named by it. */
static bool needs_explaining(const struct conclusion *c)
{
	return c->other_explanation && !same(c->other_explanation, OTHER_SETTINGS);
}

const char *subject_line(const struct result *result)
{
	const struct conclusion *c = &result->overall;
	const char *what;

	if (c->outcome == OUTCOME_KERNEL_ERROR)
		return format("[%s] mm: %s misbehaves under %s",
			      c->blames_kernel ? "REGRESSION" : "BUG", c->erring->title,
			      workload_name(&c->erring->records.at[c->error->record].key));
	if (c->outcome == OUTCOME_FAILURE)
		what = format("%s %s on %s", workload_name(c->failures.at[0]->key),
			      status_names[c->failures.at[0]->records[OTHER]->failure_status],
			      title_of_side(c->failures.at[0], OTHER));
	else if (c->findings.n)
		what = finding_in_short(result, c->lead->cell);
	else
		what = subject_without_finding(result);
	return format("%smm: %s%s%s", c->blames_kernel ? "[REGRESSION] " : "", what,
		      format_if(c->gain, ", but %s", change_in_words(c->gain)),
		      format_if(needs_explaining(c), " (%s)", c->other_explanation));
}

static const char *error_sentences(const struct result *result)
{
	const struct conclusion *c = &result->overall;
	const struct datasets *sides = &result->all->comparison->sides;

	return format_if(c->error, "%s.%s", incident_text(c->erring, c->error),
			 format_if(c->error_is_over, " That was not seen on %s.",
				   sides->at[sides->n - 1]->title));
}

/* After a kernel's error, a failure is no news. */
static const char *failure_sentence(const struct conclusion *c)
{
	if (!c->failures.n || c->outcome == OUTCOME_KERNEL_ERROR)
		return "";

	const struct cell *cell = c->failures.at[0];

	return format("%s finishes on %s, but %s on %s: %s.", cell_name(cell),
		      title_of_side(cell, BASE), failure_text(cell->records[OTHER]),
		      title_of_side(cell, OTHER), cell->records[OTHER]->failure);
}

/* Its values and its interval are in the table. */
static const char *finding_sentence(const struct cell *cell)
{
	const char *subject = printable(dataset_fact(cell->pair->other, "subject"));

	return format("%s%s%s %s%s on %s than on %s.%s",
		      format_if(cell->kind != METRIC_HEADLINE, "The %s of ",
				metric_name(cell->metric)),
		      point_name(cell->pair->base, cell->key, ""),
		      format_if(cell->key->tasks, " with %s", plural(cell->key->tasks, "task")),
		      change_as_predicate(cell, true),
		      format_if(is_per_operation(cell->quantity), " per %s", operation_name(cell)),
		      pair_title(cell->pair), title_of_side(cell, BASE),
		      format_if(*dataset_fact(cell->pair->other, "follows") && *subject,
				" That commit is \"%s\".", subject));
}

static const char *regression_sentences(const struct conclusion *c)
{
	const struct finding *found = c->regression;
	const struct quantity *of = found->cell->quantity;

	return join(string_list(finding_sentence(found->cell),
				format_if(found->run.n, "With %s it %s %s.",
					  tasks_of_run(found->run), of->verb,
					  changes_of_run(found->run)),
				found->onset,
				format_if(c->also_slower.n, "Also %s: %s.",
					  of->noun ? "worse" : of->worse,
					  first_few(c->also_slower, MAX_OTHER_LOSSES, ", "))),
		    " ");
}

static const char *suspect_sentence(const struct result *result, const struct cell *cell)
{
	return format("However, %s %s%s; %s.", cell_name(cell), change_as_predicate(cell, false),
		      format_if(result->pairs.n > 1, " on %s", pair_title(cell->pair)),
		      how_to_settle(cell));
}

static const char *change_sentences(const struct result *result)
{
	const struct conclusion *c = &result->overall;

	if (c->is_worse)
		return c->regression ? regression_sentences(c) : "";
	if (result->comparison->sides.n == 1)
		return format(
			"These are measurements of %s alone, with no kernel to compare them with.",
			base_title(result));
	if (!*c->verdict)
		return "Nothing could be compared between the kernels.";
	return join(string_list(format("%s against %s.", c->verdict, base_title(result)),
				c->findings.n ? finding_sentence(c->lead->cell) : "", c->unseen,
				c->lead && !c->findings.n ?
					suspect_sentence(result, c->lead->cell) :
					""),
		    " ");
}

const char *other_explanation_text(const struct conclusion *c)
{
	if (c->gain && !c->other_explanation)
		return format("With %s, %s may well be %s all the same.", change_in_words(c->gain),
			      workload_name(c->gain->key), verdict_text(c->gain->quantity, FASTER));
	return format_if(c->is_worse && needs_explaining(c),
			 "That need not be the kernel's doing, as the two ran %s.",
			 c->other_explanation);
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
	return fabs(step->cell.sides[BASE].mean - log(step->line->values[step->from].mean)) +
		       fabs(step->cell.sides[OTHER].mean - log(step->line->values[step->to].mean)) >
	       UNSEEN_IN_THREE_DIGITS;
}

/* Where the two kernels lie among the rest. */
static const char *history_sentence(const struct result *result)
{
	const struct history *history = result->timeline->history;
	const struct history_step *step = result->step;
	const char *among = format("the %zu kernels from %s to %s", history->sides.n,
				   history->sides.at[0]->title,
				   history->sides.at[history->sides.n - 1]->title);
	const char *summary = format_if(has_long_history(result), " history.txt has them all: %s.",
					result->timeline->summary);

	if (!result->history_leads)
		return format("history.txt takes the kernels as a line, in the order given: %s.",
			      result->timeline->summary);
	if (!step)
		return format("These are two of %s.%s", among, summary);
	return format(
		"Of %s, %s. %s.%s%s", among,
		step->to == step->from + 1 ? format("%s is the first with this loss",
						    title_of_side(&step->cell, OTHER)) :
					     "the loss begins somewhere between those two",
		fate_of(history, step),
		is_averaged(step) ?
			" A finding's values are averaged over neighbouring kernels that agree." :
			"",
		summary);
}

const char *opening_sentences(const struct result *result)
{
	const struct conclusion *c = &result->overall;

	return join(string_list(error_sentences(result), change_sentences(result),
				failure_sentence(c), other_explanation_text(c),
				result->timeline ? history_sentence(result) : "", c->unjudged,
				c->is_worse || result->history_leads || c->is_complete ?
					"" :
					"Not all that was planned was compared."),
		    " ");
}
