// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file is the workload's source, less its descriptor and the functions that
 * only the harness calls, between those parts of standalone.c.in that it uses.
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
static struct facts take_descriptor(struct tokens *source)
{
	struct facts members = { 0 };

	for_each(macro, source) {
		if (macro->depth || !same(macro->text, "WORKLOAD") || *macro[1].text != '(')
			continue;

		struct token *last = closing_bracket(macro + 1);

		for (const struct token *token = macro; token + 3 < last; token++)
			if (*token->text == '.' && *token[2].text == '=')
				add_fact(&members, token[1].text,
					 token[3 + (*token[3].text == '&')].text);
		erase(macro, last + (*last->text && *last[1].text == ';'));
	}
	return members;
}

/* Its definition and any declaration, each with the comment above it. */
static void remove_function(struct tokens *source, const char *name)
{
	struct token *first = source->at;

	for_each(token, source) {
		if (token->depth)
			continue;
		if (*name && same(token->text, name) && *token[1].text == '(') {
			struct token *last = closing_bracket(token + 1);

			last += !!*last->text;
			erase(first, *last->text == '{' ? closing_bracket(last) : last);
		}
		if (strchr(";}#", *token->text)) /* or erased */
			first = token + 1;
	}
}

/* Statements that only feed the harness, unless they are all that a condition or a loop does. */
static void remove_reporting(struct tokens *source)
{
	const struct strings calls = split("account gauge verify_pages verify_shared_tables", " ");

	for_each(token, source) {
		if (!token->depth || strings_find(calls, token->text) < 0 || *token[1].text != '(')
			continue;

		struct token *last = closing_bracket(token + 1);

		if (strchr(";{}", *token[-1].text) && *last->text && *last[1].text == ';')
			erase(token, last + 1);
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

/* numactl names one node for all tasks, and pinned ones may run on any. */
static bool binds_own_memory(const struct point *at)
{
	return at->numa == NUMA_REMOTE && at->pin != PIN_NONE;
}

/* The words that select sections, beside the workload's own. */
static const char *traits(const struct entry *entry)
{
	const struct common_params common = entry->demand.common;
	const struct point point = entry->point;

	return format("always %s %s %s %s %s %s %s %s %s %s %s",
		      common.files == FILES_SHMEM ? "on_shmem" : "in_folder",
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

/* Keeps a section if the workload, or a later section kept, uses every name on its first line. */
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
	static const char *const numactl[] = { "", "numactl -N0 -m1 ", "numactl -i all " };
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
		buf_printf(&text, "/* Unlike there, task N runs on CPU N: see pin_task(). */\n");
	if (entry->point.pin == PIN_NONE && entry->point.numa == NUMA_REMOTE)
		buf_printf(
			&text,
			"/* Unlike there, all tasks run on one node.  Give -m a node of another socket. */\n");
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

const char *export_reproducer(const struct entry *entry, double seconds)
{
	const struct demand *d = &entry->demand;
	const struct point *at = &entry->point;
	struct tokens source = tokenize(embedded(entry->workload->source));
	const struct facts descriptor = take_descriptor(&source);
	struct token *include = NULL;

	for_each(token, &source)
		if (*token->text == '#' && same(tokenize(token->text + 1).at[0].text, "include") &&
		    same(tokenize(token->text + 1).at[1].text, "\"lib/workload.h\""))
			include = token;
	if (!descriptor.n || !include)
		reject("%s must include \"lib/workload.h\" and use WORKLOAD()",
		       entry->workload->source);
	remove_function(&source, fact(&descriptor, "needs"));
	remove_function(&source, fact(&descriptor, "diagnose"));
	remove_reporting(&source);
	replace_params(&source, entry);

	const char *body = tokens_text(include + 1, source.at + source.n);
	const char *text = needed_sections(embedded("harness/export/standalone.c.in"),
					   format("%s %s", body, traits(entry)));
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
	text = replace_all(text, WORKLOAD_GOES_HERE, body + (*body == '\n'));
	source.at->space = "\n";
	return tidy(format("%s%s\n#define _GNU_SOURCE%s\n%s", head, how_to_run(entry),
			   tokens_text(source.at, include), text));
}
