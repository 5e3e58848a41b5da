// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's symbols, from the text of /proc/kallsyms. */
#include "util/util.h"

/* A section's marker, such as __sched_text_start, has the same address as its first function. */
static bool is_marker(const char *name)
{
	return starts_with(name, "__start_") || starts_with(name, "__stop_") ||
	       (*name == '_' &&
		(ends_with(name, "_start") || ends_with(name, "_end") ||
		 ends_with(name, "_begin") || ends_with(name, "text") || ends_with(name, "data")));
}

/* The best name for an address sorts last: one that is not a marker, and of those the shortest. */
static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	if (x->address != y->address)
		return CMP(x->address, y->address);
	return CMP(is_marker(y->name), is_marker(x->name)) ?:
		       (CMP(strlen(y->name), strlen(x->name)) ?: strcmp(y->name, x->name));
}

uint64_t address_of(struct symbols symbols, const char *name)
{
	for_each(symbol, &symbols)
		if (same(symbol->name, name))
			return symbol->address;
	return 0;
}

/* Debian's 6.17 and later list all of .data with the type of text. */
static void mark_data(struct symbols symbols)
{
	const uint64_t text_end = address_of(symbols, "_etext"), end = address_of(symbols, "_end");
	const uint64_t init_start = address_of(symbols, "_sinittext"),
		       init_end = address_of(symbols, "_einittext");

	for_each(symbol, &symbols)
		if (text_end && symbol->address > text_end && symbol->address <= end)
			symbol->is_code &= symbol->address >= init_start &&
					   symbol->address <= init_end;
}

struct symbols parse_kallsyms(char *text)
{
	struct symbols symbols = { 0 };

	for (char *line; (line = strsep(&text, "\n"));) {
		const uint64_t address = strtoull(line, &line, 16);

		if (!address || strlen(line) < 4 || starts_with(line + 3, "__pfx_"))
			continue;
		*strchrnul(line, '\t') = '\0'; /* before a module's name */

		char *dot = strchr(line + 4, '.');

		if (dot)
			*dot = '\0';
		*push(&symbols) = (struct symbol){ address, line + 3, dot ? dot + 1 : "",
						   strchr("tTwW", line[1]) };
	}
	sort_list(&symbols, by_address);
	mark_data(symbols);
	return symbols;
}

struct symbols symbols_of_kind(struct symbols all, bool code)
{
	struct symbols chosen = { 0 };

	for_each(symbol, &all) {
		if (symbol->is_code != code)
			continue;
		if (!chosen.n || chosen.at[chosen.n - 1].address != symbol->address)
			push(&chosen);
		chosen.at[chosen.n - 1] = *symbol;
	}
	return chosen;
}

const struct symbol *symbol_below(struct symbols symbols, uint64_t address)
{
	size_t low = 0, high = symbols.n;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (symbols.at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &symbols.at[low - 1] : NULL;
}
