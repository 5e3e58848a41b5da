// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading the kernel's log, and finding its reports of errors.
 *
 * Many messages quote a task's or a file's name, and a name may be "a BUG: b".  So an error
 * is recognised only at the start of a line.  The few messages that start with a task's name
 * are recognised by what follows it, and ruled out first.
 */
#include <regex.h>
#include <syslog.h>

#include "util/util.h"

#define NUMBER "[0-9]+"
/* Up to 15 bytes.  /dev/kmsg writes those that cannot be printed as \xNN. */
#define TASK_NAME "(.|\\\\x..){1,15}"

enum line_kind { NAMES_A_TASK, STALL, OOPS, OTHER_ERROR, ORDINARY };

/* The first pattern that matches gives a message its kind. */
static const char *const patterns[ORDINARY] = {
	[NAMES_A_TASK] = "^" TASK_NAME "(\\[" NUMBER "]| \\((pid )?" NUMBER "\\)|/" NUMBER ": "
			 "| (invoked oom-killer|uses |using unsupported|calls |wrote to )"
			 "|: (page allocation|vmalloc|vmemmap|potentially unexpected|attempt to "
			 "|calling unsupported|using deprecated|vm\\.)"
			 /* On a console, a newline in the name starts a line. */
			 "|\\) total-vm:| Kdump: | Not tainted | Tainted: )",
	[STALL] = "^((rcu: )?INFO: rcu[a-z_]* (self-)?detected (expedited )?stall"
		  "|((NMI )?watchdog: )?(BUG: soft lockup|(CPU" NUMBER
		  ": )?Watchdog detected hard LOCKUP)"
		  "|BUG: workqueue lockup|INFO: task .* blocked (in I/O wait )?for more than"
		  "|Kernel panic - not syncing: (softlockup|Hard LOCKUP|hung_task|RCU Stall))",
	/* Older kernels start with the name of the trap: "int3: 0000 [#1] SMP". */
	[OOPS] = "^((Oops|Internal error): |[A-Za-z][A-Za-z0-9 ,/-]*: [0-9a-f]{4} \\[#" NUMBER
		 "][A-Z_ ]*$)",
	[OTHER_ERROR] =
		"^((\\[ )?BUG: |BUG [^ ]+ \\(.*\\): |WARNING: |[Kk]ernel BUG at |Kernel panic"
		"|PANIC: |UBSAN: |general protection fault|Unable to handle kernel|Bad page "
		"|INFO: trying to register non-static key|list_(add|del) (corruption|double add)"
		"|traps: BUG: [^ ]+ stack guard page|[^ ]+:" NUMBER ": bad p(gd|4d|ud|md) )",
};

const char *without_time(const char *log_line)
{
	return (*log_line == '[' ? text_after(log_line, "] ") : NULL) ?: log_line;
}

static bool matches(enum line_kind kind, const char *message)
{
	static regex_t compiled[ORDINARY];
	static bool is_compiled[ORDINARY];

	if (!is_compiled[kind] &&
	    regcomp(&compiled[kind], patterns[kind], REG_EXTENDED | REG_NOSUB))
		die("cannot compile the pattern %s", patterns[kind]);
	is_compiled[kind] = true;
	return !regexec(&compiled[kind], message, 0, NULL, 0);
}

static enum line_kind kind_of(const char *message)
{
	enum line_kind kind = 0;

	while (kind < ORDINARY && !matches(kind, message))
		kind++;
	return kind;
}

/* Returns the rest of the log, from the first message of a kind in that range; or NULL. */
static const char *find_message(const char *log, enum line_kind first, enum line_kind last)
{
	for (const char *at = log ?: ""; *(at += strspn(at, "\r\n")); at += strcspn(at, "\r\n")) {
		const char *line = text_before(at, "\r\n"), *message = without_time(line);
		const enum line_kind kind = kind_of(message);

		if (kind >= first && kind <= last)
			return at + (message - line);
	}
	return NULL;
}

static const char *first_line(const char *text)
{
	return text ? text_before(text, "\r\n") : NULL;
}

const char *first_kernel_error(const char *log)
{
	return first_line(find_message(log, STALL, OTHER_ERROR));
}

const char *first_error_besides_stalls(const char *log)
{
	return first_line(find_message(log, OOPS, OTHER_ERROR));
}

const char *from_first_oops(const char *log)
{
	return find_message(log, OOPS, OOPS);
}

bool has_stall(const char *log)
{
	return find_message(log, STALL, STALL);
}

bool is_stall(const char *message)
{
	return kind_of(message) == STALL;
}

/* What a program writes to /dev/kmsg has a facility, which makes its priority 8 or more. */
static bool is_from_kernel(long priority)
{
	return priority <= LOG_DEBUG;
}

/* At the level "info" the kernel logs a program's crash, but never an error of its own. */
static bool may_be_report(long priority)
{
	return is_from_kernel(priority) && priority != LOG_INFO;
}

struct kernel_log read_kmsg(int kmsg)
{
	struct buf all = { 0 }, reports = { 0 };
	char record[8192];
	ssize_t len;

	/* EPIPE: the ring overran, and reading goes on from its oldest record. */
	while ((len = read(kmsg, record, sizeof(record) - 1)) > 0 || (len < 0 && errno == EPIPE)) {
		record[MAX(len, 0)] = '\0';

		/* "priority,sequence,microseconds,flags;text" */
		const struct strings header = split(text_before(record, ";"), ",");
		const char *text = text_after(record, ";");
		const long priority = strtol(record, NULL, 10);

		if (!text || header.n < 3 || !is_from_kernel(priority))
			continue;
		text = format("[%12.6f] %s\n", strtod(header.at[2], NULL) / 1e6,
			      text_before(text, "\n"));
		buf_printf(&all, "%s", text);
		buf_printf(&reports, "%s", may_be_report(priority) ? text : "");
	}
	return (struct kernel_log){ all.text, reports.text };
}

/* A program may have left a line unfinished, so the kernel's "<4>" need not come first. */
static const char *find_priority(const char *line)
{
	for (const char *at = line; (at = strchr(at, '<')); at++)
		if (is_digit(at[1]) && at[1 + count_digits(at + 1)] == '>')
			return at;
	return NULL;
}

/*
 * A guest's init sets up the console so that only the kernel's lines end in a carriage
 * return.  Older stored consoles have no priorities, and all of the kernel's lines are kept
 * from those.
 */
const char *reports_on_console(const char *console)
{
	struct buf reports = { 0 };

	for_each_in(line, split(console, "\n")) {
		const char *priority = find_priority(*line);

		if (!ends_with(*line, "\r"))
			continue;
		if (!priority || (**line == '[' && priority[strcspn(priority, ">") + 1] != '['))
			buf_printf(&reports, "%s\n", *line);
		else if (may_be_report(strtol(priority + 1, NULL, 10)))
			buf_printf(&reports, "%s\n", text_after(priority, ">"));
	}
	return buf_text(&reports);
}
