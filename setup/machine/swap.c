// SPDX-License-Identifier: GPL-2.0-only
/* Swap for a point: a guest's disk, what the machine has already, or a file of our own. */
#include <linux/fs.h>

#include "setup/machine/machine.h"

/* Far more than is used: each CPU holds a cluster, and half-full swap frees slots early. */
#define SWAP_BYTES(used) (3 * (used) + 64 * MIB)

static const char *make_swap_file(const char *path, size_t bytes)
{
	const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	struct buf said;

	if (fd < 0)
		return format("cannot create %s: %m; choose another --dir", path);
	ioctl(fd, FS_IOC_SETFLAGS, &(int){ FS_NOCOW_FL }); /* or btrfs would refuse it */
	errno = posix_fallocate(fd, 0, (off_t)bytes);

	const char *problem =
		errno ? format("no room for %s of swap in %s: %m; choose another --dir",
			       format_bytes(bytes), folder_of(path)) :
			NULL;

	if (!problem &&
	    run_child(string_list(find_admin_program("mkswap") ?: "mkswap", path_of_fd(fd)), NULL,
		      &said))
		problem = format("mkswap failed: %s", printable(buf_text(&said)));
	close(fd);
	return problem;
}

static const char *turn_on(const char *path)
{
	const char *skip = change_setting(CHANGE_SWAP, path, "on");

	if (skip || privileged_swap(path, true))
		return skip;
	return format("cannot swap to %s: %m; choose a --dir on ext4, XFS or btrfs", path);
}

const char *provide_swap(size_t bytes, const struct venue *venue)
{
	char folder[PATH_MAX];

	if (!read_number("/proc/sys/vm/swappiness"))
		return "vm.swappiness is 0, so a cgroup at its limit would not swap; raise it";
	if (venue->swap_device)
		return turn_on(venue->swap_device);
	if (meminfo_bytes("SwapFree:") >= SWAP_BYTES(bytes))
		return NULL;
	if (!realpath(venue->folder, folder))
		return format("cannot use %s: %m; choose another --dir", venue->folder);

	const char *path = unused_path(format("%s/faultline-swap", folder), "");

	return change_setting(CHANGE_FILE, path, "-")	       ?:
		       make_swap_file(path, SWAP_BYTES(bytes)) ?:
								 turn_on(path);
}
