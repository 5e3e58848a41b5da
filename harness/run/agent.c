// SPDX-License-Identifier: GPL-2.0-only
/* faultline in a guest or on a host: runs the plan that it was sent, and sends results back. */
#include <sys/reboot.h>
#include <termios.h>

#include "harness/run/run.h"

#define EXAMINATION_SECONDS 5

static void mark_console_and_put(void *context, enum channel channel, const char *text)
{
	if (channel == CHANNEL_BEGIN) {
		dprintf(STDERR_FILENO, TRIAL_MARK "%lu\n", strtoul(text, NULL, 10) + 1);
		tcdrain(STDERR_FILENO);
	}
	uplink_put(context, channel, text);
	/* The host looks at the hang meanwhile.  An answer might need the CPU that is stuck. */
	if (channel == CHANNEL_STUCK)
		sleep(EXAMINATION_SECONDS);
}

static void run_sent_plan(const struct plan *plan, const char *folder,
			  void (*put)(void *context, enum channel channel, const char *text))
{
	const struct position from = { .boot = read_line(format("%s/boot", folder)) };
	struct topology topology;

	topology_load(&topology);
	run_plan(plan, &from, &topology, &(struct output){ put, NULL });
}

static struct unused_parameters unused_of_append(const char *folder)
{
	return unused_in_this_boot(read_line(format("%s/" APPEND_FILE, folder)));
}

/* Returns whether there is any.  The run would measure another setting than the user meant. */
static bool report_mistakes(struct unused_parameters unused)
{
	struct buf text = { 0 };

	for_each(each, &unused)
		if (each->is_mistake)
			buf_itemf(&text, "; also ", "bad --append '%s': %s", each->word, each->why);
	if (text.len)
		uplink_put(NULL, CHANNEL_REFUSAL, text.text);
	return text.len;
}

static bool report_bad_setting(const char *folder)
{
	const char *problem =
		begin_settings(split(read_file(format("%s/" SETTINGS_FILE, folder)), "\n"));

	if (problem)
		uplink_put(NULL, CHANNEL_REFUSAL, problem);
	return problem;
}

int agent_main(const char *folder)
{
	/* A workload's own output must not get into the stream. */
	uplink_open(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10));
	dup2(STDERR_FILENO, STDOUT_FILENO);
	catch_interrupts();
	if (report_mistakes(unused_of_append(folder)))
		return EXIT_USAGE;
	lock_machine();
	if (report_bad_setting(folder))
		return EXIT_USAGE;

	struct plan plan = parse_plan(open_input(stored_path(folder, PLAN_FILE)));

	plan.allowed = split(read_line(format("%s/allowed", folder)), ",");
	run_sent_plan(&plan, folder, uplink_put);
	return interrupted ? EXIT_UNMEASURED : EXIT_CLEAN;
}

static uint64_t ask_instructions(void)
{
	return uplink_ask(CHANNEL_COUNT, "");
}

static void begin_watch(const char *stalls)
{
	uplink_ask(CHANNEL_WATCH, stalls);
}

static void end_watch(double operations, double count_each)
{
	uplink_ask(CHANNEL_TALLY, format("%.17g %.17g", operations, count_each));
}

static uint64_t ask_blocks(void)
{
	return uplink_ask(CHANNEL_BLOCKS, "");
}

void guest_main(void)
{
	static const struct emulator plain = { .instructions = ask_instructions },
				     watching = { ask_instructions, begin_watch, end_watch,
						  ask_blocks };

	uplink_open(prepare_guest());

	struct plan plan = parse_plan(open_input(stored_path(GUEST_FOLDER, PLAN_FILE)));
	const struct unused_parameters unused = unused_of_append(GUEST_FOLDER);
	const bool from_snapshot = plan.measure->flags & FROM_SNAPSHOT;
	struct facts facts = { 0 };

	while (report_mistakes(unused))
		pause(); /* until the host ends QEMU */
	add_unused_parameters(&facts, unused);
	plan.allowed = copy_strings(facility_names);

	/* Symbols are slow to read, so do it while the other guests are still booting. */
	const bool has_symbols = exists(GUEST_WATCHED) && send_symbols(from_snapshot);
	const bool is_counted = exists(GUEST_WATCHED) && plan.measure->plugin;

	plan.emulator = has_symbols || is_counted ? &watching : &plain;
	if (is_counted && !has_symbols)
		add_fact(&facts, "no_functions", NO_KALLSYMS);
	if (on_instruction_clock(&plan)) {
		add_fact(&facts, "strings", is_counted ? "by their bytes" : STRINGS_UNWEIGHED);
		add_fact(&facts, "timer_tick", has_symbols ? "left out" : TICK_COUNTED);
	}
	for_each_in(step, plan_steps(&plan))
		if (step->probe)
			load_symbols();
	if (plan.measure->flags & SIDE_BY_SIDE)
		stop_periodic_work();
	while (report_bad_setting(GUEST_FOLDER))
		pause();
	/* Timed guests take turns.  A count does not depend on what else the host is doing. */
	if (!(plan.measure->flags & SIDE_BY_SIDE))
		uplink_ask(CHANNEL_READY, "");
	if (facts.n)
		uplink_put(NULL, CHANNEL_FACTS, fact_rows(&facts));
	run_sent_plan(&plan, GUEST_FOLDER, mark_console_and_put);
	reboot(RB_AUTOBOOT); /* which ends QEMU */
	_exit(EXIT_CLEAN);
}
