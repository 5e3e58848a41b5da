// SPDX-License-Identifier: GPL-2.0-only
/* Whether a kernel is like the good reference or like the bad one. */
#include <math.h>

#include "harness/compare/compare.h"

static struct comparison compare_two(const struct datasets *sides, size_t base, size_t other,
				     const struct compare_options *options)
{
	struct datasets two = { 0 };

	*push(&two) = sides->at[base];
	*push(&two) = sides->at[other];
	return compare_datasets(&two, options);
}

/* The same point and metric in another comparison; `record` is of the side that they share. */
static const struct cell *counterpart(const struct comparison *comparison,
				      const struct record *record, const char *metric)
{
	for_each(cell, &comparison->cells)
		if (cell->records[0] == record && same(cell->metric, metric))
			return cell;
	return NULL;
}

/* Where the references differ most, the kernel must differ from one and be nearer the other. */
enum bisect_status bisect_verdict(const struct datasets *sides,
				  const struct compare_options *options, const char **why)
{
	const struct comparison references = compare_two(sides, 0, 1, options);
	const struct comparison from_good = compare_two(sides, 0, 2, options),
				from_bad = compare_two(sides, 1, 2, options);
	const struct cells findings = ranked_cells(&references, NULL, is_finding);

	*why = "the bad reference is not clearly slower than the good one";
	if (!findings.n || findings.at[0]->judgement.verdict != SLOWER)
		return BISECT_SKIP;

	const struct cell *gap = findings.at[0];
	const struct cell *good = counterpart(&from_good, gap->records[0], gap->metric),
			  *bad = counterpart(&from_bad, gap->records[1], gap->metric);

	*why = format("%s was not measured", cell_name(gap));
	if (!good || !bad || good->note || bad->note)
		return BISECT_SKIP;

	const double share = good->judgement.change / gap->judgement.change;

	*why = format("%s shows %.0f%% of the bad reference's slowdown", cell_name(gap),
		      100 * share);
	if (share > 2.0 / 3 && good->judgement.verdict == SLOWER)
		return BISECT_BAD;
	return share < 1.0 / 3 && bad->judgement.verdict == FASTER ? BISECT_GOOD : BISECT_SKIP;
}
