// SPDX-License-Identifier: GPL-2.0-only
/* A comparison as text that fits a mail: what stands above and below its table. */
#include <math.h>

#include "harness/compare/compare.h"

#define MAX_SUSPECTS 8
#define MAX_EXPLAINED 12

/* A finding ranks by the change that is sure; an open cell by its loss, which may be real. */
static double weight(const struct cell *cell)
{
	const struct judgement *j = &cell->judgement;

	if (j->verdict != UNRESOLVED)
		return fabs(j->change) - j->margin;
	return -j->change * cell->standards.better;
}

static int rank(const struct cell *cell)
{
	static const int ranks[] = {
		[SLOWER] = 0, [FASTER] = 1, [UNRESOLVED] = 2, [SAME] = 3, [INCOMPARABLE] = 4
	};

	return ranks[cell->judgement.verdict];
}

/* Within a verdict, rates come before percentiles. */
static int by_importance(const void *a, const void *b)
{
	const struct cell *x = *(const struct cell *const *)a, *y = *(const struct cell *const *)b;
	const double x_size = weight(x), y_size = weight(y);

	if (rank(x) != rank(y))
		return rank(x) - rank(y);
	if (x->percentile != y->percentile)
		return x->percentile - y->percentile;
	return x_size != y_size ? (x_size < y_size) - (x_size > y_size) : (x > y) - (x < y);
}

/* Of one pair, or of all if it is NULL. */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *))
{
	struct cells cells = { 0 };

	for_each(cell, &comparison->cells)
		if ((!pair || cell->pair == pair) && wanted(cell))
			*push(&cells) = cell;
	sort_list(&cells, by_importance);
	return cells;
}

static void add_lines(struct buf *out, const char *heading, const struct strings *lines)
{
	if (heading && lines->n)
		buf_printf(out, "    %s\n", heading);
	for_each(line, lines)
		add_wrapped(out, heading ? "    - " : "    ", *line);
}

void add_causes(struct buf *out, const struct cell *cell, bool in_full)
{
	const struct causes causes = find_causes(cell);

	add_lines(out, NULL, &causes.counters);
	/* Times and shares drift with the very noise that leaves a cell open. */
	if (is_finding(cell))
		add_lines(out, NULL, &causes.times);
	add_lines(out, "Lock waits:", &causes.locks);
	if (is_finding(cell))
		add_lines(out, "Share of the profile:", &causes.functions);
	if (in_full) {
		add_lines(out, "Latency of one operation:", &causes.latency);
		add_lines(out, "Not available:", &causes.missing);
	}
}

static void add_side_caveats(struct buf *out, const struct dataset *data)
{
	for_each(incident, &data->incidents)
		add_wrapped(out, "KERNEL: ", incident_text(data, incident));
	for_each(note, &data->notes)
		add_wrapped(out, "Note: ", format("%s: %s", data->label, *note));
	for_each(record, &data->records) {
		if (record->trouble && !same(record->trouble_status, "skipped"))
			add_wrapped(out, "Note: ",
				    format("%s: a trial of %s, %s: %s", data->label,
					   name_with_tasks(data, &record->key),
					   record->trouble_status, record->trouble));
		if (record->remark)
			add_wrapped(out, "Note: ",
				    format("%s: %s: %s", data->label,
					   name_with_tasks(data, &record->key), record->remark));
	}
}

void add_caveats(struct buf *out, const struct pair *pair)
{
	if (pair->differences.n)
		buf_printf(out, "Differences between the sides:\n");
	for_each(difference, &pair->differences)
		add_wrapped(out, "  - ", *difference);
	add_side_caveats(out, pair->base);
	add_side_caveats(out, pair->other);
}

static const char *boots_text(const struct cell *cell)
{
	const unsigned int more = cell->judgement.boots_needed;

	return format("%s%s", more == MANY_BOOTS ? "over " : "", plural(more, "more boot"));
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
		add_wrapped(out, "  ? ",
			    format("%s: maybe %s; %s of each kernel should settle it",
				   cell_name(suspects.at[i]), change_in_words(suspects.at[i]),
				   boots_text(suspects.at[i])));
		if (has_evidence(suspects.at[i]))
			add_causes(out, suspects.at[i], false);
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
		      *release && !same(release, data->label) ? format("%s, ", release) : "",
		      boots_measured(data));
}

static void add_findings(struct buf *out, const struct comparison *comparison,
			 const struct pair *pair)
{
	const struct cells findings = ranked_cells(comparison, pair, is_finding);

	for (size_t i = 0; i < MIN(findings.n, MAX_EXPLAINED); i++) {
		const struct cell *cell = findings.at[i];

		buf_printf(out, "%s", i ? "" : "\nFindings\n");
		add_wrapped(out, "  ", format("%s: %s", cell_name(cell), change_in_words(cell)));
		if (!cell->percentile)
			add_causes(out, cell, false);
	}
	buf_printf(out, "\n");
	add_wrapped(out, "", method_text(comparison, pair));
	add_wrapped(out, "Result: ",
		    format("%s%s.",
			   pair->base->incidents.n || pair->other->incidents.n ?
				   "a kernel misbehaved; " :
				   "",
			   tally_text(comparison, pair)));
}

/* One kernel alone has only its values to show. */
void add_values(struct buf *out, const struct dataset *data)
{
	const struct strings mixtures = list_mixtures(data);

	for_each(mixture, &mixtures)
		add_wrapped(out, "Note: ", *mixture);
	add_side_caveats(out, data);
	for_each(record, &data->records) {
		for_each(index, &record->series) {
			const struct series *series = &data->series.at[*index];
			const char *value =
				is_headline(series->metric) ?
					format("%s%s",
					       quantity(exp(summarize(series, 1).mean),
							series->unit),
					       starts_with(series->unit, "instructions") ?
						       " instr./op" :
						       "") :
				same(series->metric, "checks") && !record->trouble ? "pass" :
										     NULL;

			if (value)
				add_wrapped(out, format("%20.20s  ", value),
					    name_with_tasks(data, &record->key));
		}
	}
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
		add_wrapped(&out, "Host:  ", pair->host);
		add_wrapped(&out, "Base:  ", side_title(pair->base));
		add_wrapped(&out, "Other: ", side_title(pair->other));
		add_caveats(&out, pair);
		add_suspects(&out, comparison, pair);
		add_table(&out, comparison, pair);
		add_findings(&out, comparison, pair);
	}
	return buf_text(&out);
}
