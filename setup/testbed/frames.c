// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame is "\n@faultline CHANNEL LENGTH HASH\n" and then the text.  A login
 * banner, line noise or a frame that a crash cut short is passed over.
 */
#include "setup/testbed/testbed.h"

#define MAGIC "\n@faultline "
#define HEADER_LENGTH (sizeof(MAGIC "X 01234567 0123456789abcdef\n") - 1)
#define MAX_FRAME (16 * MIB)

const char *frame(enum channel channel, const char *text)
{
	return format(MAGIC "%c %08zx %s\n%s", channel, strlen(text), hash_text(text), text);
}

void take_frames(struct buf *pending, const char *bytes, size_t len, const struct output *output)
{
	buf_add(pending, bytes, len);

	const char *at = pending->text, *end = at + pending->len;

	while ((size_t)(end - at) >= HEADER_LENGTH) {
		const size_t length = starts_with(at, MAGIC) ?
					      strtoul(at + strlen(MAGIC "X "), NULL, 16) :
					      SIZE_MAX;

		if (length > MAX_FRAME) {
			at++;
			continue;
		}
		if ((size_t)(end - at) < HEADER_LENGTH + length)
			break;

		const enum channel channel = (unsigned char)at[strlen(MAGIC)];
		const char *text = copy_text(at + HEADER_LENGTH, length);
		const bool whole = strlen(text) == length && starts_with(at, frame(channel, text));

		if (whole)
			output->put(output->context, channel, text);
		at += whole ? HEADER_LENGTH + length : 1;
	}
	pending->len = end - at;
	memmove(pending->text, at, pending->len + 1);
}
