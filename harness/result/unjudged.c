// SPDX-License-Identifier: GPL-2.0-only
/* Figures that other tools' files have and that got no verdict.  Silence would pass for "same". */
#include "harness/result/internal.h"

#define MAX_MOVES_SHOWN 5
#define MAX_NAMES_SHOWN 8

static const char *value_with_unit(double value, const char *unit)
{
	const char *per = strchr(unit, '/') ?: "";

	if (matches_any(text_before(unit, "/"), "B " BINARY_BYTES)) {
		const bool binary = starts_with(unit, BINARY_BYTES);
		const double factor = binary ? KIB : 1000;
		const char *prefixes = binary ? "KMGT" : "kMGT";
		size_t steps = 0;

		for (; value >= factor && steps < 4; steps++)
			value /= factor;
		if (!steps)
			return format("%s B%s", figure(value), per);
		return format("%s %c%s", figure(value), prefixes[steps - 1], unit);
	}
	if (seconds_per(unit))
		return format("%s%s", quantity(value, unit), per);
	return join(string_list(fabs(value) >= 100 || value == floor(value) ?
					format("%.0f", value) :
					figure(value),
				printable(unit)),
		    " ");
}

static const char *ratio_text(double ratio)
{
	if (ratio >= 2)
		return format("%.*fx", ratio < 10, ratio);
	return ratio < 0.1 ? format("%.0fx less", 1 / ratio) : format("%+.0f%%", 100 * (ratio - 1));
}

static const char *move_text(const struct pair *pair, const struct unjudged *item)
{
	const double *values = item->values;

	return format("%s went from %s to %s%s%s", figure_name(item->metric),
		      value_with_unit(values[BASE], item->unit),
		      value_with_unit(values[OTHER], item->unit),
		      format_if(values[BASE] > 0 && values[OTHER] > 0, " (%s)",
				ratio_text(values[OTHER] / values[BASE])),
		      format_if(pair->base->records.n > 1, ", in %s",
				name_with_tasks(pair->base, item->key)));
}

/*
 * Not a table's columns, which its reader names, nor the CPU times that every `time` prints.  A
 * size or a bare number is named only if the two sides differ in it.  If they agree it is likely a
 * setting, and if only one has it, a part of some sentence.
 */
static bool is_worth_naming(const struct unjudged *item)
{
	if (item->kind != METRIC_UNJUDGED && item->kind != METRIC_FIGURE)
		return false;
	return *item->unit && !is_size(item->unit) ?
		       item->values[BASE] || item->values[OTHER] :
		       fabs(item->values[BASE] - item->values[OTHER]) > 0;
}

struct strings unjudged_notes(const struct pair *pair)
{
	struct map moved = { 0 }, others = { 0 };
	struct strings notes = { 0 };

	for_each_in(item, list_unjudged(pair)) {
		if (item->move && notes.n < MAX_MOVES_SHOWN)
			strings_addf(&notes, "not judged, but different on %s: %s",
				     pair->other->label, move_text(pair, item));
		else if (item->move || is_worth_naming(item))
			map_intern(item->move ? &moved : &others, figure_name(item->metric));
	}
	if (moved.keys.n)
		strings_addf(&notes, "not judged, and also different on %s: %s", pair->other->label,
			     first_few(moved.keys, MAX_NAMES_SHOWN, ", "));
	if (others.keys.n)
		strings_addf(&notes, "in the files, but not judged: %s",
			     first_few(others.keys, MAX_NAMES_SHOWN, ", "));
	return notes;
}

const char *largest_unjudged_move(const struct pair *pair)
{
	const struct unjudged_list list = list_unjudged(pair);

	return format_if(list.n && list.at->move, "Not judged: %s.", move_text(pair, list.at));
}
