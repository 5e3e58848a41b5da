// SPDX-License-Identifier: GPL-2.0-only
/* What a machine with nothing installed needs to run faultline, or a user's program. */
#include <link.h>

#include "setup/testbed/testbed.h"

struct loaded_objects {
	const char *interpreter;
	struct strings libraries;
};

static int note_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct loaded_objects *own = data;

	for (int i = 0; i < object->dlpi_phnum && !own->interpreter; i++)
		if (object->dlpi_phdr[i].p_type == PT_INTERP)
			own->interpreter =
				(const char *)(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
	if (strchr(object->dlpi_name, '/'))
		strings_add(&own->libraries, object->dlpi_name);
	return 0;
}

static struct loaded_objects loaded_objects(void)
{
	struct loaded_objects own = { 0 };

	dl_iterate_phdr(note_object, &own);
	return own;
}

/* In a bundle the loader in use is not the one that the program names. */
static const char *source_of(const char *library, const struct loaded_objects *own)
{
	const struct strings self = self_command();

	return self.n > 1 && same(base_name(library), base_name(own->interpreter)) ? self.at[0] :
										     library;
}

struct archive pack_bundle(void)
{
	const struct loaded_objects own = loaded_objects();
	struct archive archive = { 0 };

	archive_add_file(&archive, "faultline", self_program());
	if (own.interpreter)
		archive_add_file(&archive, "ld.so", source_of(own.interpreter, &own));
	for_each(library, &own.libraries)
		archive_add_file(&archive, base_name(*library), source_of(*library, &own));
	return archive;
}

/* A guest has no ld.so.cache, so each library is also linked from the default folders. */
static void pack_library(struct archive *archive, const char *path, const char *source)
{
	archive_add_file(archive, path, source);
	archive_add_link(archive, format("/lib/%s", base_name(path)), path);
	archive_add_link(archive, format("/lib64/%s", base_name(path)), path);
}

struct archive pack_init(void)
{
	const struct loaded_objects own = loaded_objects();
	struct archive archive = { 0 };

	archive_add_file(&archive, "/init", self_program());
	archive_add(&archive, "/dev/console", S_IFCHR | 0600, (struct buf){ 0 });
	if (own.interpreter)
		pack_library(&archive, own.interpreter, source_of(own.interpreter, &own));
	for_each(library, &own.libraries)
		pack_library(&archive, absolute_path(*library), source_of(*library, &own));
	archive_add_text(&archive, GUEST_FOLDER "/cwd", absolute_path("."));
	archive_add_text(&archive, GUEST_FOLDER "/path",
			 format("%s:/bin", getenv("PATH") ?: "/usr/bin"));
	return archive;
}

struct archive with_job(const struct archive *files, const char *folder, const struct job *job)
{
	struct archive all = { 0 };

	push_all(&all, *files);
	archive_add_text(&all, format("%s/plan.csv", folder), job->plan_text);
	archive_add_text(&all, format("%s/boot", folder), job->name);
	archive_add_text(&all, format("%s/allowed", folder), join(job->allowed, ","));
	archive_add_text(&all, format("%s/" SETTINGS_FILE, folder), join(job->settings, "\n"));
	return all;
}

static void pack_file(struct archive *archive, const char *path)
{
	const size_t before = archive->n;
	struct buf listing = { 0 };

	archive_add_file(archive, path, path);
	if (archive->n == before ||
	    !starts_with(buf_text(&archive->at[archive->n - 1].data), "\177ELF") ||
	    run_child(string_list("ldd", path), NULL, &listing))
		return;

	for_each_in(line, split(listing.text, "\n")) {
		const char *start = strchr(*line, '/'), *end = strstr(*line, " (0x");

		if (strstr(*line, "not found"))
			reject("%s lacks a library: %s", path, *line + 1);
		if (start && end > start)
			pack_library(archive, absolute_path(copy_text(start, end - start)),
				     copy_text(start, end - start));
	}
}

/* Every word that names a program or a file here is put at the same path there. */
void pack_command(struct archive *archive, const char *shell_command)
{
	struct named_files files = { 0 };

	find_named_files(&files, shell_command);
	pack_file(archive, "/bin/sh");
	for_each(file, &files) {
		if ((size_t)file->info.st_size > MAX_CARRIED_BYTES)
			reject("%s takes %s; at most %s can be carried into a guest, so let the command make its data there",
			       file->path, format_bytes(file->info.st_size),
			       format_bytes(MAX_CARRIED_BYTES));
		pack_file(archive, file->path);
	}
}
