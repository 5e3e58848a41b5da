// SPDX-License-Identifier: GPL-2.0-only
/* A point's settings as text. */
#include "harness/model/model.h"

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

/* Each axis with its default, which a point's name leaves out. */
static const struct fact axes[] = {
	{ "mode", "" },	     { "size", "" },	 { "pages", "default" },
	{ "numa", "local" }, { "pin", "cores" },
};

const char *point_id(const struct point_key *key)
{
	/* A stored row has a space for a carriage return. */
	const struct strings changed = changed_settings(key->workload,
							replace_all(key->params, "\r", " "));

	return format("%s\n%s\n%u\n%zu\n%s\n%s\n%s\n%s", key->workload, key->mode, key->tasks,
		      key->size, key->numa, key->pin, key->pages, join(changed, "\x1f"));
}

const char *line_key(const struct point_key *key, const char *axis)
{
	struct buf text = { 0 };

	buf_printf(&text, "%s\n%s\n%u", key->workload,
		   join(changed_settings(key->workload, key->params), "\x1f"),
		   same(axis, "tasks") ? 0 : key->tasks);
	for (size_t i = 0; i < ARRAY_SIZE(axes); i++)
		buf_printf(&text, "\n%s",
			   same(axes[i].key, axis) ? "" : key_field(key, axes[i].key));
	return text.text;
}

struct strings settings_of(const struct point_key *key)
{
	const struct workload *workload = find_workload(key->workload);
	const bool ours = workload && *key->pin && !unknown_setting(workload, key->params);
	/* Rows stored before a parameter was added get its default, and so the same name. */
	const char *params = ours ? stored_settings(workload, key->params) : key->params;
	struct strings settings = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(axes); i++) {
		const char *value = key_field(key, axes[i].key);

		if (*value && !same(value, axes[i].value))
			strings_add(&settings, i ? format("%s=%s", axes[i].key, value) : value);
	}
	for_each_in(param, split_items(params))
		if (strcspn(*param, "=") + 1 != strlen(*param))
			strings_add(&settings, printable(*param));
	return settings;
}

const char *option_of(const struct point_key *key, enum param_option option)
{
	const struct workload *workload = find_workload(key->workload);

	if (!workload)
		return NULL;
	for_each_in(param, params_from(workload->source))
		if ((*param)->option == option && *param_value(*param, key->params))
			return param_value(*param, key->params);
	return NULL;
}

const char *filled_in(const struct point_key *key, const char *command)
{
	return replace_all(command, "{tasks}", format("%u", key->tasks), "{size}",
			   format("%zu", key->size), "{mode}", key->mode);
}

const char *command_of(const struct point_key *key)
{
	return option_of(key, OPTION_EXEC);
}

/* --name stands for the command and its figures. */
bool is_said_by_name(const struct point_key *key, const char *setting)
{
	const struct param *param = option_of(key, OPTION_NAME) ?
					    find_param(find_workload(key->workload),
						       text_before(setting, "=")) :
					    NULL;

	return param && param->option;
}
