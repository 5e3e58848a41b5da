// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names in a typed file that may be one name, spelt in two ways.  They are never
 * merged, since -s 1m need not be -s 1M, but the split must not go unsaid.
 */
#include <iconv.h>
#include <locale.h>

#include "harness/result/internal.h"

#define MAX_SAID 5

/* Without accents or full-width forms.  A character that ASCII has nothing like stays. */
static const char *transliterated(iconv_t to_ascii, const char *name)
{
	struct buf text = { 0 };

	for (size_t len; (len = character_length(name)); name += len) {
		char ascii[32] = "", *to = ascii, *from = (char *)name;

		if (iconv(to_ascii, &from, &(size_t){ len }, &to, &(size_t){ sizeof(ascii) - 1 }) ==
			    (size_t)-1 ||
		    same(ascii, "?"))
			buf_add(&text, name, len);
		else
			buf_add(&text, ascii, strlen(ascii));
	}
	return buf_text(&text);
}

static const char *plain_spelling(iconv_t to_ascii, const char *name)
{
	const char *lower = lower_case(transliterated(to_ascii, name));
	const char *text = join(split(format("%s ", lower), "_-"), " ");

	return join(split(replace_all(text, ". ", " ", ".,", ","), " "), " ");
}

static void add_respellings(struct map *caveats, const char *kind, struct strings names)
{
	/* iconv takes its likenesses from the locale. */
	const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", 0), outer = uselocale(unicode);
	iconv_t to_ascii = iconv_open("ASCII//TRANSLIT", "UTF-8");
	struct pool *scratch = pool_new();
	struct strings firsts = { 0 };
	struct map plain = { 0 };

	for (size_t i = 0; i < names.n && caveats->keys.n < MAX_SAID; i++) {
		const char *name = printable(names.at[i]);
		const size_t index = map_intern(&plain,
						in_pool(scratch, plain_spelling(to_ascii, name)));
		const char **first = item_for(&firsts, index);

		if (!*first)
			*first = name;
		else if (!same(name, *first))
			map_intern(
				caveats,
				format("the names '%s' and '%s' count as two %s, though they differ only in case, punctuation or how accents are written; if they are one, spell them alike",
				       shortened(*first, 60), shortened(name, 60), kind));
		pool_clear(scratch);
	}
	iconv_close(to_ascii);
	uselocale(outer);
	if (unicode)
		freelocale(unicode);
}

/* Two spellings that both sides have are meant. */
static bool has_lone_cell(const struct pair *pair)
{
	for_each(cell, &pair->cells)
		if (cell->mismatch == NOT_MEASURED)
			return true;
	return false;
}

static struct strings boot_names(const struct dataset *data)
{
	struct strings names = { 0 };

	for_each(boot, &data->boots)
		strings_add(&names, boot->name);
	return names;
}

struct strings spelling_caveats(const struct pair *pair)
{
	struct strings points = { 0 }, metrics = { 0 }, kernels = { 0 };
	struct map caveats = { 0 };

	if (pair->base->ours && pair->other->ours)
		return caveats.keys;
	if (has_lone_cell(pair)) {
		for_each(cell, &pair->cells) {
			strings_add(&points, name_with_tasks(pair->base, cell->key));
			strings_add(&metrics, cell->metric);
		}
	}
	if (pair->base->further_kernels.n)
		strings_add(&kernels, pair->base->kernel);
	for_each(further, &pair->base->further_kernels)
		strings_add(&kernels, (*further)->kernel);
	add_respellings(&caveats, "points", points);
	add_respellings(&caveats, "metrics", metrics);
	add_respellings(&caveats, "kernels", kernels);
	add_respellings(&caveats, "boots", boot_names(pair->base));
	add_respellings(&caveats, "boots", boot_names(pair->other));
	return caveats.keys;
}
