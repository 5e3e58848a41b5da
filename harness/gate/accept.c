// SPDX-License-Identifier: GPL-2.0-only
/*
 * The accept file.  Each line allows one metric to be worse, at one point or at several, up to a
 * bound:
 *
 *   mprotect size=4K instructions +5%  # the price of sealing
 *   brk tlb_flushes max=0.15           # there were next to none before
 */
#include "harness/gate/gate.h"

#define MAX_ACCEPT_BYTES MIB
#define MAX_EXACT_LINES 20 /* for more, a line is for all the points of a workload */
#define ANY_OTHERS "*"
#define CEILING "max="
#define HEADROOM 1.1
#define FORM "WORKLOAD [NAME=VALUE...] METRIC +PERCENT%%  # REASON"

/* "+5%", "3x" or "max=2.5".  Returns NAN if it is none of them. */
static double parse_bound(const char *text)
{
	const bool is_ceiling = starts_with(text, CEILING);
	struct reading number;
	const char *unit = scan_decimal(skip_prefix(text, is_ceiling ? CEILING : "+"), &number);

	if (!unit)
		return NAN;
	if (is_ceiling)
		return same(unit, "") ? number.value : NAN;
	if (same(unit, "%"))
		return number.value / 100;
	return same(unit, "x") && number.value >= 1 ? number.value - 1 : NAN;
}

static struct strings gated_metrics(void)
{
	struct strings names = { 0 };

	for_each(quantity, &quantities)
		if ((*quantity)->tolerated)
			strings_add(&names, (*quantity)->metric);
	return names;
}

/* A pattern, or a workload that is gone, may have any. */
static bool is_setting_of(const char *name, const char *setting)
{
	const struct workload *workload = find_workload(name);
	const char *key = text_before(setting, "=");

	if (!strchr(setting, '='))
		return same(setting, ANY_OTHERS);
	return !workload || axis_named(key) < NR_AXES || find_param(workload, key);
}

static struct allowance parse_line(const char *path, unsigned int line, const char *text)
{
	const char *rule = replace_all(text_before(text, "#"), NO_BREAK_SPACE, " ", " %", "%");
	const struct strings words = split(rule, " \t");

	if (words.n < 3)
		reject_at(path, line, "a line is " FORM);

	const struct allowance allowance = {
		.line = line,
		.text = printable(join(words, " ")),
		.workload = words.at[0],
		.settings = { words.at + 1, words.n - 3 },
		.metric = words.at[words.n - 2],
		.bound = parse_bound(words.at[words.n - 1]),
		.is_ceiling = starts_with(words.at[words.n - 1], CEILING),
		.reason = trim(printable(text_after(text, "#") ?: "")),
	};

	if (isnan(allowance.bound))
		reject_at(path, line,
			  "bad bound '%s'; valid: such as +5%%, 3x or " CEILING
			  "2.5, and then # and the reason",
			  words.at[words.n - 1]);
	if (strings_find(gated_metrics(), allowance.metric) < 0)
		reject_at(path, line, "no metric '%s'; valid: %s", allowance.metric,
			  join(gated_metrics(), ", "));
	for_each(setting, &allowance.settings)
		if (!is_setting_of(allowance.workload, *setting))
			reject_at(path, line, "'%s' is no NAME=VALUE of %s; a line is " FORM,
				  *setting, allowance.workload);
	if (!*allowance.reason)
		reject_at(path, line, "it gives no reason; add one after a #");
	return allowance;
}

struct allowances read_allowances(const char *path)
{
	const struct input input = open_input(path);
	struct allowances all = { .path = path };
	unsigned int line = 1;

	if ((size_t)(input.end - input.text) > MAX_ACCEPT_BYTES)
		reject("%s is over the limit of %s for an accept file", path,
		       format_bytes(MAX_ACCEPT_BYTES));
	for (const char *at = input.text; at < input.end; line++) {
		const char *end = end_of_line(at, input.end), *text = trim(copy_text(at, end - at));

		if (*text && *text != '#')
			*push(&all) = parse_line(path, line, text);
		at = skip_line_break(end, input.end);
	}
	return all;
}

static bool has_setting(const struct point_key *key, const char *setting)
{
	const char *name = text_before(setting, "="), *value = text_after(setting, "=");
	size_t size;

	if (axis_named(name) == AXIS_SIZE)
		return parse_size(value, &size) && size == key->size;
	if (axis_named(name) < NR_AXES)
		return same(key_field(key, name), value);
	return strings_find(settings_of(key), setting) >= 0;
}

/* A point that has a further setting is another point. */
static bool names_all_settings(const struct allowance *allowance, const struct point_key *key)
{
	const struct strings words = split(full_point_name(key), " ");
	struct strings named = { 0 };

	for_each(setting, &allowance->settings)
		strings_add(&named, text_before(*setting, "="));
	if (!named.n || strings_find(named, ANY_OTHERS) >= 0)
		return true;
	for (size_t i = 1; i < words.n; i++)
		if (strings_find(named, text_before(words.at[i], "=")) < 0)
			return false;
	return true;
}

bool is_allowance_for(const struct allowance *allowance, const struct cell *cell)
{
	if (!same(allowance->metric, cell->metric) ||
	    !matches_any(cell->key->workload, allowance->workload))
		return false;
	for_each(setting, &allowance->settings)
		if (!same(*setting, ANY_OTHERS) && !has_setting(cell->key, *setting))
			return false;
	return names_all_settings(allowance, cell->key);
}

double loss_allowed_by(const struct allowance *allowance, const struct cell *cell)
{
	return allowance->is_ceiling ? allowance->bound / side_value(cell, BASE) - 1 :
				       allowance->bound;
}

/* Of several, the one that allows most. */
const struct allowance *allowance_for(const struct allowances *all, const struct cell *cell)
{
	const struct allowance *found = NULL;

	for_each(allowance, all)
		if (is_allowance_for(allowance, cell) &&
		    (!found || loss_allowed_by(allowance, cell) > loss_allowed_by(found, cell)))
			found = allowance;
	return found;
}

/* A workload's name alone would stand for all its points. */
static const char *one_point(const struct point_key *key)
{
	const char *name = full_point_name(key);

	return strchr(name, ' ') ? name : format("%s tasks=%u", name, key->tasks);
}

/* With room for noise, so that the next run passes too. */
static double bound_for(const struct cell *cell)
{
	return HEADROOM * loss_of(cell) + cell->thresholds.smallest / 2;
}

static const char *bound_in_words(const struct allowance *rule)
{
	if (rule->is_ceiling)
		return format(CEILING "%.*f", rule->bound < 100 ? 2 : 0, rule->bound);
	return format("+%.0f%%", ceil(100 * rule->bound));
}

struct strings lines_to_accept(struct cells cells, struct strings reasons)
{
	LIST(struct allowance) wanted = { 0 };
	struct strings lines = { 0 };
	struct map rules = { 0 };

	for (size_t i = 0; i < cells.n; i++) {
		const struct cell *cell = cells.at[i];
		const char *points = cells.n > MAX_EXACT_LINES ? cell->key->workload :
								 one_point(cell->key);
		const char *text = format("%s %s", points, cell->metric);
		const double loss = bound_for(cell);
		const bool is_ceiling = loss >= LARGEST_SHARE;
		struct allowance *rule =
			item_for(&wanted, map_intern(&rules, format("%s %d", text, is_ceiling)));

		rule->text = text;
		rule->is_ceiling = is_ceiling;
		rule->bound = fmax(rule->bound,
				   is_ceiling ? (1 + loss) * side_value(cell, BASE) : loss);
		rule->reason = rule->reason ?: reasons.at[i];
	}
	for_each(rule, &wanted)
		strings_addf(&lines, "%s %s  # %s", rule->text, bound_in_words(rule), rule->reason);
	return lines;
}
