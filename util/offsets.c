// SPDX-License-Identifier: GPL-2.0-only
/*
 * A rising list of offsets as text.  Each is given by its distance from the one before: as one hex
 * digit if that is enough, as it is between most instructions, and otherwise in brackets.
 */
#include "util/util.h"

#define MAX_TEXT_BYTES (MAX_ROW_BYTES - 4 * KIB) /* so that it fits in a row */

const char *offsets_text(struct offsets rising)
{
	struct buf text = { 0 };
	uint32_t last = 0;

	for_each(offset, &rising) {
		if (text.len < MAX_TEXT_BYTES)
			buf_printf(&text, *offset - last < 16 ? "%x" : "(%x)", *offset - last);
		last = *offset;
	}
	return buf_text(&text);
}

struct offsets parse_offsets(const char *text)
{
	struct offsets offsets = { 0 };

	for (uint32_t last = 0; *text; text += *text != '\0') {
		const char digit[] = { *text, '\0' };

		last += strtoul(*text == '(' ? text + 1 : digit, NULL, 16);
		*push(&offsets) = last;
		text = *text == '(' ? strchrnul(text, ')') : text;
	}
	return offsets;
}
