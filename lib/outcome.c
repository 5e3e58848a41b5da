// SPDX-License-Identifier: GPL-2.0-only
/* What a workload tells the supervisor: how its trial ended, and metrics of its own. */
#include "lib/internal.h"

struct shm *shm;

/*
 * The first task to end the trial gives the reason.  The others wait until it is stored.  If
 * one of them exited, the leader would exit too, and that would kill the first.
 */
void end_trial(enum trial_status status, const char *reason)
{
	if (atomic_exchange(&shm->ending, 1)) {
		while (!shm->ended)
			futex_wait(&shm->ended, 0, NS_PER_SECOND);
		return;
	}
	shm->status = status;
	snprintf(shm->reason, sizeof(shm->reason), "%s", reason);
	shm->ended = 1;
	futex_wake(&shm->ended);
	futex_wake(&shm->start.arrived);
}

#define DEFINE_ENDING(name, status)                           \
	void name(const char *fmt, ...)                       \
	{                                                     \
		char reason[sizeof(shm->reason)];             \
		va_list args;                                 \
                                                              \
		va_start(args, fmt);                          \
		vsnprintf(reason, sizeof(reason), fmt, args); \
		va_end(args);                                 \
		end_trial(status, reason);                    \
		_exit(1);                                     \
	}

DEFINE_ENDING(fail, TRIAL_FAILED)
DEFINE_ENDING(skip, TRIAL_SKIPPED)
DEFINE_ENDING(kernel_bug, TRIAL_KERNEL_BUG)

void reap(pid_t child, struct rusage *usage)
{
	int status;
	const pid_t pid = SYS(wait4(child, &status, 0, usage));

	if (WIFSIGNALED(status))
		fail("task %d was killed by signal %d (%s)", pid, WTERMSIG(status),
		     strsignal(WTERMSIG(status)));
	if (WEXITSTATUS(status))
		fail("task %d exited with status %d", pid, WEXITSTATUS(status));
}

static void name_extra(struct extra *extra, const char *name, const char *unit)
{
	snprintf(extra->name, sizeof(extra->name), "%s", name);
	snprintf(extra->unit, sizeof(extra->unit), "%s", unit);
}

static unsigned int find_extra(const char *name)
{
	unsigned int i = 0;

	while (i < MAX_EXTRAS && !same(shm->extras[i].name, name))
		i++;
	return i;
}

static unsigned int extra_index(const char *name, const char *unit, bool per_op)
{
	if (find_extra(name) < shm->nr_extras)
		return find_extra(name);
	while (atomic_exchange(&shm->extras_lock, 1))
		usleep(10);
	if (find_extra(name) == MAX_EXTRAS) {
		if (shm->nr_extras == MAX_EXTRAS || strlen(name) >= sizeof(shm->extras->name))
			fail("no room for metric %s: %d fit, with names under 32 bytes", name,
			     MAX_EXTRAS);
		name_extra(&shm->extras[shm->nr_extras], name, unit);
		shm->extras[shm->nr_extras].per_op = per_op;
		shm->nr_extras++;
	}
	shm->extras_lock = 0;
	return find_extra(name);
}

void account(const struct worker *w, const char *metric, double amount, const char *unit)
{
	const unsigned int index = extra_index(metric, unit, true);

	if (!w->warming)
		shm->slots[w->id].amounts[index] += amount;
}

void gauge(const char *metric, double value, const char *unit)
{
	shm->extras[extra_index(metric, unit, false)].value = value;
}

void own_figure(double value, const char *unit)
{
	const char *timed = ends_with(unit, "/s") ? "rate" : "time";

	name_extra(&shm->figure, is_size(unit) ? "memory" : timed, unit);
	shm->figure.value = value;
}

int kept_output(void)
{
	return OUTPUT_FD;
}

double pick_figure(const char *output, const char *pattern, const char *unit)
{
	double figure;
	const char *problem = read_figure(output, pattern, unit, &figure);

	if (problem)
		fail("%s (the pattern: %.100s)", problem, pattern);
	return figure;
}
