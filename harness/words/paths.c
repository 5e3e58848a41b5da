// SPDX-License-Identifier: GPL-2.0-only
/*
 * A culprit in words: its share and why it grew, its call path, and its source lines.  Other
 * functions may have made up for a part of its change.  No amount above the whole is printed.
 */
#include "harness/words/causes.h"

#define ALL_BUT 0.03 /* of a change, for a part to count as all of it */
#define NEARLY_ALL_BUT 0.1
#define MAX_PARTS 3
#define MAX_HELPERS 4
#define MAX_FRAMES 5

const char *frame_name(const char *name)
{
	return same(name, "[user]") ? "user space" : name;
}

static bool fits_whole(double part, double whole)
{
	return part / whole < 1 + 1e-6;
}

const char *share_in_words(double share)
{
	if (share > 1 - NEARLY_ALL_BUT)
		return share > 1 - ALL_BUT ? "all" : "nearly all";
	return format("%.0f%%", 100 * share);
}

static const char *calls_in_words(const struct evidence *row, const struct part *part)
{
	return format_if(part->calls[BASE] || part->calls[OTHER], ": %s -> %s times per %s",
			 figure(part->calls[BASE]), figure(part->calls[OTHER]),
			 operation_name(row->cell));
}

static const char *own_cost_in_words(const struct evidence *row)
{
	const struct part *own = &row->culprit->own;
	const char *got = own->net > 0 ? row->cell->quantity->longer : row->cell->quantity->shorter;

	if (!own->calls[BASE] || !own->calls[OTHER])
		return "";
	return format("%s: %s -> %s a call", got ? format(", which %s", got) : " itself",
		      amount_of(row, own->values[BASE] / own->calls[BASE]),
		      amount_of(row, own->values[OTHER] / own->calls[OTHER]));
}

static const char *new_call_in_words(const struct evidence *row)
{
	const struct part *function = &row->culprit->function;
	const struct tree_node *caller = row->culprit->caller, *callee = function->largest;

	if (!caller->depth)
		return format(", which %s runs", function->net > 0 ? "now" : "no longer");
	while (callee->caller != caller)
		callee = callee->caller;
	return format(", which %s %s calls%s", caller->name,
		      function->net > 0 ? "now" : "no longer",
		      format_if(callee != function->largest, " through %s", callee->name));
}

static const char *helpers_in_words(const struct culprit *c)
{
	const struct tree_node *first = c->within.at->largest;
	const bool is_one = c->within.n == 1, grew = c->whole > 0;
	struct strings names = { 0 };

	for_each(helper, &c->within)
		strings_add(&names, helper->name);

	const char *list = first_few(names, MAX_HELPERS, ", ");

	if (is_one && first->moved_with && first->moved_with != c->function.name)
		return format(", where %s takes the place of %s",
			      grew ? first->name : first->moved_with,
			      grew ? first->moved_with : first->name);
	if (!c->were_inlined)
		return format(", which %s calls %s", grew ? "now" : "no longer", list);
	if (is_one)
		return format(", where %s is %s inlined", list, grew ? "no longer" : "now");
	return format(", where %zu helpers are %s inlined: %s", names.n, grew ? "no longer" : "now",
		      list);
}

static const char *place_of_part(const struct part *part)
{
	return format("%s %s", part->scope == OWN || !part->largest->callees.n ? "in" : "under",
		      frame_name(part->name));
}

/* "+60 in copy_pte, +20 in alloc_pte".  Together they stay within `room`. */
static const char *parts_in_words(const struct evidence *row, struct parts parts, double room)
{
	struct strings items = { 0 };
	double sum = 0;

	for_each(part, &parts) {
		sum += part->net;
		if (items.n == MAX_PARTS || !fits_whole(sum, room) ||
		    (items.n && part->net / row->culprit->whole < MIN_CULPRIT_SHARE))
			break;
		strings_addf(&items, "%s %s", signed_amount(row, part->net), place_of_part(part));
	}
	if (!items.n && parts.n)
		return format("mostly %s", place_of_part(parts.at));
	return join(items, ", ");
}

/* A profile, or a count of shared writes, lacks the calls that add nothing to it. */
static enum reason known_reason(const struct evidence *row)
{
	const struct culprit *c = row->culprit;

	if (counts_every_call(row->cell))
		return c->reason;
	if (c->reason == HELPERS || (c->reason == CALLS_MORE && !is_on_both(c->within.at->largest)))
		return SPREAD;
	return c->reason == NEW_CALL ? OWN_COST : c->reason;
}

static const char *reason_in_words(const struct evidence *row)
{
	const struct culprit *c = row->culprit;
	const char *often = c->whole > 0 ? "more" : "less";

	switch (known_reason(row)) {
	case OWN_COST:
		return own_cost_in_words(row);
	case NEW_CALL:
		return new_call_in_words(row);
	case RUNS_MORE:
		return format(", which runs %s often%s", often, calls_in_words(row, &c->function));
	case CALLS_MORE:
		return format(", which calls %s %s often%s", c->within.at->name, often,
			      calls_in_words(row, c->within.at));
	case HELPERS:
		return helpers_in_words(c);
	default:
		return format_if(c->within.n, ": %s", parts_in_words(row, c->within, c->whole));
	}
}

/* "In" a function is its own cost.  "Under" it is that of its callees too. */
static bool is_in_itself(const struct culprit *c)
{
	return c->reason == OWN_COST || c->reason == NEW_CALL;
}

static double share_of(const struct culprit *c)
{
	return (is_in_itself(c) ? c->own.net : c->function.net) / c->whole;
}

const char *culprit_in_short(const struct culprit *c)
{
	if (!c->function.largest->depth)
		return "on many paths";
	return format("%s %s %s", share_in_words(share_of(c)), is_in_itself(c) ? "in" : "under",
		      frame_name(c->function.name));
}

const char *culprit_in_words(const struct evidence *row)
{
	const struct culprit *c = row->culprit;

	return format("%s %s per %s, %s%s%s", signed_amount(row, c->whole),
		      quantity_in(row->unit)->noun ?: "of CPU time", operation_name(row->cell),
		      culprit_in_short(c), reason_in_words(row),
		      share_of(c) > 1 + NEARLY_ALL_BUT ? "; other changes offset a part of it" :
							 "");
}

const char *path_of(const struct tree_node *node, size_t frames, const char *separator)
{
	if (node->depth <= 1)
		return node->name;
	return format("%s%s%s", frames > 1 ? path_of(node->caller, frames - 1, separator) : "...",
		      separator, node->name);
}

static const char *path_in_words(const struct culprit *c)
{
	const struct tree_node *node = c->function.largest;
	const double share = change_of(node) / c->function.net;

	return format_if(node->depth > 1, "path%s: %s",
			 format_if(share < 1 - NEARLY_ALL_BUT, " of %.0f%% of that", 100 * share),
			 path_of(node, MAX_FRAMES, " > "));
}

static const char *place_of(const struct cell *cell, const struct tree_node *line, bool with_kernel)
{
	return format("%s:%s in %s%s", source_of(cell, line).file,
		      text_after(line->name, ":") ?: "", function_of_line(line),
		      format_if(with_kernel, " (kernel %s)", title_of_side(cell, BASE)));
}

/* Numbers are the other kernel's, unless only the base has the line. */
const char *source_line_name(const struct cell *cell, const struct tree_node *line)
{
	const struct tree_node *outermost = outermost_of(line);

	return format("%s%s", place_of(cell, line, !line->is_on[OTHER]),
		      format_if(outermost != line, ", inlined at %s",
				place_of(cell, outermost, !outermost->is_on[OTHER])));
}

/* A line is counted on all paths together, also on those that are not the culprit's. */
static void add_source_lines(struct strings *lines, const struct evidence *row)
{
	const struct culprit *c = row->culprit;
	double sum = 0;

	for (size_t i = 0; i < MIN(c->lines.n, MAX_PARTS); i++) {
		const struct part *line = &c->lines.at[i];
		const char *text = source_of(row->cell, line->largest).text;
		const char *function = function_of_line(outermost_of(line->largest));
		const bool is_shared = has_part(c->within, function) &&
				       has_part(c->elsewhere, function);

		sum += line->net;
		if (i && !fits_whole(sum, c->whole))
			return;
		strings_addf(lines, "%s at %s%s%s",
			     fits_whole(sum, c->whole) ? signed_amount(row, line->net) : "all",
			     source_line_name(row->cell, line->largest),
			     is_shared ? ", on all paths" : "", format_if(*text, ": `%s`", text));
	}
}

struct strings culprit_lines(const struct evidence *row)
{
	const struct culprit *c = row->culprit;
	const double rest = c->whole - c->accounted;
	struct strings lines = string_list(culprit_in_words(row));

	if (*path_in_words(c))
		strings_add(&lines, path_in_words(c));
	add_source_lines(&lines, row);
	if (rest / c->whole > NEARLY_ALL_BUT && c->elsewhere.n &&
	    c->elsewhere.at->net / c->whole > MIN_CULPRIT_SHARE)
		strings_addf(&lines, "the rest: %s",
			     parts_in_words(row, c->elsewhere,
					    fits_whole(rest, c->whole) ? rest : c->whole));
	return lines;
}

const char *how_to_get_lines(const struct cell *cell)
{
	struct strings options = { 0 };

	for_each_side(side) {
		if (!cell->records[side]->trees[BY_PATH].n || cell->quantity->is_memory)
			return "";
		if (!has_source_lines(cell, side))
			strings_addf(&options, "--debug %s=FILE", label_of(cell, side));
	}
	return format_if(options.n,
			 "For source lines, run ab with %s: a vmlinux, or a -dbg package.",
			 join(options, " "));
}
