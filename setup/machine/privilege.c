// SPDX-License-Identifier: GPL-2.0-only
/* Writing to /sys, /proc/sys and /run: the only steps that faultline takes through sudo. */
#include <sys/stat.h>

#include "setup/machine/machine.h"

static bool used_sudo;

bool can_change_settings(void)
{
	static enum { UNKNOWN, YES, NO } answer;

	if (answer == UNKNOWN && geteuid() == 0)
		answer = YES;
	if (answer == UNKNOWN && (getenv("FAULTLINE_NO_SUDO") || !find_program("sudo")))
		answer = NO;
	if (answer == UNKNOWN) {
		const struct strings quiet = command("sudo", "-n", "true", NULL);
		const struct strings ask = command(
			"sudo", "-v", "-p",
			"faultline needs sudo for kernel settings alone; password for %u: ", NULL);

		answer = !run_child(&quiet, NULL, NULL) ||
					 (isatty(STDIN_FILENO) && !run_child(&ask, NULL, NULL)) ?
				 YES :
				 NO;
	}
	return answer == YES;
}

/* sudo forgets a password after minutes, and restoring must not have to ask for it. */
void keep_privilege(void)
{
	const struct strings refresh = command("sudo", "-n", "-v", NULL);
	static double last;

	if (!used_sudo || now_seconds() - last < 60)
		return;
	run_child(&refresh, NULL, NULL);
	last = now_seconds();
}

static bool with_sudo(struct strings argv, const char *input)
{
	struct strings full = command("sudo", isatty(STDIN_FILENO) ? "--" : "-n", NULL);
	struct buf text = { 0 };

	used_sudo = true;
	buf_printf(&text, "%s", input);
	for_each(word, &argv)
		strings_add(&full, *word);
	if (can_change_settings() && run_child(&full, &text, NULL) == 0)
		return true;
	errno = EACCES;
	return false;
}

bool privileged_write(const char *path, const char *text, bool append)
{
	if (geteuid()) {
		/* The journal must be readable by whoever runs `faultline restore`. */
		const mode_t mask = umask(022);
		const bool ok = with_sudo(command("tee", append ? "-a" : "--", path, NULL), text);

		umask(mask);
		return ok;
	}

	const int fd = open(path, O_WRONLY | O_CLOEXEC | (append ? O_APPEND | O_CREAT : 0), 0644);

	if (fd < 0)
		return false;

	/* Not retried: a signal stops the pool's growth, and should. */
	const bool ok = (!append || !fchmod(fd, 0644)) &&
			write(fd, text, strlen(text)) == (ssize_t)strlen(text);

	close(fd);
	return ok;
}

bool privileged_mkdir(const char *path)
{
	return geteuid() ? with_sudo(command("mkdir", "--", path, NULL), "") :
			   mkdir(path, 0755) == 0;
}

bool privileged_remove(const char *path)
{
	return geteuid() ?
		       with_sudo(command(is_folder(path) ? "rmdir" : "rm", "--", path, NULL), "") :
		       remove(path) == 0;
}
