// SPDX-License-Identifier: GPL-2.0-only
/* Whole files and folders. */
#include <dirent.h>
#include <ftw.h>
#include <libgen.h>

#include "util/util.h"

bool read_all(int fd, struct buf *buf)
{
	char chunk[16 * KIB];
	ssize_t len;

	buf_add(buf, "", 0);
	while ((len = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof(chunk)))) > 0)
		buf_add(buf, chunk, len);
	return len == 0;
}

bool write_all(int fd, const void *data, size_t len)
{
	for (size_t done = 0; done < len;) {
		const ssize_t wrote =
			TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, len - done));

		if (wrote <= 0)
			return false;
		done += wrote;
	}
	return true;
}

bool read_bytes(const char *path, struct buf *buf)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	const bool ok = read_all(fd, buf);

	close(fd);
	return ok;
}

char *read_file(const char *path)
{
	struct buf buf = { 0 };

	return read_bytes(path, &buf) ? buf.text : NULL;
}

char *read_line(const char *path)
{
	char *text = read_file(path);

	return text ? trim(text) : NULL;
}

long read_number(const char *path)
{
	long number;

	return parse_count(read_line(path) ?: "", &number) ? number : -1;
}

long number_after(const char *text, const char *line_start)
{
	for (const char *hit = text; hit && (hit = strstr(hit, line_start)); hit++)
		if (hit == text || hit[-1] == '\n')
			return strtol(hit + strlen(line_start), NULL, 10);
	return -1;
}

uint64_t hash_file(const char *path)
{
	struct buf bytes = { 0 };
	const uint64_t hash = read_bytes(path, &bytes) ? hash_bytes(bytes.text, bytes.len) : 0;

	xfree(bytes.text);
	return hash;
}

/* Under sudo, what we create belongs to the user who typed it. */
void give_to_user(const char *path)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (geteuid() == 0 && uid && gid &&
	    lchown(path, strtoul(uid, NULL, 10), strtoul(gid, NULL, 10)))
		errno = 0; /* some filesystems have no owners */
}

void write_file(const char *path, const void *data, size_t len)
{
	const char *part = format("%s/.%s.part", folder_of(path), base_name(path));
	const int fd = open(part, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0666);

	if (fd < 0 || !write_all(fd, data, len) || close(fd) || rename(part, path)) {
		const int cause = errno;

		unlink(part);
		die("cannot write %s: %s", path, strerror(cause));
	}
	give_to_user(path);
}

void write_text(const char *path, const char *text)
{
	write_file(path, text, strlen(text));
}

bool make_folders(const char *path)
{
	if (is_folder(path))
		return true;
	if (!exists(folder_of(path)) && !make_folders(folder_of(path)))
		return false;
	if (mkdir(path, 0777))
		return errno == EEXIST && is_folder(path);
	give_to_user(path);
	return true;
}

void require_writable_folder(const char *path)
{
	if (!make_folders(path) || access(path, W_OK | X_OK))
		reject("cannot write to folder '%s': %m; name a writable one", path);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	return remove(path);
}

void remove_tree(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

bool is_folder(const char *path)
{
	struct stat info;

	return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool exists(const char *path)
{
	return access(path, F_OK) == 0;
}

const char *unused_path(const char *before, const char *after)
{
	unsigned int number = 1;

	while (exists(format("%s%u%s", before, number, after)))
		number++;
	return format("%s%u%s", before, number, after);
}

struct strings list_folder(const char *path)
{
	struct strings names = { 0 };
	struct dirent **entries = NULL;
	const int count = scandir(path, &entries, NULL, versionsort);

	for (int i = 0; i < count; i++) {
		if (entries[i]->d_name[0] != '.')
			strings_add(&names, xstrdup(entries[i]->d_name));
		free(entries[i]);
	}
	free(entries);
	return names;
}

const char *base_name(const char *path)
{
	const struct strings parts = split(path, "/");

	return parts.n ? parts.at[parts.n - 1] : path;
}

const char *folder_of(const char *path)
{
	return dirname(xstrdup(path));
}

const char *temp_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : "/tmp";
}
