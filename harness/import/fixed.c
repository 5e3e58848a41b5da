// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the times that a command set for itself: `sleep 20`, `timeout 30 ./t`, `fio
 * --runtime=60`.  Such a time is the same on every kernel, so it must not be judged.  But a
 * run may end before its limit, so the command's number counts only if the run took about
 * that long.
 */
#include "harness/import/import.h"

/* The time taken, as a multiple of the time set.  A program also has to start and to clean up. */
#define MIN_RATIO 0.99
#define MAX_RATIO 1.2
#define MAX_RATIO_IF_UNSURE 1.01 /* for a number that may not be a time at all */

/* `sleep` overshoots by less than this many seconds. */
#define MAX_SLEEP_ERROR 0.02

static bool lasted(double elapsed, double seconds, double max_ratio)
{
	return elapsed >= MIN_RATIO * seconds && elapsed <= max_ratio * seconds;
}

/* `sleep`, `--runtime` or `DURATION`, but not a program such as `./time-mmap`. */
static bool names_duration(const char *word)
{
	return same(base_name(word), "sleep") ||
	       (!strchr(word, '/') && !ends_with(word, "times") &&
		(contains_any(word, "time", "duration", "secs", "second") ||
		 ends_with(word, "sec")));
}

/* "30s" or "2min".  "2m" is as likely to be a size. */
static bool has_time_suffix(const char *number)
{
	return isalpha((unsigned char)number[strlen(number) - 1]) && !ends_with(number, "m");
}

/* "-t60" and "--time=60" are two words each. */
static struct strings options_and_values(const char *command)
{
	struct strings words = { 0 };

	for_each_in(each, split(lower_case(command), " \t=;&|()'\"")) {
		const char *word = *each;

		if (word[0] == '-' && word[1] && is_digit(word[2]))
			strings_add_all(&words, copy_text(word, 2), word + 2);
		else
			strings_add(&words, word);
	}
	return words;
}

static double duration_set_by(const char *command, double elapsed)
{
	const struct strings words = options_and_values(command);
	bool in_timeout = false, in_stress_ng = false;
	double sum = 0;

	for (size_t i = 1; i < words.n; i++) {
		const char *before = words.at[i - 1], *word = words.at[i];
		struct reading value;
		const char *end = scan_duration(word, &value);

		in_stress_ng |= ends_with(before, "stress-ng");
		/* timeout's own options come before its limit: `timeout -s INT -k 5 30`. */
		in_timeout |= same(base_name(before), "timeout");
		if (!end || *end)
			continue;

		const double seconds = value.value;
		const bool named = in_timeout || names_duration(before) || has_time_suffix(word) ||
				   (in_stress_ng && same(before, "-t"));

		in_timeout &= same(before, "-k") || same(before, "-s");
		/* These options may also mean threads, depth or size. */
		if (matches_any(before, "-t -d -s") &&
		    lasted(elapsed, seconds, MAX_RATIO_IF_UNSURE))
			return seconds;
		if (named && lasted(elapsed, seconds, MAX_RATIO))
			return seconds;
		/* `perf stat --timeout` is in milliseconds. */
		if (named && lasted(elapsed, seconds / 1000, MAX_RATIO_IF_UNSURE))
			return seconds / 1000;
		if (named) /* `sleep 5; sleep 10` */
			sum += seconds;
	}
	return lasted(elapsed, sum, MAX_RATIO) ? sum : 0;
}

/* The seconds that were set, or 0. */
static double fixed_duration(const struct tool_result *result)
{
	const double elapsed = result->metrics.at->value;
	struct strings commands = timing_parts(shortened(result->typed ?: "", MAX_COMMAND));

	if (lasted(elapsed, result->limit, MAX_RATIO))
		return result->limit;
	/* perf watched other tasks for a whole number of seconds, so its command was a sleep. */
	if (result->watched && !commands.n && elapsed - floor(elapsed) < MAX_SLEEP_ERROR)
		return floor(elapsed);
	/* If a script did the timing, only the tool's own output shows the command. */
	if (result->command && (!commands.n || result->named))
		strings_add(&commands, shortened(result->command, MAX_COMMAND));
	for_each(command, &commands) {
		const double seconds = duration_set_by(*command, elapsed);

		if (seconds)
			return seconds;
	}
	return 0;
}

/* Under `time stress-ng -t 60 --metrics` the rates are the result, and the time needs no row. */
static void leave_unjudged(struct tool_result *result)
{
	for_each(metric, &result->metrics)
		if (!starts_with(metric->name, UNJUDGED_PREFIX))
			*metric = printed_figure(replace_all(metric->name, "_", " "),
						 (struct reading){ metric->value, metric->step },
						 metric->unit);
}

void mark_fixed_durations(struct import *in)
{
	const struct tool_result *inner =
		NULL; /* the last result of another tool, inside this `time` */

	for_each(each, &in->results) {
		struct tool_result *result = *each;

		if (result->failure || !result->metrics.n)
			continue;
		if (!same(result->tool, "time")) {
			inner = result;
			continue;
		}

		const double seconds = in_pool(scratch_of(&in->context), fixed_duration(result));
		const bool wraps = inner && inner->command_passage == result->command_passage;

		/* will-it-scale always runs by the clock. */
		if (wraps && (seconds || (result->typed && same(inner->tool, "will-it-scale"))))
			leave_unjudged(result);
		else if (seconds)
			add_reading(result, FIXED_DURATION, (struct reading){ seconds, 0 }, "");
		inner = NULL;
	}
}
