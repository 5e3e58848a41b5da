// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the kernel's settings in /proc/sys and /sys by their modes, so that those of a later
 * kernel are found too.  A setting is a file that root may write and everybody may read.
 * That leaves out statistics, which are read-only, and actions, which are write-only.  It also
 * leaves out vm.stat_refresh and page_idle/bitmap, which do work when they are read.
 */
#include "setup/machine/machine.h"

/* Settings that only root may read.  DAMON's other files hold pids, addresses and paths. */
#define ROOT_ONLY "*/mmap_rnd_* */kdamonds/*/state"
/* An action that was readable before Linux 5.5. */
#define ACTIONS "*/drop_caches"

static bool is_setting(const char *path, mode_t mode)
{
	return S_ISREG(mode) && mode & S_IWUSR && !matches_any(path, ACTIONS) &&
	       (mode & S_IROTH || matches_any(path, ROOT_ONLY));
}

/* Empty if it cannot be read.  An empty fact counts as unknown. */
static const char *value_of(const char *path)
{
	/* A pool's size includes its surplus pages, which come and go. */
	const bool is_pool = matches_any(path, "*/hugepages-*/nr_hugepages");

	return join(split(read_setting(path, is_pool ? CHANGE_POOL : CHANGE_VALUE), " \t\n"), " ");
}

void add_settings(struct facts *facts, const char *folder, const char *prefix)
{
	for_each_in(name, list_folder(folder)) {
		const char *path = format("%s/%s", folder, *name);
		struct stat info;

		if (lstat(path, &info))
			continue;
		if (S_ISDIR(info.st_mode))
			add_settings(facts, path, format("%s%s/", prefix, *name));
		else if (is_setting(path, info.st_mode))
			add_fact(facts, format("%s%s", prefix, *name), value_of(path));
	}
}
