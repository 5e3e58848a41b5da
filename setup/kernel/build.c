// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds commits, in the cache:
 *
 *   trees/REPOSITORY/work-N/source	our own checkout, which moves from commit to commit
 *   trees/REPOSITORY/work-N/RECIPE	its objects
 *   kernels/COMMIT-RECIPE		the image, its config, its debug information and the log
 */
#include <poll.h>

#include "setup/kernel/kernel.h"

#define LOGGED_SECONDS 30 /* between lines of progress, where there is no terminal */
#define LINES_QUOTED 6
#define POLL_MS 100
#define MS_TO_END 2000 /* for the compilers, after an interrupt */

/* A part of every recipe's hash.  Raise it when the kernels cached so far may be wrong. */
#define CACHE_VERSION 3

struct build {
	const struct builder *builder;
	const char *commit, *prefix, *date;
	const char *workspace, *source, *objects, *kept;
	int log;
	struct buf output; /* the last make's; on a full disk the log would lack its end */
	size_t compiled;
	double started, last_shown;
};

static const char *compiler(void)
{
	const char *llvm = getenv("LLVM") ?: "";

	if (!*llvm)
		return format("%sgcc", getenv("CROSS_COMPILE") ?: "");
	return ends_with(llvm, "/") ? format("%sclang", llvm) :
				      format("clang%s", *llvm == '-' ? llvm : "");
}

static const char *missing_tools(struct strings tools)
{
	struct strings missing = { 0 };

	for_each(tool, &tools)
		if (!find_program(*tool))
			strings_add(&missing, *tool);
	return missing.n ? join(missing, ", ") : "";
}

struct builder open_builder(const char *tree, const char *config_file)
{
	struct builder builder = { .repo = open_repository(tree),
				   .config = config_file ? read_user_config(config_file) : NULL };
	struct buf recipe;

	run_child(string_list(compiler(), "--version"), NULL, &recipe);
	buf_printf(&recipe, "%d\n", CACHE_VERSION);
	for_each_in(name, string_list("KCFLAGS", "KCPPFLAGS", "KAFLAGS"))
		buf_printf(&recipe, "%s\n", getenv(*name) ?: "");
	builder.recipe = hash_text(buf_printf(&recipe, "%s", builder.config ?: small_config("")));
	return builder;
}

static void show_step(struct build *build, const char *step)
{
	const double now = now_seconds();
	const bool is_due = now > build->last_shown + LOGGED_SECONDS;

	show_status(format("%s%s, %s", build->prefix, step, format_seconds(now - build->started)),
		    is_due);
	build->last_shown = is_due ? now : build->last_shown;
}

/* The same commit gives the same image, whoever builds it and when. */
static struct strings make_command(const struct build *build, struct strings arguments)
{
	struct strings argv = string_list("env", "-uMAKEFLAGS", "-uMFLAGS", "-uMAKELEVEL",
					  "-uKCONFIG_CONFIG", "-uKCONFIG_ALLCONFIG",
					  "-uKBUILD_VERBOSE", "-uARCH", "-uGIT_DIR", "LC_ALL=C",
					  "KBUILD_BUILD_USER=faultline",
					  "KBUILD_BUILD_HOST=faultline", "KBUILD_BUILD_VERSION=1",
					  format("KBUILD_BUILD_TIMESTAMP=%s", build->date), "make",
					  "-C", build->source, format("O=%s", build->objects),
					  format("-j%ld", sysconf(_SC_NPROCESSORS_ONLN)),
					  format("LOCALVERSION=-g%s", short_hash(build->commit)));

	push_all(&argv, arguments);
	return argv;
}

/* Reads until make ends, not until the pipe closes: a server that make started may hold it open. */
static void follow_make(struct build *build, pid_t make, int output)
{
	for (size_t counted = 0; !interrupted;) {
		const bool ended = has_ended(make);
		char chunk[4 * KIB];

		if (poll(&(struct pollfd){ output, POLLIN, 0 }, 1, ended ? 0 : POLL_MS) <= 0) {
			if (ended)
				return;
			continue;
		}

		const ssize_t len = read(output, chunk, sizeof(chunk));

		if (len <= 0)
			return;
		write_all(build->log, chunk, len);
		buf_add(&build->output, chunk, len);
		for (const char *end; (end = strchr(build->output.text + counted, '\n'));
		     counted = end + 1 - build->output.text)
			if (starts_with_any(build->output.text + counted, "  CC ", "  AS "))
				build->compiled++;
		with_temporaries(
			show_step(build, format("%s compiled", plural(build->compiled, "file"))));
	}
}

/* On SIGTERM make deletes half-written files.  Once the pipe closes, no compiler is left. */
static _Noreturn void stop_make(const struct build *build, pid_t make, int output)
{
	signal_with_descendants(make, SIGTERM);
	if (poll(&(struct pollfd){ output, 0, 0 }, 1, MS_TO_END) <= 0)
		die("interrupted");
	allow_reuse(build->workspace);
	die("interrupted; the same command goes on with the build");
}

/* Returns false only if the commit is at fault. */
static bool run_make(struct build *build, struct strings arguments)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		die("cannot run make: %m");

	const pid_t make = start_child(make_command(build, arguments),
				       (struct child_io){ -1, ends[1], ends[1], NULL });

	if (make < 0)
		die("cannot run make: %m");
	close(ends[1]);
	build->output = (struct buf){ 0 };
	follow_make(build, make, ends[0]);
	if (interrupted)
		stop_make(build, make, ends[0]);
	close(ends[0]);

	const int status = wait_child(make);
	/* Check after a success too: some steps of a build do not notice a full disk. */
	const char *cause = machine_failure(status, build->output.text, build->objects);

	if (cause)
		die("%sthis machine stopped the build in %s: %.500s. The commit is not at fault. FAULTLINE_CACHE and TMPDIR say where a build writes.",
		    build->prefix, cache_folder(), cause);
	return !status;
}

static bool configure(struct build *build)
{
	const char *path = format("%s/.config", build->objects);
	const char *config = build->builder->config;
	struct strings left_out = { 0 };

	if (!config) {
		const char *expert = format("%s/expert.config", build->objects);

		/* Without it, allnoconfig cannot turn off the keyboard and much else. */
		write_text(expert, "CONFIG_EXPERT=y\nCONFIG_64BIT=y\n");
		if (!run_make(build,
			      string_list(format("KCONFIG_ALLCONFIG=%s", expert), "allnoconfig")))
			return false;
		config = small_config(read_file(path) ?: "");
	}
	write_text(path, without_missing_files(config, build->source, &left_out));
	if (left_out.n)
		say("%sleaving out what names a missing file: %s", build->prefix,
		    join(left_out, " "));
	if (!run_make(build, string_list("olddefconfig")))
		return false;

	const char *missing = missing_tools(tools_for_config(read_file(path) ?: ""));

	if (*missing) {
		allow_reuse(build->workspace);
		die("building with this config takes %s; install that", missing);
	}
	return true;
}

static void keep_file(const struct build *build, const char *name)
{
	const char *from = format("%s/%s", build->objects, name),
		   *to = format("%s/%s", build->kept, name);
	struct buf bytes = { 0 };

	if (!read_bytes(from, &bytes))
		die("cannot read %s: %m", from);
	make_cache_folder(folder_of(to));
	write_file(to, bytes.text, bytes.len);
	xfree(bytes.text);
}

/* Without it the kernel only lacks source lines. */
static void keep_debug_info(const struct build *build)
{
	const char *kept = format("%s/vmlinux", build->kept);

	if (run_child(string_list("objcopy", "--only-keep-debug", "--compress-debug-sections",
				  format("%s/vmlinux", build->objects), kept),
		      NULL, NULL))
		remove_guarded(kept);
}

/* -g1 gives lines and inlined functions alone.  It changes no code, and takes little time. */
static struct strings build_arguments(const struct build *build)
{
	const char *config = read_file(format("%s/.config", build->objects)) ?: "";
	struct strings arguments = string_list(base_name(built_image()));

	if (!strstr(config, "\nCONFIG_DEBUG_INFO=y"))
		strings_add_all(&arguments, format("KCFLAGS=-g1 %s", getenv("KCFLAGS") ?: ""),
				format("KAFLAGS=-g %s", getenv("KAFLAGS") ?: ""));
	return arguments;
}

/* Without one, the last few lines. */
struct strings first_build_error(const char *log)
{
	const struct strings lines = split(log, "\n");
	struct strings quoted = { 0 };
	size_t first = 0;

	while (first + LINES_QUOTED < lines.n &&
	       !contains_any(lines.at[first], "error:", "Error:", "***", "undefined reference"))
		first++;
	for (size_t i = first; i < MIN(first + LINES_QUOTED, lines.n); i++)
		strings_add(&quoted, shortened(lines.at[i], 300));
	return quoted;
}

static const char *kept_folder(const struct builder *builder, const char *commit)
{
	return format("%s/kernels/%s-%s", cache_folder(), commit, builder->recipe);
}

const char *build_log(const struct builder *builder, const char *commit)
{
	return format("%s/build.log", kept_folder(builder, commit));
}

static bool build_in(struct build *build, const char *workspace)
{
	const char *log = build_log(build->builder, build->commit);

	make_cache_folder(build->kept);
	build->workspace = workspace;
	build->source = make_cache_folder(format("%s/source", workspace));
	build->objects = make_cache_folder(format("%s/%s", workspace, build->builder->recipe));
	build->started = build->last_shown = now_seconds();
	build->log = open_to_write(log, O_TRUNC);
	if (build->log < 0)
		die("cannot write %s: %m", log);
	show_step(build, "checking out");
	check_out(&build->builder->repo, build->commit, build->source,
		  format("%s.index", build->source));

	const bool built = configure(build) && run_make(build, build_arguments(build));

	close(build->log);
	allow_reuse(workspace);
	if (!built) {
		say("%sdoes not build, and is skipped. From its log, %s:", build->prefix, log);
		for_each_in(line, first_build_error(build->output.text))
			say("  %s", *line);
		return false;
	}
	keep_file(build, ".config");
	keep_debug_info(build);
	keep_file(build, built_image());
	say("%sbuilt in %s, compiling %s", build->prefix,
	    format_seconds(now_seconds() - build->started), plural(build->compiled, "file"));
	return true;
}

const char *build_commit(const struct builder *builder, const char *commit, const char *prefix)
{
	const char *cache = cache_folder();
	const char *tree = format("%s/trees/%s", cache, hash_text(builder->repo.git_folder));
	const char *missing = missing_tools(string_list("make", compiler(), "flex", "bison", "bc"));
	struct build build = { .builder = builder,
			       .commit = commit,
			       .prefix = prefix,
			       .date = commit_field(&builder->repo, commit, "%cD"),
			       .kept = kept_folder(builder, commit) };

	if (exists(format("%s/%s", build.kept, built_image()))) {
		say("%sbuilt before", prefix);
		return build.kept;
	}
	if (*missing)
		die("building a kernel takes %s; install that, and libelf's headers", missing);
	catch_interrupts();

	const int lock = lock_tree(tree, prefix);
	const bool built = build_in(&build, take_workspace(tree));

	close(lock);
	return built ? build.kept : NULL;
}
