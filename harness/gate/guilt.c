// SPDX-License-Identifier: GPL-2.0-only
/* Which patch of a series a failed check is due to, and where in the kernel its cost lies. */
#include "harness/gate/gate.h"

/* The series' kernels are the base, and each patch that changes code. */
static const struct gate_patch *patch_at(const struct gate *gate, size_t kernel)
{
	for_each(patch, &gate->patches)
		if (patch->changes_code && !--kernel)
			return patch;
	return NULL;
}

static const struct cell *step_at(const struct gate_measure *measured, size_t kernel,
				  const struct cell *cell)
{
	const struct record *before = matching_record(measured->series.at[kernel - 1],
						      cell->records[BASE]);
	struct comparison *two = &measured->steps[kernel];

	if (!two->sides.n)
		*two = compare_two(&measured->series, kernel - 1, kernel,
				   &(struct compare_options){ .as_gate = true, .all_cells = true });

	const struct cell *step = before ? find_cell(two, before, cell->metric) : NULL;

	return step && !step->mismatch ? step : NULL;
}

static bool is_notable(const struct cell *step)
{
	return loss_of(step) > step->thresholds.smallest / 2;
}

/*
 * The guilty patch is the one after which the loss stays over its limit.  If that patch adds next
 * to nothing, it is the one that adds most.  Returns 0 if some patch was not measured at the point.
 */
static size_t guilty_kernel(const struct gate_measure *measured, const struct cell *cell,
			    double limit)
{
	size_t crossing = 0, largest = 0;
	double total = 0, most = -INFINITY;

	for (size_t i = 1; i < measured->series.n; i++) {
		const struct cell *step = step_at(measured, i, cell);

		if (!step)
			return 0;
		if (expm1(total) <= limit)
			crossing = is_notable(step) ? i : 0;
		if (step->test.change > most) {
			most = step->test.change;
			largest = i;
		}
		total += step->test.change;
	}
	return crossing ?: largest;
}

static void blame_for_loss(const struct gate *gate, const struct gate_measure *measured,
			   struct gate_check *check)
{
	const size_t guilty = guilty_kernel(measured, check->cell,
					    limit_of(check->cell, &gate->allowances));

	if (!guilty)
		return;
	check->guilty = patch_at(gate, guilty);
	if (is_finding(step_at(measured, guilty, check->cell)))
		check->details = leading_causes(step_at(measured, guilty, check->cell));
	for (size_t i = 1; i < measured->series.n; i++) {
		const struct cell *step = step_at(measured, i, check->cell);

		if (i != guilty && is_notable(step))
			strings_addf(&check->details, "%s adds %s",
				     patch_title(gate, patch_at(gate, i)),
				     amount_text(step, step->test.change, is_factor(step)));
	}
}

static bool goes_wrong(const struct dataset *data, const struct record *like)
{
	const struct record *record = matching_record(data, like);

	for_each(incident, &data->incidents)
		if (&data->records.at[incident->record] == record)
			return true;
	return is_mostly_lost(record);
}

static const struct gate_patch *first_to_go_wrong(const struct gate *gate, struct datasets series,
						  const struct record *record)
{
	for (size_t i = 1; i < series.n && matching_record(series.at[i], record); i++)
		if (goes_wrong(series.at[i], record))
			return patch_at(gate, i);
	return NULL;
}

void blame_patch(const struct gate *gate, const struct gate_measure *measured,
		 struct gate_check *check, const struct record *record)
{
	if (!patch_at(gate, 2))
		check->guilty = patch_at(gate, 1);
	else if (check->cell && !check->cell->mismatch)
		blame_for_loss(gate, measured, check);
	else
		check->guilty = first_to_go_wrong(gate, measured->series, record);
}
