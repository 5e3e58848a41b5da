// SPDX-License-Identifier: GPL-2.0-only
/* From which size and number of tasks on, and in which placements, a slowdown shows. */
#include "harness/report/report.h"

#define MAX_CANDIDATES 20
#define AS_LARGE 0.75

struct cells cells_through(const struct cell *cell, const char *axis)
{
	if (headline_cell(cell->pair, cell->records[0]) != cell)
		return (struct cells){ 0 };

	const struct sweep sweep = sweep_through(cell->pair->base, cell->records[0], axis);

	return cells_along(cell->pair, &sweep);
}

/* Its neighbours show where it begins, and its profile why. */
static int how_telling(const struct cell *cell)
{
	int score = is_profiled(cell);

	for_each_in(axis, string_list("size", "tasks", "numa")) {
		const struct cells along = cells_through(cell, *axis);
		bool has_edge = false;

		for_each(peer, &along)
			has_edge |= (*peer)->test.verdict != cell->test.verdict;
		score += (along.n > 1) + 2 * has_edge;
	}
	return score;
}

/* The largest first, unless one nearly as large tells more. */
struct cells leading_findings(const struct comparison *comparison, const struct pair *pair)
{
	const struct cells findings = ranked_cells(comparison, pair, is_news);

	if (findings.n < 2)
		return findings;

	const struct cell *top = findings.at[0];
	int best = how_telling(top);
	size_t lead = 0;

	for (size_t i = 1; i < MIN(findings.n, MAX_CANDIDATES); i++) {
		const struct cell *cell = findings.at[i];

		if (cell->pair != top->pair || cell->test.verdict != top->test.verdict ||
		    cell->percentile || fabs(cell->test.change) < AS_LARGE * fabs(top->test.change))
			continue;

		const int score = how_telling(cell);

		lead = score > best ? i : lead;
		best = MAX(best, score);
	}
	for (; lead; lead--) {
		top = findings.at[lead];
		findings.at[lead] = findings.at[lead - 1];
		findings.at[lead - 1] = top;
	}
	return findings;
}

static const char *place_on(const char *axis, const struct cell *cell)
{
	return format("%s=%s", axis, key_field(cell->key, axis));
}

static const char *beginning(struct onset onset, const char *axis)
{
	const char *first = place_on(axis, onset.first);

	if (!onset.below)
		return format("It is already there at the smallest point measured, %s.", first);
	if (onset.absent)
		return format("It is absent at %s, present from %s%s.",
			      place_on(axis, onset.absent), first,
			      onset.absent == onset.below ? "" : ", and unresolved between");

	const struct test *test = &onset.first->test;
	const double bound = worst_loss(onset.below);

	if (bound < fabs(test->change) - test->margin)
		return format("It is present from %s; at %s it is unresolved, and at most %s.",
			      first, place_on(axis, onset.below), loss_text(onset.below));
	return format("It is present from %s; %s is unresolved, so it may begin lower.", first,
		      place_on(axis, onset.below));
}

static const char *onset_along(const struct cell *cell, const char *axis)
{
	const struct cells along = cells_through(cell, axis);
	const struct onset onset = find_onset(along);

	if (along.n < 2 || !onset.first)
		return "";
	return join(
		string_list(same(axis, "tasks") && cell->key->tasks == 1 ? "" :
									   beginning(onset, axis),
			    format_if(onset.gone, "It is gone at %s.", place_on(axis, onset.gone))),
		" ");
}

static const char *placements(const struct cell *cell)
{
	struct strings by_verdict[INCOMPARABLE] = { 0 };
	struct buf rest = { 0 };

	for_each_in(each, cells_through(cell, "numa"))
		strings_add(&by_verdict[(*each)->test.verdict], (*each)->key->numa);
	for (enum verdict verdict = FASTER; verdict < INCOMPARABLE; verdict++)
		if (by_verdict[verdict].n)
			buf_itemf(&rest, "; ", "%s %s %s%s", join(by_verdict[verdict], " and "),
				  by_verdict[verdict].n > 1 ? "are" : "is",
				  verdict == SAME ? "the " : "", verdict_names[verdict]);
	return format_if(rest.len, "It shows with numa=%s; %s.", join(by_verdict[SLOWER], " and "),
			 rest.text);
}

const char *onset_sentence(const struct cell *cell)
{
	if (!cell || cell->test.verdict != SLOWER)
		return "";

	const char *by_size = onset_along(cell, "size"), *by_tasks = onset_along(cell, "tasks");

	return join(string_list(by_size, by_tasks, placements(cell)), " ");
}
