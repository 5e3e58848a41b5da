// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waits for kernel locks, by caller, from lock:contention_begin and lock:contention_end.
 * The sleepers are sampled beside them, so that a kernel without them can be compared.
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
	const char *obstacle;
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

bool is_locking_code(const char *function)
{
	static const char *const parts[] = {
		"perf_trace_", "trace_contention", "__traceiter_", "rwsem_",	  "mutex_",
		"_raw_",       "queued_",	   "osq_",	   "down_read",	  "down_write",
		"__down",      "rt_spin",	   "rwbase_",	   "_text_start", NULL,
	};

	return contains_any(function, parts) || same(function, "down");
}

static void note_event(const struct sample *sample)
{
	struct event event = { .time = sample->time, .tid = sample->tid };
	uint16_t id;

	if (trace.events.n == MAX_EVENTS ||
	    sample->raw_len < trace.flags_offset + sizeof(event.flags)) {
		trace.dropped++;
		return;
	}
	memcpy(&id, sample->raw, sizeof(id));
	memcpy(&event.lock, sample->raw + trace.lock_offset, sizeof(void *));
	memcpy(&event.flags, sample->raw + trace.flags_offset, sizeof(event.flags));
	if (id == trace.begin_id) {
		event.caller = "unknown";
		for (size_t i = 0; i < sample->depth &&
				   is_locking_code(event.caller = symbol_at(sample->stack[i]));
		     i++)
			;
	}
	*push(&trace.events) = event;
}

static const char *open_tracepoints(const struct topology *topology)
{
	const char *begin = event_format("contention_begin"), *end = event_format("contention_end");

	if (!begin || !end)
		return geteuid() ?
			       "tracepoints are not allowed; run as root" :
			       "no lock:contention_begin tracepoint; it needs Linux 5.19 and CONFIG_EVENT_TRACING";
	trace.begin_id = number_after(begin, "ID:");
	trace.lock_offset = field_offset(begin, "lock_addr");
	trace.flags_offset = field_offset(begin, " flags");
	if (trace.lock_offset < 0 || trace.flags_offset < trace.lock_offset)
		return "lock:contention_begin has a layout that this faultline does not know";

	struct perf_event_attr attrs[] = {
		{ .type = PERF_TYPE_TRACEPOINT, .config = trace.begin_id, .sample_period = 1 },
		{ .type = PERF_TYPE_TRACEPOINT,
		  .config = number_after(end, "ID:"),
		  .sample_period = 1 },
	};

	return sampler_open(attrs, ARRAY_SIZE(attrs), topology, note_event);
}

static void window_opens(pid_t leader)
{
	sleepers_find(leader);
	sampler_enable(leader);
}

static void poll_both(void)
{
	sampler_drain();
	sleepers_poll();
}

const char *locks_begin(struct trial *trial)
{
	const char *no_sleepers = sleepers_begin();

	memset(&trace, 0, sizeof(trace));
	trace.obstacle = open_tracepoints(trial->topology);
	trial->hooks.window_opens = window_opens;
	trial->hooks.poll = poll_both;
	trial->hooks.window_closed = sampler_disable;
	return trace.obstacle && no_sleepers ? format("%s; %s", trace.obstacle, no_sleepers) : NULL;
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

	sleepers_end(result);
	if (trace.obstacle)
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
