// SPDX-License-Identifier: GPL-2.0-only
/* What differs between two sides besides the kernel's code. */
#include "harness/report/report.h"

#define MAX_OPTIONS_SHOWN 12

/* These always differ a little; each is shown beyond both a ratio and a distance. */
static const struct {
	const char *key, *name;
	double ratio, distance;
} states[] = {
	{ "memory", "memory", 1.1, 0 },
	{ "read_ahead_kb", "readahead (KiB)", 1, 0 },
	{ "uptime_s", "uptime (s)", 10, 3600 },
	{ "fragmented_pct", "free memory in small blocks (%)", 1, 20 },
	{ "idle_pct", "idle before the run (%)", 1, 15 },
	{ "idle_faults_per_s", "faults/s before the run", 5, 5000 },
	{ "idle_ipis_per_s", "IPIs/s before the run", 5, 2000 },
};

static void add_difference(struct strings *list, const struct pair *pair, const char *key,
			   const char *name)
{
	const char *a = dataset_fact(pair->base, key), *b = dataset_fact(pair->other, key);

	if (!same(a, b))
		strings_addf(list, "%s: %s -> %s", name, *a ? a : "(none)", *b ? b : "(none)");
}

struct strings items_added(const char *base, const char *other, const char *separators)
{
	struct strings added = { 0 };
	struct map present = { 0 };

	for_each_in(item, split(base, separators))
		map_intern(&present, *item);
	for_each_in(item, split(other, separators))
		if (map_find(&present, *item) < 0 && !starts_with(*item, "BOOT_IMAGE="))
			strings_add(&added, printable(trim(xstrdup(*item))));
	return added;
}

static void add_list_difference(struct strings *list, const char *name, const char *base,
				const char *other, const char *separators)
{
	struct strings changes = { 0 };

	for_each_in(item, items_added(other, base, separators))
		strings_addf(&changes, "-%s", *item);
	for_each_in(item, items_added(base, other, separators))
		strings_addf(&changes, "+%s", *item);

	const size_t count = changes.n;

	changes.n = MIN(count, *separators == '|' ? 4 : MAX_OPTIONS_SHOWN);
	if (count)
		strings_addf(list, "%s: %s%s", name, join(changes, " "),
			     format_if(count > changes.n, " and %zu more", count - changes.n));
}

static double state_of(const struct dataset *data, const char *key)
{
	const char *text = replace_all(dataset_fact(data, key), " ", "");
	size_t value;

	return parse_size(text, &value) ? (double)value : NAN;
}

void add_mixtures(struct strings *list, const struct dataset *data)
{
	for (const struct condition *condition = conditions; condition->key; condition++) {
		struct strings seen = { 0 };

		for_each(boot, &data->boots)
			for_each(item, &boot->facts)
				if (same(item->key, condition->key) &&
				    (!seen.n || values_differ(item->key, item->value, seen.at[0])))
					strings_add_new(&seen, item->value);
		if (seen.n > 1)
			strings_addf(list, "%s varies within %s: %s", condition->name, data->label,
				     join(seen, ", "));
	}
}

struct strings list_differences(const struct pair *pair)
{
	const struct dataset *base = pair->base, *other = pair->other;
	struct strings list = { 0 };

	if (!*dataset_fact(base, "release") || !*dataset_fact(other, "release"))
		return list;
	if (share_a_boot(pair))
		strings_add(&list,
			    "both runs were on the same boot, so they measured the same kernel");
	push_all(&list, config_differences(pair));
	add_mixtures(&list, base);
	add_mixtures(&list, other);
	for (const struct condition *condition = conditions; condition->key; condition++)
		if (!same(condition->key, "memory"))
			add_difference(&list, pair, condition->key, condition->name);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		const double a = state_of(base, states[i].key), b = state_of(other, states[i].key);

		if (fabs(a - b) > states[i].distance && fmax(a, b) > states[i].ratio * fmin(a, b))
			add_difference(&list, pair, states[i].key, states[i].name);
	}
	add_list_difference(&list, "command line", cmdline_in_force(base), cmdline_in_force(other),
			    " ");
	add_list_difference(&list, "on the command line, but not taken by the kernel",
			    dataset_fact(base, "refused_parameters"),
			    dataset_fact(other, "refused_parameters"), " ");
	add_list_difference(&list, "mitigations", format(" %s ", dataset_fact(base, "mitigations")),
			    format(" %s ", dataset_fact(other, "mitigations")), "|");
	return list;
}
