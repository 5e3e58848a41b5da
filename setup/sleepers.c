// SPDX-License-Identifier: GPL-2.0-only
/* Where a trial's tasks sleep in the kernel, by sampling /proc.  It needs no tracepoint. */
#include "setup/setup.h"

#define TASKS_PER_POLL 8

static struct {
	struct strings tasks; /* their folders */
	size_t next;
	struct map places;
	LIST(double) hits;
	double samples;
	bool has_stacks;
} sleepers;

const char *sleepers_begin(void)
{
	memset(&sleepers, 0, sizeof(sleepers));
	sleepers.has_stacks = read_file("/proc/self/stack");
	return sleepers.has_stacks || exists("/proc/self/wchan") ?
		       NULL :
		       "no /proc/PID/stack or wchan; they need CONFIG_STACKTRACE and CONFIG_KALLSYMS";
}

/* The leader's first thread only waits for the rest. */
void sleepers_find(pid_t leader)
{
	const struct strings names = list_folder("/proc");
	long pid;

	for_each(name, &names) {
		if (!parse_count(*name, &pid) || getpgid((pid_t)pid) != leader)
			continue;

		const struct strings threads = list_folder(format("/proc/%ld/task", pid));

		for_each(thread, &threads)
			if (strtol(*thread, NULL, 10) != leader)
				strings_add(&sleepers.tasks,
					    format("/proc/%ld/task/%s", pid, *thread));
	}
}

/* Named as the tracepoints' waits are.  The kernel hides a mutex's own functions here. */
const char *sleeping_place(const char *stack)
{
	const struct strings frames = split(stack, "\n");
	const char *lock = "";

	for_each(frame, &frames) {
		const char *start = strchr(*frame, ' ') ? strchr(*frame, ' ') + 1 : *frame;
		const char *function = copy_text(start, strcspn(start, ".+"));

		if (same(function, "0")) /* it is running again */
			break;
		if (!is_locking_code(function))
			return format("%s%s%s", lock, *lock ? " in " : "", function);
		if (strstr(function, "down_read") || strstr(function, "down_write"))
			lock = strstr(function, "down_read") ? "rwsem read" : "rwsem write";
	}
	return *lock ? lock : NULL;
}

/* Locks and disks are waited for uninterruptibly; a workload's own pauses are not. */
static bool is_blocked(const char *stat)
{
	return stat && strrchr(stat, ')') && starts_with(strrchr(stat, ')'), ") D");
}

static void sample(const char *task)
{
	const char *path = format("%s/stat", task), *stat = read_file(path);
	const char *stack = is_blocked(stat) ?
				    read_file(format("%s/%s", task,
						     sleepers.has_stacks ? "stack" : "wchan")) :
				    NULL;
	/* The stack of a task that has woken meanwhile is stale. */
	const char *place = stack && is_blocked(read_file(path)) ? sleeping_place(stack) : NULL;

	sleepers.samples += stat != NULL;
	if (place) {
		const size_t index = map_intern(&sleepers.places, place);

		*item_for(&sleepers.hits, index) += 1;
	}
}

void sleepers_poll(void)
{
	for (size_t i = 0; i < MIN(sleepers.tasks.n, TASKS_PER_POLL); i++)
		sample(sleepers.tasks.at[sleepers.next++ % sleepers.tasks.n]);
}

void sleepers_end(struct trial_result *result)
{
	if (sleepers.samples)
		add_metric(&result->metrics, "sleep_samples", sleepers.samples, "count");
	for (size_t i = 0; i < sleepers.hits.n; i++)
		add_metric(&result->metrics, format("asleep.%s", sleepers.places.keys.at[i]),
			   100 * sleepers.hits.at[i] / sleepers.samples, "%");
}
