// SPDX-License-Identifier: GPL-2.0-only
/* The names and paths that results are known to hold, and what stands for each. */
#include "harness/privacy/privacy.h"

#define MIN_NAME_WITHIN 5 /* letters; a shorter name may be part of any word */

const char *alias_for(struct aliases *aliases, const char *kind, const char *text)
{
	return format("%s%zu", kind,
		      in_pool(aliases->pool, map_intern(&aliases->hidden, text)) + 1);
}

static void add_name(struct aliases *aliases, const char *name, const char *kind)
{
	/* These identify nobody, and also occur as in root=/dev/sda and /proc/sys/vm. */
	static const char common[] =
		"root (none) localhost linux debian ubuntu fedora kernel mm vm sys proc";

	if (*name && !matches_any(name, common) && !*fact(&aliases->names, name))
		with_pool(aliases->pool)
			add_fact(&aliases->names, xstrdup(name), alias_for(aliases, kind, name));
}

static void add_login(struct aliases *aliases, const char *login)
{
	const char *at = strchr(login, '@'), *host = at ? at + 1 : login;

	add_name(aliases, host, "host");
	if (!is_address(host)) {
		add_name(aliases,
			 strchr(text_after(host, ".") ?: "", '.') ? text_after(host, ".") : "",
			 "domain");
		add_name(aliases, text_before(host, ".:"), "host");
	}
	if (at)
		add_name(aliases, copy_text(login, at - login), "user");
}

/* A path that is relative or has a space looks like other text, so it has to be known. */
static void add_path(struct aliases *aliases, const char *path)
{
	if (strchr(path, '/') && !is_public_path(path) && (!direction_of(path) || is_size(path)) &&
	    (*path != '/' || strpbrk(path, BETWEEN_WORDS)))
		add_name(aliases, path, "/path");
}

static void add_paths_in(struct aliases *aliases, const char *command)
{
	const struct strings quoted = split(format(" %s", command), "'\"");

	for (size_t i = 1; i < quoted.n; i += 2)
		if (*quoted.at[i] == '/')
			add_path(aliases, quoted.at[i]);
	for_each_in(word, split(command, BETWEEN_WORDS))
		add_path(aliases, *word);
}

/* Undoes shell_quote(), and parts "--option=value". */
struct strings words_of(const char *command_line)
{
	struct strings words = { 0 };

	for (const char *at = command_line; *at; at = skip_prefix(at, " ")) {
		struct buf word = { 0 };

		for (bool quoted = false; *at && (quoted || *at != ' '); at++) {
			if (!quoted && *at == '\\' && at[1])
				buf_add(&word, ++at, 1);
			else if (*at == '\'')
				quoted = !quoted;
			else
				buf_add(&word, at, 1);
		}
		if (starts_with(buf_text(&word), "--") && strchr(buf_text(&word), '='))
			strings_add_all(&words, text_before(word.text, "="),
					text_after(word.text, "="));
		else
			strings_add(&words, buf_text(&word));
	}
	return words;
}

static void add_options(struct aliases *aliases, const char *command_line)
{
	const struct strings words = words_of(command_line);

	for (size_t i = 1; i < words.n; i++) {
		const char *option = words.at[i - 1], *value = words.at[i];

		if (matches_any(option, "--dir --out --report --git --config"))
			add_path(aliases, value);
		else if (matches_any(option, "--kernel --initrd --debug"))
			add_path(aliases, text_after(value, "=") ?: "");
		else if (same(option, "--exec") || same(option, "--set") ||
			 same(option, "--boot-command"))
			add_paths_in(aliases, value);
		else if (same(option, "--host"))
			add_login(aliases, value);
	}
}

static int longest_first(const void *a, const void *b)
{
	return CMP(strlen(((const struct fact *)b)->key), strlen(((const struct fact *)a)->key));
}

static void add_fact_names(struct aliases *aliases, const struct fact *item)
{
	if (matches_any(item->key, "host hostname qemu_host"))
		add_login(aliases, replace_all(item->value, "ssh://", ""));
	else if (same(item->key, "user") || same(item->key, "driven_by"))
		add_name(aliases, item->value, "user");
	else if (same(item->key, "folder"))
		add_path(aliases, item->value);
	else if (same(item->key, "command"))
		add_options(aliases, item->value);
}

/* A file's label may show the folders above it. */
static void add_home_owner(struct aliases *aliases, const char *path)
{
	const char *home = text_after(path ?: "", "home/");

	if (home)
		add_name(aliases, text_before(home, "/"), "user");
}

/*
 * A label such as 6.6.87.1 must not be taken for an IP address.  And a label may hold a host's name
 * in another case or as part of a word, where it would not be found later.
 */
static void add_label(struct aliases *aliases, const char *label)
{
	const char *sent = label;

	if (matches_any(label, "*([!0-9./])[0-9].[0-9]*([!@/])"))
		map_intern(&aliases->versions, label);
	for_each(name, &aliases->names) {
		const char *hit = strlen(name->key) >= MIN_NAME_WITHIN ?
					  strcasestr(sent, name->key) :
					  NULL;

		if (hit)
			sent = format("%.*s%s%s", (int)(hit - sent), sent, name->value,
				      hit + strlen(name->key));
	}
	if (sent != label)
		add_fact(&aliases->names, xstrdup(label), sent);
}

struct aliases *make_aliases(const struct datasets *sides)
{
	struct aliases *aliases = xalloc(sizeof(*aliases));

	aliases->pool = pool_new();
	for_each(side, sides) {
		for_each(boot, &(*side)->boots)
			for_each(item, &boot->facts)
				add_fact_names(aliases, item);
		for_each(login, &(*side)->logins.keys)
			add_login(aliases, *login);
		add_home_owner(aliases, (*side)->path);
		for_each(name, &(*side)->workload_names.keys)
			map_intern(&aliases->test_names, *name);
		for_each(series, &(*side)->series)
			map_intern(&aliases->test_names, series->metric);
		for_each(record, &(*side)->records)
			if (record->tool || command_of(&record->key))
				add_paths_in(aliases,
					     command_of(&record->key) ?: record->key.params);
	}
	for_each(side, sides) {
		add_label(aliases, (*side)->label);
		add_label(aliases, dataset_fact(*side, "release"));
	}
	sort_list(&aliases->names, longest_first);
	return aliases;
}
