// SPDX-License-Identifier: GPL-2.0-only
/* What QEMU's monitor does for a counting guest: read its count, and take it back in time. */
#include <sys/socket.h>

#include "setup/boot.h"

#define SNAPSHOT "settled"

/* Returns the reply's line, or NULL once QEMU has gone.  Events and the greeting are passed over. */
static const char *execute(const struct link *link, const char *name, const char *arguments)
{
	const char *request = format("{\"execute\": \"%s\", \"arguments\": {%s}}\n", name,
				     arguments);
	static char line[1024];

	if (send(fileno(link->monitor), request, strlen(request), MSG_NOSIGNAL) < 0)
		return NULL;
	while (fgets(line, sizeof(line), link->monitor)) {
		if (starts_with(line, "{\"error\""))
			die(EXIT_UNMEASURED, "--exact needs QEMU 5.2 or later; to %s it said %s", name,
			    trim(line));
		if (starts_with(line, "{\"return\""))
			return line;
	}
	return NULL;
}

void greet_monitor(const struct link *link)
{
	execute(link, "qmp_capabilities", "");
}

/* The answer arrives while the guest stands still, so it reads it at a known instruction. */
static void answer_and_go_on(const struct link *link, uint64_t answer)
{
	send(link->input, &answer, sizeof(answer), MSG_NOSIGNAL);
	execute(link, "cont", "");
}

void tell_instructions(const struct link *link)
{
	execute(link, "stop", "");

	const char *reply = execute(link, "query-replay", ""), *key = "\"icount\":";
	const char *count = reply ? strstr(reply, key) : NULL;

	if (count)
		answer_and_go_on(link, strtoull(count + strlen(key), NULL, 10));
}

void rewind_guest(struct link *link, uint64_t answer)
{
	const char *verb = link->has_snapshot ? "loadvm" : "savevm";

	execute(link, "stop", "");

	const char *reply = execute(link, "human-monitor-command",
				    format("\"command-line\": \"%s " SNAPSHOT "\"", verb));

	if (reply && strstr(reply, "Error"))
		die(EXIT_UNMEASURED,
		    "QEMU's %s failed; it needs room for the guest's memory in $TMPDIR or /var/tmp: %s",
		    verb, trim(format("%s", reply)));
	link->has_snapshot = true;
	answer_and_go_on(link, answer);
}
