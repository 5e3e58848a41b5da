// SPDX-License-Identifier: GPL-2.0-only
/* What differs between two sides besides the kernel's code. */
#include "harness/result/internal.h"

#define MAX_OPTIONS_SHOWN 12
#define MAX_MITIGATIONS_SHOWN 4
#define MAX_SETTINGS_SHOWN 4 /* of those that one kernel alone has */

/* If one of these facts is missing, the machine has no such thing.  Any other is only unknown. */
#define ABSENT_MEANS_NONE "engine governor numa_balancing"
/* Most new settings do nothing until they are turned on. */
#define TURNED_OFF "0 0x0000 false never none off"

/*
 * These always differ a little.  One is shown only if it differs by both its ratio and its
 * distance.
 */
static const struct {
	const char *key, *name;
	double ratio, distance;
} states[] = {
	{ "memory", "memory", 1.1, 0 },
	{ "vm.min_free_kbytes", "vm.min_free_kbytes", 1.1, 0 },
	{ "vm.admin_reserve_kbytes", "vm.admin_reserve_kbytes", 1.1, 0 },
	{ "vm.user_reserve_kbytes", "vm.user_reserve_kbytes", 1.1, 0 },
	{ "read_ahead_kb", "readahead (KiB)", 1, 0 },
	{ "uptime_s", "uptime (s)", 10, 3600 },
	{ "fragmented_pct", "free memory in small blocks (%)", 1, 20 },
	{ "idle_pct", "idle before the run (%)", 1, 15 },
	{ "idle_faults_per_s", "faults/s before the run", 5, 5000 },
	{ "idle_ipis_per_s", "IPIs/s before the run", 5, 2000 },
};

/* The conditions of a side's runs, each with the values that it had. */
struct side_conditions {
	struct map keys;
	LIST(struct strings) values;
	bool has_all_settings; /* older results have only THP's */
};

static struct side_conditions conditions_of(const struct dataset *data)
{
	struct side_conditions side = { 0 };

	for_each(boot, &data->boots) {
		for_each(item, &boot->facts) {
			struct strings *seen = item_for(&side.values,
							map_intern(&side.keys, item->key));

			if (*item->value &&
			    (!seen->n || values_differ(item->key, item->value, seen->at[0])))
				strings_add_new(seen, item->value);
			side.has_all_settings |= starts_with(item->key, SYSCTL_FACT);
		}
	}
	return side;
}

static const char *first_value(const struct side_conditions *side, const char *key)
{
	const long index = map_find(&side->keys, key);

	if (index < 0 || (size_t)index >= side->values.n || !side->values.at[index].n)
		return "";
	return side->values.at[index].at[0];
}

/* NULL if that fact is not shown. */
static const char *name_shown(const char *key)
{
	const struct condition condition = condition_for(key);

	return condition.kind ? condition.name : NULL;
}

static bool is_state(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		if (same(key, states[i].key))
			return true;
	return false;
}

static void add_change(struct strings *list, const char *name, const char *a, const char *b)
{
	strings_addf(list, "%s: %s -> %s", name, *a ? a : "(none)", *b ? b : "(none)");
}

static void add_changed_conditions(struct strings *list, const struct side_conditions *base,
				   const struct side_conditions *other)
{
	struct map keys = { 0 };

	for (const struct condition *condition = conditions; condition->key; condition++)
		map_intern(&keys, condition->key);
	for_each(key, &base->keys.keys)
		if (is_mm_setting(*key))
			map_intern(&keys, *key);
	for_each(key, &keys.keys) {
		const char *a = first_value(base, *key), *b = first_value(other, *key);

		if ((values_differ(*key, a, b) ||
		     (!same(a, b) && matches_any(*key, ABSENT_MEANS_NONE))) &&
		    name_shown(*key) && !is_state(*key))
			add_change(list, name_shown(*key), a, b);
	}
}

static void add_some(struct strings *list, const char *name, struct strings items, size_t max)
{
	if (items.n)
		strings_addf(list, "%s: %s", name, first_few(items, max, " "));
}

static void add_own_settings(struct strings *list, const char *label,
			     const struct side_conditions *side,
			     const struct side_conditions *other)
{
	struct strings settings = { 0 };

	if (!side->has_all_settings || !other->has_all_settings)
		return;
	for_each(key, &side->keys.keys) {
		const char *value = first_value(side, *key);

		if (is_mm_setting(*key) && map_find(&other->keys, *key) < 0 && name_shown(*key) &&
		    *value && !matches_any(value, TURNED_OFF))
			strings_addf(&settings, "%s=%s", name_shown(*key), value);
	}
	add_some(list, format("settings that only %s has", label), settings, MAX_SETTINGS_SHOWN);
}

static void add_list_difference(struct strings *list, const char *name, struct strings removed,
				struct strings added, size_t max)
{
	struct strings changes = { 0 };

	for_each(item, &removed)
		strings_addf(&changes, "-%s", *item);
	for_each(item, &added)
		strings_addf(&changes, "+%s", *item);
	add_some(list, name, changes, max);
}

/* The words that a kernel took, and the other was not given. */
static struct strings own_words(const struct dataset *data, const struct dataset *other)
{
	return items_added(dataset_fact(other, "cmdline"), cmdline_in_force(data), " ");
}

static void add_refused_words(struct strings *list, const struct dataset *data,
			      const struct dataset *other)
{
	add_some(list, format("on the command line, but not taken by %s", data->label),
		 items_added(dataset_fact(other, "refused_parameters"),
			     dataset_fact(data, "refused_parameters"), " "),
		 MAX_OPTIONS_SHOWN);
}

static struct strings own_mitigations(const struct dataset *data, const struct dataset *other)
{
	return items_added(format(" %s ", dataset_fact(other, "mitigations")),
			   format(" %s ", dataset_fact(data, "mitigations")), "|");
}

static double state_of(const struct dataset *data, const char *key)
{
	const char *text = replace_all(dataset_fact(data, key), " ", "");
	size_t value;

	return parse_size(text, &value) ? (double)value : NAN;
}

struct strings list_mixtures(const struct dataset *data)
{
	const struct side_conditions side = conditions_of(data);
	struct strings list = { 0 };

	for (size_t i = 0; i < side.values.n; i++)
		if (side.values.at[i].n > 1 && name_shown(side.keys.keys.at[i]))
			strings_addf(&list, "%s varies within %s: %s",
				     name_shown(side.keys.keys.at[i]), data->label,
				     join(side.values.at[i], ", "));
	return list;
}

static bool is_warning(const char *line)
{
	return starts_with(line, "WARNING");
}

struct strings list_differences(const struct pair *pair)
{
	const struct dataset *base = pair->base, *other = pair->other;
	const struct side_conditions of_base = conditions_of(base), of_other = conditions_of(other);
	struct strings list = { 0 };

	if (!*dataset_fact(base, "release") || !*dataset_fact(other, "release"))
		return list;
	if (share_a_boot(pair))
		strings_add(&list,
			    "both runs were on the same boot, so they measured the same kernel");

	const struct strings config = config_differences(pair);

	/* A mail shows the first few.  Configs nearly always differ, so only warnings lead. */
	for_each(line, &config)
		if (is_warning(*line))
			strings_add(&list, *line);
	push_all(&list, list_mixtures(base));
	push_all(&list, list_mixtures(other));
	add_changed_conditions(&list, &of_base, &of_other);
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		const double a = state_of(base, states[i].key), b = state_of(other, states[i].key);

		if (fabs(a - b) > states[i].distance && fmax(a, b) > states[i].ratio * fmin(a, b))
			add_change(&list, states[i].name, dataset_fact(base, states[i].key),
				   dataset_fact(other, states[i].key));
	}
	for_each(line, &config)
		if (!is_warning(*line))
			strings_add(&list, *line);
	add_list_difference(&list, "command line", own_words(base, other), own_words(other, base),
			    MAX_OPTIONS_SHOWN);
	add_refused_words(&list, base, other);
	add_refused_words(&list, other, base);
	add_list_difference(&list, "mitigations", own_mitigations(base, other),
			    own_mitigations(other, base), MAX_MITIGATIONS_SHOWN);
	add_own_settings(&list, base->label, &of_base, &of_other);
	add_own_settings(&list, other->label, &of_other, &of_base);
	return list;
}
