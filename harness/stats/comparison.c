// SPDX-License-Identifier: GPL-2.0-only
/* Which cells there are: one for each metric that is judged, of each point of each pair. */
#include "harness/stats/rules.h"

/*
 * Of our own metrics, the headlines, percentiles and figures are judged.  Of other people's,
 * all are that have a better direction.
 */
static bool is_tested(const struct series *series, bool ours, bool beside_headline)
{
	if (!has_direction(series) || series->kind == METRIC_UNJUDGED)
		return false;
	return series->kind == METRIC_HEADLINE || series->kind == METRIC_PERCENTILE ||
	       series->kind == METRIC_FIGURE ||
	       !(ours || (beside_headline && is_our_counter(series->metric)));
}

/* A slower side may have made too few operations for its far tail.  That is no missing result. */
static bool lacks_only_its_tail(const struct cell *cell)
{
	for_each_side(side)
		if (!cell->records[side] || !cell->records[side]->passed)
			return false;
	return is_percentile(cell) && cell->mismatch;
}

/* Why a whole point cannot be compared is said once, at its headline. */
static bool repeats_a_mismatch(const struct cell *cell)
{
	const enum side side = has_values(cell->records[BASE]) ? BASE : OTHER;

	if (!cell->mismatch || !cell->quantity->is_extra ||
	    !series_on(cell, side, side_of(cell, side)->measure->headline->metric))
		return false;
	return cell->mismatch != NOT_MEASURED || !has_values(cell->records[opposite(side)]) ||
	       unlike_condition(cell);
}

static bool needs_no_row(const struct cell *cell)
{
	return lacks_only_its_tail(cell) || repeats_a_mismatch(cell) ||
	       (cell->quantity->is_incidental && cell->mismatch);
}

static void add_cell(struct comparison *comparison, struct cell cell, const struct series *series)
{
	cell.metric = printable(series->metric);
	cell.unit = printable(series->unit);
	cell.kind = series->kind;
	cell.quantity = series->quantity;
	cell.secondary = series->kind == METRIC_PERCENTILE || series->quantity->is_extra;
	in_pool(comparison->scratch, summarize_sides(&cell));

	const bool needless = in_pool(comparison->scratch, adds_nothing(&cell, series));

	pool_clear(comparison->scratch);
	if (!needless)
		*push(&comparison->cells) = cell;
}

static void add_cells(struct comparison *comparison, const struct pair *pair,
		      const struct record *base, const struct record *other)
{
	const struct cell point = { pair, base ? &base->key : &other->key,
				    .records = { base, other } };
	bool ours = false, beside_headline = false;

	for_each_side(side) {
		const struct record *record = point.records[side];

		ours |= record && (record->versions.n || side_of(&point, side)->ours);
		beside_headline |= record && has_headline(side_of(&point, side), record);
	}
	for_each_side(side) {
		if (!point.records[side])
			continue;
		for_each(index, &point.records[side]->series) {
			const struct series *series = &side_of(&point, side)->series.at[*index];
			const struct series *earlier =
				side == OTHER ? series_on(&point, BASE, series->metric) : NULL;

			if (is_tested(series, ours, beside_headline) &&
			    !details_a_count(side_of(&point, side), point.records[side], series) &&
			    !(earlier && is_tested(earlier, ours, beside_headline)))
				add_cell(comparison, point, series);
		}
	}
}

/* A count's percentile that has no verdict has an interval too wide to be worth a row. */
static bool says_nothing(const struct cell *cell)
{
	if (cell->quantity->is_incidental)
		return cell->test.verdict == SAME;
	return is_percentile(cell) && cell->quantity->is_count &&
	       cell->test.verdict == UNRESOLVED && !is_suspect(cell);
}

/* Also gives each pair its cells, which are in the order of the pairs. */
static void keep_cells(struct comparison *comparison, bool (*is_dropped)(const struct cell *))
{
	struct cell_array *cells = &comparison->cells;
	const size_t all = cells->n;
	size_t next = 0;

	cells->n = 0;
	for_each(pair, &comparison->pairs) {
		pair->cells = (struct cell_array){ 0 };
		for (; next < all && cells->at[next].pair == pair; next++) {
			if (is_dropped(&cells->at[next]))
				continue;
			pair->cells.at = pair->cells.at ?: &cells->at[cells->n];
			pair->cells.n++;
			cells->at[cells->n++] = cells->at[next];
		}
	}
}

struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options)
{
	struct comparison comparison = { .sides = *sides,
					 .options = *options,
					 .scratch = pool_new() };

	add_pairs(&comparison);
	for_each(pair, &comparison.pairs) {
		match_records(pair);
		with_temporaries(measure_drift(pair));
		for_each(record, &pair->base->records)
			add_cells(&comparison, pair, record, partner_of(pair, BASE, record));
		for_each(record, &pair->other->records)
			if (!partner_of(pair, OTHER, record))
				add_cells(&comparison, pair, NULL, record);
	}
	keep_cells(&comparison, needs_no_row);
	judge_cells(&comparison);
	if (!options->all_cells)
		keep_cells(&comparison, says_nothing);
	for_each(cell, &comparison.cells)
		comparison.verdicts[cell->test.verdict]++;
	return comparison;
}

struct comparison compare_two(const struct datasets *sides, size_t base, size_t other,
			      const struct compare_options *options)
{
	struct datasets two = { 0 };

	*push(&two) = sides->at[base];
	*push(&two) = sides->at[other];
	return compare_datasets(&two, options);
}

const struct cell *find_cell(const struct comparison *comparison, const struct record *base,
			     const char *metric)
{
	for_each(cell, &comparison->cells)
		if (cell->records[BASE] == base && same(cell->metric, metric))
			return cell;
	return NULL;
}
