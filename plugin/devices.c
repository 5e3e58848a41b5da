// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes a device finish its work during the store that starts it.  QEMU does that work in
 * other threads, so otherwise the host's speed would decide at which instruction the
 * interrupt comes.  And while a guest slept waiting for it, its clock would run on to the
 * next timeout.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "plugin/plugin.h"

static bool is_at_work(DIR *threads, const char *id)
{
	char path[NAME_MAX + sizeof("/stat")], stat[64] = "";

	snprintf(path, sizeof(path), "%s/stat", id);

	const int fd = openat(dirfd(threads), path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	const char *name_end = read(fd, stat, sizeof(stat) - 1) > 0 ? strrchr(stat, ')') : NULL;

	close(fd);
	return name_end && (name_end[2] == 'R' || name_end[2] == 'D');
}

static long sleeps_so_far(void)
{
	struct rusage all;

	getrusage(RUSAGE_SELF, &all);
	return all.ru_nvcsw;
}

/* A thread may wake one that was already checked, and then sleep.  That raises the count. */
static bool others_are_asleep(DIR *threads)
{
	const long sleeps = sleeps_so_far(), self = syscall(SYS_gettid);

	rewinddir(threads);
	for (const struct dirent *thread; (thread = readdir(threads));)
		if (*thread->d_name != '.' && strtol(thread->d_name, NULL, 10) != self &&
		    is_at_work(threads, thread->d_name))
			return false;
	return sleeps_so_far() == sleeps;
}

static void await_device(unsigned int vcpu, uint32_t access, uint64_t address, void *unused)
{
	static DIR *threads;

	if (!watch->awaits_devices || !qemu_plugin_mem_is_store(access) ||
	    !qemu_plugin_hwaddr_is_io(qemu_plugin_get_hwaddr(access, address)))
		return;
	threads = threads ?: opendir("/proc/self/task");
	while (threads && !others_are_asleep(threads))
		sched_yield();
}

/* Under -icount, QEMU makes an access to a device the last instruction of its block. */
void instrument_device_stores(const struct block *block)
{
	const struct insn *last = &block->insns[block->n - 1];

	if (last->kind == INSN_PLAIN && last->address >= KERNEL_HALF)
		run_after_access(last, await_device, 0);
}
