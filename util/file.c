// SPDX-License-Identifier: GPL-2.0-only
/* Reading whole files and folders. */
#include <dirent.h>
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

char *read_start(const char *path, size_t len)
{
	char *start = xalloc(len + 1);
	const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	const bool ok = fd >= 0 && read(fd, start, len) >= 0;

	if (fd >= 0)
		close(fd);
	return ok ? start : NULL;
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

bool has_extension(const char *path, const char *extension)
{
	return !strcasecmp(strrchr(path, '.') ?: "", extension);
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
