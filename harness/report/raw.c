// SPDX-License-Identifier: GPL-2.0-only
/* The results behind a report, copied so that a reader can run `faultline compare` on them. */
#include "harness/report/report.h"

static const char *anonymized_facts(struct aliases *aliases, const char *folder)
{
	const struct facts facts = read_facts(folder);

	for_each(item, &facts) {
		if (same(item->key, "command"))
			item->value = without_ssh_options(item->value);
		if (starts_with(item->key, "program."))
			item->key = format("program.%s",
					   anonymize_text(aliases, item->key + strlen("program.")));
		item->value = same(item->key, "boot_id") ? hash_text(item->value) :
							   anonymize_text(aliases, item->value);
	}
	return format("%s%s", stored_header(BOOT_FILE), fact_rows(&facts));
}

/* NULL if it is not text, and so cannot be searched. */
static const char *anonymized_file(struct aliases *aliases, const char *path,
				   const struct buf *bytes, bool ours)
{
	if (ours && same(base_name(path), "boot.csv"))
		return anonymized_facts(aliases, folder_of(path));
	if (is_binary(bytes->text, bytes->len))
		return NULL;

	const struct input input = input_from(path, bytes->text, bytes->len);
	char *text = copy_text(input.text, input.end - input.text);

	for (char *nul = text; (nul = memchr(nul, '\0', text + (input.end - input.text) - nul));)
		*nul = ' ';
	if (!ours)
		add_prompt_names(aliases, text);
	return anonymize_text(aliases, text);
}

/* One at a time, so that a report on many kernels never holds all their files. */
static bool copy_file(struct report *report, const char *from, const char *to, bool ours)
{
	struct buf bytes = { 0 };
	bool copied = false;

	with_pool(report->scratch) {
		if (!read_guarded(from, &bytes))
			break;

		const char *text = report->aliases ?
					   anonymized_file(report->aliases, from, &bytes, ours) :
					   bytes.text;

		if (!text) {
			say("Left out %s: it is not text, so it cannot be anonymized.", from);
			break;
		}
		require_writable_folder(folder_of(format("%s/%s", report->folder, to)));
		add_bytes(report, to, text, report->aliases ? strlen(text) : bytes.len);
		copied = true;
	}
	pool_clear(report->scratch);
	return copied;
}

static const char *name_of_copy(const struct report *report, const char *name)
{
	return file_name_for(report->aliases ? anonymize_text(report->aliases, name) : name);
}

/* These must keep their names, though a user be called "boot" or "samples". */
static bool is_stored_name(const char *name)
{
	return strstr(
		" samples.csv trials.csv boot.csv plan.csv config.txt kernel.log console.log ",
		format(" %s ", name));
}

static void copy_folder(struct report *report, const char *from, const char *to, bool ours)
{
	for_each_in(name, list_folder(from)) {
		const char *path = format("%s/%s", from, *name);

		/* No comparison reads these, and a program may print what is not for a list. */
		if (ours && (same(path, stored_path(from, OUTPUT_FILE)) ||
			     same(path, stored_path(from, FUNCTIONS_FILE))))
			continue;
		copy_file(report, path,
			  format("%s/%s", to,
				 ours && is_stored_name(*name) ? *name :
								 name_of_copy(report, *name)),
			  ours);
	}
}

/* Returns where it went, or "" if it came through a pipe. */
static const char *copy_side(struct report *report, const struct dataset *data, struct map *taken)
{
	const bool lone_file = !is_folder(data->path);
	const char *suffix = !lone_file ? "" : has_extension(data->path, ".csv") ? ".csv" : ".txt";
	const char *to = format("data/%s%s",
				data->further_kernels.n ? "kernels" :
							  name_of_copy(report, data->label),
				suffix);

	if (map_find(taken, to) >= 0)
		to = format("data/%zu-%s", report->raw_paths.n + 1, base_name(to));
	map_intern(taken, to);
	if (lone_file)
		return copy_file(report, data->path, to, false) ? to : "";
	if (!data->folders.n)
		copy_folder(report, data->path, to, false);
	for_each(folder, &data->folders)
		copy_folder(report, *folder,
			    format("%s/%s", to, name_of_copy(report, base_name(*folder))), true);
	return to;
}

void copy_raw_data(struct report *report, const struct datasets *sides)
{
	struct map taken = { 0 };

	/* The sides of a kernel column share their file. */
	for (size_t i = 0; i < sides->n; i += 1 + sides->at[i]->further_kernels.n)
		strings_add(&report->raw_paths, copy_side(report, sides->at[i], &taken));
}

/* What came through a pipe has no copy to be read again. */
static void anonymize_in_place(struct aliases *aliases, struct dataset *data)
{
	for_each(record, &data->records) {
		record->key.workload = anonymize_text(aliases, record->key.workload);
		record->key.params = anonymize_text(aliases, record->key.params);
		record->failure = record->failure ? anonymize_text(aliases, record->failure) : NULL;
	}
	for_each(note, &data->notes.keys)
		*note = anonymize_text(aliases, *note);
}

/* With --anonymize everything is made from the anonymized copy, so nothing else can leak. */
struct datasets load_copies(const struct report *report, const struct datasets *sides)
{
	struct datasets copies = { 0 };

	for_each(path, &report->raw_paths) {
		struct dataset *copy = **path ? load_dataset(format("%s/%s", report->folder, *path),
							     report->options->import) :
						sides->at[copies.n];
		const size_t first = copies.n;

		*push(&copies) = copy;
		push_all(&copies, copy->further_kernels);
		for (size_t i = first; !**path && i < copies.n; i++)
			anonymize_in_place(report->aliases, copies.at[i]);
	}
	for (size_t i = 0; i < MIN(copies.n, sides->n); i++)
		copies.at[i]->label = anonymize_text(report->aliases, sides->at[i]->label);
	return copies;
}
