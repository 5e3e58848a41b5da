// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of what a point costs the machine at its fullest, under --footprint.
 *
 * A workload says when that is, with at_fullest().  One that does not, such as a user's program, is
 * sampled, and the highest sample counts.
 */
#include <sched.h>

#include "harness/probe/probe.h"

#define KHUGEPAGED THP_FOLDER "/khugepaged/"
#define POLLS_SHARE 0.25 /* of the CPU, while the memory does not grow */
/* A sample cannot wait for deferred frees or shrink the slab caches, and is this far off. */
#define SAMPLE_NOISE (128 * KIB)

struct footprint {
	struct metrics before, fullest; /* fullest: none, until the workload says when */
	double held_ops;
	double highest, second_highest; /* of the samples */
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
	/* A sample must be taken on time, and on one CPU nothing else runs meanwhile. */
	sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){ 1 });
	stop_khugepaged();
	wait_for_idle(facts, INFINITY);
	open_memory_files();
	after_boot = memory_growth((struct metrics){ 0 }, reclaimed_memory());
	take_metric(&after_boot, "file"); /* the initramfs, which is ours */
	if (!exists("/proc/slabinfo"))
		add_fact(facts, "slab_caches", "not listed");
	return NULL;
}

static void read_before(void *state, struct trial *trial)
{
	struct footprint *f = state;

	if (!trial->round)
		f->before = settled_memory();
}

static void read_fullest(void *state, struct trial *trial)
{
	struct footprint *f = state;

	if (trial->round)
		return;

	const struct metrics now = settled_memory();

	if (sum_of(now) > sum_of(f->fullest)) {
		f->fullest = now;
		f->held_ops = trial->held_ops;
	}
}

static void sample(void *state, struct trial *trial)
{
	struct footprint *f = state;

	trial->poll_ns = NS_PER_SECOND;
	if (trial->round || f->fullest.n)
		return;

	const uint64_t start = now_ns();
	const double used = used_bytes();

	trial->poll_ns = (uint64_t)((now_ns() - start) / POLLS_SHARE);
	f->second_highest = fmax(f->second_highest, fmin(used, f->highest));
	if (used > f->highest) {
		f->highest = used;
		read_memory(&highest_sample);
	}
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
		add_with_parts(metrics, "footprint", memory_growth(f->before, f->fullest), "bytes");
		add_metric(metrics, HELD_OPERATIONS, f->held_ops ?: NAN, "count");
	} else {
		const struct metrics parts = memory_growth(f->before, memory_parts(&highest_sample));
		/* The peak may lie between two samples, unless another sample comes near. */
		const double error = SAMPLE_NOISE + f->highest - f->second_highest;

		add_with_parts(metrics, "footprint", parts, "bytes");
		add_metric(metrics, "noise_floor", 100 * error / fmax(sum_of(parts), error), "%");
	}
}

static const struct probe footprint = {
	.applies = reads_memory,
	.begin_run = begin_run,
	.state_size = sizeof(struct footprint),
	.on = { [SET_UP_BEGINS] = read_before,
		[WARM_UP_POLL] = sample,
		[AT_FULLEST] = read_fullest,
		[WINDOW_POLL] = sample,
		[TRIAL_ENDED] = add_footprint },
};
REGISTER(probes, 31, footprint);
