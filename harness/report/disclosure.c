// SPDX-License-Identifier: GPL-2.0-only
/* A report has to quote the user's commands.  They are listed, to be checked before it is sent. */
#include "harness/report/report.h"

#define MAX_PASTED 10 /* a table may have thousands of rows */

static void add_commands_run(struct map *commands, const struct dataset *data)
{
	for_each(boot, &data->boots) {
		for_each(item, &boot->facts) {
			const struct strings words =
				words_of(same(item->key, "command") ? item->value : "");

			for (size_t i = 1; i < words.n; i++)
				if (same(words.at[i - 1], "--exec"))
					map_intern(commands, printable(words.at[i]));
		}
	}
	for_each(record, &data->records)
		if (command_of(&record->key))
			map_intern(commands, printable(command_of(&record->key)));
}

/* A number needs no second look. */
static void add_pasted_text(struct map *texts, const struct dataset *data)
{
	for_each(record, &data->records)
		for_each_in(item, split_items(data->ours ? "" : record->key.params))
			if (!parse_real(text_after(*item, "=") ?: *item, &(double){ 0 }))
				map_intern(texts,
					   record->tool ? text_after(*item, "=") ?: *item : *item);
}

void say_what_is_sent(const struct report *report)
{
	struct map commands = { 0 }, pasted = { 0 };

	for_each(side, &report->result->all->comparison->sides) {
		add_commands_run(&commands, *side);
		add_pasted_text(&pasted, *side);
	}
	for_each_in(note, texts_of(report->result->notes, NOTE_UNJUDGED))
		map_intern(&pasted, *note);
	if (!report->aliases)
		say("This report is not anonymized: it has names, paths and the kernel's whole command line.");
	else if (report->aliases->parameters.keys.n)
		say("The report hides these kernel parameters, or their values: %s. --no-anonymize keeps them.",
		    join(report->aliases->parameters.keys, ", "));
	if (commands.keys.n + pasted.keys.n)
		say("The report quotes the following. Check that it holds no secret before you send it:");
	for_each(command, &commands.keys)
		say("  %s", *command);
	for (size_t i = 0; i < MIN(pasted.keys.n, MAX_PASTED); i++)
		say("  %s", pasted.keys.at[i]);
	if (pasted.keys.n > MAX_PASTED)
		say("  and %zu more, which comparison.csv has", pasted.keys.n - MAX_PASTED);
}
