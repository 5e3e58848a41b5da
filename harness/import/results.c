// SPDX-License-Identifier: GPL-2.0-only
/* Holds other tools' results until the end of the file, when the repeats are known. */
#include "harness/import/import.h"

#define PUT_COMMANDS "put its command above each, as in '$ ./test -t 4'"

DEFINE_LIST(repeats, const struct tool_result *);

struct tool_result *add_result(struct import *in, const char *tool)
{
	struct tool_result *result = xalloc(sizeof(*result));
	const struct context *context = &in->context;

	check_quoting(in);
	*result = (struct tool_result){
		.data = in->data,
		.tool = tool,
		.key = { tool, "", "", "", "", "", 0, 0 },
		.command = context->command,
		.line = in->line,
		.passage = context->passages.n,
		.command_passage = context->command_passage,
		.own_command = context->command && context->command_passage == context->passages.n,
	};
	return *push(&in->results) = result;
}

struct tool_result *add_time(struct import *in, struct reading elapsed)
{
	struct tool_result *result = add_result(in, "time");
	struct context *context = &in->context;

	result->limit = context->limit;
	context->limit = 0;
	if (context->timed.n)
		name_command(result, context->timed.at[context->times_seen++ % context->timed.n]);
	else
		result->typed = context->typed;
	if (context->death)
		fail_result(
			result,
			format("the run ended with '%s' in line %ld; remove that line if it was meant to",
			       context->death, context->death_line));
	else if (!elapsed.value)
		reject_at(in->path, in->line,
			  "a time of 0 is no measurement; remove it, or time something longer");
	context->death = NULL;
	add_reading(result, "time", elapsed, "s");
	return result;
}

void name_command(struct tool_result *result, const char *command)
{
	if (result->named && strchr(command, '$')) /* zsh prints a loop's variable, not its value */
		return;
	result->command = join(split(command, " \t"), " ");
	result->own_command = result->named = true;
}

/* People who paste several runs often keep only the first one's heading. */
void keep_command(struct tool_result *result, const struct tool_result *earlier)
{
	if (!earlier || result->named || earlier->command_passage != result->command_passage)
		return;
	result->command = earlier->command;
	result->watched = earlier->watched;
	result->own_command = false;
}

void add_reading(struct tool_result *result, const char *metric, struct reading reading,
		 const char *unit)
{
	/* Of memory that is logged as a program runs, the peak counts. */
	if (starts_with(metric, FIGURE_PREFIX) && is_size(unit)) {
		for_each(earlier, &result->metrics) {
			if (same(earlier->name, metric)) {
				earlier->value = fmax(earlier->value, reading.value);
				return;
			}
		}
	}
	*push(&result->metrics) = (struct metric){ metric, unit, reading.value, reading.step };
}

void fail_result(struct tool_result *result, const char *why)
{
	result->status = TRIAL_FAILED;
	result->failure = printable(why);
}

long option_in(const char *command, const char *option)
{
	const char *value = text_after(command, format(" %s", option)) ?: "";
	char *end;
	const long number = strtol(value + strspn(value, " ="), &end, 10);

	return number > 0 && number <= MAX_TASKS && strchr(" ;", *end) ? number : 0;
}

/*
 * Results with one name may still be different runs whose commands were not pasted.  Unless
 * each has its command above it, their values must be close enough for repeats.
 */
static void check_repeats(struct import *in, const struct repeats *repeats)
{
	struct values headlines = { 0 }; /* each value's "boot" is its line's number */
	bool each_has_command = true;

	for (size_t i = 1; i < repeats->n; i++) {
		const struct tool_result *a = repeats->at[i - 1], *b = repeats->at[i];

		each_has_command &= a->own_command && b->own_command &&
				    (b->named || a->passage != b->passage);
		if (tasks_differ(a->task_bounds, b->task_bounds))
			reject_at(
				in->path, b->line,
				"this run has another number of tasks than that of line %ld; " PUT_COMMANDS,
				a->line);
	}
	if (each_has_command)
		return;
	for_each(result, repeats)
		*push(&headlines) = (struct value){ (*result)->metrics.at[0].value,
						    .boot = (*result)->line };

	const struct spread spread = spread_of(headlines);
	const double ratio = spread.high.value / spread.low.value;
	const size_t first = MIN(spread.low.boot, spread.high.boot),
		     last = MAX(spread.low.boot, spread.high.boot);

	if (spread.agreement == UNLIKE)
		reject_at(
			in->path, (long)last,
			"this result and that of line %zu differ %.1f-fold, and nothing says whether they are repeats or different runs; " PUT_COMMANDS,
			first, ratio);
	if (spread.agreement == MOST_ALIKE)
		import_note(
			in,
			"the results of lines %zu and %zu differ %.1f-fold, but are taken as repeats",
			first, last, ratio);
}

void store_results(struct import *in)
{
	const struct strings names = name_results(in);
	LIST(struct repeats) points = { 0 };
	const struct tool_result *failed = NULL;
	struct map keys = { 0 };

	for (size_t i = 0; i < in->results.n; i++) {
		struct tool_result *result = in->results.at[i];
		struct dataset *data = result->data;

		if (!result->metrics.n && !result->failure)
			continue;
		result->key.params = names.at[i];

		const size_t index = add_record(data, &result->key);
		struct record *record = &data->records.at[index];

		record->tool = result->tool;
		if (result->failure) {
			add_failure(record, result->status, result->failure);
			failed = result;
			continue;
		}
		if (!record->passed++)
			record->task_bounds = result->task_bounds;
		for_each(metric, &result->metrics)
			add_value(data, index, add_boot(data, in->boot), *metric);

		struct repeats *repeats = item_for(
			&points, map_intern(&keys, format("%s %zu", data->kernel ?: "", index)));

		if (!repeats->n && tasks_differ(record->task_bounds, result->task_bounds))
			reject_at(
				in->path, result->line,
				"this run has another number of tasks than that in the folder's earlier files; " PUT_COMMANDS);
		*push(repeats) = result;
	}
	for_each(repeats, &points)
		check_repeats(in, repeats);
	if (failed && !points.n)
		import_note(in, "%s", failed->failure);
}
