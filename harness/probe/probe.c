// SPDX-License-Identifier: GPL-2.0-only
/* The table of probes. */
#include "harness/probe/probe.h"

struct probes probes;

bool probe_applies(const struct probe *probe, const struct plan *plan, enum pass pass)
{
	return !probe->applies || probe->applies(plan, pass);
}

/* Other passes distort the counters, but a check may have no timed pass. */
bool keeps_counters(const struct plan *plan, enum pass pass)
{
	return (pass == PASS_TIME || plan->check) && !reads_memory(plan, pass);
}

bool reads_memory(const struct plan *plan, enum pass pass)
{
	return plan->measure->flags & READS_MEMORY;
}

bool is_awaited(const struct active_probes *active, enum trial_event event)
{
	for_each(each, active)
		if (each->probe->on[event])
			return true;
	return false;
}

void activate_probe(struct active_probes *active, const struct probe *probe)
{
	*push(active) = (struct active_probe){ probe, xalloc(probe->state_size) };
}

static void notify(const struct active_probes *active, enum trial_event event, struct trial *trial)
{
	const bool ends_window = event >= WINDOW_CLOSED && event <= COUNTERS_STOP;

	for (size_t i = 0; i < active->n; i++) {
		const struct active_probe *to = &active->at[ends_window ? active->n - 1 - i : i];

		if (to->probe->on[event])
			to->probe->on[event](to->state, trial);
	}
}

void notify_probes(const struct active_probes *active, enum trial_event event, struct trial *trial)
{
	const enum trial_event first = event == WINDOW_OPENS ? COUNTERS_START : event,
			       last = event == WINDOW_CLOSED ? COUNTERS_STOP : event;

	for (enum trial_event each = first; each <= last; each++)
		notify(active, each, trial);
}
