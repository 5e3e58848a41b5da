/* SPDX-License-Identifier: GPL-2.0-only */
/* A workload's own source, with just enough around it to build alone. */
#ifndef FAULTLINE_EXPORT_H
#define FAULTLINE_EXPORT_H

#include "harness/model/model.h"

/* tokens.c: C source that can be edited without knowing how it is laid out */
struct token {
	const char *space, *text; /* space: the blanks and comments before it */
	int depth;		  /* how many brackets are around it */
};

DEFINE_LIST(tokens, struct token);

struct tokens tokenize(const char *source);	   /* the last token's text is "" */
struct token *next_token(struct token *token);	   /* the last token is its own next */
struct token *closing_bracket(struct token *open); /* or the last token */
const char *tokens_text(const struct token *first, const struct token *end);
void add_names(struct map *names, const char *source);

/* export.c */
const char *export_reproducer(const struct entry *entry, double seconds, bool of_memory);

#endif
