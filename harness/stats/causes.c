// SPDX-License-Identifier: GPL-2.0-only
/* Causes are the rows of a cell's evidence that moved furthest.  They are ranked, not tested. */
#include "harness/stats/evidence.h"

#define MIN_SHARE 0.1		  /* of the whole change, for a cost */
#define MIN_EVENTS_PER_SECOND 100 /* fewer cannot explain a change of speed */
#define MIN_EVENTS_PER_TRIAL 50	  /* the start and end of a window cause a few */
#define BACKGROUND_EVENTS_PER_SECOND 20000
#define SAME_COUNT 0.01
#define PAGES_PER_THP 512
#define OPPOSING_WEIGHT 0.75 /* so that a part which went with the whole comes first */
#define SLACK 1.03	     /* for a function to fit in the whole change */

/* Some rows are judged against the time that an operation takes. */
struct timing {
	double op_ns;	 /* on the faster side */
	double slowdown; /* as a logarithm */
	double change_ns;
	double operations; /* in a trial */
};

static double ns_per_operation(const struct cell *cell, enum side side)
{
	if (series_on(cell, side, "rate"))
		return 1e9 / range_of(cell, side, "rate").mean;
	/* An instruction takes about a nanosecond. */
	if (series_on(cell, side, "instructions"))
		return range_of(cell, side, "instructions").mean;
	return 1e9 * range_of(cell, side, "window").mean / range_of(cell, side, "operations").mean;
}

static struct timing timing_of(const struct cell *cell)
{
	const double base = ns_per_operation(cell, BASE), other = ns_per_operation(cell, OTHER);

	return (struct timing){ .op_ns = fmin(base, other),
				.slowdown = log(other / base),
				.change_ns = other - base,
				.operations = fmax(range_of(cell, BASE, "operations").mean,
						   range_of(cell, OTHER, "operations").mean) };
}

/* Negative for a function that went against the whole change. */
static double share_of_change(const struct cell *cell, const struct timing *timing,
			      const struct evidence *row)
{
	/* Memory that only went to another part would be taken for growth, unless both are named.
	 */
	if (row->kind == METRIC_MEMORY && row->net / whole_change(cell) < 0)
		return -OPPOSING_WEIGHT * row->net / whole_change(cell);
	if (is_part_of_count(row->kind))
		return ends_with(row->metric, THE_REST) ? 0 : row->net / whole_change(cell);
	if (row->kind != METRIC_PROFILE)
		return fabs(row->net / timing->change_ns);

	/* Tasks that wait are slower without being busier. */
	const double busier = busy_per_operation(cell, OTHER) - busy_per_operation(cell, BASE);

	return row->net / copysign(fmax(fabs(busier), fabs(timing->change_ns)), timing->change_ns);
}

/* Fewer huge pages or more faults change every function, so they come before any. */
static enum cause_group group_of(const struct evidence *row)
{
	if (counts_huge_pages(row->metric) || is_listed(" faults major_faults ", row->metric))
		return PAGES;
	return metric_types[row->kind].group;
}

/* A rare event that comes with time, such as a tick, changes per operation as the time does. */
static bool is_background(const struct timing *timing, const struct evidence *row)
{
	const double from = row->values[BASE], to = row->values[OTHER], ratio = log(to / from);
	const double slack = log(metric_types[row->kind].min_ratio);

	return ratio > fmin(timing->slowdown, 0) - slack &&
	       ratio < fmax(timing->slowdown, 0) + slack &&
	       fmin(from, to) / timing->op_ns * 1e9 < BACKGROUND_EVENTS_PER_SECOND;
}

static bool are_events_noise(const struct cell *cell, const struct timing *timing,
			     const struct evidence *row)
{
	const double from = row->values[BASE], to = row->values[OTHER];

	/* A guest that is slowed down gets through few events in a window. */
	if (cell->pair->base->measure->flags & SPOILS_TIMES &&
	    !is_tenfold(fmax(from, to), fmin(from, to)))
		return true;
	return is_background(timing, row) ||
	       fabs(row->net) * timing->operations < MIN_EVENTS_PER_TRIAL;
}

static bool is_said_better_by_another(const struct cell *cell, const struct evidence *row)
{
	/* Only a kernel with the lock tracepoints has this metric, and its waits say more. */
	if (row->kind == METRIC_LOCK_SLEEPS)
		return series_on(cell, BASE, "lock_events_lost") &&
		       series_on(cell, OTHER, "lock_events_lost");
	if (row->kind == METRIC_TIME)
		return cell->quantity->is_count;
	/* These two only repeat "faults". */
	return same(row->metric, VMSTAT_PREFIX "pgfault") ||
	       same(row->metric, VMSTAT_PREFIX "numa_local");
}

/* 0 or less if it is no cause. */
static double score_of(const struct cell *cell, const struct timing *timing,
		       const struct evidence *row)
{
	const struct metric_type *type = &metric_types[row->kind];
	const bool is_events = row->kind == METRIC_EVENTS;
	const double floor = is_events ? MIN_EVENTS_PER_SECOND * timing->op_ns / 1e9 : 0;
	const double ratio = fabs(log((row->values[OTHER] + floor) / (row->values[BASE] + floor)));

	if (!row->moved || !type->group || is_said_better_by_another(cell, row) ||
	    (is_events && are_events_noise(cell, timing, row)))
		return 0;
	if (fabs(row->net) <= type->min_difference ||
	    (type->min_ratio && !(ratio > log(type->min_ratio))))
		return 0;
	if (type->flags & COST)
		return share_of_change(cell, timing, row);
	return type->weight * (type->flags & RANKED_BY_RATIO ? ratio : fabs(row->net));
}

static int by_score(const void *a, const void *b)
{
	const struct evidence *x = a, *y = b;

	return CMP(y->score, x->score) ?: CMP(x->kind, y->kind) ?: strcmp(x->metric, y->metric);
}

/* A huge page stands for many events, so a few are neither noise nor background. */
static struct evidence in_base_pages(struct evidence row)
{
	if (!counts_huge_pages(row.metric))
		return row;
	row.net *= PAGES_PER_THP;
	for_each_side(side)
		row.values[side] *= PAGES_PER_THP;
	return row;
}

static struct evidence_list ranked_evidence(const struct cell *cell, const struct timing *timing,
					    const struct culprit *culprit)
{
	const struct evidence_list rows = list_evidence(cell);
	struct evidence_list ranked = { 0 };
	bool has_lines = false;

	if (culprit)
		take_out_moves(rows, culprit->root);
	for_each(row, &rows) {
		const struct evidence weighed = in_base_pages(*row);

		/* Lines come first.  They name what is shared, which functions do not. */
		has_lines |= row->kind == METRIC_LINE;
		if (is_part_of_count(row->kind) &&
		    (cell->kind == METRIC_PERCENTILE || (has_lines && row->kind != METRIC_LINE)))
			continue;
		row->score = score_of(cell, timing, &weighed);
		if (row->score > 0)
			*push(&ranked) = *row;
	}
	sort_list(&ranked, by_score);
	return ranked;
}

static bool is_function(const struct evidence *row)
{
	return row->kind == METRIC_FUNCTION || row->kind == METRIC_STRING ||
	       row->kind == METRIC_PROFILE;
}

const char *function_most_changed(const struct cell *cell)
{
	if (cell->kind != METRIC_HEADLINE || !is_split(cell))
		return "";

	const struct timing timing = timing_of(cell);
	const struct culprit *culprit = find_culprit(cell);

	if (culprit)
		return culprit->within.n ? culprit->within.at->name : "";
	for_each_in(row, ranked_evidence(cell, &timing, NULL))
		if (is_function(row))
			return row->metric;
	return "";
}

/* Several counters count one event, such as pgalloc_normal and numa_hit. */
static bool repeats_the_last(const struct evidence *row, struct evidence_list kept)
{
	if (row->kind != METRIC_EVENTS || !kept.n)
		return false;

	const double *own = row->values, *last = kept.at[kept.n - 1].values;

	return fabs(own[BASE] - last[BASE]) + fabs(own[OTHER] - last[OTHER]) <=
	       SAME_COUNT * (own[BASE] + own[OTHER]);
}

/* A count's largest part is always named, since the parts add up to the whole. */
static bool is_minor_cost(const struct evidence *row, struct evidence_list kept)
{
	return metric_types[row->kind].flags & COST && row->score < MIN_SHARE &&
	       (kept.n || !is_part_of_count(row->kind));
}

static bool have_other_pages(const struct cell *cell)
{
	const char *base = join(cell->records[BASE]->pages_obtained, " "),
		   *other = join(cell->records[OTHER]->pages_obtained, " ");

	return *base && *other && !same(base, other);
}

/* A profile's culprit must have moved, and by enough to matter beside the time of an operation. */
static void add_culprit(struct causes *causes, const struct cell *cell, const struct timing *timing,
			const struct culprit *culprit)
{
	struct evidence row = path_row(cell);

	row.culprit = culprit;
	row.metric = culprit->function.name;
	row.net = culprit->function.net;
	row.moved = exceeds_noise(cell, row.net, &culprit->function.scatter);
	if (is_counted(cell) && (is_finding(cell) || row.moved))
		*push(&causes->in[PARTS]) = row;
	else if (is_finding(cell) && row.moved && row.net / timing->change_ns > MIN_SHARE)
		*push(&causes->in[FUNCTIONS]) = row;
}

/* The shared line comes first, and then the path that writes to it. */
static void put_culprit_second(struct evidence_list parts)
{
	for (size_t i = parts.n; i-- > 2 && parts.at[i].culprit;) {
		const struct evidence earlier = parts.at[i - 1];

		parts.at[i - 1] = parts.at[i];
		parts.at[i] = earlier;
	}
}

struct causes find_causes(const struct cell *cell)
{
	size_t counted[NR_CAUSE_GROUPS] = { 0 };
	struct causes causes = { 0 };

	if (!has_counters(cell) || !(is_finding(cell) || is_worth_explaining(cell)))
		return causes;

	const struct timing timing = timing_of(cell);
	const struct culprit *culprit = find_culprit(cell);

	/* For memory, the part that grew comes first. */
	if (have_other_pages(cell))
		*push(&causes.in[cell->quantity->is_memory ? COUNTERS : PAGES]) =
			(struct evidence){ .cell = cell,
					   .kind = METRIC_PAGE_SIZE,
					   .metric = "page_size",
					   .moved = true,
					   .score = INFINITY };
	for_each_in(row, ranked_evidence(cell, &timing, culprit)) {
		const struct metric_type *type = &metric_types[row->kind];
		struct evidence_list *kept = &causes.in[group_of(row)];

		/* Without call paths, a function that grew by more than the whole was inlining. */
		if (is_function(row) && (culprit || row->score > SLACK))
			continue;
		/* Times drift with the same noise that leaves a cell unresolved. */
		if (!is_finding(cell) && (type->group == FUNCTIONS || type->group == TIMES))
			continue;
		if (repeats_the_last(row, *kept) || is_minor_cost(row, *kept))
			continue;
		if (!type->max_causes || counted[group_of(row)]++ < type->max_causes)
			*push(kept) = *row;
	}
	if (culprit)
		add_culprit(&causes, cell, &timing, culprit);
	put_culprit_second(causes.in[PARTS]);
	return causes;
}
