// SPDX-License-Identifier: GPL-2.0-only
/* The table of output formats. */
#include "harness/print/print.h"

struct output_formats output_formats;

static const struct output_format *format_named(const char *name)
{
	for_each(each, &output_formats)
		if (name && same((*each)->name, name))
			return *each;
	return output_formats.at[0];
}

void say_all(struct strings lines)
{
	for_each(line, &lines)
		say_line(*line);
}

void print_result(const struct result *result, const char *name, enum length length)
{
	const struct output_format *as = format_named(name);

	if (!as->for_scripts)
		say_all(texts_of(result->notes, NOTE_UNPAIRED));
	fputs(as->result(result, length), stdout);
	if (as->for_scripts)
		say_all(standalone_texts(result->notes, NOTES_FOR_SCRIPTS));
}

void print_timeline(const struct timeline *timeline, const char *name)
{
	const struct output_format *as = format_named(name);

	fputs(as->timeline(timeline), stdout);
	if (as->for_scripts)
		say_all(timeline_caveats(timeline));
}
