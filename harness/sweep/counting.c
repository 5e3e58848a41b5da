// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counting instructions, inside the guest of --exact.  Its clock advances by a
 * nanosecond for each, but also leaps over idle time, and kernels differ in
 * whether and how finely they account for that.  So the count is QEMU's own.
 */
#include <math.h>

#include "harness/sweep/sweep.h"

#define SLICE_US 500000
#define QUIET_SLICES 10
#define QUIET_SHARE 0.01 /* a periodic tick takes less */
#define MAX_SLICES 120
#define MAX_BOOT_WORK 8e9

#define DRAIN_US 100000	  /* several grace periods, even at HZ=100 */
#define IDLE_DRAINS 10	  /* a second, in which most periodic work comes round */
#define STRAY_WORK 200000 /* instructions, of one such timer */
#define MAX_DRAINS 50
#define BATCHING_SECONDS 6 /* kfree_rcu() holds a small batch back for five */

static double idle_drain; /* what an idle guest executes in one */

/* Instructions since the last call, without those that asking takes. */
static double lap(void)
{
	static uint64_t last;
	const uint64_t before = last, asked_ns = now_ns();

	last = uplink_ask(CHANNEL_COUNT, "");
	return (double)(last - before) - (double)(now_ns() - asked_ns);
}

static double sleep_and_lap(useconds_t us)
{
	usleep(us);
	return lap();
}

/* Whether one of these timers fell into a window would move its count by 0.1%. */
static void stop_housekeeping(void)
{
	privileged_write("/proc/sys/vm/stat_interval", "3600", false);
	privileged_write("/proc/sys/vm/compaction_proactiveness", "0", false);
	privileged_write("/proc/sys/kernel/soft_watchdog", "0", false);
}

/* A distribution's kernel goes on with self-tests and the like after init has started. */
const char *settle_guest(struct facts *facts)
{
	unsigned int quiet = 0, slices = 0;
	double work = 0;

	stop_housekeeping();
	for (lap(); quiet < QUIET_SLICES; slices++) {
		const double executed = sleep_and_lap(SLICE_US);

		quiet = executed < QUIET_SHARE * SLICE_US * 1e3 ? quiet + 1 : 0;
		work += executed;
		if (!quiet && (slices >= MAX_SLICES || work > MAX_BOOT_WORK))
			return format(
				"the guest never became idle (%.0f%% busy for %.0f s), so a count would include the kernel's own work; turn that off with --append",
				100 * work / ((slices + 1) * SLICE_US * 1e3),
				(slices + 1) * SLICE_US / 1e6);
	}
	for (int i = 0; i < IDLE_DRAINS; i++)
		idle_drain += sleep_and_lap(DRAIN_US) / IDLE_DRAINS;
	add_fact(facts, "boot_work_instructions", format("%.0f", work));
	add_fact(facts, "idle_instructions_per_s", format("%.0f", idle_drain * 1e6 / DRAIN_US));
	return NULL;
}

/*
 * Sleeps until RCU and kernel threads have done what was left to them.  Returns
 * the instructions since the last lap, less those of an idle guest meanwhile.
 */
static double drain(void)
{
	double sum = sleep_and_lap(DRAIN_US) - idle_drain;

	for (int i = 1; i < MAX_DRAINS; i++) {
		const double more = sleep_and_lap(DRAIN_US) - idle_drain;

		if (more < idle_drain + STRAY_WORK)
			return sum;
		sum += more;
	}
	return NAN;
}

void start_counting(void)
{
	sleep(BATCHING_SECONDS);
	drain();
}

double stop_counting(bool with_deferred)
{
	return with_deferred ? drain() : lap();
}
