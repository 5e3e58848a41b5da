// SPDX-License-Identifier: GPL-2.0-only
/* How long trials should take, from their windows and the time of a cycle. */
#include "harness/run/run.h"

/* On a large host, 196 threads took 1.5 s to fault 128 MiB each. */
#define BYTES_PER_SECOND_ALONE 1.4e9
#define BYTES_PER_SECOND_IN_ALL 17e9
#define THP_GAIN 6
#define FORKS_PER_SECOND 4000
#define HUGE_BYTES_PER_SECOND 10e9
#define POOL_BYTES_PER_SECOND 1.5e9
#define SECONDS_PER_MAPPING 20e-6 /* made, read and unmapped in each cycle */
#define SECONDS_PER_KEPT_MAPPING 1e-6
#define SECONDS_PER_TRIAL 0.008
#define SECONDS_PER_PROBE_PASS 0.05
#define SHORTEST_WARM_UP 0.015
#define SECONDS_PER_RUN 0.2
#define SECONDS_TO_PLUG_DISK 1
#define GUEST_NODE_BYTES (512.0 * MIB)

#define SAMPLE_BYTES (8 * MIB)
#define SAMPLES 5

static const struct machine_speed usual_speed = { BYTES_PER_SECOND_ALONE, BYTES_PER_SECOND_ALONE,
						  THP_GAIN *BYTES_PER_SECOND_ALONE,
						  FORKS_PER_SECOND, 1 };

/* The best of a few, since the first may wait for a hypervisor's own faults. */
static double bytes_per_second(int advice)
{
	double best = 0;

	for (int sample = 0; sample < SAMPLES; sample++) {
		const double start = now_seconds();
		volatile char *memory = mmap(NULL, SAMPLE_BYTES, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		if (memory == MAP_FAILED)
			die("out of memory");
		madvise((void *)memory, SAMPLE_BYTES, advice);
		for (size_t at = 0; at < SAMPLE_BYTES; at += base_page)
			memory[at] = 1;
		munmap((void *)memory, SAMPLE_BYTES);
		best = fmax(best, SAMPLE_BYTES / (now_seconds() - start));
	}
	return best;
}

static double forks_per_second(void)
{
	double best = 0;

	for (int sample = 0; sample < SAMPLES; sample++) {
		const double start = now_seconds();
		const pid_t child = fork();

		if (!child)
			_exit(EXIT_CLEAN);
		if (child < 0)
			return FORKS_PER_SECOND;
		wait_child(child);
		best = fmax(best, 1 / (now_seconds() - start));
	}
	return best;
}

struct machine_speed measure_speed(void)
{
	return (struct machine_speed){ bytes_per_second(MADV_NOHUGEPAGE),
				       bytes_per_second(MADV_NORMAL),
				       bytes_per_second(MADV_HUGEPAGE), forks_per_second(), 1 };
}

/* On the instruction clock a byte takes a nanosecond on any host, and the clock itself is slow. */
struct machine_speed emulated_speed(const struct measure *measure, double slowness)
{
	if (measure->flags & INSTRUCTION_CLOCK)
		return (struct machine_speed){ 0.7e9, 0.8e9, 0.95e9, FORKS_PER_SECOND, slowness };
	return (struct machine_speed){ 0.3e9 / slowness, 0.4e9 / slowness, 1e9 / slowness,
				       500 / slowness, slowness };
}

/* What a second of the measure's clock takes. */
static double clock_seconds(const struct measure *measure, struct machine_speed speed)
{
	return measure->clock_seconds * speed.instrument_slowness ?: 1;
}

static double cycle_seconds(const struct entry *entry, struct machine_speed speed)
{
	const struct point *at = &entry->point;
	const struct needs *needs = &entry->demand.needs;
	const double bytes = at->size ? MIN(needs->each, at->size) : needs->each;
	const double crowding = fmax(at->tasks * BYTES_PER_SECOND_ALONE / BYTES_PER_SECOND_IN_ALL,
				     1);
	const double per_mapping = entry->workload->reset ? SECONDS_PER_MAPPING :
							    SECONDS_PER_KEPT_MAPPING;
	double rate = at->pages == PAGES_DEFAULT ? speed.chosen : speed.thp;

	if (entry->workload->flags & OWN_TASKS)
		return at->tasks / speed.forks;
	if (at->pages == PAGES_BASE || needs->disk)
		rate = speed.base;
	return crowding * bytes / rate +
	       needs->mappings * per_mapping * BYTES_PER_SECOND_ALONE / speed.base;
}

static double work_seconds(const struct plan *plan, const struct step *step,
			   struct machine_speed speed)
{
	const struct entry *entry = step->entry;
	const double cycle = cycle_seconds(entry, speed), window = step_window(plan, step);
	const bool one_cycle = min_cycles(plan, entry) == 1;
	/* A window ends with a cycle: on average, half a one late. */
	const double timed = fmax(window + cycle / 2, cycle * min_cycles(plan, entry));
	const double warm_up = one_cycle || cycle < window * plan->measure->warm_up ?
				       SHORTEST_WARM_UP + (one_cycle ? 0 : 2 * cycle) :
				       cycle;

	/* A file takes about half a cycle to fill. */
	return entry->demand.pool_bytes / HUGE_BYTES_PER_SECOND + warm_up + timed +
	       (entry->demand.needs.disk ? cycle / 2 : 0);
}

double usual_work_seconds(const struct plan *plan, const struct step *step)
{
	return work_seconds(plan, step, usual_speed);
}

/* From a snapshot each trial has to make its own files, and fill its own node or pool. */
static double set_up_seconds(const struct plan *plan, const struct step *step,
			     struct machine_speed speed)
{
	const struct demand *d = &step->entry->demand;
	const bool fills_node = d->needs.memory_pressure || d->needs.compaction;

	if (!(plan->measure->flags & FROM_SNAPSHOT))
		return step->pass == PASS_TIME ? d->pool_bytes / POOL_BYTES_PER_SECOND : 0;
	return clock_seconds(plan->measure, speed) *
		       (fills_node ? GUEST_NODE_BYTES : d->memory_bytes) / speed.base +
	       (d->needs.disk || d->needs.swap ? SECONDS_TO_PLUG_DISK * speed.instrument_slowness :
						 0);
}

double step_seconds(const struct plan *plan, const struct step *step)
{
	const struct machine_speed speed = plan->speed.base ? plan->speed : usual_speed;
	const double slowness = FORKS_PER_SECOND / speed.forks;

	if (step->entry->skip)
		return 0;
	return slowness * (SECONDS_PER_TRIAL + (step->probe ? SECONDS_PER_PROBE_PASS : 0)) +
	       set_up_seconds(plan, step, speed) +
	       plan->measure->trial_seconds * speed.instrument_slowness +
	       control_seconds(plan, step) +
	       clock_seconds(plan->measure, speed) * work_seconds(plan, step, speed);
}

double seconds_from(const struct plan *plan, size_t step)
{
	const struct steps steps = plan_steps(plan);
	double seconds = 0;

	while (step < steps.n)
		seconds += step_seconds(plan, &steps.at[step++]);
	return seconds;
}

struct estimate estimate_plan(const struct plan *plan, const struct topology *topology)
{
	struct estimate estimate = { xalloc(plan->entries.n * sizeof(*estimate.of)),
				     .seconds = SECONDS_PER_RUN };
	const struct venue venue = plan_venue(plan, topology);

	for_each(entry, &plan->entries) {
		const char *skip = entry->skip;

		if (!skip && topology)
			skip = check_demand(&entry->demand, &venue);
		estimate.of[entry - plan->entries.at].skip = skip;
		estimate.points += !skip;
	}
	for_each_in(step, plan_steps(plan)) {
		struct entry_estimate *of = &estimate.of[step->entry - plan->entries.at];

		if (of->skip)
			continue;
		of->seconds += step_seconds(plan, step);
		of->trials++;
		estimate.seconds += step_seconds(plan, step);
		estimate.trials++;
	}
	return estimate;
}
