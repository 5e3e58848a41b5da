// SPDX-License-Identifier: GPL-2.0-only
/* What a comparison or a history means to a script.  docs/files.md has the table. */
#include "harness/stats/history.h"

static double timed_out_share(const struct record *record)
{
	return record && record->timed_out ?
		       (double)record->timed_out / (record->timed_out + record->passed) :
		       0;
}

/* Its value leaves out trials that may have been its worst. */
static bool times_out_more(const struct cell *cell)
{
	return timed_out_share(cell->records[OTHER]) > timed_out_share(cell->records[BASE]);
}

static bool hangs_only_on_other(const struct cell *cell)
{
	return fails_only_on_other(cell) && cell->records[OTHER]->failure_status == TRIAL_TIMED_OUT;
}

/* A point that the machine cannot run is skipped, and is no gap. */
static bool is_gap(const struct record *record)
{
	if (record->failure_status == TRIAL_SKIPPED && !record->passed)
		return same(record->failure, DELETED_FROM_PLAN) ||
		       same(record->failure, OVER_BUDGET);
	return is_mostly_lost(record) || (record->passed && !has_values(record));
}

/* A planned point gave no result. */
static bool has_gaps(const struct dataset *data)
{
	for_each(record, &data->records)
		if (is_gap(record))
			return true;
	return data->undone.n || data->stalled_without_cpus;
}

/* Correctness reproducers give no cells, so the records are looked at too. */
static bool has_lone_point(const struct pair *pair, enum side side)
{
	for_each(record, &dataset_on(pair, side)->records)
		if (has_values(record) && !has_values(partner_of(pair, side, record)))
			return true;
	return false;
}

bool is_complete(const struct pair *pair)
{
	for_each(cell, &pair->cells)
		if (cell->mismatch || times_out_more(cell))
			return false;
	return !has_gaps(pair->base) && !has_gaps(pair->other) && !has_lone_point(pair, BASE) &&
	       !has_lone_point(pair, OTHER);
}

bool is_all_compared(const struct comparison *comparison)
{
	if (comparison->sides.n == 1)
		return !has_gaps(comparison->sides.at[0]);
	for_each(pair, &comparison->pairs)
		if (!is_complete(pair))
			return false;
	return !comparison->unpaired.n;
}

enum exit_status comparison_status(const struct comparison *comparison)
{
	bool measured = comparison->cells.n;

	for_each(cell, &comparison->cells)
		if (cell->test.verdict == SLOWER || hangs_only_on_other(cell))
			return EXIT_FINDING;
	for_each(side, &comparison->sides) {
		if ((*side)->incidents.n)
			return EXIT_FINDING;
		for_each(record, &(*side)->records)
			measured |= record->passed > 0;
	}
	return measured && is_all_compared(comparison) ? EXIT_CLEAN : EXIT_UNMEASURED;
}

/* A race that every kernel has says nothing of this one. */
bool last_kernel_misbehaved(const struct history *history)
{
	const struct pair *last = pair_before(history, history->sides.n - 1);

	for_each(incident, &last->other->incidents)
		if (!incident->known)
			return true;
	for_each(cell, &last->cells)
		if (hangs_only_on_other(cell))
			return true;
	return false;
}

/* Whether all that any kernel measured was followed to the last one. */
bool reaches_last_kernel(const struct history *history)
{
	const struct pair *last = pair_before(history, history->sides.n - 1);

	for_each(line, &history->lines)
		if (!line->compared_on_last)
			return false;
	for_each(cell, &last->cells)
		if (times_out_more(cell))
			return false;
	for_each(step, &history->dismissed)
		if (step->cell.mismatch &&
		    step->cell.test.change * direction_of(step->cell.unit) < 0)
			return false;
	return history->lines.n && !has_gaps(last->other);
}

enum exit_status history_status(const struct history *history)
{
	bool slower = last_kernel_misbehaved(history);

	for_each(step, &history->steps)
		slower |= lasts_to_the_end(history, step);
	/* Percentiles have no lines, which could speak against the comparison. */
	for_each(cell, &history->losses_without_step)
		slower |= is_percentile(*cell);
	if (slower)
		return EXIT_FINDING;
	return reaches_last_kernel(history) && !history->losses_without_step.n ? EXIT_CLEAN :
										 EXIT_UNMEASURED;
}
