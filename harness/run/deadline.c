// SPDX-License-Identifier: GPL-2.0-only
/* The end of --budget.  It stops the measuring as Ctrl-C would, and the results are then shown. */
#include "harness/run/run.h"

static double deadline = INFINITY;

void set_deadline(double seconds)
{
	if (!seconds)
		return;
	deadline = now_seconds() + floor(seconds);
	alarm((unsigned int)seconds);
}

bool is_past_deadline(void)
{
	return interrupted == SIGALRM && now_seconds() >= deadline;
}

bool end_deadline(void)
{
	alarm(0);

	const bool was_reached = is_past_deadline();

	deadline = INFINITY;
	if (!was_reached)
		return false;
	interrupted = 0;
	say("Stopped measuring: the time of --budget is over.");
	return true;
}
