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

/* For strverscmp(): "6.17-rc3" comes before "6.17", and that before "6.17.1". */
static const char *sort_key(const char *name)
{
	return format("%s\2", replace_all(name, "-rc", "\1"));
}

static bool is_hash(const char *name)
{
	return strlen(name) >= 7 && !name[strspn(name, "0123456789abcdef")];
}

/* "6.8.0-45" of "6.8.0-45-generic", and "6.17-rc3" of "6.17-rc3-dirty". */
static const char *leading_numbers(const char *name)
{
	const char *key = sort_key(name);

	return format_if(isdigit((unsigned char)*name) && !is_hash(name), "%.*s\2",
			 (int)strspn(key, "0123456789._-\1"), key);
}

static const char *numbers_of_release(const struct datasets *sides, const struct dataset *data)
{
	return format_if(*version_of(data), "%s %s", version_of(data),
			 leading_numbers(dataset_fact(data, "release")));
}

/* Of "linux-6.8" or "k10", if the text before its numbers is that of the first side. */
static const char *numbers_of_label(const struct datasets *sides, const struct dataset *data)
{
	const char *first = sides->at[0]->label, *second = sides->at[1]->label;
	size_t stem = 0;

	while (first[stem] && first[stem] == second[stem])
		stem++;
	while (stem && strchr("0123456789.", first[stem - 1]))
		stem--;
	/* What parts 6.12 from 6.12-rc1 comes after their numbers. */
	if (!isdigit((unsigned char)first[stem]))
		stem = strcspn(first, "0123456789");
	return strncmp(data->label, first, stem) ? "" : leading_numbers(data->label + stem);
}

/* The last may have any name, such as that of linux-next or of a fix. */
static bool rise_by(const struct datasets *sides,
		    const char *(*numbers_of)(const struct datasets *, const struct dataset *))
{
	const char *before = "";

	for (size_t i = 0; i + 1 < sides->n; i++) {
		const char *numbers = numbers_of(sides, sides->at[i]);

		if (strverscmp(before, numbers) >= 0)
			return false;
		before = numbers;
	}
	return true;
}

bool have_rising_versions(const struct datasets *sides)
{
	return rise_by(sides, numbers_of_release) || rise_by(sides, numbers_of_label);
}

/* A shell sorts by bytes, or by the user's locale. */
static bool is_alphabetical(const struct datasets *sides)
{
	const locale_t locale = newlocale(LC_COLLATE_MASK, "", 0);
	bool by_bytes = true, by_locale = locale;

	for (size_t i = 1; i < sides->n; i++) {
		const struct dataset *a = sides->at[i - 1], *b = sides->at[i];

		by_bytes &= (strcmp(a->path, b->path) ?: strcmp(a->label, b->label)) < 0;
		by_locale = by_locale && (strcoll_l(a->path, b->path, locale) ?:
						  strcoll_l(a->label, b->label, locale)) < 0;
	}
	if (locale)
		freelocale(locale);
	return by_bytes || by_locale;
}

/* Only numbers may change the order: "Base" and "after" stay where the locale put them. */
static bool differ_in_a_number(const char *a, const char *b)
{
	size_t at = 0;

	while (a[at] && a[at] == b[at])
		at++;
	return (at && isdigit((unsigned char)a[at - 1])) ||
	       (isdigit((unsigned char)a[at]) && isdigit((unsigned char)b[at]));
}

static bool comes_later(const char *a, const char *b)
{
	return differ_in_a_number(a, b) && !is_hash(a) && !is_hash(b) &&
	       strverscmp(sort_key(a), sort_key(b)) > 0;
}

/* `linux-*.txt` puts 6.8 after 6.17.  Any other order is the user's choice, and stays. */
struct datasets without_alphabetical_order(const struct datasets *sides)
{
	struct datasets sorted = { 0 };

	if (!is_alphabetical(sides))
		return *sides;
	for_each(side, sides) {
		size_t place = sorted.n;

		push(&sorted);
		for (bool later = true; place && later;) {
			with_temporaries(
				later = comes_later(sorted.at[place - 1]->label, (*side)->label));
			if (later) {
				sorted.at[place] = sorted.at[place - 1];
				place--;
			}
		}
		sorted.at[place] = *side;
	}
	return sorted;
}
