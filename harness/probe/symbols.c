// SPDX-License-Identifier: GPL-2.0-only
/* Kernel addresses to function names. */
#include "harness/probe/probe.h"

static struct symbols functions; /* in process_pool, with their names */
static uint64_t text_start, text_end;

bool load_symbols(void)
{
	static bool loaded;

	if (loaded)
		return functions.n;
	with_pool(process_pool) {
		const struct symbols all = parse_kallsyms(read_file("/proc/kallsyms"));

		functions = symbols_of_kind(all, true);
		text_start = address_of(all, "_stext");
		text_end = address_of(all, "_etext");
	}
	loaded = true;
	return functions.n;
}

const char *symbol_at(uint64_t address)
{
	const struct symbol *function = symbol_below(functions, address);

	return function ? function->name : "[user]";
}

const char *text_offset(uint64_t address)
{
	return address >= text_start && address < text_end ?
		       format("%llx", (unsigned long long)(address - text_start)) :
		       NULL;
}
