// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waits for kernel locks, by caller, from lock:contention_begin and lock:contention_end.
 * The sleeps among them are counted apart, since a kernel before 5.19 shows only those.
 */
#include <linux/mount.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "setup/setup.h"

#define MAX_EVENTS (4 * MIB)

/* include/trace/events/lock.h */
enum { SPIN = 1, READ = 2, WRITE = 4, RT = 8, PERCPU = 16, MUTEX = 32 };

struct event {
	uint64_t lock, time;
	const char *caller; /* NULL ends a wait */
	uint32_t tid, flags;
};

struct waits {
	double count, total_ns, longest_ns;
};

static struct {
	LIST(struct event) events;
	long begin_id, lock_offset, flags_offset;
	uint64_t dropped;
	bool traced;
} trace;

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
	const char *key = format("%s;\toffset:", name), *found = strstr(layout, key);

	return found ? strtol(found + strlen(key), NULL, 10) : -1;
}

static bool is_locking_code(const char *function)
{
	static const char *const parts[] = {
		"perf_trace_", "trace_contention", "__traceiter_", "rwsem_",	  "mutex_",
		"_raw_",       "queued_",	   "osq_",	   "down_read",	  "down_write",
		"__down",      "rt_spin",	   "rwbase_",	   "_text_start", NULL,
	};

	return contains_any(function, parts) || same(function, "down");
}

const char *lock_caller(const uint64_t *stack, size_t depth)
{
	const char *caller = "unknown";

	for (size_t i = 0; i < depth && is_locking_code(caller = symbol_at(stack[i])); i++)
		;
	return caller;
}

static void note_event(const struct sample *sample)
{
	struct event event = { .time = sample->time, .tid = sample->tid };
	uint16_t id;

	if (sample->raw_len <= sizeof(uint32_t)) { /* only padding: it is no tracepoint */
		lock_sleeps_note(sample);
		return;
	}
	if (trace.events.n == MAX_EVENTS ||
	    sample->raw_len < trace.flags_offset + sizeof(event.flags)) {
		trace.dropped++;
		return;
	}
	memcpy(&id, sample->raw, sizeof(id));
	memcpy(&event.lock, sample->raw + trace.lock_offset, sizeof(void *));
	memcpy(&event.flags, sample->raw + trace.flags_offset, sizeof(event.flags));
	if (id == trace.begin_id)
		event.caller = lock_caller(sample->stack, sample->depth);
	*push(&trace.events) = event;
}

const char *locks_begin(const struct topology *topology, bool exact)
{
	const char *begin = event_format("contention_begin"), *end = event_format("contention_end");

	memset(&trace, 0, sizeof(trace));
	lock_sleeps_begin();
	if (begin && end) {
		trace.begin_id = number_after(begin, "ID:");
		trace.lock_offset = field_offset(begin, "lock_addr");
		trace.flags_offset = field_offset(begin, " flags");
		trace.traced = trace.lock_offset >= 0 && trace.flags_offset > trace.lock_offset;
	}

	struct perf_event_attr attrs[] = {
		{ .type = PERF_TYPE_SOFTWARE,
		  .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
		  .sample_period = 1 },
		{ .type = PERF_TYPE_TRACEPOINT, .config = trace.begin_id, .sample_period = 1 },
		{ .type = PERF_TYPE_TRACEPOINT,
		  .config = number_after(end, "ID:"),
		  .sample_period = 1 },
	};

	return sampler_open(attrs, trace.traced ? ARRAY_SIZE(attrs) : 1, topology, note_event);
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

	if (x->tid != y->tid)
		return x->tid < y->tid ? -1 : 1;
	if (x->lock != y->lock)
		return x->lock < y->lock ? -1 : 1;
	return (x->time > y->time) - (x->time < y->time);
}

void locks_end(struct trial_result *result)
{
	const uint64_t lost = sampler_close() + trace.dropped;
	const struct event *begin = NULL;
	LIST(struct waits) waits = { 0 };
	struct map callers = { 0 };
	char name[256];

	lock_sleeps_end(result);
	add_metric(&result->metrics, "switch_samples_lost", lost, "count");
	if (!trace.traced)
		return;
	sort_list(&trace.events, by_task_lock_and_time);
	for_each(event, &trace.events) {
		if (begin && (begin->tid != event->tid || begin->lock != event->lock))
			begin = NULL;
		/* A mutex begins twice, spinning and then asleep: the first counts. */
		if (event->caller &&
		    !(begin && begin->flags & MUTEX && begin->flags != event->flags))
			begin = event;
		if (event->caller || !begin)
			continue;
		snprintf(name, sizeof(name), "%s in %s", lock_kind(begin->flags), begin->caller);

		const size_t index = map_intern(&callers, name);
		struct waits *sum = item_for(&waits, index);

		sum->count++;
		sum->total_ns += event->time - begin->time;
		sum->longest_ns = MAX(sum->longest_ns, event->time - begin->time);
		begin = NULL;
	}
	add_metric(&result->metrics, "lock_events_lost", lost, "count");
	for (size_t i = 0; i < waits.n; i++) {
		const char *caller = callers.keys.at[i];

		add_metric(&result->metrics, format("lock_waits.%s", caller),
			   waits.at[i].count / result->ops, "1/op");
		add_metric(&result->metrics, format("lock_time.%s", caller),
			   waits.at[i].total_ns / result->ops, "ns/op");
		add_metric(&result->metrics, format("lock_longest.%s", caller),
			   waits.at[i].longest_ns, "ns");
	}
}
