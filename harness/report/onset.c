// SPDX-License-Identifier: GPL-2.0-only
/* From which size and number of tasks on, and in which placements, a slowdown shows. */
#include "harness/report/report.h"

static const char *place_on(const char *axis, const struct cell *cell)
{
	return format("%s=%s", axis, key_field(cell->key, axis));
}

static const char *beginning(struct onset onset, const char *axis)
{
	const char *first = place_on(axis, onset.first);

	if (!onset.below)
		return format("It is already there at the %s measured, %s.",
			      same(axis, "tasks") ? "fewest tasks" : "smallest size", first);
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
	if (!rest.len)
		return by_verdict[SLOWER].n > 1 ? "It shows in each NUMA placement measured." : "";
	return format("It shows with numa=%s; %s.", join(by_verdict[SLOWER], " and "), rest.text);
}

const char *onset_sentence(const struct cell *cell)
{
	if (!cell || cell->test.verdict != SLOWER)
		return "";

	const char *by_size = onset_along(cell, "size"), *by_tasks = onset_along(cell, "tasks");

	return join(string_list(by_size, by_tasks, placements(cell)), " ");
}
