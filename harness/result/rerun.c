// SPDX-License-Identifier: GPL-2.0-only
/* The commands that confirm a finding, or repeat the measurements. */
#include "harness/result/internal.h"

static bool is_implied(const struct workload *workload, const struct param *param,
		       const char *value)
{
	return param && same(value, param_value(param, "")) &&
	       !strstr(workload->defaults ?: "", format("%s=", param->name));
}

const char *point_options(const struct point_key *key)
{
	static const char *const options[] = {
		[OPTION_SET] = "set", "exec", "pick", "unit", "name", "figure"
	};
	const struct workload *workload = find_workload(key->workload);
	struct buf text = { 0 };

	buf_item(&text, " ", command_of(key) ? "" : shell_quote(key->workload));
	for_each_in(axis, string_list("tasks", "size", "mode", "pages", "numa", "pin"))
		if (*key_field(key, *axis))
			buf_itemf(&text, " ", "--%s=%s", *axis, shell_quote(key_field(key, *axis)));
	for_each_in(param, split_items(key->params)) {
		const char *name = text_before(*param, "="), *value = text_after(*param, "=");
		const struct param *known = workload && value ? find_param(workload, name) : NULL;
		const enum param_option option = known ? known->option : OPTION_SET;

		/* One that no default sweep sets needs no mention at its default. */
		if (value && (!*value || is_implied(workload, known, value)))
			continue;
		for_each_in(each, option == OPTION_FIGURE ? split_items(value) :
							    string_list(option ? value : *param))
			buf_itemf(&text, " ", "--%s=%s", options[option],
				  shell_quote(printable(*each)));
	}
	return buf_text(&text);
}

static bool boots_by_itself(const char *command)
{
	return !starts_with(command, "faultline run");
}

/* Two kernels' commands differ at least in --label, if it was given. */
static struct rerun rerun_of(const char *purpose, struct fact base, struct fact other)
{
	struct rerun rerun = { .purpose = purpose };

	if (same(base.value, other.value)) {
		add_fact(&rerun.commands, "", text_after(base.value, " "));
	} else {
		add_fact(&rerun.commands, base.key, text_after(base.value, " "));
		add_fact(&rerun.commands, other.key, text_after(other.value, " "));
	}
	return rerun;
}

/* The whole run is repeated, since a time depends on what ran before it. */
struct rerun confirmation_of(const struct cell *finding)
{
	const struct fact base = { label_of(finding, BASE), finding->records[BASE]->command },
			  other = { label_of(finding, OTHER), finding->records[OTHER]->command };
	const struct fact by_hand = { "", "faultline compare BASE/ OTHER/" };

	if (!finding->test.provisional)
		return (struct rerun){ 0 };
	if (!base.value || !other.value)
		return rerun_of(
			"To confirm it, boot each kernel again and save a second file. With each kernel's files in a folder, run",
			by_hand, by_hand);
	return rerun_of(boots_by_itself(other.value) ?
				"To confirm it, add a boot of each kernel" :
				"To confirm it, boot each kernel once more and run",
			base, other);
}

static bool needs_guest(const struct pair *pair)
{
	return pair->base->measure->option || *dataset_fact(pair->base, "stalls") ||
	       (*dataset_fact(pair->base, "settings") && *dataset_fact(pair->base, "engine"));
}

static const char *setting_options(const struct dataset *data, const char *label)
{
	struct buf text = { 0 };

	for_each_in(setting, split_items(dataset_fact(data, "settings")))
		buf_printf(&text, " --setting=%s", shell_quote(format("%s=%s", label, *setting)));
	return buf_text(&text);
}

static const char *option_if_given(const struct dataset *data, const char *option, const char *key)
{
	return format_if(strstr(dataset_fact(data, "command"), format(" --%s", option)), " --%s=%s",
			 option, shell_quote(dataset_fact(data, key)));
}

static const char *ab_command(const struct pair *pair)
{
	const char *places = replace_all(dataset_fact(pair->base, "stalls"), " ", ",");
	const char *how = *places ? format("stall=%s", shell_quote(printable(places))) :
				    pair->base->measure->option;

	return format("ab%s%s%s%s%s%s --out=again", format_if(how, " --%s", how),
		      option_if_given(pair->base, "cpus", "cpus"),
		      option_if_given(pair->base, "nodes", "nodes"),
		      *dataset_fact(pair->base, "alternating") ?
			      "" :
			      " --kernel=good=GOOD --kernel=bad=BAD",
		      setting_options(pair->base, "good"), setting_options(pair->other, "bad"));
}

static const char *allow_option(const struct point_key *key)
{
	struct buf names = { 0 };
	struct entry entry;

	if (entry_from_key(&entry, key))
		return "";
	for (enum facility facility = 0; facility < NR_FACILITIES; facility++)
		if (needs_facility(&entry.demand.needs, facility))
			buf_item(&names, ",", facility_names[facility]);
	return format_if(names.len, " --allow=%s", names.text);
}

static struct rerun point_alone(const struct cell *cell)
{
	const bool in_guest = needs_guest(cell->pair);
	const bool needs_ab = in_guest || *dataset_fact(cell->pair->base, "settings");
	struct rerun rerun = { .purpose = format("The first %s alone%s",
						 is_finding(cell) ? "finding" : "suspect",
						 needs_ab ? "" : ", under each kernel") };

	add_fact(&rerun.commands, "",
		 format("%s %s%s%s%s", needs_ab ? ab_command(cell->pair) : "run",
			point_options(cell->key), in_guest ? "" : allow_option(cell->key),
			is_percentile(cell) ? " --explain" : "",
			option_if_given(cell->pair->base, "dir", "folder")));
	return rerun;
}

void find_reruns(struct result *result)
{
	const struct datasets *sides = &result->comparison->sides;
	const struct dataset *first = sides->at[0], *second = sides->n > 1 ? sides->at[1] : first;
	const struct fact base = { first->label, dataset_fact(first, "command") },
			  other = { second->label, dataset_fact(second, "command") };

	if (!*base.value)
		return;
	result->whole_run = rerun_of(boots_by_itself(base.value) ? "The whole run" :
								   "Under each kernel",
				     base, other);
	if (result->overall.lead)
		result->lead_alone = point_alone(result->overall.lead->cell);
}
