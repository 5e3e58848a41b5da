// SPDX-License-Identifier: GPL-2.0-only
/*
 * Changing files in a folder that another user may be able to write to.  Root must not
 * follow a link that such a user made.  So each path is walked one name at a time, and the
 * file is then reached through its folder's descriptor.  A link made meanwhile has no effect
 * either.
 */
#include <dirent.h>

#include "util/util.h"

#define MAX_LINKS 40
#define AUTO_CLOSE __attribute__((cleanup(close_quietly)))

static void close_quietly(const int *fd)
{
	const int cause = errno;

	if (*fd >= 0)
		close(*fd);
	errno = cause;
}

/* Under sudo, the user or group that typed the command.  Otherwise -1. */
static unsigned int sudo_id(const char *variable)
{
	const char *id = getenv(variable);

	return !geteuid() && id ? strtoul(id, NULL, 10) : -1U;
}

static bool is_trusted(uid_t owner)
{
	return geteuid() || !owner || owner == sudo_id("SUDO_UID");
}

static _Noreturn void refuse_link(const char *path)
{
	reject("%s is, or lies behind, a link that another user could have made, and root does not use it; remove the link, or give the real path",
	       path);
}

/* Returns an O_PATH descriptor, or -1.  `whole` is the path to name in a message. */
static int walk(int from, const char *path, const char *whole, int *links)
{
	int at = openat(from, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);

	for_each_in(name, split(path, "/")) {
		const int folder AUTO_CLOSE = at;
		char target[PATH_MAX] = "";
		struct stat info;

		/* Without O_DIRECTORY, an automount is not triggered. */
		at = openat(folder, *name, O_PATH | O_NOFOLLOW | O_CLOEXEC | O_DIRECTORY);
		if (at < 0 && errno == ENOTDIR)
			at = openat(folder, *name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
		if (at < 0 || fstat(at, &info))
			return -1;
		if (!S_ISLNK(info.st_mode))
			continue;

		const int link AUTO_CLOSE = at;

		if (!is_trusted(info.st_uid))
			refuse_link(whole);
		errno = ELOOP;
		if (++*links > MAX_LINKS || readlinkat(link, "", target, sizeof(target) - 1) < 0)
			return -1;
		at = walk(folder, target, whole, links);
		if (at < 0)
			return -1;
	}
	return at;
}

static int open_path(const char *path)
{
	return walk(AT_FDCWD, path, path, &(int){ 0 });
}

void refuse_foreign_links(const char *path)
{
	close_quietly(&(int){ open_path(path) });
}

/* Under sudo, what we create belongs to the user who typed it. */
static void give_to_user(int fd)
{
	if (fchownat(fd, "", sudo_id("SUDO_UID"), sudo_id("SUDO_GID"), AT_EMPTY_PATH))
		errno = 0; /* some filesystems have no owners */
}

/* A hard link does not show who made it, so ask whether another user can write to its folder. */
static bool may_be_planted(int folder, const struct stat *file)
{
	struct stat info;

	return !geteuid() && file->st_nlink > 1 && !fstat(folder, &info) &&
	       (!is_trusted(info.st_uid) || info.st_mode & S_IWOTH ||
		(info.st_mode & S_IWGRP && info.st_gid && info.st_gid != sudo_id("SUDO_GID")));
}

int open_to_write(const char *path, int flags)
{
	const int folder AUTO_CLOSE = open_path(folder_of(path));
	const int fd = folder < 0 ? -1 :
				    openat(folder, base_name(path),
					   flags | O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK |
						   (geteuid() ? 0 : O_NOFOLLOW),
					   0666);
	struct stat info;

	if (fd < 0 && folder >= 0 && errno == ELOOP) /* a symbolic link */
		refuse_link(path);
	if (fd >= 0 && !fstat(fd, &info) && may_be_planted(folder, &info))
		refuse_link(path);
	if (fd >= 0 && !lseek(fd, 0, SEEK_END))
		give_to_user(fd);
	return fd;
}

bool read_guarded(const char *path, struct buf *buf)
{
	const int fd AUTO_CLOSE = open_path(path);
	struct stat info;

	return fd >= 0 && !fstat(fd, &info) && S_ISREG(info.st_mode) &&
	       read_bytes(format("/proc/self/fd/%d", fd), buf);
}

bool rename_guarded(const char *from, const char *to)
{
	const int folder AUTO_CLOSE = open_path(folder_of(from));

	return folder >= 0 && !renameat(folder, base_name(from), folder, base_name(to));
}

bool remove_guarded(const char *path)
{
	const int folder AUTO_CLOSE = open_path(folder_of(path));

	return folder >= 0 &&
	       !unlinkat(folder, base_name(path), is_folder(path) ? AT_REMOVEDIR : 0);
}

void remove_flat_folder(const char *path)
{
	const int folder AUTO_CLOSE = open_path(path);
	DIR *entries = fdopendir(openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));

	for (const struct dirent *entry; entries && (entry = readdir(entries));)
		unlinkat(folder, entry->d_name, 0);
	if (entries)
		closedir(entries);
	remove_guarded(path);
}

void remove_tree(const char *path)
{
	struct buf said;

	refuse_foreign_links(folder_of(path));
	if (run_child(string_list("rm", "-rf", "--", path), NULL, &said))
		die("cannot remove %s: %s", path, printable(trim(said.text)));
}

static const char *part_path(const char *path)
{
	return format("%s/.%s.part", folder_of(path), base_name(path));
}

void discard_unfinished(const char *path)
{
	remove_guarded(part_path(path));
}

int begin_file(const char *path)
{
	discard_unfinished(path);
	return open_to_write(part_path(path), O_EXCL);
}

void end_file(const char *path, int fd, bool written)
{
	if (written && !close(fd) && rename_guarded(part_path(path), path))
		return;

	const int cause = errno;

	discard_unfinished(path);
	die("cannot write %s: %s", path, strerror(cause));
}

void write_file(const char *path, const void *data, size_t len)
{
	const int fd = begin_file(path);

	end_file(path, fd, fd >= 0 && write_all(fd, data, len));
}

void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

bool make_folders(const char *path)
{
	const int existing AUTO_CLOSE = open_path(path);

	if (existing >= 0) {
		errno = ENOTDIR;
		return is_folder(path);
	}
	if (errno != ENOENT || same(path, folder_of(path)) || !make_folders(folder_of(path)))
		return false;

	const int parent AUTO_CLOSE = open_path(folder_of(path));

	if (mkdirat(parent, base_name(path), 0777))
		return errno == EEXIST && is_folder(path);

	const int made AUTO_CLOSE = openat(parent, base_name(path),
					   O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);

	give_to_user(made);
	return true;
}

void require_writable_folder(const char *path)
{
	if (!make_folders(path) || access(path, W_OK | X_OK))
		reject("cannot write to folder '%s': %m; name a writable one", path);
}
