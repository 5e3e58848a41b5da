// SPDX-License-Identifier: GPL-2.0-only
/* From the guest's symbols to the plugin's table of functions, each with its role. */
#include "setup/plugin/watcher.h"

#define NO_SYMBOL "[no symbol]"

struct section {
	uint64_t start, end;
};

struct sections {
	struct section scheduler, interrupts, softirqs;
};

static struct section section_named(struct symbols symbols, const char *name)
{
	return (struct section){ address_of(symbols, format("__%s_text_start", name)),
				 address_of(symbols, format("__%s_text_end", name)) };
}

static bool lies_in(const struct symbol *function, struct section section)
{
	return function->address >= section.start && function->address < section.end;
}

/* By the names of the locking API, which have not changed since queued spinlocks. */
static bool is_lock_function(const char *name)
{
	const char *bare = name + strspn(name, "_");

	return same(bare, "down") || same(bare, "up") ||
	       starts_with_any(bare, "raw_spin_", "raw_read_", "raw_write_", "do_raw_", "down_",
			       "downgrade_write", "up_read", "up_write", "mutex_", "rt_mutex_",
			       "rt_spin_", "rwbase_", "osq_", "percpu_down_", "percpu_up_",
			       "atomic_dec_and_lock", "lockref_") ||
	       contains_any(name, "rwsem_", "queued_spin_", "queued_read_", "queued_write_");
}

/*
 * The scheduler, RCU and timers are entered through a linker section, or through an API
 * that has a prefix.  Whatever runs beneath is theirs too, under any name.
 */
static enum role role_of(const struct symbol *function, const struct sections *sections)
{
	const char *bare = function->name + strspn(function->name, "_");

	if (is_lock_function(function->name))
		return ROLE_LOCK;
	/* x86 has the entries of faults and of a system call there too. */
	if (lies_in(function, sections->interrupts) &&
	    !starts_with_any(bare, "asm_exc_", "asm_int80_"))
		return ROLE_INTERRUPT;
	if (lies_in(function, sections->scheduler) || lies_in(function, sections->softirqs) ||
	    starts_with_any(bare, "sched", "task_sched_", "try_to_wake_up", "wake_up", "swake_up",
			    "do_idle", "cpu_stop", "handle_softirqs", "rcu_", "call_rcu",
			    "synchronize_rcu", "hrtimer_", "tick_", "timer_", "mod_timer",
			    "add_timer"))
		return ROLE_HOUSEKEEPING;
	return ROLE_PLAIN;
}

/*
 * The tick ends where the kernel turns to other work before it returns: softirqs, the scheduler
 * and the task's own.  The names are x86's from Linux 5.8 on, x86's before, and arm64's.
 */
static enum counting_role counting_role_of(const struct symbol *function,
					   const struct sections *sections)
{
	const char *bare = function->name + strspn(function->name, "_");

	if (contains_any(bare, "return_thunk", "safe_ret", "indirect_thunk", "indirect_its_thunk",
			 "indirect_call_thunk", "indirect_jump_thunk", "retpoline_"))
		return COUNTS_FOR_CALLER;
	if (starts_with_any(bare, "asm_sysvec_apic_timer_", "apic_timer_interrupt",
			    "arch_timer_handler_"))
		return BEGINS_TICK;
	if (starts_with_any(bare, "irq_exit", "irqentry_exit") ||
	    lies_in(function, sections->softirqs))
		return ENDS_TICK;
	return contains_any(bare, "slab", "freelist", "partial") ? UPDATES_SLABS :
								   COUNTS_FOR_ITSELF;
}

/* The names are x86's from Linux 5.8 on, x86's before, and arm64's. */
static unsigned int path_role_of(const char *name)
{
	if (same(name, "vectors") || same(name, "__bp_harden_el1_vectors"))
		return TAKES_EXCEPTIONS | IS_TABLE;
	if (same(name, "irq_entries_start"))
		return TAKES_EXCEPTIONS | IS_TABLE | BEGINS_PATH;
	if (starts_with_any(name, "asm_sysvec_", "asm_common_interrupt", "asm_spurious_") ||
	    is_listed(" apic_timer_interrupt reschedule_interrupt irq_work_interrupt "
		      "call_function_interrupt call_function_single_interrupt ",
		      name))
		return TAKES_EXCEPTIONS | BEGINS_PATH;
	if (starts_with(name, "asm_exc_") || same(name, "page_fault"))
		return TAKES_EXCEPTIONS;
	if (starts_with(name, "ret_from_fork") ||
	    is_listed(" el0t_64_irq el1h_64_irq el0_irq el1_irq ", name))
		return BEGINS_PATH;
	if (same(name, "handle_softirqs") || same(name, "__do_softirq"))
		return RUNS_SOFTIRQS;
	return same(name, "__switch_to_asm") || same(name, "cpu_switch_to") ? SWITCHES_TASKS : 0;
}

/*
 * foo jumps into the middle of foo.cold and back, which is no call and no return.  So all symbols
 * of one name are one function.  The one without a suffix lies in the section that tells its role.
 */
static void find_owners(struct watch *watch, struct symbols functions)
{
	uint32_t *names_of = xalloc(functions.n * sizeof(*names_of));
	LIST(uint32_t) owners = { 0 };
	struct map names = { 0 };

	for (uint32_t i = 0; i < functions.n; i++) {
		names_of[i] = map_intern(&names, functions.at[i].name);
		if (names_of[i] == owners.n || !*functions.at[i].suffix)
			*item_for(&owners, names_of[i]) = i;
	}
	for (uint32_t i = 0; i < functions.n; i++)
		watch->owners[i] = *item_for(&owners, names_of[i]);
}

static void list_functions(struct watcher *watcher)
{
	struct symbols *functions = &watcher->functions;

	*push(functions) = (struct symbol){ 0, "[user]", "", true };
	*push(functions) = (struct symbol){ KERNEL_HALF, NO_SYMBOL, "", true };
	for_each_in(function, symbols_of_kind(watcher->symbols, true)) {
		if (same(function->name, "_etext") || same(function->name, "_einittext"))
			function->name = NO_SYMBOL;
		if (function->address > KERNEL_HALF)
			*push(functions) = *function;
	}
	if (functions->n > MAX_FUNCTIONS)
		die("the kernel has over %d functions, too many for the QEMU plugin",
		    MAX_FUNCTIONS);
}

/* Without symbols there are two functions: user space, and the kernel. */
bool take_symbols(struct watcher *watcher, char *kallsyms, uint64_t text_start)
{
	const struct symbols all = watcher->symbols = parse_kallsyms(kallsyms);
	const uint64_t first_start = address_of(all, "_stext");
	struct watch *watch = watcher->watch;

	/* Below the kernel's half are the offsets of per-CPU variables. */
	for_each(symbol, &all)
		symbol->address += symbol->address > KERNEL_HALF ? text_start - first_start : 0;
	list_functions(watcher);
	watcher->has_run = xalloc(watcher->functions.n * sizeof(*watcher->has_run));
	watcher->variables = symbols_of_kind(all, false);
	watch->image_start = text_start;
	watch->image_end = address_of(all, "jiffies") ? address_of(all, "_end") : 0;

	const struct sections sections = { section_named(all, "sched"),
					   section_named(all, "irqentry"),
					   section_named(all, "softirqentry") };

	for_each(function, &watcher->functions) {
		watch->starts[watch->nr_functions] = function->address;
		watch->counting_roles[watch->nr_functions] = counting_role_of(function, &sections);
		watch->path_roles[watch->nr_functions] = path_role_of(function->name);
		watch->roles[watch->nr_functions++] = role_of(function, &sections);
	}
	with_temporaries(find_owners(watch, watcher->functions));
	return first_start;
}

const char *variable_at(const struct watcher *watcher, uint64_t address)
{
	const struct symbol *variable = symbol_below(watcher->variables, address);

	return variable && variable->address > KERNEL_HALF && address < watcher->watch->image_end ?
		       variable->name :
		       NULL;
}
