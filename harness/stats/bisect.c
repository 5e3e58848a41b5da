// SPDX-License-Identifier: GPL-2.0-only
/* Whether a kernel is like the good reference or like the bad one. */
#include "harness/stats/stats.h"

static struct comparison compare_two(const struct datasets *sides, size_t base, size_t other,
				     const struct compare_options *options)
{
	struct datasets two = { 0 };

	*push(&two) = sides->at[base];
	*push(&two) = sides->at[other];
	return compare_datasets(&two, options);
}

/* The same point and metric in another comparison; `record` is of the side that they share. */
static const struct cell *find_cell(const struct comparison *comparison,
				    const struct record *record, const char *metric)
{
	for_each(cell, &comparison->cells)
		if (cell->records[0] == record && same(cell->metric, metric))
			return cell;
	return NULL;
}

/* Where the references differ most, the kernel must differ from one and be nearer the other. */
struct bisection bisect_verdict(const struct datasets *sides, const struct compare_options *options)
{
	const struct comparison references = compare_two(sides, 0, 1, options);
	const struct comparison from_good = compare_two(sides, 0, 2, options),
				from_bad = compare_two(sides, 1, 2, options);
	const struct cells findings = ranked_cells(&references, NULL, is_finding);

	if (!findings.n || findings.at[0]->test.verdict != SLOWER)
		return (struct bisection){ BISECT_SKIP, NULL, NAN };

	const struct cell *gap = findings.at[0];
	const struct cell *good = find_cell(&from_good, gap->records[0], gap->metric),
			  *bad = find_cell(&from_bad, gap->records[1], gap->metric);

	if (!good || !bad || good->mismatch || bad->mismatch)
		return (struct bisection){ BISECT_SKIP, gap, NAN };

	const double share = good->test.change / gap->test.change;
	const bool like_bad = share > 2.0 / 3 && good->test.verdict == SLOWER;
	const bool like_good = share < 1.0 / 3 && bad->test.verdict == FASTER;

	return (struct bisection){ like_bad ? BISECT_BAD : (like_good ? BISECT_GOOD : BISECT_SKIP),
				   gap, share };
}
