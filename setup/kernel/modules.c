// SPDX-License-Identifier: GPL-2.0-only
/* Finds the modules that a guest loads.  Packages and build folders lack depmod's index. */
#include <fts.h>

#include "setup/kernel/kernel.h"

struct search {
	struct facts files; /* a module's name, and its path */
	struct strings built_in, seen;
	struct archive *found;
};

static const char *module_name(const char *path)
{
	return replace_all(text_before(base_name(path), "."), "-", "_");
}

/* modules_load= is systemd's parameter, so the same --append serves a real host. */
struct strings modules_wanted(const struct kernel *kernel, const char *drivers)
{
	struct strings names = { 0 };

	for_each_in(driver, split(drivers, " "))
		if (text_after(kernel->config, format("\nCONFIG_%s=m", text_before(*driver, "="))))
			strings_add(&names, text_after(*driver, "="));
	for_each_in(word, split(drivers ? kernel->append : NULL, " "))
		if (starts_with_any(*word, "modules_load=", "modules-load="))
			for_each_in(name, split(text_after(*word, "="), ","))
				strings_add(&names, module_name(*name));
	return names;
}

static void list_modules(struct search *search, const char *folder)
{
	FTS *walk = fts_open((char *const[]){ (char *)folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);

	for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
		const char *name = entry->fts_name;

		if (entry->fts_info == FTS_F && (ends_with(name, ".ko") || strstr(name, ".ko.")) &&
		    *name != '.')
			add_fact(&search->files, module_name(name), xstrdup(entry->fts_path));
	}
	if (walk)
		fts_close(walk);
	for_each_in(path, split(read_file(format("%s/modules.builtin", folder)), "\n"))
		strings_add(&search->built_in, module_name(*path));
}

static const char *module_info(const struct buf *module, const char *key)
{
	const char *found = memmem(module->text, module->len, key, strlen(key));

	return found ? found + strlen(key) : "";
}

static const char *add_module(struct search *search, const char *name)
{
	const char *path = fact(&search->files, name);
	struct buf module = { 0 };

	if (!strings_add_new(&search->seen, name) || strings_find(search->built_in, name) >= 0)
		return NULL;
	if (!*path)
		return format(
			"it comes with no module %s; put its modules' package beside it, or build that in",
			printable(name));

	const char *problem = read_bytes(path, &module) ? decompress(&module) : strerror(errno);

	if (problem)
		return format("its module %s: %s", base_name(path), problem);
	/* A softdep names an algorithm, such as crc32c, that several modules may provide. */
	for_each_in(soft, split(module_info(&module, "softdep=pre:"), " "))
		for_each_in(other, string_list(*soft, format("%s_generic", *soft)))
			if (!problem && *fact(&search->files, module_name(*other)))
				problem = add_module(search, module_name(*other));
	for_each_in(other, split(module_info(&module, "depends="), ","))
		problem = problem ?: add_module(search, module_name(*other));
	*push(search->found) = (struct member){ name, module, S_IFREG | 0644 };
	return problem;
}

static void add_spare(struct kernel *kernel, struct search search, const char *name)
{
	struct spare spare = { .name = name };

	search.seen = (struct strings){ 0 };
	search.found = &spare.modules;
	if (!add_module(&search, name))
		*push(&kernel->spares) = spare;
}

const char *read_modules(struct kernel *kernel, struct strings names, const char *folder)
{
	struct search search = { .found = &kernel->modules };
	const char *problem = NULL;

	if (names.n && folder)
		list_modules(&search, folder);
	for_each(name, &names)
		if (ends_with(*name, "?"))
			add_spare(kernel, search, text_before(*name, "?"));
		else
			problem = problem ?: add_module(&search, *name);
	return problem;
}
