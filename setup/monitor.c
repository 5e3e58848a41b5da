// SPDX-License-Identifier: GPL-2.0-only
/* QEMU's monitor: to hold a guest, read its count of instructions, and take it back in time. */
#include <sys/socket.h>

#include "setup/boot.h"

#define SNAPSHOT "settled"

/* Returns the reply's line, or NULL once QEMU has gone.  Events and the greeting are passed over.
 */
static const char *execute(const struct link *link, const char *name, const char *arguments)
{
	const char *request = format("{\"execute\": \"%s\", \"arguments\": {%s}}\n", name,
				     arguments);
	static char line[1024];

	if (send(fileno(link->monitor), request, strlen(request), MSG_NOSIGNAL) < 0)
		return NULL;
	while (fgets(line, sizeof(line), link->monitor)) {
		if (starts_with(line, "{\"error\""))
			die(EXIT_UNMEASURED, "QEMU refused %s, and --exact needs 5.2 or later: %s",
			    name, trim(line));
		if (starts_with(line, "{\"return\""))
			return line;
	}
	return NULL;
}

void greet_monitor(const struct link *link)
{
	execute(link, "qmp_capabilities", "");
}

void pause_guest(const struct link *link)
{
	execute(link, "stop", "");
}

/* The answer arrives while the guest stands still, so it reads it at a known instruction. */
void resume_guest(const struct link *link, uint64_t answer)
{
	send(link->input, &answer, sizeof(answer), MSG_NOSIGNAL);
	execute(link, "cont", "");
}

void tell_instructions(const struct link *link)
{
	pause_guest(link);

	const char *reply = execute(link, "query-replay", ""), *key = "\"icount\":";
	const char *count = reply ? strstr(reply, key) : NULL;

	if (count)
		resume_guest(link, strtoull(count + strlen(key), NULL, 10));
}

void rewind_guest(struct link *link, uint64_t answer)
{
	const char *verb = link->has_snapshot ? "loadvm" : "savevm";

	pause_guest(link);

	const char *reply = execute(link, "human-monitor-command",
				    format("\"command-line\": \"%s " SNAPSHOT "\"", verb));

	if (reply && strstr(reply, "Error"))
		die(EXIT_UNMEASURED,
		    "QEMU's %s failed; it needs room for the guest's memory in $TMPDIR or /var/tmp: %s",
		    verb, trim(format("%s", reply)));
	link->has_snapshot = true;
	resume_guest(link, answer);
}
