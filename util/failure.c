// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells whether a program failed because of this machine, as on a full disk, or because of
 * its input.  The exit status is the same for both, so this reads its messages, in the C
 * locale.
 */
#include <fnmatch.h>

#include "util/util.h"

static const int machine_errors[] = { ENOSPC, EDQUOT, EROFS,  EFBIG,  EIO,
				      ESTALE, ENOMEM, EAGAIN, EMFILE, ENFILE };

/* These come from outside.  SIGSEGV and the like are left out: bad input can cause those. */
static const int machine_signals[] = { SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU, SIGXFSZ };

static bool matches_one_of(const char *line, struct strings patterns)
{
	for_each(pattern, &patterns)
		if (!fnmatch(*pattern, line, 0))
			return true;
	return false;
}

static bool reports_error(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(machine_errors); i++)
		if (ends_with(line, format(": %s", strerror(machine_errors[i]))) ||
		    ends_with(line, format(": '%s'", strerror(machine_errors[i]))))
			return true;
	/* Not every "Permission denied" counts: a commit can clear a script's execute bit. */
	return matches_one_of(line, string_list("*: out of memory*", "*: memory exhausted",
						"tar: *: Wrote only * bytes", "cpio: write error*",
						"* creat*: Permission denied",
						"* open*: Permission denied",
						"* remove*: Permission denied"));
}

/* As it is worded by make, by make for a shell, by gcc, by gcc for the linker, and by clang. */
static bool reports_signal(const char *line, int number)
{
	const char *name = strsignal(number);

	return matches_one_of(line, string_list(format("make*] %s*", name),
						format("make*] Error %d", 128 + number),
						format("*: %s*program *", name),
						format("*terminated with signal %d *", number),
						format("*unable to execute command: %s*", name)));
}

static const char *failure_in(int status, const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(machine_signals); i++) {
		const int number = machine_signals[i];
		const char *hint = number == SIGKILL ? " (memory may have run out)" : "";

		if (status == 128 + number)
			return format("%s%s", strsignal(number), hint);
		if (reports_signal(line, number))
			return format("%s%s", line, hint);
	}
	return reports_error(line) ? line : NULL;
}

/* Tries a write.  On a full disk some programs only say that a write was short, or say nothing. */
static const char *lack_of_room(const char *folder)
{
	char *path = format("%s/.room-XXXXXX", folder);
	const int fd = mkostemp(path, O_CLOEXEC);
	const int error = fd < 0 ? errno : posix_fallocate(fd, 0, MIB);

	if (fd >= 0) {
		unlink(path);
		close(fd);
	}
	return error ? strerror(error) : NULL;
}

const char *machine_failure(int status, const char *messages, const char *folder)
{
	const char *no_room = folder ? lack_of_room(folder) : NULL;

	if (no_room)
		return no_room;
	for_each_in(line, split(messages, "\n")) {
		bool found;

		with_temporaries(found = failure_in(0, *line));
		/* A compiler indents the source lines that it quotes, which may say anything. */
		if (found && !isspace((unsigned char)**line))
			return printable(failure_in(0, *line));
	}
	return failure_in(status, "");
}

struct strings in_c_locale(struct strings argv)
{
	struct strings command = string_list("env", "LC_ALL=C");

	push_all(&command, argv);
	return command;
}
