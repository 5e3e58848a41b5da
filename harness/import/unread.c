// SPDX-License-Identifier: GPL-2.0-only
/* Saying why a file is in none of the formats, and what would make it readable. */
#include "harness/import/import.h"

/*
 * Suggests how to make a table readable.  For the value it guesses a column of means, or
 * else the last column of numbers.  For the workload it guesses the first column of words.
 */
static const char *renamings(struct csv *csv)
{
	const char *value = NULL, *workload = NULL;
	struct buf steps = { 0 };

	for (size_t i = 0; i < csv->header.n; i++) {
		const char *name = csv->header.at[i], *field = csv_field(csv, (int)i);

		if (isdigit((unsigned char)*field) && !same(name, "kernel"))
			value = value && contains_any(value, "mean", "median", "average",
						      "result") ?
					value :
					name;
		else if (!workload && *field &&
			 !contains_any(name, "kernel", "unit", "boot", "metric"))
			workload = name;
	}
	if (csv_column(csv, "workload") < 0)
		buf_item(&steps, "; ",
			 workload ? format("rename the test's column ('%.40s'?) to workload",
					   workload) :
				    "add a column workload, with the test's name");
	if (csv_column(csv, "value") < 0)
		buf_itemf(&steps, "; ", "rename the result's column%s to value",
			  format_if(value, " ('%.40s'?)", value));
	if (value &&
	    !read_loose_number(csv_field(csv, csv_column(csv, value)), &(struct reading){ 0 }))
		buf_item(&steps, "; ", "leave only the number in each of its fields");
	if (csv_column(csv, "unit") < 0)
		buf_item(&steps, "; ", "add a column unit, such as s, op/s or kB");
	return buf_text(&steps);
}

void explain_unread(struct csv *csv, struct input *input)
{
	struct strings tools = { 0 };
	struct buf missing = { 0 };

	if (csv_open_any(csv, input)) {
		for_each_in(name, string_list("workload", "value", "unit"))
			if (csv_column(csv, *name) < 0)
				buf_itemf(&missing, " or ", "'%s'", *name);
		csv_fail(csv, "the header has no column %s. It has %s. To be read: %s",
			 buf_text(&missing), shortened(join(csv->header, ", "), 160),
			 renamings(csv));
	}
	for_each(known, &import_formats)
		strings_add_new(&tools, (*known)->tool ?: "");
	reject_at(
		input->path, 1,
		"%s; faultline reads a CSV with the columns workload, value and unit, and the output of %s",
		input->text == input->end ? "the file is empty" : "no result in this file",
		join(tools, ", "));
}
