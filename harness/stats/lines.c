// SPDX-License-Identifier: GPL-2.0-only
/* Follows each point from one kernel to the next, by comparing neighbouring kernels. */
#include "harness/stats/segments.h"

struct comparison *comparison_of(struct history *history, size_t from, size_t to)
{
	struct comparison **found = item_for(
		&history->comparisons, map_intern(&history->compared, format("%zu %zu", from, to)));

	if (!*found) {
		*found = xalloc(sizeof(**found));
		**found = compare_two(&history->sides, from, to, &history->options);
	}
	return *found;
}

const struct pair *pair_before(const struct history *history, size_t kernel)
{
	return history->comparisons.at[kernel - 1]->pairs.at;
}

const struct cell *cell_between(struct history *history, const struct history_line *line,
				size_t from, size_t to)
{
	const struct cell *cell = find_cell(comparison_of(history, from, to), line->records[from],
					    line->metric);

	return cell && cell->records[OTHER] == line->records[to] ? cell : NULL;
}

struct line_index {
	struct map keys;
	LIST(size_t) lines;
};

/* Returns the line that the record's metric is on, which is `line` if it is on none yet. */
static size_t line_of(struct line_index *index, const struct record *record, const char *metric,
		      size_t line)
{
	const size_t key = map_intern(&index->keys, format("%s\n%s", record->id, metric));

	if (key >= index->lines.n)
		*push(&index->lines) = line;
	return *item_for(&index->lines, key);
}

static enum side first_side(const struct cell *cell)
{
	return cell->records[BASE] ? BASE : OTHER;
}

static void join_line(struct history *history, struct line_index *index, const struct cell *cell,
		      size_t base)
{
	const enum side first = first_side(cell);
	const size_t own = line_of(index, cell->records[first], cell->metric, history->lines.n);

	if (own == history->lines.n)
		*push(&history->lines) = (struct history_line){
			.data = side_of(cell, first),
			.key = cell->key,
			.metric = cell->metric,
			.unit = cell->unit,
			.kind = cell->kind,
			.records = xalloc(history->sides.n * sizeof(*history->lines.at->records)),
			.values = xalloc(history->sides.n * sizeof(*history->lines.at->values)),
		};
	for_each_side(side) {
		const size_t kernel = side == BASE ? base : base + 1;

		if (!cell->records[side])
			continue;
		item_for(&history->lines, own)->records[kernel] = cell->records[side];
		line_of(index, cell->records[side], cell->metric, own);
	}
}

static const char *key_of(const struct cell *cell)
{
	return format("%s\n%s", cell->records[first_side(cell)]->id, cell->metric);
}

/* An incidental metric gets a line only if it moved somewhere. */
static void note_moves(struct map *moved, const struct comparison *comparison)
{
	for_each(cell, &comparison->cells)
		if (cell->quantity->is_incidental && cell->test.verdict != SAME)
			map_intern(moved, key_of(cell));
}

void find_lines(struct history *history)
{
	struct line_index index = { 0 };
	struct map moved = { 0 };

	history->options.all_cells = true;
	for (size_t base = 0; base + 1 < history->sides.n; base++)
		note_moves(&moved, comparison_of(history, base, base + 1));
	for (size_t base = 0; base + 1 < history->sides.n; base++) {
		for_each(cell, &comparison_of(history, base, base + 1)->cells) {
			const enum side side = first_side(cell);

			if (cell->quantity->is_incidental && map_find(&moved, key_of(cell)) < 0)
				continue;
			if (!is_percentile(cell) ||
			    !has_headline(side_of(cell, side), cell->records[side]))
				join_line(history, &index, cell, base);
		}
	}
}

static const char *boot_name(const struct history *history, const struct kernel_sample *sample,
			     const struct value *median)
{
	return history->sides.at[sample->kernel]->boots.at[median->boot].name;
}

/* Boots of one number have the same layouts.  What those do to most kernels is no noise. */
static void take_out_layouts(const struct history *history, struct kernel_samples *samples)
{
	LIST(struct values) offsets = { 0 };
	struct map boots = { 0 };

	for_each(sample, samples)
		for_each(median, &sample->medians)
			*push(item_for(&offsets,
				       map_intern(&boots, boot_name(history, sample, median)))) =
				(struct value){ .value = median->value -
							 centre_of(sample->medians) };
	for_each(own, &offsets)
		sort_list(own, by_value);
	for_each(sample, samples) {
		for_each(median, &sample->medians) {
			const struct values own = *item_for(
				&offsets, map_intern(&boots, boot_name(history, sample, median)));

			median->value -= own.n > 1 ? centre_of(own) : 0;
		}
		sort_list(&sample->medians, by_value);
	}
}

/* Fills in the line's values too. */
struct kernel_samples samples_of(struct history *history, struct history_line *line)
{
	struct kernel_samples samples = { 0 };
	double squares = 0, df = 0;

	for (size_t kernel = 0; kernel < history->sides.n; kernel++) {
		const struct record *record = line->records[kernel];
		const struct series *series = find_series(history->sides.at[kernel], record,
							  line->metric);
		const double scale = series ? unit_scale(series->unit, line->unit) : NAN;
		const struct summary summary = scale > 0 ? summarize(series, scale) :
							   (struct summary){ 0 };

		line->values[kernel] = (struct range){ NAN, NAN, NAN };
		if (!summary.boots || record->wrong_pages || record->mixture ||
		    is_mostly_lost(record))
			continue;

		const struct values medians = boot_medians(series, scale);

		line->values[kernel] = (struct range){ exp(summary.mean), exp(medians.at[0].value),
						       exp(medians.at[medians.n - 1].value) };
		*push(&samples) = (struct kernel_sample){ kernel, .medians = medians };
		squares += summary.within;
		df += summary.trials - summary.boots;
		samples.step = fmax(samples.step, summary.step);
	}
	for (size_t i = 1; i < samples.n; i++) {
		const struct cell *cell = cell_between(history, line, samples.at[i - 1].kernel,
						       samples.at[i].kernel);

		samples.at[i].cell = cell && !cell->mismatch ? cell : NULL;
	}
	if (samples.n > 1 && samples.at[1].cell && samples.at[1].cell->has_twins)
		take_out_layouts(history, &samples);
	else
		samples.trial_spread = sqrt(squares / fmax(df, 1));
	return samples;
}
