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
#define VALID_MBOX "valid: what `b4 am` or `git format-patch --stdout` writes"
#define MAX_MAILS 1000
#define MAX_MBOX_BYTES (64 * MIB)

struct mail {
	const char *subject, *patch;
	const char *base;	    /* as its base-commit line has it; or "" */
	unsigned int series_length; /* as its subject has it; or 0 */
	bool is_reply;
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

/* lore serves a thread compressed. */
static const char *read_mbox(const char *path)
{
	const struct buf bytes = read_gzip(path, MAX_MBOX_BYTES);

	if (!bytes.text && errno == EFBIG)
		reject("%s is over the limit of %s for an mbox", path,
		       format_bytes(MAX_MBOX_BYTES));
	if (!bytes.text)
		reject("cannot read --mbox %s: %m", path);
	if (is_binary(bytes.text, bytes.len))
		reject("bad --mbox '%s': it is not text; " VALID_MBOX, path);

	const struct input input = input_from(path, bytes.text, bytes.len);

	return copy_text(input.text, input.end - input.text);
}

static const char *subject_in(const char *headers)
{
	return printable(text_before(text_after(headers, "Subject: ") ?: "", "\n"));
}

static const char *base_named_in(const char *text)
{
	return text_before(text_after(text, BASE_TRAILER) ?: "", " \r\n");
}

static struct mail read_mail(const struct applier *a, const char *text)
{
	const char *tagged = subject_in(or_die(git(a, text, "mailinfo", "-k", "message", "patch")));
	const char *subject =
		subject_in(or_die(git(a, text, "mailinfo", "-u", "message", "patch")));
	const char *message = read_file(format("%s/message", a->folder)) ?: "";
	const char *patch = read_file(format("%s/patch", a->folder)) ?: "";
	const char *length = *tagged == '[' ? strrchr(text_before(tagged, "]"), '/') : NULL;

	return (struct mail){ .subject = *subject ? subject : "no subject",
			      .patch = patch,
			      .base = base_named_in(format("\n%s\n%s", message, patch)),
			      .series_length = length ? strtoul(length + 1, NULL, 10) : 0,
			      .is_reply = !strncasecmp(tagged, "re:", 3) };
}

static struct mails mails_in(const struct applier *a, const char *mbox)
{
	const unsigned long count =
		strtoul(git(a, mbox, "mailsplit", "-b", "-d6", "-o.").text ?: "0", NULL, 10);
	struct mails mails = { 0 };

	if (count > MAX_MAILS)
		reject("the mbox has over %d mails; `b4 am` takes the patches out of a thread",
		       MAX_MAILS);
	for (unsigned long i = 1; i <= count; i++)
		*push(&mails) = read_mail(a, read_file(format("%s/%06lu", a->folder, i)));
	return mails;
}

/* A cover letter has no diff, and one in a reply is only a suggestion. */
static struct mails patches_among(struct mails mails, const char *path)
{
	struct mails patches = { 0 };

	for_each(mail, &mails)
		if (!mail->is_reply && contains_any(mail->patch, "\n@@ -", "diff --git "))
			*push(&patches) = *mail;
	/* No line of a diff begins so.  git would apply both mails as one patch. */
	for_each(mail, &patches)
		if (strstr(mail->patch, "\nSubject: "))
			reject("bad --mbox '%s': no line 'From ...' parts the mail '%s' from the next; " VALID_MBOX,
			       path, mail->subject);
	if (!patches.n)
		reject("bad --mbox '%s': it has no patch; " VALID_MBOX, path);
	if (patches.n > MAX_PATCHES)
		reject("%s has over %d patches", path, MAX_PATCHES);
	if (patches.at->series_length > patches.n)
		say("%s has only %zu of the series' %u patches.", path, patches.n,
		    patches.at->series_length);
	return patches;
}

/* b4 puts the cover letter, which names the base, in a file beside the mbox. */
static const char *base_of_mails(struct mails mails, const char *path)
{
	for_each(mail, &mails)
		if (*mail->base && !mail->is_reply)
			return mail->base;
	if (!has_extension(path, ".mbx"))
		return "";
	return base_named_in(
		read_file(format("%.*s.cover", (int)(strrchr(path, '.') - path), path)));
}

static const char *find_base(const struct repository *repo, const char *named, const char *onto)
{
	const char *commit = find_commit(repo, onto ?: (*named ? named : "HEAD"));

	if (!commit && onto)
		reject("bad --onto: %s has no commit '%s'", repo->path, onto);
	if (!commit)
		reject("%s has no commit '%s' to apply the mbox to; fetch that, or give --onto REVISION",
		       repo->path, *named ? printable(named) : "HEAD");
	if (!onto && !*named)
		say("The mbox names no base-commit, and is applied to HEAD.");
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
	const char *mbox = read_mbox(path);
	const struct applier a = applier_for(repo);
	const int lock = lock_tree(repo->own_objects, "");

	remove_flat_folder(a.folder);
	make_cache_folder(a.folder);

	const struct mails mails = mails_in(&a, mbox), patches = patches_among(mails, path);
	const struct applied applied = apply_all(&a, patches,
						 find_base(repo, base_of_mails(mails, path), onto));

	close(lock);
	return applied;
}
