// SPDX-License-Identifier: GPL-2.0-only
/* A result in the terminal: what stands above and below each table. */
#include "harness/print/print.h"

#define MAX_CELLS_IN_BRIEF 40
#define BRIEF_ROWS 20

void add_sides(struct buf *out, const struct pair *pair)
{
	add_wrapped(out, "Host:  ", pair->host);
	add_wrapped(out, "Base:  ", side_title(pair->base));
	add_wrapped(out, "Other: ", side_title(pair->other));
}

void add_warnings(struct buf *out, struct notes notes)
{
	const struct strings differences = texts_of(notes, NOTE_DIFFERENCE);

	add_items(out, "", texts_of(notes, NOTE_DRIFT));
	if (differences.n)
		buf_printf(out, "Differences between the sides:\n");
	add_items(out, "  - ", differences);
	add_items(out, "KERNEL: ", texts_of(notes, NOTE_INCIDENT));
	add_items(out, "Note: ", texts_of(notes, NOTES_ON_DATA));
}

void add_rerun(struct buf *out, const struct rerun *rerun, const char *program)
{
	add_wrapped(out, "", format_if(rerun->purpose, "%s:", rerun->purpose));
	for_each(command, &rerun->commands) {
		add_wrapped(out, "  # ", format_if(*command->key, "for %s", command->key));
		add_pasteable(out, "  ", format("%s %s", program, command->value));
	}
}

/* As the user can type it here. */
static const char *this_program(void)
{
	char here[PATH_MAX], own[PATH_MAX];

	return realpath("faultline", here) && realpath("/proc/self/exe", own) && same(here, own) ?
		       "./faultline" :
		       "faultline";
}

static void add_pair(struct buf *out, const struct pair_result *own, enum length length)
{
	const struct pair *pair = own->pair;
	const struct cells changes = own->conclusion.changes;
	const bool brief = length == BRIEF && pair->cells.n > MAX_CELLS_IN_BRIEF;
	const char *sides = printable(format("%s %s", shell_quote(pair->base->path ?: ""),
					     shell_quote(pair->other->path ?: "")));

	add_sides(out, pair);
	add_warnings(out, own->notes);
	if (brief)
		add_brief_table(out, cells_for_table(NULL, changes, BRIEF_ROWS), changes.n);
	else
		add_table(out, pair);
	buf_printf(out, "\n");
	add_items(out, "", texts_of(own->notes, brief ? NOTES_ON_GAPS : NOTE_NOT_RUN));
	add_wrapped(out, "", paragraph_of(own->notes, NOTES_ON_METHOD));
	if (brief)
		add_pasteable(out,
			      "Every point:  ", format("%s compare %s", this_program(), sides));
	if (changes.n && pair->base->folders.n && pair->other->folders.n)
		add_pasteable(out,
			      "The evidence: ", format("%s explain %s", this_program(), sides));
	if (changes.n)
		add_wrapped(out, "", how_to_get_lines(changes.at[0]));
	add_rerun(out, &own->conclusion.confirmation, this_program());
	buf_printf(out, "\n");
}

static void add_series_and_notes(struct buf *out, const struct result *result)
{
	const struct notes first = result->pairs.at->notes;

	add_series(out, result);
	buf_printf(out, "\n");
	add_items(out,
		  "Note: ", standalone_texts(result->notes, NOTES_FOR_SCRIPTS & ~NOTES_ON_METHOD));
	add_items(out, "", texts_of(first, NOTES_ON_GAPS));
	add_wrapped(out, "", paragraph_of(first, NOTES_ON_METHOD));
}

static void add_one_kernel(struct buf *out, const struct result *result)
{
	const struct dataset *data = result->comparison->sides.at[0];

	add_wrapped(out, "Kernel: ", side_title(data));
	add_warnings(out, result->notes);
	add_values(out, data);
	add_wrapped(out, "", paragraph_of(result->notes, NOTES_ON_METHOD));
}

const char *result_as_text(const struct result *result, enum length length)
{
	struct buf out = { 0 };

	buf_add(&out, "", 0);
	if (result->comparison->sides.n == 1)
		add_one_kernel(&out, result);
	for_each(own, &result->pairs)
		if (length == IN_FULL || !result->is_series)
			with_temporaries(add_pair(&out, own, length));
	if (result->is_series)
		add_series_and_notes(&out, result);
	else
		add_conclusions(&out, result);
	return out.text;
}

static const struct output_format text = { "text", result_as_text, timeline_as_text, false };
REGISTER(output_formats, 10, text);
