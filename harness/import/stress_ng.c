// SPDX-License-Identifier: GPL-2.0-only
/* stress-ng's table: each stressor's bogo operations per second of real time, and of CPU time. */
#include "harness/import/import.h"

enum { STRESSOR, BOGO_OPS, REAL, USER, SYSTEM, RATE, RATE_PER_CPU_TIME, NR_COLUMNS };
enum { MAX_RSS = NR_COLUMNS + 1 }; /* in newer versions */

#define MAX_STRESSORS 512 /* in one run */

struct log {
	struct strings hogs; /* each stressor after its count: "2", "mmap", "2", "brk" */
	size_t first;	     /* the index of this run's first result */
	bool in_table;	     /* its rows may have been pasted without "stress-ng: info: [PID]" */
};

static bool take_row(struct import *in, const struct log *log, const char *text)
{
	const struct strings words = split(text, " \t");
	struct reading numbers[NR_COLUMNS], rss;

	for (size_t i = BOGO_OPS; i < NR_COLUMNS; i++)
		if (i >= words.n || !number_between(words.at[i], "", "", &numbers[i]))
			return false;

	struct tool_result *result = add_result(in, "stress-ng");
	const int hog = strings_find(log->hogs, words.at[STRESSOR]);

	result->key.workload = format("stress-ng %s", words.at[STRESSOR]);
	result->key.tasks = hog > 0 ? MIN(strtoul(log->hogs.at[hog - 1], NULL, 10), MAX_TASKS) : 0;
	add_reading(result, "rate", numbers[RATE], "bogo-op/s");
	if (numbers[RATE_PER_CPU_TIME].value)
		add_reading(result, FIGURE_PREFIX "rate_per_cpu_second", numbers[RATE_PER_CPU_TIME],
			    "bogo-op/s");
	add_reading(result, "user_time", numbers[USER], "s");
	add_reading(result, "system_time", numbers[SYSTEM], "s");
	if (words.n > MAX_RSS && number_between(words.at[MAX_RSS], "", "", &rss))
		*push(&result->metrics) = printed_figure("RSS Max", rss, "kB");
	if (!numbers[RATE].value)
		fail_result(result, "it completed no bogo operation");
	return true;
}

/* "fault 1234.56 minor page faults per sec" belongs to that stressor; other lines to the run. */
static void take_figures(struct import *in, const struct log *log, const char *text)
{
	const char *stressor = text_before(text, " \t"),
		   *workload = format("stress-ng %s", stressor);

	for (size_t i = in->results.n; i > log->first && i + MAX_STRESSORS > in->results.n; i--) {
		if (same(in->results.at[i - 1]->key.workload, workload)) {
			push_all(&in->results.at[i - 1]->metrics,
				 figures_in(text_before(text + strlen(stressor), "(")));
			return;
		}
	}
	if (in->results.n > log->first && !contains_any(text, "run completed", "passed:", "failed:",
							"skipped:", "untrustworthy:"))
		collect_figures(in, text);
}

/* "setting to a 1 min, 30 secs run per stressor" */
static double announced_seconds(const char *text)
{
	const char *at = text_after(text, "setting to a ");
	struct reading seconds = { 0 };

	if (at && strstr(at, "run per stressor"))
		scan_duration(replace_all(at, ",", ""), &seconds);
	return seconds.value;
}

/* "failed: 4: mmap (4)" names them.  Older versions only say that the run was unsuccessful. */
static void fail_stressors(struct import *in, struct log *log, const char *text)
{
	for (size_t i = log->first; i < in->results.n; i++) {
		const char *name = strrchr(in->results.at[i]->key.workload, ' ') ?: "";

		if (!starts_with(text, "failed: ") || strstr(text, format("%s (", name)))
			fail_result(in->results.at[i],
				    format("stress-ng reports a failure in line %ld", in->line));
	}
	log->first = in->results.n;
}

static bool take_line(struct import *in, void *state, const char *line)
{
	/* The text after stress-ng's prefix; NULL if the line has none. */
	const char *message =
		text_after(text_after(line, "stress-ng: ") ?: text_after(line, "stress-ng["), "] ");
	const char *text = message ?: line, *hogs = text_after(text, "dispatching hogs:");
	const bool header = starts_with(text, "stressor") && strstr(text, "bogo ops");
	const bool failed = (starts_with(text, "failed: ") && strchr(text, '(')) ||
			    starts_with(text, "unsuccessful run completed");
	struct log *log = state;

	if (hogs)
		log->hogs = split(hogs, " ,");
	if (hogs || header)
		log->first = in->results.n;
	if (failed && (message || log->hogs.n))
		fail_stressors(in, log, text);
	log->in_table = header || ((message || log->in_table) &&
				   (take_row(in, log, text) || starts_with(line, "(secs)")));
	if (message && !log->in_table)
		take_figures(in, log, text + strspn(text, " "));
	if (message && announced_seconds(text))
		in->context.limit = announced_seconds(text);
	return message || hogs || log->in_table;
}

static const struct import_format stress_ng = { .tool = "stress-ng --metrics",
						.state_size = sizeof(struct log),
						.read_line = take_line };
REGISTER(import_formats, 45, stress_ng);
