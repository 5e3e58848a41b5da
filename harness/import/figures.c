// SPDX-License-Identifier: GPL-2.0-only
/* Figures in the text between results, held until it is known which result each belongs to. */
#include "harness/import/import.h"

#define MAX_NAMES 1000	  /* in one file.  A log may be full of them, but not of perf's counters. */
#define MAX_NAMESAKES 256 /* under one result.  Of a log with more, only the mean is kept. */

/* Of each name. */
struct named_figure {
	const char *unit;
	size_t latest; /* of the sums */
	bool follows;  /* it is printed after its result, as it was the first time */
};

/* Of one name, between two results and under one command. */
struct figure_sum {
	size_t name, results_before, command_passage, count;
	struct reading total;
	LIST(struct reading) first; /* up to MAX_NAMESAKES */
};

/* The figures of one name in one result. */
struct namesakes {
	size_t count, numbered;
};

static bool is_under(const struct import *in, size_t result, size_t command_passage)
{
	return result < in->results.n && in->results.at[result]->command_passage == command_passage;
}

static void add_to_sum(struct import *in, const struct metric *figure, bool may_follow)
{
	struct figures *figures = &in->figures;
	const size_t passage = in->context.command_passage, results = in->results.n;

	if (may_follow && figures->names.keys.n >= MAX_NAMES &&
	    map_find(&figures->names, figure->name) < 0) {
		figures->too_many = true;
		return;
	}

	const size_t index = map_intern(&figures->names, figure->name);
	struct named_figure *named = item_for(&figures->named, index);

	if (!named->unit)
		*named = (struct named_figure){ xstrdup(figure->unit), figures->sums.n,
						may_follow && is_under(in, results - 1, passage) };
	else if (figures->sums.at[named->latest].results_before != results ||
		 figures->sums.at[named->latest].command_passage != passage)
		named->latest = figures->sums.n;

	struct figure_sum *sum = item_for(&figures->sums, named->latest);

	*sum = (struct figure_sum){ index,
				    results,
				    passage,
				    sum->count + 1,
				    { sum->total.value + figure->value, figure->step },
				    sum->first };
	if (sum->count <= MAX_NAMESAKES)
		*push(&sum->first) = (struct reading){ figure->value, figure->step };
}

void collect_counter(struct import *in, struct metric counter)
{
	add_to_sum(in, &counter, false);
}

void collect_figures(struct import *in, const char *line)
{
	/* A command's numbers are settings. */
	if (!strpbrk(line, "0123456789") || (command_after_prompt(line) && !is_remark(line)))
		return;
	for_each_in(figure, in_pool(scratch_of(&in->context), figures_in(line)))
		add_to_sum(in, figure, true);
}

/* A command that gave no result, such as `cat /proc/vmstat`, is about the result above it. */
static size_t owner_of(const struct import *in, const struct figure_sum *sum)
{
	const size_t next = sum->results_before;
	const bool follows = in->figures.named.at[sum->name].follows &&
			     is_under(in, next - 1, sum->command_passage);

	return !next || (!follows && is_under(in, next, sum->command_passage)) ? next : next - 1;
}

/* A table's rows are not held, so the text around it can only be pointed out. */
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
static void number_namesakes(struct result *result, struct pool *scratch)
{
	LIST(struct namesakes) all = { 0 };
	const size_t count = result->metrics.n;
	struct map names = { 0 };

	with_pool(scratch)
		for_each(metric, &result->metrics)
			item_for(&all, map_intern(&names, metric->name))->count++;
	for (size_t i = 0; i < count; i++) {
		struct metric metric = result->metrics.at[i];
		struct namesakes *own = item_for(&all, map_intern(&names, metric.name));

		if (starts_with(metric.name, UNJUDGED_PREFIX) && own->count > 1 &&
		    own->numbered < MAX_NAMESAKES) {
			metric.name = format("%s #%zu", metric.name, ++own->numbered);
			*push(&result->metrics) = metric;
		}
	}
}

void give_figures_to_results(struct import *in)
{
	const struct figures *figures = &in->figures;
	LIST(struct result *) holders = { 0 };

	if (figures->too_many)
		add_note(
			in->data,
			"it prints over %d different figures, and the later ones were not looked at",
			MAX_NAMES);
	/* Of a run of several workers, only the first keeps a value. */
	for_each(result, &in->results) {
		struct result *holder = (*result)->metrics.n || (*result)->failure || !holders.n ?
						*result :
						holders.at[holders.n - 1];

		*push(&holders) = holder;
	}
	if (!holders.n) {
		note_figures(in);
		return;
	}
	for_each(sum, &figures->sums) {
		struct result *result = holders.at[owner_of(in, sum)];
		const char *name = figures->names.keys.at[sum->name],
			   *unit = figures->named.at[sum->name].unit;
		const struct reading mean = { sum->total.value / sum->count, sum->total.step };

		if (!result->metrics.n)
			continue;
		if (sum->count > MAX_NAMESAKES)
			add_reading(result, name, mean, unit);
		else
			for_each(each, &sum->first)
				add_reading(result, name, *each, unit);
	}
	for_each(result, &in->results)
		number_namesakes(*result, scratch_of(&in->context));
}
