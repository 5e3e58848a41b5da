// SPDX-License-Identifier: GPL-2.0-only
/* Finds out for which function, and under which lock function, each kernel access is made. */
#include "plugin/plugin.h"

/* x86 sends an IPI by a store to this register.  A guest with so few CPUs gets no x2APIC. */
#define APIC_COMMAND 0x300
#define APIC_BYTES 0x1000

/* What follows from a call path. */
struct context {
	struct site site;
	bool in_housekeeping, in_interrupt;
	atomic_bool is_known;
};

static struct context contexts[MAX_TALLIES];

static struct vcpu {
	struct position *position;
	const struct context *context;
	uint64_t line_begun; /* by a string instruction */
} OWN_LINES vcpus[MAX_SHARING_CPUS];

/* Two vCPUs may work out one context at once.  They then write the same values. */
static const struct context *context_of(uint32_t path)
{
	struct context *own = &contexts[path];

	if (own->is_known || path == NO_CALLER)
		return own;

	const union tally_key key = paths.tallies.at[path].key;
	const enum role role = watch->roles[key.function];
	const struct context *caller = context_of(role == ROLE_INTERRUPT ? NO_CALLER : key.caller);

	if (role == ROLE_LOCK || caller->site.lock)
		own->site = (struct site){ caller->site.function,
					   caller->site.lock ?: key.function };
	else
		own->site = (struct site){ key.function, 0 };
	own->in_housekeeping = caller->in_housekeeping || role == ROLE_HOUSEKEEPING;
	own->in_interrupt = caller->in_interrupt || role == ROLE_INTERRUPT;
	own->is_known = true;
	return own;
}

static void enter_block(unsigned int index, void *function)
{
	struct vcpu *vcpu = &vcpus[index];

	keep_pace(index);
	vcpu->position = arrive_in(index, (uintptr_t)function);
	vcpu->context = context_of(vcpu->position->path);
	if (!vcpu->context->site.lock)
		vcpu->position->took_lock = false;
}

static void count(const struct vcpu *vcpu, void *place, enum count_kind kind)
{
	static atomic_bool locked;

	lock(&locked);
	add_count(vcpu->position->path, (union place){ .data = place }, kind, 1);
	unlock(&locked);
}

/* The guest counts the IPIs that arrive.  Only we can tell which ones are not the operation's. */
static void note_ipi(unsigned int index, void *place)
{
	const struct vcpu *vcpu = &vcpus[index];

	if (counting && !vcpu->context->in_housekeeping && !vcpu->context->in_interrupt)
		count(vcpu, place, COUNT_IPIS);
	else if (window_open)
		watch->ipis_left_out++;
}

static bool sends_ipi(uint32_t info, uint64_t address)
{
	return address % APIC_BYTES == APIC_COMMAND && qemu_plugin_mem_is_store(info) &&
	       qemu_plugin_hwaddr_is_io(qemu_plugin_get_hwaddr(info, address));
}

/* Only a lock function's first atomic store counts.  After that it only waits or wakes. */
static void take_access(unsigned int index, uint32_t info, uint64_t address, void *place,
			bool is_atomic)
{
	const struct vcpu *vcpu = &vcpus[index];
	const struct context *context = vcpu->context;
	bool *took_lock = &vcpu->position->took_lock;

	if (address < KERNEL_HALF || context->in_housekeeping ||
	    (context->site.lock && (*took_lock || !is_atomic)))
		return;

	const struct access access = { .address = address,
				       .instruction = (uintptr_t)place,
				       .size = 1 << qemu_plugin_mem_size_shift(info),
				       .vcpu = index,
				       .site = context->site,
				       .is_store = qemu_plugin_mem_is_store(info),
				       .is_atomic = is_atomic,
				       .is_counted = counting && !context->in_interrupt };

	*took_lock = context->site.lock && access.is_store;
	if (note_access(&access))
		count(vcpu, place, COUNT_SHARED_WRITES);
	if (*took_lock && !context->in_interrupt)
		note_lock(&access);
}

static void plain_access(unsigned int vcpu, uint32_t info, uint64_t address, void *place)
{
	if (sends_ipi(info, address))
		note_ipi(vcpu, place);
	else
		take_access(vcpu, info, address, place, false);
}

static void atomic_access(unsigned int vcpu, uint32_t info, uint64_t address, void *place)
{
	take_access(vcpu, info, address, place, true);
}

/*
 * A string instruction makes no shared write, but it shows which lines are initialised.
 * Each line that it writes takes about as long as a block, whatever the width of its stores.
 */
static void string_access(unsigned int index, uint32_t info, uint64_t address, void *unused)
{
	struct vcpu *vcpu = &vcpus[index];
	const uint64_t line = address / LINE_BYTES * LINE_BYTES;

	if ((address - line >= sizeof(uint64_t) &&
	     address - line < LINE_BYTES - sizeof(uint64_t)) ||
	    !qemu_plugin_mem_is_store(info))
		return;
	if (address - line < sizeof(uint64_t)) {
		vcpu->line_begun = line;
	} else if (vcpu->line_begun == line) {
		vcpu->line_begun = 0;
		note_overwritten(address, index);
		keep_pace(index);
	}
}

static void instrument(const struct block *block)
{
	const uint32_t function = block->insns->function;
	const enum role role = watch->roles[function];

	/* QEMU runs a string instruction as a block again and again. */
	if (!function || block->insns->kind != INSN_STRING || block->n > 1)
		run_before(block->insns, enter_block, function);
	for (const struct insn *insn = block->insns; function && insn < block->insns + block->n;
	     insn++) {
		if (insn->kind == INSN_HALT)
			run_before(insn, note_halt, 0);
		else if (insn->kind == INSN_IPI)
			run_before(insn, note_ipi, place_of(insn, 1));
		else if (insn->kind == INSN_STRING)
			run_after_access(insn, string_access, 0);
		else if (insn->kind <= INSN_ATOMIC && role <= ROLE_LOCK)
			run_after_access(insn,
					 insn->kind == INSN_PLAIN ? plain_access : atomic_access,
					 place_of(insn, 1));
	}
}

static void start(void)
{
	clear_transfers();
	zero_counts();
	watch->blocks = watch->ipis_left_out = 0;
}

static void take_mark(enum mark which)
{
	if (which == MARK_STOP)
		hand_over_counts();
}

/* The lines are followed during the warm-up too. */
static const atomic_bool always = true;

const struct mode sharing_mode = { instrument, start, take_mark, &always };
