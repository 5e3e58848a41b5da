// SPDX-License-Identifier: GPL-2.0-only
/* Strings, and the quoting that keeps a user's text from becoming code. */
#include "util/util.h"

static void buf_reserve(struct buf *buf, size_t more)
{
	if (!buf->text || buf->len + more >= buf->room) {
		buf->room = MAX(2 * buf->room, buf->len + more + 1);
		buf->text = xrealloc(buf->text, buf->room);
	}
}

void buf_add(struct buf *buf, const void *data, size_t len)
{
	buf_reserve(buf, len);
	if (len)
		memcpy(buf->text + buf->len, data, len);
	buf->len += len;
	buf->text[buf->len] = '\0';
}

PRINTF_LIKE(2, 0) static void buf_vprintf(struct buf *buf, const char *fmt, va_list args)
{
	char *text;
	const int len = vasprintf(&text, fmt, args);

	if (len < 0)
		die(EXIT_UNMEASURED, "out of memory");
	buf_add(buf, text, len);
	free(text);
}

void buf_printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buf_vprintf(buf, fmt, args);
	va_end(args);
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

char *vformat(const char *fmt, va_list args)
{
	struct buf buf = { 0 };

	buf_vprintf(&buf, fmt, args);
	return buf.text;
}

char *format(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	char *text = vformat(fmt, args);
	va_end(args);
	return text;
}

char *copy_text(const char *text, size_t len)
{
	return memcpy(xalloc(len + 1), text, len);
}

char *xstrdup(const char *text)
{
	return copy_text(text, strlen(text));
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

int strings_find(const struct strings *list, const char *text)
{
	for (size_t i = 0; i < list->n; i++)
		if (same(list->at[i], text))
			return (int)i;
	return -1;
}

bool strings_add_new(struct strings *list, const char *text)
{
	if (strings_find(list, text) >= 0)
		return false;
	strings_add(list, text);
	return true;
}

struct strings split(const char *text, const char *separators)
{
	struct strings pieces = { 0 };

	while (text && *(text += strspn(text, separators))) {
		const size_t len = strcspn(text, separators);

		strings_add(&pieces, copy_text(text, len));
		text += len;
	}
	return pieces;
}

char *join(const struct strings *list, const char *separator)
{
	struct buf buf = { 0 };

	buf_add(&buf, "", 0);
	for_each(item, list)
		buf_item(&buf, separator, *item);
	return buf.text;
}

const char *escape_item(const char *text)
{
	return replace_all(replace_all(replace_all(text, "\\", "\\\\"), ";", "\\;"), "\n", "\\n");
}

struct strings split_items(const char *text)
{
	struct strings items = { 0 };

	while (*text) {
		struct buf item = { 0 };

		for (; *text && *text != ';'; text++) {
			const bool escaped = *text == '\\' && text[1];

			text += escaped;
			buf_add(&item, escaped && *text == 'n' ? "\n" : text, 1);
		}
		if (item.len)
			strings_add(&items, item.text);
		text += *text == ';';
	}
	return items;
}

const char *without_time(const char *log_line)
{
	return *log_line == '[' && strstr(log_line, "] ") ? strstr(log_line, "] ") + 2 : log_line;
}

bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix)
{
	const size_t len = strlen(text), tail = strlen(suffix);

	return len >= tail && same(text + len - tail, suffix);
}

bool contains_any(const char *text, const char *const *needles)
{
	for (; *needles; needles++)
		if (strstr(text, *needles))
			return true;
	return false;
}

char *replace_all(const char *text, const char *from, const char *to)
{
	struct buf buf = { 0 };

	for (const char *hit; (hit = strstr(text, from)); text = hit + strlen(from)) {
		buf_add(&buf, text, hit - text);
		buf_add(&buf, to, strlen(to));
	}
	buf_add(&buf, text, strlen(text));
	return buf.text;
}

static bool only_alnum_or(const char *text, const char *others)
{
	for (; *text; text++)
		if (!isalnum((unsigned char)*text) && !strchr(others, *text))
			return false;
	return true;
}

const char *shell_quote(const char *text)
{
	if (*text && only_alnum_or(text, "_-+=.,/:%@"))
		return text;
	return format("'%s'", replace_all(text, "'", "'\\''"));
}

/* The length of the printable UTF-8 character at c, or 0. */
static size_t character_length(const unsigned char *c)
{
	const size_t len = *c < 0x80 ? 1 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;

	if (*c < ' ' || (*c >= 0x7f && *c < 0xc2) || *c > 0xf4 || (*c == 0xc2 && c[1] < 0xa0))
		return 0;
	for (size_t i = 1; i < len; i++)
		if ((c[i] & 0xc0) != 0x80)
			return 0;
	return len;
}

char *printable(const char *text)
{
	char *copy = copy_text(text, strlen(text));

	for (char *c = copy; *c;) {
		const size_t len = character_length((unsigned char *)c);

		if (!len)
			*c = isspace((unsigned char)*c) ? ' ' : '?';
		c += MAX(len, 1);
	}
	return copy;
}

void say(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	const char *line = printable(vformat(fmt, args));
	va_end(args);
	fflush(stdout);
	/* On a terminal, take the progress line's place. */
	fprintf(stderr, "%s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", line);
}

const char *shortened(const char *text, size_t width)
{
	return strlen(text) > width ? printable(format("%.*s...", (int)width - 3, text)) : text;
}

/* Text that had to change gets its hash, so that two texts never share a name. */
char *file_name_for(const char *text)
{
	char *name = copy_text(text, MIN(strlen(text), 100));

	for (char *c = name; *c; c++)
		if (!isalnum((unsigned char)*c) && (c == name || !strchr("_-+.", *c)))
			*c = '_';
	return *name && same(name, text) ? name :
					   format("%s-%.6s", *name ? name : "_", hash_text(text));
}

/* FNV-1a, with a last mix so that every bit depends on the final bytes. */
uint64_t hash_bytes(const void *data, size_t len)
{
	const unsigned char *bytes = data;
	uint64_t hash = 0xcbf29ce484222325;

	for (size_t i = 0; i < len; i++)
		hash = (hash ^ bytes[i]) * 0x100000001b3;
	hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

const char *hash_text(const char *text)
{
	return format("%016llx", (unsigned long long)hash_bytes(text, strlen(text)));
}

const char *embedded(const char *path)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (same(file->path, path))
			return file->text;
	return NULL;
}
