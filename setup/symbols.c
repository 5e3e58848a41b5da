// SPDX-License-Identifier: GPL-2.0-only
/* Kernel addresses to function names. */
#include "setup/setup.h"

struct symbol {
	uint64_t address;
	const char *name;
};

/* Kept for the whole run, so outside util/'s allocator. */
static struct symbol *symbols;
static size_t nr_symbols;

static int by_address(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

bool load_symbols(void)
{
	const char *table = symbols ? NULL : read_file("/proc/kallsyms");

	if (!table)
		return nr_symbols;

	/* No line is as short as an entry, so this has room for the entries and then the text. */
	const size_t len = strlen(table), room = roundup(len, sizeof(*symbols));

	symbols = malloc(room + len + 1);
	if (!symbols)
		return false;

	char *rest = memcpy((char *)symbols + room, table, len + 1);

	for (char *line;
	     (line = strsep(&rest, "\n")) && (nr_symbols + 1) * sizeof(*symbols) <= room;) {
		const uint64_t address = strtoull(line, &line, 16);

		if (!address || strlen(line) < 4 || !strchr("tTwW", line[1]) ||
		    starts_with(line + 3, "__pfx_"))
			continue;
		/* Without .isra.0 and the like, which differ between builds. */
		line[4 + strcspn(line + 4, ".\t")] = '\0';
		symbols[nr_symbols++] = (struct symbol){ address, line + 3 };
	}
	qsort(symbols, nr_symbols, sizeof(*symbols), by_address);
	return nr_symbols;
}

const char *symbol_at(uint64_t address)
{
	size_t low = 0, high = nr_symbols;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? symbols[low - 1].name : "[user]";
}
