// SPDX-License-Identifier: GPL-2.0-only
/* Many kernels in order: each point as a line, its steps, and whether they were made good. */
#include "harness/stats/history.h"

#define MIN_LINES_FOR_NOISE 5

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

/* NULL if those two kernels' points are not taken for each other. */
static const struct cell *cell_between(struct history *history, const struct history_line *line,
				       size_t from, size_t to)
{
	const struct cell *cell = find_cell(comparison_of(history, from, to), line->records[from],
					    line->metric);

	return cell && cell->records[1] == line->records[to] ? cell : NULL;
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

static void join_line(struct history *history, struct line_index *index, const struct cell *cell,
		      size_t base)
{
	const int first = !cell->records[0];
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
	for (int side = first; side < 2 && cell->records[side]; side++) {
		item_for(&history->lines, own)->records[base + side] = cell->records[side];
		line_of(index, cell->records[side], cell->metric, own);
	}
}

static void find_lines(struct history *history)
{
	struct line_index index = { 0 };

	for (size_t base = 0; base + 1 < history->sides.n; base++) {
		for_each(cell, &comparison_of(history, base, base + 1)->cells) {
			const int side = !cell->records[0];

			if (!cell->percentile ||
			    !has_headline(side_of(cell, side), cell->records[side]))
				join_line(history, &index, cell, base);
		}
	}
}

/* Fills in the line's values too.  The noise cannot be less than its trials and digits show. */
static struct kernel_samples samples_of(const struct history *history,
					const struct history_line *line, double *trial_spread,
					double *step)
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

		struct range *range = &line->values[kernel];
		const struct values medians = boot_medians(series);

		for_each(median, &medians) {
			median->value += log(scale);
			range->min = fmin(range->min, exp(median->value));
			range->max = fmax(range->max, exp(median->value));
		}
		*push(&samples) = (struct kernel_sample){ kernel, .medians = medians };
		range->mean = exp(summary.mean);
		squares += summary.within;
		df += summary.trials - summary.boots;
		*step = fmax(*step, summary.step);
	}
	*trial_spread = sqrt(squares / fmax(df, 1));
	return samples;
}

/* Back by half of the loss at least, and not shown to be slower than before it. */
static bool makes_good(struct level level, const struct shift *loss, const struct line_noise *noise,
		       const struct thresholds *thresholds)
{
	const double left = (loss->before.mean - level.mean) * thresholds->better;
	const double margin = noise->usual * sqrt(level.variance + loss->before.variance);

	return 2 * left < fabs(loss->before.mean - loss->after.mean) &&
	       (left < margin || left + margin < log1p(thresholds->smallest));
}

/* A plateau lies halfway up a drift, whose end is then the better guide. */
static size_t recovery_from(const struct shift *loss, const struct segments *segments,
			    const struct thresholds *thresholds)
{
	size_t first = SIZE_MAX;

	for_each(later, &segments->plateaus)
		if (later->first > loss->to &&
		    makes_good(later->level, loss, &segments->noise, thresholds))
			first = MIN(first, later->first);
	for_each(later, &segments->shifts)
		if (later > loss && makes_good(later->after, loss, &segments->noise, thresholds))
			first = MIN(first, later->to);
	return first == SIZE_MAX ? 0 : first;
}

/* The cell of its two kernels, with the values and the verdict of the whole line. */
static struct cell cell_of_shift(struct cell cell, const struct shift *shift,
				 const struct line_noise *noise)
{
	const double change = shift->after.mean - shift->before.mean;

	cell.sides[0].mean = shift->before.mean;
	cell.sides[1].mean = shift->after.mean;
	cell.strays[0].n = cell.strays[1].n = 0;
	cell.test = (struct test){
		.verdict = change * cell.thresholds.better > 0 ? FASTER : SLOWER,
		.change = change,
		.margin = noise->usual * shift->error,
		.net_change = without_drift(change, &cell.thresholds),
		.table_margin = noise->critical * shift->error,
		.sweep_margin = noise->critical * shift->error,
		.noise = noise->deviation,
		.noise_from_table = cell.test.noise_from_table,
		.provisional = MIN(cell.sides[0].boots, cell.sides[1].boots) < 2,
	};
	return cell;
}

static void add_step(struct history *history, struct history_line *line,
		     const struct segments *segments, const struct shift *shift)
{
	const struct cell *own = cell_between(history, line, shift->from, shift->to);

	if (!own)
		return;

	struct history_step step = { cell_of_shift(*own, shift, &segments->noise),
				     line,
				     shift->from,
				     shift->to,
				     shift->shape,
				     .recovered = 0 };

	if (own->mismatch || fabs(step.cell.test.net_change) <= step.cell.test.table_margin) {
		*push(&history->dismissed) = step;
		return;
	}
	if (is_loss(&step.cell))
		step.recovered = recovery_from(shift, segments, &own->thresholds);
	line->ends_slower |= lasts_to_the_end(history, &step);
	line->largest = fmax(line->largest, fabs(step.cell.test.change));
	*push(&history->steps) = step;
}

static const struct cell *first_comparable(struct history *history, const struct history_line *line,
					   struct kernel_samples samples)
{
	for (size_t i = 1; i < samples.n; i++) {
		const struct cell *cell = cell_between(history, line, samples.at[i - 1].kernel,
						       samples.at[i].kernel);

		if (cell && !cell->mismatch)
			return cell;
	}
	return NULL;
}

static void leave_out(const struct history *history, const struct history_line *line,
		      const struct stray_boot *stray)
{
	const struct series *series = find_series(history->sides.at[stray->kernel],
						  line->records[stray->kernel], line->metric);
	const struct summary rest = summarize_without(series, unit_scale(series->unit, line->unit),
						      &(struct strays){ { stray->median }, 1 });

	line->values[stray->kernel].mean = exp(rest.mean);
}

static bool compared_on_last(struct history *history, const struct history_line *line,
			     struct kernel_samples samples)
{
	const size_t last = history->sides.n - 1;

	if (samples.n < 2 || samples.at[samples.n - 1].kernel != last)
		return false;

	const struct cell *cell = cell_between(history, line, samples.at[samples.n - 2].kernel,
					       last);

	return cell && !cell->mismatch;
}

static double noise_of_line(const struct history *history, const struct history_line *line)
{
	const struct kernel_samples samples = samples_of(history, line, &(double){ 0 },
							 &(double){ 0 });

	return noise_along(&samples);
}

/* One line's few kernels can hide the noise by chance; the median of many lines cannot. */
static double typical_noise(const struct history *history)
{
	struct pool *scratch = pool_new();
	LIST(double) noises = { 0 };

	for_each(line, &history->lines) {
		const double noise = in_pool(scratch, noise_of_line(history, line));

		pool_clear(scratch);
		if (noise >= 0)
			*push(&noises) = noise;
	}
	sort_list(&noises, by_number);
	return noises.n < MIN_LINES_FOR_NOISE ? 0 : noises.at[noises.n / 2];
}

/*
 * A line is judged without its neighbours in a sweep.  Where they confirmed a change between
 * two kernels, it may rely on the noise that their table showed.
 */
static struct table_noise confirmed_noise(struct history *history, const struct history_line *line,
					  struct kernel_samples samples)
{
	for (size_t i = 1; i < samples.n; i++) {
		const struct cell *cell = cell_between(history, line, samples.at[i - 1].kernel,
						       samples.at[i].kernel);

		if (cell && cell->test.run && cell->thresholds.table.df)
			return cell->thresholds.table;
	}
	return (struct table_noise){ 0 };
}

static void follow_line(struct history *history, struct history_line *line, double typical)
{
	double trial_spread, step = 0;
	const struct kernel_samples samples = samples_of(history, line, &trial_spread, &step);

	line->compared_on_last = compared_on_last(history, line, samples);
	line->cell = first_comparable(history, line, samples);
	if (!line->cell)
		return;

	struct thresholds thresholds = line->cell->thresholds;

	thresholds.alpha = TABLE_ALPHA / history->lines.n;
	thresholds.table = confirmed_noise(history, line, samples);
	if (!line->cell->quantity->is_count)
		thresholds.assumed_noise = fmax(thresholds.assumed_noise,
						fmin(typical, thresholds.max_noise));
	thresholds.assumed_noise = fmax(thresholds.assumed_noise, trial_spread);
	thresholds.max_noise = fmax(thresholds.max_noise, trial_spread);
	thresholds.resolution = fmax(thresholds.resolution, step / sqrt(12));
	thresholds.rounds = MIN(line->cell->sides[0].boots, line->cell->sides[1].boots);

	const struct segments segments = find_segments(samples, &thresholds);

	line->strays = segments.strays;
	line->smallest_step = segments.noise.critical * segments.noise.deviation *
			      sqrt(2.0 / thresholds.rounds);
	for_each(stray, &segments.strays)
		leave_out(history, line, stray);
	for_each(shift, &segments.shifts)
		add_step(history, line, &segments, shift);
}

static int by_size(const void *a, const void *b)
{
	const struct history_step *x = a, *y = b;

	return CMP(fabs(y->cell.test.change), fabs(x->cell.test.change)) ?:
		       (CMP(x->line, y->line) ?: CMP(x->from, y->from));
}

static bool is_reported(const struct history *history, const struct cell *cell)
{
	for_each(line, &history->lines)
		if (line->ends_slower && line->records[history->sides.n - 1] == cell->records[1] &&
		    same(line->metric, cell->metric))
			return true;
	for_each(earlier, &history->losses_without_step)
		if ((*earlier)->records[1] == cell->records[1] &&
		    same((*earlier)->metric, cell->metric))
			return true;
	return false;
}

/* A history must not pass a last kernel that `compare` would fail. */
static void find_losses_without_step(struct history *history, size_t base)
{
	for_each_in(cell, ranked_cells(comparison_of(history, base, history->sides.n - 1), NULL,
				       is_new_finding))
		if (is_loss(*cell) && !is_reported(history, *cell))
			*push(&history->losses_without_step) = *cell;
}

struct history follow_history(const struct datasets *sides, const struct compare_options *options)
{
	struct history history = { .sides = *sides, .options = *options };

	find_lines(&history);

	const double typical = typical_noise(&history);

	for_each(line, &history.lines)
		follow_line(&history, line, typical);
	sort_list(&history.steps, by_size);
	find_losses_without_step(&history, sides->n - 2);
	find_losses_without_step(&history, 0);
	return history;
}

bool lasts_to_the_end(const struct history *history, const struct history_step *step)
{
	return is_loss(&step->cell) && !step->recovered &&
	       !isnan(step->line->values[history->sides.n - 1].mean);
}
