// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the figures in the text between results.  A program may print them before its
 * result or after it, so they are given to their results only when the whole file has been
 * read.
 */
#include "harness/import/import.h"

#define MAX_NAMES 1000 /* in one file's text; perf's counters are kept beyond that */
#define MAX_VALUES 256 /* of one name in one result; of more, only the mean is kept */

/* What is known of a name across the whole file. */
struct named_figure {
	const char *unit;
	size_t latest_sum;
	bool follows_result; /* as it did the first time that it was printed */
};

/* The values of one name between two results, and under one command. */
struct figure_sum {
	size_t name, results_before, command_passage, count;
	struct reading total;
	LIST(struct reading) values; /* the first MAX_VALUES */
};

/* How often one name occurs in one result. */
struct occurrences {
	size_t count, numbered;
};

static bool is_under_command(const struct import *in, size_t result, size_t command_passage)
{
	return result < in->results.n && in->results.at[result]->command_passage == command_passage;
}

static void add_to_sum(struct import *in, const struct metric *figure, bool may_follow_result)
{
	struct figures *figures = &in->figures;
	const size_t passage = in->context.command_passage, results = in->results.n;
	const size_t index = map_intern(&figures->names, figure->name);
	struct named_figure *named = item_for(&figures->named, index);

	if (!named->unit) {
		named->unit = xstrdup(figure->unit);
		named->latest_sum = figures->sums.n;
		named->follows_result = may_follow_result &&
					is_under_command(in, results - 1, passage);
	} else if (figures->sums.at[named->latest_sum].results_before != results ||
		   figures->sums.at[named->latest_sum].command_passage != passage) {
		named->latest_sum = figures->sums.n;
	}

	struct figure_sum *sum = item_for(&figures->sums, named->latest_sum);

	sum->name = index;
	sum->results_before = results;
	sum->command_passage = passage;
	sum->total = (struct reading){ sum->total.value + figure->value, figure->step };
	if (++sum->count <= MAX_VALUES)
		*push(&sum->values) = (struct reading){ figure->value, figure->step };
}

void collect_counter(struct import *in, struct metric counter)
{
	add_to_sum(in, &counter, false);
}

void collect_figures(struct import *in, const char *line)
{
	const struct map *names = &in->figures.names;

	/* A command's numbers are settings. */
	if (!strpbrk(line, "0123456789") || (command_after_prompt(line) && !is_remark(line)))
		return;
	for_each_in(figure, in_pool(scratch_of(&in->context), figures_in(line))) {
		if (names->keys.n < MAX_NAMES || map_find(names, figure->name) >= 0)
			add_to_sum(in, figure, true);
		else
			in->figures.too_many = true;
	}
}

/*
 * Returns the index of the result that the figures belong to: the one above them, or the
 * next.  The output of a command with no result, such as `cat /proc/vmstat`, belongs to the
 * one above.
 */
static size_t owner_of(const struct import *in, const struct figure_sum *sum)
{
	const size_t next = sum->results_before, above = next - 1;

	if (!sum->results_before)
		return next;
	if (in->figures.named.at[sum->name].follows_result &&
	    is_under_command(in, above, sum->command_passage))
		return above;
	return is_under_command(in, next, sum->command_passage) ? next : above;
}

/* A table's rows are stored as they are read, so figures around it can only be named in a note. */
static void note_figures(struct import *in)
{
	struct buf names = { 0 };

	for (size_t i = 0; i < in->figures.named.n; i++)
		if (*in->figures.named.at[i].unit)
			buf_item(&names, ", ", figure_name(in->figures.names.keys.at[i]));
	if (names.len)
		add_note(in->data, "figures outside the table are not judged: %s",
			 shortened(names.text, 160));
}

/* A mean would hide a small figure beside a large one, so each is also kept as "METRIC #2". */
static void number_repeated_names(struct tool_result *result, struct pool *scratch)
{
	LIST(struct occurrences) all = { 0 };
	const size_t count = result->metrics.n;
	struct map names = { 0 };

	with_pool(scratch)
		for_each(metric, &result->metrics)
			item_for(&all, map_intern(&names, metric->name))->count++;
	for (size_t i = 0; i < count; i++) {
		struct metric metric = result->metrics.at[i];
		struct occurrences *own = item_for(&all, map_intern(&names, metric.name));

		if (starts_with(metric.name, UNJUDGED_PREFIX) && own->count > 1 &&
		    own->numbered < MAX_VALUES) {
			metric.name = format("%s #%zu", metric.name, ++own->numbered);
			*push(&result->metrics) = metric;
		}
	}
}

void give_figures_to_results(struct import *in)
{
	const struct figures *figures = &in->figures;
	LIST(struct tool_result *) holders = { 0 };

	if (figures->too_many)
		add_note(
			in->data,
			"it prints over %d different figures, and the later ones were not looked at",
			MAX_NAMES);
	/* A run of several workers is kept in the first one's result, which gets the figures. */
	for_each(result, &in->results) {
		struct tool_result *holder = (*result)->metrics.n || (*result)->failure ||
							     !holders.n ?
						     *result :
						     holders.at[holders.n - 1];

		*push(&holders) = holder;
	}
	if (!holders.n) {
		note_figures(in);
		return;
	}
	for_each(sum, &figures->sums) {
		struct tool_result *result = holders.at[owner_of(in, sum)];
		const char *name = figures->names.keys.at[sum->name],
			   *unit = figures->named.at[sum->name].unit;
		const struct reading mean = { sum->total.value / sum->count, sum->total.step };

		if (!result->metrics.n)
			continue;
		if (sum->count > MAX_VALUES)
			add_reading(result, name, mean, unit);
		else
			for_each(each, &sum->values)
				add_reading(result, name, *each, unit);
	}
	for_each(result, &in->results)
		number_repeated_names(*result, scratch_of(&in->context));
}
