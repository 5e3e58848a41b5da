// SPDX-License-Identifier: GPL-2.0-only
/* stress-ng's table of metrics: each stressor's bogo operations per second of real time. */
#include "harness/import/import.h"

enum { STRESSOR, BOGO_OPS, REAL, USER, SYSTEM, RATE, RATE_PER_CPU_TIME, NR_COLUMNS };

struct log {
	struct strings hogs; /* "2", "mmap", "2", "brk" */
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

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *text = text_after(text_after(line, "stress-ng: "), "] ");
	const bool header = starts_with(line, "stressor") && strstr(line, "bogo ops");
	struct log *log = state;

	if (text_after(text, "dispatching hogs:"))
		log->hogs = split(text_after(text, "dispatching hogs:"), " ,");
	log->in_table = header || ((text || log->in_table) && (take_row(in, log, text ?: line) ||
							       starts_with(line, "(secs)")));
	return text || log->in_table;
}

static const struct import_format stress_ng = { .tool = "stress-ng --metrics",
						.state_size = sizeof(struct log),
						.read_line = take_line };
REGISTER(import_formats, 45, stress_ng);
