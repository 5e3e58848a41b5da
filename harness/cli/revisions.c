// SPDX-License-Identifier: GPL-2.0-only
/* --git and --series: from revisions to kernels that are built. */
#include "harness/cli/cli.h"

const char *commit_of(const struct kernel *kernel)
{
	return *fact(&kernel->facts, "commit") ? fact(&kernel->facts, "commit") : NULL;
}

static const char *title_within(const struct kernel *kernel, size_t subject_width)
{
	return format("%s (\"%s\")", short_hash(commit_of(kernel)),
		      shortened(fact(&kernel->facts, "subject"), subject_width));
}

const char *commit_title(const struct kernel *kernel)
{
	return title_within(kernel, INT_MAX);
}

static void set_commit(struct kernel *kernel, const struct builder *builder, const char *commit)
{
	add_fact(&kernel->facts, "commit", commit);
	add_fact(&kernel->facts, "subject", commit_field(&builder->repo, commit, "%s"));
}

struct kernel kernel_at(const struct builder *builder, const char *commit)
{
	struct kernel kernel = { .label = short_hash(commit), .image = commit, .append = "" };

	set_commit(&kernel, builder, commit);
	return kernel;
}

/* What is no revision may be a kernel that is built already, such as a distribution's. */
static void resolve(struct kernel *kernel, const struct builder *builder)
{
	const char *commit = find_commit(&builder->repo, kernel->image);

	if (commit)
		set_commit(kernel, builder, commit);
	else if (!exists(kernel->image))
		reject("bad --kernel %s: %s has no commit '%s'", kernel->label, builder->repo.path,
		       kernel->image);
}

static struct strings with_label(struct strings values, const char *label)
{
	struct strings labelled = { 0 };

	for_each(value, &values)
		strings_addf(&labelled, "%s=%s", label, *value);
	return labelled;
}

static void require_kernel_source(const struct kernel *kernel, const struct builder *builder)
{
	if (commit_of(kernel) && !is_kernel_source(&builder->repo, commit_of(kernel)))
		reject("bad --git '%s': at %s it holds no Linux sources", builder->repo.path,
		       commit_title(kernel));
}

/* The patches of a series all boot alike, so their options take no label. */
struct kernel kernel_of_series(const struct builder *builder, const char *commit,
			       const struct options *options)
{
	struct kernel kernel = kernel_at(builder, commit);
	struct options boot = *options;

	require_kernel_source(&kernel, builder);
	boot.appends = with_label(options->appends, kernel.label);
	boot.initrds = with_label(options->initrds, kernel.label);
	boot.side_settings = with_label(options->side_settings, kernel.label);
	boot.debugs = (struct strings){ 0 };
	set_boot_options(&(struct kernels){ &kernel, 1 }, &boot);
	return kernel;
}

struct kernels revisions_from(const struct options *options, const struct builder *builder)
{
	const char *head = find_commit(&builder->repo, "HEAD") ?: "";
	struct kernels kernels = named_kernels(options);
	bool has_head = false;

	if (options->series && kernels.n)
		reject("--series chooses the kernels; leave out --kernel");
	for_each(kernel, &kernels) {
		resolve(kernel, builder);
		require_kernel_source(kernel, builder);
	}
	if (options->series)
		for_each_in(commit, series_commits(&builder->repo, options->series))
			*push(&kernels) = kernel_of_series(builder, *commit, options);
	else
		set_boot_options(&kernels, options);
	for_each(kernel, &kernels)
		has_head |= commit_of(kernel) && same(commit_of(kernel), head);
	if (has_head && has_uncommitted_changes(&builder->repo))
		say("%s has uncommitted changes, which are not built.", options->git);
	return kernels;
}

bool build_kernel(struct kernel *kernel, const struct builder *builder)
{
	const char *commit = commit_of(kernel);

	if (!commit)
		return true;

	const char *label = format_if(!starts_with(commit, kernel->label), "%s, ", kernel->label);
	const char *folder = build_commit(builder, commit,
					  format("%s%s: ", label, title_within(kernel, 48)));

	kernel->image = folder ?: kernel->image;
	kernel->debug.repo = builder->repo;
	kernel->debug.commit = commit;
	return folder;
}

/* A patch that does not build has no results, so its neighbours' results tell of it. */
struct kernels build_kernels(struct kernels wanted, const struct builder *builder, bool series)
{
	struct kernels built = { 0 };
	struct buf unbuilt = { 0 };

	for_each(kernel, &wanted) {
		if (!build_kernel(kernel, builder)) {
			/* The tools or the config are then likely at fault, for every patch. */
			if (series && kernel == wanted.at)
				die("the base of the series does not build");
			buf_item(&unbuilt, ";",
				 escape_item(format("%s %s", kernel->label,
						    fact(&kernel->facts, "subject"))));
			continue;
		}
		if (series && built.n) {
			add_fact(&kernel->facts, "follows", commit_of(&built.at[built.n - 1]));
			add_fact(&kernel->facts, "unbuilt_before", unbuilt.text);
		}
		unbuilt = (struct buf){ 0 };
		*push(&built) = *kernel;
	}
	if (built.n < MIN(wanted.n, 2))
		die("nothing is left to %s", wanted.n > 1 ? "compare" : "measure");
	if (series)
		add_fact(&built.at[built.n - 1].facts, "unbuilt_after", unbuilt.text);
	return built;
}
