// SPDX-License-Identifier: GPL-2.0-only
/*
 * Supervising a trial, from the harness's process: start a fresh one, open its
 * gates, read the machine's counters around the window, and leave no task behind.
 */
#include <linux/perf_event.h>
#include <math.h>
#include <sys/personality.h>
#include <sys/prctl.h>

#include "lib/arena.h"

#define NAP_NS 100000000ULL
#define SHORT_NAP_NS 5000000ULL
#define SECONDS_TO_DIE 10
#define MAX_EXTENSIONS 20

struct supervisor {
	const struct trial *trial;
	struct arena *shared;
	size_t size;
	pid_t leader;
	double work_seen;
	struct trial_result result;
};

unsigned int nr_workers(const struct workload *workload)
{
	return workload->flags & OWN_TASKS ? 1 : point.tasks;
}

static bool give_up(struct supervisor *s, enum trial_status status, const char *reason)
{
	s->result.status = status;
	s->result.reason = reason;
	return false;
}

static int create_arena(struct supervisor *s)
{
	const struct trial *trial = s->trial;
	const bool few_cycles = trial->exact || trial->workload->flags & OWN_TASKS;
	const struct arena header = {
		.point = point,
		.workers = nr_workers(trial->workload),
		.places = point.tasks + conditions().bystanders,
		.nodes = trial->topology->nodes.n,
		.min_cycles = few_cycles ? 1 : MIN_CYCLES,
		.window_ns = (uint64_t)(trial->seconds * 1e9),
		.latency = trial->latency != LATENCY_NONE,
		.exact = trial->exact,
		.cpu_each = point.pin != PIN_NONE && point.tasks <= trial->topology->cpus.n,
	};
	const int fd = memory_file("", 0);

	s->size = arena_header_size(&header) +
		  header.latency * header.workers * sizeof(struct histogram);
	if (ftruncate(fd, (off_t)s->size) ||
	    (s->shared = mmap(NULL, s->size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) ==
		    MAP_FAILED)
		die(EXIT_UNMEASURED, "no memory for a trial: %s", strerror(errno));

	struct arena *shared = memcpy(s->shared, &header, sizeof(header));

	snprintf(shared->workload, sizeof(shared->workload), "%s", trial->workload->name);
	snprintf(shared->params, sizeof(shared->params), "%s", params_text(trial->workload));
	snprintf(shared->folder, sizeof(shared->folder), "%s", trial->folder);
	for (unsigned int i = 0; i < shared->workers; i++)
		shared->slots[i].worker.id = i;
	memcpy(arena_places(shared), place_tasks(trial->topology, &point, shared->places),
	       shared->places * sizeof(struct place));
	memcpy(arena_nodes(shared), trial->topology->nodes.at, shared->nodes * sizeof(int));
	return fd;
}

static pid_t spawn_leader(int arena_fd)
{
	struct strings argv = self_command();
	const pid_t harness = getpid();

	strings_add(&argv, "__trial");
	strings_add(&argv, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);

	const pid_t pid = fork();

	if (pid) {
		if (pid > 0)
			setpgid(pid, pid);
		return pid;
	}
	setpgid(0, 0);
	signal(SIGTERM, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
	/* If memory does run out, the trial should be what the kernel kills. */
	write_all(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "1000", 4);
	dup2(arena_fd, ARENA_FD);
	fcntl(ARENA_FD, F_SETFD, 0);
	if (getppid() == harness)
		execv(argv.at[0], (char *const *)argv.at);
	_exit(127);
}

static bool still_running(struct supervisor *s)
{
	siginfo_t death = { 0 };

	if (interrupted)
		return give_up(s, TRIAL_FAILED, "interrupted");
	waitid(P_PID, s->leader, &death, WEXITED | WNOHANG | WNOWAIT);
	if (s->shared->ended)
		return give_up(s, s->shared->status, format("%s", s->shared->reason));
	if (death.si_pid && death.si_code == CLD_EXITED)
		return give_up(s, TRIAL_FAILED,
			       format("the trial's process exited with status %d",
				      death.si_status));
	if (death.si_pid)
		return give_up(s, TRIAL_FAILED,
			       format("the trial's process was killed by signal %d (%s)",
				      death.si_status, strsignal(death.si_status)));
	return true;
}

static double work_so_far(const struct arena *shared)
{
	double sum = 0;

	for (unsigned int i = 0; i < shared->workers; i++) {
		sum += shared->slots[i].worker.ops;
		for (int extra = 0; extra < MAX_EXTRAS; extra++)
			sum += shared->slots[i].amounts[extra];
	}
	return sum;
}

/* A regression can make a trial dozens of times slower, and that is a result and no hang. */
static bool is_only_slow(struct supervisor *s, unsigned int extensions)
{
	const double before = s->work_seen;

	s->work_seen = work_so_far(s->shared);
	return s->trial->hooks.overdue && s->work_seen != before && extensions < MAX_EXTENSIONS;
}

/* Sleeps until the word has the value, calling `poll` now and then if there is one. */
static bool await(struct supervisor *s, atomic_uint *word, unsigned int value, const char *stage,
		  void (*poll)(void))
{
	const double start = now_seconds(), timeout = s->trial->timeout;
	unsigned int extensions = 0;

	for (unsigned int seen; (seen = *word) != value;) {
		if (!still_running(s))
			return *word == value;
		if (now_seconds() > start + (extensions + 1) * timeout) {
			if (!is_only_slow(s, extensions++))
				return give_up(
					s, TRIAL_TIMED_OUT,
					format("%s took over %.0f s; raise --timeout if it is only slow",
					       stage, extensions * timeout));
			s->trial->hooks.overdue();
		}
		futex_wait(word, seen, poll ? SHORT_NAP_NS : NAP_NS);
		if (poll)
			poll();
	}
	return true;
}

static bool await_window(struct supervisor *s)
{
	void (*poll)(void) = s->trial->hooks.poll;
	const uint64_t end = s->shared->start.opened_ns + s->shared->window_ns;

	for (uint64_t now; (now = now_ns()) < end;) {
		futex_wait(&s->shared->ended, 0, MIN(end - now, poll ? SHORT_NAP_NS : NAP_NS));
		if (poll)
			poll();
		if (!still_running(s))
			return false;
	}
	s->shared->window_over = 1;
	return await(s, &s->shared->start.arrived, s->shared->workers, "the last cycle", poll);
}

static long page_tables_peak;

static long page_tables_now(void)
{
	return number_after(read_file("/proc/meminfo"), "PageTables:");
}

/* Done during warm-up, where looking disturbs nothing. */
static void sample_page_tables(void)
{
	static double next;

	if (now_seconds() < next)
		return;

	const double start = now_seconds();
	const long now = page_tables_now();

	page_tables_peak = MAX(page_tables_peak, now);
	next = start + 50 * (now_seconds() - start);
}

static bool measure_window(struct supervisor *s, long page_tables_before)
{
	const struct trial *trial = s->trial;
	const struct trial_hooks *hooks = &trial->hooks;
	/* Opening and closing these interrupts every CPU, so the snapshots lie between. */
	struct perf_counter *cycles = perf_counter_open(PERF_TYPE_HARDWARE,
							PERF_COUNT_HW_CPU_CYCLES, trial->topology);
	struct perf_counter *instructions = cycles ? perf_counter_open(PERF_TYPE_HARDWARE,
								       PERF_COUNT_HW_INSTRUCTIONS,
								       trial->topology) :
						     NULL;
	struct snapshot before = take_snapshot();
	struct trial_result *result = &s->result;

	if (hooks->window_opens)
		hooks->window_opens();
	if (hooks->start_counting)
		hooks->start_counting();
	gate_open(&s->shared->start);

	const bool finished = await_window(s);
	/* Then the count only shows whether the clock ran without it. */
	const bool by_clock = trial->latency || *s->shared->figure.name;
	const struct window window = {
		(double)(s->shared->until_ns - s->shared->start.opened_ns),
		hooks->stop_counting && finished ? hooks->stop_counting(!by_clock) : NAN,
	};

	if (hooks->window_closed)
		hooks->window_closed();

	const struct snapshot after = take_snapshot();
	const double nr_cycles = perf_counter_close(cycles),
		     nr_instructions = perf_counter_close(instructions);

	if (!finished)
		return false;
	gate_open(&s->shared->start);
	if (!await(s, &s->shared->ended, 1, "tearing down", NULL))
		return false;
	give_up(s, s->shared->status, format("%s", s->shared->reason));
	if (result->status == TRIAL_OK)
		summarize_trial(trial, s->shared, &window, result);
	if (result->status != TRIAL_OK || trial->latency == LATENCY_ONLY)
		return false;
	if (trial->exact) /* it has slept on either side of the window */
		before.stat = NULL;
	add_counter_deltas(&result->metrics, &before, &after, result->ops);
	add_metric(&result->metrics, "cpu_cycles", nr_cycles / result->ops, "1/op");
	add_metric(&result->metrics, "cpu_instructions", nr_instructions / result->ops, "1/op");
	if (page_tables_before >= 0 && !(trial->workload->flags & FOREIGN_PROGRAM))
		add_metric(&result->metrics, "page_tables",
			   MAX(page_tables_peak - page_tables_before, 0) * 1024.0, "bytes");
	return true;
}

static void supervise(struct supervisor *s, long page_tables_before)
{
	struct gate *start = &s->shared->start;
	const char *(*spawned)(pid_t) = s->trial->hooks.spawned;

	if (!await(s, &start->arrived, 1, "starting", NULL))
		return;

	const char *obstacle = spawned ? spawned(s->leader) : NULL;

	if (obstacle) {
		give_up(s, TRIAL_SKIPPED, obstacle);
		return;
	}
	gate_open(start);
	if (await(s, &start->arrived, s->shared->workers, "set-up and warm-up", sample_page_tables))
		measure_window(s, page_tables_before);
}

/* Returns false if a task is stuck in the kernel. */
static bool kill_and_reap(const struct supervisor *s)
{
	const double patience = s->result.status == TRIAL_TIMED_OUT ?
					SECONDS_TO_DIE :
					MAX(s->trial->timeout, SECONDS_TO_DIE);
	const double deadline = now_seconds() + patience;
	useconds_t nap = 50;
	pid_t pid;

	kill(-s->leader, SIGKILL);
	while ((pid = waitpid(-s->leader, NULL, WNOHANG)) >= 0) {
		if (pid)
			continue;
		if (now_seconds() > deadline)
			return false;
		usleep(nap);
		nap = MIN(nap + nap / 2, 20000);
	}
	return true;
}

struct trial_result run_trial(const struct trial *trial)
{
	struct supervisor s = { .trial = trial,
				.result = { .reason = "", .pages = "", .pages_as_asked = true } };
	const long page_tables_before = page_tables_now();
	const int fd = create_arena(&s);

	page_tables_peak = page_tables_before;
	s.leader = spawn_leader(fd);
	if (s.leader < 0) {
		give_up(&s, TRIAL_FAILED, format("cannot fork: %s", strerror(errno)));
	} else {
		supervise(&s, page_tables_before);
		s.result.stuck = !kill_and_reap(&s);
	}
	if (s.result.stuck)
		give_up(&s, TRIAL_KERNEL_BUG,
			"hang: a task is stuck in the kernel and survives SIGKILL");
	if (s.result.status != TRIAL_OK)
		s.result.metrics.n = 0;
	close(fd);
	munmap(s.shared, s.size);
	return s.result;
}
