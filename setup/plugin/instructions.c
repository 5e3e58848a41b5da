// SPDX-License-Identifier: GPL-2.0-only
/* The plugin's counts as metrics: each in all and by function. */
#include "setup/plugin/watcher.h"

#define MIN_SHARE 1e-5 /* a hundredth of the smallest change that is called */
#define MIN_EXTRA_SHARE 1e-3

struct window {
	struct buf *lines;
	const struct watcher *watcher;
	double operations;
};

static double count_in(const struct tally *path, enum count_kind kind)
{
	return (double)path->counts[kind] /
	       (kind == COUNT_STRING_BYTES ? BYTES_PER_INSTRUCTION : 1);
}

#define for_each_path(path, watcher)                                \
	for (const struct tally *path = (watcher)->watch->paths.at; \
	     path <= (watcher)->watch->paths.at + (watcher)->watch->paths.last; path++)

static double per_operation(const struct window *w, enum count_kind kind)
{
	double sum = 0;

	for_each_path(path, w->watcher)
		sum += count_in(path, kind);
	return sum / w->operations;
}

static void add_functions(struct sums *parts, const struct window *w, enum count_kind kind)
{
	const struct symbols *functions = &w->watcher->functions;
	double *counts = xalloc(functions->n * sizeof(*counts));

	/* The first tally has what ran while its task was unknown.  It is left to the rest. */
	for_each_path(path, w->watcher)
		if (path > w->watcher->watch->paths.at)
			counts[path->key.function] += count_in(path, kind);
	for (size_t i = 0; i < functions->n; i++)
		if (counts[i])
			add_to(parts,
			       format("%s%s", functions->at[i].name,
				      kind == COUNT_STRING_BYTES ? STRING_SUFFIX : ""),
			       counts[i] / w->operations);
}

static void add_count(const struct window *w, const char *metric, enum count_kind kind,
		      double total)
{
	const double least = total * (kind == COUNT_ORDINARY ? MIN_SHARE : MIN_EXTRA_SHARE);
	const char *unit = format("%s/op", metric);
	struct sums parts = { 0 };
	double rest = total;

	add_metric_line(w->lines, metric, total, unit);
	if (!w->watcher->symbols.n)
		return;
	add_functions(&parts, w, kind);
	if (kind == COUNT_ORDINARY)
		add_functions(&parts, w, COUNT_STRING_BYTES);
	for (size_t i = 0; i < parts.values.n; i++) {
		if (parts.values.at[i] < least)
			continue;
		add_metric_line(w->lines, format("%s.%s", metric, parts.names.keys.at[i]),
				parts.values.at[i], unit);
		rest -= parts.values.at[i];
	}
	/* This can be negative: an idle guest's instructions are taken off the total alone. */
	add_metric_line(w->lines, format("%s." THE_REST, metric), rest, unit);
}

void add_instructions(struct buf *lines, const struct watcher *watcher, double operations,
		      double by_qemu)
{
	const struct window w = { lines, watcher, operations };
	const struct watch *watch = watcher->watch;
	const double surplus = watch->left_out / operations - per_operation(&w, COUNT_STRING_BYTES);

	if (watch->latencies.count) {
		for (size_t i = 0; i < NR_LATENCY_METRICS; i++)
			add_metric_line(lines, latency_metrics[i].name,
					latency_value(&watch->latencies, &latency_metrics[i]),
					"instructions");
		return;
	}
	add_metric_line(lines, CLOCK_SURPLUS,
			100 * surplus * operations /
				(per_operation(&w, COUNT_ORDINARY) * operations + watch->left_out),
			"%");
	if (isnan(by_qemu))
		return;
	add_count(&w, "instructions", COUNT_ORDINARY, by_qemu - surplus);
	add_count(&w, "locked_ops", COUNT_LOCKED, per_operation(&w, COUNT_LOCKED));
	add_count(&w, "tlb_flushes", COUNT_FLUSHES, per_operation(&w, COUNT_FLUSHES));
	add_count(&w, "lines_touched", COUNT_LINES, per_operation(&w, COUNT_LINES));
}

const char *newly_run_functions(const struct watcher *watcher)
{
	struct buf lines = { 0 };

	for_each_path(path, watcher) {
		const uint32_t function = path->key.function;

		if (!watcher->symbols.n || watcher->has_run[function] ||
		    !(path->counts[COUNT_ORDINARY] + path->counts[COUNT_STRING_BYTES]))
			continue;
		watcher->has_run[function] = true;
		buf_printf(&lines, "%s\n", printable(watcher->functions.at[function].name));
	}
	return buf_text(&lines);
}
