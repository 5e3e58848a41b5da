// SPDX-License-Identifier: GPL-2.0-only
/* Removes what a mail or a terminal adds to a text: quoting, encoding, colours and prompts. */
#include "harness/import/import.h"

#define MAX_PASTE_BYTES (16 * MIB) /* a larger file is read in place, as it is */
#define MAX_PROMPT 100

static bool holds(const struct input *input, const char *text)
{
	return memmem(input->text, input->end - input->text, text, strlen(text));
}

/* For a mail that was saved raw.  Lines that the encoding broke are joined again. */
static void decode_quoted_printable(struct buf *text)
{
	char *to = text->text;

	for (const char *at = text->text, *end = at + text->len; at < end; at++) {
		if (*at == '=' && strspn(at + 1, "0123456789ABCDEF") >= 2) {
			*to++ = (char)strtol((const char[]){ at[1], at[2], '\0' }, NULL, 16);
			at += 2;
		} else if (starts_with(at, "=\n") || starts_with(at, "=\r\n")) {
			at = strchr(at, '\n');
		} else {
			*to++ = *at;
		}
	}
	text->len = to - text->text;
	*to = '\0';
}

static const char *skip_quote_marks(const char *line, unsigned char *depth)
{
	for (const char *mark;
	     *(mark = line + strspn(line, " ")) == '>' && strchr(" \t>\r\n", mark[1]); (*depth)++)
		line = skip_prefix(mark + 1, " ");
	return line;
}

/* Drops escape sequences, and undoes the no-break spaces that an HTML mail makes of spaces. */
static void make_plain(struct buf *text)
{
	char *to = text->text;

	for (const char *at = text->text, *end = at + text->len; at < end;) {
		if (*at == '\033') {
			at = skip_escape(at);
		} else if (starts_with(at, NO_BREAK_SPACE)) {
			*to++ = ' ';
			at += strlen(NO_BREAK_SPACE);
		} else {
			*to++ = *at++;
		}
	}
	text->len = to - text->text;
	*to = '\0';
}

static struct quote_depths drop_quote_marks(struct buf *text)
{
	struct quote_depths depths = { 0 };
	char *to = text->text;

	for (const char *at = text->text, *end = at + text->len; at < end;) {
		at = skip_quote_marks(at, push(&depths));
		for (bool ended = false; at < end && !ended; *to++ = *at++)
			ended = *at == '\n' || (*at == '\r' && at[1] != '\n');
	}
	text->len = to - text->text;
	return depths;
}

struct quote_depths clean_paste(struct input *input)
{
	struct quote_depths depths = { 0 };
	struct buf text = { 0 };

	if ((size_t)(input->end - input->text) > MAX_PASTE_BYTES)
		return depths;

	const bool encoded = holds(input, "Encoding: quoted-printable") || holds(input, " =3D ") ||
			     holds(input, "real=09") || holds(input, "\n=09");

	if (!encoded && !holds(input, ">") && !holds(input, "\033") &&
	    !holds(input, NO_BREAK_SPACE))
		return depths;
	buf_add(&text, input->text, input->end - input->text);
	if (encoded)
		decode_quoted_printable(&text);

	make_plain(&text);
	depths = drop_quote_marks(&text);
	input->text = text.text;
	input->end = text.text + text.len;
	return depths;
}

/* Whether the `len` bytes before a sign such as $ are a prompt, and not a number or a sentence. */
static bool is_prompt(const char *text, size_t len)
{
	const char sign = text[len];

	if (!len)
		return true;
	if (is_digit(*text) || memchr(text, ',', len))
		return false;
	/* "me@host:~", "[me@host dir]" or "host:/ " */
	if (strcspn(text, "@~") < len || is_one_of(*text, "[/(") || memmem(text, len, ":/", 2))
		return true;
	/* One word: "sh-5.1$" or "host%" */
	return !memchr(text, ' ', len) &&
	       (is_one_of(sign, "$#") || (sign == '%' && is_letter(text[len - 1])));
}

const char *command_after_prompt(const char *line)
{
	static const char *const signs[] = { "$", "#", "%", ">", "❯" };

	if (starts_with(line, "+ ")) /* sh -x */
		return line + 2;
	for (const char *at = line; *at && at <= line + MAX_PROMPT; at++) {
		for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
			const char *after = skip_prefix(at, signs[i]);

			if (after > at && (!*after || *after == ' '))
				return is_prompt(line, at - line) ? after + strspn(after, " ") :
								    NULL;
		}
	}
	return NULL;
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '.' || c == '_' || c == '-';
}

/*
 * A user's name may have accents.  But the arrows and lines that decorate a prompt, which
 * start with the byte E2 in UTF-8, are not part of it.
 */
static const char *start_of_user(const char *line, const char *at)
{
	while (at > line && (is_in_name(at[-1]) || !isascii(at[-1])) &&
	       !(at - line >= 3 && at[-3] == '\xe2'))
		at--;
	return at;
}

/*
 * Collects each "user@host" that may be in a prompt, so that a report can hide it.  This
 * accepts more than command_after_prompt() does, since a miss would publish a name.
 */
void collect_logins(struct map *logins, const char *line)
{
	for (const char *at = line; (at = strchr(at, '@')) && at < line + MAX_PROMPT; at++) {
		const char *start = start_of_user(line, at), *end = at + 1;
		const char *command = command_after_prompt(line);
		bool opens_line = true; /* a two-line prompt has its sign on the next line */

		while (is_in_name(*end))
			end++;
		for (const char *before = line; before < start; before++)
			opens_line &= !isalpha((unsigned char)*before);
		if (start == at || end == at + 1 || (command && command <= start) ||
		    (start > line && start[-1] == '<'))
			continue;
		if (opens_line || command || strpbrk(end, "$#%>")) {
			char *login = copy_text(start, end - start);

			map_intern(logins, login);
			xfree(login);
		}
	}
}

bool is_decoration(const char *line)
{
	return starts_with(line, "```") || !line[strspn(line, " \t-=_*~.+|:[]#")];
}
