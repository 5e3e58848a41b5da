// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a stopped process of a user's command.  The kernel tells only its parent, and
 * tracing the command would change what is measured.  So we look through /proc.
 */
#include <dirent.h>

#include "harness/run/run.h"

#define MAX_DEPTH 1000 /* ids are reused while we look, so the parents may seem to form a ring */

struct process {
	const char *name;
	char state; /* 0 if it has gone */
	pid_t parent;
};

/* In rising order. */
struct pids list_processes(void)
{
	DIR *proc = opendir("/proc");
	struct pids pids = { 0 };

	for (const struct dirent *entry; proc && (entry = readdir(proc));)
		if (isdigit((unsigned char)*entry->d_name))
			*push(&pids) = (pid_t)strtol(entry->d_name, NULL, 10);
	if (proc)
		closedir(proc);
	return pids;
}

/* In "PID (NAME) STATE PARENT ...", the name may hold anything. */
static struct process read_process(pid_t pid)
{
	const char *name = text_after(read_file(format("/proc/%d/stat", pid)), "(");
	const char *end = name ? strrchr(name, ')') : NULL;

	if (!end)
		return (struct process){ 0 };
	return (struct process){ copy_text(name, end - name), end[strlen(") ")],
				 (pid_t)strtol(end + strlen(") S"), NULL, 10) };
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	for (int depth = 0; pid && pid != ancestor && depth < MAX_DEPTH; depth++)
		pid = read_process(pid).parent;
	return pid == ancestor;
}

/* A tracer's stops, state 't', do not count: the command may well run strace. */
const char *stopped_descendant(pid_t ancestor, const struct pids *older)
{
	size_t next = 0;

	for_each_in(pid, list_processes()) {
		while (next < older->n && older->at[next] < *pid)
			next++;
		if (next < older->n && older->at[next] == *pid)
			continue;

		const struct process process = read_process(*pid);

		if (process.state == 'T' && descends_from(*pid, ancestor))
			return printable(process.name);
	}
	return NULL;
}
