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
	return pass == PASS_TIME || plan->check;
}

void activate_probe(struct active_probes *active, const struct probe *probe)
{
	*push(active) = (struct active_probe){ probe, xalloc(probe->state_size) };
}

static bool notify(const struct active_probes *active, enum trial_event event, struct trial *trial)
{
	const bool ends_window = event >= WINDOW_CLOSED && event <= COUNTERS_STOP;
	bool taken = false;

	for (size_t i = 0; i < active->n; i++) {
		const struct active_probe *to = &active->at[ends_window ? active->n - 1 - i : i];

		taken |= to->probe->on[event] != NULL;
		if (to->probe->on[event])
			to->probe->on[event](to->state, trial);
	}
	return taken;
}

bool notify_probes(const struct active_probes *active, enum trial_event event, struct trial *trial)
{
	const enum trial_event first = event == WINDOW_OPENS ? COUNTERS_START : event,
			       last = event == WINDOW_CLOSED ? COUNTERS_STOP : event;
	bool taken = false;

	for (enum trial_event each = first; each <= last; each++)
		taken |= notify(active, each, trial);
	return taken;
}
