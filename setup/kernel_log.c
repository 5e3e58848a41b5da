// SPDX-License-Identifier: GPL-2.0-only
/* What the kernel says during a trial, and whether it is a complaint. */
#include "setup/setup.h"

static int kmsg = -1;

bool kernel_log_open(void)
{
	if (kmsg < 0)
		kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return kmsg >= 0 && lseek(kmsg, 0, SEEK_END) >= 0;
}

const char *kernel_log_news(void)
{
	struct buf news = { 0 };
	char record[8192];
	ssize_t len;

	/* EPIPE: the ring overran, and reading goes on from its oldest record. */
	while (kmsg >= 0 && ((len = read(kmsg, record, sizeof(record) - 1)) > 0 ||
			     (len < 0 && errno == EPIPE))) {
		record[MAX(len, 0)] = '\0';

		/* "priority,sequence,microseconds,flags;text"; programs log from priority 8 up. */
		const struct strings header = split(copy_text(record, strcspn(record, ";")), ",");
		const char *text = strchr(record, ';');

		if (text && header.n > 2 && strtol(record, NULL, 10) < 8)
			buf_printf(&news, "[%12.6f] %.*s\n", strtod(header.at[2], NULL) / 1e6,
				   (int)strcspn(text + 1, "\n"), text + 1);
	}
	return buf_text(&news);
}

const char *first_complaint(const char *log)
{
	static const char *const signs[] = {
		"] WARNING: ",
		" BUG: ",
		"kernel BUG at",
		"Oops",
		" [#1]", /* an oops, which older kernels begin with its trap's name */
		"Kernel panic",
		"UBSAN: ",
		"general protection fault",
		"Unable to handle kernel",
		"Internal error: ",
		"detected stall",
		"self-detected stall",
		"detected expedited stalls",
		"blocked for more than",
		"hard LOCKUP",
		"Bad page ",
		"bad pmd ",
		"bad pud ",
		"list_add corruption",
		"list_del corruption",
		NULL,
	};
	const struct strings lines = split(log, "\r\n");

	for_each(line, &lines) {
		/* "traps:" reports a program's fault, not the kernel's. */
		if (contains_any(format("] %s", *line), signs) && !strstr(*line, "traps: "))
			return without_time(*line);
	}
	return NULL;
}
