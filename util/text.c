// SPDX-License-Identifier: GPL-2.0-only
/* Strings, and the quoting that keeps a user's text from becoming code. */
#include <fnmatch.h>

#include "util/util.h"

void buf_add(struct buf *buf, const void *data, size_t len)
{
	if (!buf->text || buf->len + len >= buf->room) {
		buf->room = MAX(2 * buf->room, buf->len + len + 1);
		buf->text = xrealloc(buf->text, buf->room);
	}
	if (len)
		memcpy(buf->text + buf->len, data, len);
	buf->len += len;
	buf->text[buf->len] = '\0';
}

char *buf_printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	const int len = vasprintf(&text, fmt, args);

	va_end(args);
	if (len < 0)
		die("out of memory");
	buf_add(buf, text, len);
	free(text);
	return buf->text;
}

void buf_item(struct buf *buf, const char *separator, const char *item)
{
	if (*item)
		buf_printf(buf, "%s%s", buf->len ? separator : "", item);
}

const char *buf_text(const struct buf *buf)
{
	return buf->text ?: "";
}

char *copy_text(const char *text, size_t len)
{
	return memcpy(xalloc(len + 1), text, len);
}

char *xstrdup(const char *text)
{
	return copy_text(text, strlen(text));
}

char *lower_case(const char *text)
{
	char *copy = xstrdup(text);

	for (char *c = copy; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return copy;
}

char *text_before(const char *text, const char *stops)
{
	return copy_text(text, strcspn(text, stops));
}

const char *text_after(const char *text, const char *mark)
{
	const char *found = text ? strstr(text, mark) : NULL;

	return found ? found + strlen(mark) : NULL;
}

char *trim(char *text)
{
	size_t len = strlen(text);

	while (len && isspace((unsigned char)text[len - 1]))
		text[--len] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

void strings_add(struct strings *list, const char *text)
{
	*push(list) = text;
}

struct strings copy_strings(const char *const *texts)
{
	struct strings list = { 0 };

	while (*texts)
		strings_add(&list, *texts++);
	return list;
}

int strings_find(struct strings list, const char *text)
{
	for (size_t i = 0; i < list.n; i++)
		if (same(list.at[i], text))
			return (int)i;
	return -1;
}

bool strings_add_new(struct strings *list, const char *text)
{
	if (strings_find(*list, text) >= 0)
		return false;
	strings_add(list, text);
	return true;
}

struct strings split(const char *text, const char *separators)
{
	struct strings pieces = { 0 };

	while (text && *(text += strspn(text, separators))) {
		strings_add(&pieces, text_before(text, separators));
		text += strcspn(text, separators);
	}
	return pieces;
}

char *join(struct strings list, const char *separator)
{
	struct buf buf = { 0 };

	buf_add(&buf, "", 0);
	for_each(item, &list)
		buf_item(&buf, separator, *item);
	return buf.text;
}

const char *escape_item(const char *text)
{
	return replace_all(text, "\\", "\\\\", ";", "\\;", "\n", "\\n");
}

struct strings split_items(const char *text)
{
	struct strings items = { 0 };

	while (*text) {
		struct buf item = { 0 };

		for (; *text && *text != ';'; text++) {
			const bool escaped = *text == '\\' && text[1];

			if (escaped)
				text++;
			buf_add(&item, escaped && *text == 'n' ? "\n" : text, 1);
		}
		if (item.len)
			strings_add(&items, item.text);
		text = skip_prefix(text, ";");
	}
	return items;
}

struct strings split_cmdline(const char *cmdline)
{
	struct strings words = { 0 };

	for (const char *at = cmdline; *(at += strspn(at, " "));) {
		const char *start = at;

		for (bool quoted = false; *at && (quoted || *at != ' '); at++)
			if (*at == '"')
				quoted = !quoted;
		strings_add(&words, copy_text(start, at - start));
	}
	return words;
}

bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

const char *skip_prefix(const char *text, const char *prefix)
{
	return starts_with(text, prefix) ? text + strlen(prefix) : text;
}

bool starts_with_one_of(const char *text, const char *const *prefixes)
{
	while (*prefixes && !starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

bool ends_with(const char *text, const char *suffix)
{
	const size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && same(text + len - tail, suffix);
}

bool contains_one_of(const char *text, const char *const *needles)
{
	for (; *needles; needles++)
		if (strstr(text, *needles))
			return true;
	return false;
}

bool matches_any(const char *text, const char *patterns)
{
	for_each_in(pattern, split(patterns, " "))
		if (!fnmatch(*pattern, text, FNM_EXTMATCH))
			return true;
	return false;
}

bool is_listed(const char *list, const char *word)
{
	for (const char *hit = list; *word && (hit = strcasestr(hit, word)); hit++)
		if (hit > list && hit[-1] == ' ' && hit[strlen(word)] == ' ')
			return true;
	return false;
}

char *replace_pairs(const char *text, const char *const *pairs)
{
	struct buf buf = { 0 };

	for (const char *hit; (hit = strstr(text, pairs[0])); text = hit + strlen(pairs[0])) {
		buf_add(&buf, text, hit - text);
		buf_add(&buf, pairs[1], strlen(pairs[1]));
	}
	buf_add(&buf, text, strlen(text));
	return pairs[2] ? replace_pairs(buf.text, pairs + 2) : buf.text;
}

const char *shell_quote(const char *text)
{
	const char *c = text;

	while (*c && (isalnum((unsigned char)*c) || strchr("_-+=.,/:%@", *c)))
		c++;
	return *text && !*c ? text : format("'%s'", replace_all(text, "'", "'\\''"));
}

size_t character_length(const char *text)
{
	const unsigned char *c = (const unsigned char *)text;
	const size_t len = *c < 0x80 ? 1 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;

	/* ASCII's control characters, bytes that start no character, and Unicode's C1 controls */
	if (*c < ' ' || (*c >= 0x7f && *c < 0xc2) || *c > 0xf4 || (*c == 0xc2 && c[1] < 0xa0))
		return 0;
	for (size_t i = 1; i < len; i++)
		if ((c[i] & 0xc0) != 0x80)
			return 0;
	return len;
}

char *printable(const char *text)
{
	char *copy = xstrdup(text);

	for (char *c = copy; *c;) {
		const size_t len = character_length(c);

		if (!len)
			*c = isspace((unsigned char)*c) ? ' ' : '?';
		c += MAX(len, 1);
	}
	return copy;
}

const char *skip_escape(const char *at)
{
	const char *last = at;

	if (at[1] == '[') /* a colour or the like */
		last = at + 2 + strspn(at + 2, DIGITS ";?");
	else if (at[1] == '(') /* a character set, with which fish ends a colour */
		last = at + 2;
	else if (at[1] == ']') /* a window's title */
		last = at + 1 + strcspn(at + 1, "\a\n\033");
	return *last && *last != '\n' ? last + 1 : last;
}

/* On a terminal it replaces the progress line. */
void say_line(const char *text)
{
	fflush(stdout);
	fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", printable(text));
}

void show_status(const char *text, bool logged)
{
	struct winsize window = { 0 };

	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0)
		fprintf(stderr, "\r\033[K%.*s", (window.ws_col ?: 80) - 1, printable(text));
	else if (logged)
		fprintf(stderr, "%s\n", printable(text));
}

const char *shortened(const char *text, size_t width)
{
	size_t kept = MAX(width, strlen("...")) - strlen("...");

	if (strlen(text) <= width)
		return text;
	while (kept && (text[kept] & 0xc0) == 0x80) /* inside a character */
		kept--;
	return printable(format("%.*s...", (int)kept, text));
}

/* A text that has to be changed gets its hash appended, so that two texts never share a name. */
char *file_name_for(const char *text)
{
	char *name = copy_text(text, MIN(strlen(text), 100));

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && (c == name || !strchr("_-+.", *c)))
			*c = '_';
	return *name && same(name, text) ? name :
					   format("%s-%.6s", *name ? name : "_", hash_text(text));
}

const char *embedded(const char *path)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (same(file->path, path))
			return file->text;
	return NULL;
}
