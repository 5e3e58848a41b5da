// SPDX-License-Identifier: GPL-2.0-only
/* The commands that repeat a report's measurements, laid out to be pasted from a mail. */
#include "harness/report/report.h"

#define MAX_PATHS 5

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

const char *this_program(void)
{
	char here[PATH_MAX], own[PATH_MAX];

	return realpath("faultline", here) && realpath("/proc/self/exe", own) && same(here, own) ?
		       "./faultline" :
		       "faultline";
}

static void add_command(struct buf *out, const char *command, const char *program)
{
	add_pasteable(out, "  ", format("%s %s", program, text_after(command, " ") ?: ""));
}

/* Runs differ at least in --label, if it was given. */
static void add_runs(struct buf *out, const char *what, const struct fact runs[2],
		     const char *program)
{
	add_wrappedf(out, "", "%s:", what);
	if (same(runs[0].value, runs[1].value)) {
		add_command(out, runs[0].value, program);
		return;
	}
	for (int side = 0; side < 2; side++) {
		if (!*runs[side].value)
			continue;
		add_wrappedf(out, "  # ", "for %s", runs[side].key);
		add_command(out, runs[side].value, program);
	}
}

static bool boots_by_itself(const char *command)
{
	return !starts_with(command, "faultline run");
}

/* The whole run is repeated, since a time depends on what ran before it. */
void add_confirmation(struct buf *out, const struct cell *finding, const char *program)
{
	const struct fact runs[2] = { { label_of(finding, 0), finding->records[0]->command },
				      { label_of(finding, 1), finding->records[1]->command } };

	if (!finding->test.provisional)
		return;
	if (!runs[0].value || !runs[1].value) {
		add_wrapped(
			out, "",
			"To confirm it, boot each kernel again and save a second file. With each kernel's files in a folder, run:");
		add_pasteable(out, "  ", format("%s compare BASE/ OTHER/", program));
		return;
	}
	add_runs(out,
		 boots_by_itself(runs[1].value) ?
			 "To confirm it, add a boot of each kernel" :
			 "To confirm it, boot each kernel once more and run",
		 runs, program);
}

static void add_whole_runs(struct buf *out, const struct dataset *base, const struct dataset *other)
{
	const struct fact runs[2] = { { base->label, dataset_fact(base, "command") },
				      { other->label, dataset_fact(other, "command") } };

	add_runs(out, boots_by_itself(runs[0].value) ? "The whole run" : "Under each kernel", runs,
		 "faultline");
}

static bool needs_guest(const struct pair *pair)
{
	return pair->base->measure->option || *dataset_fact(pair->base, "stalls");
}

static const char *option_if_given(const struct dataset *data, const char *option, const char *key)
{
	return format_if(strstr(dataset_fact(data, "command"), format(" --%s", option)), " --%s=%s",
			 option, shell_quote(dataset_fact(data, key)));
}

static const char *guest_command(const struct pair *pair)
{
	const char *places = replace_all(dataset_fact(pair->base, "stalls"), " ", ",");
	const char *how = *places ? format("stall=%s", shell_quote(printable(places))) :
				    pair->base->measure->option;

	return format("ab --%s%s%s --kernel=good=GOOD --kernel=bad=BAD --out=again", how,
		      option_if_given(pair->base, "cpus", "cpus"),
		      option_if_given(pair->base, "nodes", "nodes"));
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

static void add_point_alone(struct buf *out, const struct cell *cell, const char *how)
{
	const char *command = needs_guest(cell->pair) ? guest_command(cell->pair) : "run";

	add_wrappedf(out, "", "%s:", how);
	add_pasteable(out, "  ",
		      format("faultline %s %s%s%s%s", command, point_options(cell->key),
			     needs_guest(cell->pair) ? "" : allow_option(cell->key),
			     cell->percentile ? " --explain" : "",
			     option_if_given(cell->pair->base, "dir", "folder")));
}

/* Without its text, `compare` would miss a run that failed, or the error that perf stated. */
static bool lacks_pasted_text(const struct report *report)
{
	for_each(side, &report->all.sides)
		for_each(record, &(*side)->records)
			if (record->tool && report->aliases)
				return true;
	return false;
}

static const char *file_of_every_point(const struct report *report)
{
	if (report->history_leads && has_history_files(report))
		return "history.txt";
	return report->all.pairs.n ? "comparison.csv" : "index.html";
}

void add_commands(struct buf *out, const struct report *report, bool in_full)
{
	const struct datasets *sides = &report->comparison.sides;
	const bool ours = *dataset_fact(sides->at[0], "command");
	const struct cell *lead = report->lead;
	const char *attached = format("faultline %s %s",
				      report->history_leads ? "history" :
				      report->all.pairs.n   ? "compare" :
							      "report --out=again",
				      join(report->raw_paths, " "));

	if (lead && is_finding(lead) && lead->test.provisional)
		add_confirmation(out, lead, "faultline");
	else if (ours && (in_full || !lead))
		add_whole_runs(out, sides->at[0], sides->at[sides->n > 1]);
	if (ours && lead)
		add_point_alone(out, lead,
				format("The %s alone%s%s",
				       report->findings.n ? "first finding" : "first suspect",
				       needs_guest(lead->pair) ? "" : ", under each kernel",
				       report->reproducer ? " (or the attached reproducer.c)" :
							    ""));
	if (report->raw_paths.n > MAX_PATHS || lacks_pasted_text(report)) {
		buf_printf(out, "Every point is in the attached %s.\n",
			   file_of_every_point(report));
		return;
	}
	buf_printf(out, "Every point, from the attached data:\n");
	add_pasteable(out, "  ", attached);
}
