// SPDX-License-Identifier: GPL-2.0-only
/* How points, values and changes are put, the same in the table, the mail and the plots. */
#include <math.h>

#include "harness/compare/compare.h"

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
	size_t step = 0;

	if (!isfinite(value))
		return "-";
	if (same(unit, "bytes"))
		return format_bytes(value);
	if (starts_with(unit, "instructions"))
		return format("%.*f", value < 1e5, value);
	if (!seconds_per(unit))
		return *unit ? format("%s %s", figure(value), printable(unit)) : figure(value);
	for (value *= seconds_per(unit) * 1e9; value >= 999.5 && step + 1 < ARRAY_SIZE(times);
	     step++)
		value /= 1000;
	return value ? format("%s %s", three_digits(value), times[step]) : "0";
}

const char *key_field(const struct point_key *key, const char *name)
{
	if (same(name, "tasks"))
		return key->tasks ? format("%u", key->tasks) : "";
	if (same(name, "size"))
		return key->size ? format_size(key->size) : "";
	return same(name, "mode") ? key->mode :
	       same(name, "numa") ? key->numa :
	       same(name, "pin")  ? key->pin :
				    key->pages;
}

static const char *const axes[] = { "mode", "size", "pages", "numa", "pin" };

const char *line_key(const struct point_key *key, const char *axis)
{
	struct buf text = { 0 };

	buf_printf(&text, "%s\n%s\n%u", key->workload, key->params,
		   same(axis, "tasks") ? 0 : key->tasks);
	for (size_t i = 0; i < ARRAY_SIZE(axes); i++)
		buf_printf(&text, "\n%s", same(axes[i], axis) ? "" : key_field(key, axes[i]));
	return text.text;
}

static struct strings settings_of(const struct point_key *key)
{
	struct strings settings = { 0 };
	const struct strings params = split_items(key->params);

	for (size_t i = 0; i < ARRAY_SIZE(axes); i++)
		if (*key_field(key, axes[i]))
			strings_add(&settings,
				    i ? format("%s=%s", axes[i], key_field(key, axes[i])) :
					key->mode);
	for_each(param, &params)
		strings_add(&settings, printable(*param));
	return settings;
}

/* A name leaves out the settings of the workload's usual point, except a mode that is swept. */
static struct strings usual_settings(const struct dataset *data, const struct point_key *key)
{
	const struct workload_seen *seen = find_workload_seen(data, key->workload);
	struct point_key usual = seen ? data->records.at[seen->usual_record].key : *key;

	if (seen && seen->has_modes)
		usual.mode = "";
	return settings_of(&usual);
}

/* The workload, and what sets this point apart from the usual; neither tasks nor `except`. */
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except)
{
	const struct strings usual = usual_settings(data, key), own = settings_of(key);
	struct buf name = { 0 };

	buf_item(&name, " ", key->workload);
	for_each(setting, &own)
		if (strings_find(&usual, *setting) < 0 &&
		    !starts_with(*setting, format("%s=", except)))
			buf_item(&name, " ", *setting);
	return name.text;
}

const char *name_with_tasks(const struct dataset *data, const struct point_key *key)
{
	const char *name = point_name(data, key, "");

	return key->tasks ? format("%s, %u task%s", name, key->tasks, key->tasks > 1 ? "s" : "") :
			    name;
}

const char *cell_name(const struct cell *cell)
{
	const char *name = name_with_tasks(cell->pair->base, cell->key);
	return is_headline(cell->metric) ? name : format("%s, %s", name, cell->metric);
}

const char *change_as_percent(double log_ratio, bool exact)
{
	const double change = percent(log_ratio);

	if (change >= 1e4)
		return "+huge";
	return format("%+.*f%%", fabs(change) >= 10 ? 0 : exact ? 2 : 1, change);
}

/* A bare percentage has been read the wrong way round; a large one is clearer as a factor. */
const char *change_in_words(const struct cell *cell)
{
	const double change = cell->judgement.change;
	const char *direction = change * cell->standards.better > 0 ? "faster" : "slower";

	if (fabs(change) >= log(2))
		return format("%.1fx %s", exp(fabs(change)), direction);
	return format("%s %s", change_as_percent(change, cell->pair->exact) + 1, direction);
}

const char *interval_text(const struct cell *cell)
{
	const struct judgement *j = &cell->judgement;

	return format("%s..%s",
		      replace_all(change_as_percent(j->change - j->margin, cell->pair->exact), "%",
				  ""),
		      change_as_percent(j->change + j->margin, cell->pair->exact));
}

const char *method_text(const struct comparison *comparison, const struct pair *pair)
{
	double least = INFINITY, most = 0, smallest = INFINITY;
	struct buf text = { 0 };

	for_each(cell, &comparison->cells) {
		if (cell->pair != pair || cell->note)
			continue;
		smallest = fmin(smallest, cell->standards.smallest);
		if (cell->judgement.provisional) {
			least = fmin(least, cell->judgement.noise);
			most = fmax(most, cell->judgement.noise);
		}
	}
	if (most)
		buf_printf(
			&text,
			"Verdicts are provisional: with one boot on a side, the noise between boots is assumed (%.2g%%%s here; see --boot-noise). ",
			100 * least,
			most > least ? format(" to %.3g%%", round(1e4 * most) / 100) : "");
	if (pair->exact)
		buf_printf(
			&text,
			"Values are instructions per operation, counted by QEMU on one CPU: path length only, blind to contention, caches and IPI latency. ");
	else if (same(dataset_fact(pair->base, "engine"), "QEMU emulation"))
		buf_printf(
			&text,
			"Timed under emulation: the direction and the counters carry over to hardware, the sizes may not. ");
	if (isfinite(smallest))
		buf_printf(
			&text,
			"Intervals are 95%%, over boots. \"Slower\" and \"faster\" allow for all %zu comparisons%s, with at most 5%% risk of any false one; \"same\" is within %g%%.",
			comparison->cells.n - comparison->verdicts[INCOMPARABLE],
			pair->sequential ? " and for stopping early" : "", 100 * smallest);
	return buf_text(&text);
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
		buf_printf(out, "%-*s%.*s\n", (int)indent, first ? first_prefix : "", (int)len,
			   text);
		text += len + strspn(text + len, " ");
	}
}
