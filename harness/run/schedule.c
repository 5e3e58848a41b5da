// SPDX-License-Identifier: GPL-2.0-only
/* The order of a plan's trials, and how long each should take. */
#include "harness/run/run.h"

#define DEFAULT_TIMEOUT 30
#define UNBOUNDED_TIMEOUT 3600 /* for a program that we know nothing about */
#define RACE_WINDOWS 8

/* For estimates.  On a large host, 196 threads took 1.5 s to fault 128 MiB each. */
#define BYTES_PER_SECOND_ALONE 1.3e9
#define BYTES_PER_SECOND_IN_ALL 17e9
#define HUGE_BYTES_PER_SECOND 5e9
#define SECONDS_PER_PROCESS 0.0004
#define SECONDS_PER_MAPPING 10e-6
#define SECONDS_PER_TRIAL 0.02

const char *pass_name(const struct step *step)
{
	return step->probe ? step->probe->own_pass : step->pass == PASS_TIME ? "time" : "latency";
}

/* Not under --exact, where adding to the histogram would itself be counted. */
static bool latency_is_free(const struct plan *plan, const struct entry *entry)
{
	return entry->explain && entry->workload->flags & TIMES_OPS && !plan->exact;
}

static void add_passes(struct steps *steps, const struct plan *plan, const struct entry *entry,
		       unsigned int rep)
{
	const bool explain = entry->explain && !entry->skip;

	/* A check with `explain` runs only the probes' passes. */
	if (!explain || !plan->check)
		*push(steps) = (struct step){ entry, rep, PASS_TIME, NULL };
	if (explain && !plan->check && !latency_is_free(plan, entry))
		*push(steps) = (struct step){ entry, rep, PASS_LATENCY, NULL };
	if (!explain || plan->unsampled || (rep > 1 && !plan->check))
		return;
	for_each(probe, &probes)
		if ((*probe)->own_pass && probe_applies(*probe, plan, PASS_PROBE))
			*push(steps) = (struct step){ entry, rep, PASS_PROBE, *probe };
}

/* Repeats are interleaved, so that a slow period affects every point alike. */
struct steps plan_steps(const struct plan *plan)
{
	struct steps steps = { 0 };

	for (unsigned int rep = 1; rep <= plan->repeat; rep++)
		for_each(entry, &plan->entries)
			if (rep == 1 || !(entry->skip || entry->workload->flags & CORRECTNESS))
				add_passes(&steps, plan, entry, rep);
	return steps;
}

enum latency step_latency(const struct plan *plan, const struct step *step)
{
	if (step->pass == PASS_TIME && latency_is_free(plan, step->entry))
		return LATENCY_TOO;
	return step->pass == PASS_LATENCY ? LATENCY_ONLY : LATENCY_NONE;
}

double step_window(const struct plan *plan, const struct step *step)
{
	if (!(step->entry->workload->flags & CORRECTNESS) || step->entry->skip)
		return plan->seconds;
	return fmax(RACE_WINDOWS * plan->seconds,
		    step->entry->demand.needs.seconds * fmin(plan->seconds / DEFAULT_SECONDS, 1));
}

static double cycle_seconds(const struct entry *entry)
{
	const struct needs *needs = &entry->demand.needs;

	if (entry->workload->flags & OWN_TASKS)
		return entry->point.tasks * SECONDS_PER_PROCESS;
	return fmax(needs->each / BYTES_PER_SECOND_ALONE,
		    (double)needs->each * entry->point.tasks / BYTES_PER_SECOND_IN_ALL) +
	       needs->mappings * SECONDS_PER_MAPPING;
}

static double work_seconds(const struct plan *plan, const struct step *step)
{
	const struct entry *entry = step->entry;
	const double cycle = cycle_seconds(entry);
	const bool one_cycle = plan->exact || entry->workload->flags & OWN_TASKS;
	/* Cycles: one fills a file, one warms up, and several workers wait twice for the last. */
	const double untimed = (entry->demand.needs.disk ? 1 : 0) +
			       (entry->point.tasks > 1 ? 3 : 1);

	return entry->demand.pool_bytes / HUGE_BYTES_PER_SECOND +
	       fmax(step_window(plan, step), cycle * (one_cycle ? 1 : MIN_CYCLES)) +
	       cycle * (one_cycle ? 0.5 : untimed);
}

double step_seconds(const struct plan *plan, const struct step *step)
{
	if (step->entry->skip)
		return 0;
	return SECONDS_PER_TRIAL + step_window(plan, step) / 4 + work_seconds(plan, step);
}

/* A kernel may be many times slower than the estimate without having hung. */
double step_timeout(const struct plan *plan, const struct step *step)
{
	const double window = step_window(plan, step), work = work_seconds(plan, step);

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
