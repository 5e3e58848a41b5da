// SPDX-License-Identifier: GPL-2.0-only
/* A cell's causes in words, at each length that a form of output has room for. */
#include "harness/words/causes.h"

#define MAX_IN_BRIEF 2

static bool is_counted_function(const struct evidence *row)
{
	return row->kind == METRIC_FUNCTION || row->kind == METRIC_STRING;
}

static bool has_events(struct evidence_list causes)
{
	for_each(row, &causes)
		if (!is_part_of_count(row->kind) && !(row->culprit && is_counted(row->cell)))
			return true;
	return false;
}

static const char *other_point(const struct cell *cell)
{
	const char *point = cell_name(cell) + strlen(workload_name(cell->key));

	return point + strspn(point, ", ");
}

/* Only the first of several functions says what the whole change is. */
static struct strings lines_of(const struct evidence *row, bool follows_function, bool in_full)
{
	if (row->culprit && in_full)
		return culprit_lines(row);
	return string_list(is_counted_function(row) && follows_function ? part_in_short(row) :
									  evidence_in_words(row));
}

static struct strings cause_lines(const struct cell *cell, struct evidence_list causes,
				  bool in_full)
{
	struct strings lines = { 0 };

	for_each(row, &causes) {
		const struct strings own =
			lines_of(row, row > causes.at && is_counted_function(row - 1), in_full);

		for_each(line, &own)
			strings_addf(&lines, "%s%s", *line,
				     format_if(line == own.at && row->cell != cell, " (at %s)",
					       other_point(row->cell)));
	}
	return lines;
}

static struct strings latency_lines(const struct cell *cell)
{
	struct strings lines = { 0 };

	for_each_in(name, string_list("p50", "p99", "p99.9", "max")) {
		const char *metric = format("latency_%s", replace_all(*name, ".", ""));
		const struct series *a = series_on(cell, BASE, metric),
				    *b = series_on(cell, OTHER, metric);

		if (a && b && same(a->unit, b->unit))
			strings_addf(&lines, "%s: %s -> %s", *name,
				     quantity(exp(summarize(a, 1).mean), a->unit),
				     quantity(exp(summarize(b, 1).mean), a->unit));
	}
	return lines;
}

struct strings missing_lines(const struct cell *cell)
{
	struct strings lines = { 0 };

	for_each_side(side)
		for_each(why, &cell->records[side]->unexplained)
			strings_add_new(&lines, *why);
	return lines;
}

/* What the evidence includes that the rate does not, and what it lacks. */
struct strings evidence_caveats(const struct cell *cell)
{
	struct strings lines = { 0 };

	if (cell->quantity->is_memory)
		return memory_caveats(cell);
	if (series_on(cell, BASE, "untimed_reset"))
		strings_addf(&lines, "%s the untimed work between cycles",
			     is_split(cell) ? "the events include" : "this evidence includes");
	for_each_side(side) {
		if (!cell->records[side]->has_parts && cell->records[opposite(side)]->has_parts)
			strings_addf(&lines, "%s was not counted by function; measure it again",
				     label_of(cell, side));
		else if (is_split(cell) && !cell->records[side]->trees[BY_PATH].n)
			strings_addf(
				&lines,
				"%s has no call paths, so inlining may pass for a cause; measure it again",
				label_of(cell, side));
		if (range_of(cell, side, "lock_events_lost").max > 0 ||
		    range_of(cell, side, "switch_samples_lost").max > 0)
			strings_addf(&lines, "%s lost some events, so its waits are undercounted",
				     label_of(cell, side));
	}
	for_each_in(why, missing_lines(cell))
		strings_addf(&lines, "not available: %s", *why);
	return lines;
}

static void add_lines(struct buf *out, const char *heading, struct strings lines)
{
	if (heading && lines.n)
		buf_printf(out, "    %s\n", heading);
	for_each(line, &lines)
		add_wrapped(out, heading ? "    - " : "    ", *line);
}

void add_causes(struct buf *out, const struct cell *cell)
{
	const struct causes causes = find_causes(cell);

	add_lines(out, NULL, cause_lines(cell, causes.in[PAGES], true));
	add_lines(out, NULL, cause_lines(cell, causes.in[COUNTERS], true));
	add_lines(out, NULL, cause_lines(cell, causes.in[TIMES], true));
	add_lines(out, "Lock waits:", cause_lines(cell, causes.in[LOCKS], true));
	add_lines(out, "From the profile:", cause_lines(cell, causes.in[FUNCTIONS], true));
	add_lines(out, NULL, cause_lines(cell, causes.in[PARTS], true));
	if (!cell->quantity->is_memory)
		add_lines(out, "Latency of one operation:", latency_lines(cell));
	add_lines(out, NULL, evidence_caveats(cell));
}

struct strings leading_causes(const struct cell *cell)
{
	const struct evidence_list top = cell ? top_causes(cell) : (struct evidence_list){ 0 };
	struct strings lines = cause_lines(cell, top, true);

	if (has_events(top) && !cell->quantity->is_memory && series_on(cell, BASE, "untimed_reset"))
		strings_add(&lines, "(with the untimed work between cycles)");
	return lines;
}

/* A count's culprit says enough alone. */
struct strings causes_in_brief(const struct cell *cell)
{
	struct evidence_list top = top_causes(cell);

	top.n = top.n && top.at->culprit ? 1 : MIN(top.n, MAX_IN_BRIEF);
	return cause_lines(cell, top, false);
}

const char *cause_in_short(const struct cell *cell)
{
	const struct evidence_list top = top_causes(cell);

	if (!top.n)
		return "";
	return top.at->culprit || is_counted_function(top.at) ? part_in_short(top.at) :
								cause_lines(cell, top, false).at[0];
}

const char *cause_for_scripts(const struct cell *cell)
{
	struct causes causes = find_causes(cell);

	push_all(&causes.in[PAGES], causes.in[PARTS]);
	for_each(row, &causes.in[FUNCTIONS])
		if (row->culprit)
			*push(&causes.in[PAGES]) = *row;
	push_all(&causes.in[PAGES], causes.in[COUNTERS]);
	return join(cause_lines(cell, causes.in[PAGES], true), "; ");
}

const char *main_cause_name(const struct cell *cell)
{
	const struct evidence_list parts = is_split(cell) ? find_causes(cell).in[PARTS] :
							    (struct evidence_list){ 0 };

	return parts.n && parts.at->kind == METRIC_LINE ? parts.at->metric : NULL;
}
