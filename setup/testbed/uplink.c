// SPDX-License-Identifier: GPL-2.0-only
/* The agent's connection to the faultline that started it. */
#include <termios.h>

#include "setup/testbed/testbed.h"

static int uplink;

void uplink_open(int fd)
{
	uplink = fd;
}

void uplink_put(void *unused, enum channel channel, const char *text)
{
	const char *bytes = frame(channel, text);

	if (!write_all(uplink, bytes, strlen(bytes)))
		interrupted = SIGPIPE;
	/* Empty the serial port before a trial can crash the kernel, or be disturbed by it. */
	if (channel == CHANNEL_BEGIN || channel == CHANNEL_END)
		tcdrain(uplink);
}

/* Spins: under --exact the guest's clock jumps ahead whenever it sleeps. */
uint64_t uplink_ask(enum channel channel, const char *text)
{
	uint64_t answer;

	uplink_put(NULL, channel, text);
	for (size_t got = 0; got < sizeof(answer);) {
		const ssize_t len = read(uplink, (char *)&answer + got, sizeof(answer) - got);

		got += MAX(len, 0);
	}
	return answer;
}
