// SPDX-License-Identifier: GPL-2.0-only
/* Supervises a trial: starts its process, opens its gates, notifies probes, kills what is left. */
#include <sys/personality.h>

#include "harness/run/run.h"
#include "lib/shm.h"

#define WAKE_NS 100000000ULL
#define POLL_NS 5000000ULL
#define EXIT_SECONDS 10
#define SCAN_AFTER_US 5000
#define MAX_EXTENSIONS 20
#define MAX_WORK_NS 10000000000ULL /* a program that mostly sleeps might never do enough */
#define MIN_WORK_SHARE 0.1	   /* less says too little about how long the rest will take */
#define NO_POLL NR_TRIAL_EVENTS

struct supervisor {
	struct trial *trial;
	const struct supervision *with;
	struct shm *shm;
	size_t size;
	int output; /* of a user's program; or -1 */
	pid_t leader;
	double work_seen;
	struct pause_watch watch;
	struct pids inherited; /* that we had before the trial, such as a shell's >(tee) */
};

/* Sets the trial's outcome, and yields false. */
#define stop(s, outcome, ...)                             \
	({                                                \
		(s)->trial->reason = format(__VA_ARGS__); \
		(s)->trial->status = (outcome);           \
		false;                                    \
	})

static int create_shm(struct supervisor *s)
{
	const struct trial *trial = s->trial;
	const struct entry *entry = trial->entry;
	const struct topology *topology = s->with->topology;
	const struct shm header = {
		.point = entry->point,
		.workers = entry->workers,
		.places = entry->point.tasks + entry->demand.common.bystanders,
		.nodes = topology->nodes.n,
		.interleaved = topology->nr_ordinary,
		.min_cycles = min_cycles(trial->plan, entry),
		.window_ns = (uint64_t)(trial->seconds * 1e9),
		.warm_up_ns = (uint64_t)(trial->seconds * 1e9 * trial->plan->measure->warm_up),
		.min_warm_up_ns = (uint64_t)(trial->plan->measure->min_warm_up * 1e9),
		.layout = trial->layout,
		.latency = trial->latency != LATENCY_NONE,
		.stops_at_fullest = is_awaited(&s->with->probes, AT_FULLEST),
		.late_reset = on_instruction_clock(trial->plan),
		.cpu_each = entry->point.pin != PIN_NONE && entry->point.tasks <= topology->cpus.n,
	};
	const int fd = memory_file("", 0);

	s->size = shm_header_size(&header) +
		  (header.latency ? header.workers * sizeof(struct histogram) : 0);
	if (ftruncate(fd, (off_t)s->size) ||
	    (s->shm = mmap(NULL, s->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
		die("no memory for a trial: %m");

	struct shm *shm = memcpy(s->shm, &header, sizeof(header));

	snprintf(shm->workload, sizeof(shm->workload), "%s", entry->workload->name);
	snprintf(shm->params, sizeof(shm->params), "%s", entry->params);
	snprintf(shm->folder, sizeof(shm->folder), "%s", s->with->folder);
	snprintf(shm->cgroup, sizeof(shm->cgroup), "%s", s->with->cgroup ?: "");
	for (unsigned int i = 0; i < shm->workers; i++)
		shm->slots[i].worker.id = i;
	memcpy(shm_places(shm), place_tasks(topology, &entry->point, shm->places),
	       shm->places * sizeof(struct place));
	memcpy(shm_nodes(shm), nodes_in_order(topology), shm->nodes * sizeof(int));
	return fd;
}

static pid_t spawn_leader(int shm_fd, int output)
{
	struct strings argv = self_command();
	const pid_t harness = getpid();

	strings_add(&argv, "__trial");
	strings_add(&argv, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	const pid_t pid = fork();

	if (pid >= 0)
		setpgid(pid, pid); /* in both, since either may run first */
	if (pid)
		return pid;
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
	/* If memory does run out, the trial should be what the kernel kills. */
	write_all(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "1000", 4);
	output = fcntl(output, F_DUPFD_CLOEXEC, OUTPUT_FD + 1); /* out of the way of both */
	dup2(shm_fd, SHM_FD);
	fcntl(SHM_FD, F_SETFD, 0);
	dup2(output, OUTPUT_FD);
	if (getppid() == harness)
		execv(argv.at[0], (char *const *)argv.at);
	_exit(127);
}

static bool still_running(struct supervisor *s)
{
	siginfo_t death = { 0 };

	if (interrupted)
		return stop(s, TRIAL_FAILED, "interrupted");
	if (was_suspended(&s->watch) || s->shm->paused)
		return false;
	waitid(P_PID, s->leader, &death, WEXITED | WNOHANG | WNOWAIT);
	if (s->shm->ended)
		return stop(s, s->shm->status, "%s", s->shm->reason);
	if (death.si_pid && death.si_code == CLD_EXITED)
		return stop(s, TRIAL_FAILED, "the trial's process exited with status %d",
			    death.si_status);
	if (death.si_pid)
		return stop(s, TRIAL_FAILED, "the trial's process was killed by signal %d (%s)",
			    death.si_status, strsignal(death.si_status));
	return true;
}

/* A regression can make a trial dozens of times slower.  That must not be taken for a hang. */
static bool is_progressing(struct supervisor *s, unsigned int extensions)
{
	const double before = s->work_seen;

	s->work_seen = 0;
	for (struct slot *slot = s->shm->slots; slot < s->shm->slots + s->shm->workers; slot++) {
		s->work_seen += slot->worker.ops;
		for (int extra = 0; extra < MAX_EXTRAS; extra++)
			s->work_seen += slot->amounts[extra];
	}
	return !s->trial->plan->timeout && s->work_seen != before && extensions < MAX_EXTENSIONS;
}

/* Sleeps on the word for at most `ns`: briefly, if a probe takes the event. */
static void poll_and_sleep(struct supervisor *s, enum trial_event poll, atomic_uint *word,
			   unsigned int seen, uint64_t ns)
{
	const bool polled = poll != NO_POLL && is_awaited(&s->with->probes, poll);

	if (polled)
		notify_probes(&s->with->probes, poll, s->trial);
	trim_output(s->output);
	sleep_and_watch(&s->watch, word, seen,
			MIN(ns, polled ? (s->trial->poll_ns ?: POLL_NS) : WAKE_NS));
}

/* Returns true once the word has the value, or false with the trial's status set. */
static bool await(struct supervisor *s, atomic_uint *word, unsigned int value, const char *stage,
		  enum trial_event poll)
{
	const double start = now_seconds(), timeout = s->trial->timeout;
	unsigned int extensions = 0;

	for (unsigned int seen; (seen = *word) != value;) {
		if (!still_running(s))
			return *word == value;
		if (now_seconds() > start + (extensions + 1) * timeout) {
			if (!is_progressing(s, extensions++))
				return stop(
					s, TRIAL_TIMED_OUT,
					"%s took over %.0f s; raise --timeout if it is only slow",
					stage, extensions * timeout);
			s->with->output->put(s->with->output->context, CHANNEL_OVERDUE, "");
		}
		poll_and_sleep(s, poll, word, seen, WAKE_NS);
	}
	return true;
}

static bool await_time(struct supervisor *s, uint64_t ns)
{
	const uint64_t end = s->shm->start.opened_ns + ns;

	for (uint64_t now; (now = now_ns()) < end;) {
		poll_and_sleep(s, WINDOW_POLL, &s->shm->ended, 0, end - now);
		if (!still_running(s))
			return false;
	}
	return true;
}

/*
 * A count must rest on enough work, however slow or busy the host is.  Asking how much has been
 * done disturbs the guest, so we ask again only when it should be enough.
 */
static bool await_work(struct supervisor *s)
{
	const struct plan *plan = s->trial->plan;

	while (plan->measure->min_blocks && is_watched(plan)) {
		const double done = (double)plan->emulator->blocks() / plan->measure->min_blocks;
		const uint64_t ns = now_ns() - s->shm->start.opened_ns;
		const double enough_ns = ns / fmax(done, MIN_WORK_SHARE) + WAKE_NS;

		if (done >= 1 || ns >= MAX_WORK_NS)
			break;
		if (!await_time(s, (uint64_t)fmin(enough_ns, MAX_WORK_NS)))
			return false;
	}
	return true;
}

static bool await_window(struct supervisor *s)
{
	if (!await_time(s, s->shm->window_ns) || !await_work(s))
		return false;
	s->shm->window_over = 1;
	return await(s, &s->shm->start.arrived, s->shm->workers, "the last cycle", WINDOW_POLL);
}

static bool run_window(struct supervisor *s)
{
	struct trial *trial = s->trial;

	notify_probes(&s->with->probes, WINDOW_OPENS, trial);
	gate_open(&s->shm->start);
	trial->finished = await_window(s);
	trial->window_ns = (double)(s->shm->until_ns - s->shm->start.opened_ns);
	trial->has_own_figure = is_time_or_rate(s->shm->figure.unit);
	notify_probes(&s->with->probes, WINDOW_CLOSED, trial);
	return trial->finished;
}

static bool await_warm_up(struct supervisor *s)
{
	struct shm *shm = s->shm;

	while (await(s, &shm->start.arrived, shm->workers, "set-up and warm-up", WARM_UP_POLL)) {
		if (!atomic_exchange(&shm->at_fullest, false))
			return true;
		s->trial->worker = shm->slots[0].pid;
		s->trial->held_ops = 0;
		for (unsigned int i = 0; i < shm->workers; i++)
			s->trial->held_ops += shm->slots[i].worker.ops;
		notify_probes(&s->with->probes, AT_FULLEST, s->trial);
		gate_open(&shm->start);
	}
	return false;
}

static void supervise(struct supervisor *s)
{
	const char *cgroup = s->with->cgroup;
	struct gate *start = &s->shm->start;

	if (!await(s, &start->arrived, 1, "starting", NO_POLL))
		return;
	if (cgroup &&
	    !privileged_write(format("%s/cgroup.procs", cgroup), format("%d", s->leader))) {
		stop(s, TRIAL_SKIPPED, "cannot enter %s: %m", cgroup);
		return;
	}
	notify_probes(&s->with->probes, SET_UP_BEGINS, s->trial);
	gate_open(start);
	if (!await_warm_up(s) || !run_window(s))
		return;
	gate_open(start);
	if (!await(s, &s->shm->ended, 1, "tearing down", NO_POLL))
		return;
	stop(s, s->shm->status, "%s", s->shm->reason);
	if (s->trial->status != TRIAL_OK)
		return;
	s->trial->reason = NULL; /* until there is something to remark on */
	summarize_trial(s->trial, s->shm);
}

/* The group is reaped without a look at /proc, unless it is slow to go or something left it. */
static bool tasks_remain(const struct supervisor *s, bool slow)
{
	pid_t pid;

	while ((pid = waitpid(-s->leader, NULL, WNOHANG)) > 0)
		;
	return (!pid && !slow) || kill_children(s->inherited) || (!pid && !kill(s->leader, 0));
}

/* Returns false if a task is stuck in the kernel. */
static bool kill_and_reap(const struct supervisor *s)
{
	const double timeout = s->trial->status == TRIAL_TIMED_OUT ? 0 : s->trial->timeout;
	const double deadline = now_seconds() + MAX(timeout, EXIT_SECONDS);
	useconds_t sleep_us = 50;

	kill(-s->leader, SIGKILL);
	while (tasks_remain(s, sleep_us > SCAN_AFTER_US)) {
		if (now_seconds() > deadline)
			return false;
		usleep(sleep_us);
		sleep_us = MIN(sleep_us + sleep_us / 2, 20000);
	}
	if (list_processes(getpid()).n > s->inherited.n)
		say("A process that the trial started belongs to another user, and is left running.");
	return true;
}

static void run_round(struct trial *trial, const struct supervision *with)
{
	struct supervisor s = { .trial = trial,
				.with = with,
				.inherited = list_processes(getpid()) };
	const int fd = create_shm(&s);

	s.output = trial->entry->workload->flags & FOREIGN_PROGRAM ? memory_file("", 0) : -1;
	s.leader = spawn_leader(fd, s.output);
	if (s.leader < 0) {
		stop(&s, TRIAL_FAILED, "cannot fork: %m");
	} else {
		s.watch = watch_for_suspension(trial, s.leader);
		supervise(&s);

		const char *pause = end_suspension_watch(&s.watch);

		trial->paused = pause || s.shm->paused;
		if (trial->paused)
			stop(&s, TRIAL_FAILED, "%s, so its times mean nothing",
			     pause ?: "one of its processes was suspended");
		trial->stuck = !kill_and_reap(&s);
	}
	if (trial->stuck)
		stop(&s, TRIAL_KERNEL_BUG,
		     HANG ": a task is stuck in the kernel and survives SIGKILL");
	trial->output = close_output(s.output);
	close(fd);
	munmap(s.shm, s.size);
}

/* The metrics that the workers give are those of the last round. */
void run_trial(struct trial *trial, const struct supervision *with)
{
	const size_t earlier_metrics = trial->metrics.n;

	for (;; trial->round++) {
		trial->again = false;
		run_round(trial, with);
		if (trial->status == TRIAL_OK)
			notify_probes(&with->probes, ROUND_ENDED, trial);
		if (!trial->again)
			return;
		trial->metrics.n = earlier_metrics;
		with->output->put(with->output->context, CHANNEL_OVERDUE, "");
	}
}
