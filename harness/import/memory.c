// SPDX-License-Identifier: GPL-2.0-only
/* Output that has no other result than its memory, such as "rss=30556 kB" or "VmHWM: 120 kB". */
#include "harness/import/import.h"

struct report {
	struct tool_result *result; /* the latest */
};

/* A result lies under one command.  After other text, a figure that it has begins a new one. */
static bool belongs_to(const struct tool_result *result, const struct import *in, const char *name)
{
	return result && result->command_passage == in->context.command_passage &&
	       (result->passage == in->context.passages.n ||
		isnan(find_metric(&result->metrics, name)));
}

static bool take_line(struct import *in, void *state, const char *line)
{
	struct report *report = state;
	bool taken = false;

	if (!in->has_no_result || command_after_prompt(line))
		return false;
	for_each_in(figure, in_pool(scratch_of(&in->context), figures_in(line))) {
		if (!starts_with(figure->name, FIGURE_PREFIX))
			continue;
		if (!belongs_to(report->result, in, figure->name))
			report->result = add_result(in, "memory");
		add_reading(report->result, xstrdup(figure->name),
			    (struct reading){ figure->value, figure->step }, "bytes");
		taken = true;
	}
	return taken;
}

static const struct import_format memory = {
	.tool = "programs that print a line such as 'rss=120 MB'",
	.state_size = sizeof(struct report),
	.read_line = take_line
};
REGISTER(import_formats, 90, memory);
