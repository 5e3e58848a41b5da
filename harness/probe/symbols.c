// SPDX-License-Identifier: GPL-2.0-only
/* Kernel addresses to function names. */
#include "harness/probe/probe.h"

static struct symbols functions; /* in process_pool, with their names */

bool load_symbols(void)
{
	static bool loaded;

	if (!loaded)
		with_pool(process_pool)
			functions = symbols_of_kind(parse_kallsyms(read_file("/proc/kallsyms")),
						    true);
	loaded = true;
	return functions.n;
}

const char *symbol_at(uint64_t address)
{
	const struct symbol *function = symbol_below(functions, address);

	return function ? function->name : "[user]";
}
