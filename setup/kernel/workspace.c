// SPDX-License-Identifier: GPL-2.0-only
/*
 * The folder in which a repository's commits are checked out and compiled.
 *
 * make trusts any object that is newer than its source.  A build that is killed can leave a
 * file half written, and its compilers can live on and write more.  So a workspace is used
 * again only if its last build came to an orderly end.  Otherwise it is deleted, and the
 * next one gets a new path, where those compilers do not write.
 */
#include "setup/kernel/kernel.h"

const char *cache_folder(void)
{
	const char *own = getenv("FAULTLINE_CACHE"), *caches = getenv("XDG_CACHE_HOME");
	const char *folder = own && *own ? own :
			     caches && *caches ?
					   format("%s/faultline", caches) :
					   format("%s/.cache/faultline", getenv("HOME") ?: "");
	char path[PATH_MAX];

	if (!realpath(make_cache_folder(folder), path))
		die("cannot build in %s: %m", folder);
	if (!same(shell_quote(path), path) || strpbrk(path, ":%,="))
		die("the kernel's Makefile cannot build in '%s'; set FAULTLINE_CACHE to a plainer path",
		    path);
	return xstrdup(path);
}

const char *make_cache_folder(const char *path)
{
	if (!make_folders(path) || access(path, W_OK))
		die("cannot build in %s: %m; set FAULTLINE_CACHE to another folder", path);
	return path;
}

/* No child inherits the lock: a compiler cache's server would hold it for ever. */
int lock_tree(const char *tree, const char *prefix)
{
	const int lock = open(make_cache_folder(tree), O_RDONLY | O_CLOEXEC);
	int failed = flock(lock, LOCK_EX | LOCK_NB);

	if (failed && errno == EWOULDBLOCK) {
		say("%swaiting for another faultline, which is building this tree", prefix);
		failed = flock(lock, LOCK_EX);
	}
	if (interrupted)
		die("interrupted");
	if (failed)
		die("cannot lock %s: %m; set FAULTLINE_CACHE to another folder", tree);
	return lock;
}

static const char *reusable_mark(const char *workspace)
{
	return format("%s/reusable", workspace);
}

const char *take_workspace(const char *tree)
{
	const char *workspace = NULL;
	unsigned long last = 0;

	for_each_in(name, list_folder(tree)) {
		const char *path = format("%s/%s", tree, *name);
		const char *number = text_after(*name, "work-");

		last = MAX(last, strtoul(number ?: "0", NULL, 10));
		if (number && !workspace && remove_guarded(reusable_mark(path)))
			workspace = path;
		else
			run_child(string_list("rm", "-rf", "--", path), NULL, NULL);
	}
	return workspace ?: make_cache_folder(format("%s/work-%lu", tree, last + 1));
}

void allow_reuse(const char *workspace)
{
	write_text(reusable_mark(workspace), "");
}
