/* SPDX-License-Identifier: GPL-2.0-only */
/* What of the results may go to a public list, and the aliases for the rest. */
#ifndef FAULTLINE_PRIVACY_H
#define FAULTLINE_PRIVACY_H

#include "harness/store/store.h"
#include "harness/words/fields.h"
#include "harness/words/words.h"

/* values.c.  `pair` has the only side as its other one, or is NULL. */
const char *values_as_csv(struct datasets sides, const struct pair *pair);

/* aliases.c and anonymize.c */
#define BETWEEN_WORDS " \t\r\n\"'`,;()[]<>{}=|&\\"

struct aliases {
	struct pool *pool;
	struct map test_names; /* of workloads and metrics, which may have dots */
	struct map versions;   /* labels and releases, such as 6.6.87.1 */
	struct map hidden;     /* everything that has an alias, which numbers it */
	struct facts names;    /* what is hidden though its form does not show it to be private */
	struct map parameters; /* of the kernel, whose values were left out */
};

struct aliases *make_aliases(const struct datasets *sides);
const char *alias_for(struct aliases *aliases, const char *kind, const char *text); /* "host2" */
struct strings words_of(const char *command_line);
const char *anonymize_text(struct aliases *aliases, const char *text);

/* cmdline.c, public.c and public_files.c: the part of each that goes to a public list */
const char *public_cmdline(struct aliases *aliases, const char *cmdline);
const char *public_params(struct aliases *aliases, const char *workload, const char *params);
struct facts public_facts(struct aliases *aliases, struct facts facts);
void anonymize_imported(struct aliases *aliases, struct dataset *data);
const char *public_file(struct aliases *aliases, const char *path, importer *import); /* or NULL */

/* private.c */
bool is_address(const char *word); /* IP, MAC or UUID */
bool is_domain(const char *word, bool any_suffix);
bool has_private_value(const char *option);
bool is_public_path(const char *path);
const char *within_kernel_tree(const char *path);

#endif
