// SPDX-License-Identifier: GPL-2.0-only
/* What moved with a cell, picked by size and not tested.  Only a tenfold move affects a verdict. */
#include "harness/stats/stats.h"

#define MIN_RATIO 1.15
#define MIN_LOCK_RATIO 1.5	  /* waits are sampled in one trial a boot */
#define MIN_EVENTS_PER_SECOND 100 /* fewer cannot explain a change of speed */
#define BACKGROUND_EVENTS_PER_SECOND 20000
#define MIN_SHARE_OF_CHANGE 0.1
#define MIN_EVENTS_PER_TRIAL 50 /* the start and end of a window cause a few */
#define SAME_COUNT 0.01
#define TENFOLD 10
#define MIN_TENFOLD_INCREASE 5
#define MAX_FUNCTIONS 4
#define MIN_LINE_RATIO 0.33 /* of a further line's change to the first's */
#define MIN_LINE_SHARE 0.1
#define MIN_LOCK_SLEEPS 0.1 /* per operation */
#define UNFAIR_RATIO 3
#define UNFAIR_PERCENT 50

struct search {
	struct causes causes;
	double op_ns, change_ns, slowdown, operations;
};

static double ns_per_operation(const struct cell *cell, int side)
{
	if (counts_sharing(cell))
		return 1e9 * range_of(cell, side, "window").mean /
		       range_of(cell, side, "operations").mean;
	return series_on(cell, side, "rate") ? 1e9 / range_of(cell, side, "rate").mean :
					       range_of(cell, side, "instructions").mean;
}

static bool is_less_fair(const struct cell *cell, int side)
{
	const double best = range_of(cell, side, "fairness").max;

	return best < UNFAIR_PERCENT && UNFAIR_RATIO * best < range_of(cell, !side, "fairness").min;
}

/* A rare event that comes with time changes per operation by up to the slowdown. */
static bool is_background(const struct search *s, double from, double to)
{
	const double ratio = log(to / from), slowdown = log(s->slowdown);

	return ratio > fmin(slowdown, 0) - log(MIN_RATIO) &&
	       ratio < fmax(slowdown, 0) + log(MIN_RATIO) &&
	       fmin(from, to) / s->op_ns * 1e9 < BACKGROUND_EVENTS_PER_SECOND;
}

static bool is_tenfold(double high, double low)
{
	return high > TENFOLD * low && high > low + MIN_TENFOLD_INCREASE;
}

static void add_if_moved(struct search *s, const struct cell *cell, const struct series *series)
{
	const char *metric = series->metric;
	const struct range a = range_of(cell, 0, metric), b = range_of(cell, 1, metric);
	const double distance = fabs(b.mean - a.mean),
		     floor = MIN_EVENTS_PER_SECOND * s->op_ns / 1e9;
	const double ratio = fabs(log((b.mean + floor) / (a.mean + floor)));
	const bool explains_time = distance > MIN_SHARE_OF_CHANGE * s->change_ns;

#define ADD(list, kind, score) \
	(*push(&s->causes.list) = (struct cause){ kind, metric, a.mean, b.mean, score })
	/* Only what every trial of one side has more of than every trial of the other. */
	if (!(a.min > b.max || b.min > a.max))
		return;
	if (starts_with(metric, "lock_time.")) {
		if (explains_time && ratio > log(MIN_LOCK_RATIO))
			ADD(locks, CAUSE_LOCK_WAITS, distance);
	} else if (starts_with(metric, "lock_sleeps.")) {
		/* Where both kernels have the tracepoints, those say more. */
		if (distance > MIN_LOCK_SLEEPS && ratio > log(MIN_LOCK_RATIO) &&
		    !(series_on(cell, 0, "lock_events_lost") &&
		      series_on(cell, 1, "lock_events_lost")))
			ADD(locks, CAUSE_LOCK_SLEEPS, distance);
	} else if (same(series->unit, "ns/op") && !cell->quantity->is_count) {
		if (explains_time)
			ADD(times, CAUSE_TIME, distance);
	} else if (same(series->unit, "1/op") && !starts_with(metric, "lock_") &&
		   !same(metric, "vmstat.pgfault") && !same(metric, "vmstat.numa_local")) {
		/* Those two only repeat "faults".  Windows under --sharing hold few events. */
		if (counts_sharing(cell) && !is_tenfold(fmax(a.mean, b.mean), fmin(a.mean, b.mean)))
			return;
		if (ratio > log(MIN_RATIO) && !is_background(s, a.mean, b.mean) &&
		    !(distance * s->operations < MIN_EVENTS_PER_TRIAL))
			ADD(counters, CAUSE_EVENTS, ratio);
	} else if (same(metric, "tables_shared")) {
		ADD(counters, CAUSE_TABLES_SHARED, INFINITY);
	} else if (same(metric, "pages_placed") && distance > 10) {
		ADD(counters, CAUSE_PLACEMENT, distance / 10);
	} else if (same(metric, "idle") && distance > 10) {
		ADD(counters, CAUSE_IDLE, distance / 100);
	} else if (same(metric, "page_tables") && distance > MIB && ratio > log(2)) {
		ADD(counters, CAUSE_PAGE_TABLES, ratio / 4);
	}
#undef ADD
}

static int by_score(const void *a, const void *b)
{
	return CMP(((const struct cause *)b)->score, ((const struct cause *)a)->score);
}

static void keep_largest(struct cause_list *causes, size_t max)
{
	sort_list(causes, by_score);
	causes->n = MIN(causes->n, max);
}

/* Those whose time per operation went the way of the whole, and by a good part of it. */
static void add_functions(struct search *s, const struct cell *cell)
{
	const double busier = busy_per_operation(cell, 1) - busy_per_operation(cell, 0);
	/* Tasks that wait are slower without being busier. */
	const double change = copysign(fmax(fabs(busier), s->change_ns), s->slowdown - 1);

	if (!is_profiled(cell))
		return;
	for_each_in(row, list_evidence(cell)) {
		const double share = (row->values[1] - row->values[0]) / change;

		if (row->kind == EVIDENCE_FUNCTION && row->moved && share > MIN_SHARE_OF_CHANGE)
			*push(&s->causes.functions) = (struct cause){ CAUSE_FUNCTION, row->metric,
								      row->values[0],
								      row->values[1], share };
	}
}

static bool goes_with_whole(const struct cell *cell, const struct evidence *row)
{
	return row->moved && row->net / whole_change(cell) > 0 && !ends_with(row->metric, THE_REST);
}

/* Of a sorted list.  The first stays whatever its score. */
static void drop_below(struct cause_list *causes, double score)
{
	while (causes->n > 1 && causes->at[causes->n - 1].score < score)
		causes->n--;
}

static struct cause_list changed_lines(const struct cell *cell)
{
	struct cause_list lines = { 0 };

	for_each_in(row, list_evidence(cell))
		if (row->kind == EVIDENCE_LINE && goes_with_whole(cell, row))
			*push(&lines) = (struct cause){ CAUSE_LINE, row->metric, row->values[0],
							row->values[1],
							row->net / whole_change(cell) };
	sort_list(&lines, by_score);
	drop_below(&lines, lines.n ? MIN_LINE_RATIO * lines.at->score : 0);
	return lines;
}

struct cause_list changed_functions(const struct cell *cell)
{
	struct cause_list parts = { 0 };

	for_each_in(row, list_evidence(cell))
		if (row->kind < EVIDENCE_PAIR && goes_with_whole(cell, row))
			*push(&parts) = (struct cause){ CAUSE_INSTRUCTIONS, row->metric,
							row->values[1] - row->net, row->values[1],
							row->net / whole_change(cell) };
	sort_list(&parts, by_score);
	return parts;
}

/* Several counters count one event, such as pgalloc_normal and numa_hit. */
static void drop_repeats(struct cause_list *counters)
{
	size_t kept = 0;

	for_each(cause, counters) {
		const struct cause *last = kept ? &counters->at[kept - 1] : NULL;

		if (!last || cause->kind != CAUSE_EVENTS ||
		    fabs(cause->from - last->from) + fabs(cause->to - last->to) >
			    SAME_COUNT * (cause->from + cause->to))
			counters->at[kept++] = *cause;
	}
	counters->n = kept;
}

struct causes find_causes(const struct cell *cell)
{
	if (!cell || !has_counters(cell) || !(is_finding(cell) || has_evidence(cell)))
		return (struct causes){ 0 };

	const double op_ns[2] = { ns_per_operation(cell, 0), ns_per_operation(cell, 1) };
	const char *pages[2] = { join(cell->records[0]->pages_obtained, " "),
				 join(cell->records[1]->pages_obtained, " ") };
	const bool pages_differ = *pages[0] && *pages[1] && !same(pages[0], pages[1]);
	struct search s = {
		.op_ns = fmin(op_ns[0], op_ns[1]),
		.change_ns = fabs(op_ns[1] - op_ns[0]),
		.slowdown = op_ns[1] / op_ns[0],
		.operations = fmax(range_of(cell, 0, "operations").mean,
				   range_of(cell, 1, "operations").mean),
	};

	if (pages_differ)
		*push(&s.causes.counters) = (struct cause){ CAUSE_PAGE_SIZE, "page_size", 0, 0,
							    INFINITY };
	for (int side = 0; side < 2; side++) {
		const struct dataset *data = side_of(cell, side);

		for_each(index, &cell->records[side]->series)
			if (!side || !series_on(cell, 0, data->series.at[*index].metric))
				add_if_moved(&s, cell, &data->series.at[*index]);
	}
	if (!is_split(cell))
		add_functions(&s, cell);
	else if (!cell->percentile)
		s.causes.parts = counts_sharing(cell) ? changed_lines(cell) :
							changed_functions(cell);
	if (!counts_sharing(cell))
		drop_below(&s.causes.parts, MIN_SHARE_OF_CHANGE);
	sort_list(&s.causes.counters, by_score);
	drop_repeats(&s.causes.counters);
	keep_largest(&s.causes.counters, 3 + pages_differ);
	keep_largest(&s.causes.times, 2);
	keep_largest(&s.causes.locks, 3);
	keep_largest(&s.causes.functions, MAX_FUNCTIONS);
	keep_largest(&s.causes.parts, MAX_FUNCTIONS);
	for (int side = 0; side < 2; side++)
		if (is_less_fair(cell, side))
			*push(&s.causes.counters) = (struct cause){ CAUSE_FAIRNESS, "fairness", 0,
								    side, 0 };
	return s.causes;
}

/* Not if its name may be all that changed. */
static bool is_tenfold_line(const struct cell *cell, int side, const char *metric)
{
	if (!is_named_line(metric))
		return false;

	const double high = range_of(cell, side, metric).min,
		     low = range_of(cell, !side, metric).max;

	return high > TENFOLD * low &&
	       high > MIN_LINE_SHARE * (range_of(cell, side, "shared_writes").mean + 1) &&
	       (low || (side ? 1 : -1) * whole_change(cell) > high / 2);
}

/* Whether every trial of that side has many times as many of some event as any of the other. */
bool has_tenfold_counter(const struct cell *cell, int side)
{
	const struct dataset *data = side_of(cell, side);
	bool tenfold = false;

	for_each(index, &cell->records[side]->series) {
		const struct series *series = &data->series.at[*index],
				    *peer = series_on(cell, !side, series->metric);

		tenfold |= is_tenfold_line(cell, side, series->metric);
		/* Comparing the first trials rules out most series cheaply. */
		if (!same(series->unit, "1/op") || starts_with(series->metric, "lock_") ||
		    !is_tenfold(series->values.at[0].value, peer ? peer->values.at[0].value : 0))
			continue;
		tenfold |= is_tenfold(range_of(cell, side, series->metric).min,
				      range_of(cell, !side, series->metric).max);
	}
	return tenfold;
}

/* Tasks of one side sleep on a lock that those of the other hardly ever meet. */
static bool lock_appeared(const struct cell *cell, int side)
{
	const struct dataset *data = side_of(cell, side);

	for_each(index, &cell->records[side]->series) {
		const char *metric = data->series.at[*index].metric;

		if (starts_with(metric, "lock_sleeps.") &&
		    range_of(cell, side, metric).min >
			    TENFOLD * (range_of(cell, !side, metric).max + MIN_LOCK_SLEEPS))
			return true;
	}
	return false;
}

/* Counters can show a regression that time is too noisy for, or that leaves the total as it was. */
bool has_telling_counter(const struct cell *cell)
{
	bool moved_anyway = false;

	if (cell->mismatch || cell->kind != METRIC_HEADLINE)
		return false;
	for (int side = 0; side < 2; side++)
		moved_anyway |= cell->thresholds.tenfold[side] || is_less_fair(cell, side) ||
				lock_appeared(cell, side);
	return moved_anyway;
}

bool has_evidence(const struct cell *cell)
{
	return cell->kind == METRIC_HEADLINE &&
	       (is_finding(cell) || is_suspect(cell) || has_telling_counter(cell));
}
