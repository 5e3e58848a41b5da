// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a workload into a program that builds alone.  That is the workload's source, without
 * its descriptor and the functions that only the harness calls, set into standalone.c.in.
 *
 * That template is cut into sections by lines such as "//? map_file with_thp".  A section is
 * kept if every name on that line is used: by the workload, by a later section that is kept,
 * or as one of the point's traits().
 */
#include "harness/export/export.h"

#define SECTION "//? "
#define WORKLOAD_GOES_HERE "//! workload\n"

static void erase(struct token *first, const struct token *last)
{
	for (; first <= last; first++)
		first->space = first->text = "";
}

/* Takes WORKLOAD(...) out, and returns its members with the first token of their values. */
static bool is_call_of(const struct token *token, const char *name)
{
	return *name && same(token->text, name) && same(token[1].text, "(");
}

/* Takes WORKLOAD(...) out, and returns its members with the first token of their values. */
static struct facts take_descriptor(struct tokens *source)
{
	struct facts members = { 0 };

	for_each(macro, source) {
		if (macro->depth || !is_call_of(macro, "WORKLOAD"))
			continue;

		struct token *last = closing_bracket(macro + 1);

		/* ".member = value" or ".member = &value" */
		for (const struct token *dot = macro; dot + 3 < last; dot++)
			if (same(dot->text, ".") && same(dot[2].text, "="))
				add_fact(&members, dot[1].text,
					 same(dot[3].text, "&") ? dot[4].text : dot[3].text);
		erase(macro, same(next_token(last)->text, ";") ? last + 1 : last);
	}
	return members;
}

/* Returns the line that includes the header, or NULL. */
static struct token *find_include(const struct tokens *source, const char *header)
{
	for_each(token, source) {
		if (*token->text != '#')
			continue;

		const struct token *words = tokenize(token->text + 1).at;

		if (same(words[0].text, "include") && same(words[1].text, format("\"%s\"", header)))
			return token;
	}
	return NULL;
}

/* Removes its definition and any declaration, each with the comment above it. */
static void remove_function(struct tokens *source, const char *name)
{
	struct token *first = source->at;

	for_each(token, source) {
		if (token->depth)
			continue;
		if (is_call_of(token, name)) {
			struct token *after = next_token(closing_bracket(token + 1));

			erase(first, same(after->text, "{") ? closing_bracket(after) : after);
		}
		if (!*token->text || strchr(";}#", *token->text))
			first = token + 1;
	}
}

/*
 * Removes the calls that only feed the harness.  One that is the whole body of an `if` or a
 * loop has to stay, and the template makes it do nothing.
 */
static void remove_reporting(struct tokens *source, const char *name)
{
	for_each(token, source) {
		if (!token->depth || !is_call_of(token, name))
			continue;

		struct token *after = next_token(closing_bracket(token + 1));

		if (strchr(";{}", *token[-1].text) && same(after->text, ";"))
			erase(token, after);
	}
}

static const char *constant_for(const struct param *param, const char *value)
{
	long number = 0;

	parse_param(param, value, &number);
	if (param->text)
		return format("static const char *%s = \"%s\"", param->name,
			      replace_all(value, "\\", "\\\\", "\"", "\\\"", "\n", "\\n", "??",
					  "?\\?"));
	if (param->choices && !param->initial)
		return format("static enum { %s } %s = %s", param->choices, param->name,
			      split(param->choices, ", ").at[number]);
	return format("static long %s = %ld", param->name, number);
}

static void replace_params(struct tokens *source, const struct entry *entry)
{
	for_each(macro, source) {
		const bool declares = !macro->depth && starts_with(macro->text, "PARAM_") &&
				      *macro[1].text == '(';
		const struct param *param = declares ? find_param(entry->workload, macro[2].text) :
						       NULL;

		if (!param)
			continue;
		macro->text = constant_for(param, param_value(param, entry->params));
		erase(macro + 1, closing_bracket(macro + 1));
	}
}

/* numactl gives all tasks one node, but each pinned task has a remote node of its own. */
static bool binds_own_memory(const struct point *at)
{
	return at->numa == NUMA_REMOTE && at->pin != PIN_NONE;
}

static const char *place_of_files(enum files files)
{
	if (files == FILES_HUGE_TMPFS)
		return "on_huge_tmpfs";
	return files == FILES_SHMEM ? "on_shmem" : "in_folder";
}

/* The names by which the point, and not the workload's source, selects sections. */
static const char *traits(const struct entry *entry)
{
	const struct common_params common = entry->demand.common;
	const struct point point = entry->point;

	return format("always %s %s %s %s %s %s %s %s %s %s %s", place_of_files(common.files),
		      point.mode == MODE_THREAD ? "as_threads" : "as_processes",
		      entry->workload->reset ? "in_rounds" : "without_rounds",
		      point.pin == PIN_NONE ? "unpinned" : "pinned",
		      binds_own_memory(&point) ? "with_remote_memory" : "",
		      point.pages == PAGES_THP ? "with_thp" : "",
		      point.pages == PAGES_BASE ? "without_thp" : "",
		      point.pages == PAGES_HUGETLB ? "with_hugetlb" : "without_hugetlb",
		      point.pages == PAGES_THP || common.alignment ? "aligned_maps" : "plain_maps",
		      common.visit_cpus ? "visiting" : "",
		      format_if(common.bystanders, "with_bystanders spinning_%s",
				common.bystander_processes ? "processes" : "threads"));
}

static const char *needed_sections(const char *template, const char *uses)
{
	const struct strings sections = split(replace_all(template, SECTION, "\f"), "\f");
	struct map used = { 0 };
	const char *kept = "";

	add_names(&used, uses);
	for (size_t i = sections.n - 1; i > 0; i--) {
		const char *body = strchr(sections.at[i], '\n') + 1;
		bool needed = true;

		for_each_in(name, split(copy_text(sections.at[i], body - sections.at[i]), " \n"))
			needed &= map_find(&used, *name) >= 0;
		if (needed) {
			kept = format("%s%s", body, kept);
			add_names(&used, body);
		}
	}
	return kept;
}

static const char *pool_command(const struct entry *entry)
{
	const size_t surplus = entry->demand.needs.surplus_huge, size = entry->point.huge_size;
	const size_t pages = howmany(entry->demand.pool_bytes + surplus, size);

	/* The kernel would deal one pool out over all nodes, and a bound task can use only one. */
	if (entry->point.numa == NUMA_REMOTE && !surplus)
		return format(
			"echo %zu | tee /sys/devices/system/node/node*/hugepages/hugepages-%zukB/nr_hugepages",
			pages, size / KIB);
	return format("echo %zu >" POOL_FOLDER "/%s", pages, size / KIB,
		      surplus ? "nr_overcommit_hugepages" : "nr_hugepages");
}

static void add_facilities(struct buf *text, const struct needs *needs)
{
	if (needs->swap)
		buf_printf(text, "/* Needs %s of swap. */\n", format_bytes(needs->swap));
	if (needs->ksm)
		buf_printf(
			text,
			"/* As root, in /sys/kernel/mm/ksm: echo 1000000000 >pages_to_scan; echo 1 >run */\n");
	if (needs->numa_balancing)
		buf_printf(
			text,
			"/* As root: sysctl kernel.numa_balancing=1.  It waits a second or more for each scan. */\n");
	if (needs->compaction || needs->memory_pressure)
		buf_printf(text, "/* Run it as root, on a machine that does nothing else. */\n");
	if (needs->dirty > GIB && needs->disk)
		buf_printf(
			text,
			"/* On a disk, writeback must not start below %s: see vm.dirty_background_ratio. */\n",
			format_bytes(needs->dirty));
	if (needs->read_ahead_kb)
		buf_printf(text, "/* The disk's read_ahead_kb is %u. */\n", needs->read_ahead_kb);
}

static const char *how_to_run(const struct entry *entry)
{
	const struct needs *needs = &entry->demand.needs;
	static const char *const numactl[] = { [NUMA_LOCAL] = "",
					       [NUMA_REMOTE] = "numactl -N0 -m1 ",
					       [NUMA_INTERLEAVE] = "numactl -i all " };
	struct buf text = { 0 };

	buf_printf(&text, "/* %s */\n",
		   replace_all(describe_entry(entry), "*/", "* /", "/*", "/ *"));
	if (entry->demand.pool_bytes || needs->surplus_huge)
		buf_printf(&text, "// As root: %s\n", pool_command(entry));
	if (entry->point.pages == PAGES_THP && entry->point.huge_size)
		buf_printf(&text, "/* Needs %s to be the largest THP size enabled. */\n",
			   format_size(entry->point.huge_size));
	if (entry->point.pages == PAGES_THP && entry->demand.common.files == FILES_SHMEM)
		buf_printf(&text, "/* As root: echo advise >" THP_FOLDER "/shmem_enabled */\n");
	if (entry->demand.common.files == FILES_HUGE_TMPFS)
		buf_printf(&text, "/* Run it as root, so that it can mount a tmpfs. */\n");
	if (needs->mappings > 60000)
		buf_printf(&text, "/* As root: sysctl vm.max_map_count=%zu */\n",
			   needs->mappings + 1000);
	if (entry->demand.common.cgroup_depth)
		buf_printf(&text, "/* Run it in a memory cgroup nested %u deep. */\n",
			   entry->demand.common.cgroup_depth);
	if (needs->memory_limit)
		buf_printf(&text, "/* Its memory.max is %zu. */\n", needs->memory_limit);
	if (needs->disk && entry->demand.common.files >= FILES_DISK)
		buf_printf(&text, "/* $TMPDIR must be on %s. */\n",
			   entry->demand.common.files == FILES_XFS ? "XFS" :
								     "a disk, as with ext4");
	add_facilities(&text, needs);
	if (entry->point.pin == PIN_COMPACT || entry->point.pin == PIN_SPREAD)
		buf_printf(&text,
			   "/* Unlike in faultline, task N runs on CPU N: see pin_task(). */\n");
	if (entry->point.pin == PIN_NONE && entry->point.numa == NUMA_REMOTE)
		buf_printf(
			&text,
			"/* Unlike in faultline, all tasks run on one node.  Give -m another socket's node. */\n");
	if (entry->point.numa == NUMA_INTERLEAVE)
		buf_printf(&text,
			   "/* With HBM, CXL or PMEM, give -i only the nodes that have CPUs. */\n");
	if (entry->workload->flags & BETWEEN_NODES)
		buf_printf(&text, "/* It uses nodes 0 and 1, which should be in two sockets. */\n");
	buf_printf(&text, "/* cc -O2 -pthread repro.c && %s./a.out */",
		   binds_own_memory(&entry->point) ? "" : numactl[entry->point.numa]);
	return text.text;
}

static const char *call(const struct facts *descriptor, const char *member)
{
	const char *function = fact(descriptor, member);

	if (!*function || same(function, "NULL"))
		return "@DROP@";
	return format("%s(%s);", function, contains_any(member, "setup", "finish") ? "" : "w");
}

/* Drops the blank lines inside functions, to keep the file short enough for a mail. */
static const char *tidy(const char *text)
{
	const char *tidied = replace_all(text, "\n\n\t", "\n\t");

	for (int depth = 3; depth > 0; depth--)
		tidied = replace_all(tidied, format("%.*s@DROP@\n", depth, "\t\t\t"), "");
	return replace_all(tidied, "\n\n\n", "\n\n", "\n\n}", "\n}");
}

const char *export_reproducer(const struct entry *entry, double seconds, bool of_memory)
{
	const struct demand *d = &entry->demand;
	const struct point *at = &entry->point;
	struct tokens source = tokenize(embedded(entry->workload->source));
	const struct facts descriptor = take_descriptor(&source);
	struct token *include = find_include(&source, "lib/workload.h");
	struct token *sweeps = find_include(&source, "bench/sweeps.h");

	if (!descriptor.n || !include)
		reject("%s must include \"lib/workload.h\" and use WORKLOAD()",
		       entry->workload->source);
	if (sweeps)
		erase(sweeps, sweeps);
	remove_function(&source, fact(&descriptor, "needs"));
	remove_function(&source, fact(&descriptor, "diagnose"));
	for_each_in(name, string_list("account", "gauge", "verify_pages", "verify_shared_tables"))
		remove_reporting(&source, *name);
	if (!of_memory)
		remove_reporting(&source, "at_fullest");
	replace_params(&source, entry);

	const char *body = tokens_text(include + 1, source.at + source.n);
	const char *text = needed_sections(embedded("harness/export/standalone.c.in"),
					   format("%s %s %s", body, traits(entry),
						  of_memory ? "of_memory" : "of_time"));
	const char *point = format("%u, %zu, %zu, %d, %d, %d, %d", at->tasks, rounded_size(at),
				   at->huge_size, at->mode, at->numa, at->pin, at->pages);
	const size_t pool = roundup(d->pool_bytes + d->needs.surplus_huge, MAX(at->huge_size, 1));
	const char *head = source.at->space; /* the opening comment */

	text = replace_all(text, "@POINT@", point, "@POOL@", format("%zuUL", pool), "@WORKERS@",
			   format("%u", entry->workers));
	text = replace_all(text, "@SECONDS@", format("%g", seconds), "@OP@", entry->workload->op);
	text = replace_all(text, "@SKEW@",
			   d->common.alignment == ALIGN_OFF ? " + page_step()" : "");
	text = replace_all(text, "@BYSTANDERS@", format("%u", d->common.bystanders));
	for_each_in(member, string_list("setup", "prepare", "cycle", "reset", "finish"))
		text = replace_all(text, format("@%s@", *member), call(&descriptor, *member));
	text = replace_all(text, WORKLOAD_GOES_HERE, *body == '\n' ? body + 1 : body);
	source.at->space = "\n";
	return tidy(format("%s%s\n#define _GNU_SOURCE%s\n%s", head, how_to_run(entry),
			   tokens_text(source.at, include), text));
}
