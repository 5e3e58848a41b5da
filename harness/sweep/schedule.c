// SPDX-License-Identifier: GPL-2.0-only
/* The order of a plan's trials, and how long each should take. */
#include <math.h>

#include "harness/sweep/sweep.h"

#define DEFAULT_TIMEOUT 30
#define UNBOUNDED_TIMEOUT 3600 /* for a program that we know nothing about */
#define RACE_WINDOWS 8

/* A rough machine: 196 threads were seen to take 1.5 s over 128 MiB each. */
#define BYTES_PER_SECOND_ALONE 1.3e9
#define BYTES_PER_SECOND_IN_ALL 17e9
#define HUGE_BYTES_PER_SECOND 5e9
#define SECONDS_PER_PROCESS 0.0004
#define SECONDS_PER_MAPPING 10e-6
#define SECONDS_PER_TRIAL 0.02

const char *const pass_names[] = { "time", "latency", "profile", "locks" };

/* A count would show even the cost of recording a time that is taken anyway. */
static bool latency_is_free(const struct plan *plan, const struct entry *entry)
{
	return entry->explain && entry->workload->flags & TIMES_OPS && !plan->exact;
}

static enum pass last_pass(const struct plan *plan, const struct entry *entry, unsigned int rep)
{
	if (entry->skip || !entry->explain)
		return PASS_TIME;
	/* Samples are taken once, except by a check, whose verdict rests on them. */
	if (plan->unsampled || (rep > 1 && !plan->check))
		return PASS_LATENCY;
	return plan->exact ? PASS_PROFILE : PASS_LOCKS;
}

/* Repeats are interleaved, so that a slow spell falls on every point alike. */
struct steps plan_steps(const struct plan *plan)
{
	struct steps steps = { 0 };

	for (unsigned int rep = 1; rep <= plan->repeat; rep++) {
		for_each(entry, &plan->entries) {
			const enum pass last = last_pass(plan, entry, rep);

			if (rep > 1 && (entry->skip || entry->workload->flags & CORRECTNESS))
				continue;
			/* A check that asks for causes needs only its lock waits. */
			for (enum pass pass = plan->check ? last : PASS_TIME; pass <= last; pass++)
				if (pass != PASS_LATENCY || !latency_is_free(plan, entry))
					*push(&steps) = (struct step){ entry, rep, pass };
		}
	}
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
		    bind_entry(step->entry).seconds * fmin(plan->seconds / USUAL_SECONDS, 1));
}

/* Of the bound point. */
static double cycle_seconds(const struct workload *workload, const struct needs *needs)
{
	if (workload->flags & OWN_TASKS)
		return point.tasks * SECONDS_PER_PROCESS;
	return fmax(needs->each / BYTES_PER_SECOND_ALONE,
		    (double)needs->each * point.tasks / BYTES_PER_SECOND_IN_ALL) +
	       needs->mappings * SECONDS_PER_MAPPING;
}

static double work_seconds(const struct plan *plan, const struct step *step)
{
	const struct workload *workload = step->entry->workload;
	const struct needs needs = bind_entry(step->entry);
	const double cycle = cycle_seconds(workload, &needs);
	const bool one_cycle = plan->exact || workload->flags & OWN_TASKS;
	/* A cycle fills a file and one warms up; each time the workers stop takes up to one more.
	 */
	const double untimed = (needs.disk ? 1 : 0) + (point.tasks > 1 ? 3 : 1);

	return pool_bytes(&needs) / HUGE_BYTES_PER_SECOND +
	       fmax(step_window(plan, step), cycle * (one_cycle ? 1 : MIN_CYCLES)) +
	       cycle * (one_cycle ? 0.5 : untimed);
}

double step_seconds(const struct plan *plan, const struct step *step)
{
	return step->entry->skip ?
		       0 :
		       SECONDS_PER_TRIAL + step_window(plan, step) / 4 + work_seconds(plan, step);
}

/* A kernel may be many times slower than the estimate without having hung. */
double step_timeout(const struct plan *plan, const struct step *step)
{
	if (plan->timeout)
		return plan->timeout;
	if (step->entry->workload->flags & FOREIGN_PROGRAM)
		return UNBOUNDED_TIMEOUT;
	return fmax(DEFAULT_TIMEOUT, step->entry->skip ? 0 :
							 2 * step_window(plan, step) +
								 40 * (work_seconds(plan, step) -
								       step_window(plan, step)));
}

const char *plan_folder(const struct plan *plan)
{
	return *plan->folder ? plan->folder : temp_folder();
}

void print_plan(const struct plan *plan, const struct topology *topology)
{
	const struct steps steps = plan_steps(plan);
	double *seconds = xalloc(plan->entries.n * sizeof(*seconds)), total = 0;
	size_t *trials = xalloc(plan->entries.n * sizeof(*trials));
	size_t nr_points = 0, nr_trials = 0, peak = 0, peak_pool = 0;

	for_each(step, &steps) {
		void *mark = memory_mark();

		seconds[step->entry - plan->entries.at] += step_seconds(plan, step);
		trials[step->entry - plan->entries.at]++;
		memory_release(mark);
	}
	printf("%6s %8s %9s  %s\n", "trials", "seconds", "memory", "point");
	for (size_t i = 0; i < plan->entries.n; i++) {
		const struct entry *entry = &plan->entries.at[i];
		const struct needs needs = entry->skip ? (struct needs){ 0 } : bind_entry(entry);
		const char *skip = entry->skip || !topology ?
					   entry->skip :
					   find_obstacle(entry->workload, topology,
							 plan_folder(plan));

		if (skip) {
			printf("%25s  %s: %s\n", "skipped", describe_entry(entry), printable(skip));
			continue;
		}
		printf("%6zu %8.1f %9s  %s%s\n", trials[i], seconds[i],
		       format_bytes(memory_bytes(&needs)), describe_entry(entry),
		       entry->explain ? " (and causes)" : "");
		nr_points++;
		nr_trials += trials[i];
		total += seconds[i];
		peak = MAX(peak, memory_bytes(&needs));
		peak_pool = MAX(peak_pool, pool_bytes(&needs));
	}
	printf("\n%zu points, %zu trials\nEstimated duration: %.0f s (%.1f min)\nPeak memory: %s; peak hugetlb pool: %s\n",
	       nr_points, nr_trials, ceil(total), total / 60, format_bytes(peak),
	       format_bytes(peak_pool));
}
