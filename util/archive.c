// SPDX-License-Identifier: GPL-2.0-only
/* Archives built in memory: cpio for an initramfs, tar for the rest.  Root owns every member. */
#include "util/util.h"

#define TAR_BLOCK 512
#define TAR_NAME 100

/* Adds its folders first.  A path that is already there is left as it is. */
void archive_add(struct archive *archive, const char *path, mode_t mode, struct buf data)
{
	path += strspn(path, "/");
	for_each(other, archive)
		if (same(other->path, path))
			return;
	if (strchr(path, '/'))
		archive_add(archive, folder_of(path), S_IFDIR | 0755, (struct buf){ 0 });
	*push(archive) = (struct member){ path, data, mode };
}

void archive_add_text(struct archive *archive, const char *path, const char *text)
{
	archive_add(archive, path, S_IFREG | 0644, (struct buf){ (char *)text, strlen(text), 0 });
}

void archive_add_file(struct archive *archive, const char *path, const char *source)
{
	struct buf data = { 0 };

	if (!read_bytes(source, &data))
		reject("cannot read %s: %m", source);
	archive_add(archive, path, S_IFREG | (access(source, X_OK) ? 0644 : 0755), data);
}

void archive_add_link(struct archive *archive, const char *path, const char *target)
{
	archive_add(archive, path, S_IFLNK | 0777,
		    (struct buf){ (char *)target, strlen(target), 0 });
}

static void add_padded(struct buf *out, const void *data, size_t len, size_t alignment)
{
	static const char zeros[TAR_BLOCK];

	buf_add(out, data, len);
	buf_add(out, zeros, -out->len % alignment);
}

static void add_cpio_member(struct buf *out, const struct member *member, size_t inode)
{
	/* The only device that an initramfs needs is the console, 5:1. */
	const size_t major = S_ISCHR(member->mode) ? 5 : 0, minor = S_ISCHR(member->mode) ? 1 : 0;
	const size_t name_len = strlen(member->path) + 1;
	/* inode, mode, uid, gid, links, mtime, size, device (2), rdev (2), name size, checksum */
	const size_t fields[] = {
		inode, member->mode, 0, 0, 1, 0, member->data.len, 0, 0, major, minor, name_len, 0,
	};

	buf_printf(out, "070701");
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		buf_printf(out, "%08zx", fields[i]);
	add_padded(out, member->path, name_len, 4);
	add_padded(out, member->data.text, member->data.len, 4);
}

struct buf archive_as_cpio(struct archive archive)
{
	struct buf out = { 0 };

	for (size_t i = 0; i < archive.n; i++)
		add_cpio_member(&out, &archive.at[i], i + 1);
	add_cpio_member(&out, &(struct member){ .path = "TRAILER!!!" }, 0);
	return out;
}

static void add_tar_member(struct buf *out, const char *path, char type, mode_t mode,
			   const char *data, size_t len)
{
	char header[TAR_BLOCK] = { 0 };
	unsigned int sum = 0;

	if (strlen(path) >= TAR_NAME)
		add_tar_member(out, "././@LongLink", 'L', 0, path, strlen(path) + 1);
	snprintf(header, TAR_NAME, "%s", path);
	/* mode, uid, gid, size, mtime, spaces in place of the checksum, type */
	snprintf(header + TAR_NAME, 100, "%07o %07o %07o %011zo %011lo %8s%c", mode & 0777, 0, 0,
		 len, (unsigned long)time(NULL), "", type);
	snprintf(header + 257, 8, "ustar  ");
	for (size_t i = 0; i < sizeof(header); i++)
		sum += (unsigned char)header[i];
	snprintf(header + 148, 7, "%06o", sum & 0777777);
	buf_add(out, header, sizeof(header));
	add_padded(out, data, len, TAR_BLOCK);
}

/* A folder or a regular file. */
void tar_add(struct buf *out, const struct member *member)
{
	add_tar_member(out, member->path, S_ISDIR(member->mode) ? '5' : '0', member->mode,
		       member->data.text, member->data.len);
}

void tar_end(struct buf *out)
{
	static const char end[2 * TAR_BLOCK];

	buf_add(out, end, sizeof(end));
}

struct buf archive_as_tar(struct archive archive)
{
	struct buf out = { 0 };

	for_each(member, &archive)
		tar_add(&out, member);
	tar_end(&out);
	return out;
}
