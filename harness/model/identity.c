// SPDX-License-Identifier: GPL-2.0-only
/* Whether two boots were of one kernel, from their facts.  Older results have fewer of them. */
#include "harness/model/model.h"

static bool differ_in(const struct facts *a, const struct facts *b, const char *key)
{
	return *fact(a, key) && *fact(b, key) && !same(fact(a, key), fact(b, key));
}

static bool agree_in(const struct facts *a, const struct facts *b, const char *key)
{
	return *fact(a, key) && same(fact(a, key), fact(b, key));
}

/* Without the words that the boot loader adds, which vary for the same kernel. */
static const char *own_options(const struct facts *facts)
{
	struct buf options = { 0 };

	for_each_in(word, split(fact(facts, "cmdline"), " "))
		if (!starts_with_any(*word, "BOOT_IMAGE=", "initrd="))
			buf_item(&options, " ", *word);
	return buf_text(&options);
}

static bool same_options(const struct facts *a, const struct facts *b)
{
	return !differ_in(a, b, "cmdline") || same(own_options(a), own_options(b));
}

/* Under one setup_id the user gave the same options, and only faultline's own have changed. */
const char *kernel_difference(const struct facts *a, const struct facts *b)
{
	for_each_in(key, string_list("release", "version", "build_id"))
		if (differ_in(a, b, *key))
			return *key;
	if (!same(fact(a, "stalls"), fact(b, "stalls")))
		return "stalls";
	if (differ_in(a, b, "settings") && !agree_in(a, b, "setup_id"))
		return "settings";
	return same_options(a, b) || agree_in(a, b, "setup_id") ? NULL : "cmdline";
}

/* kernel_id covers all the kernel's notes, which before Linux 6.8 could vary with KASLR. */
bool may_be_another_build(const struct facts *a, const struct facts *b)
{
	return differ_in(a, b, "kernel_id") && !agree_in(a, b, "build_id") && same_options(a, b);
}
