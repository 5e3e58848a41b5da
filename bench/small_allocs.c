// SPDX-License-Identifier: GPL-2.0-only
/*
 * Many small, private, read-only mappings of /dev/zero, read through and kept.
 * All go into one file's rmap tree under one lock, and count references on one
 * struct file.  MAP_ANONYMOUS does neither, and is the control.
 *
 * From "mm: vma: skip anonymous vma when inserting vma to file rmap tree",
 * linux-mm, March 2025.  The size is shared out among the tasks, so the untimed
 * teardown, which that lock serialises, does not grow with the machine.
 */
#include "lib/workload.h"
#include "bench/sweeps.h"

PARAM_CHOICE(backing, "/dev/zero, or MAP_ANONYMOUS as the control", ZERO, ANON);
PARAM_CHOICE(descriptor, "of /dev/zero: one for all, or one per task", SHARED, OWN);
PARAM_NUMBER(length, 10, 1, 1 << 20, "pages in each mapping");

static int shared_zero;
static __thread int zero;
static __thread char **mappings;

static size_t mappings_per_task(void)
{
	return point.size / (length * base_page) / point.tasks;
}

static void setup(void)
{
	shared_zero = SYS(open("/dev/zero", O_RDONLY));
}

static void prepare(struct worker *w)
{
	zero = descriptor == SHARED ? shared_zero : SYS(open("/dev/zero", O_RDONLY));
	mappings = map_shared_state(mappings_per_task() * sizeof(*mappings));
}

static void cycle(struct worker *w)
{
	const size_t bytes = length * base_page, count = mappings_per_task();
	const int flags = MAP_PRIVATE | (backing == ANON ? MAP_ANONYMOUS : 0);

	for (size_t i = 0; i < count; i++) {
		mappings[i] = map_file(backing == ANON ? -1 : zero, bytes, PROT_READ, flags);
		for (size_t word = 0; word < bytes / sizeof(long); word++)
			if (((volatile long *)mappings[i])[word])
				kernel_bug("a fresh mapping is not zero");
		op_done(w);
	}
}

static void reset(struct worker *w)
{
	for (size_t i = mappings_per_task(); i--;)
		SYS(munmap(mappings[i], length * base_page));
}

static void declare_needs(struct needs *needs)
{
	needs->mappings = mappings_per_task() * (point.mode == MODE_THREAD ? point.tasks : 1);
	needs->overhead = point.size / 64;
	if (!mappings_per_task())
		needs->unfit = "--size leaves a task without a mapping; raise it";
}

WORKLOAD({
	.summary = "small private mappings of /dev/zero are made, read and kept",
	.op = "mapping",
	.size = "the mappings of all workers together",
	.version = 1,
	.defaults = "size=512M backing=zero,anon",
	.stress = STRESS_SMALL_ALLOCS,
	.full = "tasks=1,max size=64M",
	.sharing = "size=16M",
	.needs = declare_needs,
	.setup = setup,
	.prepare = prepare,
	.cycle = cycle,
	.reset = reset,
})
