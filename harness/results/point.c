// SPDX-License-Identifier: GPL-2.0-only
/* A point's settings as text. */
#include "harness/results/results.h"

const char *key_field(const struct point_key *key, const char *name)
{
	if (same(name, "tasks"))
		return key->tasks ? format("%u", key->tasks) : "";
	if (same(name, "size"))
		return key->size ? format_size(key->size) : "";
	return same(name, "mode") ? key->mode :
	       same(name, "numa") ? key->numa :
	       same(name, "pin")  ? key->pin :
				    key->pages;
}

/* Each with the value that goes without saying. */
static const struct fact axes[] = {
	{ "mode", "" },	     { "size", "" },	 { "pages", "default" },
	{ "numa", "local" }, { "pin", "cores" },
};

const char *line_key(const struct point_key *key, const char *axis)
{
	struct buf text = { 0 };

	buf_printf(&text, "%s\n%s\n%u", key->workload, key->params,
		   same(axis, "tasks") ? 0 : key->tasks);
	for (size_t i = 0; i < ARRAY_SIZE(axes); i++)
		buf_printf(&text, "\n%s",
			   same(axes[i].key, axis) ? "" : key_field(key, axes[i].key));
	return text.text;
}

struct strings settings_of(const struct point_key *key)
{
	const struct strings params = split_items(key->params);
	struct strings settings = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(axes); i++) {
		const char *value = key_field(key, axes[i].key);

		if (*value && !same(value, axes[i].value))
			strings_add(&settings, i ? format("%s=%s", axes[i].key, value) : value);
	}
	for_each(param, &params)
		if (strcspn(*param, "=") + 1 != strlen(*param))
			strings_add(&settings, printable(*param));
	return settings;
}
