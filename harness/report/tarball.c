// SPDX-License-Identifier: GPL-2.0-only
/* All of a report's files in one, to attach. */
#include "harness/report/report.h"

static bool write_members(const struct report *report, int fd)
{
	struct buf end = { 0 };
	bool ok = true;

	for_each(name, &report->files) {
		with_pool(report->scratch) {
			struct member member = { format("report/%s", *name),
						 .mode = S_IFREG | 0644 };
			struct buf tar = { 0 };

			ok = ok &&
			     read_guarded(format("%s/%s", report->folder, *name), &member.data);
			tar_add(&tar, &member);
			ok = ok && write_all(fd, tar.text, tar.len);
		}
		pool_clear(report->scratch);
	}
	tar_end(&end);
	return ok && write_all(fd, end.text, end.len);
}

static bool write_compressed(const struct report *report, int fd)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return false;

	const pid_t gzip = start_child(string_list("gzip", "-n", "-3"),
				       (struct child_io){ ends[0], fd, STDERR_FILENO, NULL });
	const sighandler_t on_pipe = signal(SIGPIPE, SIG_IGN);

	close(ends[0]);

	const bool ok = write_members(report, ends[1]);

	close(ends[1]);
	signal(SIGPIPE, on_pipe);
	if (!wait_child(gzip))
		return ok;
	/* Only gzip saw the error.  On a full disk, one more write meets it too. */
	if (write_all(fd, (char[4 * KIB]){ 0 }, 4 * KIB))
		errno = EIO;
	return false;
}

const char *write_tarball(struct report *report)
{
	const bool compressed = find_program("gzip");
	const char *name = compressed ? "report.tar.gz" : "report.tar";
	const char *path = format("%s/%s", report->folder, name);
	const int fd = begin_file(path);
	const bool written = fd >= 0 && (compressed ? write_compressed : write_members)(report, fd);

	if (written) {
		list_file(report, name, hash_file(path_of_fd(fd)));
		move_aside(report, name);
	}
	end_file(path, fd, written);
	return name;
}
