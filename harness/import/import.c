// SPDX-License-Identifier: GPL-2.0-only
/* The table of formats, finding a file's, and what their readers share. */
#include "harness/import/import.h"

struct import_formats import_formats;

static bool import_lines(struct import *in, struct input *input)
{
	void **states = xalloc(import_formats.n * sizeof(*states));
	struct buf line = { 0 };
	bool recognised = false;

	for (size_t i = 0; i < import_formats.n; i++)
		states[i] = xalloc(import_formats.at[i]->state_size);
	for (const char *at = input->text; at < input->end; at++) {
		const char *start = at;
		bool taken = false;

		in->line++;
		while (at < input->end && *at != '\n' && *at != '\r')
			if (++at - start > (long)MAX_ROW_BYTES)
				reject_at(in->path, in->line,
					  "a line is over the limit of 256 KiB");
		line.len = 0;
		buf_add(&line, start, at - start);
		for (size_t i = 0; !taken && i < import_formats.n; i++)
			taken = import_formats.at[i]->read_line &&
				import_formats.at[i]->read_line(in, states[i], trim(line.text));
		recognised |= taken;
		at += at + 1 < input->end && *at == '\r' && at[1] == '\n';
		release_input_before(input, at);
	}
	for (size_t i = 0; i < import_formats.n; i++)
		if (import_formats.at[i]->finish)
			import_formats.at[i]->finish(in, states[i]);
	return recognised;
}

static _Noreturn void refuse(struct csv *csv, struct input *input)
{
	static const char *const pairs[][2] = { { "workload,value", "unit" },
						{ "workload,unit", "value" },
						{ "value,unit", "workload" } };
	struct strings tools = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (csv_open(csv, input, pairs[i][0]))
			csv_fail(csv,
				 "the header has no column '%s'; it needs workload, value and unit",
				 pairs[i][1]);
	for_each(known, &import_formats)
		strings_add(&tools, (*known)->tool ?: "");
	reject_at(
		input->path, 1,
		"%s; expected a CSV with the columns workload, value and unit, or the output of one of: %s",
		input->text == input->end ? "the file is empty" : "no header", join(tools, ", "));
}

void import_input(struct import *in, struct input *input)
{
	struct csv *csv = xalloc(sizeof(*csv));

	for_each(known, &import_formats) {
		if ((*known)->columns && csv_open(csv, input, (*known)->columns)) {
			(*known)->read_table(in, csv);
			return;
		}
	}
	if (!import_lines(in, input))
		refuse(csv, input);
}

void import_file(struct dataset *data, const char *path, const char *boot, bool one_boot)
{
	struct input input = open_input(path);
	const size_t before = data->boots.n;

	import_input(&(struct import){ data, path, boot, one_boot, 0 }, &input);
	close_input(&input);
	if (data->boots.n == before && !one_boot)
		reject("%s:1: no measurement in this file%s%s", path, data->notes.n ? "; " : "",
		       join(data->notes, "; "));
}

void import_value(struct import *in, const char *workload, const char *mode, unsigned int tasks,
		  struct metric metric)
{
	const struct point_key key = { workload, mode, "", "", "", "", tasks, 0 };

	add_value(in->data, add_record(in->data, &key), add_boot(in->data, in->boot), metric.name,
		  metric.value, metric.unit);
}

bool number_between(const char *line, const char *before, const char *after, double *value)
{
	const char *start = text_after(line, before) ?: "";
	const char *end = *after ? strstr(start, after) : strchr(start, '\0');

	return end &&
	       parse_real(trim(replace_all(copy_text(start, end - start), ",", ".")), value) &&
	       *value >= 0;
}
