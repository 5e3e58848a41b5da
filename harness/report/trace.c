// SPDX-License-Identifier: GPL-2.0-only
/* What the kernel printed when it misbehaved, to be quoted in the mail. */
#include "harness/report/report.h"

#define MAX_LINES 50

static struct strings trace_in(const char *log, const char *error)
{
	struct strings trace = { 0 };

	for_each_in(stamped, split(log, "\r\n")) {
		const char *line = printable(replace_all(without_time(*stamped), "\\x09", " "));

		if (!trace.n && !(strlen(line) > 3 && ends_with(error, line)))
			continue;
		if (starts_with(line, "---") || trace.n == MAX_LINES)
			break;
		/* Registers and modules make a trace long, and stay in the attached log. */
		if (!contains_any(line, "RSP: ", "RAX: ", "RDX: ", "RBP: ", "R10: ", "R13: ",
				  "FS:  ", "CS:  ", "CR2: ", "DR0: ", "DR3: ", "PKRU: ", "Code: ",
				  "Modules linked in:"))
			strings_add(&trace, line);
	}
	return trace;
}

/* After a crash the trace is only in console.log. */
void add_trace(struct buf *out, const struct dataset *data, const struct incident *incident)
{
	static const char *const logs[] = { "kernel.log", "console.log" };
	const struct boot *boot = &data->boots.at[incident->boot];

	for (size_t i = 0; boot->folder && i < ARRAY_SIZE(logs); i++) {
		struct buf log = { 0 };

		read_guarded(format("%s/%s", boot->folder, logs[i]), &log);

		const bool is_console = same(logs[i], "console.log");
		const struct strings trace = trace_in(is_console ? reports_on_console(log.text) :
								   log.text,
						      incident->what);

		if (!trace.n)
			continue;
		add_wrappedf(out, "", "From %s of %s, %s, which is attached:", logs[i], data->label,
			     printable(boot->name));
		for_each(line, &trace)
			add_wrapped(out, "  ", *line);
		return;
	}
	add_wrapped(out, "", incident_text(data, incident));
}
