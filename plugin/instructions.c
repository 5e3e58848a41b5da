// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts instructions by function, on one vCPU.
 *
 * An instruction that faults is run again, but QEMU's own count has it only once.  To agree
 * with that, an instruction is counted when the next one is reached.  Only a block's last
 * one has to be counted before it runs.  The callbacks add `counting`, 0 or 1, to save a
 * branch.
 */
#include "plugin/plugin.h"

static uint64_t counts[MAX_FUNCTIONS][NR_COUNT_KINDS];
static uint32_t last_function; /* the one in which the last block ended */

static void count_one(unsigned int vcpu, void *count)
{
	*(uint64_t *)count += counting;
}

static void count_last(unsigned int vcpu, void *count)
{
	*(uint64_t *)count += counting;
	last_function = ((uint64_t *)count - *counts) / NR_COUNT_KINDS;
}

static void count_last_two(unsigned int vcpu, void *count)
{
	count_one(vcpu, count);
	count_last(vcpu, count);
}

/* Who calls whom shows where a function's work can have gone, if it was inlined. */
static void count_call(unsigned int vcpu, void *function)
{
	const uint32_t callee = (uintptr_t)function;
	const uint64_t hash = ((uint64_t)last_function << 32 | callee) * GOLDEN_RATIO >> 40;

	for (unsigned int i = 0; counting && last_function != callee && i < MAX_PROBES; i++) {
		struct call *call = &watch->calls[(hash + i) % MAX_CALLS];

		if (call->count && (call->caller != last_function || call->callee != callee))
			continue;
		*call = (struct call){ last_function, callee, call->count + 1 };
		return;
	}
}

/* Under -icount each iteration of a string instruction is a block of its own. */
static uintptr_t count_of(const struct insn *insn)
{
	const enum count_kind kind = insn->kind == INSN_STRING ? COUNT_ITERATIONS : COUNT_ORDINARY;

	return (uintptr_t)&counts[insn->function][kind];
}

static void instrument(const struct block *block)
{
	const struct insn *last = &block->insns[block->n - 1];
	/* If the last two share a counter, one callback counts both. */
	const bool ends_alike = block->n > 1 && count_of(last - 1) == count_of(last);
	const struct insn *ending = ends_alike ? last - 1 : last;

	if (block->insns->address == watch->starts[block->insns->function])
		run_before(block->insns, count_call, block->insns->function);
	for (const struct insn *insn = block->insns; insn < ending; insn++)
		run_before(insn + 1, count_one, count_of(insn));
	run_before(last, ends_alike ? count_last_two : count_last, count_of(last));
	instrument_device_stores(block);
}

static void start(void)
{
	memset(counts, 0, watch->nr_functions * sizeof(*counts));
	memset(watch->calls, 0, sizeof(watch->calls));
}

static void keep(void)
{
	memcpy(watch->instructions, counts, watch->nr_functions * sizeof(*counts));
}

const struct mode instructions_mode = { instrument, start, keep };
