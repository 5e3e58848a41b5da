// SPDX-License-Identifier: GPL-2.0-only
/* faultline compare */
#include "harness/cli/cli.h"

#define MAX_PARTS_IN_LABEL 6
#define MAX_WORKLOADS_LISTED 100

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
	struct map names = { 0 };
	LIST(struct dataset *) first = { 0 };

	for_each(side, sides) {
		struct dataset **earlier =
			item_for(&first, map_intern(&names, format("%s %s", (*side)->label,
								   host_of(*side))));

		if (*earlier) {
			(*earlier)->label = tail_that_differs((*earlier)->path, (*side)->path);
			(*side)->label = tail_that_differs((*side)->path, (*earlier)->path);
		} else {
			*earlier = *side;
		}
	}
}

/* A table's kernel column holds the sides.  Beside other files it might mean something else. */
static void add_further_kernels(struct datasets *sides)
{
	for (size_t i = 0, given = sides->n; i < given; i++) {
		struct dataset *data = sides->at[i];

		if (!data->further_kernels.n)
			continue;
		if (given > 1)
			reject("%s: its kernel column holds %zu sides; give it alone, or rename that column to params if it names tests",
			       data->path, data->further_kernels.n + 1);
		data->label = printable(data->kernel);
		push_all(sides, data->further_kernels);
	}
}

static bool has_workload(const struct datasets *sides, const char *name)
{
	for_each(side, sides)
		for_each(record, &(*side)->records)
			if (is_of_workloads(&record->key, string_list(name)))
				return true;
	return false;
}

static void check_workloads(const struct datasets *sides, struct strings names)
{
	struct strings valid = { 0 };

	for_each(side, sides)
		for_each(name, &(*side)->workload_names.keys)
			if (valid.n < MAX_WORKLOADS_LISTED)
				strings_add_new(&valid, *name);
	for_each(name, &names)
		if (!has_workload(sides, *name))
			reject("'%s' is no file or folder, and no workload of these results; valid workloads: %.1000s",
			       *name, valid.n ? join(valid, ", ") : "none");
}

/* The operands are sides, and then workloads.  What is a path, or looks like one, is a side. */
size_t count_sides(const struct options *options)
{
	const struct strings words = options->operands;
	size_t count = words.n;

	while (count > (options->latest ? 0 : 1) && !exists(words.at[count - 1]) &&
	       !strchr(words.at[count - 1], '/'))
		count--;
	return count;
}

struct datasets load_sides(const struct options *options, size_t min)
{
	const struct strings paths = { options->operands.at, count_sides(options) };
	struct strings workloads = { 0 };
	struct datasets sides = options->latest ? load_latest(options->latest) :
						  (struct datasets){ 0 };

	for (size_t i = paths.n; i < options->operands.n; i++)
		strings_add(&workloads, options->operands.at[i]);
	for_each(path, &paths) {
		/* A whole results folder stands for all its labels. */
		const struct strings labels = label_folders(*path, SIZE_MAX);
		const bool is_side = !labels.n || is_boot_folder(*path) || boot_folders(*path).n;
		struct datasets own = { 0 };

		for_each_in(side, is_side ? string_list(*path) : labels)
			*push(&own) = load_dataset(*side, import_file);
		push_all(&sides, latest_series(own, *path));
	}
	add_further_kernels(&sides);
	check_workloads(&sides, workloads);
	for_each(side, &sides)
		keep_workloads(*side, workloads);
	if (sides.n < min && options->latest)
		reject("%s holds results of %s; run `make stress` under %s", options->latest,
		       plural(sides.n, "kernel"), sides.n ? "another" : "each");
	if (sides.n < min)
		reject("give BASE%s: each a label's folder, a boot's folder or a file; or one CSV file with a kernel column%s",
		       min > 1 ? " and at least one OTHER" : "",
		       format_if(sides.n && sides.at[0]->notes.keys.n, ". Of %s: %s",
				 sides.at[0]->path, sides.at[0]->notes.keys.at[0]));
	make_labels_distinct(&sides);
	return paths.n > 1 ? in_series_order(sides) : sides;
}

enum exit_status print_comparison(const struct datasets *sides, const struct options *options,
				  enum length length)
{
	const struct comparison comparison = compare_datasets(sides, &options->compare);

	print_result(find_result(&comparison), options->format, length);
	return comparison_status(&comparison);
}

int cmd_compare(const struct options *options)
{
	const struct datasets sides = load_sides(options, 2);

	return (int)print_comparison(&sides, options, IN_FULL);
}
