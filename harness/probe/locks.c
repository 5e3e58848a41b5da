// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probe of kernel locks, by caller.  Waits come from lock:contention_begin and _end.
 * Sleeps come from the stack at each context switch, which also works before Linux 5.19.
 * /proc/PID/stack and wchan omit the functions that tell a mutex from an rwsem.
 */
#include <linux/mount.h>

#include "harness/probe/probe.h"

#define MAX_EVENTS (4 * MIB)

/* include/trace/events/lock.h */
enum { SPIN = 1, READ = 2, WRITE = 4, RT = 8, PERCPU = 16, MUTEX = 32 };

struct event {
	uint64_t lock, time;
	const char *caller; /* NULL ends a wait */
	uint32_t tid, flags, cpu, stretch;
};

struct waits {
	double count, total_ns, longest_ns;
};

struct locks {
	struct sampler sampler;
	LIST(struct event) events;
	long begin_id, lock_offset, flags_offset;
	bool traced;
	struct map sleep_places;
	LIST(double) sleeps;
	double switches;
};

static bool applies(const struct plan *plan, enum pass pass)
{
	return plan->measure->max_cpus != 1; /* with one CPU there is no contention */
}

/* A wait is named by the first frame outside these.  Adding one would rename stored waits. */
static bool is_locking_code(const char *function)
{
	return same(function, "down") ||
	       contains_any(function, "perf_trace_", "trace_contention", "__traceiter_", "rwsem_",
			    "mutex_", "_raw_", "queued_", "osq_", "down_read", "down_write",
			    "__down", "rt_spin", "rwbase_");
}

static const char *lock_caller(const uint64_t *stack, size_t depth)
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
	       strstr(function, "perf_");
}

/* "KIND in CALLER", or NULL if the stack is not asleep on a lock. */
static char *lock_slept_on(const uint64_t *stack, size_t depth)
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

/* Where tracefs is not mounted, a detached mount reads it and leaves nothing behind. */
static const char *event_format(const char *name)
{
	const char *text = read_file(format("/sys/kernel/tracing/events/lock/%s/format", name));
	const int context = text ? -1 : (int)syscall(SYS_fsopen, "tracefs", FSOPEN_CLOEXEC);

	if (context < 0)
		return text;
	syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0);

	const int root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, 0);

	text = read_file(format("/proc/self/fd/%d/events/lock/%s/format", root, name));
	close(root);
	close(context);
	return text;
}

static long field_offset(const char *layout, const char *name)
{
	return strtol(text_after(layout, format("%s;\toffset:", name)) ?: "-1", NULL, 10);
}

static void note_switch(struct locks *locks, const struct sample *sample)
{
	char *place = lock_slept_on(sample->stack, sample->depth);

	locks->switches += sample->depth > 1;
	if (place)
		*item_for(&locks->sleeps, map_intern(&locks->sleep_places, place)) += 1;
	xfree(place);
}

static void note_event(void *state, const struct sample *sample)
{
	struct locks *locks = state;
	struct event event = { .time = sample->time,
			       .tid = sample->tid,
			       .cpu = sample->cpu,
			       .stretch = sample->stretch };
	uint16_t id;

	if (sample->raw_len <= sizeof(uint32_t)) { /* only padding: it is no tracepoint */
		note_switch(locks, sample);
		return;
	}
	if (locks->events.n == MAX_EVENTS ||
	    sample->raw_len < locks->flags_offset + sizeof(event.flags)) {
		sampler_drop(&locks->sampler, sample);
		return;
	}
	memcpy(&id, sample->raw, sizeof(id));
	memcpy(&event.lock, sample->raw + locks->lock_offset, sizeof(void *));
	memcpy(&event.flags, sample->raw + locks->flags_offset, sizeof(event.flags));
	if (id == locks->begin_id)
		event.caller = lock_caller(sample->stack, sample->depth);
	*push(&locks->events) = event;
}

static void open_locks(void *state, struct trial *trial)
{
	struct locks *locks = state;
	const char *begin = event_format("contention_begin"), *end = event_format("contention_end");

	if (begin && end) {
		locks->begin_id = number_after(begin, "ID:");
		locks->lock_offset = field_offset(begin, "lock_addr");
		locks->flags_offset = field_offset(begin, " flags");
		locks->traced = locks->lock_offset >= 0 && locks->flags_offset > locks->lock_offset;
	}

	struct perf_event_attr attrs[] = { SAMPLED(SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, 1),
					   SAMPLED(TRACEPOINT, locks->begin_id, 1),
					   SAMPLED(TRACEPOINT, number_after(end, "ID:"), 1) };

	locks->sampler.consume = note_event;
	sampler_open(state, attrs, locks->traced ? ARRAY_SIZE(attrs) : 1, trial);
}

static const char *lock_kind(uint32_t flags)
{
	if (flags & (MUTEX | RT))
		return "mutex";
	if (flags & SPIN)
		return flags & (READ | WRITE) ? "rwlock" : "spinlock";
	return flags & READ ? "rwsem read" : flags & WRITE ? "rwsem write" : "semaphore";
}

static int by_task_lock_and_time(const void *a, const void *b)
{
	const struct event *x = a, *y = b;

	return CMP(x->tid, y->tid) ?: CMP(x->lock, y->lock) ?: CMP(x->time, y->time);
}

/* If an end and the next beginning were both lost, two short waits would look like a long one. */
static bool is_one_wait(const struct locks *locks, const struct event *begin,
			const struct event *end)
{
	const bool stays_on_cpu = begin->flags & SPIN && !(begin->flags & MUTEX);

	if (stays_on_cpu)
		return begin->cpu == end->cpu && begin->stretch == end->stretch;
	return !sampler_missed(&locks->sampler, begin->time, end->time);
}

static void add_waits(struct locks *locks, struct metrics *out, double ops)
{
	const struct event *begin = NULL;
	LIST(struct waits) waits = { 0 };
	struct map callers = { 0 };
	char name[256];

	sort_list(&locks->events, by_task_lock_and_time);
	sampler_merge_gaps(&locks->sampler);
	for_each(event, &locks->events) {
		if (begin && (begin->tid != event->tid || begin->lock != event->lock ||
			      !is_one_wait(locks, begin, event)))
			begin = NULL;
		/* A mutex begins for its spin and again for its sleep: keep the first. */
		if (event->caller &&
		    !(begin && begin->flags & MUTEX && begin->flags != event->flags))
			begin = event;
		if (event->caller || !begin)
			continue;
		snprintf(name, sizeof(name), "%s in %s", lock_kind(begin->flags), begin->caller);

		struct waits *sum = item_for(&waits, map_intern(&callers, name));

		sum->count++;
		sum->total_ns += event->time - begin->time;
		sum->longest_ns = MAX(sum->longest_ns, event->time - begin->time);
		begin = NULL;
	}
	add_metric(out, "lock_events_lost", locks->sampler.lost, "count");
	for (size_t i = 0; i < waits.n; i++) {
		const char *caller = callers.keys.at[i];
		const struct waits sum = waits.at[i];

		add_metric(out, format("lock_waits.%s", caller), sum.count / ops, "1/op");
		add_metric(out, format("lock_time.%s", caller), sum.total_ns / ops, "ns/op");
		add_metric(out, format("lock_longest.%s", caller), sum.longest_ns, "ns");
	}
}

static void add_locks(void *state, struct trial *trial)
{
	struct locks *locks = state;

	perf_close(locks->sampler.events);
	/* A kernel without an unwinder gives no stacks, and then nothing is known. */
	add_metric(&trial->metrics, "switch_samples", locks->switches ?: NAN, "count");
	for (size_t i = 0; i < locks->sleeps.n; i++)
		add_metric(&trial->metrics,
			   format("lock_sleeps.%s", locks->sleep_places.keys.at[i]),
			   locks->sleeps.at[i] / trial->ops, "1/op");
	add_metric(&trial->metrics, "switch_samples_lost", locks->sampler.lost, "count");
	if (locks->traced)
		add_waits(locks, &trial->metrics, trial->ops);
}

static const struct probe locks_probe = {
	.own_pass = "locks",
	.applies = applies,
	.state_size = sizeof(struct locks),
	.on = { [TRIAL_BEGINS] = open_locks, SAMPLER_EVENTS, [TRIAL_ENDED] = add_locks },
};
REGISTER(probes, 60, locks_probe);
