// SPDX-License-Identifier: GPL-2.0-only
/*
 * vm-scalability's usemem.  Each worker prints "BYTES bytes / N usecs = N KB/s", and
 * later "N usecs to free memory".  A run's value is the mean of its workers.
 */
#include "harness/import/import.h"

/* The lines under one command.  Each is a result until it is known which make one run. */
struct lines {
	LIST(struct result *) workers;
	size_t freed;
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
	*lines = (struct lines){ 0 };
}

static void note_freed(struct lines *lines)
{
	const size_t came = lines->workers.n - lines->run_start;

	if (++lines->freed != lines->workers.n)
		return;
	lines->per_run = !lines->per_run || lines->per_run == came ? came : SIZE_MAX;
	lines->run_start = lines->workers.n;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *result = strrchr(line, '=');
	struct lines *lines = state;
	struct reading rate, bytes;

	if (ends_with(line, " usecs to free memory")) {
		note_freed(lines);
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
