// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names the results of one file.  Results with the same name are repeats.
 *
 * A result is named by its command.  Results of one command may still stand under different
 * text, such as "THP on" and "THP off".  The lines that are not above all of them are then
 * their heading, and part of their names.
 */
#include "harness/import/import.h"

#define MAX_HEADING 120

/* In how many of a group's passages a line occurs. */
struct line_count {
	size_t passages, last_passage;
};

/* The results of one command at one point. */
struct group {
	size_t passages, last_passage; /* how many stand above them, and the last one seen */
	struct map lines;
	LIST(struct line_count) counts;
	size_t loop_passage, turns;
	const char *heading; /* of the results under last_passage */
};

static struct strings lines_above(const struct import *in, const struct tool_result *result)
{
	return result->passage ? in->context.passages.at[result->passage - 1]->lines :
				 (struct strings){ 0 };
}

/* The first passage may start with a whole mail, so cut it to the length of the longest other. */
static void drop_preamble(const struct context *context)
{
	size_t longest = 0;

	for (size_t i = 1; i < context->passages.n; i++)
		longest = MAX(longest, context->passages.at[i]->lines.n);
	if (context->passages.n && context->passages.at[0]->lines.n > longest) {
		struct strings *lines = &context->passages.at[0]->lines;

		lines->at += lines->n - longest;
		lines->n = longest;
	}
}

static void count_lines(struct group *group, struct strings lines, size_t passage)
{
	if (group->passages && group->last_passage == passage)
		return;
	group->passages++;
	group->last_passage = passage;
	for_each(line, &lines) {
		struct line_count *count = item_for(&group->counts,
						    map_intern(&group->lines, *line));

		if (count->last_passage != passage)
			count->passages++;
		count->last_passage = passage;
	}
}

static struct strings lines_at_end(const struct import *in)
{
	const struct context *context = &in->context;

	return context->passages.n > in->results.at[in->results.n - 1]->passage ?
		       context->passages.at[context->passages.n - 1]->lines :
		       (struct strings){ 0 };
}

/*
 * Joins the lines that are not common to the whole group.  A line that follows every result
 * is common too: it is above all results but the first, and again at the end of the file.
 */
static const char *heading_from(const struct group *group, struct strings lines,
				struct strings at_end)
{
	struct buf text = { 0 };

	for_each(line, &lines) {
		const size_t above = group->counts.at[map_find(&group->lines, *line)].passages;
		const bool follows_each = above + 1 == group->passages &&
					  strings_find(at_end, *line) >= 0;

		if (above < group->passages && !follows_each)
			buf_item(&text, " ", *line);
	}
	if (text.len > MAX_HEADING)
		return format("%s %.6s", shortened(text.text, MAX_HEADING), hash_text(text.text));
	return text.text;
}

/* The turns of a loop that uses its variable are not repeats.  Returns 0 outside such a loop. */
static size_t turn_of_loop(const struct import *in, struct group *group,
			   const struct tool_result *result)
{
	if (result->passage && in->context.passages.at[result->passage - 1]->loops &&
	    group->loop_passage != result->passage) {
		group->loop_passage = result->passage;
		group->turns = 0;
	}
	return group->loop_passage ? ++group->turns : 0;
}

struct strings name_results(const struct import *in)
{
	LIST(struct group) groups = { 0 };
	LIST(size_t) group_of = { 0 };
	struct strings names = { 0 };
	struct map keys = { 0 };
	const char *heading = NULL;

	drop_preamble(&in->context);
	for_each(each, &in->results) {
		const struct tool_result *result = *each;
		const size_t index = map_intern(
			&keys, format("%s\n%s\n%u\n%zu\n%s", result->key.workload, result->key.mode,
				      result->key.tasks, result->key.size, result->command ?: ""));

		*push(&group_of) = index;
		count_lines(item_for(&groups, index), lines_above(in, result), result->passage);
	}
	for (size_t i = 0; i < group_of.n; i++) {
		const struct tool_result *result = in->results.at[i];
		struct group *group = &groups.at[group_of.at[i]];
		const size_t turn = turn_of_loop(in, group, result);
		struct buf name = { 0 };

		if (group->passages > 1 && group->last_passage != result->passage)
			group->heading = heading_from(group, lines_above(in, result),
						      lines_at_end(in));
		group->last_passage = result->passage;
		/* A heading holds until the next. */
		heading = group->heading ?: heading;
		if (result->command)
			buf_itemf(&name, ";", "command=%s", escape_item(result->command));
		if (turn)
			buf_itemf(&name, ";", "turn=%zu", turn);
		else if (heading)
			buf_itemf(&name, ";", "under=%s", escape_item(heading));
		strings_add(&names, buf_text(&name));
	}
	return names;
}
