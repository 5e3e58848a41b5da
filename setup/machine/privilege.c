// SPDX-License-Identifier: GPL-2.0-only
/* All that faultline does through sudo: writing to /sys, /proc/sys and /run, and swap. */
#include <sys/swap.h>

#include "setup/machine/machine.h"

static bool used_sudo;

static bool sudo_works(void)
{
	const char *prompt = "faultline needs sudo for kernel settings alone; password for %u: ";

	return !run_child(string_list("sudo", "-n", "true"), NULL, NULL) ||
	       (isatty(STDIN_FILENO) &&
		!run_child(string_list("sudo", "-v", "-p", prompt), NULL, NULL));
}

bool can_change_settings(void)
{
	static int answer = -1;

	if (answer < 0)
		answer = geteuid() == 0 || (!getenv("FAULTLINE_NO_SUDO") && sudo_works());
	return answer;
}

/* sudo forgets a password after minutes, and restoring must not have to ask for it. */
void keep_privilege(void)
{
	static double last;

	if (!used_sudo || now_seconds() - last < 60)
		return;
	run_child(string_list("sudo", "-n", "-v"), NULL, NULL);
	last = now_seconds();
}

static bool with_sudo(struct strings argv, const char *input)
{
	struct strings full = string_list("sudo", isatty(STDIN_FILENO) ? "--" : "-n");
	const struct buf text = { (char *)input, strlen(input), 0 };

	used_sudo = true;
	push_all(&full, argv);
	if (can_change_settings() && run_child(full, &text, NULL) == 0)
		return true;
	errno = EACCES;
	return false;
}

static bool write_as_root(const char *path, const char *text, bool append)
{
	if (geteuid()) {
		/* The journal must be readable by whoever runs `faultline restore`. */
		const mode_t mask = umask(022);
		const bool ok = with_sudo(string_list("tee", append ? "-a" : "--", path), text);

		umask(mask);
		return ok;
	}

	const int fd = open(path, O_WRONLY | O_CLOEXEC | (append ? O_APPEND | O_CREAT : 0), 0644);

	if (fd < 0)
		return false;

	/* A short write is not retried: Ctrl-C should stop a pool's growth. */
	const bool ok = (!append || !fchmod(fd, 0644)) &&
			write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	close(fd);
	return ok;
}

bool privileged_write(const char *path, const char *text)
{
	return write_as_root(path, text, false);
}

bool privileged_append(const char *path, const char *text)
{
	return write_as_root(path, text, true);
}

bool privileged_mkdir(const char *path)
{
	return geteuid() ? with_sudo(string_list("mkdir", "--", path), "") : mkdir(path, 0755) == 0;
}

bool privileged_swap(const char *path, bool on)
{
	if (!geteuid())
		return (on ? swapon(path, 0) : swapoff(path)) == 0;
	return with_sudo(string_list(on ? "swapon" : "swapoff", "--", path), "");
}

bool privileged_remove(const char *path)
{
	const char *program = is_folder(path) ? "rmdir" : "rm";

	return geteuid() ? with_sudo(string_list(program, "--", path), "") : remove(path) == 0;
}
