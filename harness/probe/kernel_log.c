// SPDX-License-Identifier: GPL-2.0-only
/* The probe of what the kernel logs during a trial, and whether that is an error. */
#include "harness/probe/probe.h"

#define TAINT "/proc/sys/kernel/tainted"

static int kmsg = -1;
static long taint;

bool kernel_log_open(void)
{
	if (kmsg < 0)
		kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return kmsg >= 0 && lseek(kmsg, 0, SEEK_END) >= 0;
}

/* Taint shows a warning even to a user who may not read the log. */
static const char *new_taint(void)
{
	enum { BAD_PAGE = 1 << 5, DIED = 1 << 7, WARNED = 1 << 9, SOFT_LOCKUP = 1 << 14 };
	const long before = taint;

	taint = read_number(TAINT);
	if (taint > 0 && taint & ~before & (BAD_PAGE | DIED | WARNED | SOFT_LOCKUP))
		return format("the kernel's taint went from %ld to %ld; see dmesg", before, taint);
	return NULL;
}

static const char *begin_run(const struct trial *trial, struct facts *facts)
{
	add_fact(facts, "kernel_log", kernel_log_open() ? "read" : "not readable");
	taint = read_number(TAINT);
	return NULL;
}

static void add_log(void *state, struct trial *trial)
{
	const char *tainted = new_taint();
	const struct kernel_log log = read_kmsg(kmsg);

	trial->kernel_log = log.all;
	trial->kernel_error = first_kernel_error(log.reports) ?: tainted;
}

static const struct probe kernel_log = { .begin_run = begin_run, .on[TRIAL_ENDED] = add_log };
REGISTER(probes, 90, kernel_log);
