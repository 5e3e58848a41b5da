// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as text that fits a mail: what stands above and below its table. */
#include "harness/report/report.h"

#define MAX_SUSPECTS 8
#define MAX_EXPLAINED 12

static void add_side_caveats(struct buf *out, const struct dataset *data)
{
	for_each(incident, &data->incidents)
		add_wrapped(out, "KERNEL: ", incident_text(data, incident));
	for_each_in(note, side_notes(data, true))
		add_wrapped(out, "Note: ", *note);
}

void say_unpaired(const struct comparison *comparison)
{
	for_each(side, &comparison->unpaired)
		say_line(unpaired_text(*side));
}

void add_caveats(struct buf *out, const struct pair *pair)
{
	const struct strings differences = list_differences(pair);

	if (differences.n)
		buf_printf(out, "Differences between the sides:\n");
	for_each(difference, &differences)
		add_wrapped(out, "  - ", *difference);
	add_side_caveats(out, pair->base);
	add_side_caveats(out, pair->other);
	for_each_in(caveat, spelling_caveats(pair))
		add_wrapped(out, "Note: ", *caveat);
}

static bool only_counters_moved(const struct cell *cell)
{
	return !is_finding(cell) && !is_suspect(cell) && has_evidence(cell);
}

void add_suspects(struct buf *out, const struct comparison *comparison, const struct pair *pair)
{
	const struct cells suspects = ranked_cells(comparison, pair, is_suspect);
	const struct cells counted = ranked_cells(comparison, pair, only_counters_moved);

	if (suspects.n)
		buf_printf(out, "\nSuspects: large changes that noise could still explain\n");
	for (size_t i = 0; i < MIN(suspects.n, MAX_SUSPECTS); i++) {
		const struct cell *cell = suspects.at[i];
		const unsigned int more = cell->test.boots_needed;

		add_wrappedf(out, "  ? ", "%s: maybe %s; %s%s of each kernel should settle it",
			     cell_name(cell), change_in_words(cell),
			     more == MANY_BOOTS ? "over " : "", plural(more, "more boot"));
		if (has_evidence(cell))
			add_causes(out, cell, false);
	}
	if (suspects.n > MAX_SUSPECTS)
		buf_printf(out, "  and %zu more in the table\n", suspects.n - MAX_SUSPECTS);
	if (counted.n)
		buf_printf(out,
			   "\nCounters that moved, though no change of speed is established\n");
	for (size_t i = 0; i < MIN(counted.n, MAX_SUSPECTS); i++) {
		add_wrapped(out, "  ? ", cell_name(counted.at[i]));
		add_causes(out, counted.at[i], false);
	}
}

static const char *side_title(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");

	return format("%s (%s%s)", data->label,
		      format_if(*release && !same(release, data->label), "%s, ", release),
		      boots_measured(data));
}

static void add_findings(struct buf *out, const struct comparison *comparison,
			 const struct pair *pair)
{
	const struct cells findings = ranked_cells(comparison, pair, is_finding);

	for (size_t i = 0; i < MIN(findings.n, MAX_EXPLAINED); i++) {
		const struct cell *cell = findings.at[i];

		buf_printf(out, "%s", i ? "" : "\nFindings\n");
		add_wrappedf(out, "  ", "%s: %s", cell_name(cell), change_in_words(cell));
		if (!cell->percentile)
			add_causes(out, cell, false);
	}
	buf_printf(out, "\n");
	add_wrapped(out, "", method_text(comparison, pair));
	add_wrappedf(out, "Result: ", "%s%s.",
		     pair->base->incidents.n + pair->other->incidents.n ? "a kernel misbehaved; " :
									  "",
		     verdict_counts(comparison, pair));
}

/* One kernel alone has only its values to show. */
void add_values(struct buf *out, const struct dataset *data)
{
	struct strings mixtures = { 0 };

	add_mixtures(&mixtures, data);
	for_each(mixture, &mixtures)
		add_wrapped(out, "Note: ", *mixture);
	add_side_caveats(out, data);
	for_each(record, &data->records) {
		for_each(index, &record->series) {
			const struct series *series = &data->series.at[*index];
			const char *value = same(series->metric, "checks") && !record->failure ?
						    "pass" :
						    NULL;

			if (is_headline(series->metric))
				value = quantity(exp(summarize(series, 1).mean), series->unit);
			if (value && starts_with(series->unit, "instructions"))
				value = format("%s instr./op", value);
			if (value)
				add_wrapped(out, format("%20.20s  ", value),
					    name_with_tasks(data, &record->key));
		}
	}
}

static void add_pair(struct buf *out, const struct comparison *comparison, const struct pair *pair)
{
	add_wrapped(out, "Host:  ", pair->host);
	add_wrapped(out, "Base:  ", side_title(pair->base));
	add_wrapped(out, "Other: ", side_title(pair->other));
	add_caveats(out, pair);
	add_suspects(out, comparison, pair);
	add_table(out, pair);
	add_findings(out, comparison, pair);
}

const char *comparison_as_text(const struct comparison *comparison)
{
	struct buf out = { 0 };

	if (comparison->sides.n == 1) {
		add_wrapped(&out, "Kernel: ", side_title(comparison->sides.at[0]));
		add_values(&out, comparison->sides.at[0]);
	}

	for_each(pair, &comparison->pairs) {
		buf_printf(&out, "%s", out.len ? "\n\n" : "");
		with_temporaries(add_pair(&out, comparison, pair));
	}
	return buf_text(&out);
}
