// SPDX-License-Identifier: GPL-2.0-only
/* The table of testbeds. */
#include "setup/testbed/testbed.h"

struct testbeds testbeds;

const struct testbed_ops *select_testbed(const struct testbed_options *options)
{
	const struct testbed_ops **ops = testbeds.at;

	while ((*ops)->selected_by && strings_find(options->given, (*ops)->selected_by) < 0)
		ops++;
	return *ops;
}

struct testbed open_testbed(const struct testbed_options *options)
{
	struct testbed bed = { .ops = select_testbed(options),
			       .options = *options,
			       .parallel_boots = 1 };

	for_each(other, &testbeds)
		for_each_in(name, split((*other)->options, " "))
			if (strings_find(options->given, *name) >= 0 &&
			    strings_find(split(bed.ops->options, " "), *name) < 0)
				reject("--%s does not apply to %s", *name, bed.ops->name);
	for_each(kernel, &options->kernels)
		if (bed.ops->check_kernel && bed.ops->check_kernel(kernel))
			reject("cannot boot %s: %s", kernel->image, bed.ops->check_kernel(kernel));
	for_each(kernel, &bed.options.kernels)
		hold_image(kernel);
	topology_load(&bed.topology);
	bed.ops->open(&bed);
	return bed;
}
