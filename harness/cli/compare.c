// SPDX-License-Identifier: GPL-2.0-only
/* faultline compare */
#include "harness/cli/cli.h"

#define MAX_PARTS_IN_LABEL 6

struct datasets load_latest(const char *results)
{
	struct datasets sides = { 0 };

	for_each_in(label, label_folders(results, 2))
		*push(&sides) = load_dataset(*label, import_file);
	return sides;
}

static const char *path_tail(const char *path, unsigned int parts)
{
	return parts > 1 ? format("%s/%s", path_tail(folder_of(path), parts - 1), base_name(path)) :
			   base_name(path);
}

static const char *tail_that_differs(const char *path, const char *from)
{
	unsigned int parts = 2;

	while (parts < MAX_PARTS_IN_LABEL && !same(path, from) &&
	       same(path_tail(path, parts), path_tail(from, parts)))
		parts++;
	return printable(path_tail(path, parts));
}

/* Two boots of one label, or two files of one name, are told apart by their paths. */
static void make_labels_distinct(const struct datasets *sides)
{
	struct strings names = { 0 };

	for_each(side, sides)
		strings_addf(&names, "%s %s", (*side)->label, host_of(*side));
	for (size_t i = 0; i < names.n; i++) {
		struct dataset *data = sides->at[i];

		for (size_t other = 0; other < names.n; other++)
			if (other != i && same(names.at[i], names.at[other]))
				data->label = tail_that_differs(data->path, sides->at[other]->path);
	}
}

struct datasets load_sides(const struct options *options, size_t min)
{
	struct datasets sides = options->latest ? load_latest(options->latest) :
						  (struct datasets){ 0 };

	for_each(path, &options->operands) {
		/* A whole results folder stands for all its labels. */
		const struct strings labels = label_folders(*path, SIZE_MAX);
		const bool is_side = !labels.n || is_boot_folder(*path) || boot_folders(*path).n;

		for_each_in(side, is_side ? string_list(*path) : labels)
			*push(&sides) = load_dataset(*side, import_file);
	}
	if (sides.n < min && options->latest)
		reject("%s holds results of %s; run `make stress` under %s", options->latest,
		       plural(sides.n, "kernel"), sides.n ? "another" : "each");
	if (sides.n < min)
		reject("give BASE%s: each a label's folder, a boot's folder or a CSV file",
		       min > 1 ? " and at least one OTHER" : "");
	make_labels_distinct(&sides);
	return sides;
}

enum exit_status print_comparison(const struct datasets *sides, const struct options *options)
{
	const struct comparison comparison = compare_datasets(sides, &options->compare);
	const char *as = options->format ?: "text";

	say_unpaired(&comparison);
	if (same(as, "text"))
		fputs(comparison_as_text(&comparison), stdout);
	else
		fputs((same(as, "csv") ? comparison_as_csv : comparison_as_json)(&comparison),
		      stdout);
	for_each(side, sides)
		for_each(note, &(*side)->notes)
			if (!same(as, "text"))
				say("%s: %s", (*side)->label, *note);
	return comparison_status(&comparison);
}

int cmd_compare(const struct options *options)
{
	const struct datasets sides = load_sides(options, 2);

	return (int)print_comparison(&sides, options);
}
