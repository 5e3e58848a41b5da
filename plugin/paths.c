// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows each vCPU's call path, from the addresses that it executes.  That needs no frame
 * pointers and no unwinder.
 *
 * - Reaching a function's first instruction is a call.  So is a tail call, which leaves no frame
 *   on the real stack.  A path is thus the same whichever the compiler chose.
 * - Reaching the middle of another function is a return, to the nearest caller of that name.
 * - A thunk stands for one return or indirect call, and is on no path.
 * - An exception puts the path aside until it ends.  A switch of tasks does the same.
 */
#include "plugin/plugin.h"

#define MAX_DEPTH 100
#define MAX_NESTED 4 /* a system call, a fault, an interrupt, and one in its softirq */
#define SLEEPER_BITS 17

struct task {
	struct position now, interrupted[MAX_NESTED];
	unsigned int nested;
};

static struct vcpu {
	struct task task;
	uint32_t function; /* that its path ends in */
	bool has_returned; /* by the last instruction */
	bool is_switching; /* it has not yet loaded anything of the next task's */
} OWN_LINES vcpus[MAX_SHARING_CPUS];

/* A task that is switched out, under an address to which it has saved its registers. */
static struct sleeper {
	uint64_t address;
	unsigned int era;
	struct task task;
} sleepers[1 << SLEEPER_BITS];

static unsigned int era; /* sleepers of an earlier one are forgotten */
static const atomic_bool *is_following;

#define key_of(path) (paths.tallies.at[path].key)

/* A path that is too deep, or that the table has no room for, begins anew. */
static uint32_t path_from(uint32_t caller, uint32_t function)
{
	static uint8_t depths[MAX_TALLIES];

	if (depths[caller] == MAX_DEPTH || paths.tallies.last >= MAX_TALLIES - MAX_FUNCTIONS)
		caller = NO_CALLER;

	const uint32_t path =
		tally_for(&paths, (union tally_key){ .caller = caller, .function = function });

	if (depths[path] != depths[caller] + 1 && path != NO_CALLER)
		depths[path] = depths[caller] + 1;
	return path;
}

static void go_to(struct vcpu *vcpu, uint32_t path)
{
	vcpu->task.now.path = path;
	vcpu->function = path == NO_CALLER ? MAX_FUNCTIONS : key_of(path).function;
	vcpu->has_returned = false;
}

static void go_to_user_space(struct vcpu *vcpu)
{
	vcpu->task = (struct task){ 0 };
	go_to(vcpu, path_from(NO_CALLER, 0));
}

static uint32_t caller_named(uint32_t path, uint32_t function)
{
	do
		path = key_of(path).caller;
	while (path != NO_CALLER && key_of(path).function != function);
	return path;
}

/* A task that slept before we began returns to callers that we never saw.  Each begins a path. */
uint32_t path_in(unsigned int index, uint32_t function)
{
	const struct vcpu *vcpu = &vcpus[index];
	const uint32_t path = vcpu->task.now.path;

	if ((function == vcpu->function && !vcpu->has_returned) || is_thunk(function))
		return path;
	if (!function)
		return path_from(NO_CALLER, 0);

	const uint32_t caller = caller_named(path, function);

	if (caller != NO_CALLER)
		return caller;
	if (function == vcpu->function) /* it had called itself */
		return path;
	return path_from(vcpu->has_returned ? NO_CALLER : path, function);
}

struct position *arrive_in(unsigned int index, uint32_t function)
{
	struct vcpu *vcpu = &vcpus[index];

	if (function == vcpu->function && !vcpu->has_returned)
		return &vcpu->task.now;
	if (!function)
		go_to_user_space(vcpu);
	else if (!is_thunk(function))
		go_to(vcpu, path_in(index, function));
	return &vcpu->task.now;
}

static bool is_in_entry_code(const struct vcpu *vcpu)
{
	return vcpu->function < MAX_FUNCTIONS &&
	       watch->path_roles[vcpu->function] & TAKES_EXCEPTIONS;
}

/* With KPTI, arm64 reaches its entry code through a trampoline.  That is not its caller. */
static bool comes_from_user_space(const struct vcpu *vcpu)
{
	const uint32_t caller = key_of(vcpu->task.now.path).caller;

	return !vcpu->function || (caller != NO_CALLER && !key_of(caller).function);
}

static void enter_function(unsigned int index, void *data)
{
	struct vcpu *vcpu = &vcpus[index];
	struct task *task = &vcpu->task;
	const uint32_t function = (uintptr_t)data;
	const unsigned int role = watch->path_roles[function];

	if (!*is_following || function == vcpu->function)
		return;

	uint32_t caller = task->now.path;

	if (role & TAKES_EXCEPTIONS && !is_in_entry_code(vcpu)) {
		task->interrupted[task->nested++ % MAX_NESTED] = task->now;
		/* A fault cuts its block short, so we have not yet seen where a return went. */
		if (vcpu->has_returned)
			caller = key_of(caller).caller;
	}
	if (role & BEGINS_PATH || comes_from_user_space(vcpu))
		caller = NO_CALLER;
	vcpu->is_switching = role & SWITCHES_TASKS;
	go_to(vcpu, path_from(caller, function));
	if (counting)
		paths.tallies.at[task->now.path].counts[COUNT_CALLS]++;
}

static void note_return(unsigned int index, void *unused)
{
	vcpus[index].has_returned = vcpus[index].function;
}

static void resume(unsigned int index, void *unused)
{
	struct vcpu *vcpu = &vcpus[index];
	struct task *task = &vcpu->task;

	if (!*is_following)
		return;
	if (!task->nested) {
		go_to_user_space(vcpu);
		return;
	}
	task->now = task->interrupted[--task->nested % MAX_NESTED];
	go_to(vcpu, task->now.path);
}

/* The switch stores one task's registers.  It then loads the next task's from where they lie. */
static void switch_tasks(unsigned int index, uint32_t access, uint64_t address, void *unused)
{
	struct sleeper *sleeper = &sleepers[address / 8 * GOLDEN_RATIO >> (64 - SLEEPER_BITS)];
	struct vcpu *vcpu = &vcpus[index];

	if (!*is_following || !vcpu->is_switching)
		return;
	if (qemu_plugin_mem_is_store(access)) {
		*sleeper = (struct sleeper){ address, era, vcpu->task };
		return;
	}
	vcpu->is_switching = false;
	vcpu->task = sleeper->address == address && sleeper->era == era ? sleeper->task :
									  (struct task){ 0 };
	go_to(vcpu, vcpu->task.now.path);
}

void instrument_entries(const struct block *block, const atomic_bool *while_true)
{
	is_following = while_true;
	for (const struct insn *insn = block->insns; insn < block->insns + block->n; insn++) {
		const unsigned int role = watch->path_roles[insn->function];

		if (!insn->function || is_thunk(insn->function))
			continue;
		if (insn->is_entry || (role & IS_TABLE && insn == block->insns))
			run_before(insn, enter_function, insn->function);
		if (role & SWITCHES_TASKS && insn->kind == INSN_PLAIN)
			run_after_access(insn, switch_tasks, 0);
	}
}

/* Such an instruction ends its block. */
void instrument_exits(const struct block *block)
{
	const struct insn *last = &block->insns[block->n - 1];

	if (last->function && last->kind == INSN_RETURN)
		run_before(last, note_return, 0);
	if (last->function && last->kind == INSN_RESUME)
		run_before(last, resume, 0);
}

/* A window opens in user space. */
void forget_paths(void)
{
	era++;
	go_to_user_space(&vcpus[0]);
}
