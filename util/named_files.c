// SPDX-License-Identifier: GPL-2.0-only
/* The programs and files that a user's command names, itself or through its scripts. */
#include "util/util.h"

#define MAX_DEPTH 3		   /* of scripts that name scripts */
#define MAX_HASHED_DATA (16 * MIB) /* reading a large input whole could take minutes */

struct strings shell_words(const char *command)
{
	struct strings words = split(command, " \t\n;|&<>()`='\"");

	push_all(&words, split(command, "'\"")); /* paths with spaces */
	return words;
}

/* With neither "." nor "..", which an archive cannot hold. */
const char *absolute_path(const char *path)
{
	char cwd[PATH_MAX];
	const char *start = *path != '/' && getcwd(cwd, sizeof(cwd)) ? cwd : "";
	struct strings kept = { 0 };

	for_each_in(part, split(format("%s/%s", start, path), "/")) {
		if (same(*part, ".."))
			kept.n -= kept.n > 0;
		else if (!same(*part, "."))
			strings_add(&kept, *part);
	}
	return format("/%s", join(kept, "/"));
}

/* Its interpreter and its commands, without its comments; or NULL if it is no script. */
static const char *script_text(const char *path)
{
	struct buf text = { 0 };

	if (!same(read_start(path, 2) ?: "", "#!") && !has_extension(path, ".sh"))
		return NULL;
	for_each_in(line, split(read_file(path), "\n")) {
		if (starts_with(*line, "#!"))
			buf_item(&text, "\n", *line + 2);
		else if ((*line)[strspn(*line, " \t")] != '#')
			buf_item(&text, "\n", *line);
	}
	return text.text;
}

static bool is_listed(const struct named_files *files, const char *name)
{
	for_each(file, files)
		if (same(file->name, name))
			return true;
	return false;
}

/* `script` is the word of the command that led to this text, or NULL. */
static void find_in(struct named_files *files, const char *text, const char *script, int depth)
{
	for_each_in(word, shell_words(text)) {
		struct named_file file = { .name = script ? format("%s>%s", script, *word) : *word,
					   .path = absolute_path(find_program(*word) ?: *word) };

		if (stat(file.path, &file.info) || !S_ISREG(file.info.st_mode) ||
		    access(file.path, R_OK) ||
		    starts_with_any(file.path, "/proc/", "/sys/", "/dev/") ||
		    is_listed(files, file.name))
			continue;
		*push(files) = file;
		if (depth < MAX_DEPTH)
			find_in(files, script_text(file.path), script ?: *word, depth + 1);
	}
}

void find_named_files(struct named_files *files, const char *shell_command)
{
	find_in(files, shell_command, NULL, 0);
}

static bool is_untouched(const struct named_file *file)
{
	struct stat now;

	return !stat(file->path, &now) && now.st_ino == file->info.st_ino &&
	       !memcmp(&now.st_mtim, &file->info.st_mtim, sizeof(now.st_mtim));
}

uint64_t hash_input(const struct named_file *file)
{
	const size_t size = file->info.st_size;

	/* One that was written meanwhile is the command's own output. */
	if (!is_untouched(file))
		return 0;
	if (size <= MAX_HASHED_DATA || !access(file->path, X_OK))
		return hash_file(file->path);

	const char *start = read_start(file->path, MAX_HASHED_DATA);

	return start ? hash_bytes(start, MAX_HASHED_DATA) ^ size : 0;
}
