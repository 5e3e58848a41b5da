// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts instructions by call path, on one vCPU, and among them those that cost a hundred others.
 *
 * The total is QEMU's own count, less what this leaves out.  So the few instructions of a block
 * that a fault cuts short are in the total, though in no function.
 *
 * The timer's tick is left out.  It comes with the guest's clock, which a copy by bytes
 * advances eight times as far as a copy by words.
 */
#include "plugin/plugin.h"

#define PAGE_BYTES 4096

static uint64_t left_out;
static uint64_t lap_bytes; /* since an operation began, with an instruction as that many bytes */
static bool in_tick, is_idle;

/* Returns whether those instructions are part of the work. */
static bool are_counted(uint64_t instructions)
{
	if (in_tick && counting && !is_idle)
		left_out += instructions;
	return counting && !in_tick;
}

static void count(union place place, enum count_kind kind, uint64_t amount)
{
	add_count(path_in(0, place.function), place, kind, amount);
}

static void count_instructions(unsigned int vcpu, void *data)
{
	const union place place = { .data = data };

	if (!window_open)
		return;

	const uint32_t path = arrive_in(0, place.function)->path;

	if (!are_counted(place.instructions))
		return;
	add_count(path, place, COUNT_ORDINARY, place.instructions);
	lap_bytes += (uint64_t)place.instructions * BYTES_PER_INSTRUCTION;
}

static void count_locked(unsigned int vcpu, void *place)
{
	if (are_counted(0))
		count((union place){ .data = place }, COUNT_LOCKED, 1);
}

static void count_flush(unsigned int vcpu, void *place)
{
	if (are_counted(0))
		count((union place){ .data = place }, COUNT_FLUSHES, 1);
}

/* An untimed reset is not counted, but it does change what is cached. */
static void count_access(unsigned int vcpu, uint32_t access, uint64_t address, void *place)
{
	if (window_open && !in_tick && must_fetch(address) && counting)
		count((union place){ .data = place }, COUNT_LINES, 1);
}

/* 0 for a load.  A string's accesses are all of one or two kinds, and asking QEMU is slow. */
static unsigned int bytes_stored(uint32_t access)
{
	static uint32_t last_load, last_store, bytes;

	if (access == last_load)
		return 0;
	if (access == last_store)
		return bytes;
	if (!qemu_plugin_mem_is_store(access)) {
		last_load = access;
		return 0;
	}
	last_store = access;
	bytes = 1 << qemu_plugin_mem_size_shift(access);
	return bytes;
}

/*
 * QEMU counts an instruction for each iteration, and each iteration has one store.
 * A real CPU writes a string's lines whole, so it caches them without fetching them.
 */
static void count_string(unsigned int vcpu, uint32_t access, uint64_t address, void *place)
{
	const unsigned int bytes = window_open ? bytes_stored(access) : 0;

	if (!bytes) {
		count_access(vcpu, access, address, place);
		return;
	}
	if (!in_tick)
		must_fetch(address);
	if (!are_counted(1))
		return;
	count((union place){ .data = place }, COUNT_STRING_BYTES, bytes);
	lap_bytes += bytes;
	left_out++;
}

static void set_in_tick(unsigned int vcpu, void *begins)
{
	in_tick = begins;
}

static void instrument_costs(const struct insn *insn)
{
	/* Without cmpxchg16b, SLUB has a bit lock where a server has one operation. */
	const bool is_slab = watch->counting_roles[insn->function] == UPDATES_SLABS;
	const uintptr_t place = place_of(insn, 1);

	if (insn->kind == INSN_ATOMIC || (insn->kind == INSN_ATOMIC_AND && !is_slab))
		run_before(insn, count_locked, place);
	if (insn->kind == INSN_FLUSH)
		run_before(insn, count_flush, place);
	/* These are nearly half of all accesses, and their few lines are always cached. */
	if (insn->kind != INSN_STACK && insn->kind != INSN_RETURN)
		run_after_access(insn, insn->kind == INSN_STRING ? count_string : count_access,
				 place);
}

/*
 * An instruction that lies in two pages goes to the next block.  QEMU 7.2 still lists it in this
 * one, and drops its callbacks.  So it must not count for those before it.
 */
static bool may_be_dropped(const struct insn *insn)
{
	return insn->address % PAGE_BYTES > PAGE_BYTES - MAX_INSN_BYTES;
}

/* One callback counts all that a block has of a function, when the last of it is reached. */
static void instrument(const struct block *block)
{
	const struct insn *first = block->insns, *end = first + block->n;
	const enum counting_role role = watch->counting_roles[first->function];

	if (first->is_entry && (role == BEGINS_TICK || role == ENDS_TICK))
		run_before(first, set_in_tick, role == BEGINS_TICK);
	for (const struct insn *insn = first; insn < end; insn++) {
		if (!is_thunk(insn->function))
			instrument_costs(insn);
		if (insn + 1 < end && insn[1].function == insn->function &&
		    !may_be_dropped(insn + 1))
			continue;
		/* Each further iteration of a string instruction is a block of its own. */
		if (insn->kind != INSN_STRING || block->n > 1)
			run_before(insn, count_instructions, place_of(first, insn + 1 - first));
		first = insn + 1;
	}
	instrument_device_stores(block);
}

/* The guest may have gone back to a snapshot, so nothing is known of its tasks. */
static void start(void)
{
	drop_tallies();
	forget_paths();
	memset(&watch->latencies, 0, sizeof(watch->latencies));
	empty_cache();
	left_out = 0;
	in_tick = is_idle = false;
}

static void take_mark(enum mark which)
{
	if (which == MARK_IDLE)
		is_idle = true;
	if (which == MARK_OP_DONE)
		histogram_add(&watch->latencies, lap_bytes / BYTES_PER_INSTRUCTION);
	if (which == MARK_OP_DONE || which == MARK_LAP)
		lap_bytes = 0;
	if (which == MARK_KEEP) {
		hand_over_counts();
		watch->left_out = left_out;
	}
}

const struct mode instructions_mode = { instrument, start, take_mark, &window_open };
