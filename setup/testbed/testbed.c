// SPDX-License-Identifier: GPL-2.0-only
/* The table of testbeds. */
#include "setup/testbed/testbed.h"

struct testbeds testbeds;

static bool is_selected(const struct testbed_ops *ops, const struct testbed_options *options)
{
	for_each_in(name, split(ops->selected_by, " "))
		if (strings_find(options->given, *name) >= 0)
			return true;
	return !ops->selected_by;
}

const struct testbed_ops *select_testbed(const struct testbed_options *options)
{
	const struct testbed_ops **ops = testbeds.at;

	while (!is_selected(*ops, options))
		ops++;
	return *ops;
}

struct testbed open_testbed(const struct testbed_options *options)
{
	struct testbed bed = { .ops = select_testbed(options), .options = *options, .jobs = 1 };

	for_each(other, &testbeds)
		for_each_in(name, split((*other)->options, " "))
			if (strings_find(options->given, *name) >= 0 &&
			    strings_find(split(bed.ops->options, " "), *name) < 0)
				reject("--%s does not apply to %s", *name, bed.ops->name);
	for_each(kernel, &bed.options.kernels) {
		const char *problem = kernel->image ? bed.ops->open_kernel(kernel) : NULL;

		if (problem)
			reject("cannot boot %s: %s", kernel->image, problem);
		hold_initrd(kernel);
		problem = kernel->debug.given ? open_debug_info(kernel, kernel->debug.given) : NULL;
		if (problem)
			reject("cannot use %s as the debug information of %s: %s",
			       kernel->debug.given, kernel->label, problem);
	}
	topology_load(&bed.topology);
	bed.ops->open(&bed);
	if (bed.options.kernels.n && !bed.options.kernels.at->image)
		add_fact(&bed.facts, "alternating", "yes");
	return bed;
}
