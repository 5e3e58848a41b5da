// SPDX-License-Identifier: GPL-2.0-only
/* faultline at the far end: it runs the plan that it was sent, and streams the results back. */
#include <sys/reboot.h>
#include <termios.h>

#include "harness/sweep/sweep.h"
#include "setup/boot.h"

static void mark_console_and_put(enum channel channel, const char *text)
{
	if (channel == CHANNEL_BEGIN) {
		dprintf(STDERR_FILENO, TRIAL_MARK "%lu\n", strtoul(text, NULL, 10) + 1);
		tcdrain(STDERR_FILENO);
	}
	uplink_put(channel, text);
}

static struct plan sent_plan(const char *folder)
{
	const char *path = format("%s/plan.csv", folder), *text = read_file(path);

	return parse_plan(path, text ? text : "");
}

static void run_sent_plan(const struct plan *plan, const char *folder,
			  void (*put)(enum channel channel, const char *text))
{
	const struct position from = { .boot = read_line(format("%s/boot", folder)) };
	struct topology topology;

	topology_load(&topology);
	run_plan(plan, &from, &topology, put);
}

int agent_main(const char *folder)
{
	/* A workload's own output must not get into the stream. */
	uplink_open(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10));
	dup2(STDERR_FILENO, STDOUT_FILENO);
	catch_interrupts();
	lock_machine();

	const struct plan plan = sent_plan(folder);

	run_sent_plan(&plan, folder, uplink_put);
	return interrupted ? EXIT_UNMEASURED : EXIT_CLEAN;
}

void guest_main(void)
{
	uplink_open(prepare_guest());

	const struct plan plan = sent_plan(GUEST_FOLDER);
	const struct steps steps = plan_steps(&plan);

	/* This takes longer than many trials, so it is done beside the other boots, and only once.
	 */
	for_each(step, &steps)
		if (step->pass >= PASS_PROFILE)
			load_symbols();
	/* A count does not depend on what else the machine is doing. */
	if (!plan.exact)
		uplink_ask(CHANNEL_READY, "");
	run_sent_plan(&plan, GUEST_FOLDER, mark_console_and_put);
	reboot(RB_AUTOBOOT); /* which ends QEMU */
	_exit(EXIT_CLEAN);
}
