// SPDX-License-Identifier: GPL-2.0-only
/* faultline at the far end: it runs the plan that it was sent, and streams the results back. */
#include <sys/reboot.h>
#include <termios.h>

#include "harness/sweep/sweep.h"
#include "setup/boot.h"

static int results_fd;

static void send_frame(enum channel channel, const char *text)
{
	const char *bytes = frame(channel, text);

	if (!write_all(results_fd, bytes, strlen(bytes)))
		interrupted = SIGPIPE;
	/* Empty the serial port before a trial can crash the kernel, or be disturbed by it. */
	if (channel == CHANNEL_BEGIN)
		tcdrain(results_fd);
}

static void run_sent_plan(const char *folder)
{
	const char *path = format("%s/plan.csv", folder), *text = read_file(path);
	const struct plan plan = parse_plan(path, text ? text : "");
	const struct position from = { .boot = read_line(format("%s/boot", folder)) };
	struct topology topology;

	topology_load(&topology);
	run_plan(&plan, &from, &topology, send_frame);
}

int agent_main(const char *folder)
{
	/* A workload's own output must not get into the stream. */
	results_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	catch_interrupts();
	lock_machine();
	run_sent_plan(folder);
	return interrupted ? EXIT_UNMEASURED : EXIT_CLEAN;
}

void guest_main(void)
{
	results_fd = prepare_guest();
	run_sent_plan(GUEST_FOLDER);
	tcdrain(results_fd);
	reboot(RB_AUTOBOOT); /* which ends QEMU */
	_exit(EXIT_CLEAN);
}
