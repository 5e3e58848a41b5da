// SPDX-License-Identifier: GPL-2.0-only
/* The process, QEMU or ssh, through which another machine's results arrive. */
#include <poll.h>

#include "setup/testbed/testbed.h"

void open_link(struct link *link, struct strings argv, int input)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %m");
	/* QEMU drops a serial port's bytes when the pipe is full. */
	fcntl(ends[0], F_SETPIPE_SZ, (int)MIB);
	link->errors = memory_file("", 0);
	link->pid = start_child(argv, (struct child_io){ input, ends[1], link->errors, NULL });
	if (link->pid < 0)
		die("cannot start %s: %m", argv.at[0]);
	link->output = ends[0];
	close(ends[1]);
	close(input);
}

static void close_link(struct link *link, double timeout)
{
	const double deadline = now_seconds() + timeout;
	pid_t ended;

	while (!(ended = waitpid(link->pid, NULL, WNOHANG)) && now_seconds() < deadline)
		usleep(20000);
	if (!ended) {
		kill(link->pid, SIGKILL);
		wait_child(link->pid);
	}
	link->result.errors = trim(close_memory_file(link->errors).text);
	close(link->output);
}

static void take_frame(void *context, enum channel channel, const char *text)
{
	struct link *link = context;

	link->result.started = true;
	if (link->result.emulator_fault ||
	    (link->intercept && link->intercept(link, channel, text)))
		return;
	link->result.ended |= channel == CHANNEL_END;
	link->job->output.put(link->job->output.context, channel, text);
}

/* Passes frames to the job until the agent ends, dies or falls silent; then ends the process. */
struct job_result serve_link(struct link *link, double start_timeout, double exit_timeout)
{
	struct job_result *result = &link->result;
	struct buf pending = { 0 };
	char chunk[64 * KIB];

	for (ssize_t len = -1; len && !result->ended && !result->emulator_fault && !interrupted;) {
		const double allowed =
			result->started ? link->job->silence_allowed(link->job->output.context) :
					  start_timeout;
		const int ready = poll(&(struct pollfd){ .fd = link->output, .events = POLLIN }, 1,
				       (int)(allowed * 1000));

		len = ready > 0 ? read(link->output, chunk, sizeof(chunk)) : ready;
		result->silence = ready ? 0 : allowed;
		if (len > 0)
			take_frames(&pending, chunk, len, &(struct output){ take_frame, link });
	}
	close_link(link, result->ended ? exit_timeout : 0);
	return *result;
}
