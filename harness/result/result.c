// SPDX-License-Identifier: GPL-2.0-only
/* Puts a result together. */
#include "harness/result/internal.h"

struct strings copy_texts(struct strings texts)
{
	struct strings copy = { 0 };

	for_each(text, &texts)
		strings_add(&copy, xstrdup(*text));
	return copy;
}

struct cells copy_cells(struct cells cells)
{
	struct cells copy = { 0 };

	push_all(&copy, cells);
	return copy;
}

const char *base_title(const struct result *result)
{
	return result->is_series && result->pairs.n > 1 ?
		       "the patch before" :
		       kernel_title(result->comparison->sides.at[0]);
}

bool has_long_history(const struct result *result)
{
	return result->timeline && result->timeline->history->sides.n >= MANY_KERNELS;
}

/* The pair that has the lead of the whole result begins with it too. */
static struct conclusion conclude_pair(const struct result *result, const struct pair *pair)
{
	const struct finding *lead = result->overall.lead;

	if (result->comparison->pairs.n == 1 && !result->is_series)
		return result->overall;

	const struct cells changes = kept_cells(leading_findings(result->comparison, pair));

	for (size_t i = 0; i < changes.n; i++)
		if (lead && changes.at[i] == lead->cell)
			move_to_front(changes, i);
	return find_conclusion(result, pair, changes);
}

/* `all` is NULL, unless the comparison is of two kernels out of a history. */
static struct result *build_result(const struct comparison *comparison, struct cells changes,
				   const struct result *all)
{
	struct result *result = xalloc(sizeof(*result));

	result->comparison = comparison;
	result->is_series = is_series(comparison);
	result->history_leads = all != NULL;
	result->all = all ?: result;
	result->overall = find_conclusion(result, NULL, changes);
	for (size_t i = 0; all && i < all->comparison->sides.n; i++)
		push_all(&result->notes, side_notes(all->comparison->sides.at[i]));
	for_each(pair, &comparison->pairs) {
		const struct pair_result own = { pair, conclude_pair(result, pair),
						 pair_notes(pair) };

		*push(&result->pairs) = own;
		push_all(&result->notes, own.notes);
	}
	push_all(&result->notes, notes_without_pair(comparison));

	result->leading = result->pairs.at;
	for_each(own, &result->pairs)
		if (result->overall.lead && result->overall.lead->cell->pair == own->pair)
			result->leading = own;
	if (result->is_series)
		find_patches(result);
	return result;
}

const struct result *find_result(const struct comparison *comparison)
{
	return build_result(comparison, leading_findings(comparison, NULL), NULL);
}

static struct history *find_history(const struct comparison *all)
{
	if (all->sides.n < 3 || !all->pairs.n || *all->pairs.at[0].host || is_series(all) ||
	    differ_in_settings(&all->sides) ||
	    (all->sides.n < MANY_KERNELS && !have_rising_versions(&all->sides)))
		return NULL;

	struct history *history = xalloc(sizeof(*history));

	*history = follow_history(&all->sides, &all->options);
	return history;
}

/*
 * Kernels without an order may be ways to change the first, and then only that one counts.
 * Their line can still show a loss against it that no two kernels show.
 */
static bool history_leads(const struct history *history, const struct comparison *all)
{
	return have_rising_versions(&all->sides) ||
	       (!all->verdicts[SLOWER] && falls_below_first(history));
}

const struct result *find_result_to_report(const struct comparison *with_first)
{
	struct result *result = build_result(with_first, leading_findings(with_first, NULL), NULL);
	struct history *history = find_history(with_first);

	if (history && history_leads(history, with_first)) {
		const struct story story = find_story(history, with_first);

		result = build_result(story.comparison, story.findings, result);
		result->step = story.step;
	}
	result->timeline = history ? find_timeline(history) : NULL;
	result->base = result->leading && !result->is_series ? result->leading->pair->base :
							       result->comparison->sides.at[0];
	result->curves = find_curves(result, result->base);
	choose_plotted(result);
	find_reruns(result);
	result->drift = result->leading ? paragraph_of(result->leading->notes, NOTE_DRIFT) : "";
	result->subject = subject_line(result);
	result->opening = opening_sentences(result);
	return result;
}
