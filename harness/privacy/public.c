// SPDX-License-Identifier: GPL-2.0-only
/* The facts and points that go to a public list.  What is not known to be needed is left out. */
#include "harness/privacy/privacy.h"

/* Numbers, hashes, and the words of the kernel and of faultline. */
static const char plain_facts[] =
	"started position first_tried window_s workload.* operation.* tasks.* sequential faultline "
	"setup_id kernel_id build_id commit follows "
	"qemu qemu_version qemu_host_cpus counting_rule cpuid strings timer_tick layouts cpu_stands_for "
	"alternating accelerator guest_memory slab_counting "
	"engine emulated_cpu disk_bus random_pool host_cpus stalls perf_backend kernel_log vmstat_counters "
	"arch cpu_model cpus cores nodes online_* cpu_nodes memory_nodes node_distances cpu_quota memory memory_mib "
	"base_page hypervisor taint clocksource governor numa_balancing mitigations "
	"remote_rule interleave_rule migration_rule remote_nodes interleave_nodes migration_nodes "
	"filesystem read_ahead_kb uptime_s fragmented_pct idle_* busy_cpus quiet boot_work_*";

static const char facts_with_names[] =
	"label release version host hostname qemu_host distribution subject unbuilt_* no_functions";

/* No reader needs the values of these options, which name the user's files and machines. */
static const struct fact placeholders[] = {
	{ "--out", "results" }, { "--report", "report" },	 { "--dir", "DIR" },
	{ "--git", "TREE" },	{ "--config", "CONFIG" },	 { "--host", "HOST" },
	{ "--ssh", "ssh" },	{ "--boot-command", "COMMAND" },
};

/* Today's settings are numbers and the kernel's words.  A later one might hold a name or a path. */
static const char *public_setting(struct aliases *aliases, const char *value)
{
	return matches_any(value, "*([0-9[:space:]]) 0x+([0-9a-f])") ?
		       value :
		       anonymize_text(aliases, value);
}

/* NAME=VALUE.  The name is the kernel's own. */
static const char *public_assignment(struct aliases *aliases, const char *text)
{
	return format("%s=%s", text_before(text, "="),
		      public_setting(aliases, text_after(text, "=") ?: ""));
}

static const char *public_settings(struct aliases *aliases, const char *list)
{
	struct buf text = { 0 };

	for_each_in(item, split_items(list))
		buf_item(&text, ";", escape_item(public_assignment(aliases, *item)));
	return buf_text(&text);
}

static const char *public_value(struct aliases *aliases, const struct strings *words, size_t i)
{
	const char *option = words->at[i - 1], *value = words->at[i];
	const char *label = anonymize_text(aliases, text_before(value, "="));
	const char *rest = text_after(value, "=") ?: "";
	const bool from_git = strings_find(*words, "--git") >= 0;

	for (size_t k = 0; k < ARRAY_SIZE(placeholders); k++)
		if (same(option, placeholders[k].key))
			return placeholders[k].value;
	if (same(option, "--append") && strings_find(*words, "--series") >= 0)
		return public_cmdline(aliases, value);
	if (same(option, "--append"))
		return format("%s=%s", label, public_cmdline(aliases, rest));
	if (same(option, "--setting") && strings_find(*words, "--series") >= 0)
		return public_assignment(aliases, value);
	if (same(option, "--setting"))
		return format("%s=%s", label, public_assignment(aliases, rest));
	if (same(option, "--initrd"))
		return format("%s=INITRD", label);
	if (same(option, "--debug"))
		return format("%s=VMLINUX", label);
	if (same(option, "--kernel") && !from_git)
		return format("%s=IMAGE", label);
	return matches_any(option,
			   "--exec --set --pick --figure --name --label --kernel --series") ?
		       anonymize_text(aliases, value) :
		       value;
}

static const char *public_command(struct aliases *aliases, const char *command_line)
{
	const struct strings words = words_of(command_line);
	struct buf line = { 0 };

	for (size_t i = 0; i < words.n; i++)
		buf_item(&line, " ",
			 shell_quote(i ? public_value(aliases, &words, i) : words.at[i]));
	return buf_text(&line);
}

/* A file that the command names is sent anyway.  One that only its scripts name gets an alias. */
static const char *public_program(struct aliases *aliases, const char *name)
{
	const char *within = text_after(name, ">");

	return format(PROGRAM_FACT "%s%s", anonymize_text(aliases, text_before(name, ">")),
		      within ? alias_for(aliases, ">file", within) : "");
}

struct facts public_facts(struct aliases *aliases, struct facts facts)
{
	struct facts sent = { 0 };

	for_each(item, &facts) {
		const char *key = item->key, *value = item->value;

		if (matches_any(key, plain_facts))
			add_fact(&sent, key, value);
		else if (is_mm_setting(key))
			add_fact(&sent, key, public_setting(aliases, value));
		else if (same(key, "settings"))
			add_fact(&sent, key, public_settings(aliases, value));
		else if (matches_any(key, facts_with_names))
			add_fact(&sent, key, anonymize_text(aliases, value));
		else if (matches_any(key, "cmdline refused_parameters"))
			add_fact(&sent, key, public_cmdline(aliases, value));
		else if (same(key, "command"))
			add_fact(&sent, key, public_command(aliases, value));
		else if (same(key, "boot_id"))
			add_fact(&sent, key, hash_text(value));
		else if (same(key, "folder"))
			add_fact(&sent, key, "DIR");
		else if (starts_with(key, PROGRAM_FACT))
			add_fact(&sent, public_program(aliases, key + strlen(PROGRAM_FACT)), value);
	}
	return sent;
}

/* Only free text gets aliases.  "access=read" must stay, even if a user is called "read". */
const char *public_params(struct aliases *aliases, const char *workload, const char *params)
{
	const struct workload *ours = find_workload(workload);
	struct buf text = { 0 };
	bool changed = false;

	for_each_in(item, split_items(params)) {
		const char *name = text_before(*item, "="), *value = text_after(*item, "=");
		const struct param *param = ours && value ? find_param(ours, name) : NULL;
		const char *sent = *item;

		if (!param)
			sent = anonymize_text(aliases, *item);
		else if (param->text)
			sent = format("%s=%s", name, anonymize_text(aliases, value));
		buf_item(&text, ";", escape_item(sent));
		changed |= !same(sent, *item);
	}
	return changed ? buf_text(&text) : params;
}

static void anonymize_in_place(struct aliases *aliases, const char **text)
{
	if (*text)
		*text = anonymize_text(aliases, *text);
}

void anonymize_imported(struct aliases *aliases, struct dataset *data)
{
	anonymize_in_place(aliases, &data->label);
	anonymize_in_place(aliases, &data->kernel);
	for_each(boot, &data->boots)
		anonymize_in_place(aliases, &boot->name);
	for_each(note, &data->notes.keys)
		anonymize_in_place(aliases, note);
	for_each(record, &data->records) {
		record->key.params = public_params(aliases, record->key.workload,
						   record->key.params);
		anonymize_in_place(aliases, &record->key.workload);
		anonymize_in_place(aliases, &record->failure);
	}
	for_each(series, &data->series) {
		const size_t prefix = series->kind == METRIC_UNJUDGED ? strlen(UNJUDGED_PREFIX) : 0;

		series->metric = format("%.*s%s", (int)prefix, series->metric,
					anonymize_text(aliases, series->metric + prefix));
	}
	index_series_again(data);
	for_each(settings, &data->common_settings)
		for_each(setting, settings)
			anonymize_in_place(aliases, setting);
}
