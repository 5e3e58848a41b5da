// SPDX-License-Identifier: GPL-2.0-only
/* The sentences that open the mail, the page and the summary picture. */
#include "harness/report/report.h"

/* A known race is no regression: every kernel has it, and which one hits it is chance. */
const struct incident *leading_incident(const struct dataset *data)
{
	for_each(incident, &data->incidents)
		if (!incident->known)
			return incident;
	return data->incidents.at;
}

static bool has_unknown_error(const struct dataset *data)
{
	return data->incidents.n && !leading_incident(data)->known;
}

const struct dataset *side_with_error(const struct report *report)
{
	const struct dataset *found = NULL;

	for_each(side, &report->comparison.sides)
		if (has_unknown_error(*side) ||
		    ((*side)->incidents.n && !(found && has_unknown_error(found))))
			found = *side;
	return found;
}

static const struct cell *first_of(const struct report *report, bool (*wanted)(const struct cell *))
{
	const struct cells cells = ranked_cells(&report->comparison, NULL, wanted);

	return cells.n ? cells.at[0] : NULL;
}

static bool may_be_slower(const struct cell *cell)
{
	return is_suspect(cell) && !cell->percentile &&
	       cell->test.change * cell->thresholds.better < 0;
}

const struct cell *leading_cell(const struct report *report)
{
	return report->worst ?: first_of(report, may_be_slower);
}

const char *subject_line(const struct report *report)
{
	const struct datasets *sides = &report->comparison.sides;
	const struct cell *worst = report->worst, *lost = first_of(report, fails_only_on_other);
	const struct dataset *erring = side_with_error(report);

	/* It is no regression if the base misbehaves too. */
	if (erring &&
	    (sides->n == 1 || (has_unknown_error(erring) && !has_unknown_error(sides->at[0]))))
		return format("[%s] mm: %s misbehaves under %s",
			      sides->n > 1 ? "REGRESSION" : "BUG", erring->label,
			      workload_name(
				      &erring->records.at[leading_incident(erring)->record].key));
	if (worst)
		return format("[REGRESSION] mm: %s%s %s on %s%s", workload_name(worst->key),
			      worst->percentile ? " latency" : "",
			      is_counted(worst) ? change_as_predicate(worst, true) :
						  change_in_words(worst),
			      label_of(worst, 1), worst->test.provisional ? " (provisional)" : "");
	if (lost)
		return format("[REGRESSION] mm: %s %s on %s", workload_name(lost->key),
			      status_names[lost->records[1]->failure_status], label_of(lost, 1));
	if (sides->n == 1)
		return format("mm: measurements of %s", sides->at[0]->label);
	return format("mm: cost of %s against %s", report->comparison.pairs.at[0].other->label,
		      sides->at[0]->label);
}

static const char *task_phrase(const struct cell *cell)
{
	if (cell->key->tasks < 2)
		return cell->key->tasks ? " with one task" : "";
	return format(" with %u %s", cell->key->tasks, task_noun(cell->pair->base, cell->key));
}

static const char *finding_sentence(const struct cell *cell)
{
	const char *unit = is_counted(cell) ? format(" per %s", operation_name(cell)) : "";

	return format(
		"%s%s%s %s on %s than on %s: %s%s instead of %s (95%% interval of the change: %s%s).",
		format_if(!is_headline(cell->metric), "The %s of ", cell->metric),
		point_name(cell->pair->base, cell->key, ""), task_phrase(cell),
		change_as_predicate(cell, true), label_of(cell, 1), label_of(cell, 0),
		side_text(cell, 1), unit, side_text(cell, 0), interval_text(cell),
		cell->test.provisional ? "; provisional" : "");
}

/* With nothing slower, what matters is how large a cost the data still allow. */
static const char *cost_sentence(const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const unsigned int *counts = comparison->verdicts;
	const struct cells suspects = ranked_cells(comparison, NULL, may_be_slower);
	const char *base = comparison->sides.at[0]->label;
	const struct cell *widest = NULL;
	double max = 0;

	for_each(cell, &comparison->cells) {
		const double loss = cell->test.margin - cell->thresholds.better * cell->test.change;

		if (!cell->mismatch && !cell->percentile && loss > max) {
			max = loss;
			widest = cell;
		}
	}
	if (comparison->sides.n == 1)
		return format(
			"These are measurements of %s alone, with no kernel to compare them with.",
			base);
	if (comparison->cells.n == counts[INCOMPARABLE])
		return "No speed could be compared between the kernels.";
	if (suspects.n)
		return format(
			"No slowdown is established against %s, but %zu %s open: %s %s (95%% interval of the change: %s). About %s of each kernel should settle that.",
			base, suspects.n, suspects.n > 1 ? "are" : "is", cell_name(suspects.at[0]),
			change_as_predicate(suspects.at[0], false), interval_text(suspects.at[0]),
			plural(suspects.at[0]->test.boots_needed, "more boot"));
	return format(
		"No slowdown %s against %s. Verdicts: %s.%s%s",
		counts[UNRESOLVED] + counts[INCOMPARABLE] ? "is established, or ruled out," :
							    "was found",
		base, verdict_counts(comparison, NULL),
		format_if(report->findings.n, " %s", finding_sentence(report->findings.at[0])),
		format_if(widest, " The largest loss that the intervals leave open is %s (%s).",
			  percent_text(widest, -widest->thresholds.better * max) + 1,
			  cell_name(widest)));
}

const char *lead_sentence(const struct report *report)
{
	const struct dataset *erring = side_with_error(report);
	const char *speed = report->worst ? finding_sentence(report->worst) : cost_sentence(report);
	const struct cell *lost = first_of(report, fails_only_on_other);

	if (lost && !erring)
		return format("%s finishes on %s, but %s on %s: %s. %s", cell_name(lost),
			      label_of(lost, 0), failure_text(lost->records[1]), label_of(lost, 1),
			      lost->records[1]->failure, report->worst ? speed : "");
	return erring ? format("%s. %s", incident_text(erring, leading_incident(erring)), speed) :
			speed;
}

/* Not slower, and its interval excludes a loss of --smallest.  It may be unresolved. */
static bool is_unaffected(const struct cell *cell)
{
	const struct test *test = &cell->test;

	return test->verdict != SLOWER &&
	       expm1(test->margin - cell->thresholds.better * test->change) <
		       cell->thresholds.smallest;
}

static const char *place_on(const char *axis, const struct cell *cell)
{
	return format("%s=%s", axis, key_field(cell->key, axis));
}

static const char *result_at(const char *axis, const struct cell *cell)
{
	return format("at %s the change is %s, %s", place_on(axis, cell),
		      percent_text(cell, cell->test.change), verdict_names[cell->test.verdict]);
}

static const char *onset_along(const struct report *report, const char *axis)
{
	const struct cell *cell = report->worst;
	const struct sweep sweep = sweep_through(cell->pair->base, cell->records[0], axis);
	const struct cell *before = NULL, *unaffected = NULL;

	for_each(record, &sweep.records) {
		const struct cell *at = headline_cell(cell->pair, *record);

		if (sweep.records.n < 2 || !at || at->mismatch)
			continue;
		if (at->test.verdict != SLOWER) {
			before = at;
			unaffected = is_unaffected(at) ? at : unaffected;
			continue;
		}

		const char *first = format("%s (%s)", place_on(axis, at), change_in_words(at));

		if (!before)
			return format("It is already there at the smallest point measured, %s.",
				      first);
		if (before == unaffected)
			return format("It starts at %s; %s.", first, result_at(axis, before));
		if (unaffected)
			return format("It is absent at %s and present at %s; %s.",
				      place_on(axis, unaffected), first, result_at(axis, before));
		return format("It is present at %s, and may be lower down too: %s.", first,
			      result_at(axis, before));
	}
	return "";
}

const char *onset_sentence(const struct report *report)
{
	if (!report->worst || report->worst->percentile)
		return "";
	return join(string_list(onset_along(report, "tasks"), onset_along(report, "size")), " ");
}

const char *machine_line(const struct dataset *data)
{
	const char *engine = dataset_fact(data, "engine");
	const char *cpu = dataset_fact(data,
				       *dataset_fact(data, "cpu_model") ? "cpu_model" : "arch");

	if (!*dataset_fact(data, "cpus"))
		return "machine not recorded";
	return format("%s, %s, %s, %s%s", *engine ? engine : cpu,
		      plural(strtoul(dataset_fact(data, "cpus"), NULL, 10), "CPU"),
		      plural(strtoul(dataset_fact(data, "nodes"), NULL, 10), "node"),
		      dataset_fact(data, "memory"),
		      format_if(!*engine && data->virtual_machine, ", virtual (%s)",
				dataset_fact(data, "hypervisor")));
}
