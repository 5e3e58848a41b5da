// SPDX-License-Identifier: GPL-2.0-only
/* Finds the programs and files that a user's command names, directly or through its scripts. */
#include "util/util.h"

#define MAX_DEPTH 3		   /* of scripts that name scripts */
#define MAX_HASHED_DATA (16 * MIB) /* reading a large input whole could take minutes */

struct strings shell_words(const char *command)
{
	struct strings words = split(command, " \t\n;|&<>()`='\"");

	push_all(&words, split(command, "'\"")); /* paths with spaces */
	return words;
}

/* The result has no "." or "..", which an archive cannot hold. */
const char *absolute_path(const char *path)
{
	char cwd[PATH_MAX];
	const char *start = *path != '/' && getcwd(cwd, sizeof(cwd)) ? cwd : "";
	struct strings kept = { 0 };

	for_each_in(part, split(format("%s/%s", start, path), "/")) {
		if (same(*part, "..") && kept.n)
			kept.n--;
		else if (!same(*part, "..") && !same(*part, "."))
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

/* The search from one word of the command. */
struct search {
	struct named_files *files;
	const char *word;
};

static bool is_found(const struct search *search, const char *path)
{
	for_each(file, search->files)
		if (same(file->path, path) && same(text_before(file->name, ">"), search->word))
			return true;
	return false;
}

/*
 * Expands "~/x" and "$HOME/x".  A script's own variable is not known and expands to nothing,
 * so find_in() tries the rest of the path in each of the script's folders.
 */
static const char *expanded(const char *word)
{
	const char *rest = strchrnul(word, '/');
	const char *name = *word == '~' ?
				   "HOME" :
				   replace_all(text_before(word, "/"), "$", "", "{", "", "}", "");

	if (*word != '~' && *word != '$')
		return word;
	return format("%s%s", getenv(name) ?: "", rest);
}

/* Adds the folders that the text changes to, or puts on the PATH. */
static struct strings folders_in(const char *text, struct strings outer)
{
	const struct strings words = shell_words(text);
	struct strings folders = { 0 };

	push_all(&folders, outer);
	for (size_t i = 1; i < words.n; i++)
		if (matches_any(words.at[i - 1], "cd pushd -C PATH"))
			for_each_in(folder, split(words.at[i], ":"))
				if (is_folder(expanded(*folder)))
					strings_add_new(&folders, expanded(*folder));
	return folders;
}

static void find_in(struct search search, const char *text, struct strings folders, int depth);

static void try_path(struct search search, const char *name, const char *path,
		     struct strings folders, int depth)
{
	struct named_file file = { .name = name, .path = absolute_path(path) };
	struct strings inner = string_list(folder_of(path));

	if (stat(file.path, &file.info) || !S_ISREG(file.info.st_mode) || access(file.path, R_OK) ||
	    starts_with_any(file.path, "/proc/", "/sys/", "/dev/") || is_found(&search, file.path))
		return;
	*push(search.files) = file;
	push_all(&inner, folders);
	if (depth < MAX_DEPTH)
		find_in(search, script_text(file.path), inner, depth + 1);
}

static void find_in(struct search search, const char *text, struct strings folders, int depth)
{
	folders = folders_in(text, folders);
	for_each_in(word, shell_words(text)) {
		const char *path = expanded(*word);

		search.word = depth ? search.word : *word;
		try_path(search, depth ? format("%s>%s", search.word, *word) : *word,
			 find_program(path) ?: path, folders, depth);
		/* "$dir"/x is split into two words, so even "/x" may be inside a folder. */
		for_each(folder, &folders) {
			const char *within = format("%s/%s", *folder, skip_prefix(path, "/"));

			try_path(search, format("%s>%s", search.word, within), within, folders,
				 depth);
		}
	}
}

void find_named_files(struct named_files *files, const char *shell_command)
{
	find_in((struct search){ files, NULL }, shell_command, string_list("."), 0);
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

	/* A file that was written during the run is the command's output. */
	if (!is_untouched(file))
		return 0;
	if (size <= MAX_HASHED_DATA || !access(file->path, X_OK))
		return hash_file(file->path);

	const char *start = read_start(file->path, MAX_HASHED_DATA);

	return start ? hash_bytes(start, MAX_HASHED_DATA) ^ size : 0;
}
