// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file is the workload's source, less its descriptor and the functions that
 * only the harness calls, between those parts of standalone.c.in that it uses.
 */
#include <ctype.h>

#include "harness/export/export.h"

#define SECTION "//? "
#define WORKLOAD_GOES_HERE "//! workload\n"

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name)
{
	for (const char *hit = text; (hit = strstr(hit, name)); hit++)
		if ((hit == text || !is_name_character(hit[-1])) &&
		    !is_name_character(hit[strlen(name)]))
			return true;
	return false;
}

/* The function that the descriptor names for a hook, or NULL. */
static const char *hook(const char *descriptor, const char *member)
{
	const struct strings words = split(descriptor, " \t\n=,(){}");
	const int at = strings_find(&words, format(".%s", member));

	return at >= 0 && (size_t)at + 1 < words.n ? words.at[at + 1] : NULL;
}

static void cut(char *from, const char *to)
{
	memmove(from, to, strlen(to) + 1);
}

static void remove_function(char *source, const char *name)
{
	char *start = name ? strstr(source, format(" %s(", name)) : NULL;
	const char *end = start ? strstr(start, "\n}\n") : NULL;

	while (end && start > source && !starts_with(start, "\n\n"))
		start--;
	if (end)
		cut(start, end + strlen("\n}"));
}

/* Statements that only feed the harness, unless they are all that a condition or a loop does. */
static void remove_reporting(char *source)
{
	static const char *const calls[] = { "account(", "gauge(", "verify_" };

	for (char *line = source; (line = strchr(line + 1, '\n'));) {
		const char *statement = line + strspn(line, "\n\t"), *before = line - 1;

		while (before > source && *before == '\n')
			before--;
		for (size_t i = 0; line[1] == '\t' && i < ARRAY_SIZE(calls); i++) {
			if (starts_with(statement, calls[i]) &&
			    (line[2] != '\t' || strchr(";{}", *before))) {
				cut(line, strstr(line, ";\n") + 1);
				line--;
				break;
			}
		}
	}
}

static const char *c_string(const char *text)
{
	return format("\"%s\"", replace_all(replace_all(replace_all(replace_all(text, "\\", "\\\\"),
								    "\"", "\\\""),
							"\n", "\\n"),
					    "??", "?\\?"));
}

static const char *constant_for(const struct param *param)
{
	if (param->text)
		return format("static const char *%s = %s;", param->name, c_string(*param->text));
	if (param->choices && !param->initial)
		return format("static enum { %s } %s = %s;", param->choices, param->name,
			      split(param->choices, ", ").at[*param->number]);
	return format("static long %s = %ld;", param->name, *param->number);
}

static const char *with_constants(const struct workload *workload, const char *source)
{
	struct buf out = { 0 };

	for (const char *macro; (macro = strstr(source, "\nPARAM_"));
	     source = strstr(macro, ");\n") + 2) {
		const char *name = strchr(macro, '(') + 1;

		buf_printf(&out, "%.*s\n%s", (int)(macro - source), source,
			   constant_for(find_param(workload, copy_text(name, strcspn(name, ",")))));
	}
	buf_printf(&out, "%s", source);
	return out.text;
}

/* Of the bound point: the words that select sections, beside the workload's own. */
static const char *traits(const struct workload *workload)
{
	const struct conditions shared = conditions();

	return format("always %s %s %s %s %s %s %s %s %s %s",
		      point.mode == MODE_THREAD ? "as_threads" : "as_processes",
		      workload->reset ? "in_rounds" : "without_rounds",
		      point.pin == PIN_NONE ? "unpinned" : "pinned",
		      point.pages == PAGES_THP ? "with_thp" : "",
		      point.pages == PAGES_BASE ? "without_thp" : "",
		      point.pages == PAGES_HUGETLB ? "with_hugetlb" : "without_hugetlb",
		      point.pages == PAGES_THP || shared.alignment ? "aligned_maps" : "plain_maps",
		      shared.visit_cpus ? "visiting" : "",
		      shared.bystanders ? (shared.bystander_processes ? "spinning_processes" :
									"spinning_threads") :
					  "",
		      shared.bystanders ? "with_bystanders" : "");
}

/* Keeps a section if the workload, or a later section kept, uses every name on its first line. */
static const char *needed_sections(const char *template, const char *uses)
{
	LIST(const char *) sections = { 0 };
	const char *kept = "";

	for (const char *at = strstr(template, SECTION); at; at = strstr(at + 1, SECTION))
		*push(&sections) = at;
	for (size_t i = sections.n; i--;) {
		const char *body = strchr(sections.at[i], '\n') + 1;
		const struct strings names =
			split(copy_text(sections.at[i] + strlen(SECTION),
					body - sections.at[i] - strlen(SECTION)),
			      " \n");
		bool needed = true;

		for_each(name, &names)
			needed &= mentions(uses, *name) || mentions(kept, *name);
		if (needed)
			kept = format("%.*s%s",
				      (int)(i + 1 < sections.n ?
						    (size_t)(sections.at[i + 1] - body) :
						    strlen(body)),
				      body, kept);
	}
	return kept;
}

static const char *how_to_run(const struct entry *entry, const struct needs *needs)
{
	static const char *const numactl[] = { "", "numactl -N0 -m1 ", "numactl -i all " };
	struct buf text = { 0 };

	buf_printf(&text, "/* %s */\n",
		   replace_all(replace_all(describe_entry(entry), "*/", "* /"), "/*", "/ *"));
	if (pool_bytes(needs) || needs->surplus_huge)
		buf_printf(&text, "/* As root: echo %zu >%s/%s */\n",
			   howmany(pool_bytes(needs) + needs->surplus_huge, point.huge_size),
			   pool_folder(point.huge_size, -1),
			   needs->surplus_huge ? "nr_overcommit_hugepages" : "nr_hugepages");
	if (point.pages == PAGES_THP && point.huge_size)
		buf_printf(&text, "/* Needs %s to be the largest THP size enabled. */\n",
			   format_size(point.huge_size));
	if (needs->mappings > 60000)
		buf_printf(&text, "/* As root: sysctl vm.max_map_count=%zu */\n",
			   needs->mappings + 1000);
	if (conditions().cgroup_depth)
		buf_printf(&text, "/* Run it in a memory cgroup nested %u deep. */\n",
			   conditions().cgroup_depth);
	buf_printf(&text, "/* cc -O2 -pthread repro.c && %s./a.out */", numactl[point.numa]);
	return text.text;
}

static const char *call(const char *descriptor, const char *member, const char *arguments)
{
	return hook(descriptor, member) ? format("%s(%s);", hook(descriptor, member), arguments) :
					  "@DROP@";
}

/* Inside functions blank lines go, to save a mail's length; between them one stays. */
static const char *tidy(const char *text)
{
	const char *tidied = replace_all(text, "\n\n\t", "\n\t");

	for (int depth = 3; depth > 0; depth--)
		tidied = replace_all(tidied, format("%.*s@DROP@\n", depth, "\t\t\t"), "");
	return replace_all(replace_all(tidied, "\n\n\n", "\n\n"), "\n\n}", "\n}");
}

const char *export_reproducer(const struct entry *entry, double seconds)
{
	const struct workload *workload = entry->workload;
	const struct needs needs = bind_entry(entry);
	char *source = format("%s", embedded(workload->source));
	char *start = strstr(source, "\nWORKLOAD(");
	const char *include = "#include \"lib/workload.h\"\n";

	if (!start || !strstr(source, include))
		die(EXIT_USAGE, "%s must include \"lib/workload.h\" and end with WORKLOAD()",
		    workload->source);

	const char *descriptor = format("%s", start);

	*start = '\0';
	remove_function(source, hook(descriptor, "needs"));
	remove_function(source, hook(descriptor, "diagnose"));
	remove_reporting(source);

	const char *whole = with_constants(workload, source),
		   *body = strstr(whole, include) + strlen(include);
	const char *text = needed_sections(embedded("harness/export/standalone.c.in"),
					   format("%s %s", body, traits(workload)));
	const char *const blanks[][2] = {
		{ "@POINT@",
		  format("%u, %zu, %zu, %d, %d, %d, %d", point.tasks, point.size, point.huge_size,
			 point.mode, point.numa, point.pin, point.pages) },
		{ "@POOL@", format("%zuUL", roundup(pool_bytes(&needs) + needs.surplus_huge,
						    MAX(point.huge_size, 1))) },
		{ "@WORKERS@", format("%u", nr_workers(workload)) },
		{ "@SECONDS@", format("%g", seconds) },
		{ "@SKEW@", conditions().alignment == ALIGN_OFF ? " + page_step()" : "" },
		{ "@BYSTANDERS@", format("%u", conditions().bystanders) },
		{ "@OP@", workload->op },
		{ "@SETUP@", call(descriptor, "setup", "") },
		{ "@PREPARE@", call(descriptor, "prepare", "w") },
		{ "@CYCLE@", call(descriptor, "cycle", "w") },
		{ "@RESET@", call(descriptor, "reset", "w") },
		{ "@FINISH@", call(descriptor, "finish", "") },
		{ WORKLOAD_GOES_HERE, body },
	};

	for (size_t i = 0; i < ARRAY_SIZE(blanks); i++)
		text = replace_all(text, blanks[i][0], blanks[i][1]);

	/* The workload's own includes must follow _GNU_SOURCE. */
	const char *head = copy_text(whole, strstr(whole, "\n#include") + 1 - whole);

	return tidy(format("%s%s\n#define _GNU_SOURCE\n%s%s", head, how_to_run(entry, &needs),
			   replace_all(copy_text(whole + strlen(head),
						 body - strlen(include) - whole - strlen(head)),
				       "\n\n", "\n"),
			   text));
}
