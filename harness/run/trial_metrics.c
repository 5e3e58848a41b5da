// SPDX-License-Identifier: GPL-2.0-only
/* A finished trial's metrics, from what its workers left in the shared memory. */
#include "harness/run/run.h"
#include "lib/shm.h"

#define MIN_PLACED_PERCENT 90
#define MAX_WRITTEN_SHARE 0.1 /* of a page for each operation */
#define MAX_IDLE_SHARE 0.01

static void add_extra(struct metrics *metrics, const struct extra *extra, double value)
{
	add_metric(metrics, xstrdup(extra->name), value,
		   format("%s%s", extra->unit, extra->per_op ? "/op" : ""));
}

static bool is_timed_figure(const struct extra *extra)
{
	return kind_of_metric(extra->name, extra->unit) == METRIC_FIGURE &&
	       is_time_or_rate(extra->unit);
}

/* The program timed itself, by a clock that counts instructions. */
static void add_as_instructions(struct metrics *metrics, const char *name,
				const struct extra *figure)
{
	const double seconds = seconds_per(figure->unit);

	add_metric(metrics, xstrdup(name),
		   1e9 * (seconds ? figure->value * seconds : 1 / figure->value),
		   "instructions/op");
}

/* The plugin weighs an operation's instructions as it does the headline's, which no clock can. */
static bool has_plugin_latencies(const struct trial *trial)
{
	return trial->latency && on_instruction_clock(trial->plan) && is_watched(trial->plan);
}

static void add_latencies(struct trial *trial, struct shm *shm, struct metrics *metrics)
{
	const char *unit = trial->plan->measure->clock_unit;
	struct histogram *all = xalloc(sizeof(*all));

	for (unsigned int i = 0; i < shm->workers; i++)
		histogram_merge(all, shm_histogram(shm, i));
	if (!all->count && trial->latency == LATENCY_ONLY) {
		trial->status = TRIAL_SKIPPED;
		trial->reason =
			"its operations are done in bulk, and have no latencies of their own";
	}
	for (size_t i = 0; all->count && !has_plugin_latencies(trial) && i < NR_LATENCY_METRICS;
	     i++)
		add_metric(metrics, latency_metrics[i].name,
			   latency_value(all, &latency_metrics[i]), unit);
}

static void add_slot(struct slot *sum, const struct slot *slot)
{
	sum->worker.ops += slot->worker.ops;
	sum->warm_up_ops += slot->warm_up_ops;
	sum->timed_ops += slot->timed_ops;
	sum->timed_ns = MAX(sum->timed_ns, slot->timed_ns);
	sum->cycles = sum->cycles ? MIN(sum->cycles, slot->cycles) : slot->cycles;
	sum->pages_seen += slot->pages_seen;
	sum->pages_placed += slot->pages_placed;
	for (int i = 0; i < NR_USAGES; i++)
		sum->usage[i] += slot->usage[i];
	for (int i = 0; i < MAX_EXTRAS; i++)
		sum->amounts[i] += slot->amounts[i];
}

static void add_usage(struct metrics *metrics, const double *usage, double ops)
{
	static const char *const names[NR_USAGES] = {
		"user_time", "system_time", "faults", "major_faults", "sleeps", "preemptions"
	};

	for (int i = 0; i < NR_USAGES; i++)
		add_metric(metrics, names[i], usage[i] / ops, i <= SYSTEM_NS ? "ns/op" : "1/op");
}

static const char *kind_of_pages(const struct shm *shm)
{
	if (shm->got_hugetlb)
		return " hugetlb";
	if (shm->page_size_obtained > base_page)
		return " THP";
	return shm->file_folio_size > base_page ? " large-folio" : "";
}

static void check_placement(struct trial *trial, const struct shm *shm, const struct slot *sum)
{
	const double placed = sum->pages_seen ? 100.0 * sum->pages_placed / sum->pages_seen : NAN;
	bool misplaced = false;

	add_metric(&trial->metrics, "pages_checked",
		   sum->pages_seen ? (double)sum->pages_seen : NAN, "pages");
	add_metric(&trial->metrics, "pages_placed", placed, "%");
	for (const struct slot *slot = shm->slots; slot < shm->slots + shm->workers; slot++)
		misplaced |= 100 * slot->pages_placed < MIN_PLACED_PERCENT * slot->pages_seen &&
			     !slot->dealt_unevenly;
	if (placed < MIN_PLACED_PERCENT && misplaced) {
		/* Under its default policy, where pages go is the kernel's choice. */
		trial->status = trial->entry->point.numa == NUMA_LOCAL ? TRIAL_OK : TRIAL_FAILED;
		trial->reason = format(
			"only %.0f%% of the pages were on the intended nodes; free memory there",
			placed);
	} else if (misplaced) {
		trial->reason = trial->reason ?: "some tasks' pages were not on the intended nodes";
	} else if (placed < MIN_PLACED_PERCENT) {
		trial->reason =
			trial->reason ?:
				"the file's folios were interleaved, but some nodes got much more than others";
	}
}

static void check_pages(struct trial *trial, const struct shm *shm, const struct slot *sum)
{
	const struct point *point = &trial->entry->point;
	const size_t size = shm->page_size_obtained;
	const size_t asked = point->huge_size ?:
				     (point->pages == PAGES_THP ? page_table_span() : base_page);

	if (size) {
		trial->pages = format("%s%s", format_size(size), kind_of_pages(shm));
		trial->pages_as_asked = point->pages == PAGES_DEFAULT || size == asked;
		add_metric(&trial->metrics, "page_size", size, "bytes");
	}
	if (shm->file_folio_size)
		add_metric(&trial->metrics, "largest_folio", shm->file_folio_size, "bytes");
	if (point->numa == NUMA_REMOTE && point->pin == PIN_NONE && point->tasks > 1 &&
	    trial->entry->workload->flags & OWN_TASKS)
		trial->reason =
			"its tasks share one memory policy, so to be remote they all ran on one node";
	if (shm->size_unseen && point->pages == PAGES_THP)
		trial->reason =
			"the page size could not be verified; that needs /proc/self/smaps, and for mTHP Linux 6.10";
	if (shm->nodes_unseen && point->numa != NUMA_LOCAL)
		trial->reason = "the pages' nodes could not be verified; that needs move_pages()";
	if (find_metric(&trial->metrics, "tables_shared") == 0)
		trial->reason = format(
			"no page table was shared, so a regression in sharing cannot show; that takes %s pages and --size %s",
			format_size(page_table_span()), format_size(2 * pmd_table_span()));
	if (!trial->pages_as_asked)
		trial->reason = format("asked for %s pages, got %s", format_size(asked),
				       trial->pages);
	/* Anonymous memory may lack huge pages for a while, but a filesystem has them or not. */
	if (!trial->pages_as_asked && size == base_page && trial->entry->demand.needs.disk &&
	    !trial->entry->demand.needs.memory_limit &&
	    trial->entry->demand.common.files >= FILES_DISK) {
		trial->status = TRIAL_SKIPPED;
		trial->reason =
			"this filesystem gives no huge pages; while some are free, XFS does from Linux 5.18, and ext4 from 6.16";
		return;
	}
	check_placement(trial, shm, sum);
}

/* The dirty thresholds leave room, but a disk's own limit or the periodic flush may not. */
void check_writeback(struct trial *trial)
{
	const double bytes_per_op = KIB * find_metric(&trial->metrics, VMSTAT_PREFIX "pgpgout");

	if (trial->entry->demand.needs.dirty && bytes_per_op > MAX_WRITTEN_SHARE * base_page)
		trial->reason =
			trial->reason ?:
				"pages were written back meanwhile, so it partly measured the disk";
}

/* Workers that go in step all have the same rate. */
static void add_rates(const struct trial *trial, const struct shm *shm, const struct slot *sum,
		      struct metrics *metrics)
{
	const char *unit = format("%s/s", trial->entry->workload->op);
	const double seconds = sum->timed_ns / 1e9, rate = sum->timed_ops / seconds;
	double min = INFINITY, max = 0;

	add_metric(metrics, "rate", rate, unit);
	add_metric(metrics, "fault_rate", rate * sum->usage[FAULTS] / sum->worker.ops, "fault/s");
	if (shm->workers == 1 || trial->entry->workload->reset)
		return;
	for (unsigned int i = 0; i < shm->workers; i++) {
		min = fmin(min, shm->slots[i].timed_ops);
		max = fmax(max, shm->slots[i].timed_ops);
	}
	add_metric(metrics, "slowest_worker_rate", min / seconds, unit);
	add_metric(metrics, "fastest_worker_rate", max / seconds, unit);
	add_metric(metrics, "fairness", 100 * min / max, "%");
}

/* The guest's clock also advances while it sleeps, and is then not an instruction count. */
static const char *why_not_counted(const struct trial *trial, const struct shm *shm)
{
	if (isnan(trial->instructions))
		return "the kernel was still busy seconds after the work, so there is no end to count to";
	if (trial->instructions > (1 - MAX_IDLE_SHARE) * trial->window_ns ||
	    has_plugin_latencies(trial))
		return NULL;
	if (trial->latency)
		return "operations sleep, and their latencies would count idle time as instructions";
	if (trial->has_own_figure)
		return "the program sleeps, and its own figure would count idle time as instructions; leave out --pick";
	for (const struct extra *extra = shm->extras; extra < shm->extras + shm->nr_extras; extra++)
		if (is_timed_figure(extra))
			return "the program sleeps, and its own figures would count idle time as instructions; leave out --figure";
	if (trial->entry->workload->reset && shm->slots[0].cycles > 1)
		return "it sleeps, in its cycles or between them; lower --time, so that one cycle is counted";
	return NULL;
}

static void add_headline(struct trial *trial, const struct shm *shm, const struct slot *sum)
{
	const struct measure *measure = trial->plan->measure;
	const double untimed = trial->window_ns - sum->timed_ns;
	struct metrics *metrics = &trial->metrics;

	if (measure->flags & (NEEDS_PLUGIN | READS_MEMORY)) /* the plugin or a probe adds it */
		return;
	if (trial->has_own_figure && on_instruction_clock(trial->plan))
		add_as_instructions(metrics, measure->headline->metric, &shm->figure);
	else if (on_instruction_clock(trial->plan))
		add_metric(metrics, measure->headline->metric,
			   (trial->instructions - untimed) / sum->timed_ops,
			   measure->headline->unit);
	else if (trial->has_own_figure)
		add_extra(metrics, &shm->figure, shm->figure.value);
	else if (!*shm->figure.name)
		add_rates(trial, shm, sum, metrics);
}

/* A picked size is the same under every measure.  It replaces a rate, but stands beside a count. */
static void add_memory(struct trial *trial, const struct shm *shm)
{
	if (*shm->figure.name && !trial->has_own_figure)
		add_metric(&trial->metrics,
			   trial->plan->measure->headline->is_count ? FIGURE_PREFIX "picked" :
								      "memory",
			   shm->figure.value, xstrdup(shm->figure.unit));
	else if (trial->entry->workload->flags & FOREIGN_PROGRAM &&
		 keeps_counters(trial->plan, PASS_TIME))
		add_metric(&trial->metrics, "task_rss", shm->slots[0].children_rss, "bytes");
}

void summarize_trial(struct trial *trial, struct shm *shm)
{
	struct metrics *metrics = &trial->metrics;
	struct slot sum = { 0 };

	for (unsigned int i = 0; i < shm->workers; i++)
		add_slot(&sum, &shm->slots[i]);
	trial->ops = sum.worker.ops;
	trial->warm_up_ops = sum.warm_up_ops;
	if (!sum.timed_ops) {
		trial->status = TRIAL_FAILED;
		trial->reason =
			"no operation was completed: the kernel did none of the work, or the cycle never calls op_done()";
		return;
	}
	if (trial->counted && why_not_counted(trial, shm)) {
		trial->status = TRIAL_SKIPPED;
		trial->reason = why_not_counted(trial, shm);
		return;
	}
	if (trial->latency)
		add_latencies(trial, shm, metrics);
	if (trial->latency == LATENCY_ONLY)
		return;
	if (trial->entry->workload->flags & CORRECTNESS)
		add_metric(metrics, "checks", trial->ops, "count");
	else
		add_headline(trial, shm, &sum);
	add_memory(trial, shm);
	add_metric(metrics, "operations", trial->ops, "count");
	add_metric(metrics, "window",
		   (trial->entry->workload->reset ? sum.timed_ns : trial->window_ns) / 1e9, "s");
	add_metric(metrics, "window_cycles", sum.cycles, "count");
	add_metric(metrics, "untimed_reset", trial->entry->workload->reset ? 1 : NAN, "flag");
	if (keeps_counters(trial->plan, PASS_TIME))
		add_usage(metrics, sum.usage, trial->ops);
	for (unsigned int i = 0; i < shm->nr_extras; i++) {
		const struct extra *extra = &shm->extras[i];

		if (is_timed_figure(extra) && on_instruction_clock(trial->plan))
			add_as_instructions(metrics, extra->name, extra);
		else if (!is_timed_figure(extra) || !(trial->plan->measure->flags & SPOILS_TIMES))
			add_extra(metrics, extra,
				  extra->per_op ? sum.amounts[i] / trial->ops : extra->value);
	}
	check_pages(trial, shm, &sum);
}
