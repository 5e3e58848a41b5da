// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the patches of an mbox into commits, as `git am` would.
 *
 * The commits go into an object folder in the cache.  The same patch on the same parent gives the
 * same commit, so its build is found again.
 *
 * git touches an object's file if it is about to write one that it has, also in an alternate.  So
 * the commands that write see only our folder, and it gets a copy of the objects that they need.
 */
#include "setup/kernel/git.h"

#define BASE_TRAILER "\nbase-commit: "
#define MAX_MBOX_BYTES (64 * MIB)

struct mail {
	const char *subject, *patch;
};

DEFINE_LIST(mails, struct mail);

struct applier {
	const struct repository *repo; /* with both our objects and the user's */
	struct repository ours;	       /* with ours alone */
	const char *folder;	       /* for the index and the parts of a mail */
};

static struct answer run_with(const struct applier *a, struct strings variables, const char *input,
			      struct strings arguments)
{
	struct strings argv = git_in_folder(&a->ours, a->folder, format("%s/index", a->folder),
					    variables);
	const int fd = memory_file(input, strlen(input));

	push_all(&argv, arguments);

	const struct answer answer = run_git(argv, fd);

	close(fd);
	return answer;
}

#define git(a, input, ...) run_with(a, (struct strings){ 0 }, input, string_list(__VA_ARGS__))

/* From here on, `repo` reads from a folder that has the user's objects and ours as its alternates.
 */
static struct applier applier_for(struct repository *repo)
{
	const char *folder = format("%s/objects/%s", cache_folder(), hash_text(repo->git_folder));
	struct applier a = { repo, *repo, format("%s/mail", folder) };

	a.ours.own_objects = format("%s/ours", folder);
	make_cache_folder(format("%s/pack", a.ours.own_objects));
	write_text(format("%s/alternates", make_cache_folder(format("%s/all/info", folder))),
		   format("%s\n%s\n", a.ours.own_objects, object_folder(repo)));
	repo->own_objects = format("%s/all", folder);
	return a;
}

/* It may have more than the files that the patches change. */
static struct map files_named_in(struct mails patches)
{
	struct map files = { 0 };

	for_each(mail, &patches)
		for_each_in(line, split(mail->patch, "\r\n"))
			if (starts_with_any(*line, "diff ", "--- "))
				for_each_in(word, split(*line, " \t"))
					map_intern(&files, text_after(*word, "/") ?: *word);
	return files;
}

/* The base, all its folders, and those files. */
static void copy_objects(const struct applier *a, const char *base, const struct map *files)
{
	const struct applier reader = { a->repo, *a->repo, a->folder };
	struct buf ids = { 0 };

	buf_printf(&ids, "%s\n%s\n", base, commit_field(a->repo, base, "%T"));
	for_each_in(line, split(or_die(git(&reader, "", "ls-tree", "-r", "-t", base)), "\n")) {
		const char *tree = text_after(*line, " tree "), *blob = text_after(*line, " blob ");

		if (tree || (blob && map_find(files, text_after(blob, "\t")) >= 0))
			buf_printf(&ids, "%s\n", text_before(tree ?: blob, "\t"));
	}
	or_die(git(&reader, ids.text, "pack-objects", "-q", "--window=0",
		   format("%s/pack/pack", a->ours.own_objects)));
}

static const char *read_mbox(const char *path)
{
	const struct input input = open_input(path);

	if ((size_t)(input.end - input.text) > MAX_MBOX_BYTES)
		reject("%s is over the limit of %s for an mbox", path,
		       format_bytes(MAX_MBOX_BYTES));
	return copy_text(input.text, input.end - input.text);
}

static struct mail read_mail(const struct applier *a, const char *text)
{
	const char *headers = or_die(git(a, text, "mailinfo", "-u", "message", "patch"));

	return (struct mail){ printable(text_before(text_after(headers, "Subject: ") ?: "", "\n")),
			      read_file(format("%s/patch", a->folder)) ?: "" };
}

/* A cover letter has no diff. */
static struct mails patches_in(const struct applier *a, const char *mbox)
{
	const char *count = git(a, mbox, "mailsplit", "-b", "-d6", "-o.").text ?: "0";
	struct mails patches = { 0 };

	if (strtoul(count, NULL, 10) > MAX_PATCHES + 1)
		reject("the mbox has over %d patches", MAX_PATCHES);
	for (unsigned long i = 1; i <= strtoul(count, NULL, 10); i++) {
		const struct mail mail = read_mail(a, read_file(format("%s/%06lu", a->folder, i)));

		if (contains_any(mail.patch, "\n@@ -", "diff --git "))
			*push(&patches) = mail;
	}
	return patches;
}

static const char *find_base(const struct repository *repo, const char *mbox, const char *onto)
{
	const char *named = text_before(text_after(mbox, BASE_TRAILER) ?: "", " \r\n");
	const char *commit = find_commit(repo, onto ?: (*named ? named : "HEAD"));

	if (!commit && onto)
		reject("bad --onto: %s has no commit '%s'", repo->path, onto);
	if (!commit)
		reject("%s has no commit '%s' to apply the mbox to; fetch that, or give --onto REVISION",
		       repo->path, *named ? printable(named) : "HEAD");
	return commit;
}

/* Only the subject is kept, so a resend with new tags or another date is not built again. */
static const char *commit_patch(const struct applier *a, const struct mail *mail,
				const char *parent)
{
	const char *tree = or_die(git(a, "", "write-tree", "--missing-ok"));
	struct strings variables = { 0 };

	for_each_in(role, string_list("AUTHOR", "COMMITTER"))
		strings_add_all(&variables, format("GIT_%s_NAME=faultline", *role),
				format("GIT_%s_EMAIL=faultline@localhost", *role),
				format("GIT_%s_DATE=%s", *role,
				       commit_field(a->repo, parent, "%cD")));
	return or_die(run_with(a, variables, format("%s\n", mail->subject),
			       string_list("commit-tree", "--no-gpg-sign", "-p", parent, tree)));
}

static struct applied apply_all(const struct applier *a, struct mails patches, const char *base)
{
	struct applied applied = { .commits = string_list(base) };
	const struct map files = files_named_in(patches);

	copy_objects(a, base, &files);
	or_die(git(a, "", "read-tree", base));
	for_each(mail, &patches) {
		if (!applied.error) {
			const struct answer answer = git(a, mail->patch, "apply", "--cached",
							 "--whitespace=nowarn");

			applied.error = answer.text ? NULL : answer.error;
		}
		if (applied.error)
			strings_add(&applied.subjects_left, mail->subject);
		else
			strings_add(&applied.commits,
				    commit_patch(a, mail,
						 applied.commits.at[applied.commits.n - 1]));
	}
	return applied;
}

struct applied apply_mbox(struct repository *repo, const char *path, const char *onto)
{
	const char *mbox = read_mbox(path), *base = find_base(repo, mbox, onto);
	const struct applier a = applier_for(repo);
	const int lock = lock_tree(repo->own_objects, "");

	remove_flat_folder(a.folder);
	make_cache_folder(a.folder);

	const struct mails patches = patches_in(&a, mbox);

	if (!patches.n)
		reject("bad --mbox '%s': it has no patch; valid: what `b4 am` or `git format-patch --stdout` writes",
		       path);

	const struct applied applied = apply_all(&a, patches, base);

	close(lock);
	return applied;
}
