// SPDX-License-Identifier: GPL-2.0-only
/* Notices that a trial, or a part of it, stood still.  Its times then mean nothing. */
#include "harness/run/run.h"
#include "lib/shm.h"

/* Of a trial's time: what a pause may take, and what we may spend of one CPU on watching. */
#define HARMLESS_SHARE 0.01

static volatile sig_atomic_t suspended, watched_leader;

/* On Ctrl-Z the trial is ended, so that it loads the machine no longer. */
static void end_trial_and_stop(int number)
{
	suspended = true;
	kill(watched_leader, SIGTERM);
	signal(number, SIG_DFL);
	raise(number);
}

/* SIGSTOP cannot be caught, but its end can. */
static void note_continued(int number)
{
	suspended = true;
}

static void set_handler(int number, void (*handler)(int))
{
	if (signal(number, handler) == SIG_IGN)
		signal(number, SIG_IGN);
}

/* Nobody else is in a guest to stop a process, and the host notices if a guest is paused. */
struct pause_watch watch_for_suspension(const struct trial *trial, pid_t leader)
{
	const unsigned int flags = trial->entry->workload->flags;
	struct pause_watch watch = { .leader = leader };

	suspended = false;
	watched_leader = leader;
	set_handler(SIGTSTP, end_trial_and_stop);
	signal(SIGCONT, note_continued);
	if (trial->plan->emulator || flags & CORRECTNESS)
		return watch;
	watch.times_sleeps = true;
	watch.began = now_seconds();
	watch.waited = cpu_time_of("/proc/self").waited;
	/* Our own workloads' processes have a handler for SIGCONT. */
	watch.looks_at_processes = flags & FOREIGN_PROGRAM;
	if (watch.looks_at_processes)
		watch.older = list_processes(ANY_PARENT);
	return watch;
}

static void look_at_processes(struct pause_watch *watch)
{
	const uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	with_temporaries(snprintf(watch->stopped, sizeof(watch->stopped), "%s",
				  stopped_descendant(watch->leader, watch->older) ?: ""));
	watch->next_look = now_seconds() +
			   (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / 1e9 / HARMLESS_SHARE;
}

/* The supervisor wakes up anyway, so watching adds no wake-up to the measurement. */
void sleep_and_watch(struct pause_watch *watch, atomic_uint *word, unsigned int seen, uint64_t ns)
{
	const double due = watch->times_sleeps ? now_seconds() + ns / 1e9 : 0;

	futex_wait(word, seen, ns);
	if (!watch->times_sleeps)
		return;

	const double now = now_seconds();

	watch->paused += paused_seconds(now - due, &watch->waited);
	if (watch->looks_at_processes && !*watch->stopped && now >= fmax(due, watch->next_look))
		look_at_processes(watch);
}

bool was_suspended(const struct pause_watch *watch)
{
	return suspended || *watch->stopped;
}

const char *end_suspension_watch(const struct pause_watch *watch)
{
	set_handler(SIGTSTP, SIG_DFL);
	signal(SIGCONT, SIG_DFL);
	if (suspended)
		return "it was suspended";
	if (*watch->stopped)
		return format("the command's process '%s' was suspended by a signal",
			      watch->stopped);
	if (watch->paused && watch->paused > HARMLESS_SHARE * (now_seconds() - watch->began))
		return format(
			"it was suspended for %.1f s, as in a frozen cgroup or a paused virtual machine",
			watch->paused);
	return NULL;
}
