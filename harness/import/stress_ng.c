// SPDX-License-Identifier: GPL-2.0-only
/* stress-ng's table of metrics: each stressor's bogo operations per second of real time. */
#include "harness/import/import.h"

enum { STRESSOR, BOGO_OPS, REAL, USER, SYSTEM, RATE, RATE_PER_CPU_TIME, NR_COLUMNS };

struct log {
	struct strings hogs; /* "2", "mmap", "2", "brk" */
	size_t first;	     /* result of this run */
	bool in_table;	     /* whose rows may have lost their prefix */
};

static bool take_row(struct import *in, const struct log *log, const char *text)
{
	const struct strings words = split(text, " \t");
	struct reading numbers[NR_COLUMNS];

	for (size_t i = BOGO_OPS; i < NR_COLUMNS; i++)
		if (i >= words.n || !number_between(words.at[i], "", "", &numbers[i]))
			return false;

	struct result *result = add_result(in, "stress-ng");
	const int hog = strings_find(log->hogs, words.at[STRESSOR]);

	result->key.workload = format("stress-ng %s", words.at[STRESSOR]);
	result->key.tasks = hog > 0 ? MIN(strtoul(log->hogs.at[hog - 1], NULL, 10), MAX_TASKS) : 0;
	add_reading(result, "rate", numbers[RATE], "bogo-op/s");
	if (!numbers[RATE].value)
		fail_result(result, "it completed no bogo operation");
	return true;
}

/* "failed: 4: mmap (4)" names them.  Older versions only say that the run was unsuccessful. */
static void fail_stressors(struct import *in, struct log *log, const char *text)
{
	for (size_t i = log->first; i < in->results.n; i++) {
		const char *name = strrchr(in->results.at[i]->key.workload, ' ') ?: "";

		if (!starts_with(text, "failed: ") || strstr(text, format("%s (", name)))
			fail_result(in->results.at[i], text);
	}
	log->first = in->results.n;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *own =
		text_after(text_after(line, "stress-ng: ") ?: text_after(line, "stress-ng["), "] ");
	const char *text = own ?: line, *hogs = text_after(text, "dispatching hogs:");
	const bool header = starts_with(text, "stressor") && strstr(text, "bogo ops");
	const bool failed = (starts_with(text, "failed: ") && strchr(text, '(')) ||
			    starts_with(text, "unsuccessful run completed");
	struct log *log = state;

	if (hogs)
		log->hogs = split(hogs, " ,");
	if (hogs || header)
		log->first = in->results.n;
	if (failed && (own || log->hogs.n))
		fail_stressors(in, log, text);
	log->in_table = header || ((own || log->in_table) &&
				   (take_row(in, log, text) || starts_with(line, "(secs)")));
	return own || hogs || log->in_table;
}

static const struct import_format stress_ng = { .tool = "stress-ng --metrics",
						.state_size = sizeof(struct log),
						.read_line = take_line };
REGISTER(import_formats, 45, stress_ng);
