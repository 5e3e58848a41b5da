// SPDX-License-Identifier: GPL-2.0-only
/* What moved with a finding.  This is evidence, picked by size; only a leap bears on a verdict. */
#include <math.h>

#include "harness/compare/compare.h"

#define LEAST_RATIO 1.15
#define LEAST_LOCK_RATIO 1.5	    /* waits are sampled in one trial a boot */
#define LEAST_EVENTS_PER_SECOND 100 /* fewer cannot explain a change of speed */
#define BACKGROUND_EVENTS_PER_SECOND 20000
#define LEAST_SHARE_OF_CHANGE 0.1
#define LEAST_EVENTS_PER_TRIAL 50 /* the start and end of a window cause a few */
#define LEAP_RATIO 10
#define LEAP_PER_OPERATION 5
#define LEAST_LOCK_SLEEPS 0.1 /* per operation */
#define UNFAIR_RATIO 3
#define UNFAIR_PERCENT 50

struct mover {
	const char *line;
	double score;
};

struct movers {
	struct mover *at;
	size_t n;
};

struct range {
	double mean, least, most;
};

static const struct fact plain_names[] = {
	{ "ipi_call", "function-call IPIs" },	   { "ipi_tlb", "TLB shootdown IPIs" },
	{ "ipi_reschedule", "rescheduling IPIs" }, { "cpu_cycles", "cycles" },
	{ "cpu_instructions", "instructions" },
};

static const char *plain_name(const char *metric)
{
	const char *name = fact(
		&(struct facts){ (struct fact *)plain_names, ARRAY_SIZE(plain_names) }, metric);

	return *name			      ? name :
	       starts_with(metric, "vmstat.") ? metric + strlen("vmstat.") :
						replace_all(metric, "_", " ");
}

static const struct dataset *side_of(const struct cell *cell, int side)
{
	return side ? cell->pair->other : cell->pair->base;
}

static const struct series *series_on(const struct cell *cell, int side, const char *metric)
{
	return find_series(side_of(cell, side), cell->records[side], metric);
}

/* A missing vmstat, profile or lock row is a zero; any other missing value is unknown. */
static size_t trials_that_saw(const struct cell *cell, int side, const char *metric)
{
	const struct dataset *data = side_of(cell, side);
	const char *witness = metric;

	if (starts_with(metric, "vmstat.") &&
	    strstr(format(" %s ", dataset_fact(data, "vmstat_counters")),
		   format(" %s ", plain_name(metric))))
		witness = "operations";
	else if (starts_with(metric, "profile."))
		witness = "profile_samples";
	else if (starts_with(metric, "lock_sleeps."))
		witness = "switch_samples";
	else if (starts_with(metric, "lock_"))
		witness = "lock_events_lost";
	return series_on(cell, side, witness) ? series_on(cell, side, witness)->values.n : 0;
}

static struct range range_of(const struct cell *cell, int side, const char *metric)
{
	const struct series *series = series_on(cell, side, metric);
	const size_t trials = trials_that_saw(cell, side, metric);
	struct range range = { 0, series && series->values.n >= trials ? INFINITY : 0, 0 };

	if (!trials)
		return (struct range){ NAN, NAN, NAN };
	for (size_t i = 0; series && i < series->values.n; i++) {
		range.mean += series->values.at[i].value / trials;
		range.least = fmin(range.least, series->values.at[i].value);
		range.most = fmax(range.most, series->values.at[i].value);
	}
	return range;
}

static const struct series *headline(const struct cell *cell, int side)
{
	return series_on(cell, side, "rate") ? series_on(cell, side, "rate") :
					       series_on(cell, side, "instructions");
}

const char *operation_name(const struct cell *cell)
{
	const struct series *rate = series_on(cell, 0, "rate");
	const char *name = dataset_fact(cell->pair->base,
					format("operation.%s", cell->key->workload));

	return *name ? name :
	       rate  ? printable(copy_text(rate->unit, strcspn(rate->unit, "/"))) :
		       "operation";
}

static double ns_per_operation(const struct cell *cell, int side)
{
	const struct series *series = headline(cell, side);
	const double value = series ? range_of(cell, side, series->metric).mean : NAN;

	return series && same(series->metric, "rate") ? 1e9 / value : value;
}

static const char *moved(const char *what, double from, double to, const char *unit)
{
	return format("%s: %s -> %s", printable(what), quantity(from, unit), quantity(to, unit));
}

static const char *lock_line(const struct cell *cell, const char *caller)
{
	const char *count = format("lock_waits.%s", caller), *time = format("lock_time.%s", caller),
		   *longest = format("lock_longest.%s", caller);

	return format("%s; %s; %s",
		      moved(format("%s, waits per %s", caller, operation_name(cell)),
			    range_of(cell, 0, count).mean, range_of(cell, 1, count).mean, ""),
		      moved("their time", range_of(cell, 0, time).mean,
			    range_of(cell, 1, time).mean, "ns"),
		      moved("longest", range_of(cell, 0, longest).most,
			    range_of(cell, 1, longest).most, "ns"));
}

static bool is_less_fair(const struct cell *cell, int side)
{
	const double best = range_of(cell, side, "fairness").most;

	return best < UNFAIR_PERCENT &&
	       UNFAIR_RATIO * best < range_of(cell, !side, "fairness").least;
}

static const char *worker_rates(const struct cell *cell, int side)
{
	return format("%s to %s", figure(range_of(cell, side, "slowest_worker_rate").mean),
		      figure(range_of(cell, side, "fastest_worker_rate").mean));
}

static void add_fairness(struct causes *causes, const struct cell *cell)
{
	for (int side = 0; side < 2; side++)
		if (is_less_fair(cell, side))
			strings_add(
				&causes->counters,
				format("slowest to fastest worker's %s/s, less fair on %s: %s -> %s",
				       operation_name(cell), side_of(cell, side)->label,
				       worker_rates(cell, 0), worker_rates(cell, 1)));
}

struct search {
	struct movers counters, times, locks, functions;
	double op_ns, change_ns, slowdown, samples, operations;
};

/* What the machine does anyway, at a steady rate, moves per operation by exactly the slowdown. */
static bool is_background(const struct search *s, double from, double to)
{
	return fabs(log(to / from / s->slowdown)) < log(LEAST_RATIO) &&
	       fmin(from, to) / s->op_ns * 1e9 < BACKGROUND_EVENTS_PER_SECOND;
}

static bool repeats_another(const char *metric)
{
	return same(metric, "vmstat.pgfault") || same(metric, "vmstat.numa_local");
}

static void consider(struct search *s, const struct cell *cell, const struct series *series)
{
	const char *metric = series->metric;
	const struct range a = range_of(cell, 0, metric), b = range_of(cell, 1, metric);
	const char *per_op = format("%s per %s", plain_name(metric), operation_name(cell));
	const double distance = fabs(b.mean - a.mean),
		     floor = LEAST_EVENTS_PER_SECOND * s->op_ns / 1e9;
	const double ratio = fabs(log((b.mean + floor) / (a.mean + floor)));

	/* Only what every trial of one side has more of than every trial of the other. */
	if (!(a.least > b.most || b.least > a.most))
		return;
	if (starts_with(metric, "profile.")) {
		/* Three standard errors of the samples' counts. */
		if (distance >= 1 && distance > 3 * sqrt(100 * (a.mean + b.mean) / s->samples))
			*push(&s->functions) = (struct mover){
				format("%s: %.1f%% -> %.1f%%",
				       printable(metric + strlen("profile.")), a.mean, b.mean),
				distance * (b.mean > a.mean ? 2 : 1)
			};
	} else if (starts_with(metric, "lock_time.")) {
		if (distance > LEAST_SHARE_OF_CHANGE * s->change_ns &&
		    ratio > log(LEAST_LOCK_RATIO))
			*push(&s->locks) = (struct mover){
				lock_line(cell, metric + strlen("lock_time.")), distance
			};
	} else if (starts_with(metric, "lock_sleeps.")) {
		/* Where both kernels have the tracepoints, those say more. */
		if (distance > LEAST_LOCK_SLEEPS && ratio > log(LEAST_LOCK_RATIO) &&
		    !(series_on(cell, 0, "lock_events_lost") &&
		      series_on(cell, 1, "lock_events_lost")))
			*push(&s->locks) = (struct mover){
				moved(format("%s, sleeps per %s", metric + strlen("lock_sleeps."),
					     operation_name(cell)),
				      a.mean, b.mean, ""),
				distance
			};
	} else if (same(series->unit, "ns/op") && !cell->pair->exact) {
		if (distance > LEAST_SHARE_OF_CHANGE * s->change_ns)
			*push(&s->times) = (struct mover){ moved(per_op, a.mean, b.mean, "ns"),
							   distance };
	} else if (same(series->unit, "1/op") && !starts_with(metric, "lock_") &&
		   !repeats_another(metric)) {
		if (ratio > log(LEAST_RATIO) && !is_background(s, a.mean, b.mean) &&
		    !(distance * s->operations < LEAST_EVENTS_PER_TRIAL))
			*push(&s->counters) = (struct mover){ moved(per_op, a.mean, b.mean, ""),
							      ratio };
	} else if (same(metric, "tables_shared")) {
		*push(&s->counters) = (struct mover){ format("page tables are shared only on %s",
							     side_of(cell, b.mean > 0)->label),
						      INFINITY };
	} else if (same(metric, "pages_placed") && distance > 10) {
		*push(&s->counters) = (struct mover){
			format("pages on the intended node: %.0f%% -> %.0f%%", a.mean, b.mean),
			distance / 10
		};
	} else if (same(metric, "idle") && distance > 10) {
		*push(&s->counters) = (struct mover){
			format("CPUs idle: %.0f%% -> %.0f%%", a.mean, b.mean), distance / 100
		};
	} else if (same(metric, "page_tables") && distance > MIB && ratio > log(2)) {
		*push(&s->counters) = (struct mover){ moved("page tables", a.mean, b.mean, "bytes"),
						      ratio / 4 };
	}
}

static int by_score(const void *a, const void *b)
{
	const struct mover *x = a, *y = b;

	return (x->score < y->score) - (x->score > y->score);
}

static void keep_best(struct strings *lines, struct movers *movers, size_t most)
{
	sort_list(movers, by_score);
	for (size_t i = 0; i < MIN(movers->n, most); i++)
		strings_add(lines, movers->at[i].line);
}

static void add_page_choice(struct causes *causes, const struct cell *cell)
{
	const char *from = join(&cell->records[0]->pages_obtained, " or "),
		   *to = join(&cell->records[1]->pages_obtained, " or ");

	if (*from && *to && !same(from, to))
		strings_add(&causes->counters,
			    format("the kernels chose different page sizes: %s -> %s", from, to));
}

static void add_latency(struct causes *causes, const struct cell *cell)
{
	static const struct fact rows[] = { { "latency_p50", "p50" },
					    { "latency_p99", "p99" },
					    { "latency_p999", "p99.9" },
					    { "latency_max", "max" } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct series *a = series_on(cell, 0, rows[i].key),
				    *b = series_on(cell, 1, rows[i].key);

		if (a && b && same(a->unit, b->unit))
			strings_add(&causes->latency,
				    moved(rows[i].value, exp(summarize(a, 1).mean),
					  exp(summarize(b, 1).mean), a->unit));
	}
}

struct causes find_causes(const struct cell *cell)
{
	const double op_ns[2] = { ns_per_operation(cell, 0), ns_per_operation(cell, 1) };
	struct search s = {
		.op_ns = fmin(op_ns[0], op_ns[1]),
		.change_ns = fabs(op_ns[1] - op_ns[0]),
		.slowdown = op_ns[1] / op_ns[0],
		.operations = fmax(range_of(cell, 0, "operations").mean,
				   range_of(cell, 1, "operations").mean),
		.samples = fmin(range_of(cell, 0, "profile_samples").mean *
					trials_that_saw(cell, 0, "profile_samples"),
				range_of(cell, 1, "profile_samples").mean *
					trials_that_saw(cell, 1, "profile_samples")),
	};
	struct causes causes = { 0 };

	add_page_choice(&causes, cell);
	for (int side = 0; side < 2; side++) {
		const struct dataset *data = side_of(cell, side);

		for_each(index, &cell->records[side]->series)
			if (!side || !series_on(cell, 0, data->series.at[*index].metric))
				consider(&s, cell, &data->series.at[*index]);
		for_each(why, &cell->records[side]->unexplained)
			strings_add_new(&causes.missing, *why);
		if (range_of(cell, side, "lock_events_lost").most > 0 ||
		    range_of(cell, side, "switch_samples_lost").most > 0)
			strings_add_new(&causes.missing,
					"locks: some events were lost, so waits are undercounted");
	}
	keep_best(&causes.counters, &s.counters, 3);
	add_fairness(&causes, cell);
	keep_best(&causes.times, &s.times, 2);
	keep_best(&causes.locks, &s.locks, 3);
	keep_best(&causes.functions, &s.functions, 4);
	if (series_on(cell, 0, "untimed_reset") &&
	    s.counters.n + s.times.n + s.locks.n + s.functions.n)
		strings_add(&causes.times,
			    "(this evidence includes the untimed work between cycles)");
	add_latency(&causes, cell);
	return causes;
}

static bool is_leap(double high, double low)
{
	return high > LEAP_RATIO * low && high > low + LEAP_PER_OPERATION;
}

/* Whether every trial of that side has many times as many of some event as any of the other. */
bool counter_leapt(const struct cell *cell, int side)
{
	const struct dataset *data = side_of(cell, side);
	void *mark = memory_mark();
	bool leapt = false;

	for_each(index, &cell->records[side]->series) {
		const struct series *series = &data->series.at[*index],
				    *peer = series_on(cell, !side, series->metric);

		/* One trial of each side rules out nearly all, and quickly. */
		if (!same(series->unit, "1/op") || starts_with(series->metric, "lock_") ||
		    !is_leap(series->values.at[0].value, peer ? peer->values.at[0].value : 0))
			continue;
		leapt |= is_leap(range_of(cell, side, series->metric).least,
				 range_of(cell, !side, series->metric).most);
	}
	memory_release(mark);
	return leapt;
}

/* Tasks of one side sleep on a lock that those of the other hardly ever meet. */
static bool lock_appeared(const struct cell *cell, int side)
{
	const struct dataset *data = side_of(cell, side);

	for_each(index, &cell->records[side]->series) {
		const char *metric = data->series.at[*index].metric;

		if (starts_with(metric, "lock_sleeps.") &&
		    range_of(cell, side, metric).least >
			    LEAP_RATIO * (range_of(cell, !side, metric).most + LEAST_LOCK_SLEEPS))
			return true;
	}
	return false;
}

/* Counters can show a regression that time is too noisy for, or that leaves the total as it was. */
bool has_evidence(const struct cell *cell)
{
	bool moved_anyway = false;

	if (cell->note || cell->percentile || !cell->records[0] || !cell->records[1])
		return false;
	for (int side = 0; side < 2; side++)
		moved_anyway |= cell->standards.leapt[side] || is_less_fair(cell, side) ||
				lock_appeared(cell, side);
	return moved_anyway || is_finding(cell) || is_suspect(cell);
}
