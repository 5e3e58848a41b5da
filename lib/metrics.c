// SPDX-License-Identifier: GPL-2.0-only
/* What a workload reports of its own, and the sums over a finished trial's workers. */
#include <math.h>

#include "lib/arena.h"

#define LEAST_PLACED_PERCENT 90
#define MOST_IDLE_SHARE 0.01

static const struct metrics *being_diagnosed;

static void name_extra(struct extra *extra, const char *name, const char *unit)
{
	snprintf(extra->name, sizeof(extra->name), "%s", name);
	snprintf(extra->unit, sizeof(extra->unit), "%s", unit);
}

static unsigned int find_extra(const char *name)
{
	unsigned int i = 0;

	while (i < MAX_EXTRAS && !same(arena->extras[i].name, name))
		i++;
	return i;
}

static unsigned int extra_index(const char *name, const char *unit, bool per_op)
{
	if (find_extra(name) < arena->nr_extras)
		return find_extra(name);
	while (atomic_exchange(&arena->extras_lock, 1))
		usleep(10);
	if (find_extra(name) == MAX_EXTRAS) {
		if (arena->nr_extras == MAX_EXTRAS || strlen(name) >= sizeof(arena->extras->name))
			fail("no room for metric %s: %d fit, with names under 32 bytes", name,
			     MAX_EXTRAS);
		name_extra(&arena->extras[arena->nr_extras], name, unit);
		arena->extras[arena->nr_extras].per_op = per_op;
		arena->nr_extras++;
	}
	arena->extras_lock = 0;
	return find_extra(name);
}

void account(const struct worker *w, const char *metric, double amount, const char *unit)
{
	const unsigned int index = extra_index(metric, unit, true);

	if (!w->warming)
		arena->slots[w->id].amounts[index] += amount;
}

void gauge(const char *metric, double value, const char *unit)
{
	arena->extras[extra_index(metric, unit, false)].value = value;
}

void own_figure(double value, const char *unit)
{
	name_extra(&arena->figure, ends_with(unit, "/s") ? "rate" : "time", unit);
	arena->figure.value = value;
}

double measured(const char *metric)
{
	return find_metric(being_diagnosed, metric);
}

enum diagnosis diagnose_trial(const struct workload *workload, const struct metrics *metrics,
			      const char **why)
{
	char text[512];

	being_diagnosed = metrics;

	const enum diagnosis diagnosis = workload->diagnose(text, sizeof(text));

	*why = format("%s", text);
	return diagnosis;
}

static void add_extra(struct metrics *metrics, const struct extra *extra, double value)
{
	add_metric(metrics, format("%s", extra->name), value,
		   format("%s%s", extra->unit, extra->per_op ? "/op" : ""));
}

static void add_latencies(const struct trial *trial, struct arena *shared, struct metrics *metrics)
{
	const char *unit = trial->exact ? "instructions" : "ns";
	struct histogram *all = xalloc(sizeof(*all));

	for (unsigned int i = 0; i < shared->workers; i++)
		histogram_merge(all, arena_histogram(shared, i));
	/* A percentile needs a few operations beyond it to be more than the maximum. */
	add_metric(metrics, "latency_p50", histogram_quantile(all, 0.5), unit);
	add_metric(metrics, "latency_p99", all->count >= 300 ? histogram_quantile(all, 0.99) : NAN,
		   unit);
	add_metric(metrics, "latency_p999",
		   all->count >= 3000 ? histogram_quantile(all, 0.999) : NAN, unit);
	add_metric(metrics, "latency_max", all->max, unit);
}

static void add_slot(struct slot *sum, const struct slot *slot)
{
	sum->worker.ops += slot->worker.ops;
	sum->timed_ops += slot->timed_ops;
	sum->timed_ns = MAX(sum->timed_ns, slot->timed_ns);
	sum->cycles = sum->cycles ? MIN(sum->cycles, slot->cycles) : slot->cycles;
	sum->pages_seen += slot->pages_seen;
	sum->pages_placed += slot->pages_placed;
	sum->usage.user_ns += slot->usage.user_ns;
	sum->usage.system_ns += slot->usage.system_ns;
	sum->usage.faults += slot->usage.faults;
	sum->usage.major_faults += slot->usage.major_faults;
	sum->usage.sleeps += slot->usage.sleeps;
	sum->usage.preemptions += slot->usage.preemptions;
	for (int i = 0; i < MAX_EXTRAS; i++)
		sum->amounts[i] += slot->amounts[i];
}

static void add_usage(struct metrics *metrics, const struct usage *usage, double ops)
{
	add_metric(metrics, "user_time", usage->user_ns / ops, "ns/op");
	add_metric(metrics, "system_time", usage->system_ns / ops, "ns/op");
	add_metric(metrics, "faults", usage->faults / ops, "1/op");
	add_metric(metrics, "major_faults", usage->major_faults / ops, "1/op");
	add_metric(metrics, "sleeps", usage->sleeps / ops, "1/op");
	add_metric(metrics, "preemptions", usage->preemptions / ops, "1/op");
}

static void judge_pages(const struct trial *trial, const struct arena *shared,
			const struct slot *sum, struct trial_result *result)
{
	const size_t size = shared->page_size_obtained;
	const size_t asked = point.huge_size	      ? point.huge_size :
			     point.pages == PAGES_THP ? page_table_span() :
							base_page;
	const double placed = sum->pages_seen ? 100.0 * sum->pages_placed / sum->pages_seen : NAN;

	if (size) {
		result->pages = format("%s%s", format_size(size),
				       shared->got_hugetlb ? " hugetlb" :
				       size > base_page	   ? " THP" :
							     "");
		result->pages_as_asked = point.pages == PAGES_DEFAULT || size == asked;
		add_metric(&result->metrics, "page_size", size, "bytes");
	}
	if (point.numa == NUMA_REMOTE && point.pin == PIN_NONE && point.tasks > 1 &&
	    trial->workload->flags & OWN_TASKS)
		result->reason =
			"its tasks share one memory policy, so to be remote they all ran on one node";
	if (shared->size_unseen && point.pages == PAGES_THP)
		result->reason = "the page size could not be verified; that needs /proc/self/smaps";
	if (shared->nodes_unseen && point.numa != NUMA_LOCAL)
		result->reason = "the pages' nodes could not be verified; that needs move_pages()";
	if (find_metric(&result->metrics, "tables_shared") == 0)
		result->reason = format(
			"no page table was shared, so a regression in sharing cannot show; that takes %s pages and --size %s",
			format_size(page_table_span()), format_size(2 * pmd_table_span()));
	if (!result->pages_as_asked)
		result->reason = format("asked for %s pages, got %s", format_size(asked),
					result->pages);
	add_metric(&result->metrics, "pages_checked",
		   sum->pages_seen ? (double)sum->pages_seen : NAN, "pages");
	add_metric(&result->metrics, "pages_placed", placed, "%");
	if (placed < LEAST_PLACED_PERCENT) {
		/* Under its default policy, where pages go is the kernel's choice. */
		result->status = point.numa == NUMA_LOCAL ? TRIAL_OK : TRIAL_FAILED;
		result->reason = format(
			"only %.0f%% of the pages were on the intended nodes; free memory there",
			placed);
	}
}

/* Workers that go in step all have the same rate. */
static void add_rates(const struct trial *trial, const struct arena *shared, const struct slot *sum,
		      struct metrics *metrics)
{
	const char *unit = format("%s/s", trial->workload->op);
	const double seconds = sum->timed_ns / 1e9, rate = sum->timed_ops / seconds;
	double least = INFINITY, most = 0;

	add_metric(metrics, "rate", rate, unit);
	add_metric(metrics, "fault_rate", rate * sum->usage.faults / sum->worker.ops, "fault/s");
	if (shared->workers == 1 || trial->workload->reset)
		return;
	for (unsigned int i = 0; i < shared->workers; i++) {
		least = fmin(least, shared->slots[i].timed_ops);
		most = fmax(most, shared->slots[i].timed_ops);
	}
	add_metric(metrics, "slowest_worker_rate", least / seconds, unit);
	add_metric(metrics, "fastest_worker_rate", most / seconds, unit);
	add_metric(metrics, "fairness", 100 * least / most, "%");
}

/* The guest's clock also runs while its CPU sleeps, so what was read from it is then no count. */
static const char *why_no_count(const struct trial *trial, const struct arena *shared,
				const struct window *window)
{
	if (isnan(window->instructions))
		return "the kernel was still busy seconds after the work, so there is no end to count to";
	if (window->instructions > (1 - MOST_IDLE_SHARE) * window->ns)
		return NULL;
	if (trial->latency)
		return "operations sleep, and their latencies would count idle time as instructions";
	if (*shared->figure.name)
		return "the program sleeps, and its own figure would count idle time as instructions; leave out --pick";
	if (trial->workload->reset && shared->slots[0].cycles > 1)
		return "it sleeps, in its cycles or between them; lower --time, so that one cycle is counted";
	return NULL;
}

void summarize_trial(const struct trial *trial, struct arena *shared, const struct window *window,
		     struct trial_result *result)
{
	struct metrics *metrics = &result->metrics;
	struct slot sum = { 0 };

	for (unsigned int i = 0; i < shared->workers; i++)
		add_slot(&sum, &shared->slots[i]);
	result->ops = sum.worker.ops;
	if (!sum.timed_ops) {
		result->status = TRIAL_FAILED;
		result->reason =
			"no operation was completed: the kernel did none of the work, or the cycle never calls op_done()";
		return;
	}
	if (trial->hooks.stop_counting && why_no_count(trial, shared, window)) {
		result->status = TRIAL_SKIPPED;
		result->reason = why_no_count(trial, shared, window);
		return;
	}
	if (trial->latency)
		add_latencies(trial, shared, metrics);
	if (trial->latency == LATENCY_ONLY)
		return;
	if (trial->workload->flags & CORRECTNESS) {
		add_metric(metrics, "checks", result->ops, "count");
	} else if (trial->exact && *shared->figure.name) {
		/* The program timed itself, by a clock that counts instructions. */
		const double value = shared->figure.value,
			     seconds = seconds_per(shared->figure.unit);

		add_metric(metrics, "instructions", 1e9 * (seconds ? value * seconds : 1 / value),
			   "instructions/op");
	} else if (trial->exact) {
		const double untimed = window->ns - sum.timed_ns;

		add_metric(metrics, "instructions",
			   (window->instructions - untimed) / sum.timed_ops, "instructions/op");
	} else if (*shared->figure.name) {
		add_extra(metrics, &shared->figure, shared->figure.value);
	} else {
		add_rates(trial, shared, &sum, metrics);
	}
	add_metric(metrics, "operations", result->ops, "count");
	add_metric(metrics, "window", (trial->workload->reset ? sum.timed_ns : window->ns) / 1e9,
		   "s");
	add_metric(metrics, "window_cycles", sum.cycles, "count");
	add_metric(metrics, "untimed_reset", trial->workload->reset ? 1 : NAN, "flag");
	add_usage(metrics, &sum.usage, result->ops);
	for (unsigned int i = 0; i < shared->nr_extras; i++) {
		const struct extra *extra = &shared->extras[i];

		add_extra(metrics, extra,
			  extra->per_op ? sum.amounts[i] / result->ops : extra->value);
	}
	judge_pages(trial, shared, &sum, result);
}
