// SPDX-License-Identifier: GPL-2.0-only
/* Finds out which format a file is in, and holds what the formats' readers share. */
#include "harness/import/import.h"

struct import_formats import_formats;

/* Returns where the next line starts. */
static const char *take_line(struct import *in, const char *at, const char *end, struct buf *line)
{
	const char *line_end = end_of_line(at, end);

	in->line++;
	if (line_end - at > (long)MAX_ROW_BYTES)
		reject_at(in->path, in->line, "a line is over the limit of 256 KiB");
	line->len = 0;
	buf_add(line, at, line_end - at);
	return skip_line_break(line_end, end);
}

void add_other_line(struct import *in, const char *line)
{
	struct context *context = &in->context;
	const char *death = command_after_prompt(line) ?
				    NULL :
				    in_pool(scratch_of(context), death_in(line));

	collect_logins(&in->data->logins, line);
	if (death) {
		context->death = death;
		context->death_line = in->line;
		return;
	}
	add_context(context, line);
	collect_figures(in, line);
}

static bool import_lines(struct import *in, struct input *input)
{
	void **states = xalloc(import_formats.n * sizeof(*states));
	struct buf line = { 0 };
	bool recognised = false;

	for (size_t i = 0; i < import_formats.n; i++)
		states[i] = xalloc(import_formats.at[i]->state_size);
	for (const char *at = input->text; at < input->end;) {
		at = take_line(in, at, input->end, &line);

		const char *text = trim(line.text);
		bool taken = false;

		for (size_t i = 0; *text && !taken && i < import_formats.n; i++)
			taken = import_formats.at[i]->read_line &&
				import_formats.at[i]->read_line(in, states[i], text);
		if (taken) {
			in->context.open = false;
			collect_logins(&in->data->logins, text);
		} else {
			add_other_line(in, text);
		}
		recognised |= taken;
		release_input_before(input, at);
	}
	for (size_t i = 0; i < import_formats.n; i++)
		if (import_formats.at[i]->finish)
			import_formats.at[i]->finish(in, states[i]);
	return recognised;
}

static bool import_table(struct import *in, struct input *input, struct csv *csv)
{
	struct buf line = { 0 };

	for_each(known, &import_formats) {
		if (!(*known)->columns || !csv_open(csv, input, (*known)->columns))
			continue;
		for (const char *at = input->text; at < csv->header_line;) {
			at = take_line(in, at, csv->header_line, &line);
			add_other_line(in, trim(line.text));
		}
		csv->import = in;
		(*known)->read_table(in, csv);
		return true;
	}
	return false;
}

void import_input(struct import *in, struct input *input)
{
	struct csv *csv = xalloc(sizeof(*csv));

	in->depths = clean_paste(input);

	const struct import unread = *in;

	if (!import_table(in, input, csv) && !import_lines(in, input)) {
		*in = unread;
		in->has_no_result = true;
		if (!import_lines(in, input))
			explain_unread(csv, input);
	}
	give_figures_to_results(in);
	mark_fixed_durations(in);
	store_results(in);
}

void import_file(struct dataset *data, const char *path, const char *boot, bool one_boot)
{
	struct input input = open_input(path);
	const size_t before = data->boots.n, notes_before = data->notes.keys.n;

	import_input(
		&(struct import){ .data = data, .path = path, .boot = boot, .one_boot = one_boot },
		&input);
	close_input(&input);
	if (data->further_kernels.n && *boot)
		reject("%s: its kernel column has %s, beside %s in the same folder, whose files must all be boots of one kernel",
		       path, data->further_kernels.at[0]->kernel, data->kernel);
	if (data->boots.n == before && !one_boot)
		reject("%s:1: no measurement in this file%s", path,
		       format_if(data->notes.keys.n > notes_before, "; %s",
				 data->notes.keys.at[notes_before]));
}

/* A reply to a mail often has its own results below those that it quotes.  Those are no repeats. */
void check_quoting(struct import *in)
{
	in->first_result_line = in->first_result_line ?: in->line;
	if ((size_t)in->line <= in->depths.n &&
	    in->depths.at[in->line - 1] != in->depths.at[in->first_result_line - 1])
		reject_at(
			in->path, in->line,
			"this result and that of line %ld are quoted to different depths, so they are from different mails; give each its own file",
			in->first_result_line);
}

/* Returns the dataset for the row's kernel.  The first kernel in the file gets the file's own. */
struct dataset *side_of_row(struct import *in, const struct csv *csv, int kernel_column)
{
	const char *kernel = csv_field(csv, kernel_column);
	struct dataset *first = in->data;

	in->line = csv->line;
	in->context.open = false;
	check_quoting(in);
	if (kernel_column < 0)
		return first;
	if (!*kernel)
		csv_fail(csv, "the kernel is empty");
	first->kernel = first->kernel ?: xstrdup(kernel);
	if (same(kernel, first->kernel))
		return first;

	const size_t index = map_intern(&in->kernels, kernel);

	if (index >= first->further_kernels.n) {
		struct dataset *data = new_dataset();

		data->path = in->path;
		data->kernel = xstrdup(kernel);
		data->label = printable(kernel);
		*push(&first->further_kernels) = data;
	}
	return first->further_kernels.at[index];
}

bool number_between(const char *line, const char *before, const char *after, struct reading *number)
{
	const char *start = text_after(line, before) ?: "";
	const char *end = scan_decimal(start + strspn(start, " \t"), number);

	return end && (*after ? starts_with(end + strspn(end, " \t"), after) : !*end);
}

struct reading duration_in(const struct import *in, const char *text)
{
	struct reading seconds;
	const char *end = scan_duration(text, &seconds);

	if (!end || *end)
		bad_line(in, text, "a time such as 0m2.475s");
	return seconds;
}
