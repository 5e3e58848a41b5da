// SPDX-License-Identifier: GPL-2.0-only
/* faultline in a guest or on a host: runs the plan that it was sent, and sends results back. */
#include <sys/reboot.h>
#include <termios.h>

#include "harness/run/run.h"

static void mark_console_and_put(void *context, enum channel channel, const char *text)
{
	if (channel == CHANNEL_BEGIN) {
		dprintf(STDERR_FILENO, TRIAL_MARK "%lu\n", strtoul(text, NULL, 10) + 1);
		tcdrain(STDERR_FILENO);
	}
	uplink_put(context, channel, text);
}

static void run_sent_plan(const struct plan *plan, const char *folder,
			  void (*put)(void *context, enum channel channel, const char *text))
{
	const struct position from = { .boot = read_line(format("%s/boot", folder)) };
	struct topology topology;

	topology_load(&topology);
	run_plan(plan, &from, &topology, &(struct output){ put, NULL });
}

int agent_main(const char *folder)
{
	/* A workload's own output must not get into the stream. */
	uplink_open(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10));
	dup2(STDERR_FILENO, STDOUT_FILENO);
	catch_interrupts();
	lock_machine();

	const struct plan plan = parse_plan(open_input(stored_path(folder, PLAN_FILE)));

	run_sent_plan(&plan, folder, uplink_put);
	return interrupted ? EXIT_UNMEASURED : EXIT_CLEAN;
}

void guest_main(void)
{
	uplink_open(prepare_guest());

	const struct plan plan = parse_plan(open_input(stored_path(GUEST_FOLDER, PLAN_FILE)));

	/* This is slow, so do it while the other guests are still booting. */
	for_each_in(step, plan_steps(&plan))
		if (step->probe)
			load_symbols();
	/* Timed guests take turns.  A count does not depend on what else the host is doing. */
	if (plan.exact)
		stop_periodic_work();
	else
		uplink_ask(CHANNEL_READY, "");
	run_sent_plan(&plan, GUEST_FOLDER, mark_console_and_put);
	reboot(RB_AUTOBOOT); /* which ends QEMU */
	_exit(EXIT_CLEAN);
}
