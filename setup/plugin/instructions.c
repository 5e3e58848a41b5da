// SPDX-License-Identifier: GPL-2.0-only
/* The plugin's counts as metrics: instructions by function, and calls between functions. */
#include "setup/plugin/watcher.h"

#define MIN_SHARE 1e-5	    /* a hundredth of the smallest change that is called */
#define MIN_CALL_SHARE 2e-4 /* of the total, that the callee executes for that caller */

static uint64_t instructions_in(const struct watch *watch, uint32_t function)
{
	return watch->instructions[function][COUNT_ORDINARY] +
	       watch->instructions[function][COUNT_ITERATIONS];
}

static void add_calls(struct buf *lines, const struct watcher *watcher, double operations,
		      double total)
{
	const struct watch *watch = watcher->watch;
	const struct symbol *functions = watcher->functions.at;
	uint64_t *entries = xalloc(watcher->functions.n * sizeof(*entries));
	struct sums sums = { 0 };

	for (const struct call *call = watch->calls; call < watch->calls + MAX_CALLS; call++)
		entries[call->callee] += call->count;
	for (const struct call *call = watch->calls; call < watch->calls + MAX_CALLS; call++)
		if (call->count &&
		    (double)instructions_in(watch, call->callee) * call->count >
			    MIN_CALL_SHARE * total * operations * entries[call->callee])
			add_to(&sums,
			       format("calls.%s|%s", functions[call->caller].name,
				      functions[call->callee].name),
			       call->count / operations);
	for (size_t i = 0; i < sums.values.n; i++)
		add_metric_line(lines, sums.names.keys.at[i], sums.values.at[i], "calls/op");
}

void add_instructions(struct buf *lines, const struct watcher *watcher, double operations,
		      double total)
{
	struct sums sums = { 0 };
	double rest = total;

	for (size_t i = 0; i < watcher->functions.n; i++)
		for (enum count_kind kind = COUNT_ORDINARY; kind <= COUNT_ITERATIONS; kind++)
			if (watcher->watch->instructions[i][kind])
				add_to(&sums,
				       format("instructions.%s%s", watcher->functions.at[i].name,
					      kind == COUNT_ITERATIONS ? STRING_SUFFIX : ""),
				       watcher->watch->instructions[i][kind] / operations);
	for (size_t i = 0; i < sums.values.n; i++) {
		if (sums.values.at[i] < MIN_SHARE * total)
			continue;
		add_metric_line(lines, sums.names.keys.at[i], sums.values.at[i], "instructions/op");
		rest -= sums.values.at[i];
	}
	/* This can be negative: an idle guest's work is taken off the total alone. */
	add_metric_line(lines, "instructions." THE_REST, rest, "instructions/op");
	add_calls(lines, watcher, operations, total);
}

const char *newly_run_functions(const struct watcher *watcher)
{
	struct buf lines = { 0 };

	for (size_t i = 0; i < watcher->functions.n; i++) {
		if (watcher->has_run[i] || !instructions_in(watcher->watch, i))
			continue;
		watcher->has_run[i] = true;
		buf_printf(&lines, "%s\n", printable(watcher->functions.at[i].name));
	}
	return buf_text(&lines);
}
