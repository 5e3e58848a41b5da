// SPDX-License-Identifier: GPL-2.0-only
/* Holds a vCPU before an instruction now and then, as a hypervisor that preempted it would. */
#include "plugin/plugin.h"

/* A race may need one fault to happen during the hold, or a whole hotplug.  So lengths vary. */
#define SHORTEST_NS 100000
#define DOUBLINGS 8

static _Atomic uint64_t free_from_ns[MAX_STALLS];

/*
 * After each hold a place rests for a random time, on average as long as the hold.  So a
 * busy place takes at most half of one vCPU's time, and a rare one holds whenever it is
 * reached.
 */
static void hold(unsigned int vcpu, void *data)
{
	const uintptr_t index = (uintptr_t)data;

	if (!counting || !watch->stalls[index].enabled)
		return;

	const uint64_t now = now_ns(), random = now * GOLDEN_RATIO >> 32;
	const uint64_t ns = (uint64_t)SHORTEST_NS << random % DOUBLINGS;
	const uint64_t rest_ns = (random >> 16) * 2 * ns >> 16;
	uint64_t from = free_from_ns[index];

	if (now < from ||
	    !atomic_compare_exchange_strong(&free_from_ns[index], &from, now + ns + rest_ns))
		return;
	watch->stalls[index].holds++;
	nanosleep(&(struct timespec){ .tv_nsec = (long)ns }, NULL);
}

/* An address may point into the middle of its instruction, as a return address less one does. */
static void instrument(const struct block *block)
{
	for (const struct insn *insn = block->insns; insn < block->insns + block->n; insn++)
		for (uintptr_t i = 0; i < watch->nr_stalls; i++)
			if (watch->stalls[i].address - insn->address < insn->size)
				run_before(insn, hold, i);
}

const struct mode stalls_mode = { .instrument = instrument };
