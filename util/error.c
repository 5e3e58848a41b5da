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
	/* printable() allocates, and the message may be that memory ran out. */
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

/*
 * Catches every signal from outside that would end us.  There is no SA_RESTART, so every
 * wait is interrupted.  Under nohup, SIGHUP stays ignored.
 */
void catch_interrupts(void)
{
	static const int signals[] = { SIGINT,	SIGQUIT,   SIGTERM, SIGPIPE, SIGUSR1, SIGUSR2,
				       SIGALRM, SIGVTALRM, SIGXCPU, SIGIO,   SIGPWR };
	const struct sigaction action = { .sa_handler = note_interrupt };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaction(number, &action, NULL);
	if (signal(SIGHUP, SIG_IGN) != SIG_IGN)
		sigaction(SIGHUP, &action, NULL);
	signal(SIGXFSZ, SIG_IGN);
}
