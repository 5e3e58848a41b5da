// SPDX-License-Identifier: GPL-2.0-only
/* faultline history */
#include "harness/cli/cli.h"

struct datasets oldest_first(const struct datasets *given, const struct options *options)
{
	const bool one_folder = count_sides(options) == 1 && !options->kernels.n &&
				!options->series;
	const struct datasets sides = one_folder ? in_release_order(given) : *given;
	const struct datasets sorted = without_alphabetical_order(&sides);

	if (memcmp(sorted.at, sides.at, sides.n * sizeof(*sides.at)) != 0)
		say("The kernels were in alphabetical order, and are taken by their versions.");
	return sorted;
}

int cmd_history(const struct options *options)
{
	if (!options->operands.n)
		reject("give the kernels' results, oldest first; or one results folder, or one CSV file with a kernel column");

	const struct datasets given = load_sides(options, 2);

	if (differ_in_settings(&given))
		reject("these sides differ in --setting, and have no order; use `faultline compare`");

	const struct datasets sides = oldest_first(&given, options);
	const struct history history = follow_history(&sides, &options->compare);

	print_timeline(find_timeline(&history), options->format);
	return (int)history_status(&history);
}
