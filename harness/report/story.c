// SPDX-License-Identifier: GPL-2.0-only
/* The sentences that open the mail, the page and the summary picture. */
#include <math.h>

#include "harness/report/report.h"

const struct dataset *misbehaving(const struct report *report)
{
	const struct datasets *sides = &report->comparison.sides;

	for (size_t i = sides->n; i--;)
		if (sides->at[i]->incidents.n)
			return sides->at[i];
	return NULL;
}

/* A base that misbehaves is no regression of the other kernel. */
static bool newly_misbehaves(const struct report *report)
{
	return misbehaving(report) && !report->comparison.sides.at[0]->incidents.n;
}

static const struct cell *first_of(const struct report *report, bool (*wanted)(const struct cell *))
{
	const struct cells cells = ranked_cells(&report->comparison, NULL, wanted);

	return cells.n ? cells.at[0] : NULL;
}

static bool may_be_slower(const struct cell *cell)
{
	return is_suspect(cell) && !cell->percentile &&
	       cell->judgement.change * cell->standards.better < 0;
}

const struct cell *leading_cell(const struct report *report)
{
	return report->worst ? report->worst : first_of(report, may_be_slower);
}

const char *subject_line(const struct report *report)
{
	const struct datasets *sides = &report->comparison.sides;
	const struct cell *worst = report->worst, *lost = first_of(report, is_lost);
	const struct dataset *broken = misbehaving(report);

	if (broken && (newly_misbehaves(report) || sides->n == 1))
		return format("[%s] mm: %s misbehaves under %s",
			      sides->n > 1 ? "REGRESSION" : "BUG", broken->label,
			      workload_name(
				      &broken->records.at[broken->incidents.at[0].record].key));
	if (worst)
		return format("[REGRESSION] mm: %s%s %s on %s%s", workload_name(worst->key),
			      worst->percentile ? " latency" : "", change_in_words(worst),
			      worst->pair->other->label,
			      worst->judgement.provisional ? " (provisional)" : "");
	if (lost)
		return format("[REGRESSION] mm: %s %s on %s", workload_name(lost->key),
			      lost->records[1]->trouble_status, lost->pair->other->label);
	if (sides->n == 1)
		return format("mm: measurements of %s", sides->at[0]->label);
	return format("mm: cost of %s against %s", report->comparison.pairs.at[0].other->label,
		      sides->at[0]->label);
}

static const char *task_phrase(const struct cell *cell)
{
	const char *word = dataset_fact(cell->pair->base, format("tasks.%s", cell->key->workload));

	if (cell->key->tasks < 2)
		return cell->key->tasks ? " with one task" : "";
	return format(" with %u %s", cell->key->tasks,
		      *word && !strchr(word, ' ') ? word : "tasks");
}

static const char *finding_sentence(const struct cell *cell)
{
	const char *unit = starts_with(cell->unit, "instructions") ?
				   format(" instructions per %s", operation_name(cell)) :
				   "";

	return format(
		"%s%s%s is %s on %s than on %s: %s%s instead of %s (95%% interval of the change: %s%s).",
		is_headline(cell->metric) ? "" : format("The %s of ", cell->metric),
		point_name(cell->pair->base, cell->key, ""), task_phrase(cell),
		change_in_words(cell), cell->pair->other->label, cell->pair->base->label,
		quantity(side_value(cell, 1), cell->unit), unit,
		quantity(side_value(cell, 0), cell->unit), interval_text(cell),
		cell->judgement.provisional ? "; provisional" : "");
}

/* With nothing slower, what matters is how large a cost the data still allow. */
static const char *cost_sentence(const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	const unsigned int *counts = comparison->verdicts;
	const struct cells suspects = ranked_cells(comparison, NULL, may_be_slower);
	const struct cell *loosest = NULL;
	double most = 0;

	for_each(cell, &comparison->cells) {
		const double loss = cell->judgement.margin -
				    cell->standards.better * cell->judgement.change;

		if (!cell->note && !cell->percentile && loss > most) {
			most = loss;
			loosest = cell;
		}
	}
	if (comparison->cells.n == counts[INCOMPARABLE])
		return "No speed could be compared between the kernels.";
	if (suspects.n)
		return format(
			"No slowdown is established against %s, but %zu %s open: %s may be %s (95%% interval of the change: %s). About %s of each kernel should settle that.",
			comparison->sides.at[0]->label, suspects.n, suspects.n > 1 ? "are" : "is",
			cell_name(suspects.at[0]), change_in_words(suspects.at[0]),
			interval_text(suspects.at[0]),
			plural(suspects.at[0]->judgement.boots_needed, "more boot"));
	return format("%s against %s. Verdicts: %s.%s%s",
		      counts[UNRESOLVED] + counts[INCOMPARABLE] ?
			      "No slowdown is established, or ruled out," :
			      "No slowdown was found",
		      comparison->sides.at[0]->label, tally_text(comparison, NULL),
		      report->findings.n ? format(" %s", finding_sentence(report->findings.at[0])) :
					   "",
		      loosest ?
			      format(" The largest loss that the intervals leave open is %s (%s).",
				     change_as_percent(-loosest->standards.better * most,
						       loosest->pair->exact) +
					     1,
				     cell_name(loosest)) :
			      "");
}

const char *lead_sentence(const struct report *report)
{
	const struct datasets *sides = &report->comparison.sides;
	const struct dataset *broken = misbehaving(report);
	const char *speed =
		report->worst ?
			finding_sentence(report->worst) :
		sides->n > 1 ?
			cost_sentence(report) :
			format("These are measurements of %s alone, with no kernel to compare them with.",
			       sides->at[0]->label);

	const struct cell *lost = first_of(report, is_lost);

	if (lost && !broken)
		return format("%s finishes on %s, but %s. %s", cell_name(lost),
			      lost->pair->base->label, lost->note, report->worst ? speed : "");
	return broken ? format("%s. %s", incident_text(broken, broken->incidents.at), speed) :
			speed;
}

static const char *onset_along(const struct report *report, const struct cell *cell,
			       const char *axis)
{
	const struct sweep sweep = sweep_through(cell->pair->base, cell->records[0], axis);
	const struct cell *before = NULL;

	for_each(record, &sweep.records) {
		const struct cell *at = headline_cell(&report->comparison, cell->pair, *record);

		if (sweep.records.n < 2 || !at || at->note)
			continue;
		if (at->judgement.verdict != cell->judgement.verdict) {
			before = at;
			continue;
		}
		if (!before)
			return format(
				"It is already there at the smallest point measured, %s=%s (%s).",
				axis, key_field(at->key, axis), change_in_words(at));
		return format("It starts at %s=%s (%s); at %s=%s the change is %s, %s.", axis,
			      key_field(at->key, axis), change_in_words(at), axis,
			      key_field(before->key, axis),
			      change_as_percent(before->judgement.change, cell->pair->exact),
			      verdict_names[before->judgement.verdict]);
	}
	return "";
}

const char *onset_sentence(const struct report *report, const struct cell *cell)
{
	struct buf text = { 0 };

	if (!cell->percentile) {
		buf_item(&text, " ", onset_along(report, cell, "tasks"));
		buf_item(&text, " ", onset_along(report, cell, "size"));
	}
	return buf_text(&text);
}

const char *machine_line(const struct dataset *data)
{
	const char *engine = dataset_fact(data, "engine"),
		   *hypervisor = dataset_fact(data, "hypervisor");
	const char *model =
		*engine ?
			engine :
			dataset_fact(data, *dataset_fact(data, "cpu_model") ? "cpu_model" : "arch");

	if (!*dataset_fact(data, "cpus"))
		return "machine not recorded";
	return format("%s, %s, %s, %s%s", model,
		      plural(strtoul(dataset_fact(data, "cpus"), NULL, 10), "CPU"),
		      plural(strtoul(dataset_fact(data, "nodes"), NULL, 10), "node"),
		      dataset_fact(data, "memory"),
		      *engine || same(hypervisor, "none seen") ?
			      "" :
			      format(", virtual (%s)", hypervisor));
}
