// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which functions a series changes.  Each version of a file is split into its top-level items, and
 * they are compared by their tokens.  So a comment is no change.
 */
#include "harness/export/export.h"
#include "harness/gate/gate.h"

#define NO_CODE                                                                                 \
	"Documentation/* tools/testing/* samples/* LICENSES/* *.rst *.txt MAINTAINERS CREDITS " \
	"README .mailmap *.gitignore"
#define ANNOTATIONS \
	" __attribute__ __acquires __releases __must_hold __cond_acquires __aligned __printf "

struct item {
	const char *text;     /* with the conditions that it stands under */
	const char *function; /* its name, if it is one */
	struct line_range lines;
};

struct items {
	struct item *at;
	size_t n;
	struct map texts;
	const char *whole; /* the file's tokens */
};

static bool is_directive(const char *text)
{
	return *text == '#';
}

static const char *words_of(const struct token *first, const struct token *end)
{
	struct buf text = { 0 };

	for (const struct token *token = first; token < end; token++) {
		const struct tokens inner = tokenize(is_directive(token->text) ? token->text + 1 :
										 "");

		buf_item(&text, " ",
			 is_directive(token->text) ?
				 format("#%s", words_of(inner.at, inner.at + inner.n - 1)) :
				 token->text);
	}
	return buf_text(&text);
}

/* By the last list of parameters before its body.  Returns NULL for any other item. */
static const char *function_name(const struct token *first)
{
	const char *name = NULL;

	for (const struct token *token = first; *token->text; token++) {
		if (token->depth != first->depth)
			continue;
		if (is_one_of(*token->text, "=;"))
			break;
		if (*token->text == '{')
			return name;
		/* What came before was a macro that needs no semicolon. */
		if (is_listed(" struct union enum ", token->text))
			name = NULL;
		if (*token->text != '(' || token == first || is_listed(ANNOTATIONS, token[-1].text))
			continue;
		name = strstr(token[-1].text, "SYSCALL_DEFINE") ? format("sys_%s", token[1].text) :
								  token[-1].text;
	}
	return NULL;
}

/* Both branches of an #if may open a brace, so one in the first column closes an item too. */
static const struct token *end_of_item(const struct token *first, bool is_function)
{
	const struct token *token = first;

	for (int depth = first->depth; *token->text && !is_directive(first->text); token++) {
		if (*token->text == '}' && ends_with(token->space, "\n"))
			depth = token->depth;
		if (token->depth <= depth && *token->text == (is_function ? '}' : ';'))
			break;
	}
	return *token->text ? token + 1 : token;
}

/* Returns whether it is a line such as #if or #endif. */
static bool follow_condition(struct strings *open, const char *text)
{
	if (starts_with(text, "#if"))
		strings_add(open, text);
	else if (starts_with(text, "#el") && open->n)
		open->at[open->n - 1] = format("%s %s", open->at[open->n - 1], text);
	else if (starts_with(text, "#endif") && open->n)
		open->n--;
	else
		return false;
	return true;
}

static struct items items_in(const char *source)
{
	const struct tokens tokens = tokenize(source);
	struct items items = { .whole = words_of(tokens.at, tokens.at + tokens.n) };
	struct strings open_ifs = { 0 };
	unsigned int line = 1;

	for (const struct token *token = tokens.at; *token->text;) {
		const char *name = is_directive(token->text) ? NULL : function_name(token);
		const struct token *end = end_of_item(token, name);
		const char *text = words_of(token, end);
		struct item item = { format("%s\n%s", text, join(open_ifs, "\n")), name,
				     .lines.first = line + count_lines(token->space) };
		bool is_condition = false;

		for (; token < end; token++) {
			line += count_lines(token->space) + count_lines(token->text);
			is_condition = is_directive(token->text) &&
				       follow_condition(&open_ifs, words_of(token, token + 1));
		}
		if (is_condition)
			continue;
		item.lines.last = line;
		*push(&items) = item;
		map_intern(&items.texts, item.text);
	}
	return items;
}

static struct changed_function *find_function(const struct changed_code *code, const char *file,
					      const char *name)
{
	for_each(function, &code->functions)
		if (same(function->file, file) && same(function->name, name))
			return function;
	return NULL;
}

/* A new variable or macro acts only through the functions that use it.  A header's may not. */
static bool acts_through_functions(const struct item *added, const char *file)
{
	return !is_directive(added->text) || starts_with(added->text, "#include") ||
	       (starts_with(added->text, "#define") && ends_with(file, ".c"));
}

void add_changes_of_source(struct changed_code *code, const char *file, const char *before,
			   const char *after)
{
	const struct items items[] = { [BEFORE] = items_in(before), [AFTER] = items_in(after) };
	const size_t functions_before = code->functions.n;
	bool acts_anywhere = false;

	for_each(item, &items[AFTER]) {
		if (map_find(&items[BEFORE].texts, item->text) >= 0)
			continue;
		if (item->function && !find_function(code, file, item->function))
			*push(&code->functions) =
				(struct changed_function){ .file = file, .name = item->function };
		acts_anywhere |= !item->function && !acts_through_functions(item, file);
	}
	for_each(item, &items[BEFORE]) {
		struct changed_function *function =
			item->function ? find_function(code, file, item->function) : NULL;

		if (map_find(&items[AFTER].texts, item->text) >= 0)
			continue;
		if (function)
			*push(&function->lines[BEFORE]) = item->lines;
		acts_anywhere |= !item->function;
	}
	for_each(item, &items[AFTER])
		if (item->function && map_find(&items[BEFORE].texts, item->text) < 0)
			*push(&find_function(code, file, item->function)->lines[AFTER]) =
				item->lines;
	if (acts_anywhere || (code->functions.n == functions_before &&
			      !same(items[BEFORE].whole, items[AFTER].whole)))
		strings_add(&code->other_files, file);
}

struct changed_code find_changed_code(const struct repository *repo, const char *from,
				      const char *to)
{
	struct changed_code code = { 0 };

	for_each_in(file, changed_files(repo, from, to)) {
		if (matches_any(*file, NO_CODE))
			continue;
		if (matches_any(*file, "*.c *.h"))
			add_changes_of_source(&code, *file, file_at_commit(repo, from, *file) ?: "",
					      file_at_commit(repo, to, *file) ?: "");
		else
			strings_add(&code.other_files, *file);
	}
	return code;
}
