// SPDX-License-Identifier: GPL-2.0-only
/* A row of evidence as a line, such as "function-call IPIs per child: 2 -> 91". */
#include "harness/words/causes.h"

#define MAX_ENDS 3

const char *plain_name(const char *metric)
{
	if (starts_with(metric, VMSTAT_PREFIX))
		return metric + strlen(VMSTAT_PREFIX);
	return replace_all(metric, "ipi_call", "function-call IPIs", "ipi_tlb",
			   "TLB shootdown IPIs", "ipi_reschedule", "rescheduling IPIs",
			   "cpu_cycles", "cycles", "cpu_instructions", "instructions", "_", " ");
}

const char *place_name(enum metric_kind kind, const char *metric)
{
	if (kind == METRIC_EVENTS || kind == METRIC_TIME)
		return metric;
	return replace_all(text_after(metric, "."), STRING_SUFFIX, "");
}

const char *operation_name(const struct cell *cell)
{
	const struct series *rate = series_on(cell, BASE, "rate");
	const char *name = workload_fact(cell->pair->base, cell->key, "operation");

	return *name ? name : (rate ? printable(text_before(rate->unit, "/")) : "operation");
}

/* A quantity's floor is for the whole, and not for its parts. */
const char *amount_of(const struct evidence *row, double value)
{
	if (same(row->unit, "%"))
		return format("%.0f%%", value);
	if (is_size(row->unit))
		return quantity(value, row->unit);
	/* A part of a count may be far smaller than any whole. */
	if (quantity_in(row->unit)->floor ||
	    (quantity_in(row->unit)->is_count && value && value < 1))
		return figure(value);
	return quantity(value, row->unit);
}

const char *signed_amount(const struct evidence *row, double change)
{
	change = fabs(change) < ROUNDING ? 0 : change;
	return format("%c%s", change < 0 ? '-' : '+', amount_of(row, fabs(change)));
}

static const char *from_to(const char *what, const struct evidence *row)
{
	return format("%s: %s -> %s", printable(what), amount_of(row, row->values[BASE]),
		      amount_of(row, row->values[OTHER]));
}

static const char *lock_line(const struct evidence *time, const char *caller, const char *op)
{
	struct evidence waits = { .unit = "" }, longest = { .unit = time->unit };

	for_each_side(side) {
		const char *count = format("%s%s", metric_types[METRIC_LOCK_WAITS].prefix, caller),
			   *max = format("%s%s", metric_types[METRIC_LOCK_LONGEST].prefix, caller);

		waits.values[side] = range_of(time->cell, side, count).mean;
		longest.values[side] = range_of(time->cell, side, max).max;
	}
	/* As many waits as before, but longer: the tasks queue behind something else. */
	if (fabs(log(waits.values[OTHER] / waits.values[BASE])) < M_LN2)
		return from_to(format("wait for %s per %s", caller, op), time);
	return format("%s; %s; %s", from_to(format("%s, waits per %s", caller, op), &waits),
		      from_to("their time", time), from_to("longest", &longest));
}

static const char *worker_rates(const struct cell *cell, enum side side)
{
	return format("%s to %s", figure(range_of(cell, side, "slowest_worker_rate").mean),
		      figure(range_of(cell, side, "fastest_worker_rate").mean));
}

const char *part_in_short(const struct evidence *part)
{
	if (part->culprit)
		return culprit_in_short(part->culprit);
	return format("%s in %s%s", share_in_words(part->score),
		      format_if(part->kind == METRIC_STRING, "string iterations of "),
		      frame_name(printable(place_name(part->kind, part->metric))));
}

/* Its ends are those of the side that shares it more. */
static const char *shared_line_text(const struct evidence *row, const char *line, const char *op)
{
	const struct cell *cell = row->cell;
	const enum side side = higher_side(row);
	struct strings parts = string_list(
		from_to(format("%s, %s per %s", line_title(line), cell->quantity->noun, op), row));

	push_all(&parts, sharing_lines(side_of(cell, side), cell->records[side], line, MAX_ENDS));
	return replace_all(join(parts, ". "), ". true", ". True", ". false", ". False");
}

const char *evidence_in_words(const struct evidence *row)
{
	const struct cell *cell = row->cell;
	const char *op = operation_name(cell), *place = text_after(row->metric, ".");

	switch (row->kind) {
	case METRIC_LINE:
		return shared_line_text(row, place, op);
	case METRIC_FUNCTION:
	case METRIC_STRING:
		return format("%s %s per %s, %s", signed_amount(row, whole_change(cell)),
			      cell->quantity->noun, op, part_in_short(row));
	case METRIC_MEMORY:
		return memory_part_in_words(row);
	case METRIC_PATH:
		return culprit_in_words(row);
	case METRIC_PROFILE:
		return from_to(format("%s in %s per %s", quantity_in(row->unit)->noun ?: "time",
				      place, op),
			       row);
	case METRIC_EVENTS:
	case METRIC_TIME:
		return from_to(format("%s per %s", plain_name(row->metric), op), row);
	case METRIC_LOCK_TIME:
		return lock_line(row, place, op);
	case METRIC_LOCK_SLEEPS:
		return from_to(format("%s, sleeps per %s", place, op), row);
	case METRIC_PAGE_SIZE:
		return format("the page size changed: %s -> %s",
			      join(cell->records[BASE]->pages_obtained, " or "),
			      join(cell->records[OTHER]->pages_obtained, " or "));
	case METRIC_TABLES_SHARED:
		return format("page tables are shared only on %s",
			      label_of(cell, higher_side(row)));
	case METRIC_FAIRNESS:
		return format("slowest to fastest worker's %s/s, less fair on %s: %s -> %s", op,
			      label_of(cell, opposite(higher_side(row))), worker_rates(cell, BASE),
			      worker_rates(cell, OTHER));
	default:
		return from_to(metric_types[row->kind].heading, row);
	}
}
