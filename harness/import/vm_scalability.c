// SPDX-License-Identifier: GPL-2.0-only
/* vm-scalability's usemem: each "= N KB/s" is a trial. */
#include "harness/import/import.h"

static bool take_line(struct import *in, void *state, const char *line)
{
	const char *result = strrchr(line, '=');
	double rate;

	if (!result || !ends_with(line, "KB/s"))
		return false;
	if (strchr(result, ',') || !number_between(result, "=", "KB/s", &rate) || !rate)
		bad_line(in, line, "vm-scalability's = N KB/s");
	import_value(in, "vm-scalability", "", 0, (struct metric){ "rate", "KB/s", rate });
	return true;
}

static const struct import_format vm_scalability = { .tool = "vm-scalability",
						     .read_line = take_line };
REGISTER(import_formats, 40, vm_scalability);
