// SPDX-License-Identifier: GPL-2.0-only
/* Ctrl-Z during a trial.  The trial is ended, so that it loads the machine no longer. */
#include "harness/run/run.h"

static volatile sig_atomic_t suspended, watched_leader;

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

void watch_for_suspension(pid_t leader)
{
	suspended = false;
	watched_leader = leader ?: watched_leader;
	set_handler(SIGTSTP, leader ? end_trial_and_stop : SIG_DFL);
	signal(SIGCONT, leader ? note_continued : SIG_DFL);
}

bool was_suspended(void)
{
	return suspended;
}
