// SPDX-License-Identifier: GPL-2.0-only
/* What other tools print beside the result that is judged, and whether it moved. */
#include "harness/stats/evidence.h"
#include "harness/stats/rules.h"

#define MIN_PASTED_MEMORY (64 * KIB) /* less is a detail such as RssShmem, or was not measured */

/* Over the means of its boots. */
static struct range range_over_boots(const struct series *series, double scale)
{
	struct range range = { 0, INFINITY, -INFINITY };
	size_t boots = 0;

	for (size_t first = 0, end; series && first < series->values.n; first = end) {
		const struct value *values = series->values.at;
		double sum = 0;

		for (end = first; end < series->values.n && values[end].boot == values[first].boot;
		     end++)
			sum += values[end].value * scale;
		range.mean += sum / (end - first);
		range.min = fmin(range.min, sum / (end - first));
		range.max = fmax(range.max, sum / (end - first));
		boots++;
	}
	range.mean = boots ? range.mean / boots : NAN;
	return range;
}

/* The change of a point's headline, as a logarithm that is positive if it got worse; or NAN. */
static double headline_loss(const struct cell *point)
{
	const struct series *base = headline_of(side_of(point, BASE), point->records[BASE]);
	const struct series *other = base ? series_on(point, OTHER, base->metric) : NULL;

	if (!other || base->kind == METRIC_UNJUDGED)
		return NAN;
	return -direction_of(base->unit) *
	       (summarize(other, unit_scale(other->unit, base->unit)).mean -
		summarize(base, 1).mean);
}

/* What a difference has to exceed, to be more than rounding, chance or a sliver of the run. */
static double least_difference(const struct cell *point, const struct series *series, double sum)
{
	if (ends_with(series->metric, "_time") && is_our_counter(series->metric))
		return fmax(2 * series->step, MIN_MOVE / 2 *
						      fmax(range_of(point, BASE, "time").mean,
							   busy_per_operation(point, BASE)));
	if (!*series->unit && series->step == 1)
		return CLEARLY * sqrt(sum); /* of a count of chance events */
	return 2 * series->step;
}

static struct unjudged weigh_figure(const struct cell *point, const struct series *series)
{
	struct unjudged figure = { .key = point->key,
				   .metric = series->metric,
				   .unit = series->unit,
				   .kind = series->kind };
	struct range sides[2];

	for_each_side(side) {
		const struct series *own = series_on(point, side, series->metric);

		sides[side] = range_over_boots(own,
					       own ? unit_scale(own->unit, series->unit) : NAN);
		figure.values[side] = sides[side].mean;
	}

	const double a = fabs(sides[BASE].mean), b = fabs(sides[OTHER].mean);
	const double distance = fabs(sides[OTHER].mean - sides[BASE].mean);
	const double size = log1p(distance / (fmin(a, b) ?: series->step));
	/* A run that takes twice as long has twice the CPU time.  That says nothing new. */
	const bool follows_headline =
		(seconds_per(series->unit) || series->kind == METRIC_FIGURE) &&
		fabs(-direction_of(series->unit) * log(b / a) - headline_loss(point)) < MIN_MOVE;

	if (size > MIN_MOVE && !follows_headline &&
	    distance > least_difference(point, series, a + b) &&
	    (sides[BASE].min > sides[OTHER].max || sides[OTHER].min > sides[BASE].max))
		figure.move = size;
	return figure;
}

/*
 * A pasted figure, such as usemem's time to free, gets a cell only if it moved on its own.
 * Memory gets one if both sides have it.
 */
bool adds_nothing(const struct cell *point, const struct series *series)
{
	if (series->kind != METRIC_FIGURE || !(point->records[BASE] ?: point->records[OTHER])->tool)
		return false;
	if (point->mismatch)
		return true;
	if (series->quantity->is_memory)
		return fmax(side_value(point, BASE), side_value(point, OTHER)) < MIN_PASTED_MEMORY;
	return !weigh_figure(point, series).move;
}

/* A table may hold faultline's own counters.  causes.c says which of those moved. */
static bool may_be_cause(const struct cell *point, enum side side, const struct series *series)
{
	return !point->records[side]->tool &&
	       (is_our_counter(series->metric) || series->kind == METRIC_EVENTS ||
		details_a_count(side_of(point, side), point->records[side], series));
}

static bool is_near(double a, double b)
{
	return fabs(log(a / b)) < MIN_MOVE;
}

/* "METRIC #2" is the second of several figures of one name, and METRIC is their mean. */
static void add_figure(struct unjudged_list *list, const struct cell *point, enum side side,
		       const struct series *series)
{
	const char *place = series->kind == METRIC_UNJUDGED ?
				    text_after(strrchr(series->metric, ')'), ") #") :
				    NULL;
	const struct series *all =
		place ? series_on(point, side,
				  copy_text(series->metric,
					    place - strlen(" #") - series->metric)) :
			NULL;
	struct unjudged figure = weigh_figure(point, series);

	if (all) {
		/* The more there are, the further noise alone moves one of them. */
		if (figure.move <= MIN_MOVE * log((double)all->values.n / series->values.n))
			return;

		const struct unjudged mean = weigh_figure(point, all);

		if (mean.move && is_near(figure.values[BASE], mean.values[BASE]) &&
		    is_near(figure.values[OTHER], mean.values[OTHER]))
			return;
		figure.metric = format("value %s of %s", place, figure_name(all->metric));
	}
	*push(list) = figure;
}

/* `judged` has the metrics of the point's cells. */
static void add_point(struct unjudged_list *list, const struct cell *point,
		      const struct map *judged)
{
	for_each_side(side) {
		for_each(index, &point->records[side]->series) {
			const struct series *series = &side_of(point, side)->series.at[*index];

			if (map_find(judged, series->metric) < 0 &&
			    !same(series->metric, FIXED_DURATION) &&
			    !may_be_cause(point, side, series) &&
			    !(side == OTHER && series_on(point, BASE, series->metric)))
				add_figure(list, point, side, series);
		}
	}
}

static int by_move(const void *a, const void *b)
{
	const struct unjudged *x = a, *y = b;

	return CMP(y->move, x->move) ?: CMP(x->key, y->key) ?: strcmp(x->metric, y->metric);
}

struct unjudged_list list_unjudged(const struct pair *pair)
{
	struct unjudged_list list = { 0 };
	size_t next = 0;

	if (pair->base->ours || pair->other->ours)
		return list;
	for_each(base, &pair->base->records) {
		const struct cell point = { pair, &base->key,
					    .records = { base, partner_of(pair, BASE, base) } };
		bool same_work = point.records[OTHER];
		struct map judged = { 0 };

		for (; next < pair->cells.n && pair->cells.at[next].records[BASE] == base; next++) {
			const struct cell *cell = &pair->cells.at[next];

			map_intern(&judged, cell->metric);
			same_work &= cell->mismatch != OTHER_TASKS &&
				     cell->mismatch != OTHER_COMMAND;
		}
		if (same_work)
			add_point(&list, &point, &judged);
	}
	sort_list(&list, by_move);
	return list;
}
