// SPDX-License-Identifier: GPL-2.0-only
/* A plan's trials: their order, and the time that each is given. */
#include "harness/run/run.h"

#define DEFAULT_TIMEOUT 30
#define UNBOUNDED_TIMEOUT 3600 /* for a program that we know nothing about */
#define RACE_WINDOWS 8

const char *pass_name(const struct step *step)
{
	return step->probe ? step->probe->own_pass : step->pass == PASS_TIME ? "time" : "latency";
}

/* Not on the instruction clock, where adding to the histogram would itself be counted. */
static bool latency_is_free(const struct plan *plan, const struct entry *entry)
{
	return entry->passes & LATENCIES && entry->workload->flags & TIMES_OPS &&
	       !on_instruction_clock(plan);
}

static void add_passes(struct steps *steps, const struct plan *plan, const struct entry *entry,
		       unsigned int rep)
{
	unsigned int passes = entry->skip ? TIMED : entry->passes;

	/* A check with `explain` runs only the probes' passes. */
	if (plan->check && passes & PROBED)
		passes = PROBED;
	if (passes & TIMED)
		*push(steps) = (struct step){ entry, rep, PASS_TIME, NULL };
	if (passes & LATENCIES && !latency_is_free(plan, entry))
		*push(steps) = (struct step){ entry, rep, PASS_LATENCY, NULL };
	if (!(passes & PROBED) || (rep > 1 && !plan->check))
		return;
	for_each(probe, &probes)
		if ((*probe)->own_pass && probe_applies(*probe, plan, PASS_PROBE))
			*push(steps) = (struct step){ entry, rep, PASS_PROBE, *probe };
}

/* A program's second trial would find the files of its first, and not count their memory. */
static bool is_repeated(const struct plan *plan, const struct entry *entry)
{
	const unsigned int flags = entry->workload->flags;

	return !entry->skip && !(flags & CORRECTNESS) &&
	       !(flags & FOREIGN_PROGRAM && plan->measure->flags & READS_MEMORY);
}

/* Repeats are interleaved, so that a slow period affects every point alike. */
struct steps plan_steps(const struct plan *plan)
{
	struct steps steps = { 0 };

	for (unsigned int rep = 1; rep <= plan->repeat; rep++)
		for_each(entry, &plan->entries)
			if (rep == 1 || is_repeated(plan, entry))
				add_passes(&steps, plan, entry, rep);
	return steps;
}

enum latency step_latency(const struct plan *plan, const struct step *step)
{
	if (step->pass == PASS_TIME && latency_is_free(plan, step->entry))
		return LATENCY_TOO;
	return step->pass == PASS_LATENCY ? LATENCY_ONLY : LATENCY_NONE;
}

unsigned int min_cycles(const struct plan *plan, const struct entry *entry)
{
	return entry->workload->flags & OWN_TASKS ? 1 : plan->measure->min_cycles;
}

double step_window(const struct plan *plan, const struct step *step)
{
	if (!(step->entry->workload->flags & CORRECTNESS) || step->entry->skip)
		return plan->seconds;
	return fmax(RACE_WINDOWS * plan->seconds,
		    step->entry->demand.needs.seconds * fmin(plan->seconds / DEFAULT_SECONDS, 1));
}

/* A kernel may be many times slower than the estimate without having hung. */
double step_timeout(const struct plan *plan, const struct step *step)
{
	const double window = step_window(plan, step), work = usual_work_seconds(plan, step);

	if (plan->timeout)
		return plan->timeout;
	if (step->entry->workload->flags & FOREIGN_PROGRAM)
		return UNBOUNDED_TIMEOUT;
	return fmax(DEFAULT_TIMEOUT, step->entry->skip ? 0 : 2 * window + 40 * (work - window));
}

const char *plan_folder(const struct plan *plan)
{
	return *plan->folder ? plan->folder : temp_folder();
}

struct venue plan_venue(const struct plan *plan, const struct topology *topology)
{
	return (struct venue){ topology, plan_folder(plan), NULL, plan->allowed };
}
