// SPDX-License-Identifier: GPL-2.0-only
/* The sysctls and files under /sys that --setting holds for the whole of one side's run. */
#include "setup/machine/machine.h"

#define SYSCTL_FOLDER "/proc/sys/"

static struct strings in_force;

/* As in sysctl(8), a dot in a name stands for a slash, and a slash for a dot. */
static const char *swap_separators(const char *name)
{
	char *swapped = xstrdup(name);

	for (char *at = swapped; (at = strpbrk(at, "./")); at++)
		*at = *at == '.' ? '/' : '.';
	return swapped;
}

const char *setting_name(const char *given)
{
	const char *name = skip_prefix(given, SYSCTL_FOLDER);
	const char *separator = strpbrk(name, "./");

	if (!separator || contains_any(name, "..", "//", " ") || !same(printable(name), name))
		return NULL;
	if (*name == '/')
		return starts_with(name, "/sys/") ? name : NULL;
	return *separator == '/' ? swap_separators(name) : skip_prefix(name, "sysctl.");
}

static const char *path_of(const char *setting)
{
	const char *name = text_before(setting, "=");

	return *name == '/' ? name : format(SYSCTL_FOLDER "%s", swap_separators(name));
}

static const char *apply(const char *setting)
{
	const char *path = path_of(setting), *value = text_after(setting, "=");
	const char *text = read_line(path);

	if (!text && errno == ENOENT)
		return format("this kernel has no %s", path);

	const char *problem = change_setting(matches_any(path, "*/hugepages-*/nr_hugepages") ?
						     CHANGE_POOL :
						     CHANGE_VALUE,
					     path, value);

	if (problem && text && strchr(text, '[') && strings_find(split(text, " []"), value) < 0)
		return format("valid values: %s", join(split(text, " []"), ", "));
	return problem;
}

static void restore_at_exit(void)
{
	restore_settings(false);
}

const char *begin_settings(struct strings settings)
{
	if (journal_pending())
		say("An earlier run was killed; undoing its settings.");
	restore_settings(true);
	atexit(restore_at_exit);
	for_each(setting, &settings) {
		const char *problem = strchr(*setting, '=') ? apply(*setting) : NULL;

		if (problem) {
			restore_settings(false);
			return format("bad --setting '%s': %s", *setting, problem);
		}
	}
	hold_changes();
	in_force = settings;
	return NULL;
}

void describe_settings(struct facts *facts)
{
	struct buf text = { 0 };

	for_each(setting, &in_force) {
		const char *value = read_setting(path_of(*setting), CHANGE_VALUE);

		if (value)
			buf_item(&text, ";",
				 escape_item(format("%s=%s", text_before(*setting, "="), value)));
	}
	add_fact(facts, "settings", text.text);
}
