// SPDX-License-Identifier: GPL-2.0-only
/* Fatal errors and interruption. */
#include "util/util.h"

jmp_buf *die_trap;
char die_message[2048];
int die_status;
volatile sig_atomic_t interrupted;

void exit_with(enum exit_status status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(die_message, sizeof(die_message), fmt, args);
	va_end(args);
	if (die_trap)
		longjmp(*die_trap, (int)status);
	/* Not printable(): this also reports that memory ran out. */
	for (char *c = die_message; *c; c++)
		if ((unsigned char)*c < ' ')
			*c = ' ';
	fflush(stdout);
	fprintf(stderr, "faultline: %s\n", die_message);
	exit(die_status ?: (int)status);
}

static void note_interrupt(int signal)
{
	interrupted = signal;
}

/* Without SA_RESTART, so that every wait notices.  A nohup's SIGHUP stays ignored. */
void catch_interrupts(void)
{
	const struct sigaction action = { .sa_handler = note_interrupt };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGPIPE, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGXFSZ, SIG_IGN);
}
