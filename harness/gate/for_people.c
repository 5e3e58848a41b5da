// SPDX-License-Identifier: GPL-2.0-only
/* The gate's result as text for a mail, and as Markdown for a merge request. */
#include "harness/gate/gate.h"

#define MARKUP "\\`*_[]<>|&~$"

const char *gate_as_text(const struct gate *gate)
{
	struct buf out = { 0 };

	add_wrapped(&out, "", gate->summary);
	for_each_in(section, gate_sections(gate)) {
		add_paragraph(&out, format("%s:", section->title));
		for_each(item, &section->items) {
			add_wrapped(&out, "  - ", item->text);
			add_items(&out, "      ", item->details);
		}
		for_each(line, &section->verbatim)
			buf_printf(&out, "  %s\n", *line);
	}
	return out.text;
}

/* Between two letters an underscore is no markup, and a function's name can then be searched for.
 */
static const char *as_plain_text(const char *text)
{
	struct buf out = { 0 };

	for (const char *at = text; *at; at++) {
		const bool is_inside_word = *at == '_' && at > text &&
					    isalnum((unsigned char)at[-1]) &&
					    isalnum((unsigned char)at[1]);

		if ((is_one_of(*at, MARKUP) && !is_inside_word) ||
		    (at == text && is_one_of(*at, "+-#")))
			buf_add(&out, "\\", 1);
		buf_add(&out, at, 1);
	}
	return buf_text(&out);
}

const char *gate_as_markdown(const struct gate *gate)
{
	struct buf out = { 0 };

	buf_printf(&out, "## faultline gate\n\n**%s**\n", as_plain_text(gate->summary));
	for_each_in(section, gate_sections(gate)) {
		buf_printf(&out, "\n### %s\n\n", as_plain_text(section->title));
		for_each(item, &section->items) {
			buf_printf(&out, "- %s\n", as_plain_text(item->text));
			for_each(detail, &item->details)
				buf_printf(&out, "  - %s\n", as_plain_text(*detail));
		}
		for_each(line, &section->verbatim)
			buf_printf(&out, "    %s\n", *line);
	}
	return out.text;
}
