// SPDX-License-Identifier: GPL-2.0-only
/*
 * The kernel's command line, for a public list.  It can hold passwords and tokens under
 * any name, so only parameters that are known to bear on a measurement keep their values.
 */
#include "harness/privacy/privacy.h"

/* The kernel takes - for _ in a name, and / for a dot. */
static const char known_parameters[] =
	/* Memory management */
	"transparent_hugepage* thp_* hugepage* default_hugepagesz hugetlb* numa numa_balancing numa_zonelist_order mem memmap "
	"kernelcore movablecore movable_node memhp_default_state memory_hotplug.* memory_corruption* "
	"cma cma_pernuma crashkernel zswap.* damon_* page_alloc.* page_owner page_poison page_reporting.* page_table_check slab_* slub_* init_on_* kfence.* kasan* "
	"debug_pagealloc debug_guardpage_minorder kmemleak stack_guard_gap swapaccount cgroup.memory "
	"cgroup_disable cgroup_enable cgroup_no_v1 psi hashdist sysctl.vm.* sysctl.kernel.numa_* "
	"sysctl.kernel.sched_* "
	/* CPUs, scheduling and clocks */
	"maxcpus nr_cpus possible_cpus isolcpus irqaffinity threadirqs preempt nohz nohz_full nosmt rcu_* rcupdate.* rcutree.* srcutree.* "
	"skew_tick idle cpuidle.* cpufreq.* intel_idle.* intel_pstate amd_pstate processor.* tsc "
	"clocksource nmi_watchdog workqueue.* schedstats clearcpuid split_lock_detect "
	"iommu iommu.* intel_iommu amd_iommu "
	/* Mitigations and hardening */
	"mitigations pti kpti spectre_* spec_store_bypass_disable spec_rstack_overflow ssbd retbleed l1tf l1d_flush mds tsx tsx_async_abort "
	"srbds mmio_stale_data gather_data_sampling reg_file_data_sampling indirect_target_selection "
	"tsa vmscape ibt vsyscall rodata hardened_usercopy randomize_kstack_offset "
	"selinux enforcing apparmor lsm security lockdown audit "
	/* What says nothing of the machine's owner */
	"console loglevel panic panic_* reboot swiotlb initcall_blacklist oops cryptomgr.notests modules_load";

/* Words without a value. */
static const char known_flags[] =
	"faultline.append irqpoll debug_objects ro rw quiet splash rhgb debug no+([a-z_]) no5lvl nospectre_v[12]";

/* Too short to be anybody's secret. */
static const char switches[] = "[0-9ynYN] on off yes no true false";

static const char *public_parameter(struct aliases *aliases, const char *word)
{
	const char *name = text_before(word, "="), *value = text_after(word, "=");

	if (!value && matches_any(replace_all(word, "-", "_"), known_flags))
		return word;
	if (!strchr(word, '"') &&
	    matches_any(replace_all(name, "-", "_", "/", "."), known_parameters))
		return word;

	/* A token in base64 ends in =, and is no name. */
	const bool has_name = value && value[strspn(value, "=")] &&
			      matches_any(name, "+([A-Za-z0-9_.-])");

	if (has_name && matches_any(value, switches))
		return word;
	in_pool(aliases->pool, map_intern(&aliases->parameters, has_name ? name : word));
	return has_name ? format("%s=%s", name, alias_for(aliases, HIDDEN, value)) :
			  alias_for(aliases, HIDDEN, word);
}

const char *public_cmdline(struct aliases *aliases, const char *cmdline)
{
	const struct strings words = split_cmdline(cmdline);
	struct buf text = { 0 };

	for (size_t i = 0; i < words.n; i++) {
		/* The rest is for init. */
		if (same(words.at[i], "--"))
			return buf_printf(
				&text, "%s-- %s", text.len ? " " : "",
				alias_for(aliases, HIDDEN,
					  join((struct strings){ words.at + i, words.n - i },
					       " ")));
		buf_item(&text, " ", public_parameter(aliases, words.at[i]));
	}
	return buf_text(&text);
}
