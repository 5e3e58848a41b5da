// SPDX-License-Identifier: GPL-2.0-only
/* The fresh process of a trial: it sets the workload up, starts the workers and waits. */
#include <pthread.h>

#include "lib/internal.h"
#include "lib/layout.h"

static const struct workload *workload;

static void *worker_thread(void *slot)
{
	run_worker(workload, slot);
	return NULL;
}

static void run_threads(void)
{
	pthread_t *threads = xalloc(shm->workers * sizeof(*threads));

	for (unsigned int i = 0; i < shm->workers; i++) {
		errno = pthread_create(&threads[i], NULL, worker_thread, &shm->slots[i]);
		if (errno)
			fail("cannot start thread %u: %m", i);
	}
	for (unsigned int i = 0; i < shm->workers; i++)
		pthread_join(threads[i], NULL);
}

static void run_processes(void)
{
	const pid_t leader = getpid();
	pid_t worker = 0;

	for (unsigned int i = 0; i < shm->workers; i++) {
		worker = SYS(fork());
		if (worker)
			continue;
		signal(SIGTERM, SIG_DFL);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		if (getppid() != leader)
			_exit(1);
		if (!common_params().bystander_processes)
			start_bystanders(i);
		run_worker(workload, &shm->slots[i]);
		_exit(0);
	}
	for (unsigned int i = 0; i < shm->workers; i++)
		reap(shm->workers > 1 ? -1 : worker, NULL);
}

/* SIGTERM comes when the harness dies, however it does. */
static void kill_all(int signal)
{
	/* NOLINTBEGIN(bugprone-signal-handler): neither takes a lock or uses the heap */
	while (kill_children((struct pids){ 0 }))
		usleep(1000);
	/* NOLINTEND(bugprone-signal-handler) */
	kill(0, SIGKILL);
}

static void note_pause(int signal)
{
	shm->paused = true;
}

static void map_shm(void)
{
	struct stat info;

	if (fstat(SHM_FD, &info) || (size_t)info.st_size < sizeof(*shm) || getpgrp() != getpid())
		reject("__trial is for faultline's own use");
	shm = mmap(NULL, info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, SHM_FD, 0);
	if (shm == MAP_FAILED)
		die("cannot map the trial's memory: %m");
	close(SHM_FD);
	fcntl(OUTPUT_FD, F_SETFD, FD_CLOEXEC);
}

static void vary_layout(void)
{
	if (!(workload->flags & FOREIGN_PROGRAM)) {
		map_idle(shm->layout);
	} else if (shm->layout) {
		setenv(LAYOUT_VARIABLE, format("%u", shm->layout), 1);
		setenv("LD_PRELOAD",
		       join(string_list(getenv("LD_PRELOAD") ?: "", LAYOUT_LIBRARY), ":"), 1);
	}
}

void trial_main(void)
{
	map_shm();
	signal(SIGTERM, kill_all);
	signal(SIGCONT, note_pause);
	prctl(PR_SET_NAME, "faultline-trial");
	workload = find_workload(shm->workload);
	bind_point(workload, &shm->point, shm->params);
	/* These read files in /sys, whose inodes must not count as the workload's memory. */
	page_table_span();
	save_folio_counts();
	gate_wait(&shm->start, 1); /* the harness may put us in a cgroup first */

	/* A program may start a daemon, which leaves our process group. */
	prctl(PR_SET_CHILD_SUBREAPER, workload->flags & FOREIGN_PROGRAM && shm->workers == 1);
	if (point.pages == PAGES_BASE)
		prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	if (workload->flags & FOREIGN_PROGRAM && common_params().files >= FILES_DISK)
		setenv("TMPDIR", shm->folder, 1);
	save_allowed_cpus();
	bind_task(0);
	vary_layout();
	if (workload->setup)
		workload->setup();
	unpin_task();
	if (common_params().bystander_processes || point.mode == MODE_THREAD)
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
