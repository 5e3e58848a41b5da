// SPDX-License-Identifier: GPL-2.0-only
/* The outcome of a comparison, and the errors, findings and suspects that it rests on. */
#include "harness/result/internal.h"

#define MAX_FINDINGS 20
#define MAX_SUSPECTS 3

/* A known race is no regression: every kernel has it, and which one hits it is chance. */
static const struct incident *unknown_error(const struct dataset *data)
{
	for_each(incident, &data->incidents)
		if (!incident->known)
			return incident;
	return NULL;
}

/* The first after the base that has an unknown error, since the later ones may only inherit it. */
static const struct dataset *erring_kernel(struct datasets sides)
{
	const struct dataset *found = NULL;

	for_each(side, &sides) {
		if (side > sides.at && unknown_error(*side))
			return *side;
		if ((*side)->incidents.n && !(found && unknown_error(found)))
			found = *side;
	}
	return found;
}

static const struct dataset *last_kernel(const struct result *result)
{
	const struct datasets *sides = &result->all->comparison->sides;

	return sides->at[sides->n - 1];
}

/* Returns whether the error is the outcome.  It is not if the base misbehaves too. */
static bool find_error(struct conclusion *c, const struct result *result, const struct pair *pair)
{
	struct dataset *two[] = { (struct dataset *)(pair ? pair->base : NULL),
				  (struct dataset *)(pair ? pair->other : NULL) };
	const struct datasets sides = pair ? (struct datasets){ two, 2 } :
					     result->all->comparison->sides;

	c->erring = erring_kernel(sides);
	if (!c->erring)
		return false;
	c->error = unknown_error(c->erring) ?: c->erring->incidents.at;
	c->error_is_over = result->history_leads && !last_kernel(result)->incidents.n;
	if (sides.n == 1)
		return true;
	if (c->error->known || unknown_error(sides.at[0]))
		return false;
	c->blames_kernel = !c->error_is_over &&
			   !other_setup(&(struct pair){ sides.at[0], c->erring, .host = "" });
	return true;
}

static bool is_failure(const struct cell *cell)
{
	return !cell->secondary && fails_only_on_other(cell);
}

/* In a history, a point that failed on the way may finish again on the last kernel. */
static struct cells find_failures(const struct result *result, const struct pair *pair)
{
	struct cells failures = { 0 };

	for_each_in(cell, ranked_cells(result->all->comparison, pair, is_failure)) {
		const struct record *last = matching_record(last_kernel(result),
							    (*cell)->records[BASE]);

		if (!result->history_leads || !has_values(last) || is_mostly_lost(last))
			*push(&failures) = *cell;
	}
	return failures;
}

/* One finding of each topic is explained.  A workload's points may well share different lines. */
static const char *topic_of(const struct cell *cell)
{
	return format("%s %s", cell->quantity->metric,
		      main_cause_name(cell) ?: cell->key->workload);
}

/* Adds the point's other counts: those that go along with the finding, or against it. */
static struct strings with_other_counts(const struct cell *found, struct strings causes)
{
	struct buf also = { 0 }, but = { 0 };

	for_each(cell, &found->pair->cells) {
		if (cell->records[BASE] != found->records[BASE] || cell->kind != METRIC_HEADLINE ||
		    !cell->quantity->is_count || !is_finding(cell))
			continue;
		if (cell->test.verdict != found->test.verdict)
			buf_item(&but, ", ", change_in_words(cell));
		else if (!found->secondary && repeats_headline(cell))
			buf_item(&also, ", ", change_in_words(cell));
	}
	if (also.len)
		strings_addf(&causes, "also %s", also.text);
	if (but.len)
		strings_addf(&causes, "but %s", but.text);
	return causes;
}

/* The table of a series has room for one finding in full, and for a line about each other one. */
static struct findings explain_findings(const struct comparison *comparison, struct cells changes,
					bool in_brief)
{
	bool *in_a_run = xalloc(comparison->cells.n * sizeof(*in_a_run));
	struct findings findings = { 0 };
	struct strings topics = { 0 };

	for_each_in(each, kept_cells(by_workload_in_turn(changes))) {
		const struct cell *cell = *each;

		if (findings.n == MAX_FINDINGS || in_a_run[cell - comparison->cells.at])
			continue;

		struct finding finding = { cell, kept_cells(findings_around(cell)), .onset = "" };

		if (in_brief && findings.n) {
			finding.causes = kept_texts(causes_in_brief(cell));
		} else if (strings_add_new(&topics, kept_text(topic_of(cell)))) {
			finding.onset = kept_text(onset_sentence(cell, finding.run));
			finding.causes = kept_texts(with_other_counts(cell, leading_causes(cell)));
		}
		for_each(peer, &finding.run)
			in_a_run[*peer - comparison->cells.at] = true;
		*push(&findings) = finding;
	}
	xfree(in_a_run);
	return findings;
}

static bool is_open(const struct cell *cell)
{
	return !is_finding(cell) && !repeats_headline(cell) &&
	       (is_suspect(cell) || has_telling_counter(cell));
}

/*
 * A counter can show what time is too noisy for, so such cells come first.  Beside a
 * regression, a gain that may be noise is not worth a line.
 */
static struct cells leading_suspects(const struct comparison *comparison, const struct pair *pair)
{
	struct cells suspects = { 0 }, others = { 0 };

	for_each_in(cell, ranked_cells(comparison, pair, is_open)) {
		if (has_telling_counter(*cell))
			*push(&suspects) = *cell;
		else if (is_loss(*cell) || !comparison->verdicts[SLOWER])
			*push(&others) = *cell;
	}
	push_all(&suspects, others);
	suspects.n = MIN(suspects.n, MAX_SUSPECTS);
	return suspects;
}

/* Unless one stands out, a suspect's counters are as likely to be noise as its change is. */
static struct findings explain_suspects(struct cells cells)
{
	struct findings suspects = { 0 };

	for_each(cell, &cells) {
		struct finding suspect = { *cell, .onset = "" };

		if (has_telling_counter(*cell))
			suspect.causes = kept_texts(leading_causes(*cell));
		*push(&suspects) = suspect;
	}
	return suspects;
}

static const struct finding *find_lead(const struct conclusion *c)
{
	if (c->findings.n)
		return c->findings.at;
	for_each(suspect, &c->suspects)
		if (is_suspect(suspect->cell) && !suspect->cell->secondary &&
		    is_loss(suspect->cell))
			return suspect;
	return NULL;
}

static struct strings also_slower(struct cells changes)
{
	const char *leading = workload_name(changes.at[0]->key);
	struct map names = { 0 };

	for_each(cell, &changes)
		if (is_loss(*cell) && (*cell)->pair == changes.at[0]->pair &&
		    !same(workload_name((*cell)->key), leading))
			map_intern(&names, workload_name((*cell)->key));
	return names.keys;
}

static bool is_compared(const struct cell *cell)
{
	return !cell->mismatch;
}

static bool is_compared_headline(const struct cell *cell)
{
	return is_compared(cell) && !cell->secondary;
}

static bool is_compared_speed(const struct cell *cell)
{
	return is_compared_headline(cell) && !cell->quantity->is_memory;
}

/* An error, or a point that is missing, may still be a regression. */
static void judge_without_loss(struct conclusion *c, const struct comparison *comparison,
			       const struct pair *pair)
{
	/* An RSS is far more exact than the time beside it, and must not stand for both. */
	const struct cells speeds = ranked_cells(comparison, pair, is_compared_speed);
	const struct cells headlines = speeds.n ?
					       speeds :
					       ranked_cells(comparison, pair, is_compared_headline);

	if (!headlines.n && !ranked_cells(comparison, pair, is_compared).n)
		return;
	c->unseen = kept_text(unseen_text(headlines));
	if (leans_to_loss(headlines))
		c->verdict = "No clear verdict";
	else
		c->verdict = kept_text(
			format("No %s found",
			       !c->error && c->is_complete ?
				       "regression" :
				       loss_noun(comparison->sides.at[0]->measure->headline)));
}

struct conclusion find_conclusion(const struct result *result, const struct pair *pair,
				  struct cells changes)
{
	const struct comparison *comparison = result->comparison;
	struct conclusion c = {
		.is_complete = pair ? is_complete(pair) : is_all_compared(result->all->comparison),
		.failures = kept_cells(find_failures(result, pair)),
		.changes = changes,
		.findings = explain_findings(comparison, changes, pair && result->is_series),
		.suspects = explain_suspects(kept_cells(leading_suspects(comparison, pair))),
		.verdict = "",
		.unseen = "",
	};
	const bool error_leads = find_error(&c, result, pair);

	c.lead = find_lead(&c);
	if (changes.n)
		c.confirmation = confirmation_of(changes.at[0]);
	if (changes.n && is_loss(changes.at[0])) {
		c.regression = c.lead;
		c.gain = outweighing_gain(changes.at[0]);
		c.also_slower = kept_texts(also_slower(changes));
	}

	const struct pair *leading = pair ?: (c.lead ? c.lead->cell->pair : comparison->pairs.at);

	c.unjudged = leading ? kept_text(largest_unjudged_move(leading)) : "";
	c.is_worse = c.regression || c.failures.n;
	if (changes.n)
		c.other_explanation = other_explanation(changes.at[0]);
	if (c.regression) {
		c.outcome = OUTCOME_REGRESSION;
	} else if (c.failures.n) {
		c.outcome = OUTCOME_FAILURE;
		c.other_explanation = other_explanation(c.failures.at[0]);
		c.lead = NULL; /* a gain's causes would be taken for the failure's */
	} else {
		c.outcome = OUTCOME_NO_LOSS;
		judge_without_loss(&c, comparison, pair);
	}
	if (error_leads)
		c.outcome = OUTCOME_KERNEL_ERROR;
	else
		c.blames_kernel = c.is_worse && !c.other_explanation && !c.gain;
	return c;
}
