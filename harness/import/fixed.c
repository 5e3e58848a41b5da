// SPDX-License-Identifier: GPL-2.0-only
/*
 * Durations that a command sets itself: `sleep 20`, `timeout 30 ./t`, `fio --runtime=60`.
 * Such a time is alike on every kernel.  But a limit that was not reached fixes nothing,
 * so the command's number counts only if the run took about that long.
 */
#include "harness/import/import.h"

/* How much longer the run may take.  A program also has to start, and to clean up. */
#define MAX_OVER_NAMED 1.2
#define MAX_OVER_GUESSED 1.01 /* the number may mean something else */
#define MAX_UNDER 0.99

/* `sleep` overshoots by less. */
#define MAX_SLEEP_ERROR 0.02

static bool lasted(double elapsed, double seconds, double max_ratio)
{
	return elapsed >= MAX_UNDER * seconds && elapsed <= max_ratio * seconds;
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
static struct strings words_of(const char *command)
{
	struct strings words = { 0 };

	for_each_in(each, split(lower_case(command), " \t=;&|()'\"")) {
		const char *word = *each;
		const bool glued = *word == '-' && word[1] && isdigit((unsigned char)word[2]);

		if (glued)
			strings_add(&words, copy_text(word, 2));
		strings_add(&words, word + 2 * glued);
	}
	return words;
}

static double duration_set_by(const char *command, double elapsed)
{
	const struct strings words = words_of(command);
	bool in_timeout = false, in_stress_ng = false;
	double sum = 0;

	for (size_t i = 1; i < words.n; i++) {
		const char *before = words.at[i - 1], *word = words.at[i];
		struct reading value;
		const char *end = scan_duration(word, &value);

		in_stress_ng |= ends_with(before, "stress-ng");
		/* Its options come before its limit: `timeout -s INT -k 5 30`. */
		in_timeout |= same(base_name(before), "timeout");
		if (!end || *end)
			continue;

		const double seconds = value.value;
		const bool named = in_timeout || names_duration(before) || has_time_suffix(word) ||
				   (in_stress_ng && same(before, "-t"));

		in_timeout &= same(before, "-k") || same(before, "-s");
		/* These options also stand for threads, depth and size. */
		if (matches_any(before, "-t -d -s") && lasted(elapsed, seconds, MAX_OVER_GUESSED))
			return seconds;
		if (named && lasted(elapsed, seconds, MAX_OVER_NAMED))
			return seconds;
		/* `perf stat --timeout` is in milliseconds. */
		if (named && lasted(elapsed, seconds / 1000, MAX_OVER_GUESSED))
			return seconds / 1000;
		sum += named ? seconds : 0;
	}
	return lasted(elapsed, sum, MAX_OVER_NAMED) ? sum : 0;
}

/* The seconds that were set, or 0. */
static double fixed_duration(const struct result *result)
{
	const double elapsed = result->metrics.at->value;
	struct strings commands = timing_parts(shortened(result->typed ?: "", MAX_COMMAND));

	if (lasted(elapsed, result->limit, MAX_OVER_NAMED))
		return result->limit;
	/* What perf ran beside the tasks that it watched was not pasted. */
	if (result->watched && !commands.n && elapsed - floor(elapsed) < MAX_SLEEP_ERROR)
		return floor(elapsed);
	/* A script may do the timing, and a tool may print the command. */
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
static void leave_unjudged(struct result *result)
{
	for_each(metric, &result->metrics)
		if (!starts_with(metric->name, UNJUDGED_PREFIX))
			*metric = unjudged_figure(replace_all(metric->name, "_", " "),
						  (struct reading){ metric->value, metric->step },
						  metric->unit);
}

void mark_fixed_durations(struct import *in)
{
	const struct result *inner = NULL; /* another tool's, since the last time */

	for_each(each, &in->results) {
		struct result *result = *each;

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
