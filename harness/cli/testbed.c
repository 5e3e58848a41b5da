// SPDX-License-Identifier: GPL-2.0-only
/* The options that say which kernels boot, and where. */
#include "harness/cli/cli.h"

/* The kernel that LABEL=VALUE is about. */
struct kernel *kernel_for(const struct kernels *kernels, const char *option, const char *text)
{
	struct buf labels = { 0 };

	for_each(kernel, kernels) {
		if (starts_with(text, format("%s=", kernel->label)))
			return kernel;
		buf_item(&labels, ", ", kernel->label);
	}
	reject("bad --%s '%s'; it must start with a kernel's label and =; valid labels: %s", option,
	       text, buf_text(&labels));
}

struct kernels named_kernels(const struct options *options)
{
	struct kernels kernels = { 0 };
	struct strings labels = { 0 };

	for_each(text, &options->kernels) {
		const char *label = text_before(*text, "="), *image = text_after(*text, "=");

		if (!*label || !image || !*image)
			reject("bad --kernel '%s'; valid: LABEL=IMAGE, such as good=arch/x86/boot/bzImage",
			       *text);
		if (!strings_add_new(&labels, label))
			reject("two kernels are labelled '%s'; give each its own label", label);
		*push(&kernels) = (struct kernel){ .label = label, .image = image, .append = "" };
	}
	return options->series ? kernels : with_sides_of_settings(kernels, options);
}

void set_boot_options(struct kernels *kernels, const struct options *options)
{
	if ((!kernels->n || !kernels->at->image) && options->appends.n)
		reject("--append goes with --kernel LABEL=IMAGE");
	add_side_settings(kernels, options);
	for_each(text, &options->appends) {
		const char **append = &kernel_for(kernels, "append", *text)->append;

		*append = trim(printable(format("%s %s", *append, text_after(*text, "="))));
	}
	for_each(text, &options->debugs)
		kernel_for(kernels, "debug", *text)->debug.given = text_after(*text, "=");
	for_each(text, &options->initrds) {
		const char *file = kernel_for(kernels, "initrd", *text)->initrd = text_after(*text,
											     "=");
		struct stat info;

		if (same(file, NO_INITRD))
			continue;
		if (access(file, R_OK) || stat(file, &info))
			reject("cannot read %s: %m", file);
		if (!S_ISREG(info.st_mode) || !info.st_size)
			reject("%s is no initrd; if the kernel needs none, give " NO_INITRD
			       " in its place",
			       file);
	}
}

struct kernels kernels_from(const struct options *options)
{
	struct kernels kernels = named_kernels(options);

	set_boot_options(&kernels, options);
	return kernels;
}

struct testbed testbed_for(const struct options *options, struct kernels kernels,
			   struct request *request)
{
	struct testbed_options wanted = options->bed;
	long tasks;

	wanted.kernels = kernels;
	for_each(dimension, &request->sweep)
		for_each(value, &dimension->values)
			if (axis_named(dimension->name) == AXIS_TASKS &&
			    parse_count(text_after(*value, "..") ?: *value, &tasks))
				wanted.max_tasks = MAX(wanted.max_tasks, tasks);

	const struct testbed bed = open_testbed(&wanted);

	request->testbed_block = bed.memory_block;
	return bed;
}
