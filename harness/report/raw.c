// SPDX-License-Identifier: GPL-2.0-only
/* The results behind a report, copied so that a reader can run `faultline compare` on them. */
#include "harness/report/report.h"

/* Nothing else in a boot's folder is read, and a user's program may print anything. */
#define BOOT_FILES                                                                 \
	"samples.csv trials.csv boot.csv plan.csv paths.csv lines.csv source.csv " \
	"config.txt unfinished kernel.log "                                        \
	"console.log emulator-crash-+([0-9]).log"

static void copy_file(struct report *report, const char *from, const char *to)
{
	struct buf bytes = { 0 };

	if (read_guarded(from, &bytes))
		add_bytes(&report->folder, to, bytes.text, bytes.len);
}

static void copy_boot_file(struct report *report, const char *from, const char *to)
{
	if (!report->aliases) {
		copy_file(report, from, to);
		return;
	}

	const char *text = public_file(report->aliases, from, report->options->import);

	if (text)
		add_file(&report->folder, to, text);
}

static const char *public_name(const struct report *report, const char *name)
{
	return report->aliases ? anonymize_text(report->aliases, name) : name;
}

/* One file at a time, so that a report on many kernels never holds them all. */
static void copy_boots(struct report *report, const struct dataset *data, const char *to)
{
	for_each(folder, &data->folders) {
		const char *boot = file_name_for(public_name(report, base_name(*folder)));

		for_each_in(name, list_folder(*folder))
			if (matches_any(*name, BOOT_FILES))
				with_temporaries(
					copy_boot_file(report, format("%s/%s", *folder, *name),
						       format("%s/%s/%s", to, boot, *name)));
	}
}

/* The report is then made from the copy, so that it cannot hold what was left out. */
static struct dataset *load_copy(const struct report *report, const char *path, const char *label)
{
	struct dataset *copy = load_dataset(format("%s/%s", report->folder.path, path),
					    report->options->import);

	copy->path = path;
	copy->label = label;
	return copy;
}

/* A terminal's scrollback may hold anything, and a pipe cannot be read again. */
static bool goes_as_values(const struct report *report, const struct dataset *data)
{
	struct stat info;

	return !data->folders.n && (report->aliases || stat(data->path, &info) ||
				    !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)));
}

static const char *path_for(struct map *taken, const char *folder, const char *name,
			    const char *suffix)
{
	const char *path = format("%s/%s%s", folder, file_name_for(name), suffix);

	if (map_find(taken, path) >= 0)
		path = format("%s/%zu-%s", folder, taken->keys.n + 1, base_name(path));
	map_intern(taken, path);
	return path;
}

static void copy_imported(struct report *report, const char *from, const char *to)
{
	if (!is_folder(from))
		with_temporaries(copy_file(report, from, to));
	for_each_in(name, list_folder(from))
		with_temporaries(copy_file(report, format("%s/%s", from, *name),
					   format("%s/%s", to, file_name_for(*name))));
}

static const char *suffix_for(const struct report *report, const struct dataset *data)
{
	if (goes_as_values(report, data) || has_extension(data->path, ".csv"))
		return ".csv";
	return is_folder(data->path) ? "" : ".txt";
}

/* The sides are the values of one table's kernel column. */
static bool share_a_file(const struct datasets *sides)
{
	return sides->n > 1 && sides->at[0]->kernel && sides->at[0]->path == sides->at[1]->path;
}

/* Returns the sides that the report is to be made from. */
struct datasets copy_raw_data(struct report *report, const struct datasets *sides)
{
	const char *folder = make_data_folder(&report->folder);
	const bool shared = share_a_file(sides);
	struct datasets copies = { 0 };
	struct map taken = { 0 };

	for_each(side, sides) {
		const char *label = public_name(report, (*side)->label);
		const bool as_values = goes_as_values(report, *side);

		*push(&copies) = *side;
		if (report->aliases && as_values)
			anonymize_imported(report->aliases, *side);
		if (shared && side > sides->at)
			continue;

		const char *to = path_for(&taken, folder, shared ? "kernels" : label,
					  suffix_for(report, *side));

		show_status(format("Copying the results of %s", label), false);
		strings_add(&report->raw_paths, to);
		if ((*side)->folders.n)
			copy_boots(report, *side, to);
		else if (!as_values)
			copy_imported(report, (*side)->path, to);
		if (report->aliases && (*side)->folders.n) {
			const struct strings workloads = (*side)->only_workloads;

			/* Or many kernels would all be in memory twice. */
			pool_clear((*side)->pool);
			copies.at[copies.n - 1] = load_copy(report, to, label);
			keep_workloads(copies.at[copies.n - 1], workloads);
		}
	}
	return copies;
}

/* This has to follow the comparison, which finds out which pasted rows belong together. */
void write_imported_values(struct report *report)
{
	const struct comparison *all = report->result->all->comparison;

	for (size_t i = 0; i < report->raw_paths.n; i++) {
		const struct datasets sides = share_a_file(&all->sides) ?
						      all->sides :
						      (struct datasets){ &all->sides.at[i], 1 };
		const bool has_pair = sides.n == 1 && i && all->pairs.n + 1 == all->sides.n;

		if (goes_as_values(report, sides.at[0]))
			with_temporaries(add_file(
				&report->folder, report->raw_paths.at[i],
				values_as_csv(sides, has_pair ? &all->pairs.at[i - 1] : NULL)));
	}
}
