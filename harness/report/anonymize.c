// SPDX-License-Identifier: GPL-2.0-only
/* Taking host names, user names and disk identifiers out of text. */
#include <regex.h>

#include "harness/report/report.h"

/* What each pattern's second group matches is replaced. */
static const char *const patterns[] = {
	"(\\()([^ ()@]+@[^ ()]+)\\)", /* the builder, in /proc/version */
	"(/home/|/Users/)([^/ ,\"']+)",
	"(\\b(root|resume|nfsroot|ip|hostname|netconsole|cryptdevice|ostree|rd\\.[a-z.]+|systemd\\.(machine_id|hostname))=)([^ \"]+)",
	"((UUID|LABEL)=|/dev/(disk|mapper)/)([^ ,\"]+)",
	"()([0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12})",
	"(CONFIG_DEFAULT_HOSTNAME=\")([^\"]+)",
};
static const size_t hidden_groups[] = { 2, 2, 4, 4, 2, 2 };

static void add_name(struct facts *aliases, const char *name, const char *kind)
{
	/* "root" and "(none)" identify nobody, and also occur as in root=/dev/sda. */
	if (*name && !same(name, "root") && !same(name, "(none)") && !*fact(aliases, name))
		add_fact(aliases, name, format("%s%zu", kind, aliases->n + 1));
}

static void add_login(struct facts *aliases, const char *login)
{
	const char *at = strchr(login, '@'), *host = at ? at + 1 : login;

	add_name(aliases, host, "host");
	if (!isdigit((unsigned char)*host))
		add_name(aliases, text_before(host, "."), "host");
	if (at)
		add_name(aliases, copy_text(login, at - login), "user");
}

struct facts make_aliases(const struct datasets *sides)
{
	struct facts aliases = { 0 };

	for_each(side, sides) {
		for_each(boot, &(*side)->boots) {
			add_login(&aliases, replace_all(fact(&boot->facts, "host"), "ssh://", ""));
			add_login(&aliases, fact(&boot->facts, "hostname"));
			add_name(&aliases, fact(&boot->facts, "user"), "user");
			add_name(&aliases, fact(&boot->facts, "driven_by"), "user");
		}
	}
	return aliases;
}

static const char *replace_matches(const char *text, const char *pattern, size_t group)
{
	struct buf out = { 0 };
	regmatch_t found[5];
	regex_t regex;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE))
		die("cannot compile %s", pattern);
	for (; regexec(&regex, text, ARRAY_SIZE(found), found, 0) == 0;
	     text += found[group].rm_eo) {
		buf_add(&out, text, found[group].rm_so);
		buf_printf(&out, "hidden");
	}
	regfree(&regex);
	buf_add(&out, text, strlen(text));
	return out.text;
}

/* Whole words only, and never a whole CSV field: a user may well be called "base". */
static const char *replace_word(const char *text, const char *word, const char *with)
{
	const char *start = text;
	struct buf out = { 0 };

	for (const char *hit; (hit = strstr(text, word)); text = hit + strlen(word)) {
		const unsigned char before = hit > start ? hit[-1] : ' ', after = hit[strlen(word)];
		const bool inside = isalnum(before) || before == '_' || isalnum(after) ||
				    after == '_';

		buf_add(&out, text, hit - text);
		buf_printf(&out, "%s", inside || (before == ',' && after == ',') ? word : with);
	}
	buf_add(&out, text, strlen(text));
	return out.text;
}

const char *anonymize_text(const struct facts *aliases, const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++)
		text = replace_matches(text, patterns[i], hidden_groups[i]);
	for_each(name, aliases)
		text = replace_word(text, name->key, name->value);
	return text;
}
