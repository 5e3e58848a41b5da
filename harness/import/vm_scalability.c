// SPDX-License-Identifier: GPL-2.0-only
/*
 * vm-scalability's usemem.  Each worker prints "BYTES bytes / N usecs = N KB/s", and
 * later "N usecs to free memory".  A run's values are the means of its workers.
 */
#include "harness/import/import.h"

#define FREED " usecs to free memory"

/* The lines under one command.  Each is a result until it is known which make one run. */
struct lines {
	LIST(struct result *) workers;
	LIST(struct reading) freed; /* in microseconds */
	size_t per_run; /* so many workers came and then freed, each time; or SIZE_MAX */
	size_t run_start;
};

/* Workers that end one after another print what as many runs of one worker would. */
static bool are_lone_workers(const struct lines *lines)
{
	const struct result *first = lines->workers.at[0];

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

static void end_command(struct import *in, void *state)
{
	struct lines *lines = state;
	const size_t count = lines->workers.n;
	const size_t asked = count ? option_in(lines->workers.at[0]->command, "-n") : 0;
	const bool in_runs = lines->per_run == 1 ? are_lone_workers(lines) :
						   lines->per_run && count % lines->per_run == 0;
	const size_t seen = in_runs ? lines->per_run : count;
	const size_t per_run = asked && count % asked == 0 ? asked : seen;

	for (size_t i = 0; i < count; i++) {
		struct result *first = lines->workers.at[i - i % per_run],
			      *worker = lines->workers.at[i];

		first->key.tasks = per_run;
		first->key.size = worker->key.size == first->key.size ? worker->key.size : 0;
		first->metrics.at->value += (worker->metrics.at->value - first->metrics.at->value) /
					    (i % per_run + 1);
		worker->metrics.n = worker == first;
	}
	for (size_t first = 0; first < count; first += per_run)
		add_time_to_free(lines, first, per_run);
	*lines = (struct lines){ 0 };
}

static void note_freed(struct lines *lines, const char *line)
{
	const size_t came = lines->workers.n - lines->run_start;

	/* A log's timestamp may stand before the number. */
	const char *number = line + strlen(line) - strlen(FREED);

	while (number > line && isdigit((unsigned char)number[-1]))
		number--;
	scan_decimal(number, push(&lines->freed));
	if (lines->freed.n != lines->workers.n)
		return;
	lines->per_run = !lines->per_run || lines->per_run == came ? came : SIZE_MAX;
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

	struct result *worker = *push(&lines->workers) = add_result(in, "vm-scalability");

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
