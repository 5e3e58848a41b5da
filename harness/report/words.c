// SPDX-License-Identifier: GPL-2.0-only
/* How points, values and changes are put, the same in the table, the mail and the plots. */
#include "harness/report/report.h"

#define MAX_COMMAND_SHOWN 28

const char *const verdict_names[] = { "slower", "faster", "same", "unresolved", "incomparable" };

static const char *three_digits(double value)
{
	return format("%.*f", fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2, value);
}

const char *figure(double value)
{
	int steps = 0;

	if (!isfinite(value))
		return "-";
	if (fabs(value) < 0.1 || fabs(value) >= 1e15)
		return format("%.2g", value);
	for (; fabs(value) >= (steps ? 999.5 : 9999.5) && steps < 4; steps++)
		value /= 1000;
	return format("%s%.*s", three_digits(value), steps > 0, &" kMGT"[steps]);
}

const char *quantity(double value, const char *unit)
{
	static const char *const times[] = { "ns", "us", "ms", "s" };
	const struct quantity *of = quantity_in(unit);
	size_t step = 0;

	if (!isfinite(value))
		return "-";
	if (same(unit, "bytes"))
		return format_bytes(value);
	if (is_under_floor(value, of))
		return format("<%g", of->floor);
	if (of->is_count)
		return of->in_full ? format(value < 1e5 ? "%.1f" : "%.0f", value) : figure(value);
	if (!seconds_per(unit))
		return *unit ? format("%s %s", figure(value), printable(unit)) : figure(value);
	for (value *= seconds_per(unit) * 1e9; value >= 999.5 && step + 1 < ARRAY_SIZE(times);
	     step++)
		value /= 1000;
	return value ? format("%s %s", three_digits(value), times[step]) : "0";
}

const char *boots_measured(const struct dataset *data)
{
	size_t min = SIZE_MAX, max = 0;

	for_each(series, &data->series) {
		const size_t boots = series->kind == METRIC_HEADLINE ? summarize(series, 1).boots :
								       0;

		min = boots ? MIN(min, boots) : min;
		max = MAX(max, boots);
	}
	return format("%s%s", format_if(min < max, "%zu to ", min),
		      plural(max ?: data->boots.n, "boot"));
}

/* A user's program is named by its command: on linux-mm, "exec" would mean the system call. */
const char *workload_name(const struct point_key *key)
{
	const char *text = command_of(key), *name = option_of(key, OPTION_NAME);

	if (name)
		return printable(name);
	return text ? format("`%s`", shortened(printable(text), MAX_COMMAND_SHOWN)) : key->workload;
}

/* Those that not all the workload's points have. */
struct strings distinct_settings(const struct dataset *data, const struct point_key *key)
{
	const struct strings common = common_settings(data, key);
	struct strings distinct = { 0 };

	for_each_in(setting, settings_of(key))
		if (strings_find(common, *setting) < 0 && !is_said_by_name(key, *setting))
			strings_add(&distinct, *setting);
	return distinct;
}

/* The workload and its distinct settings; neither tasks nor the axes in `except`. */
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except)
{
	struct buf name = { 0 };

	buf_item(&name, " ", workload_name(key));
	for_each_in(setting, distinct_settings(data, key))
		if (strings_find(split(except, " "), text_before(*setting, "=")) < 0)
			buf_item(&name, " ", *setting);
	return name.text;
}

const char *pair_title(const struct pair *pair)
{
	return format("%s%s", pair->other->title ?: pair->other->label,
		      format_if(*pair->host, " at %s", pair->host));
}

const char *pages_obtained(const struct record *record)
{
	return format_if(record && record->pages_obtained.n, "%s pages",
			 join(record->pages_obtained, " or "));
}

const char *pages_text(const struct cell *cell)
{
	const char *base = pages_obtained(cell->records[0]),
		   *other = pages_obtained(cell->records[1]);

	if (!*base || !*other || same(base, other))
		return *base ? base : other;
	return format("%s -> %s", join(cell->records[0]->pages_obtained, " or "), other);
}

const char *task_noun(const struct dataset *data, const struct point_key *key)
{
	const char *word = workload_fact(data, key, "tasks");

	return *word && !strchr(word, ' ') ? word : "tasks";
}

const char *name_with_tasks(const struct dataset *data, const struct point_key *key)
{
	const char *name = point_name(data, key, "");

	return key->tasks ? format("%s, %s", name, plural(key->tasks, "task")) : name;
}

const char *metric_name(const char *metric)
{
	return starts_with(metric, FIGURE_PREFIX) ? metric + strlen(FIGURE_PREFIX) : metric;
}

const char *cell_name(const struct cell *cell)
{
	const char *name = name_with_tasks(cell->pair->base, cell->key);
	return cell->kind == METRIC_HEADLINE ? name :
					       format("%s, %s", name, metric_name(cell->metric));
}

const char *percent_text(const struct cell *cell, double log_ratio)
{
	const double change = percent(log_ratio);

	if (change >= 1e3)
		return change < 1e6 ? format("%.0fx", exp(log_ratio)) : "+huge";
	return format("%+.*f%%", fabs(change) >= 10 ? 0 : cell->quantity->decimals, change);
}

/* The size of a change, without its direction. */
const char *amount_text(const struct cell *cell, double change, bool as_factor)
{
	return as_factor ? format("%.1fx", exp(fabs(change))) : percent_text(cell, change) + 1;
}

const char *loss_text(const struct cell *cell)
{
	const double loss = worst_loss(cell);

	return amount_text(cell, -cell->thresholds.better * loss, loss >= M_LN2);
}

const char *bound_text(const struct cell *cell)
{
	return format("at most %s %s", loss_text(cell), cell->quantity->worse);
}

const char *worse_words(const struct quantity *of)
{
	return of->noun ? format("%s %s", of->worse, of->noun) : of->worse;
}

const char *direction_word(const struct cell *cell)
{
	return is_loss(cell) ? cell->quantity->worse : cell->quantity->better;
}

const char *short_change(const struct cell *cell)
{
	return format("%s %s", amount_text(cell, cell->test.change, is_factor(cell)),
		      direction_word(cell));
}

/* In words, because a bare sign is easily misread. */
const char *change_in_words(const struct cell *cell)
{
	return format("%s%s", short_change(cell),
		      format_if(cell->quantity->noun, " %s", cell->quantity->noun));
}

const char *tasks_of_run(struct cells run)
{
	const struct cell *last = run.at[run.n - 1];

	return format("%u to %u %s", run.at[0]->key->tasks, last->key->tasks,
		      task_noun(last->pair->base, last->key));
}

const char *changes_of_run(struct cells run)
{
	const struct cell *least = run.at[0], *most = run.at[0];

	for_each(cell, &run) {
		least = fabs((*cell)->test.change) < fabs(least->test.change) ? *cell : least;
		most = fabs((*cell)->test.change) > fabs(most->test.change) ? *cell : most;
	}

	const char *from = amount_text(least, least->test.change, is_factor(least));

	return format("%s%s", format_if(!starts_with(change_in_words(most), from), "%s to ", from),
		      change_in_words(most));
}

/* Of a finding, whose ends lie on one side of no change. */
const char *interval_in_words(const struct cell *cell)
{
	const double change = cell->test.change, margin = copysign(cell->test.margin, change);

	return format("%s..%s",
		      replace_all(amount_text(cell, change - margin, is_factor(cell)), "%", "", "x",
				  ""),
		      amount_text(cell, change + margin, is_factor(cell)));
}

const char *change_as_predicate(const struct cell *cell, bool sure)
{
	return format("%s %s", sure ? cell->quantity->verb : cell->quantity->may,
		      change_in_words(cell));
}

static const char *workers_of(const struct record *record)
{
	const struct task_bounds bounds = record->task_bounds;

	return record->key.tasks ? format("%u", record->key.tasks) :
				   format("about %.0f", sqrt(bounds.min * bounds.max));
}

const char *mismatch_text(const struct cell *cell)
{
	const struct record *record = cell->records[cell->mismatch_side];
	const char *label = label_of(cell, cell->mismatch_side);

	if ((cell->mismatch == NOT_MEASURED || cell->mismatch == MOSTLY_LOST) && record &&
	    record->failure)
		return format("%s on %s: %s", failure_text(record), label, record->failure);
	if (!record &&
	    has_name(side_of(cell, cell->mismatch_side), option_of(cell->key, OPTION_NAME)))
		return format(
			"not measured on %s, where that name has another command, or other figures or settings",
			label);
	if (cell->mismatch == NOT_MEASURED || !record)
		return format("not measured on %s", label);
	if (cell->mismatch == UNITS_DIFFER)
		return format("the units differ: %s and %s", cell->unit,
			      printable(series_on(cell, cell->mismatch_side, cell->metric)->unit));
	if (cell->mismatch == NOT_POSITIVE)
		return format("%s has a value that is not above 0", label);
	if (cell->mismatch == OTHER_TASKS)
		return format("different numbers of workers: %s on %s, %s on %s",
			      workers_of(cell->records[0]), label_of(cell, 0),
			      workers_of(cell->records[1]), label_of(cell, 1));
	if (cell->mismatch == OTHER_COMMAND)
		return format("different work: %s on %s, %s on %s",
			      join(settings_of(&cell->records[0]->key), " "), label_of(cell, 0),
			      join(settings_of(&cell->records[1]->key), " "), label_of(cell, 1));
	if (cell->mismatch == MIXED_CONDITIONS)
		return format(
			"the runs of %s are no repeats, as they differ in %s; keep each kind in a folder of its own",
			label, record->mixture);
	if (cell->mismatch == OTHER_CONDITIONS)
		return format("the sides differ in %s; measure both again, into a new folder",
			      unlike_condition(cell));
	if (cell->mismatch == DURATION_FIXED)
		return format("the command fixed the duration at %g s, so this time is no result",
			      range_of(cell, cell->mismatch_side, FIXED_DURATION).max);
	if (cell->mismatch == OTHER_PAGE_LISTS)
		return format(
			"it changed most in the per-CPU page lists, whose size follows the kernels' memory: %s and %s MiB",
			dataset_fact(cell->pair->base, "memory_mib"),
			dataset_fact(cell->pair->other, "memory_mib"));
	if (cell->mismatch == OTHER_STALLS)
		return "the sides were not run with the same --stall";
	if (cell->mismatch == WRONG_PAGES)
		return format("%s %s", label, record->wrong_pages);
	return format_if(cell->mismatch, "different work: workload versions %s",
			 join(versions_of(cell), " and "));
}

const char *interval_text(const struct cell *cell)
{
	const struct test *test = &cell->test;
	const double low = test->change - test->margin, high = test->change + test->margin;
	const char *from = percent_text(cell, low), *to = percent_text(cell, high);

	if (same(from, to) && fabs(percent(low)) >= 10 && percent(high) < 1000)
		return format("%+.1f..%+.1f%%", percent(low), percent(high));
	return format("%s..%s", replace_all(from, "%", ""), to);
}

/* Of one pair, or of all if it is NULL. */
const char *verdict_counts(const struct comparison *comparison, const struct pair *pair)
{
	unsigned int counts[INCOMPARABLE + 1] = { 0 };
	struct buf text = { 0 };

	for_each(cell, pair ? &pair->cells : &comparison->cells)
		counts[cell->test.verdict]++;
	for (enum verdict verdict = SLOWER; verdict <= INCOMPARABLE; verdict++)
		if (counts[verdict])
			buf_itemf(&text, ", ", "%u %s", counts[verdict], verdict_names[verdict]);
	return text.len ? text.text : "no speeds to compare";
}

const char *incident_text(const struct dataset *data, const struct incident *incident)
{
	const struct point_key *key = &data->records.at[incident->record].key;

	return format("%s misbehaved in %s (%s): %s", data->label, name_with_tasks(data, key),
		      printable(data->boots.at[incident->boot].name), incident->what);
}

/* Later lines are indented as far as the prefix reaches.  A word too long for a line is cut. */
void add_wrapped(struct buf *out, const char *first_prefix, const char *text)
{
	const size_t indent = MIN(strlen(first_prefix), MAIL_WIDTH / 2), room = MAIL_WIDTH - indent;

	for (bool first = true; *text; first = false) {
		size_t len = strnlen(text, room + 1);

		if (len > room) {
			const char *space = memrchr(text, ' ', room + 1);

			for (len = space && space > text ? (size_t)(space - text) : room;
			     (text[len] & 0xc0) == 0x80 && len > 1;)
				len--;
		}
		while (len > 1 && text[len - 1] == ' ')
			len--;
		buf_printf(out, "%-*s%.*s\n", (int)indent, first ? first_prefix : "", (int)len,
			   text);
		text += len + strspn(text + len, " ");
	}
}

/* printf() pads by bytes, so only ASCII is known to line up. */
bool fits_column(const char *text, size_t width)
{
	for (const char *at = text; *at; at++)
		if (!isascii(*at))
			return false;
	return strlen(text) <= width;
}

size_t count_lines(const char *text)
{
	size_t lines = 0;

	while ((text = text_after(text, "\n")))
		lines++;
	return lines;
}
