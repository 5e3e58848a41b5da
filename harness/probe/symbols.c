// SPDX-License-Identifier: GPL-2.0-only
/* Kernel addresses to function names. */
#include "harness/probe/probe.h"

struct symbol {
	uint64_t address;
	const char *name;
};

static LIST(struct symbol) symbols; /* in process_pool, with their names */

static int by_address(const void *a, const void *b)
{
	return CMP(((const struct symbol *)a)->address, ((const struct symbol *)b)->address);
}

static void parse_kallsyms(char *rest)
{
	for (char *line; (line = strsep(&rest, "\n"));) {
		const uint64_t address = strtoull(line, &line, 16);

		if (!address || strlen(line) < 4 || !strchr("tTwW", line[1]) ||
		    starts_with(line + 3, "__pfx_"))
			continue;
		/* Without .isra.0 and the like, which differ between builds. */
		line[4 + strcspn(line + 4, ".\t")] = '\0';
		*push(&symbols) = (struct symbol){ address, line + 3 };
	}
	sort_list(&symbols, by_address);
}

bool load_symbols(void)
{
	static bool loaded;

	if (!loaded)
		with_pool(process_pool)
			parse_kallsyms(read_file("/proc/kallsyms"));
	loaded = true;
	return symbols.n;
}

const char *symbol_at(uint64_t address)
{
	size_t low = 0, high = symbols.n;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (symbols.at[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? symbols.at[low - 1].name : "[user]";
}
