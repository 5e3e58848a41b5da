// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which lock a kernel stack waits for, and in which function.  /proc/PID/stack and
 * wchan would not do: they leave out the scheduler's functions, and with them the
 * difference between a mutex and an rwsem.
 */
#include "harness/probe/probe.h"

static bool is_locking_code(const char *function)
{
	return same(function, "down") ||
	       contains_any(function, "perf_trace_", "trace_contention", "__traceiter_", "rwsem_",
			    "mutex_", "_raw_", "queued_", "osq_", "down_read", "down_write",
			    "__down", "rt_spin", "rwbase_", "_text_start");
}

const char *lock_caller(const uint64_t *stack, size_t depth)
{
	const char *caller = "unknown";

	for (size_t i = 0; i < depth && is_locking_code(caller = symbol_at(stack[i])); i++)
		;
	return caller;
}

/* Not cond_resched() or a preemption, which lock functions also pass through. */
static bool is_going_to_sleep(const char *function)
{
	return starts_with(function, "schedule") || same(function, "__schedule") ||
	       strstr(function, "perf_") || ends_with(function, "_text_start");
}

char *lock_slept_on(const uint64_t *stack, size_t depth)
{
	for (; depth && is_going_to_sleep(symbol_at(*stack)); depth--)
		stack++;

	const char *function = depth ? symbol_at(*stack) : "";
	const char *kind = strstr(function, "rwsem_down_read")	? "rwsem read" :
			   strstr(function, "rwsem_down_write") ? "rwsem write" :
			   strstr(function, "__mutex_lock")	? "mutex" :
								  NULL;

	return kind ? format("%s in %s", kind, lock_caller(stack, depth)) : NULL;
}
