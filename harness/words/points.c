// SPDX-License-Identifier: GPL-2.0-only
/* The names of points and metrics. */
#include "harness/words/words.h"

#define MAX_COMMAND_SHOWN 28

/* A user's program is named by its command: on linux-mm, "exec" would mean the system call. */
const char *workload_name(const struct point_key *key)
{
	const char *text = command_of(key), *name = option_of(key, OPTION_NAME);

	if (name)
		return printable(name);
	return text ? format("`%s`", shortened(printable(text), MAX_COMMAND_SHOWN)) : key->workload;
}

/* Those that not all the workload's points have. */
struct strings distinct_settings(const struct dataset *data, const struct point_key *key)
{
	const struct strings common = common_settings(data, key);
	struct strings distinct = { 0 };

	for_each_in(setting, settings_of(key))
		if (strings_find(common, *setting) < 0 && !is_said_by_name(key, *setting))
			strings_add(&distinct, *setting);
	return distinct;
}

/* The workload and its distinct settings; neither tasks nor the axes in `except`. */
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except)
{
	struct buf name = { 0 };

	buf_item(&name, " ", workload_name(key));
	for_each_in(setting, distinct_settings(data, key))
		if (strings_find(split(except, " "), text_before(*setting, "=")) < 0)
			buf_item(&name, " ", *setting);
	return name.text;
}

const char *pages_obtained(const struct record *record)
{
	return format_if(record && record->pages_obtained.n, "%s pages",
			 join(record->pages_obtained, " or "));
}

const char *pages_text(const struct cell *cell)
{
	const char *base = pages_obtained(cell->records[BASE]),
		   *other = pages_obtained(cell->records[OTHER]);

	if (!*base || !*other || same(base, other))
		return *base ? base : other;
	return format("%s -> %s", join(cell->records[BASE]->pages_obtained, " or "), other);
}

const char *name_with_tasks(const struct dataset *data, const struct point_key *key)
{
	const char *name = point_name(data, key, "");

	return key->tasks ? format("%s, %s", name, plural(key->tasks, "task")) : name;
}

const char *full_point_name(const struct point_key *key)
{
	struct strings words = string_list(workload_name(key));

	for_each_in(axis, string_list("tasks", "size", "mode", "pages", "numa", "pin")) {
		const char *word = format("%s=%s", *axis, key_field(key, *axis));

		if (*key_field(key, *axis) && !is_listed(" tasks=1 " DEFAULT_SWEEP " ", word))
			strings_add(&words, word);
	}
	push_all(&words, changed_settings(key->workload, key->params));
	return printable(join(words, " "));
}

const char *metric_name(const char *metric)
{
	return starts_with(metric, FIGURE_PREFIX) ? metric + strlen(FIGURE_PREFIX) : metric;
}

const char *cell_name(const struct cell *cell)
{
	const char *name = name_with_tasks(cell->pair->base, cell->key);

	return cell->kind == METRIC_HEADLINE && !cell->secondary ?
		       name :
		       format("%s, %s", name, metric_name(cell->metric));
}

const char *sweep_title(const struct sweep *sweep)
{
	const struct point_key *key = &sweep->records.at[0]->key;

	return format("%s%s", point_name(sweep->data, key, sweep->axis),
		      format_if(key->tasks && !same(sweep->axis, "tasks"), ", %s",
				plural(key->tasks, "task")));
}
