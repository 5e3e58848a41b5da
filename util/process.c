// SPDX-License-Identifier: GPL-2.0-only
/* Running other programs.  None is started through a shell, and none outlives faultline. */
#include <sys/auxv.h>

#include "util/util.h"

const char *find_program(const char *name)
{
	if (strchr(name, '/'))
		return access(name, X_OK) == 0 && !is_folder(name) ? name : NULL;

	for_each_in(folder, split(getenv("PATH") ?: "/usr/bin:/bin", ":")) {
		const char *found = find_program(format("%s/%s", *folder, name));

		if (found)
			return found;
	}
	return NULL;
}

const char *find_admin_program(const char *name)
{
	return find_program(name)				  ?:
		       find_program(format("/usr/sbin/%s", name)) ?:
		       find_program(format("/sbin/%s", name));
}

static void redirect(int from, int to)
{
	if (from != to)
		dup2(from >= 0 ? from : open("/dev/null", O_RDWR | O_CLOEXEC), to);
	fcntl(to, F_SETFD, 0);
}

pid_t start_child(struct strings argv, struct child_io io)
{
	const pid_t parent = getpid(), pid = fork();

	if (pid)
		return pid;
	strings_add(&argv, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(127);
	redirect(io.in, STDIN_FILENO);
	redirect(io.out, STDOUT_FILENO);
	redirect(io.err, STDERR_FILENO);
	if (!io.folder || chdir(io.folder) == 0)
		execvp(argv.at[0], (char *const *)argv.at);
	dprintf(STDERR_FILENO, "cannot run %s: %m\n", argv.at[0]);
	_exit(127);
}

bool has_ended(pid_t child)
{
	siginfo_t end = { 0 };

	return waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) || end.si_pid;
}

int wait_child(pid_t pid)
{
	int status;

	if (pid < 0 || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return 127;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int memory_file(const void *data, size_t len)
{
	const int fd = memfd_create("faultline", MFD_CLOEXEC);

	if (fd < 0 || !write_all(fd, data, len) || lseek(fd, 0, SEEK_SET))
		die("cannot make a file in memory: %m");
	return fd;
}

const char *path_of_fd(int fd)
{
	return format("/proc/%d/fd/%d", getpid(), fd);
}

struct buf close_memory_file(int fd)
{
	struct buf text = { 0 };

	lseek(fd, 0, SEEK_SET);
	read_all(fd, &text);
	close(fd);
	return text;
}

/* `output` gets both of the child's streams.  Unlike a pipe, a file in memory cannot deadlock. */
int run_child(struct strings argv, const struct buf *input, struct buf *output)
{
	const int in = input ? memory_file(input->text, input->len) : -1, out = memory_file("", 0);
	const int status = wait_child(start_child(argv, (struct child_io){ in, out, out, NULL }));
	const struct buf text = close_memory_file(out);

	if (output)
		*output = text;
	if (input)
		close(in);
	return status;
}

/* A bundle is started through its own dynamic loader, and /proc/self/exe then names the loader. */
static const char *bundle_loader(void)
{
	static char path[PATH_MAX];

	if (getauxval(AT_BASE) || readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		return NULL;
	return starts_with(base_name(path), "ld") ? path : NULL;
}

const char *self_program(void)
{
	const char *loader = bundle_loader();

	return loader ? format("%s/faultline", folder_of(loader)) : "/proc/self/exe";
}

struct strings self_command(void)
{
	const char *loader = bundle_loader();

	if (loader)
		return string_list(loader, "--library-path", folder_of(loader), self_program());
	return string_list(self_program());
}
