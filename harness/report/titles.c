// SPDX-License-Identifier: GPL-2.0-only
/* What a mail calls each kernel: its release, and only as much more as tells it from the rest. */
#include "harness/report/report.h"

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

	if (names_its_code(first))
		return 0;
	for (const char *ending = first; (ending = strpbrk(ending + !!*ending, "+-"));) {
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

static const char *title_of(const struct dataset *data, const struct dataset *base, size_t ending,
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

/* Kernels that share a title get the next more detailed one. */
void give_titles(const struct datasets *sides)
{
	const size_t ending = common_ending(sides);

	for_each(side, sides)
		(*side)->title = title_of(*side, sides->at[0], ending, 0);
	for (int detail = 1; detail <= 2; detail++) {
		LIST(unsigned int) counts = { 0 };
		struct map titles = { 0 };

		for_each(side, sides)
			++*item_for(&counts, map_intern(&titles, (*side)->title));
		for_each(side, sides)
			if (*item_for(&counts, map_intern(&titles, (*side)->title)) > 1)
				(*side)->title = title_of(*side, sides->at[0], ending, detail);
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
