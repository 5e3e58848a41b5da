// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replacing names, addresses and paths in a text.  Each gets an alias of its own, the
 * same in every file, so that hosts and points which differed still do.
 */
#include "harness/privacy/privacy.h"

#define SYSTEMD_HYPHEN "\\x2d" /* in the name of a unit */

static const char *anonymize_path(struct aliases *aliases, const char *path)
{
	const char *tail = within_kernel_tree(path);

	if (is_public_path(path) ||
	    (starts_with(path, "/path") && !path[5 + strspn(path + 5, "0123456789")]))
		return path;
	return tail ?: alias_for(aliases, "/path", path);
}

static const char *anonymize_word(struct aliases *aliases, const char *word)
{
	const char *slash = strchr(word, '/'), *at = strchr(word, '@'), *colon = strchr(word, ':');
	const size_t len = strlen(word);
	const bool is_version = map_find(&aliases->versions, word) >= 0;

	if (is_version)
		return word;
	if (is_address(replace_all(word, SYSTEMD_HYPHEN, "-")) &&
	    !(slash && slash < strpbrk(word, ".:-")))
		return alias_for(aliases, "address", word);
	if (len > 1 && strchr(".:", word[len - 1]))
		return format("%s%c", anonymize_word(aliases, copy_text(word, len - 1)),
			      word[len - 1]);
	if (colon && starts_with(colon, "://"))
		return format("%s://%s", text_before(word, ":"), alias_for(aliases, "host", word));
	if (colon)
		return format("%s:%s", anonymize_word(aliases, text_before(word, ":")),
			      anonymize_word(aliases, colon + 1));
	if (slash && (strchr("/~$", *word) || starts_with(word, "./") || starts_with(word, "../") ||
		      (*word == '-' && slash == word + 2)))
		return anonymize_path(aliases, word);
	if (at && at > word && isalnum((unsigned char)at[1]))
		return format("%s@%s", alias_for(aliases, "user", text_before(word, "@")),
			      alias_for(aliases, "host", at + 1));
	return is_domain(text_before(word, "/"), map_find(&aliases->test_names, word) < 0) ?
		       alias_for(aliases, "host", word) :
		       word;
}

/* Whole words only. */
static const char *replace_name(const char *text, const struct fact *name)
{
	const size_t len = strlen(name->key);
	const char *start = text;
	struct buf out = { 0 };

	for (const char *hit; (hit = strstr(text, name->key)); text = hit + len) {
		const unsigned char before = hit > start ? hit[-1] : ' ', after = hit[len];
		const bool keep = isalnum(before) || before == '_' || isalnum(after) ||
				  after == '_';

		buf_add(&out, text, hit - text);
		buf_printf(&out, "%s", keep ? name->key : name->value);
	}
	if (text == start)
		return text;
	buf_add(&out, text, strlen(text));
	return out.text;
}

/* Only a few options hold commas and semicolons, which otherwise end a field or a parameter. */
static size_t value_length(const char *option, const char *value)
{
	const size_t len = strcspn(value, contains_any(option, "netconsole", "nfsroot") ?
						  " \t\r\n\"'" :
						  " \t\r\n\"',;");

	return len && starts_with(value + len - 1, "\\;") ? len - 1 : len;
}

/* Returns the length of what it replaces: a word, or an option with its value. */
static size_t add_word(struct buf *out, struct aliases *aliases, const char *text)
{
	size_t len = strcspn(text, BETWEEN_WORDS);

	while (starts_with(text + len, SYSTEMD_HYPHEN))
		len += 1 + strcspn(text + len + 1, BETWEEN_WORDS);

	const char *word = copy_text(text, len);

	if (text[len] == '=' && has_private_value(word)) {
		const size_t quotes = strspn(text + len + 1, "\""),
			     value = value_length(word, text + len + 1 + quotes);
		const char *alias = alias_for(aliases, HIDDEN,
					      copy_text(text + len + 1 + quotes, value));

		buf_add(out, text, len + 1 + quotes);
		buf_add(out, alias, value ? strlen(alias) : 0);
		return len + 1 + quotes + value;
	}
	/* What stands before = is an option, such as rcutree.use_softirq. */
	if (strpbrk(word, "./:@-x") && len < PATH_MAX && (text[len] != '=' || strpbrk(word, "/@")))
		word = anonymize_word(aliases, word);
	buf_add(out, word, strlen(word));
	return len;
}

const char *anonymize_text(struct aliases *aliases, const char *text)
{
	struct pool *word_pool = pool_new();
	struct buf out = { 0 };

	for_each(name, &aliases->names)
		if (strchr(name->key, '/'))
			text = replace_name(text, name);
	buf_add(&out, "", 0);
	while (*text) {
		const size_t between = strspn(text, BETWEEN_WORDS);

		buf_add(&out, text, between);
		text += between + in_pool(word_pool, add_word(&out, aliases, text + between));
		pool_clear(word_pool);
	}
	text = out.text;
	for_each(name, &aliases->names)
		text = replace_name(text, name);
	return text;
}
