// SPDX-License-Identifier: GPL-2.0-only
/*
 * vm-scalability's usemem.  Each worker prints "BYTES bytes / N usecs = N KB/s", and
 * later "N usecs to free memory".  A run's values are the means of its workers.
 */
#include "harness/import/import.h"

#define FREED " usecs to free memory"

/* The lines under one command.  Each worker has a result of its own until the runs are known. */
struct lines {
	LIST(struct tool_result *) workers;
	LIST(struct reading) freed; /* in microseconds */
	size_t per_run;	  /* workers in each run seen so far; SIZE_MAX if the runs differed */
	size_t run_start; /* the first worker of the run in hand */
};

/*
 * If each rate is followed by its time to free, these may be several runs of one worker, or
 * one run whose workers ended in turn.  They are several if their sizes differ or a loop ran
 * them.
 */
static bool are_separate_runs(const struct lines *lines)
{
	const struct tool_result *first = lines->workers.at[0];

	for_each(worker, &lines->workers)
		if ((*worker)->key.size != first->key.size)
			return true;
	return text_after(first->command, "for ");
}

/* The times to free come in the order of the runs, as the rates do. */
static void add_time_to_free(const struct lines *lines, size_t first, size_t per_run)
{
	const size_t end = MIN(first + per_run, lines->freed.n);
	struct reading mean = { 0, 1 };

	for (size_t i = first; i < end; i++)
		mean.value += lines->freed.at[i].value / (end - first);
	if (mean.value)
		add_reading(lines->workers.at[first], FIGURE_PREFIX "time_to_free", mean, "us");
}

/* From usemem's -n if that fits the lines, or else from their order. */
static size_t workers_per_run(const struct lines *lines)
{
	const size_t count = lines->workers.n;
	const size_t asked = option_in(lines->workers.at[0]->command, "-n");

	if (asked && count % asked == 0)
		return asked;
	if (lines->per_run == 1)
		return are_separate_runs(lines) ? 1 : count;
	return lines->per_run && count % lines->per_run == 0 ? lines->per_run : count;
}

/* The first worker's result becomes the run's, with the mean rate.  The others are emptied. */
static void merge_workers(struct tool_result **workers, size_t count)
{
	struct tool_result *run = workers[0];
	double *mean = &run->metrics.at->value;

	run->key.tasks = count;
	for (size_t i = 1; i < count; i++) {
		if (workers[i]->key.size != run->key.size)
			run->key.size = 0;
		*mean += (workers[i]->metrics.at->value - *mean) / (i + 1);
		workers[i]->metrics.n = 0;
	}
}

static void end_command(struct import *in, void *state)
{
	struct lines *lines = state;
	const size_t per_run = lines->workers.n ? workers_per_run(lines) : 0;

	for (size_t first = 0; first < lines->workers.n; first += per_run) {
		merge_workers(lines->workers.at + first, per_run);
		add_time_to_free(lines, first, per_run);
	}
	*lines = (struct lines){ 0 };
}

static void note_freed(struct lines *lines, const char *line)
{
	const size_t in_this_run = lines->workers.n - lines->run_start;

	/* A log's timestamp may stand before the number. */
	const char *number = line + strlen(line) - strlen(FREED);

	while (number > line && isdigit((unsigned char)number[-1]))
		number--;
	scan_decimal(number, push(&lines->freed));
	if (lines->freed.n != lines->workers.n)
		return;
	lines->per_run = !lines->per_run || lines->per_run == in_this_run ? in_this_run : SIZE_MAX;
	lines->run_start = lines->workers.n;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *result = strrchr(line, '=');
	struct lines *lines = state;
	struct reading rate, bytes;

	if (ends_with(line, FREED)) {
		note_freed(lines, line);
		if (lines->freed.n > lines->workers.n)
			collect_figures(in, line);
		return true;
	}
	if (!result || !ends_with(line, "KB/s"))
		return false;
	if (strchr(result, ',') || !number_between(result, "=", "KB/s", &rate) || !rate.value)
		bad_line(in, line, "vm-scalability's = N KB/s");
	if (in->context.open)
		end_command(in, lines);

	struct tool_result *worker = *push(&lines->workers) = add_result(in, "vm-scalability");

	if (number_between(line, "", "bytes", &bytes) && bytes.value < MAX_SIZE)
		worker->key.size = (size_t)bytes.value;
	add_reading(worker, "rate", rate, "KB/s");
	return true;
}

static const struct import_format vm_scalability = { .tool = "vm-scalability",
						     .state_size = sizeof(struct lines),
						     .read_line = take_line,
						     .finish = end_command };
REGISTER(import_formats, 40, vm_scalability);
