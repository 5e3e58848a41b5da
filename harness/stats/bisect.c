// SPDX-License-Identifier: GPL-2.0-only
/* Whether a kernel is like the good reference or like the bad one. */
#include "harness/stats/stats.h"

const struct cell *bisect_gap(const struct datasets *sides, const struct compare_options *options)
{
	const struct comparison references = compare_two(sides, SIDE_GOOD, SIDE_BAD, options);
	const struct cells findings = ranked_cells(&references, NULL, is_finding);

	return findings.n && findings.at[0]->test.verdict == SLOWER ? findings.at[0] : NULL;
}

/* Where the references differ most, the kernel must differ from one and be nearer the other. */
struct bisection bisect_verdict(const struct datasets *sides, const struct compare_options *options)
{
	const struct cell *gap = bisect_gap(sides, options);

	if (!gap)
		return (struct bisection){ BISECT_SKIP, NULL, NAN, false };

	/* The kernel differs from only one of the two. */
	struct compare_options all = *options;

	all.all_cells = true;

	const struct comparison from_good = compare_two(sides, SIDE_GOOD, SIDE_NEW, &all),
				from_bad = compare_two(sides, SIDE_BAD, SIDE_NEW, &all);
	const struct cell *good = find_cell(&from_good, gap->records[BASE], gap->metric),
			  *bad = find_cell(&from_bad, gap->records[OTHER], gap->metric);

	if (!good || !bad || good->mismatch || bad->mismatch)
		return (struct bisection){ BISECT_SKIP, gap, NAN, false };

	const double share = good->test.change / gap->test.change;
	const bool like_bad = share > 2.0 / 3 && good->test.verdict == SLOWER;
	const bool like_good = share < 1.0 / 3 && bad->test.verdict == FASTER;

	return (struct bisection){ like_bad ? BISECT_BAD : (like_good ? BISECT_GOOD : BISECT_SKIP),
				   gap, share,
				   good->test.verdict == SLOWER && bad->test.verdict == FASTER };
}
