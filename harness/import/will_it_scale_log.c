// SPDX-License-Identifier: GPL-2.0-only
/* What a will-it-scale test prints: each second after "measurement" is a trial. */
#include "harness/import/import.h"

struct run {
	const char *testcase;
	LIST(double) totals;
	bool measuring, worker_died;
};

static void end_run(struct import *in, void *state)
{
	struct run *run = state;

	if (run->totals.n && !run->measuring)
		import_note(in, "no measurement phase, so its warm-up seconds are used");
	for_each(total, &run->totals)
		import_value(in, run->testcase ?: "will-it-scale", "", 0,
			     (struct metric){ "rate", "op/s", *total });
	*run = (struct run){ 0 };
}

static void read_second(struct import *in, struct run *run, const char *line)
{
	double min, total;

	if (!number_between(line, "min:", " max:", &min) ||
	    !number_between(line, " total:", "", &total) || total < min)
		bad_line(in, line, "will-it-scale's min:N max:N total:N");
	if (!min && !run->worker_died) {
		/* It stopped during the second before, so that one is short too. */
		run->totals.n -= run->totals.n > 0;
		run->worker_died = true;
		import_note(
			in,
			"a worker stopped before line %ld (min:0); the run is left out from there",
			in->line);
	}
	if (!run->worker_died)
		*push(&run->totals) = total;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	struct run *run = state;

	if (starts_with(line, "testcase:")) {
		end_run(in, run);
		run->testcase = same(line, "testcase:") ? NULL :
							  xstrdup(line + strlen("testcase:"));
	} else if (same(line, "measurement")) {
		run->totals.n = 0;
		run->measuring = true;
	} else if (starts_with(line, "min:")) {
		read_second(in, run, line);
	} else {
		return false;
	}
	return true;
}

static const struct import_format will_it_scale_log = { .tool = "will-it-scale",
							.state_size = sizeof(struct run),
							.read_line = take_line,
							.finish = end_run };
REGISTER(import_formats, 30, will_it_scale_log);
