// SPDX-License-Identifier: GPL-2.0-only
/* The process, QEMU or ssh, through which another machine's results arrive. */
#include "setup/boot.h"

struct link open_link(const struct strings *argv, const struct buf *input)
{
	const int in = memory_file(input->text, input->len);
	struct link link = { .errors = memory_file("", 0) };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die(EXIT_UNMEASURED, "cannot make a pipe: %s", strerror(errno));
	/* QEMU drops a serial port's bytes when the pipe is full. */
	fcntl(ends[0], F_SETPIPE_SZ, (int)MIB);
	link.pid = start_child(argv, (struct child_io){ in, ends[1], link.errors, NULL });
	if (link.pid < 0)
		die(EXIT_UNMEASURED, "cannot start %s: %s", argv->at[0], strerror(errno));
	link.output = ends[0];
	close(ends[1]);
	close(in);
	return link;
}

const char *close_link(struct link *link, double patience)
{
	const double deadline = now_seconds() + patience;
	struct buf errors = { 0 };
	pid_t ended;

	while (!(ended = waitpid(link->pid, NULL, WNOHANG)) && now_seconds() < deadline)
		usleep(20000);
	if (!ended) {
		kill(link->pid, SIGKILL);
		wait_child(link->pid);
	}
	lseek(link->errors, 0, SEEK_SET);
	read_all(link->errors, &errors);
	close(link->errors);
	close(link->output);
	return trim(errors.text);
}
