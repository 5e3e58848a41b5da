// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the words of the command line that the kernel did not accept.
 *
 * The kernel complains of some in its log.  A word that it does not know is passed on to
 * init, since it may be meant for a program.  We call that a mistake only if the word looks
 * like a kernel parameter.
 */
#include "setup/machine/machine.h"

#define UNKNOWN_LIST "Unknown kernel command line parameters" /* from Linux 5.14 */

/* A kernel passes one of these on only if it lacks the parameter, or refuses its value. */
static const char usual_names[] =
	"transparent_hugepage transparent_hugepage_shmem transparent_hugepage_tmpfs thp_anon "
	"thp_shmem hugepages hugepagesz default_hugepagesz hugetlb_cma hugetlb_free_vmemmap "
	"hugepage_alloc_threads numa numa_balancing kernelcore movablecore "
	"movable_node memhp_default_state mem memmap cma init_on_alloc init_on_free page_poison "
	"page_owner page_table_check debug_pagealloc kmemleak slub_debug slab_debug slab_nomerge "
	"slub_nomerge slub_max_order slab_max_order slub_min_order slab_min_order norandmaps "
	"randomize_kstack_offset cgroup_disable cgroup_no_v1 swapaccount psi schedstats preempt "
	"threadirqs isolcpus nohz nohz_full rcu_nocbs maxcpus nr_cpus nosmt nosmp mitigations "
	"nopcid noinvpcid nogbpages nohugeiomap nohugevmalloc nowatchdog nosoftlockup nmi_watchdog "
	"panic_on_warn clocksource loglevel iommu intel_iommu amd_iommu intel_pstate amd_pstate";

/* These work even if they are passed on, because the kernel reads them by other means. */
static const char read_elsewhere[] =
	"nokaslr no5lvl nopti pti kpti nospectre_v2 spectre_v2 spectre_v2_user tsx clearcpuid "
	"setcpuid nospec_store_bypass_disable spec_store_bypass_disable split_lock_detect noxsave "
	"noxsaves noxsaveopt mem_encrypt fred vga initrd numa_zonelist_order hung_task_panic "
	"softlockup_panic softlockup_all_cpu_backtrace hardlockup_all_cpu_backtrace";

/* A kernel may be built without these, and then ignores their parameters in silence. */
static const char usual_modules[] =
	"zswap zram kfence damon_reclaim damon_lru_sort damon_stat memory_hotplug page_reporting";

static const char for_programs[] = "modules_load splash rhgb single";

struct parameter {
	const char *word;		 /* as it was written */
	const char *text, *name, *value; /* without quotes; the name has _ for - */
};

/* The words after "--" are for init. */
static struct strings split_parameters(const char *line)
{
	struct strings words = split_cmdline(line);
	const int end = strings_find(words, "--");

	words.n = end < 0 ? words.n : (size_t)end;
	return words;
}

static struct parameter parse_parameter(const char *word)
{
	const char *text = replace_all(word, "\"", "");

	return (struct parameter){ word, text, replace_all(text_before(text, "="), "-", "_"),
				   text_after(text, "=") ?: "" };
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Whether the line has them as whole words.  Case is ignored, and - equals _. */
static bool mentions(const char *line, const char *words)
{
	line = replace_all(lower_case(line), "-", "_");
	words = replace_all(lower_case(words), "-", "_");
	for (const char *at = line; *words && (at = strstr(at, words)); at++)
		if ((at == line || !is_in_name(at[-1])) && !is_in_name(at[strlen(words)]))
			return true;
	return false;
}

/* Each parameter has its own wording, and it changes between releases. */
static bool is_complaint(const char *message)
{
	return !starts_with_any(message, "Command line:", "Kernel command line:", UNKNOWN_LIST) &&
	       contains_any(lower_case(message), "invalid", "unknown", "unsupported", "malformed",
			    "ignored", "ignoring", "unrecogni", "not supported", "incorrect",
			    "not parse", "to parse", "error parsing", "too large", "too long",
			    "out of range", "not have any effect", "to set sysctl");
}

/* The name alone is not enough: "tsc: unknown frequency" is not about tsc=reliable. */
static bool is_about(const char *message, const char *name, const char *value)
{
	const bool has_name = mentions(message, name) ||
			      mentions(message, replace_all(name, "_", " "));

	for_each_in(form, string_list("@=", "@'", "@ option", "@ boot parameter"))
		if (mentions(message, replace_all(*form, "@", name)))
			return true;
	return mentions(message, format("%s=%s", name, value)) ||
	       (has_name && isalpha((unsigned char)*value) && mentions(message, value));
}

static const char *sysctl_name(const char *name)
{
	return starts_with_any(name, "sysctl.", "sysctl/") ? name + strlen("sysctl.") : NULL;
}

static const char *find_complaint(const struct parameter *given, const char *log)
{
	/* The kernel's messages call SLUB's parameters by either name. */
	const char *name = replace_all(sysctl_name(given->name) ?: given->name, "slub_", "slab_");
	const char *module = format("%s: ", text_before(name, "."));
	const char *of_module = text_after(name, ".");
	/* Most complaints count only during the boot, whose messages may have left the log. */
	bool booting = strstr(log, " as init process");

	for_each_in(line, split(log, "\n")) {
		const char *message = without_time(*line);

		booting &= !strstr(message, " as init process");
		if (!is_complaint(message))
			continue;
		if ((booting &&
		     is_about(replace_all(message, "slub_", "slab_"), name, given->value)) ||
		    (of_module && starts_with(message, module) &&
		     mentions(message, format("%s'", of_module))))
			return format("the kernel says \"%s\"", message);
	}
	return NULL;
}

static bool is_within_edits(const char *a, const char *b, size_t edits)
{
	for (; *a && *a == *b; a++)
		b++;
	if (!edits || (!*a && !*b))
		return !*a && !*b;
	return (*a && is_within_edits(a + 1, b, edits - 1)) ||
	       (*b && is_within_edits(a, b + 1, edits - 1)) ||
	       (*a && *b && is_within_edits(a + 1, b + 1, edits - 1)) ||
	       (*a && *b && a[0] == b[1] && a[1] == b[0] &&
		is_within_edits(a + 2, b + 2, edits - 1));
}

/* Allows one typo in a name of five letters, and two in one of ten.  NULL if none is that near. */
static const char *nearest_name(const char *name, struct strings names)
{
	for (size_t edits = 0; edits <= 2; edits++)
		for_each(known, &names)
			if (strlen(*known) >= 5 * edits && is_within_edits(name, *known, edits))
				return *known;
	return NULL;
}

static bool is_sysctl(const char *name)
{
	return exists(format("/proc/sys/%s", replace_all(name, ".", "/")));
}

/* The kernel is silent about an unknown name with a dot, since a later module may have it. */
static const char *mistake_with_dot(const struct parameter *given)
{
	const char *written = text_before(given->text, "="),
		   *module = text_before(given->name, ".");
	const char *own = text_after(given->name, ".") ?: "";
	const char *meant = nearest_name(own,
					 list_folder(format("/sys/module/%s/parameters", module)));

	if (sysctl_name(written))
		return is_sysctl(sysctl_name(written)) ? NULL : "the kernel has no such sysctl";
	if (meant)
		return same(meant, own) ? NULL :
					  format("%s has no such parameter; did you mean %s.%s?",
						 module, module, meant);
	if (*own && is_sysctl(written))
		return format("the kernel has no such parameter; did you mean sysctl.%s?", written);
	return NULL;
}

static bool lacks_module(const struct parameter *given)
{
	const char *module = text_before(given->name, ".");

	return matches_any(module, usual_modules) && !exists(format("/sys/module/%s", module));
}

/* Returns the evidence that it was, in words; or NULL. */
static const char *was_passed_on(const struct parameter *given, const char *log,
				 struct strings init_words)
{
	const char *list = text_after(log, UNKNOWN_LIST);
	const char *words = replace_all(text_before(list ?: "", "\n"), "\",", " ", "\"", " ");

	if (strstr(format("%s ", words), format(" %s ", given->text)))
		return "the kernel lists it under \"" UNKNOWN_LIST "\"";
	if (strings_find(init_words, given->text) >= 0)
		return "the kernel only passed it on to init";
	return NULL;
}

static struct unused_parameter judge(const struct parameter *given, const char *log,
				     struct strings init_words)
{
	const char *why = find_complaint(given, log);

	if (!why && strpbrk(given->name, "./"))
		why = mistake_with_dot(given);
	if (why)
		return (struct unused_parameter){ given->word, why, true };
	if (lacks_module(given))
		return (struct unused_parameter){ given->word, "the kernel lacks that module",
						  false };
	/* A name in capitals is a variable for the programs' environment. */
	if (isupper((unsigned char)*given->name) || sysctl_name(given->name) ||
	    matches_any(given->name, read_elsewhere) || matches_any(given->name, for_programs))
		return (struct unused_parameter){ 0 };
	why = was_passed_on(given, log, init_words);

	const char *meant = nearest_name(given->name,
					 split(format("%s %s", usual_names, read_elsewhere), " "));

	if (why && meant)
		why = same(meant, given->name) ?
			      format("%s, so it lacks this parameter or refused the value", why) :
			      format("%s; did you mean %s?", why, meant);
	return (struct unused_parameter){ given->word, why, .is_mistake = meant != NULL };
}

struct unused_parameters find_unused_parameters(const char *words, const char *log,
						struct strings init_words)
{
	struct unused_parameters unused = { 0 };

	for_each_in(word, split_parameters(words)) {
		const struct parameter given = parse_parameter(*word);
		const struct unused_parameter judged = judge(&given, log, init_words);

		if (judged.why)
			*push(&unused) = judged;
	}
	return unused;
}

static struct strings arguments_and_environment_of_init(void)
{
	struct strings words = { 0 };

	for_each_in(path, string_list("/proc/1/cmdline", "/proc/1/environ")) {
		struct buf all = { 0 };

		read_bytes(*path, &all);
		for (size_t at = 0; at < all.len; at += strlen(all.text + at) + 1)
			strings_add(&words, all.text + at);
	}
	return words;
}

struct unused_parameters unused_in_this_boot(const char *words)
{
	if (!words || !*words)
		return (struct unused_parameters){ 0 };

	const int kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *log = read_kmsg(kmsg).all;

	if (kmsg >= 0)
		close(kmsg);
	return find_unused_parameters(words, log ?: "", arguments_and_environment_of_init());
}

void add_unused_parameters(struct facts *facts, struct unused_parameters unused)
{
	struct buf words = { 0 };

	for_each(each, &unused)
		buf_item(&words, " ", each->word);
	add_fact(facts, REFUSED_PARAMETERS, words.text);
}

const char *module_parameters(const char *module)
{
	struct buf own = { 0 };

	for_each_in(word, split_parameters(read_line("/proc/cmdline") ?: ""))
		if (starts_with(parse_parameter(*word).name, format("%s.", module)))
			buf_item(&own, " ", text_after(*word, "."));
	return buf_text(&own);
}
