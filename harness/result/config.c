// SPDX-License-Identifier: GPL-2.0-only
/* How two kernels' configs and compilers differ, as far as that bears on the measurements. */
#include <fnmatch.h>

#include "harness/result/internal.h"

#define MAX_OPTIONS_SHOWN 16 /* of a group */
#define MAX_OTHERS_SHOWN 4   /* if they are all that differs */

#define UNRANKED SIZE_MAX

enum group { DEBUGGING, MEMORY, MITIGATIONS, OTHERS, NR_GROUPS };

/* What a kernel or its toolchain is able to do, which changes nothing by itself. */
static const char capabilities[] =
	"HAVE_* *_HAVE_* *_HAS_* ARCH_* *_SUPPORT *_SUPPORTS_* NEED_* GENERIC_* *_VERSION *_VERSION_TEXT "
	"DEBUG_INFO* DEBUG_FS* DEBUG_KERNEL DEBUG_MISC DEBUG_BUGVERBOSE* DEBUG_WX DEBUG_MEMORY_INIT";

/*
 * An option's name decides its group, and the names that matter most come first.  An option
 * that is not named here, such as a new one, belongs to the group of its menu.
 */
static const struct {
	const char *title, *names, *menus;
} groups[NR_GROUPS] = {
	[DEBUGGING] = { "debugging",
			"KASAN* KCSAN* KMSAN* DEBUG_* UBSAN* KCOV* GCOV_* PROVE_* LOCKDEP* LOCK_STAT "
			"SLUB_DEBUG* SLUB_STATS PAGE_OWNER PAGE_POISONING* PAGE_TABLE_CHECK* PER_VMA_LOCK_STATS "
			"MEM_ALLOC_PROFILING* TRACE_IRQFLAGS FAULT_INJECTION FAILSLAB FAIL_PAGE_ALLOC",
			"Memory Debugging|Lock Debugging" },
	[MEMORY] = { "memory management",
		     "SMP NUMA TRANSPARENT_HUGEPAGE* PER_VMA_LOCK LRU_GEN LRU_GEN_ENABLED MEMCG MEMCG_V1 PT_RECLAIM HZ "
		     "PREEMPT_NONE PREEMPT_VOLUNTARY PREEMPT PREEMPT_LAZY PREEMPT_RT PREEMPT_DYNAMIC NO_HZ_FULL "
		     "CC_OPTIMIZE_FOR_SIZE LTO_CLANG JUMP_LABEL PGTABLE_LEVELS ARM64_*K_PAGES ARM64_CONTPTE NR_CPUS "
		     "SLUB* SLAB* SLOB HUGETLB* THP_* NUMA_BALANCING* COMPACTION MIGRATION KSM SWAP ZSWAP ZSWAP_DEFAULT_ON "
		     "CMA DAMON DAMON_STAT* USERFAULTFD MEMCG* CGROUP_HUGETLB PSI* PARAVIRT* SPLIT_*PTLOCK* MMU_GATHER_* "
		     "SPARSEMEM* MEMORY_HOT* NODES_SHIFT X86_5LEVEL",
		     "Memory Management options" },
	[MITIGATIONS] = { "mitigations and hardening",
			  "MITIGATION_* MITIGATE_* *_MITIGATIONS PAGE_TABLE_ISOLATION RETPOLINE RETHUNK SLS CPU_*_ENTRY "
			  "CPU_SRSO CALL_DEPTH_TRACKING UNMAP_KERNEL_AT_EL0 X86_KERNEL_IBT CFI* STACKPROTECTOR* INIT_ON_* "
			  "INIT_STACK_* HARDENED_* *_HARDENED FORTIFY_SOURCE RANDOMIZE_* RANDOM_KMALLOC_CACHES ZERO_CALL_USED_REGS",
			  "Kernel hardening options" },
	[OTHERS] = { "other", "", "" },
};

struct option {
	const char *name, *values[2]; /* NULL where it is not set */
	enum group group;
	size_t rank;
};

struct options {
	struct map names;
	DEFINE_LIST(option_list, struct option) list;
};

/* The place of the first pattern that fits, or UNRANKED. */
static size_t rank_in(const char *name, const char *patterns)
{
	const struct strings list = split(patterns, " ");

	for_each(pattern, &list)
		if (!fnmatch(*pattern, name, 0))
			return pattern - list.at;
	return UNRANKED;
}

static enum group group_of_menu(const char *title)
{
	for (enum group group = 0; group < OTHERS; group++)
		for_each_in(menu, split(groups[group].menus, "|"))
			if (starts_with(title, *menu))
				return group;
	return OTHERS;
}

/* Linux 6.9 renamed the mitigations. */
static const char *lasting_name(const char *name)
{
	return replace_all(name, "SPECULATION_MITIGATIONS", "CPU_MITIGATIONS", "MITIGATION_", "",
			   "CPU_IB", "IB", "CPU_UNRET", "UNRET", "CPU_SRSO", "SRSO");
}

static void read_options(struct options *options, const char *config, enum side side)
{
	enum group menu = OTHERS;

	/* Before 5.2 a menu has no end. */
	if (!strstr(config, "\n# end of "))
		config = replace_all(config, "\n# ", "\n#");
	for_each_in(line, split(config, "\r\n")) {
		const char *value = text_after(*line, "=");

		if (starts_with(*line, "# end of "))
			menu = group_of_menu(*line + strlen("# end of ")) == menu ? OTHERS : menu;
		else if (starts_with(*line, "# ") && menu == OTHERS)
			menu = group_of_menu(*line + strlen("# "));
		if (!starts_with(*line, "CONFIG_") || !value || same(value, "n"))
			continue;

		const char *name = text_before(*line + strlen("CONFIG_"), "=");
		struct option *option = item_for(&options->list,
						 map_intern(&options->names, lasting_name(name)));

		option->name = name;
		option->values[side] = value;
		option->group = menu;
	}
}

static void classify(struct option *option)
{
	option->rank = UNRANKED;
	if (matches_any(option->name, capabilities)) {
		option->group = OTHERS;
		return;
	}
	for (enum group group = 0; group < OTHERS && option->rank == UNRANKED; group++) {
		option->rank = rank_in(option->name, groups[group].names);
		option->group = option->rank == UNRANKED ? option->group : group;
	}
}

static int by_rank(const void *a, const void *b)
{
	const struct option *x = a, *y = b;

	return CMP(x->rank, y->rank) ?: strcmp(x->name, y->name);
}

static struct option_list changed_options(const char *const *configs)
{
	struct options options = { 0 };
	struct option_list changed = { 0 };

	for_each_side(side)
		read_options(&options, configs[side], side);
	for_each(option, &options.list)
		if (!same(option->values[BASE] ?: "", option->values[OTHER] ?: "") &&
		    !same(option->name, "CC_VERSION_TEXT"))
			*push(&changed) = *option;
	for_each(option, &changed)
		classify(option);
	sort_list(&changed, by_rank);
	return changed;
}

static const char *change_text(const struct option *option)
{
	const char *from = option->values[BASE], *to = option->values[OTHER];

	if (from && to)
		return printable(format("CONFIG_%s=%s->%s", option->name, from, to));
	return printable(format("%cCONFIG_%s=%s", to ? '+' : '-', option->name, to ?: from));
}

/* KASAN brings KASAN_GENERIC, KASAN_INLINE and more, which would crowd out the rest. */
static bool is_detail_of(const char *name, struct strings earlier)
{
	for_each(option, &earlier)
		if (starts_with(format("CONFIG_%s", name), format("%s_", *option)))
			return true;
	return false;
}

static void add_options(struct strings *lines, const struct pair *pair, const char *const *configs)
{
	struct strings changes[NR_GROUPS] = { 0 }, debug_only[2] = { 0 };
	const size_t before = lines->n;

	for_each_in(option, changed_options(configs)) {
		const char *const *values = option->values;
		const enum side side = values[BASE] ? BASE : OTHER; /* that sets it */
		const enum group group =
			option->group == DEBUGGING && is_detail_of(option->name, debug_only[side]) ?
				OTHERS :
				option->group;

		if (group == DEBUGGING && option->rank != UNRANKED && !values[opposite(side)] &&
		    same(values[side], "y"))
			strings_addf(&debug_only[side], "CONFIG_%s", printable(option->name));
		else
			strings_add(&changes[group], change_text(option));
	}
	for_each_side(side)
		if (debug_only[side].n)
			strings_addf(
				lines,
				"WARNING: only %s is built with debug options that can slow it: %s",
				(side == BASE ? pair->base : pair->other)->label,
				first_few(debug_only[side], MAX_OPTIONS_SHOWN, " "));
	for (enum group group = 0; group < OTHERS; group++)
		if (changes[group].n)
			strings_addf(lines, "config, %s: %s", groups[group].title,
				     first_few(changes[group], MAX_OPTIONS_SHOWN, " "));
	if (changes[OTHERS].n > (lines->n > before ? 0 : MAX_OTHERS_SHOWN))
		strings_addf(lines, "config: %s", plural(changes[OTHERS].n, "other option"));
	else if (changes[OTHERS].n)
		strings_addf(lines, "config: %s", join(changes[OTHERS], " "));
}

/* "gcc 12.2.0", from such as "x86_64-linux-gnu-gcc-12 (Debian 12.2.0-14) 12.2.0, GNU ld...". */
static const char *compiler_in(const char *text)
{
	const char *clang = text_after(text, "clang version "), *gcc = text_after(text, "gcc");
	const char *version = text_after(gcc, " version ") ?: text_after(gcc, ") ");

	if (clang)
		return format("clang %s", text_before(clang, " ,)\"\n"));
	return version ? format("gcc %s", text_before(version, " ,)\"\n")) : NULL;
}

/* /proc/version names the builder first, and then the compiler. */
static const char *compiler_of(const struct dataset *data, const char *config)
{
	const char *stated = text_after(config, "CONFIG_CC_VERSION_TEXT=\"");

	return compiler_in(stated ? text_before(stated, "\n") :
				    text_after(dataset_fact(data, "version"), ") ("));
}

struct strings config_differences(const struct pair *pair)
{
	const char *const configs[2] = { stored_config(pair->base), stored_config(pair->other) };
	const char *from = compiler_of(pair->base, configs[BASE]),
		   *to = compiler_of(pair->other, configs[OTHER]);
	struct strings lines = { 0 };

	if (configs[BASE] && configs[OTHER] && !same(configs[BASE], configs[OTHER]))
		add_options(&lines, pair, configs);
	if (!configs[BASE] != !configs[OTHER])
		strings_addf(&lines, "config: unknown for %s",
			     (configs[BASE] ? pair->other : pair->base)->label);
	if (!configs[BASE] && !configs[OTHER] &&
	    !same(dataset_fact(pair->base, "version"), dataset_fact(pair->other, "version")))
		strings_add(&lines, "config: not compared, as it is unknown for both kernels");
	if (from && to && !same(from, to))
		strings_addf(&lines, "compiler: %s -> %s", printable(from), printable(to));
	return lines;
}
