// SPDX-License-Identifier: GPL-2.0-only
/* What each patch of a series costs. */
#include "harness/result/internal.h"

bool is_series(const struct comparison *comparison)
{
	for_each(pair, &comparison->pairs)
		if (patch_before(&comparison->sides, pair->other))
			return true;
	return false;
}

static bool has_own_verdict(const struct cell *cell)
{
	return !cell->mismatch && !repeats_headline(cell);
}

static const char *outcome_in_short(const struct comparison *comparison, const struct pair *pair,
				    const struct conclusion *c)
{
	if (c->outcome == OUTCOME_KERNEL_ERROR)
		return "misbehaves";
	if (c->outcome == OUTCOME_FAILURE)
		return "fails";
	if (c->findings.n)
		return short_change(c->lead->cell);

	const struct cells cells = ranked_cells(comparison, pair, has_own_verdict);

	return cells.n ? verdict_text(cells.at[0]->quantity, cells.at[0]->test.verdict) :
			 "not compared";
}

static bool is_unresolved(const struct cell *cell)
{
	return cell->test.verdict == UNRESOLVED && !cell->secondary;
}

static const char *unresolved_text(const struct comparison *comparison, const struct pair *pair)
{
	const struct cells open = ranked_cells(comparison, pair, is_unresolved);
	const struct cell *widest = widest_loss(open);

	return format_if(widest, "%s unresolved, %s (%s)", plural(open.n, "point"),
			 bound_text(widest), cell_name(widest));
}

/* Each is its label and its subject. */
static void add_unbuilt(struct result *result, const char *patches)
{
	for_each_in(patch, split_items(patches))
		*push(&result->patches) = (struct patch){
			.label = printable(text_before(*patch, " ")),
			.subject = printable(text_after(*patch, " ") ?: ""),
			.outcome = "build fails",
		};
}

static void add_patch(struct result *result, const struct pair_result *own)
{
	const struct comparison *comparison = result->comparison;
	const struct pair *pair = own->pair;
	const char *unbuilt = dataset_fact(pair->other, "unbuilt_before");

	add_unbuilt(result, unbuilt);
	*push(&result->patches) = (struct patch){
		.label = pair->other->label,
		.subject = printable(dataset_fact(pair->other, "subject")),
		.outcome = kept_text(outcome_in_short(comparison, pair, &own->conclusion)),
		.result = own,
		.has_gap = *unbuilt || !patch_before(&comparison->sides, pair->other) ||
			   (pair > comparison->pairs.at && pair[-1].other != pair->base),
		.unresolved = kept_text(unresolved_text(comparison, pair)),
	};
}

/* As of its latest run, since what follows a patch may have been amended. */
static const char *unbuilt_after(const struct dataset *patch)
{
	const char *patches = "";
	double latest = 0;

	for_each(boot, &patch->boots) {
		const double started = strtod(fact(&boot->facts, "started"), NULL);

		if (started >= latest) {
			latest = started;
			patches = fact(&boot->facts, "unbuilt_after");
		}
	}
	return patches;
}

/* Kernels that are no patches may come after it. */
static size_t last_patch(const struct datasets *sides)
{
	size_t last = sides->n - 1;

	while (!patch_before(sides, sides->at[last]))
		last--;
	return last;
}

static const char *outcome_of_all(const struct comparison *comparison, size_t last)
{
	const struct comparison whole = compare_two(&comparison->sides, 0, last,
						    &comparison->options);

	return outcome_in_short(&whole, NULL, &find_result(&whole)->overall);
}

void find_patches(struct result *result)
{
	const struct comparison *comparison = result->comparison;
	const size_t last = last_patch(&comparison->sides);

	for_each(own, &result->pairs)
		add_patch(result, own);
	add_unbuilt(result, unbuilt_after(comparison->sides.at[last]));
	if (result->pairs.n > 1)
		result->series_outcome = kept_text(outcome_of_all(comparison, last));
}
