// SPDX-License-Identifier: GPL-2.0-only
/* The options that say which kernels boot, and where. */
#include "harness/cli/cli.h"

/* Splits LABEL=VALUE, and finds that label's kernel. */
static struct kernel *kernel_for(const struct kernels *kernels, const char *option,
				 const char **text)
{
	const size_t len = strcspn(*text, "=");
	struct buf labels = { 0 };

	for_each(kernel, kernels) {
		if ((*text)[len] && same(kernel->label, copy_text(*text, len))) {
			*text += len + 1;
			return kernel;
		}
		buf_item(&labels, ", ", kernel->label);
	}
	die(EXIT_USAGE, "bad --%s '%s'; it starts with a kernel's label and =; valid labels: %s",
	    option, *text, buf_text(&labels));
}

struct kernels kernels_from(const struct options *options)
{
	struct kernels kernels = { 0 };
	struct strings labels = { 0 };

	for_each(text, &options->kernels) {
		const size_t len = strcspn(*text, "=");

		if (!len || !(*text)[len] || !(*text)[len + 1])
			die(EXIT_USAGE,
			    "bad --kernel '%s'; valid: LABEL=IMAGE, such as good=arch/x86/boot/bzImage",
			    *text);
		if (!strings_add_new(&labels, copy_text(*text, len)))
			die(EXIT_USAGE, "two kernels are labelled '%.*s'; give each its own label",
			    (int)len, *text);
		*push(&kernels) = (struct kernel){ copy_text(*text, len), *text + len + 1, "",
						   NULL };
	}
	if (!kernels.n && options->appends.n)
		die(EXIT_USAGE, "--append goes with --kernel LABEL=IMAGE");
	for_each(option, &options->appends) {
		const char *text = *option;
		struct kernel *kernel = kernel_for(&kernels, "append", &text);

		kernel->append = trim(printable(format("%s %s", kernel->append, text)));
	}
	for_each(option, &options->initrds) {
		const char *file = *option;
		struct kernel *kernel = kernel_for(&kernels, "initrd", &file);

		if (access(file, R_OK))
			die(EXIT_USAGE, "cannot read %s: %s", file, strerror(errno));
		kernel->initrd = file;
	}
	return kernels;
}

struct testbed testbed_for(const struct options *options, struct request *request)
{
	struct testbed_options wanted = options->bed;
	long tasks;

	wanted.kernels = kernels_from(options);
	for_each(dimension, &request->sweep)
		for_each(value, &dimension->values)
			if (axis_named(dimension->name) == AXIS_TASKS &&
			    parse_count(*value, &tasks))
				wanted.max_tasks = MAX(wanted.max_tasks, tasks);

	const struct testbed bed = open_testbed(&wanted);

	request->testbed_block = bed.memory_block;
	return bed;
}
