// SPDX-License-Identifier: GPL-2.0-only
/* The results behind a report, copied so that a reader can run `faultline compare` on them. */
#include "harness/report/report.h"

static void collect_file(struct archive *raw, const char *from, const char *to,
			 const struct facts *aliases)
{
	struct buf bytes = { 0 };
	struct stat info;

	if (stat(from, &info) || !S_ISREG(info.st_mode) || !read_bytes(from, &bytes))
		return;
	if (aliases && same(base_name(from), "boot.csv")) {
		const struct facts facts = read_facts(folder_of(from));

		for_each(item, &facts)
			item->value = same(item->key, "boot_id") ?
					      hash_text(item->value) :
					      anonymize_text(aliases, item->value);
		archive_add_text(raw, to,
				 format("%s%s", stored_header(BOOT_FILE), fact_rows(&facts)));
	} else if (aliases && strlen(bytes.text) == bytes.len) {
		archive_add_text(raw, to, anonymize_text(aliases, bytes.text));
	} else {
		archive_add(raw, to, S_IFREG | 0644, bytes);
	}
}

static void collect_folder(struct archive *raw, const char *from, const char *to,
			   const struct facts *aliases)
{
	for_each_in(name, list_folder(from))
		collect_file(raw, format("%s/%s", from, *name),
			     format("%s/%s", to, file_name_for(*name)), aliases);
}

/* Paths gets where each side went, or "" if it came through a pipe. */
struct archive collect_raw_data(const struct datasets *sides, const struct facts *aliases,
				struct strings *paths)
{
	struct archive raw = { 0 };

	for_each(side, sides) {
		const struct dataset *data = *side;
		const char *to = format(
			"data/%s", file_name_for(aliases ? anonymize_text(aliases, data->label) :
							   data->label));
		const bool lone_file = !is_folder(data->path);
		const size_t before = raw.n;

		if (lone_file)
			to = format("%s%s", to, ends_with(data->path, ".csv") ? ".csv" : ".txt");
		if (strings_find(*paths, to) >= 0)
			to = format("data/%zu-%s", paths->n + 1, base_name(to));
		if (lone_file)
			collect_file(&raw, data->path, to, aliases);
		else if (!data->boots.at[0].folder)
			collect_folder(&raw, data->path, to, aliases);
		for_each(boot, &data->boots)
			if (boot->folder)
				collect_folder(&raw, boot->folder,
					       format("%s/%s", to, file_name_for(boot->name)),
					       aliases);
		strings_add(paths, raw.n > before ? to : "");
	}
	return raw;
}
