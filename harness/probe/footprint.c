// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of what a point costs the machine at its fullest, under --footprint.
 *
 * A workload says when that is, with at_fullest().  One that does not, such as a user's program, is
 * sampled, and the highest sample counts.
 */
#include <sched.h>
#include <sys/sysinfo.h>

#include "harness/probe/probe.h"

#define KHUGEPAGED THP_FOLDER "/khugepaged/"
#define MAX_RETAKES 3
#define FIRST_POLL_NS 50000
#define POLLS_PER_RUN 200
#define MAX_POLL_IN_READINGS 4 /* so the samples take a fifth of the CPU in a long run */
/* A sample cannot wait for deferred frees or shrink the slab caches, and is this far off. */
#define SAMPLE_NOISE (32 * KIB)

struct footprint {
	struct metrics before, fullest; /* fullest: none, until the workload says when */
	double held_ops;
	unsigned short tasks; /* of the machine, before this round */
	bool is_sampled, is_done;

	double highest, second_highest;	  /* of the samples */
	double being_freed;		  /* at the highest */
	double last_used, most_anonymous; /* the latter since the used memory last fell */
	uint64_t sampled_ns;
};

static struct metrics after_boot;
static struct memory_reading highest_sample;

/* When khugepaged comes round is luck, and it would fill the gaps of a sparse mapping. */
static void stop_khugepaged(void)
{
	write_all(open(KHUGEPAGED "pages_to_scan", O_WRONLY | O_CLOEXEC), "1", 1);
	write_all(open(KHUGEPAGED "scan_sleep_millisecs", O_WRONLY | O_CLOEXEC), "3600000", 7);
}

static const char *begin_run(const struct trial *trial, struct facts *facts)
{
	if (!exists("/proc/sys/vm/drop_caches"))
		return "a cache would pass for a leak, as this kernel cannot drop them; build it with CONFIG_PROC_SYSCTL";
	/* A sample must be taken on time, and on one CPU nothing else runs meanwhile. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 1 });
	stop_khugepaged();
	wait_for_idle(facts, INFINITY);
	open_memory_files();
	after_boot = memory_growth((struct metrics){ 0 }, reclaimed_memory());
	take_metric(&after_boot, "file"); /* the initramfs, which is ours */
	add_fact(facts, "slab_counting", exists("/proc/slabinfo") ? "by object" : SLAB_BY_PAGE);
	return NULL;
}

static unsigned short count_tasks(void)
{
	struct sysinfo machine;

	sysinfo(&machine);
	return machine.procs;
}

/* It has no warm-up, and its first run may leave files that a second would find. */
static bool is_program(const struct trial *trial)
{
	return trial->entry->workload->flags & FOREIGN_PROGRAM;
}

static void begin(void *state, struct trial *trial)
{
	struct footprint *f = state;

	f->tasks = count_tasks();
	f->is_sampled = is_program(trial);
	f->is_done = trial->entry->workload->flags & IDLE_KERNEL;
}

static void read_before(void *state, struct trial *trial)
{
	struct footprint *f = state;

	if (f->is_done)
		return;
	f->before = settled_memory();
	f->fullest = (struct metrics){ 0 };
	f->highest = f->second_highest = f->most_anonymous = 0;
	f->sampled_ns = 0;
}

static void read_fullest(void *state, struct trial *trial)
{
	struct footprint *f = state;

	if (f->is_done)
		return;

	const struct metrics now = settled_memory();

	if (sum_of(now) > sum_of(f->fullest)) {
		f->fullest = now;
		f->held_ops = trial->held_ops;
	}
}

/* Samples come quickly at first, since a program may be short. */
static void sample(void *state, struct trial *trial)
{
	struct footprint *f = state;

	trial->poll_ns = NS_PER_SECOND;
	if (f->is_done || !f->is_sampled)
		return;

	const uint64_t start = now_ns();
	const struct memory_level now = memory_level();

	f->most_anonymous = fmax(now.used < f->last_used ? 0 : f->most_anonymous, now.anonymous);
	f->last_used = now.used;
	f->second_highest = fmax(f->second_highest, fmin(now.used, f->highest));
	if (now.used > f->highest) {
		f->highest = now.used;
		f->being_freed = f->most_anonymous - now.anonymous;
		read_memory(&highest_sample);
	}
	trial->poll_ns = MIN(FIRST_POLL_NS + f->sampled_ns / POLLS_PER_RUN,
			     (now_ns() - start) * MAX_POLL_IN_READINGS);
	f->sampled_ns += trial->poll_ns;
}

/* One cycle is sampled, as later ones would add what the earlier have left to RCU. */
static void sample_program(void *state, struct trial *trial)
{
	if (is_program(trial))
		sample(state, trial);
	else
		trial->poll_ns = NS_PER_SECOND;
}

/* Whether a workqueue starts another thread is luck, so such a round is measured again. */
static void after_round(void *state, struct trial *trial)
{
	struct footprint *f = state;

	if (f->is_sampled || f->fullest.n)
		f->is_done |= f->tasks == count_tasks() || trial->round == MAX_RETAKES ||
			      is_program(trial);
	else
		f->is_sampled = true;
	f->tasks = count_tasks();
	trial->again |= !f->is_done;
}

static struct metrics slab_caches_among(struct metrics parts)
{
	struct metrics caches = { 0 };

	for_each(part, &parts)
		if (starts_with(part->name, SLAB_PART))
			*push(&caches) = *part;
	return caches;
}

static void add_footprint(void *state, struct trial *trial)
{
	const struct footprint *f = state;
	struct metrics *metrics = &trial->metrics;

	if (trial->status != TRIAL_OK)
		return;
	if (trial->entry->workload->flags & IDLE_KERNEL) {
		add_with_parts(metrics, "footprint", after_boot, "bytes");
	} else if (f->fullest.n) {
		const struct metrics parts = memory_growth(f->before, f->fullest);

		add_with_parts(metrics, "footprint", parts, "bytes");
		add_with_parts(metrics, "slab_objects", slab_caches_among(parts), "bytes");
		add_metric(metrics, HELD_OPERATIONS, f->held_ops ?: NAN, "count");
	} else {
		const struct metrics parts = memory_growth(f->before,
							   memory_parts(&highest_sample));
		/* The peak may lie between two samples, unless another sample comes near. */
		const double error = SAMPLE_NOISE + f->highest - f->second_highest;

		/* munmap() stops counting pages as anonymous well before it frees them. */
		move_memory(parts, "other", "anonymous", f->being_freed);
		add_with_parts(metrics, "footprint", parts, "bytes");
		add_metric(metrics, "noise_floor", 100 * error / fmax(sum_of(parts), error), "%");
	}
}

static const struct probe footprint = {
	.applies = reads_memory,
	.begin_run = begin_run,
	.state_size = sizeof(struct footprint),
	.on = { [TRIAL_BEGINS] = begin,
		[SET_UP_BEGINS] = read_before,
		[WARM_UP_POLL] = sample,
		[AT_FULLEST] = read_fullest,
		[WINDOW_POLL] = sample_program,
		[ROUND_ENDED] = after_round,
		[TRIAL_ENDED] = add_footprint },
};
REGISTER(probes, 31, footprint);
