// SPDX-License-Identifier: GPL-2.0-only
/* The process, QEMU or ssh, through which another machine's results arrive. */
#include "setup/boot.h"

struct link open_link(const struct strings *argv, int input)
{
	struct link link = { .errors = memory_file("", 0) };
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die(EXIT_UNMEASURED, "cannot make a pipe: %s", strerror(errno));
	/* QEMU drops a serial port's bytes when the pipe is full. */
	fcntl(ends[0], F_SETPIPE_SZ, (int)MIB);
	link.pid = start_child(argv, (struct child_io){ input, ends[1], link.errors, NULL });
	if (link.pid < 0)
		die(EXIT_UNMEASURED, "cannot start %s: %s", argv->at[0], strerror(errno));
	link.output = ends[0];
	close(ends[1]);
	close(input);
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
	if (link->monitor) {
		close(link->input);
		fclose(link->monitor);
	}
	return trim(errors.text);
}
