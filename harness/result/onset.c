// SPDX-License-Identifier: GPL-2.0-only
/* From which size and number of tasks on, and in which placements, a slowdown shows. */
#include "harness/result/internal.h"

static const char *place_on(const char *axis, const struct cell *cell)
{
	return same(axis, "tasks") ? plural(cell->key->tasks, "task") :
				     format("%s=%s", axis, key_field(cell->key, axis));
}

/* Whether an unresolved cell's loss is surely less than the finding's. */
static bool is_less_affected(const struct cell *open, const struct cell *finding)
{
	return worst_loss(open) < fabs(finding->test.change) - finding->test.margin;
}

static const char *beginning(struct onset onset, const char *axis)
{
	const char *first = place_on(axis, onset.first);

	if (!onset.below)
		return format("It is already there at %s, the %s measured.", first,
			      same(axis, "tasks") ? "fewest" : "smallest");
	if (onset.absent)
		return format("It is absent at %s, present from %s%s.",
			      place_on(axis, onset.absent), first,
			      onset.absent == onset.below ? "" : ", and unresolved between");
	if (is_less_affected(onset.below, onset.first))
		return format("It is present from %s; at %s it is %s.", first,
			      place_on(axis, onset.below), bound_text(onset.below));
	return format("It is present from %s; a loss at %s is not ruled out.", first,
		      place_on(axis, onset.below));
}

/* `named` is the lowest point that the finding's own line names; or NULL. */
static const char *onset_along(const struct cell *cell, const char *axis, const struct cell *named)
{
	const struct cells along = cells_through(cell, axis);
	const struct onset onset = find_onset(along);

	if (along.n < 2 || !onset.first)
		return "";
	return join(string_list(onset.first == named && !onset.below ? "" : beginning(onset, axis),
				format_if(onset.gone, "It is gone at %s.",
					  place_on(axis, onset.gone))),
		    " ");
}

static const char *placements(const struct cell *cell)
{
	struct strings by_verdict[INCOMPARABLE] = { 0 };
	const struct cell *open = NULL; /* the unresolved one that allows the largest loss */
	struct buf rest = { 0 };

	for_each_in(each, cells_through(cell, "numa")) {
		strings_add(&by_verdict[(*each)->test.verdict], (*each)->key->numa);
		if ((*each)->test.verdict == UNRESOLVED &&
		    (!open || worst_loss(*each) > worst_loss(open)))
			open = *each;
	}
	for (enum verdict verdict = FASTER; verdict < INCOMPARABLE; verdict++)
		if (by_verdict[verdict].n)
			buf_itemf(&rest, "; ", "%s %s %s%s", join(by_verdict[verdict], " and "),
				  by_verdict[verdict].n > 1 ? "are" : "is",
				  verdict == SAME ? "the " : "",
				  verdict_text(cell->quantity, verdict));
	if (open && worst_loss(open) > 0 && is_less_affected(open, cell))
		buf_printf(&rest, ", and %s", bound_text(open));
	if (!rest.len)
		return by_verdict[SLOWER].n > 1 ? "It shows in each NUMA placement measured." : "";
	return format("It shows with numa=%s; %s.", join(by_verdict[SLOWER], " and "), rest.text);
}

const char *onset_sentence(const struct cell *cell, struct cells run)
{
	const struct cell *named = run.n ? run.at[0] : (cell->key->tasks == 1 ? cell : NULL);

	if (cell->test.verdict != SLOWER)
		return "";
	return join(string_list(onset_along(cell, "size", NULL), onset_along(cell, "tasks", named),
				placements(cell)),
		    " ");
}
