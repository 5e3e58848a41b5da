// SPDX-License-Identifier: GPL-2.0-only
/* --setting: the sides that it makes, and what each of them is to write. */
#include "harness/cli/cli.h"

#define AS_IT_IS "current" /* the label of a side that has no setting */

static _Noreturn void refuse(const char *text)
{
	reject("bad --setting '%s'; valid: LABEL=NAME=VALUE, where NAME is a sysctl or a path under /sys, such as low=vm.swappiness=10",
	       text);
}

/* Returns NAME=VALUE. */
static const char *setting_in(const char *text)
{
	const char *rest = text_after(text, "=") ?: "";
	const char *name = setting_name(text_before(rest, "="));
	const char *value = join(split(text_after(rest, "="), " \t"), " ");

	if (*text == '=' || !name || !*value || !same(printable(value), value))
		refuse(text);
	return format("%s=%s", name, value);
}

/*
 * With several kernels, each is a side.  With one, or with the running kernel, each label of a
 * setting is a side on that kernel.  A lone new label is compared with the kernel as it is.
 */
struct kernels with_sides_of_settings(struct kernels named, const struct options *options)
{
	const struct kernel only = named.n ? named.at[0] :
					     (struct kernel){ .label = AS_IT_IS, .append = "" };
	struct strings labels = { 0 };
	struct kernels sides = { 0 };

	for_each(text, &options->side_settings) {
		setting_in(*text);
		strings_add_new(&labels, text_before(*text, "="));
	}
	if (named.n > 1 || !labels.n)
		return named;
	if (labels.n == 1 && !same(labels.at[0], only.label))
		*push(&sides) = only;
	for_each(label, &labels) {
		*push(&sides) = only;
		sides.at[sides.n - 1].label = *label;
	}
	return sides;
}

/* Each side also reads what only the others write, so that its value there is on record. */
void add_side_settings(struct kernels *kernels, const struct options *options)
{
	struct strings names = { 0 };

	for_each(text, &options->side_settings)
		strings_add_new(&names, text_before(setting_in(*text), "="));
	for_each(kernel, kernels)
		push_all(&kernel->settings, names);
	for_each(text, &options->side_settings) {
		struct kernel *side = kernel_for(kernels, "setting", *text);
		const char *setting = setting_in(*text), *name = text_before(setting, "=");
		const char **own = &side->settings.at[strings_find(names, name)];

		if (!same(*own, name) && !same(*own, setting))
			reject("--setting gives %s two values of %s; give each its own label",
			       side->label, name);
		*own = setting;
	}
}
