// SPDX-License-Identifier: GPL-2.0-only
/* A cell's causes in words, at each length that a form of output has room for. */
#include "harness/words/causes.h"

#define MAX_IN_BRIEF 2
#define MAX_FUNCTIONS_IN_BRIEF 3
#define NEARLY_ALL_BUT 0.1 /* of a change, for one part to count as nearly all of it */
#define MOST 0.75	   /* of a change, for a function to stand for all of it */

static bool is_nearly_all(const struct evidence *row)
{
	return (row->kind == METRIC_FUNCTION || row->kind == METRIC_STRING) &&
	       fabs(row->score - 1) < NEARLY_ALL_BUT;
}

static size_t count_parts(struct evidence_list causes)
{
	size_t parts = 0;

	for_each(row, &causes)
		if (is_part_of_count(row->kind))
			parts++;
	return parts;
}

static const char *other_point(const struct cell *cell)
{
	const char *point = cell_name(cell) + strlen(workload_name(cell->key));

	return point + strspn(point, ", ");
}

static struct strings cause_lines(const struct cell *cell, struct evidence_list causes)
{
	struct strings lines = { 0 };

	for_each(row, &causes) {
		/* Beside another part, one that equals the whole change does so by chance. */
		const bool sole = is_nearly_all(row) && count_parts(causes) == 1;

		strings_addf(&lines, "%s%s",
			     sole ? sole_part_in_words(row) : evidence_in_words(row),
			     format_if(row->cell != cell, " (at %s)", other_point(row->cell)));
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

	if (series_on(cell, BASE, "untimed_reset"))
		strings_addf(&lines, "%s the untimed work between cycles",
			     is_split(cell) ? "the events include" : "this evidence includes");
	for_each_side(side) {
		if (!cell->records[side]->has_parts && cell->records[opposite(side)]->has_parts)
			strings_addf(&lines, "%s was not counted by function; measure it again",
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

	add_lines(out, NULL, cause_lines(cell, causes.in[COUNTERS]));
	add_lines(out, NULL, cause_lines(cell, causes.in[TIMES]));
	add_lines(out, "Lock waits:", cause_lines(cell, causes.in[LOCKS]));
	add_lines(out, "From the profile:", cause_lines(cell, causes.in[FUNCTIONS]));
	add_lines(out, NULL, cause_lines(cell, causes.in[PARTS]));
	add_lines(out, "Latency of one operation:", latency_lines(cell));
	add_lines(out, NULL, evidence_caveats(cell));
}

struct strings leading_causes(const struct cell *cell)
{
	const struct evidence_list top = cell ? top_causes(cell) : (struct evidence_list){ 0 };
	struct strings lines = cause_lines(cell, top);

	if (top.n > count_parts(top) && series_on(cell, BASE, "untimed_reset"))
		strings_add(&lines, "(with the untimed work between cycles)");
	return lines;
}

/* Between releases a change is often spread so wide that its largest part alone would mislead. */
struct strings causes_in_brief(const struct cell *cell)
{
	const struct evidence_list parts = changed_functions(cell);
	struct strings lines = { 0 };
	double rest = 1;

	if (!parts.n) {
		lines = leading_causes(cell);
		lines.n = MIN(lines.n, MAX_IN_BRIEF);
		return lines;
	}
	if (is_nearly_all(parts.at) && (parts.n == 1 || parts.at[1].score < NEARLY_ALL_BUT))
		return string_list(sole_part_in_words(parts.at));
	for (size_t i = 0; i < MIN(parts.n, MAX_FUNCTIONS_IN_BRIEF); i++) {
		rest -= parts.at[i].score;
		strings_add(&lines, part_in_words(&parts.at[i]));
	}
	if (fabs(rest) > NEARLY_ALL_BUT)
		strings_addf(&lines, "%s elsewhere",
			     signed_amount(parts.at, rest * whole_change(cell)));
	return string_list(format("%s: %s", whole_in_words(parts.at), join(lines, ", ")));
}

const char *cause_in_short(const struct cell *cell)
{
	const struct evidence_list parts = changed_functions(cell);
	const struct strings causes = parts.n ? (struct strings){ 0 } : leading_causes(cell);

	if (!parts.n)
		return causes.n ? causes.at[0] : "";
	return format("%s%s",
		      format_if(parts.at->score < MOST, "%.0f%% of it in ", 100 * parts.at->score),
		      function_name(parts.at));
}

const char *cause_for_scripts(const struct cell *cell)
{
	struct causes causes = find_causes(cell);

	push_all(&causes.in[PARTS], causes.in[COUNTERS]);
	return join(cause_lines(cell, causes.in[PARTS]), "; ");
}

const char *main_cause_name(const struct cell *cell)
{
	const struct evidence_list parts = is_split(cell) ? find_causes(cell).in[PARTS] :
							    (struct evidence_list){ 0 };

	return parts.n && parts.at->kind == METRIC_LINE ? parts.at->metric : NULL;
}
