// SPDX-License-Identifier: GPL-2.0-only
/*
 * A report replaces the one before it, and nothing else.  The manifest holds the
 * hash and name of each file written, so a file that the user made or edited is known.
 */
#include "harness/report/report.h"

#define MANIFEST ".files"

static const char *manifest_line(const char *folder, const char *name)
{
	return format("%016llx %s", (unsigned long long)hash_file(format("%s/%s", folder, name)),
		      name);
}

static bool holds_input(const char *folder, const struct datasets *sides)
{
	char own[PATH_MAX], input[PATH_MAX];

	for_each(side, sides)
		if (realpath(folder, own) && realpath((*side)->path, input) &&
		    starts_with(input, format("%s/data/", own)))
			return true;
	return false;
}

void remove_earlier_report(const char *folder, const struct datasets *sides)
{
	const char *manifest = read_file(format("%s/" MANIFEST, folder));
	const bool keep_data = holds_input(folder, sides);

	for_each_in(line, split(manifest, "\n")) {
		const char *name = *line + strcspn(*line, " ") + !!strchr(*line, ' ');
		const char *path = format("%s/%s", folder, name);

		if (strstr(format("/%s/", name), "/../") || *name == '/' ||
		    (keep_data && starts_with(name, "data/")) ||
		    !same(*line, manifest_line(folder, name)))
			continue;
		remove_guarded(path);
		for (const char *parent = folder_of(name); !same(parent, ".");
		     parent = folder_of(parent))
			if (is_folder(format("%s/%s", folder, parent)))
				remove_guarded(format("%s/%s", folder, parent));
	}
}

void move_aside(const struct report *report, const char *name)
{
	const char *path = format("%s/%s", report->folder, name);
	const char *backup = unused_path(format("%s.~", path), "~");

	if (rename_guarded(path, backup))
		say("Kept your %s as %s.", path, base_name(backup));
	else if (errno != ENOENT)
		die("cannot move %s aside: %m", path);
}

void add_bytes(struct report *report, const char *name, const char *bytes, size_t len)
{
	const char *path = format("%s/%s", report->folder, name);
	struct buf old = { 0 };

	if (!read_guarded(path, &old) || old.len != len ||
	    (len && memcmp(old.text, bytes, len) != 0)) {
		move_aside(report, name);
		write_file(path, bytes, len);
	}
	xfree(old.text);
	in_pool(report->pool, strings_add(&report->files, xstrdup(name)));
}

void add_file(struct report *report, const char *name, const char *text)
{
	add_bytes(report, name, text, strlen(text));
}

void write_manifest(const struct report *report)
{
	struct buf text = { 0 };

	for_each(name, &report->files)
		buf_printf(&text, "%s\n", manifest_line(report->folder, *name));
	write_text(format("%s/" MANIFEST, report->folder), buf_text(&text));
}
