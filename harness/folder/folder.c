// SPDX-License-Identifier: GPL-2.0-only
/*
 * A report replaces the one before it, and nothing else.  The manifest holds the hash and
 * name of each file, so a file that the user made or edited is known.  A file is listed
 * before it is written, so those of an interrupted report are known too.
 */
#include "harness/folder/folder.h"

#define MANIFEST ".files"

static const char *manifest_line(uint64_t hash, const char *name)
{
	return format("%016llx %s", (unsigned long long)hash, name);
}

static bool holds_input(const char *folder, const struct datasets *sides)
{
	char own[PATH_MAX], input[PATH_MAX];

	for_each(side, sides)
		if (realpath(folder, own) && realpath((*side)->path, input) &&
		    starts_with(format("%s/", input), format("%s/", own)))
			return true;
	return false;
}

static void remove_listed(const char *folder, const char *line, const char *name)
{
	const char *path = format("%s/%s", folder, name);

	discard_unfinished(path);
	if (same(line, manifest_line(hash_file(path), name)))
		remove_guarded(path);
	for (const char *parent = folder_of(name); !same(parent, "."); parent = folder_of(parent))
		if (is_folder(format("%s/%s", folder, parent)))
			remove_guarded(format("%s/%s", folder, parent));
}

/* What the new report is made from stays, until the next one. */
struct folder open_folder(const char *path, const struct datasets *inputs)
{
	const char *manifest = format("%s/" MANIFEST, path);
	const char *top = "";
	struct buf kept = { 0 };
	bool is_input = false;

	for_each_in(line, split(read_file(manifest), "\n")) {
		const char *name = text_after(*line, " ") ?: "/";

		if (strstr(format("/%s/", name), "/../") || *name == '/')
			continue;
		if (!same(top, text_before(name, "/"))) {
			top = text_before(name, "/");
			is_input = holds_input(format("%s/%s", path, top), inputs);
		}
		if (is_input)
			buf_printf(&kept, "%s\n", *line);
		else
			with_temporaries(remove_listed(path, *line, name));
	}
	write_text(manifest, buf_text(&kept));
	return (struct folder){ path, open_to_write(manifest, O_APPEND), .pool = pool_new() };
}

void move_aside(const struct folder *folder, const char *name)
{
	const char *path = format("%s/%s", folder->path, name);
	const char *backup = unused_path(format("%s.~", path), "~");

	if (rename_guarded(path, backup))
		say("Kept your %s as %s.", path, base_name(backup));
	else if (errno != ENOENT)
		die("cannot move %s aside: %m", path);
}

/* The report is made from all that is in it, so it must begin empty.  Returns its name. */
const char *make_data_folder(const struct folder *folder)
{
	const char *path = format("%s/data", folder->path);

	if (is_folder(path))
		remove_guarded(path); /* if it is empty */
	if (exists(path))
		path = unused_path(format("%s-", path), "");
	require_writable_folder(path);
	return base_name(path);
}

void list_file(struct folder *folder, const char *name, uint64_t hash)
{
	const char *line = format("%s\n", manifest_line(hash, name));

	if (!write_all(folder->manifest, line, strlen(line)))
		die("cannot write %s/" MANIFEST ": %m", folder->path);
}

void add_bytes(struct folder *folder, const char *name, const char *bytes, size_t len)
{
	const char *path = format("%s/%s", folder->path, name);
	const uint64_t hash = hash_bytes(bytes, len);

	list_file(folder, name, hash);
	if (strchr(name, '/'))
		require_writable_folder(folder_of(path));
	if (hash_file(path) != hash)
		move_aside(folder, name);
	write_file(path, bytes, len);
	in_pool(folder->pool, strings_add(&folder->files, xstrdup(name)));
}

void add_file(struct folder *folder, const char *name, const char *text)
{
	add_bytes(folder, name, text, strlen(text));
}
