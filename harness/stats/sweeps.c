// SPDX-License-Identifier: GPL-2.0-only
/* Lines through the results: the points that differ on one axis only. */
#include "harness/stats/rules.h"

const struct series *headline_of(const struct dataset *data, const struct record *record)
{
	const struct series *fallback = NULL;

	for_each(index, &record->series) {
		const struct series *series = &data->series.at[*index];

		if (series->kind == METRIC_HEADLINE && !series->quantity->is_extra)
			return series;
		if (!fallback && !record->versions.n && has_direction(series))
			fallback = series;
	}
	return fallback;
}

/* Orders a sweep's records by tasks or size; along any other axis, as they were read. */
static int along_axis(const void *a, const void *b)
{
	const struct record *x = *(const struct record *const *)a,
			    *y = *(const struct record *const *)b;

	return CMP(x->key.tasks, y->key.tasks) ?: CMP(x->key.size, y->key.size) ?: CMP(x, y);
}

struct sweeps find_sweeps(const struct dataset *data, const char *axis)
{
	struct sweeps sweeps = { 0 };
	struct map lines = { 0 };

	for_each(record, &data->records) {
		if (!headline_of(data, record))
			continue;

		const size_t index = map_intern(&lines, line_key(&record->key, axis));

		if (index >= sweeps.n)
			*push(&sweeps) = (struct sweep){ .axis = axis, .data = data };
		*push(&sweeps.at[index].records) = record;
	}
	for_each(sweep, &sweeps)
		sort_list(&sweep->records, along_axis);
	return sweeps;
}

/* line_key() decides, but is too slow to ask of every record again and again. */
static bool may_be_in_line(const struct point_key *a, const struct point_key *b, const char *axis)
{
	return same(a->workload, b->workload) && (a->tasks == b->tasks || same(axis, "tasks")) &&
	       (a->size == b->size || same(axis, "size"));
}

struct sweep sweep_through(const struct dataset *data, const struct record *record,
			   const char *axis)
{
	const char *line = line_key(&record->key, axis);
	struct sweep sweep = { .axis = axis, .data = data };

	for_each(peer, &data->records)
		if (may_be_in_line(&peer->key, &record->key, axis) &&
		    same(line_key(&peer->key, axis), line) && headline_of(data, peer))
			*push(&sweep.records) = peer;
	sort_list(&sweep.records, along_axis);
	return sweep;
}

/* By bisection: a pair's cells are in the order of the base's records, and then those it lacks. */
struct cell *headline_cell(const struct pair *pair, const struct record *base)
{
	const struct series *headline = headline_of(pair->base, base);
	struct cell *cells = pair->cells.at;
	size_t low = 0;

	for (size_t high = pair->cells.n; low < high;) {
		const size_t middle = (low + high) / 2;

		if (cells[middle].records[BASE] && cells[middle].records[BASE] < base)
			low = middle + 1;
		else
			high = middle;
	}
	for (; headline && low < pair->cells.n && cells[low].records[BASE] == base; low++)
		if (same(cells[low].metric, headline->metric))
			return &cells[low];
	return NULL;
}

const struct cell *headline_beside(const struct cell *cell)
{
	if (!cell->secondary || !cell->records[BASE])
		return NULL;
	return headline_cell(cell->pair, cell->records[BASE]);
}

struct cell_sweeps sweeps_of_cells(struct pair *pair, const char *axis)
{
	struct cell_sweeps sweeps = { 0 };

	for_each_in(sweep, find_sweeps(pair->base, axis)) {
		struct cell_sweep *cells = push(&sweeps);

		for_each(record, &sweep->records) {
			struct cell *cell = headline_cell(pair, *record);

			if (cell && !cell->mismatch)
				*push(cells) = cell;
		}
	}
	return sweeps;
}

struct cells cells_along(const struct pair *pair, const struct sweep *sweep)
{
	struct cells cells = { 0 };

	for_each(record, &sweep->records) {
		const struct cell *cell = headline_cell(pair, *record);

		if (cell && !cell->mismatch)
			*push(&cells) = cell;
	}
	return cells;
}

struct cells cells_through(const struct cell *cell, const char *axis)
{
	if (headline_cell(cell->pair, cell->records[BASE]) != cell)
		return (struct cells){ 0 };

	const struct sweep sweep = sweep_through(cell->pair->base, cell->records[BASE], axis);

	return cells_along(cell->pair, &sweep);
}
