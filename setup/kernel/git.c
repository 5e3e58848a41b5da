// SPDX-License-Identifier: GPL-2.0-only
/* Running git.  Nothing here writes to the user's files, index or references. */
#include "setup/kernel/git.h"

#define SHORT_HASH 12 /* as in a Fixes: tag */

/* Under `git rebase --exec` or in a hook, the variables would name another repository. */
static struct strings git_environment(const struct repository *repo)
{
	struct strings argv = string_list("env", "-uGIT_DIR", "-uGIT_WORK_TREE", "-uGIT_INDEX_FILE",
					  "-uGIT_COMMON_DIR", "GIT_OPTIONAL_LOCKS=0");

	if (repo->own_objects)
		strings_addf(&argv, "GIT_OBJECT_DIRECTORY=%s", repo->own_objects);
	return argv;
}

static struct strings command_in(const struct repository *repo, struct strings arguments)
{
	struct strings argv = git_environment(repo);

	strings_add_all(&argv, "git", "-C", repo->path);
	push_all(&argv, arguments);
	return argv;
}

#define git_command(repo, ...) command_in(repo, string_list(__VA_ARGS__))
#define git(repo, ...) run_git(git_command(repo, __VA_ARGS__), -1)

struct answer run_git(struct strings argv, int input)
{
	const int out = memory_file("", 0), errors = memory_file("", 0);
	const int status =
		wait_child(start_child(argv, (struct child_io){ input, out, errors, NULL }));
	const char *text = trim(close_memory_file(out).text);

	return (struct answer){ status ? NULL : text,
				printable(trim(close_memory_file(errors).text)) };
}

const char *or_die(struct answer answer)
{
	if (!answer.text)
		die("%s", interrupted ? "interrupted" : format("git failed: %.500s", answer.error));
	return answer.text;
}

struct repository open_repository(const char *path)
{
	struct repository repo = { .path = path };

	if (!find_program("git"))
		die("--git needs git, which is not installed");

	const struct answer answer = git(&repo, "rev-parse", "--absolute-git-dir");

	if (!answer.text)
		reject("bad --git '%s': %.500s", path, answer.error);
	repo.git_folder = answer.text;
	return repo;
}

const char *object_folder(const struct repository *repo)
{
	const char *path = or_die(git(repo, "rev-parse", "--git-path", "objects"));

	return *path == '/' ? path : absolute_path(format("%s/%s", repo->path, path));
}

/* Two steps, because a revision such as ":/text" would take "^{commit}" for a part of its text. */
const char *find_commit(const struct repository *repo, const char *revision)
{
	const char *object = strchr("-^", *revision) ?
				     NULL :
				     git(repo, "rev-parse", "--verify", revision).text;

	return object ? git(repo, "rev-parse", "--verify", format("%s^{commit}", object)).text :
			NULL;
}

const char *short_hash(const char *commit)
{
	return copy_text(commit, strnlen(commit, SHORT_HASH));
}

const char *commit_field(const struct repository *repo, const char *commit, const char *placeholder)
{
	const char *text = or_die(git(repo, "rev-list", "-1", "--encoding=UTF-8",
				      format("--format=%s", placeholder), commit, "--"));

	return printable(text_after(text, "\n") ?: "");
}

/* Not by run_git(), which would drop empty lines at the top. */
const char *file_at_commit(const struct repository *repo, const char *commit, const char *file)
{
	struct buf text;

	if (run_child(git_command(repo, "cat-file", "blob", format("%s:%s", commit, file)), NULL,
		      &text))
		return NULL;
	return text.text;
}

bool is_kernel_source(const struct repository *repo, const char *commit)
{
	return git(repo, "cat-file", "-e", format("%s:mm/Kconfig", commit)).text;
}

bool has_uncommitted_changes(const struct repository *repo)
{
	return *(git(repo, "status", "--porcelain", "--untracked-files=no").text ?: "");
}

static const char *end_of_range(const struct repository *repo, const char *revision)
{
	const char *commit = find_commit(repo, *revision ? revision : "HEAD");

	if (!commit)
		reject("bad --series: %s has no commit '%s'", repo->path, revision);
	return commit;
}

/* FROM may have moved on since the series was begun, so the base is the first patch's parent. */
struct strings series_commits(const struct repository *repo, const char *range)
{
	const char *to = text_after(range, "..");

	if (!to || *to == '.')
		reject("bad --series '%s'; valid: FROM..TO, such as origin/master..HEAD", range);

	const char *from = end_of_range(repo, copy_text(range, to - range - strlen("..")));
	const struct strings patches =
		split(or_die(git(repo, "rev-list", "--reverse", "--first-parent",
				 format("--max-count=%d", MAX_PATCHES + 1),
				 format("%s..%s", from, end_of_range(repo, to)), "--")),
		      "\n");

	if (!patches.n)
		reject("--series %s has no commit; FROM is the base, and TO the last patch", range);
	if (patches.n > MAX_PATCHES)
		reject("--series %s has over %d commits; `bisect --git` finds one among many",
		       range, MAX_PATCHES);

	struct strings commits = string_list(find_commit(repo, format("%s^", patches.at[0])));

	if (!commits.n)
		reject("bad --series '%s': its ends have no history in common", range);
	push_all(&commits, patches);
	return commits;
}

struct strings merge_bases(const struct repository *repo, const char *a, const char *b)
{
	return split(git(repo, "merge-base", "--all", a, b).text, "\n");
}

/* Unlike --bisect, --bisect-all does not look at a bisection of the user's own. */
struct strings bisect_candidates(const struct repository *repo, const char *bad,
				 struct strings good)
{
	struct strings argv = git_command(repo, "rev-list", "--bisect-all", bad, "--not");
	struct strings commits = { 0 };

	push_all(&argv, good);
	strings_add(&argv, "--");
	for_each_in(line, split(or_die(run_git(argv, -1)), "\n"))
		strings_add(&commits, text_before(*line, " "));
	return commits;
}

struct strings changed_files(const struct repository *repo, const char *from, const char *to)
{
	return split(or_die(git(repo, "-c", "core.quotePath=false", "diff-tree", "-r",
				"--name-only", "--no-renames", from, to)),
		     "\n");
}

struct strings git_in_folder(const struct repository *repo, const char *folder, const char *index,
			     struct strings variables)
{
	struct strings argv = git_environment(repo);

	push_all(&argv, variables);
	strings_add_all(&argv, format("GIT_INDEX_FILE=%s", index), "git", "-C", folder, "--git-dir",
			repo->git_folder, "--work-tree", folder);
	/* The user's settings could leave files out, change them, or write to the repository. */
	for_each_in(setting, string_list("sparseCheckout=false", "splitIndex=false",
					 "fsmonitor=", "autocrlf=false", "hooksPath=/dev/null"))
		strings_add_all(&argv, "-c", format("core.%s", *setting));
	return argv;
}

/* Only the files that differ from the last checkout are written, so make rebuilds only those. */
void check_out(const struct repository *repo, const char *commit, const char *folder,
	       const char *index)
{
	struct strings argv = git_in_folder(repo, folder, index, (struct strings){ 0 });

	strings_add_all(&argv, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit);

	const struct answer answer = run_git(argv, -1);
	const char *cause = answer.text ? NULL : machine_failure(0, NULL, folder);

	if (cause)
		die("cannot check out %s in %s: %s; set FAULTLINE_CACHE to another folder",
		    short_hash(commit), folder, cause);
	or_die(answer);
}
