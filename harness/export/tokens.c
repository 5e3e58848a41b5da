// SPDX-License-Identifier: GPL-2.0-only
/* Splitting C into tokens.  A string is one token, and so is a whole preprocessor line. */
#include "harness/export/export.h"

/* A backslash and what it escapes count as one. */
static const char *next_character(const char *at)
{
	return *at == '\\' && at[1] ? at + 2 : at + 1;
}

static const char *line_end(const char *at)
{
	while (*at && *at != '\n')
		at = next_character(at);
	return at;
}

static const char *skip_space(const char *at)
{
	for (;;) {
		if (isspace((unsigned char)*at))
			at++;
		else if (starts_with(at, "//"))
			at = line_end(at);
		else if (starts_with(at, "/*") && strstr(at + 2, "*/"))
			at = strstr(at + 2, "*/") + 2;
		else
			return at;
	}
}

static const char *token_end(const char *start)
{
	const char *at = start;

	if (*at == '#')
		return line_end(at);
	if (*at == '"' || *at == '\'') {
		for (at++; *at && *at != *start;)
			at = next_character(at);
		return *at ? at + 1 : at;
	}
	while (isalnum((unsigned char)*at) || *at == '_')
		at++;
	return at > start || !*at ? at : at + 1;
}

struct tokens tokenize(const char *source)
{
	struct tokens tokens = { 0 };

	for (int depth = 0;;) {
		const char *start = skip_space(source), *end = token_end(start);

		if (*start && strchr(")]}", *start))
			depth--;
		*push(&tokens) = (struct token){ copy_text(source, start - source),
						 copy_text(start, end - start),
						 *start ? depth : 0 };
		if (!*start)
			return tokens;
		if (strchr("([{", *start))
			depth++;
		source = end;
	}
}

struct token *next_token(struct token *token)
{
	return *token->text ? token + 1 : token;
}

struct token *closing_bracket(struct token *open)
{
	struct token *token = open + 1;

	while (token->depth > open->depth)
		token++;
	return token;
}

const char *tokens_text(const struct token *first, const struct token *end)
{
	struct buf text = { 0 };

	for (; first < end; first++)
		buf_printf(&text, "%s%s", first->space, first->text);
	return buf_text(&text);
}

/* The identifiers that the code uses, in macros too, and each "variable.member". */
void add_names(struct map *names, const char *source)
{
	const struct tokens tokens = tokenize(source);

	for_each(token, &tokens) {
		if (*token->text == '#')
			add_names(names, token->text + 1);
		map_intern(names, token->text);
		if (*token->text == '.' && token > tokens.at)
			map_intern(names, format("%s.%s", token[-1].text, token[1].text));
	}
}
