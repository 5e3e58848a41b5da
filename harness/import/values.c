// SPDX-License-Identifier: GPL-2.0-only
/* What the readers of other tools' output share. */
#include "harness/import/import.h"

void import_value(struct import *in, const char *workload, const char *mode, unsigned int tasks,
		  struct metric metric)
{
	const struct point_key key = { workload, mode, "", "", "", "", tasks, 0 };

	add_value(in->data, add_record(in->data, &key), add_boot(in->data, in->boot), metric.name,
		  metric.value, metric.unit);
}

void import_note(struct import *in, const char *text)
{
	strings_add_new(&in->data->notes, format("%s: %s", printable(base_name(in->path)), text));
}

bool number_between(const char *line, const char *before, const char *after, double *value)
{
	const char *start = strstr(line, before);

	if (!start)
		return false;
	start += strlen(before);

	const char *end = *after ? strstr(start, after) : start + strlen(start);

	return end &&
	       parse_real(trim(replace_all(copy_text(start, end - start), ",", ".")), value) &&
	       *value >= 0;
}
