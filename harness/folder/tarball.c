// SPDX-License-Identifier: GPL-2.0-only
/* All of a report's files in one, to attach. */
#include "harness/folder/folder.h"

static bool write_members(const struct folder *folder, int fd)
{
	struct pool *scratch = pool_new();
	struct buf end = { 0 };
	bool ok = true;

	for_each(name, &folder->files) {
		with_pool(scratch) {
			struct member member = { format("report/%s", *name),
						 .mode = S_IFREG | 0644 };
			struct buf tar = { 0 };

			ok = ok && read_guarded(format("%s/%s", folder->path, *name), &member.data);
			tar_add(&tar, &member);
			ok = ok && write_all(fd, tar.text, tar.len);
		}
		pool_clear(scratch);
	}
	tar_end(&end);
	return ok && write_all(fd, end.text, end.len);
}

static bool write_compressed(const struct folder *folder, int fd)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return false;

	const pid_t gzip = start_child(string_list("gzip", "-n", "-3"),
				       (struct child_io){ ends[0], fd, STDERR_FILENO, NULL });
	const sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN);

	close(ends[0]);

	const bool ok = write_members(folder, ends[1]);

	close(ends[1]);
	signal(SIGPIPE, on_pipe);
	if (!wait_child(gzip))
		return ok;
	/* Only gzip saw the error.  On a full disk, one more write meets it too. */
	if (write_all(fd, (char[4 * KIB]){ 0 }, 4 * KIB))
		errno = EIO;
	return false;
}

const char *write_tarball(struct folder *folder)
{
	const bool compressed = find_program("gzip");
	const char *name = compressed ? "report.tar.gz" : "report.tar";
	const char *path = format("%s/%s", folder->path, name);
	const int fd = begin_file(path);
	const bool written = fd >= 0 && (compressed ? write_compressed : write_members)(folder, fd);

	if (written) {
		list_file(folder, name, hash_file(path_of_fd(fd)));
		move_aside(folder, name);
	}
	end_file(path, fd, written);
	return name;
}
