// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of kernels and machines.  A kernel's title is its release, and only as much more as
 * tells it from the rest.
 */
#include "harness/model/conditions.h"
#include "harness/words/words.h"

#define MAX_TITLE 40
#define MAX_RELEASE 64

/* Unlike a distribution's flavour, these endings say which code it is. */
static bool names_its_code(const char *release)
{
	const char *hash = text_after(release, "-g");

	return contains_any(release, "-rc", "-next", "-dirty", "-rt") || ends_with(release, "+") ||
	       (hash && strspn(hash, "0123456789abcdef") >= 7);
}

/* The length of an ending such as "+deb12-cloud-amd64" that all the releases have. */
static size_t common_ending(const struct datasets *sides)
{
	const char *first = dataset_fact(sides->at[0], "release");

	if (!*first || names_its_code(first))
		return 0;
	for (const char *ending = first; (ending = strpbrk(ending + 1, "+-"));) {
		bool common = true;
		bool differ = false;

		for_each(side, sides) {
			common &= ends_with(dataset_fact(*side, "release"), ending);
			differ |= !same(dataset_fact(*side, "release"), first);
		}
		if (common && (differ || isalpha((unsigned char)ending[1])))
			return strlen(ending);
	}
	return 0;
}

struct strings items_added(const char *base, const char *other, const char *separators)
{
	struct strings added = { 0 };
	struct map present = { 0 };

	for_each_in(item, split(base, separators))
		map_intern(&present, *item);
	for_each_in(item, split(other, separators))
		if (map_find(&present, *item) < 0 && !starts_with(*item, "BOOT_IMAGE="))
			strings_add(&added, printable(trim(xstrdup(*item))));
	return added;
}

static const char *make_title(const struct dataset *data, const struct dataset *base, size_t ending,
			      int detail)
{
	const char *whole = dataset_fact(data, "release");
	const char *release = copy_text(whole, strlen(whole) - ending);
	const struct strings added = items_added(cmdline_in_force(base), cmdline_in_force(data),
						 " ");
	const char *options = format("%s %s", release, join(added, " "));

	if (!*release || (detail > 1 && starts_with(data->label, release)))
		return data->label;
	if (detail > 1 || (detail && (strlen(options) > MAX_TITLE || strstr(options, HIDDEN))))
		return format("%s (%s)", release, data->label);
	return detail ? trim(xstrdup(options)) : release;
}

/* Those of its settings that some other side does not have. */
static const char *settings_title(const struct dataset *data, const struct datasets *sides)
{
	struct strings words = { 0 };

	for_each(other, sides)
		for_each_in(setting, own_settings(data, *other))
			strings_add_new(&words, skip_prefix(*setting, SYSFS_FACT));
	return join(words, " ");
}

static void add_settings_to_titles(const struct datasets *sides)
{
	bool is_one_kernel = true;

	for_each(side, sides)
		is_one_kernel &= same((*side)->title, sides->at[0]->title);
	for_each(side, sides) {
		const char *settings = settings_title(*side, sides);

		if (*settings)
			(*side)->title = format("%s%s",
						format_if(!is_one_kernel, "%s ", (*side)->title),
						settings);
	}
}

/* Kernels that share a title get the next more detailed one. */
void give_titles(const struct datasets *sides)
{
	const size_t ending = common_ending(sides);

	for_each(side, sides)
		(*side)->title = make_title(*side, sides->at[0], ending, 0);
	if (differ_in_settings(sides))
		add_settings_to_titles(sides);
	for (int detail = 1; detail <= 2; detail++) {
		LIST(unsigned int) counts = { 0 };
		struct map titles = { 0 };

		for_each(side, sides)
			++*item_for(&counts, map_intern(&titles, (*side)->title));
		for_each(side, sides)
			if (*item_for(&counts, map_intern(&titles, (*side)->title)) > 1)
				(*side)->title = make_title(*side, sides->at[0], ending, detail);
	}
}

/* The title, and the user's label if that says more.  Two releases may differ only at their end. */
const char *kernel_name(const struct dataset *data)
{
	const bool has_label = strstr(data->title, data->label) ||
			       starts_with(data->label, data->title);

	return shortened(has_label ? data->title : format("%s (%s)", data->title, data->label),
			 MAX(MAX_TITLE, MIN(strlen(data->title), MAX_RELEASE)));
}

const char *pair_title(const struct pair *pair)
{
	return format("%s%s", kernel_title(pair->other),
		      format_if(*pair->host, " at %s", pair->host));
}

const char *boots_measured(const struct dataset *data)
{
	size_t min = SIZE_MAX, max = 0;

	for_each(series, &data->series) {
		const size_t boots = series->kind == METRIC_HEADLINE ? summarize(series, 1).boots :
								       0;

		min = boots ? MIN(min, boots) : min;
		max = MAX(max, boots);
	}
	return format("%s%s", format_if(min < max, "%zu to ", min),
		      plural(max ?: data->boots.n,
			     *dataset_fact(data, "alternating") ? "turn" : "boot"));
}

const char *side_title(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");
	const char *settings = join(split_items(dataset_fact(data, "settings")), " ");

	return format("%s (%s%s%s)", data->label,
		      format_if(*release && !same(release, data->label), "%s, ", release),
		      format_if(*settings, "%s, ", replace_all(settings, SYSFS_FACT, "")),
		      boots_measured(data));
}

const char *machine_line(const struct dataset *data)
{
	const char *engine = dataset_fact(data, "engine");
	const char *cpu = dataset_fact(data,
				       *dataset_fact(data, "cpu_model") ? "cpu_model" : "arch");

	if (!*dataset_fact(data, "cpus"))
		return "machine not recorded";
	return format("%s, %s, %s, %s%s", *engine ? engine : cpu,
		      plural(strtoul(dataset_fact(data, "cpus"), NULL, 10), "CPU"),
		      plural(strtoul(dataset_fact(data, "nodes"), NULL, 10), "node"),
		      dataset_fact(data, "memory"),
		      format_if(!*engine && data->virtual_machine, ", virtual (%s)",
				dataset_fact(data, "hypervisor")));
}
