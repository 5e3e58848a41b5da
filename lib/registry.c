// SPDX-License-Identifier: GPL-2.0-only
/* The workloads and their parameters, which register themselves before main(). */
#include <ctype.h>

#include "lib/trial.h"

struct point point;
size_t base_page;

static struct workloads workloads;
static struct params params;

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct workload *const *)a)->name,
		      (*(const struct workload *const *)b)->name);
}

void register_workload(const struct workload *workload)
{
	base_page = sysconf(_SC_PAGESIZE);
	*push(&workloads) = workload;
	sort_list(&workloads, by_name);
}

void register_param(const struct param *param)
{
	*push(&params) = param;
}

const struct workloads *all_workloads(void)
{
	return &workloads;
}

const struct workload *find_workload(const char *name)
{
	for_each(workload, &workloads)
		if (same((*workload)->name, name))
			return *workload;
	return NULL;
}

struct params own_params(const struct workload *workload)
{
	struct params own = { 0 };

	for_each(param, &params)
		if (same((*param)->source, workload->source))
			*push(&own) = *param;
	return own;
}

static struct params params_of(const struct workload *workload)
{
	struct params all = own_params(workload);
	const struct params shared = shared_params();

	for_each(param, &shared)
		*push(&all) = *param;
	return all;
}

const struct param *find_param(const struct workload *workload, const char *name)
{
	const struct params all = params_of(workload);

	for_each(param, &all)
		if (same((*param)->name, name))
			return *param;
	return NULL;
}

static struct strings choices_of(const struct param *param)
{
	char *names = format("%s", param->choices);

	for (char *c = names; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return split(names, ", ");
}

const char *param_default(const struct param *param)
{
	return param->initial ? param->initial : choices_of(param).at[0];
}

const char *param_valid_values(const struct param *param)
{
	if (param->choices) {
		const struct strings choices = choices_of(param);

		return join(&choices, ", ");
	}
	return param->text ? "text of up to 2000 bytes" :
			     format("%ld to %ld", param->min, param->max);
}

const char *param_value(const struct param *param)
{
	if (param->text)
		return *param->text;
	return param->choices ? choices_of(param).at[*param->number] :
				format("%ld", *param->number);
}

bool param_set(const struct param *param, const char *value)
{
	if (param->text) {
		*param->text = value;
		return strlen(value) <= 2000;
	}
	if (param->choices) {
		const struct strings choices = choices_of(param);

		*param->number = strings_find(&choices, value);
		return *param->number >= 0;
	}
	return parse_count(value, param->number) && *param->number >= param->min &&
	       *param->number <= param->max;
}

/* Shared parameters appear only when set, so that a new one renames no old point. */
const char *params_text(const struct workload *workload)
{
	const struct params all = params_of(workload);
	struct buf text = { 0 };

	for_each(param, &all) {
		const char *value = param_value(*param);

		if (same((*param)->source, workload->source) || !same(value, param_default(*param)))
			buf_item(&text, ";", format("%s=%s", (*param)->name, escape_item(value)));
	}
	return buf_text(&text);
}

/* Sets `point` and the parameters' variables.  Returns what is wrong, or NULL. */
const char *bind_point(const struct workload *workload, const struct point *to, const char *text)
{
	const struct params all = params_of(workload);
	const struct strings settings = split_items(text);

	point = *to;
	if (point.pages == PAGES_HUGETLB)
		point.size -= point.size % point.huge_size;
	else
		point.size = roundup(point.size, base_page);
	for_each(param, &all)
		param_set(*param, param_default(*param));
	for_each(setting, &settings) {
		const size_t len = strcspn(*setting, "=");
		const struct param *param = find_param(workload, copy_text(*setting, len));

		if (!param || !(*setting)[len] || !param_set(param, *setting + len + 1))
			return format("%s does not take %s", workload->name, *setting);
	}
	return NULL;
}
