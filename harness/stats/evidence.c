// SPDX-License-Identifier: GPL-2.0-only
/* The profile, counters and lock waits of a cell's point, side by side, and whether each moved. */
#include "harness/stats/evidence.h"

#define SAMPLING_ERRORS 3
#define MIN_RATIO 1.01
#define SAME_LINE 0.1

/* Of a count or one of its parts.  A side with more boots has layouts that the other lacks. */
double mean_count(const struct cell *cell, enum side side, const char *metric)
{
	if (!cell->has_twins)
		return range_of(cell, side, metric).mean;

	const struct twins twins = twins_of(cell, metric);
	double sum = 0;

	for_each(twin, &twins)
		sum += twin->sides[side].value;
	return sum / twins.n;
}

static bool is_higher_in_every_twin(const struct cell *cell, enum side side, const char *metric)
{
	for_each_in(twin, twins_of(cell, metric))
		if (twin->sides[side].value <= twin->sides[opposite(side)].value)
			return false;
	return true;
}

double whole_change(const struct cell *cell)
{
	return mean_count(cell, OTHER, cell->metric) - mean_count(cell, BASE, cell->metric);
}

double busy_per_operation(const struct cell *cell, enum side side)
{
	return range_of(cell, side, "user_time").mean + range_of(cell, side, "system_time").mean;
}

enum side higher_side(const struct evidence *row)
{
	return row->values[OTHER] > row->values[BASE] ? OTHER : BASE;
}

bool counts_huge_pages(const char *metric)
{
	return is_listed(" " VMSTAT_PREFIX "thp_fault_alloc " VMSTAT_PREFIX "thp_file_alloc ",
			 metric);
}

static bool is_relevant(const struct cell *cell, const struct series *series)
{
	const struct metric_type *type = &metric_types[series->kind];

	if (is_part_of_count(series->kind))
		return is_split(cell) && series->quantity == cell->quantity;
	if (cell->quantity->is_memory)
		return counts_huge_pages(series->metric);
	/* The other evidence is the headline's. */
	if (cell->quantity->is_extra && is_split(cell))
		return false;
	/* A count's parts are exact, and replace the samples of a profile. */
	if (series->kind == METRIC_PROFILE)
		return !is_split(cell);
	/* The guest's clock counts each byte of a copy. */
	if (series->kind == METRIC_TIME && series_on(cell, BASE, CLOCK_SURPLUS))
		return false;
	if (type->flags & COST && cell->pair->base->measure->flags & SPOILS_TIMES)
		return false;
	return type->column || type->group;
}

static const char *unit_of(const struct cell *cell, const struct series *series)
{
	if (is_part_of_count(series->kind))
		return series->quantity->is_memory ? "bytes" : series->quantity->metric;
	/* A samples.csv that is read alone does not name its measure, but its parts show it. */
	if (metric_types[series->kind].flags & COST)
		return is_split(cell) ? "instructions" : cell->pair->base->measure->clock_unit;
	return same(series->unit, "1/op") ? "" : series->unit;
}

double noise_of_part(const struct cell *cell)
{
	return cell->quantity->noise.part * fmax(range_of(cell, BASE, cell->metric).mean,
						 range_of(cell, OTHER, cell->metric).mean);
}

/* The variance of a function's time, from the number of samples that it rests on. */
static double sampling_variance(const struct cell *cell, enum side side, const struct evidence *row)
{
	const double samples = range_of(cell, side, "profile_samples").mean *
			       trials_with(cell, side, "profile_samples");

	return pow(busy_per_operation(cell, side) / samples, 2) *
	       fmax(row->shares[side] / 100 * samples, 1);
}

/* The one rule for `moved`.  A profile is sampled, so its samples stand in for trials. */
bool has_moved(const struct cell *cell, const struct evidence *row)
{
	const enum side high = higher_side(row);
	const double lowest = range_of(cell, high, row->metric).min,
		     highest = range_of(cell, opposite(high), row->metric).max;
	const size_t trials = MIN(trials_with(cell, BASE, row->metric),
				  trials_with(cell, OTHER, row->metric));

	if (row->kind == METRIC_PROFILE)
		return fabs(row->net) > SAMPLING_ERRORS * sqrt(sampling_variance(cell, BASE, row) +
							       sampling_variance(cell, OTHER, row));
	if (is_part_of_count(row->kind))
		return fabs(row->net) > noise_of_part(cell) &&
		       (cell->has_twins ? is_higher_in_every_twin(cell, high, row->metric) :
					  lowest > highest);
	return lowest >
	       highest * fmax(MIN_RATIO,
			      trials == 1 ? metric_types[row->kind].single_trial_ratio : 0);
}

static struct evidence evidence_of(const struct cell *cell, const struct series *series)
{
	struct evidence row = { .cell = cell,
				.kind = series->kind,
				.metric = series->metric,
				.unit = unit_of(cell, series),
				.shares = { NAN, NAN } };

	for_each_side(side) {
		const double mean = is_part_of_count(row.kind) ?
					    mean_count(cell, side, row.metric) :
					    range_of(cell, side, row.metric).mean;

		row.values[side] = mean;
		if (is_part_of_count(row.kind))
			row.shares[side] = 100 * mean / mean_count(cell, side, cell->metric);
		if (row.kind == METRIC_PROFILE) {
			row.shares[side] = mean;
			row.values[side] *= busy_per_operation(cell, side) / 100;
		}
	}
	row.net = row.values[OTHER] - row.values[BASE];
	row.moved = has_moved(cell, &row);
	return row;
}

/* What only one side measured has no change, and goes by its size after those that have. */
static int by_kind_and_change(const void *a, const void *b)
{
	const struct evidence *x = a, *y = b;
	const double change_x = fmax(fabs(x->net), -1), change_y = fmax(fabs(y->net), -1);

	if (x->kind != y->kind || change_x != change_y)
		return CMP(x->kind, y->kind) ?: CMP(change_y, change_x);
	return CMP(fmax(y->values[BASE], y->values[OTHER]), fmax(x->values[BASE], x->values[OTHER])) ?:
		       strcmp(x->metric, y->metric);
}

void sort_evidence(struct evidence_list *rows)
{
	sort_list(rows, by_kind_and_change);
}

/* A cache line may gain or lose its name, but it does not turn into another that has one. */
static bool is_same_line(const struct evidence *gone, const struct evidence *added)
{
	if (gone->kind != METRIC_LINE || added->kind != METRIC_LINE || gone->values[OTHER] ||
	    added->values[BASE] || gone->partners.n || added->partners.n)
		return false;
	if (is_named_line(gone->kind, gone->metric) && is_named_line(added->kind, added->metric))
		return false;
	return fabs(gone->net + added->net) < SAME_LINE * added->net;
}

static void join_renamed_line(struct evidence *gone, struct evidence_list rows)
{
	for_each(added, &rows) {
		if (!is_same_line(gone, added))
			continue;
		added->net += gone->net;
		gone->net = 0;
		added->moved = has_moved(added->cell, added);
		gone->moved = false;
		strings_add(&added->partners, text_after(gone->metric, "."));
		strings_add(&gone->partners, text_after(added->metric, "."));
	}
}

struct evidence_list list_evidence(const struct cell *cell)
{
	struct evidence_list rows = { 0 };

	for_each_side(side) {
		for_each(index, &cell->records[side]->series) {
			const struct series *series = &side_of(cell, side)->series.at[*index];

			if (is_relevant(cell, series) &&
			    (side == BASE || !series_on(cell, BASE, series->metric)))
				*push(&rows) = evidence_of(cell, series);
		}
	}
	for_each(row, &rows)
		if (row->kind == METRIC_LINE)
			join_renamed_line(row, rows);
	sort_evidence(&rows);
	return rows;
}
