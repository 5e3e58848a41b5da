// SPDX-License-Identifier: GPL-2.0-only
/* The sweep options become a request, or a one-line error. */
#include <regex.h>

#include "harness/cli/cli.h"

#define MAX_UNIT 30
#define MAX_NAME 24
#define NAME_RULE "up to 24 letters, digits and _.-"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

const struct workload *workload_named(const char *name)
{
	const struct workload *found = find_workload(name);
	struct buf names = { 0 };

	if (found)
		return found;
	for_each(workload, &all_workloads)
		buf_item(&names, ", ", (*workload)->name);
	reject("no workload '%s'; valid: %s", name, buf_text(&names));
}

static void add_setting(struct request *request, const char *setting)
{
	const struct strings values = split(text_after(setting, "="), ",");

	if (*setting == '=' || !values.n)
		reject("bad --set '%s'; valid: PARAM=VALUE[,VALUE...], as `faultline list` shows them",
		       setting);
	add_dimension(&request->sweep, text_before(setting, "="), values);
}

/* --exec chooses the workloads that declare it; the others apply to those chosen. */
static void set_option(struct request *request, enum param_option option, const char *value)
{
	for_each_in(workload, option == OPTION_EXEC ? all_workloads : request->workloads) {
		for_each_in(param, params_from((*workload)->source)) {
			if ((*param)->option != option)
				continue;
			*dimension_values(&request->sweep, (*param)->name) = string_list(value);
			if (option == OPTION_EXEC)
				*push(&request->workloads) = *workload;
		}
	}
}

static void check_pattern(const char *option, const char *pattern)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED))
		reject("bad --%s '%s'; valid: an extended regular expression, such as 'total: ([0-9.]+)'",
		       option, pattern);
	regfree(&compiled);
}

static bool is_name(const char *text)
{
	return *text && strlen(text) <= MAX_NAME && isalnum((unsigned char)*text) &&
	       !text[strspn(text, NAME_CHARACTERS)];
}

static void add_figures(struct request *request, struct strings figures)
{
	struct strings names = { 0 };
	struct buf all = { 0 };

	if (figures.n > MAX_FIGURES)
		reject("--figure is given over %d times", MAX_FIGURES);
	for_each(figure, &figures) {
		const char *name = text_before(*figure, ":"), *rest = text_after(*figure, ":");
		const char *pattern = text_after(rest, ":"), *unit = text_before(rest ?: "", ":");

		if (!pattern || !*pattern || !*unit || strlen(unit) > MAX_UNIT || !is_name(name) ||
		    !same(printable(unit), unit))
			reject("bad --figure '%s'; valid: NAME:UNIT:REGEX, such as 'p99:ms:p99=([0-9.]+)', with a short unit and a name of " NAME_RULE,
			       *figure);
		if (direction_of(unit) && !is_time_or_rate(unit) && !is_size(unit))
			reject("bad unit '%s' in --figure; valid: a rate that ends in /s, a time such as ms, a size such as kB, or a word such as faults",
			       unit);
		check_pattern("figure", pattern);
		if (!strings_add_new(&names, name))
			reject("two figures are named '%s'; give each its own name", name);
		buf_item(&all, ";", escape_item(*figure));
	}
	if (all.len)
		set_option(request, OPTION_FIGURE, all.text);
}

static void add_pick(struct request *request, const struct options *options)
{
	const char *unit = options->unit;

	check_pattern("pick", options->pick);
	if (!unit)
		reject("--pick needs --unit, which says whether more is better; valid: one that ends in /s, or ns, us, ms, s, or a size such as kB");
	if (!(is_time_or_rate(unit) || is_size(unit)) || strlen(unit) > MAX_UNIT)
		reject("bad --unit '%s'; valid: a short one that ends in /s, or ns, us, ms, s, or a size such as kB",
		       unit);
	set_option(request, OPTION_PICK, options->pick);
	set_option(request, OPTION_UNIT, unit);
}

static void add_command(struct request *request, const struct options *options)
{
	const char *program = text_before(options->exec, " \t\n;|&<>)");
	bool has_tasks = false;

	/* Only a plain path can be checked without a shell. */
	if (select_testbed(&options->bed)->has_our_programs && strchr(program, '/') &&
	    !strpbrk(program, "$`'\"\\={(*?[~#") && !find_program(program))
		reject("bad --exec: %s is no program here; valid: a shell command", program);
	set_option(request, OPTION_EXEC, options->exec);
	if (options->pick)
		add_pick(request, options);
	add_figures(request, options->figures);
	if (options->name && !is_name(options->name))
		reject("bad --name '%s'; valid: " NAME_RULE, options->name);
	if (options->name && find_workload(options->name))
		reject("bad --name '%s': a workload has that name; choose another", options->name);
	if (options->name)
		set_option(request, OPTION_NAME, options->name);
	for_each(dimension, &request->sweep)
		has_tasks |= same(dimension->name, "tasks");
	if (!has_tasks && request->workloads.n == 1 && !strstr(options->exec, "{tasks}"))
		add_dimension(&request->sweep, "tasks", string_list("1"));
}

static void add_hotplug_block(struct request *request, const char *name)
{
	long number;

	if (!parse_count(name + (starts_with(name, "memory") ? strlen("memory") : 0), &number))
		reject("bad --hotplug-block '%s'; valid: a name in /sys/devices/system/memory, such as memory40",
		       name);
	request->user_block = format("/sys/devices/system/memory/memory%ld", number);
}

static void add_allowed(struct request *request, const char *list)
{
	for_each_in(name, split(list, ", ").n ? split(list, ", ") : string_list(list)) {
		if (strings_find(copy_strings(facility_names), *name) < 0)
			reject("bad --allow '%s'; valid: %s", *name,
			       join(copy_strings(facility_names), ", "));
		strings_add(&request->allowed, *name);
	}
}

struct request request_from(const struct options *options, enum suite suite)
{
	const struct measure *measure = options->bed.measure;
	struct request request = {
		.measure = measure,
		.suite = suite,
		.sweep = options->sweep,
		.seconds = options->seconds,
		.timeout = options->timeout,
		.repeat = options->repeat,
		.explain = options->explain ? EXPLAIN_ALL : EXPLAIN_SUITE,
		.many_boots = (options->kernels.n || options->series || options->side_settings.n) &&
			      options->boots != 1,
		.folder = options->folder,
	};

	/* A kernel alone gets one boot, and a single trial's interleaving may be a fifth off. */
	if (measure->flags & DEPENDS_ON_HOST && options->kernels.n == 1 && !options->boots)
		request.many_boots = false;
	if (measure->flags & SPOILS_TIMES && options->explain)
		reject("--%s names its causes itself; leave out --explain", measure->option);
	if (options->suite)
		request.suite = same(options->suite, "full") ? SUITE_FULL : SUITE_STRESS;
	else if (measure->suite)
		request.suite = SUITE_OF_MEASURE;
	if (options->no_explain || measure->flags & SPOILS_TIMES)
		request.explain = EXPLAIN_NONE;
	for_each(name, &options->operands)
		*push(&request.workloads) = workload_named(*name);
	for_each(setting, &options->settings)
		add_setting(&request, *setting);
	if ((options->pick && !options->exec) || (options->unit && !options->pick))
		reject("--pick goes with --exec, and --unit with --pick");
	if ((options->name || options->figures.n) && !options->exec)
		reject("--name and --figure go with --exec");
	if (options->exec)
		add_command(&request, options);
	for_each(list, &options->allowed)
		add_allowed(&request, *list);
	if (options->hotplug_block)
		add_hotplug_block(&request, options->hotplug_block);
	if (options->folder && select_testbed(&options->bed)->has_our_folders &&
	    (!is_folder(options->folder) || access(options->folder, W_OK)))
		reject("bad --dir '%s'; valid: a folder that you can write to", options->folder);
	check_request(&request);
	return request;
}
