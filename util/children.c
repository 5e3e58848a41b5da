// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds this process's descendants by scanning /proc, since a kernel may be built without
 * /proc/PID/task/TID/children.  A signal handler kills children too, so a scan uses no heap.
 */
#include <dirent.h>
#include <stddef.h>

#include "util/util.h"

#define MAX_DEPTH 1000 /* ids are reused while we look, so the parents may seem to form a ring */

struct process {
	pid_t parent;
	char state; /* 0 if it has gone */
	char name[32];
};

static bool has_children(void)
{
	return waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* In "PID (NAME) STATE PARENT ...", the name may hold anything. */
static struct process read_process(pid_t pid)
{
	struct process process = { 0 };
	char path[32], stat[256] = "";

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);

	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const char *end = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;
	const char *name = text_after(stat, "(");

	close(fd);
	if (name && end) {
		memcpy(process.name, name, MIN((size_t)(end - name), sizeof(process.name) - 1));
		process.state = end[strlen(") ")];
		process.parent = (pid_t)strtol(end + strlen(") S"), NULL, 10);
	}
	return process;
}

/* Visits the children of `parent`, or for ANY_PARENT all processes, in rising order. */
static void for_each_process(pid_t parent, void (*visit)(pid_t pid, void *context), void *context)
{
	const int proc = has_children() ? open("/proc", O_RDONLY | O_CLOEXEC) : -1;
	uint64_t records[512];

	if (proc < 0)
		return;
	for (long len; (len = syscall(SYS_getdents64, proc, records, sizeof(records))) > 0;) {
		for (const char *at = (char *)records; at < (char *)records + len;) {
			const pid_t pid = (pid_t)strtol(at + offsetof(struct dirent64, d_name),
							NULL, 10);

			if (pid && (parent == ANY_PARENT || read_process(pid).parent == parent))
				visit(pid, context);
			at += *(const unsigned short *)(at + offsetof(struct dirent64, d_reclen));
		}
	}
	close(proc);
}

static void add_pid(pid_t pid, void *list)
{
	*push((struct pids *)list) = pid;
}

struct pids list_processes(pid_t parent)
{
	struct pids pids = { 0 };

	for_each_process(parent, add_pid, &pids);
	return pids;
}

static int by_number(const void *a, const void *b)
{
	return CMP(*(const pid_t *)a, *(const pid_t *)b);
}

static bool is_among(pid_t pid, struct pids sorted)
{
	return sorted.n && bsearch(&pid, sorted.at, sorted.n, sizeof(pid), by_number);
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	for (int depth = 0; pid && pid != ancestor && depth < MAX_DEPTH; depth++)
		pid = read_process(pid).parent;
	return pid == ancestor;
}

/*
 * The kernel tells only a process's parent that it has stopped, and tracing would change
 * what is measured.  A tracer's stops, state 't', do not count: a command may well run
 * strace.
 */
const char *stopped_descendant(pid_t ancestor, struct pids skipped)
{
	for_each_in(pid, list_processes(ANY_PARENT)) {
		if (is_among(*pid, skipped))
			continue;

		const struct process process = read_process(*pid);

		if (process.state == 'T' && descends_from(*pid, ancestor))
			return printable(process.name);
	}
	return NULL;
}

struct killing {
	struct pids spared;
	bool any;
};

/* Reaping a child counts too, since its orphans may have become ours behind the scan. */
static void kill_child(pid_t pid, void *context)
{
	struct killing *killing = context;

	if (is_among(pid, killing->spared))
		return;
	killing->any |= waitpid(pid, NULL, WNOHANG | __WALL) == pid || kill(pid, SIGKILL) == 0;
}

bool kill_children(struct pids spared)
{
	struct killing killing = { spared, false };

	for_each_process(getpid(), kill_child, &killing);
	return killing.any;
}

/*
 * Children go first, because nothing shows whose they were once their parent has died.  The
 * parent is stopped meanwhile, or it could carry on after a child's death and report
 * success.
 */
static void signal_from_below(pid_t pid, void *signal)
{
	kill(pid, SIGSTOP);
	for_each_process(pid, signal_from_below, signal);
	kill(pid, *(int *)signal);
	kill(pid, SIGCONT);
}

void signal_with_descendants(pid_t pid, int signal)
{
	signal_from_below(pid, &signal);
}
