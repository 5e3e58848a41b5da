// SPDX-License-Identifier: GPL-2.0-only
/* faultline gate */
#include "harness/cli/cli.h"

#define OWN_MARK ".gate" /* in a folder whose contents the next run replaces */

static const struct {
	const char *name, *file;
	gate_writer *write;
} formats[] = {
	{ "text", "gate.txt", gate_as_text },	{ "markdown", "gate.md", gate_as_markdown },
	{ "junit", "gate.xml", gate_as_junit }, { "ktap", "gate.ktap", gate_as_ktap },
	{ "json", "gate.json", gate_as_json },
};

static void check_options(const struct options *options)
{
	if (options->git ? options->kernels.n || !options->series == !options->mbox :
			   options->kernels.n != 2 || options->series || options->mbox)
		reject("gate takes --git TREE with either --series FROM..TO or --mbox FILE; or --kernel base=KERNEL --kernel new=KERNEL");
	if (options->onto && !options->mbox)
		reject("--onto goes with --mbox FILE");
	if (options->config && !options->git)
		reject("--config goes with --git TREE");
	if (!options->out)
		reject("no folder for the results; give --out DIR");
	for_each(name, &options->operands)
		workload_named(*name);
}

/* An earlier push's verdict must not be left behind if this run ends without one. */
static void take_folder(const char *out)
{
	const char *mark = format("%s/" OWN_MARK, out);
	struct strings ours = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		strings_addf(&ours, "%s/%s", out, formats[i].file);
	for_each(measure, &measures)
		if ((*measure)->option)
			strings_addf(&ours, "%s/%s", out, (*measure)->option);
	for_each(path, &ours)
		if (exists(*path) && !exists(mark))
			reject("%s is not from `faultline gate`, and would be replaced; choose another --out",
			       *path);
	require_writable_folder(out);
	lock_results(out);
	write_text(mark, "");
	for_each(path, &ours)
		remove_tree(*path);
}

static void add_patch(struct gate *gate, const struct builder *builder, const char *commit,
		      const struct options *options)
{
	struct gate_patch *patch = push(&gate->patches);

	patch->kernel = kernel_of_series(builder, commit, options);
	patch->commit = commit;
	patch->subject = fact(&patch->kernel.facts, "subject");
}

/* Returns the base. */
static const char *read_series(struct gate *gate, struct builder *builder,
			       const struct options *options)
{
	const struct applied applied =
		options->mbox ? apply_mbox(&builder->repo, options->mbox, options->onto) :
				(struct applied){ .commits = series_commits(&builder->repo,
									    options->series) };

	for (size_t i = 1; i < applied.commits.n; i++)
		add_patch(gate, builder, applied.commits.at[i], options);
	for_each(subject, &applied.subjects_left) {
		struct gate_patch *patch = push(&gate->patches);

		patch->subject = *subject;
		if (subject == applied.subjects_left.at) {
			patch->problem = "does not apply";
			patch->log = string_list(applied.error);
		}
	}
	gate->is_from_mail = options->mbox;
	return applied.commits.at[0];
}

/* Each patch is built, so that the series can be bisected.  Returns whether all were. */
static bool build_series(struct gate *gate, struct kernel *base, const struct builder *builder)
{
	const char *parent = commit_of(base);

	for_each(patch, &gate->patches)
		if (patch->problem)
			return false;
	if (!build_kernel(base, builder))
		die("the base of the series does not build");
	for_each(patch, &gate->patches) {
		const struct changed_code own = find_changed_code(&builder->repo, parent,
								  patch->commit);

		patch->changes_code = has_changes(own);
		patch->is_built = build_kernel(&patch->kernel, builder);
		if (!patch->is_built) {
			patch->problem = "does not build";
			patch->log =
				first_build_error(read_file(build_log(builder, patch->commit)));
			return false;
		}
		parent = patch->commit;
	}
	return true;
}

static void gate_series(struct gate *gate, const struct options *options)
{
	struct builder builder = open_builder(options->git, options->config);
	const char *base_commit = read_series(gate, &builder, options);
	struct kernel base = kernel_of_series(&builder, base_commit, options);

	gate->base = commit_title(&base);
	gate->tip = gate->patches.n == 1 ? "the patch" : format("the %zu patches", gate->patches.n);
	check_gate_machine(options);
	if (!build_series(gate, &base, &builder))
		return;

	struct kernel tip = base;

	for_each(patch, &gate->patches)
		tip = patch->kernel;
	gate->code = find_changed_code(&builder.repo, base_commit, commit_of(&tip));
	if (!has_changes(gate->code))
		return;

	struct kernels two = { 0 };

	*push(&two) = base;
	*push(&two) = tip;
	two.at[BEFORE].label = "base";
	two.at[AFTER].label = "new";
	measure_for_gate(gate, options, two);
}

static void gate_kernels(struct gate *gate, const struct options *options)
{
	const struct kernels two = kernels_from(options);

	gate->base = printable(two.at[BEFORE].label);
	gate->tip = printable(two.at[AFTER].label);
	measure_for_gate(gate, options, two);
	if (gate->measures.n && gate->measures.at->comparison.pairs.n) {
		const struct datasets *sides = &gate->measures.at->comparison.sides;

		give_titles(sides);
		gate->base = kernel_name(sides->at[BEFORE]);
		gate->tip = kernel_name(sides->at[AFTER]);
	}
}

int cmd_gate(const struct options *options)
{
	struct gate gate = { .workloads = options->operands };

	check_options(options);
	if (options->accept)
		gate.allowances = read_allowances(options->accept);
	take_folder(options->out);
	(options->git ? gate_series : gate_kernels)(&gate, options);
	conclude_gate(&gate);
	end_progress();
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const char *text = formats[i].write(&gate);

		write_text(format("%s/%s", options->out, formats[i].file), text);
		if (same(options->format ?: "text", formats[i].name))
			fputs(text, stdout);
	}
	return (int)gate.status;
}
