// SPDX-License-Identifier: GPL-2.0-only
/* A workload's parameters, and settings of them as text. */
#include "harness/model/model.h"

struct params params_from(const char *source)
{
	struct params found = { 0 };

	for_each(param, &all_params)
		if (same((*param)->source, source))
			*push(&found) = *param;
	return found;
}

static struct params params_of(const struct workload *workload)
{
	struct params all = params_from(workload->source);

	push_all(&all, params_from(COMMON_PARAMS));
	return all;
}

const struct param *find_param(const struct workload *workload, const char *name)
{
	for_each_in(param, params_of(workload))
		if (same((*param)->name, name))
			return *param;
	return NULL;
}

const char *param_valid_values(const struct param *param)
{
	const struct strings choices = param_choices(param);

	if (param->text)
		return "text of up to 2000 bytes";
	return choices.n ? join(choices, ", ") : format("%ld to %ld", param->min, param->max);
}

const char *unknown_setting(const struct workload *workload, const char *settings)
{
	for_each_in(item, split_items(settings)) {
		const struct param *param = find_param(workload, text_before(*item, "="));
		const char *value = text_after(*item, "=");

		if (!param || !value || !parse_param(param, value, &(long){ 0 }))
			return *item;
	}
	return NULL;
}

static const char *setting_of(const struct param *param, const char *settings)
{
	const char *value = param_value(param, settings);
	long number;

	if (!param->text && !param->choices && parse_count(value, &number))
		value = format("%ld", number);
	return format("%s=%s", param->name, value);
}

/* The params column: all of the workload's own, and those common ones that were changed. */
const char *stored_settings(const struct workload *workload, const char *settings)
{
	struct buf text = { 0 };

	for_each_in(param, params_of(workload)) {
		const char *setting = setting_of(*param, settings);

		if (same((*param)->source, workload->source) ||
		    !same(setting, setting_of(*param, "")))
			buf_item(&text, ";", escape_item(setting));
	}
	return buf_text(&text);
}

/*
 * Those that differ from the defaults, in the order of their declaration.  Points are
 * matched by these, so results stored before a parameter was added match its default.
 */
struct strings changed_settings(const char *name, const char *settings)
{
	const struct workload *workload = find_workload(name);
	struct strings changed = { 0 };

	if (!workload || unknown_setting(workload, settings))
		return split_items(settings);

	for_each_in(param, params_of(workload))
		if (!same(setting_of(*param, settings), setting_of(*param, "")))
			strings_add(&changed, setting_of(*param, settings));
	return changed;
}
