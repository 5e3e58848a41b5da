// SPDX-License-Identifier: GPL-2.0-only
/* Whether one metric of one point is within its bound, and whether another boot is needed to tell.
 */
#include "harness/gate/gate.h"

double loss_of(const struct cell *cell)
{
	return expm1(cell->test.change);
}

double limit_of(const struct cell *cell, const struct allowances *allowances)
{
	const struct allowance *allowance = allowance_for(allowances, cell);

	return fmax(cell->thresholds.smallest, allowance ? loss_allowed_by(allowance, cell) : 0);
}

static unsigned int failures(const struct record *record)
{
	return record->failed + record->timed_out;
}

static unsigned int attempts(const struct record *record)
{
	return record ? record->passed + failures(record) : 0;
}

/* A point that says how noisy it is cannot show a smaller loss, however often it is run. */
static bool may_be_over(const struct cell *cell, double limit)
{
	return loss_of(cell) > fmax(limit, 2 * noise_floor(cell));
}

/* Some counts jump with the layout of mappings.  If only the new kernel's do, that is its doing. */
static bool is_within_spread_of_base(const struct cell *cell)
{
	const struct range base = range_of(cell, BASE, cell->metric);

	return fewest_boots(cell) >= MAX_BOOTS_OF_POINT && cell->test.change < cell->test.margin &&
	       loss_of(cell) < base.max / base.min - 1;
}

enum gate_state judge_cell(const struct cell *cell, const struct allowances *allowances)
{
	const double limit = limit_of(cell, allowances);

	if (fails_only_on_other(cell))
		return failures(cell->records[OTHER]) > 1 ? GATE_FAIL : GATE_UNKNOWN;
	if (cell->mismatch)
		return GATE_UNKNOWN;
	if (loss_of(cell) <= cell->thresholds.smallest || cell->test.verdict == SAME)
		return GATE_PASS;
	if (loss_of(cell) <= limit)
		return GATE_ACCEPTED;
	if (cell->test.verdict == SLOWER && !cell->test.provisional)
		return GATE_FAIL;
	return !may_be_over(cell, limit) || is_within_spread_of_base(cell) ? GATE_SKIP :
									     GATE_UNKNOWN;
}

/* One boot clears a point only if it is well inside its bound. */
bool needs_another_boot(const struct cell *cell, const struct allowances *allowances)
{
	const double near_limit = limit_of(cell, allowances) - cell->thresholds.smallest / 2;

	if (MAX(attempts(cell->records[BASE]), attempts(cell->records[OTHER])) >=
	    MAX_BOOTS_OF_POINT)
		return false;
	if (judge_cell(cell, allowances) == GATE_UNKNOWN)
		return true;
	return cell->test.provisional && may_be_over(cell, near_limit);
}

/* Process ids, line numbers and offsets differ between two kernels that have one fault. */
static const char *without_numbers(const char *error)
{
	struct buf text = { 0 };

	for (; *error; error++) {
		if (starts_with(error, "0x"))
			error += 1 + strspn(error + 2, DIGITS "abcdef");
		else if (!is_digit(*error))
			buf_add(&text, error, 1);
	}
	return buf_text(&text);
}

static bool has_error(const struct dataset *data, const char *error)
{
	for_each(incident, &data->incidents)
		if (same(without_numbers(incident->what), without_numbers(error)))
			return true;
	return false;
}

/* A race that every kernel has, or an error that the base has too, is not the series' doing. */
const struct incident *new_error(const struct pair *pair, const struct record *record)
{
	for_each(incident, &pair->other->incidents)
		if (!incident->known && &pair->other->records.at[incident->record] == record &&
		    !has_error(pair->base, incident->what))
			return incident;
	return NULL;
}
