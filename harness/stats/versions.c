// SPDX-License-Identifier: GPL-2.0-only
/* The order of kernels by their versions. */
#include <locale.h>

#include "harness/stats/stats.h"

/* "6.17.0 rc3" comes before "6.17.0 z". */
static const char *sortable(const char *numbers, const char *name)
{
	const char *rc = text_after(name, "-rc");

	return format_if(*numbers, "%s %s", numbers,
			 rc ? format("rc%ld", strtol(rc, NULL, 10)) : "z");
}

/* "" if the release is not known. */
static const char *version_of(const struct dataset *data)
{
	const char *release = dataset_fact(data, "release");
	const char *numbers = copy_text(release, strspn(release, "0123456789."));
	const char *debian = text_after(dataset_fact(data, "version"), " Debian ");

	/* Up to 6.1 Debian calls each stable release X.Y.0, and says the truth after the build. */
	if (debian && ends_with(numbers, ".0") &&
	    starts_with(debian, copy_text(numbers, strlen(numbers) - 1)))
		numbers = text_before(debian, "-~");
	return sortable(numbers, release);
}

/* Those of the first command stay as they were given.  If their versions rise, the rest fit in. */
struct datasets in_release_order(const struct datasets *sides)
{
	struct datasets sorted = { 0 };
	bool rising = true;

	for_each(side, sides) {
		const char *version = version_of(*side);
		const bool added = rising && *version && !ran_together(sides->at[0], *side);
		size_t place = sorted.n;

		push(&sorted);
		for (; added && place && strverscmp(version_of(sorted.at[place - 1]), version) > 0;
		     place--)
			sorted.at[place] = sorted.at[place - 1];
		sorted.at[place] = *side;
		rising &= *version &&
			  (!place || strverscmp(version_of(sorted.at[place - 1]), version) <= 0);
	}
	return sorted;
}

/* Of "linux-6.8-rc1" or "k10"; "" unless the text before its number is that of the first side. */
static const char *version_in_label(const struct datasets *sides, const struct dataset *data)
{
	const char *stem = text_before(sides->at[0]->label, "0123456789");
	const char *rest = starts_with(data->label, stem) ? data->label + strlen(stem) : "";
	const char *numbers = copy_text(rest, strspn(rest, "0123456789."));

	/* A commit's hash may begin with digits too. */
	if (!strchr(numbers, '.') && rest[strlen(numbers)])
		return "";
	return sortable(ends_with(numbers, ".") ? copy_text(numbers, strlen(numbers) - 1) : numbers,
			rest);
}

bool are_rising_releases(const struct datasets *sides)
{
	const char *before = "";

	for_each(side, sides) {
		const char *version = *version_of(*side) ? version_of(*side) :
							   version_in_label(sides, *side);

		if (strverscmp(before, version) >= 0)
			return false;
		before = version;
	}
	return true;
}

/* A shell sorts by bytes, or by the user's locale. */
static bool is_alphabetical(const struct datasets *sides)
{
	const locale_t locale = newlocale(LC_COLLATE_MASK, "", 0);
	bool by_bytes = true, by_locale = locale;

	for (size_t i = 1; i < sides->n; i++) {
		const struct dataset *a = sides->at[i - 1], *b = sides->at[i];
		const char *x = format("%s %s", a->path, a->label),
			   *y = format("%s %s", b->path, b->label);

		by_bytes &= strcmp(x, y) < 0;
		by_locale = by_locale && (strcoll_l(a->path, b->path, locale) ?:
						  strcoll_l(a->label, b->label, locale)) < 0;
	}
	if (locale)
		freelocale(locale);
	return by_bytes || by_locale;
}

struct named {
	const char *version;
	size_t place;
};

static int by_version(const void *a, const void *b)
{
	const struct named *x = a, *y = b;

	return strverscmp(x->version, y->version) ?: CMP(x->place, y->place);
}

/* `linux-*.txt` puts 6.8 after 6.17.  Any other order is the user's choice, and stays. */
struct datasets without_alphabetical_order(const struct datasets *sides)
{
	LIST(struct named) names = { 0 };
	struct datasets sorted = { 0 };

	if (!is_alphabetical(sides))
		return *sides;
	for_each(side, sides) {
		const char *version = version_in_label(sides, *side);

		if (!*version)
			return *sides;
		*push(&names) = (struct named){ version, side - sides->at };
	}
	sort_list(&names, by_version);
	for_each(name, &names)
		*push(&sorted) = sides->at[name->place];
	return sorted;
}
