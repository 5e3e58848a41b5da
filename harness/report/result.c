// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison ends with in a terminal: findings, suspects and the count, on one screen. */
#include "harness/report/report.h"

#define MAX_SUSPECTS 3
#define SCREEN_LINES 20 /* of 24: the prompt and a word on the report follow */
#define MIN_LINES 7	/* for a finding and its causes */

/* A counter can show what time is too noisy for, so such cells come first. */
static bool is_open(const struct cell *cell)
{
	return !is_finding(cell) && !repeats_headline(cell) &&
	       (is_suspect(cell) || has_telling_counter(cell));
}

/* Beside a regression, a gain that may be noise is not worth a line. */
struct cells leading_suspects(const struct comparison *comparison, const struct pair *pair)
{
	const struct cells open = ranked_cells(comparison, pair, is_open);
	struct cells suspects = { 0 };

	for (int counted = 1; counted >= 0; counted--)
		for_each(cell, &open)
			if (suspects.n < MAX_SUSPECTS && has_telling_counter(*cell) == counted &&
			    (counted || is_loss(*cell) || !comparison->verdicts[SLOWER]))
				*push(&suspects) = *cell;
	return suspects;
}

const char *how_to_settle(const struct cell *cell)
{
	const unsigned int more = cell->test.boots_needed;

	if (more == MANY_BOOTS)
		return "it is too noisy to judge";
	return format("%s of each kernel should settle it", plural(more, "more boot"));
}

static void add_evidence(struct buf *out, const struct cell *cell)
{
	for_each_in(line, leading_causes(cell))
		add_wrapped(out, "    ", *line);
}

void add_suspect(struct buf *out, const struct cell *cell, const char *where)
{
	if (is_suspect(cell))
		add_wrappedf(out, "  ? ", "%s: maybe %s%s; %s", cell_name(cell),
			     change_in_words(cell), where, how_to_settle(cell));
	else
		add_wrappedf(out, "  ? ", "%s: %s is not clearly different%s, but", cell_name(cell),
			     cell->quantity->is_count ? "the total" : "its speed", where);
	/* Of an open change, lesser counters are as likely to be noise as it is. */
	if (has_telling_counter(cell))
		add_evidence(out, cell);
}

/* Returns false, and adds nothing, if `out` would then have more lines than that. */
static bool add_within(struct buf *out, const struct buf *more, size_t max_lines)
{
	const bool fits = count_lines(buf_text(out)) + count_lines(buf_text(more)) <= max_lines;

	if (fits)
		buf_printf(out, "%s", buf_text(more));
	return fits;
}

static bool is_lost(const struct cell *cell)
{
	return cell->mismatch && !cell->percentile && fails_only_on_other(cell);
}

/* One finding of each is explained.  A workload's points may well share different lines. */
static const char *topic_of(const struct cell *cell)
{
	return main_cause_name(cell) ?: cell->key->workload;
}

static const char *finding_line(const struct cell *cell, struct cells run)
{
	if (!run.n)
		return format("%s: %s", cell_name(cell), change_in_words(cell));
	return format("%s, %s: %s", point_name(cell->pair->base, cell->key, ""), tasks_of_run(run),
		      changes_of_run(run));
}

static void add_findings(struct buf *out, const struct comparison *comparison,
			 const struct pair *pair, size_t max_lines)
{
	const struct cells findings = by_workload_in_turn(leading_findings(comparison, pair));
	const struct cells lost = ranked_cells(comparison, pair, is_lost);
	bool *told = xalloc(pair->cells.n * sizeof(*told));
	struct strings explained = { 0 };
	size_t shown = 0;

	if (findings.n + lost.n)
		add_wrappedf(out, "", "Findings%s",
			     format_if(comparison->pairs.n > 1, " on %s", pair_title(pair)));
	for (; shown < MIN(lost.n, max_lines / 4); shown++)
		add_wrappedf(out, "  ", "%s: %s", cell_name(lost.at[shown]),
			     failure_text(lost.at[shown]->records[1]));
	for_each(each, &findings) {
		const struct cell *cell = *each;
		struct buf line = { 0 }, why = { 0 };

		if (told[cell - pair->cells.at])
			continue;

		const struct cells run = findings_around(cell);

		add_wrapped(&line, "  ", finding_line(cell, run));
		if (!add_within(out, &line, max_lines - 1))
			break;
		shown += MAX(run.n, 1);
		for_each(peer, &run)
			told[*peer - pair->cells.at] = true;
		if (!strings_add_new(&explained, topic_of(cell)))
			continue;
		add_wrapped(&why, "    ", onset_sentence(cell));
		for_each_in(cause, leading_causes(cell)) {
			add_wrapped(&why, "    ", *cause);
			if (is_split(cell) && add_within(out, &why, max_lines - 1))
				why = (struct buf){ 0 };
		}
		add_within(out, &why, max_lines - 1);
	}
	if (shown < findings.n + lost.n)
		buf_printf(out, "  and %zu more\n", findings.n + lost.n - shown);
}

static void add_suspects(struct buf *out, struct cells suspects, size_t max_lines)
{
	const char *heading = SUSPECTS_HEADING "\n";

	for_each(cell, &suspects) {
		struct buf lines = { 0 };

		buf_printf(&lines, "%s", heading);
		add_suspect(&lines, *cell, "");
		if (add_within(out, &lines, max_lines))
			heading = "";
	}
}

static bool is_worse(const struct pair *pair)
{
	for_each(cell, &pair->cells)
		if (cell->test.verdict == SLOWER || is_lost(cell))
			return true;
	return false;
}

static const char *result_text(const struct comparison *comparison, const struct pair *pair,
			       size_t max_lines)
{
	const double drift = machine_drift(pair);
	const bool misbehaved = pair->base->incidents.n + pair->other->incidents.n;
	struct no_finding nothing = { "", "" };
	struct buf out = { 0 }, last = { 0 };

	if (max_lines >= MIN_LINES && !is_worse(pair))
		nothing = nothing_found(comparison, pair, !misbehaved && is_complete(pair));
	add_wrappedf(&last, "Result: ", "%s%s%s%s%s.%s%s",
		     format_if(comparison->pairs.n > 1, "on %s, ", pair_title(pair)),
		     format_if(drift, "the machine itself ran %s; ",
			       drift < 0 ? "slower" : "faster"),
		     misbehaved ? "a kernel misbehaved; " : "", verdict_counts(comparison, pair),
		     is_complete(pair) ? "" : "; " NOT_ALL_COMPARED,
		     format_if(*nothing.unseen, " %s. %s", nothing.verdict, nothing.unseen),
		     largest_unjudged_move(pair));
	if (max_lines > count_lines(last.text) + 2) {
		max_lines -= count_lines(last.text);
		add_findings(&out, comparison, pair, max_lines);
		add_suspects(&out, leading_suspects(comparison, pair), max_lines);
	}
	return buf_printf(&out, "%s", last.text);
}

/* Each kernel has a line.  The rest of the screen is for those that are worse, which come last. */
void add_results(struct buf *out, const struct comparison *comparison)
{
	const size_t pairs = comparison->pairs.n;
	size_t worse = 0, told = 0;

	for_each(pair, &comparison->pairs)
		worse += is_worse(pair);

	const size_t lines =
		MAX(1 + (SCREEN_LINES - MIN(pairs, SCREEN_LINES)) / (worse ?: MAX(pairs, 1)),
		    worse ? MIN_LINES : 1);

	for (int last = 0; last < 2; last++) {
		for_each(pair, &comparison->pairs) {
			if (is_worse(pair) != last)
				continue;

			const bool has_room = !worse || (last && ++told * lines <= SCREEN_LINES);

			with_temporaries(buf_printf(
				out, "%s", result_text(comparison, pair, has_room ? lines : 1)));
		}
	}
}
