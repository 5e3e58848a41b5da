// SPDX-License-Identifier: GPL-2.0-only
/* The fresh process of a trial: it sets the workload up, starts the workers and waits. */
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/arena.h"

struct arena *arena;
static const struct workload *workload;

/* The first to end the trial gives the reason. */
void end_trial(enum trial_status status, const char *reason)
{
	if (atomic_exchange(&arena->ending, 1))
		return;
	arena->status = status;
	snprintf(arena->reason, sizeof(arena->reason), "%s", reason);
	arena->ended = 1;
	futex_wake(&arena->ended);
	futex_wake(&arena->start.arrived);
}

#define DEFINE_ENDING(name, status)                           \
	void name(const char *fmt, ...)                       \
	{                                                     \
		char reason[sizeof(arena->reason)];           \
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

static void *worker_thread(void *slot)
{
	run_worker(workload, slot);
	return NULL;
}

static void run_threads(void)
{
	pthread_t *threads = xalloc(arena->workers * sizeof(*threads));

	for (unsigned int i = 0; i < arena->workers; i++) {
		errno = pthread_create(&threads[i], NULL, worker_thread, &arena->slots[i]);
		if (errno)
			fail("cannot start thread %u: %s", i, strerror(errno));
	}
	for (unsigned int i = 0; i < arena->workers; i++)
		pthread_join(threads[i], NULL);
}

static void run_processes(void)
{
	const pid_t leader = getpid();

	for (unsigned int i = 0; i < arena->workers; i++) {
		if (SYS(fork()))
			continue;
		signal(SIGTERM, SIG_DFL);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != leader)
			_exit(1);
		if (!conditions().bystander_processes)
			start_bystanders(i);
		run_worker(workload, &arena->slots[i]);
		_exit(0);
	}
	for (unsigned int i = 0; i < arena->workers; i++)
		reap(-1, NULL);
}

/* SIGTERM comes when the harness dies, however it does. */
static void kill_group(int signal)
{
	kill(0, SIGKILL);
}

static void map_arena(void)
{
	struct stat info;

	if (fstat(ARENA_FD, &info) || (size_t)info.st_size < sizeof(*arena) ||
	    getpgrp() != getpid())
		die(EXIT_USAGE, "__trial is for faultline's own use");
	arena = mmap(NULL, info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, ARENA_FD, 0);
	if (arena == MAP_FAILED)
		die(EXIT_UNMEASURED, "cannot map the trial's memory: %s", strerror(errno));
	close(ARENA_FD);
}

void trial_main(void)
{
	map_arena();
	signal(SIGTERM, kill_group);
	prctl(PR_SET_NAME, "faultline-trial");
	gate_wait(&arena->start, 1); /* the harness may put us in a cgroup first */

	workload = find_workload(arena->workload);
	bind_point(workload, &arena->point, arena->params);
	if (point.pages == PAGES_BASE)
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	remember_allowed_cpus();
	note_large_folios();
	take_place(0);
	if (workload->setup)
		workload->setup();
	release_cpu();
	if (conditions().bystander_processes || point.mode == MODE_THREAD)
		start_bystanders(0);
	if (point.mode == MODE_THREAD)
		run_threads();
	else
		run_processes();
	if (workload->finish)
		workload->finish();
	end_trial(TRIAL_OK, "");
	_exit(0);
}
