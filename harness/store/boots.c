// SPDX-License-Identifier: GPL-2.0-only
/* A label's folders count as replicates only if they are different boots of one kernel. */
#include "harness/store/store.h"

static void check_kernel(struct dataset *data, const struct stored_boot *first,
			 const struct stored_boot *boot)
{
	const char *key = kernel_difference(&first->facts, &boot->facts);

	if (key)
		reject("%s holds boots of two kernels, which must not be pooled: %s has the %s '%.300s', and %s has '%.300s'; move each kernel's boots into a folder of its own",
		       data->path, base_name(first->folder), key, fact(&first->facts, key),
		       base_name(boot->folder), fact(&boot->facts, key));
	if (may_be_another_build(&first->facts, &boot->facts))
		add_note(data, "boots %s and %s may be of two kernels: their kernel_id differs",
			 base_name(first->folder), base_name(boot->folder));
}

static off_t samples_size(const struct stored_boot *boot)
{
	struct stat info;

	return stat(stored_path(boot->folder, SAMPLES_FILE), &info) ? 0 : info.st_size;
}

/* The copy may have been made before its original was finished. */
static bool is_copy(const struct stored_boot *a, const struct stored_boot *b)
{
	if (!samples_size(a) || !samples_size(b))
		return true;

	struct input x = open_input(stored_path(a->folder, SAMPLES_FILE)),
		     y = open_input(stored_path(b->folder, SAMPLES_FILE));
	const bool equal = !memcmp(x.text, y.text, MIN(x.end - x.text, y.end - y.text));

	close_input(&x);
	close_input(&y);
	return equal;
}

/* Returns whether the later one is to be loaded as well. */
static bool keep_both(struct dataset *data, struct stored_boot *earlier, struct stored_boot *later)
{
	const char *names = format("%s and %s", base_name(earlier->folder),
				   base_name(later->folder));

	if (!same(fact(&earlier->facts, "started"), fact(&later->facts, "started")) ||
	    !is_copy(earlier, later)) {
		add_note(data, "%s are from the same boot, and count as one boot", names);
		later->name = earlier->name;
		return true;
	}
	add_note(data, "%s are copies of one boot, which counts once", names);
	if (samples_size(later) > samples_size(earlier))
		*earlier = *later;
	return false;
}

/*
 * Guests that count instructions draw the same id in every boot.  Where settings take turns on one
 * running kernel, each turn is a replicate.
 */
static const char *replicate_id(const struct facts *facts)
{
	const bool is_own = *fact(facts, "engine") || *fact(facts, "alternating");

	return format("%s %s", fact(facts, "boot_id"), is_own ? fact(facts, "started") : "");
}

struct stored_boots distinct_boots(struct dataset *data, struct strings folders)
{
	struct stored_boots boots = { 0 };
	LIST(size_t) with_id = { 0 };
	struct map ids = { 0 };
	size_t known = SIZE_MAX; /* the first that says which kernel it was */

	for_each(folder, &folders) {
		struct stored_boot boot = { *folder, base_name(*folder), read_facts(*folder) };
		const char *id = fact(&boot.facts, "boot_id");

		if (known < boots.n)
			check_kernel(data, &boots.at[known], &boot);
		if (*id) {
			const size_t index = map_intern(&ids, replicate_id(&boot.facts));

			if (index >= with_id.n)
				*push(&with_id) = boots.n;
			else if (!keep_both(data, &boots.at[with_id.at[index]], &boot))
				continue;
		}
		if (known == SIZE_MAX && *fact(&boot.facts, "release"))
			known = boots.n;
		*push(&boots) = boot;
	}
	return boots;
}

/* "boot-2.csv", or just "2.csv". */
static bool is_numbered(const char *file_name)
{
	for (const char *digit = file_name; (digit = strpbrk(digit, "0123456789")); digit++)
		if (digit == file_name || ends_in_counter_word(file_name, digit - file_name))
			return true;
	return false;
}

/* Most tools do not name their test, so a file per test looks like a file per boot. */
void refuse_unlike_files(const struct dataset *data)
{
	size_t points = 0, unlike = 0;
	struct spread example = { 0 };

	for_each(record, &data->records) {
		struct values firsts = { 0 };

		if (!record->tool || !record->series.n ||
		    !same(record->key.workload, record->tool) || *record->key.params)
			continue;
		for_each(each, &data->series.at[record->series.at[0]].values)
			if (!firsts.n || firsts.at[firsts.n - 1].boot != each->boot)
				*push(&firsts) = *each;

		const struct spread spread = spread_of(firsts);

		points++;
		if (spread.agreement == UNLIKE &&
		    !(is_numbered(data->boots.at[spread.low.boot].name) &&
		      is_numbered(data->boots.at[spread.high.boot].name)) &&
		    !unlike++)
			example = spread;
	}
	if (2 * unlike > points)
		reject("%s: %s and %s differ %.1f-fold, yet a folder's files are taken as boots of one test; compare each with its namesake, or name them boot1, boot2 and so on",
		       data->path, data->boots.at[example.low.boot].name,
		       data->boots.at[example.high.boot].name,
		       example.high.value / example.low.value);
}
