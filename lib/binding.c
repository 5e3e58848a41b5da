// SPDX-License-Identifier: GPL-2.0-only
/* Workloads register before main().  Binding sets their variables to one point's values. */
#include "lib/internal.h"

struct point point;
size_t base_page;
struct workloads all_workloads;
struct params all_params;

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct workload *const *)a)->name,
		      (*(const struct workload *const *)b)->name);
}

void register_workload(const struct workload *workload)
{
	base_page = sysconf(_SC_PAGESIZE);
	*push(&all_workloads) = workload;
	sort_list(&all_workloads, by_name);
}

void register_param(const struct param *param)
{
	*push(&all_params) = param;
}

const struct workload *find_workload(const char *name)
{
	for_each(workload, &all_workloads)
		if (same((*workload)->name, name))
			return *workload;
	return NULL;
}

struct strings param_choices(const struct param *param)
{
	return split(lower_case(param->choices ?: ""), ", ");
}

const char *param_value(const struct param *param, const char *settings)
{
	const struct strings items = split_items(settings);
	const char *prefix = format("%s=", param->name);

	for (size_t i = items.n; i--;)
		if (starts_with(items.at[i], prefix))
			return items.at[i] + strlen(prefix);
	return param->initial ?: param_choices(param).at[0];
}

bool parse_param(const struct param *param, const char *value, long *number)
{
	const struct strings choices = param_choices(param);

	if (param->text)
		return strlen(value) <= 2000;
	if (choices.n)
		return (*number = strings_find(choices, value)) >= 0;
	return parse_count(value, number) && *number >= param->min && *number <= param->max;
}

size_t rounded_size(const struct point *at)
{
	return at->pages == PAGES_HUGETLB ? at->size - at->size % at->huge_size :
					    roundup(at->size, base_page);
}

void bind_point(const struct workload *workload, const struct point *at, const char *settings)
{
	point = *at;
	point.size = rounded_size(at);
	for_each(param, &all_params) {
		if (!same((*param)->source, workload->source) &&
		    !same((*param)->source, COMMON_PARAMS))
			continue;
		if ((*param)->text)
			*(*param)->text = param_value(*param, settings);
		else
			parse_param(*param, param_value(*param, settings), (*param)->number);
	}
}
