// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding and killing this process's children.  A signal handler does it too, so no heap is
 * used.
 */
#include <dirent.h>
#include <stddef.h>

#include "util/util.h"

static bool has_children(void)
{
	return waitid(P_ALL, 0, &(siginfo_t){ 0 }, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* In "PID (NAME) STATE PARENT ...", the name may hold anything. */
static pid_t parent_of(int proc, const char *pid)
{
	const int folder = openat(proc, pid, O_PATH | O_CLOEXEC);
	const int fd = openat(folder, "stat", O_RDONLY | O_CLOEXEC);
	char stat[256] = "";
	const char *name_end = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;

	close(fd);
	close(folder);
	return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
}

/* Scans /proc, since a kernel may be built without /proc/PID/task/TID/children. */
static void for_each_child(pid_t parent, void (*visit)(pid_t pid, void *context), void *context)
{
	const int proc = has_children() ? open("/proc", O_RDONLY | O_CLOEXEC) : -1;
	uint64_t records[512];

	if (proc < 0)
		return;
	for (long len; (len = syscall(SYS_getdents64, proc, records, sizeof(records))) > 0;) {
		for (const char *at = (char *)records; at < (char *)records + len;) {
			const char *name = at + offsetof(struct dirent64, d_name);

			if (isdigit((unsigned char)*name) && parent_of(proc, name) == parent)
				visit((pid_t)strtol(name, NULL, 10), context);
			at += *(const unsigned short *)(at + offsetof(struct dirent64, d_reclen));
		}
	}
	close(proc);
}

static void note_child(pid_t pid, void *context)
{
	struct children *children = context;

	if (children->n < ARRAY_SIZE(children->pids))
		children->pids[children->n++] = pid;
}

struct children list_children(void)
{
	struct children children = { 0 };

	for_each_child(getpid(), note_child, &children);
	return children;
}

struct killing {
	const struct children *spared;
	bool any;
};

/*
 * A child that is only reaped counts too.  Its orphans may have become ours after the scan
 * passed.
 */
static void kill_child(pid_t pid, void *context)
{
	struct killing *killing = context;

	for (size_t i = 0; i < killing->spared->n; i++)
		if (killing->spared->pids[i] == pid)
			return;
	killing->any |= waitpid(pid, NULL, WNOHANG | __WALL) == pid || kill(pid, SIGKILL) == 0;
}

bool kill_children(const struct children *spared)
{
	struct killing killing = { spared, false };

	for_each_child(getpid(), kill_child, &killing);
	return killing.any;
}

/* Children go first, because nothing shows whose they were once their parent has died. */
static void signal_from_below(pid_t pid, void *signal)
{
	for_each_child(pid, signal_from_below, signal);
	kill(pid, *(int *)signal);
}

void signal_with_descendants(pid_t pid, int signal)
{
	signal_from_below(pid, &signal);
}
