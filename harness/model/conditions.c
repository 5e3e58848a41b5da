// SPDX-License-Identifier: GPL-2.0-only
/* What a run's values depend on, beside the kernel.  Runs that differ in it are no repeats. */
#include <fnmatch.h>

#include "harness/model/conditions.h"

#define OTHER_MEMORY 1.5 /* kernels keep different amounts for themselves */

const struct condition conditions[] = {
	{ "hostname", "host name", REMARK },
	{ "cpu_model", "CPU", MACHINE },
	{ "cpus", "CPUs", MACHINE },
	{ "cores", "cores", MACHINE },
	{ "nodes", "nodes", MACHINE },
	{ "memory", "memory", MACHINE },
	{ "cpu_quota", "CPU quota", MACHINE },
	{ "arch", "architecture", MACHINE },
	{ "base_page", "base page", SETTING },
	{ "cpu_nodes", "nodes with CPUs", SETTING },
	{ "memory_nodes", "nodes with memory", SETTING },
	{ "node_distances", "node distances", SETTING },
	{ "hypervisor", "hypervisor", SETTING },
	{ "engine", "guest", ENGINE },
	{ "accelerator", "accelerator", ENGINE },
	{ "guest_memory", "guest's memory", ENGINE },
	{ "slab_counting", "the counting of slab memory", METHOD },
	{ "emulated_cpu", "emulated CPU", ENGINE },
	{ "remote_rule", "remote memory", ENGINE },
	{ "interleave_rule", "interleaving", ENGINE },
	{ "migration_rule", "choice of nodes for migration", ENGINE },
	{ "remote_nodes", "remote nodes", REMARK },
	{ "interleave_nodes", "interleaved nodes", REMARK },
	{ "migration_nodes", "nodes for migration", REMARK },
	{ "qemu", "QEMU", ENGINE },
	{ "cpuid", "emulated CPU's CPUID", METHOD },
	{ "strings", "the counting of string instructions", METHOD },
	{ "layouts", "layouts of mappings", METHOD },
	{ "timer_tick", "timer tick", BUILD },
	{ "counting_rule", "rule of counting", METHOD },
	{ "qemu_host", "QEMU's host", METHOD },
	{ "qemu_host_cpus", "CPUs of QEMU's host", METHOD },
	{ "disk_bus", "guest's disk", METHOD },
	{ "random_pool", "guest's random pool", METHOD },
	{ "perf_backend", "faultline's perf backend", METHOD },
	{ "distribution", "distribution", REMARK },
	{ "governor", "governor", SETTING },
	{ "clocksource", "clock source", REMARK },
	{ "numa_balancing", "NUMA balancing", SETTING },
	{ "filesystem", "filesystem", FOLDER },
	{ "taint", "taint", REMARK },
	{ "window_s", "window (s)", REMARK },
	{ "faultline", "faultline", BUILD },
	{ 0 },
};

/* Any other setting of memory management is of the kind SETTING. */
static const struct {
	const char *pattern;
	enum condition_kind kind;
} odd_settings[] = {
	/* These repeat what is in hugepages/. */
	{ "vm.nr_*hugepages", 0 },
	{ "*nr_hugepages_mempolicy", 0 },
	/* These follow the free memory at boot or at a hotplug.  A large change is still shown. */
	{ "vm.*_reserve_kbytes", 0 },
	/* These only say what happens after a failure. */
	{ "vm.*oom*", REMARK },
	{ "vm.*memory_failure*", REMARK },
	/* KSM's advisor, or ksmtuned, keeps changing these. */
	{ "*/ksm/pages_to_scan", REMARK },
	{ "*/ksm/sleep_millisecs", REMARK },
};

bool is_mm_setting(const char *key)
{
	return starts_with_any(key, SYSCTL_FACT, SYSFS_FACT);
}

static enum condition_kind kind_of_setting(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(odd_settings); i++)
		if (!fnmatch(odd_settings[i].pattern, key, 0))
			return odd_settings[i].kind;
	return SETTING;
}

struct condition condition_for(const char *key)
{
	const struct condition *known = conditions;

	if (starts_with(key, PROGRAM_FACT))
		return (struct condition){ key, NULL, PROGRAM };
	if (is_mm_setting(key))
		return (struct condition){ key, text_after(key, SYSFS_FACT) ?: key,
					   kind_of_setting(key) };
	while (known->key && !same(known->key, key))
		known++;
	return *known;
}

/* A pool that is asked for at boot may come up a little short. */
static bool follows_the_memory(const char *key)
{
	return same(key, "memory") || same(key, "vm.min_free_kbytes") ||
	       ends_with(key, "nr_hugepages");
}

bool values_differ(const char *key, const char *a, const char *b)
{
	size_t x, y;

	if (!*a || !*b || same(a, b))
		return false;
	if (follows_the_memory(key) && parse_size(replace_all(a, " ", ""), &x) &&
	    parse_size(replace_all(b, " ", ""), &y))
		return MAX(x, y) > OTHER_MEMORY * MIN(x, y);
	return true;
}

/*
 * As fact(), but it starts where the last search ended.  Boots list their hundreds of facts in
 * one order, so that is where the next one is.
 */
static const char *next_fact(const struct facts *facts, const char *key, size_t *place)
{
	for (size_t i = 0; i < facts->n; i++) {
		const size_t at = (*place + i) % facts->n;

		if (same(facts->at[at].key, key)) {
			*place = at + 1;
			return facts->at[at].value;
		}
	}
	return "";
}

const char *other_condition(const struct facts *a, const struct facts *b, unsigned int kinds)
{
	size_t place = 0;

	for_each(item, a) {
		const char *other = next_fact(b, item->key, &place);

		if (!values_differ(item->key, item->value, other))
			continue;

		const struct condition condition = condition_for(item->key);

		if (!(condition.kind & kinds))
			continue;
		if (condition.name)
			return format("%s: %s and %s", condition.name, item->value, other);
		return format("the contents of %s",
			      text_after(item->key, ">") ?: item->key + strlen(PROGRAM_FACT));
	}
	return NULL;
}

struct run {
	size_t boot;
	const char *command;
	struct strings workloads;
	struct facts conditions;
};

DEFINE_LIST(runs, struct run);

/* Each run in a boot appends its own facts, and begins them with its label. */
static struct runs runs_of(const struct dataset *data)
{
	struct runs runs = { 0 };

	for_each(boot, &data->boots) {
		struct run *run = NULL;

		for_each(item, &boot->facts) {
			if (!run || same(item->key, "label")) {
				run = push(&runs);
				run->boot = boot - data->boots.at;
			}
			if (starts_with(item->key, "workload."))
				strings_add(&run->workloads, item->key + strlen("workload."));
			else if (same(item->key, "command"))
				run->command = item->value;
			else if (*item->value && condition_for(item->key).kind & ~REMARK)
				*push(&run->conditions) = *item;
		}
	}
	return runs;
}

static bool has_measured(const struct run *run, const struct dataset *data,
			 const struct record *record)
{
	if (!has_values(record) ||
	    (run->workloads.n && strings_find(run->workloads, record->key.workload) < 0))
		return false;
	for_each(value, &data->series.at[record->series.at[0]].values)
		if (value->boot == run->boot)
			return true;
	return false;
}

static bool has_flag(const struct record *record, enum workload_flag flag)
{
	const struct workload *workload = find_workload(record->key.workload);

	return workload && workload->flags & flag;
}

/* A rule for choosing nodes matters only to the points that use it, and so does a program. */
static bool bears_on(const char *key, const struct record *record)
{
	if (same(key, "remote_rule"))
		return same(record->key.numa, "remote");
	if (same(key, "interleave_rule"))
		return same(record->key.numa, "interleave");
	if (same(key, "migration_rule"))
		return has_flag(record, BETWEEN_NODES);
	if (same(key, "guest_memory"))
		return has_flag(record, IDLE_KERNEL);
	if (!starts_with(key, PROGRAM_FACT))
		return true;

	const char *params = filled_in(&record->key, join(split_items(record->key.params), " "));

	return strings_find(shell_words(params), text_before(key + strlen(PROGRAM_FACT), ">")) >= 0;
}

void find_conditions(struct dataset *data)
{
	const unsigned int kinds = ~(REMARK | (data->measure->headline->noise.builds ? 0 : BUILD));

	for_each_in(run, runs_of(data)) {
		for_each(record, &data->records) {
			size_t place = 0;

			if (!has_measured(run, data, record))
				continue;
			record->command = run->command;
			if (!record->mixture)
				record->mixture = other_condition(&record->conditions,
								  &run->conditions, kinds);
			for_each(item, &run->conditions)
				if (!*next_fact(&record->conditions, item->key, &place) &&
				    bears_on(item->key, record))
					*push(&record->conditions) = *item;
		}
	}
}
