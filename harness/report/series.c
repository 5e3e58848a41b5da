// SPDX-License-Identifier: GPL-2.0-only
/* The cost of each patch of a series, as a table for its cover letter. */
#include "harness/report/report.h"

#define MAX_FINDINGS 6 /* of a patch */
#define LABEL_WIDTH 12
#define ROW "%3s  %-*s  %-12s  "
#define DETAIL "       "

bool is_series(const struct comparison *comparison)
{
	for_each(pair, &comparison->pairs)
		if (patch_before(&comparison->sides, pair->other))
			return true;
	return false;
}

const char *base_title(const struct comparison *comparison)
{
	return is_series(comparison) && comparison->pairs.n > 1 ? "the patch before" :
								  comparison->sides.at[0]->title;
}

static bool is_compared(const struct cell *cell)
{
	return !cell->mismatch && !repeats_headline(cell);
}

/* Its leading finding; or else the worst that can be said. */
static const char *outcome_of(const struct comparison *comparison, const struct pair *pair)
{
	const struct cells cells = ranked_cells(comparison, pair, is_compared);

	if (pair->other->incidents.n > pair->base->incidents.n)
		return "misbehaves";
	if (ranked_cells(comparison, pair, fails_only_on_other).n)
		return "fails";
	if (!cells.n)
		return "not compared";
	return is_finding(cells.at[0]) ? short_change(cells.at[0]) :
					 verdict_names[cells.at[0]->test.verdict];
}

static void add_finding(struct buf *out, const struct cell *cell)
{
	add_wrappedf(out, DETAIL, "%s: %s, %s -> %s", cell_name(cell), short_change(cell),
		     side_text(cell, 0), side_text(cell, 1));
	for_each_in(cause, causes_in_brief(cell))
		add_wrapped(out, DETAIL "  ", *cause);
	for_each_in(caveat, cell_caveats(cell))
		add_wrapped(out, DETAIL "  ", *caveat);
}

static bool is_unresolved(const struct cell *cell)
{
	return cell->test.verdict == UNRESOLVED && !cell->percentile;
}

static void add_details(struct buf *out, const struct comparison *comparison,
			const struct pair *pair)
{
	const struct cells findings =
		by_workload_in_turn(ranked_cells(comparison, pair, is_new_finding));
	const struct cells open = ranked_cells(comparison, pair, is_unresolved);
	const struct cell *widest = widest_loss(open);

	for (size_t i = 0; i < MIN(findings.n, MAX_FINDINGS); i++)
		add_finding(out, findings.at[i]);
	if (findings.n > MAX_FINDINGS)
		add_wrappedf(out, DETAIL, "and %s",
			     plural(findings.n - MAX_FINDINGS, "more finding"));
	if (widest)
		add_wrappedf(out, DETAIL, "%s unresolved, %s (%s)", plural(open.n, "point"),
			     bound_text(widest), cell_name(widest));
}

static void add_row(struct buf *out, const char *number, const char *label, const char *outcome,
		    const char *subject)
{
	const char *start = format(ROW, number, LABEL_WIDTH, shortened(label, LABEL_WIDTH),
				   outcome);

	add_wrapped(out, start, *subject ? subject : "-");
}

/* Each is its label and its subject. */
static void add_unbuilt(struct buf *out, const char *patches, size_t *number)
{
	for_each_in(patch, split_items(patches))
		add_row(out, format("%zu", ++*number), printable(text_before(*patch, " ")),
			"build fails", printable(text_after(*patch, " ") ?: ""));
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

static void add_patch(struct buf *out, const struct comparison *comparison, const struct pair *pair,
		      size_t *number)
{
	const char *unbuilt = dataset_fact(pair->other, "unbuilt_before");

	add_unbuilt(out, unbuilt, number);
	add_row(out, format("%zu", ++*number), pair->other->label, outcome_of(comparison, pair),
		printable(dataset_fact(pair->other, "subject")));
	if (*unbuilt || !patch_before(&comparison->sides, pair->other) ||
	    (pair > comparison->pairs.at && pair[-1].other != pair->base))
		add_wrappedf(out, DETAIL, "against %s, so with the patches between",
			     pair->base->label);
	add_details(out, comparison, pair);
}

/* Kernels that are no patches may come after it. */
static size_t last_patch(const struct datasets *sides)
{
	size_t last = sides->n - 1;

	while (!patch_before(sides, sides->at[last]))
		last--;
	return last;
}

static void add_total(struct buf *out, const struct comparison *comparison, size_t last)
{
	const struct comparison whole = compare_two(&comparison->sides, 0, last,
						    &comparison->options);

	add_row(out, "", "all", outcome_of(&whole, whole.pairs.at), "the last against the base");
}

static const char *workloads_of(const struct pair *pair)
{
	struct strings names = { 0 };
	size_t points = 0;

	for_each(cell, &pair->cells) {
		if (!cell->mismatch && !cell->percentile) {
			strings_add_new(&names, workload_name(cell->key));
			points++;
		}
	}
	return format("%s of %s", plural(points, "point"),
		      names.n > 3 || !names.n ? plural(names.n, "workload") : join(names, ", "));
}

void add_series(struct buf *out, const struct comparison *comparison)
{
	const struct pair *first = comparison->pairs.at;
	const size_t last = last_patch(&comparison->sides);
	size_t number = 0;

	add_wrappedf(out, "", "Each patch against the one before it, at %s, on top of %s (\"%s\"):",
		     workloads_of(first), first->base->label,
		     printable(dataset_fact(first->base, "subject")));
	buf_printf(out, "\n" ROW "subject\n", "", LABEL_WIDTH, "patch",
		   first->base->measure->headline->title);
	for_each(pair, &comparison->pairs)
		with_temporaries(add_patch(out, comparison, pair, &number));
	add_unbuilt(out, unbuilt_after(comparison->sides.at[last]), &number);
	if (comparison->pairs.n > 1)
		with_temporaries(add_total(out, comparison, last));
}
