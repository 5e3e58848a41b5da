// SPDX-License-Identifier: GPL-2.0-only
/* Answering a guest through QMP: to pause it, read its count or memory, and restore it. */
#include "setup/testbed/qemu.h"

#define ANSWER_SECONDS 10

/* Only for a QEMU that is about to be killed: a late reply would answer the next request. */
void limit_monitor_wait(const struct guest *guest)
{
	const struct timeval limit = { .tv_sec = ANSWER_SECONDS };

	setsockopt(fileno(guest->monitor), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
}

/* Returns the reply, or NULL if QEMU has exited.  Events and the greeting are skipped. */
static const char *try_to(const struct guest *guest, const char *name, const char *arguments)
{
	const char *request = format("{\"execute\": \"%s\", \"arguments\": {%s}}\n", name,
				     arguments);
	static char line[1024];

	if (send(fileno(guest->monitor), request, strlen(request), MSG_NOSIGNAL) < 0)
		return NULL;
	while (fgets(line, sizeof(line), guest->monitor))
		if (starts_with_any(line, "{\"error\"", "{\"return\""))
			return trim(line);
	return NULL;
}

static const char *execute(const struct guest *guest, const char *name, const char *arguments)
{
	const char *reply = try_to(guest, name, arguments);

	if (reply && starts_with(reply, "{\"error\""))
		die("QEMU refused %s, and --exact needs 5.2 or later: %s", name, reply);
	return reply;
}

void open_with_monitor(struct guest *guest, struct link *link, struct strings *argv)
{
	int input[2], monitor[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input) ||
	    socketpair(AF_UNIX, SOCK_STREAM, 0, monitor))
		die("cannot make a socket: %m");
	strings_add_all(argv, "-chardev", format("socket,id=monitor,fd=%d", monitor[1]), "-mon",
			"chardev=monitor,mode=control");
	open_link(link, *argv, input[1]);
	close(monitor[1]);
	guest->input = input[0];
	guest->monitor = fdopen(monitor[0], "r");
	guest->has_snapshot = false;
	execute(guest, "qmp_capabilities", "");
}

/* A kernel that crashes resets its machine.  QEMU's last event tells that from being killed. */
void close_monitor(struct guest *guest, struct job_result *result)
{
	bool by_guest = false;
	char line[1024];

	fcntl(fileno(guest->monitor), F_SETFL, O_NONBLOCK);
	while (fgets(line, sizeof(line), guest->monitor))
		by_guest |= strstr(line, "\"SHUTDOWN\"") && strstr(line, "\"guest\": true");
	if (result->started && !result->ended && !result->silence && !by_guest && !result->lost)
		result->lost = format("QEMU %s", result->how_it_ended);
	close(guest->input);
	fclose(guest->monitor);
}

static uint64_t read_icount(const struct guest *guest)
{
	return strtoull(text_after(execute(guest, "query-replay", ""), "\"icount\":") ?: "0", NULL,
			10);
}

static void save_or_restore(struct guest *guest)
{
	unplug_disks(guest);

	const char *verb = guest->has_snapshot ? "loadvm" : "savevm";
	const char *reply = execute(guest, "human-monitor-command",
				    format("\"command-line\": \"%s idle\"", verb));

	if (reply && strstr(reply, "Error"))
		die("QEMU's %s failed; it needs room for the guest's memory in $TMPDIR or /var/tmp: %s",
		    verb, trim(xstrdup(reply)));
	guest->has_snapshot = true;
}

const char *ask_monitor(const struct guest *guest, const char *line)
{
	return try_to(guest, "human-monitor-command", format("\"command-line\": \"%s\"", line));
}

void on_reboot(const struct guest *guest, const char *action)
{
	execute(guest, "set-action", format("\"reboot\": \"%s\"", action));
}

/* As the first CPU sees it, which may be not at all just now. */
void save_guest_memory(const struct guest *guest, uint64_t address, uint64_t len, const char *path)
{
	try_to(guest, "memsave",
	       format("\"val\": %llu, \"size\": %llu, \"filename\": \"%s\", \"cpu-index\": 0",
		      (unsigned long long)address, (unsigned long long)len, path));
}

/* The answer is sent while the guest is paused, so it reads it at a known instruction. */
bool answer_guest(struct guest *guest, struct link *link, enum channel channel, const char *text)
{
	const char requests[] = { CHANNEL_READY,    CHANNEL_COUNT, CHANNEL_REWIND, CHANNEL_SYMBOLS,
				  CHANNEL_KALLSYMS, CHANNEL_WATCH, CHANNEL_TALLY,  CHANNEL_DISK,
				  CHANNEL_BLOCKS,   CHANNEL_STEP };
	uint64_t answer = strtoull(text, NULL, 10);

	if (!memchr(requests, channel, sizeof(requests)))
		return false;
	execute(guest, "stop", "");
	if (channel == CHANNEL_READY)
		link->job->await_turn(link->job->output.context);
	else if (channel == CHANNEL_COUNT)
		answer = read_icount(guest);
	else if (channel == CHANNEL_STEP)
		answer = link->job->take_step(link->job->output.context, answer);
	else if (channel == CHANNEL_REWIND)
		save_or_restore(guest);
	else if (channel == CHANNEL_DISK && guest->watcher && answer < NR_DISKS)
		plug_disk(guest, answer);
	else if (guest->watcher)
		answer = answer_about_plugin(guest, link, channel, text);
	send(guest->input, &answer, sizeof(answer), MSG_NOSIGNAL);
	execute(guest, "cont", "");
	return true;
}
