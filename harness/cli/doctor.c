// SPDX-License-Identifier: GPL-2.0-only
/* faultline doctor */
#include "harness/cli/cli.h"
#include "setup/testbed/qemu.h"

static void show(const char *what, const char *state)
{
	struct buf line = { 0 };

	add_wrapped(&line, format("  %-14s", what), *state ? state : "unknown");
	fputs(line.text, stdout);
}

static void show_probe(const struct probe *probe, struct trial trial)
{
	struct active_probes one = { 0 };

	activate_probe(&one, probe);
	notify_probes(&one, TRIAL_BEGINS, &trial);
	show(probe->own_pass, trial.status == TRIAL_OK ? "yes" : format("no: %s", trial.reason));
	notify_probes(&one, TRIAL_ENDED, &trial);
}

static void show_abilities(const struct topology *topology)
{
	const struct strings pools = list_folder("/sys/kernel/mm/hugepages");
	const struct plan plan = { 0 };
	const struct trial trial = trial_on(topology, &plan);
	struct perf_events *cycles = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
						  &trial);
	struct buf sizes = { 0 };

	for_each(pool, &pools)
		buf_item(&sizes, ", ",
			 format_size(strtoul(*pool + strlen("hugepages-"), NULL, 10) * KIB));
	printf("\nWhat it can do\n");
	show("settings",
	     geteuid() == 0	  ? "yes, as root" :
	     find_program("sudo") ? "through sudo, if it lets you" :
				    "no: without root or sudo, points that need one are skipped");
	show("hugetlb", sizes.len ? sizes.text : "no");
	show("PMU", cycles ? format("yes, through %s", perf_backend) :
			     "no cycle or instruction counts; `ab --exact` needs no PMU");
	perf_close(cycles);
	for_each(probe, &probes)
		if ((*probe)->own_pass)
			show_probe(*probe, trial);
	show("kernel log",
	     kernel_log_open() ? "yes" : "no: run as root, or set kernel.dmesg_restrict=0");
	show("plots", find_program("gnuplot") ? "yes" : "no: install gnuplot");
	show("ab", !qemu_arch() || !find_program(qemu_program()) ? "no guests: install QEMU" :
		   kvm_works()					 ? "QEMU with KVM" :
				 "QEMU by emulation: no hardware virtualisation");
}

static void show_skipped_points(const struct topology *topology)
{
	struct request request = { .suite = SUITE_FULL };
	const struct cpu_counts machine = usable_cpus(topology);
	struct strings shown = { 0 };

	check_request(&request);

	const struct plan plan = make_plan(&request, &machine);

	printf("\nWhat the full suite would skip\n");
	for_each(entry, &plan.entries) {
		const char *why = entry->skip ?:
						check_demand(&entry->demand, topology, temp_folder());

		if (why && strings_add_new(&shown, format("%s %s", entry->workload->name, why)))
			show("", format("%s: %s", describe_entry(entry), why));
	}
	if (!shown.n)
		show("", "nothing");
}

static void show_distortions(const struct facts *facts)
{
	static const char *const debug_options[] = {
		"KASAN",	   "KCSAN",	     "PROVE_LOCKING", "LOCK_STAT",    "DEBUG_VM",
		"DEBUG_PAGEALLOC", "DEBUG_KMEMLEAK", "DEBUG_PREEMPT", "SLUB_DEBUG_ON"
	};
	const char *config = kernel_config(), *governor = fact(facts, "governor"),
		   *clock = fact(facts, "clocksource");
	struct strings found = { 0 };

	if (strtol(fact(facts, "idle_pct"), NULL, 10) < 90)
		strings_addf(&found, "The CPUs are only %s%% idle: stop other work.",
			     fact(facts, "idle_pct"));
	if (*governor && !same(governor, "performance"))
		strings_addf(
			&found,
			"The CPU governor is %s: `cpupower frequency-set -g performance` steadies it.",
			governor);
	if (!same(fact(facts, "hypervisor"), "none seen"))
		strings_add(
			&found,
			"This is a virtual machine: its neighbours add noise, and IPIs cost more.");
	if (same(clock, "hpet") || same(clock, "acpi_pm") || same(clock, "jiffies"))
		strings_addf(&found,
			     "The clock source is %s, which is slow: latencies will be inflated.",
			     clock);
	if (same(fact(facts, "numa_balancing"), "1"))
		strings_add(&found, "NUMA balancing is on: it adds faults and moves pages.");
	if (*fact(facts, "cpu_quota"))
		strings_addf(&found, "A cgroup allows %s CPUs' time: task counts follow it.",
			     fact(facts, "cpu_quota"));
	if (strtol(fact(facts, "fragmented_pct"), NULL, 10) > 50)
		strings_add(
			&found,
			"Free memory is fragmented: huge pages will be harder to get than after a boot.");
	if (!same(fact(facts, "taint"), "0"))
		strings_addf(&found,
			     "The kernel is tainted (%s): maintainers will ask for a run without.",
			     fact(facts, "taint"));
	for (size_t i = 0; config && i < ARRAY_SIZE(debug_options); i++)
		if (strstr(config, format("\nCONFIG_%s=y", debug_options[i])))
			strings_addf(&found, "CONFIG_%s is on, and slows the paths being measured.",
				     debug_options[i]);
	if (journal_pending())
		strings_add(
			&found,
			"A run has changed settings. If it is no longer running: `faultline restore`.");
	printf("\nWhat would distort results\n");
	for_each(line, &found)
		show("", *line);
	if (!found.n)
		show("", "nothing found");
}

int cmd_doctor(const struct options *options)
{
	struct topology topology;

	topology_load(&topology);

	struct facts facts = describe_machine(&topology, temp_folder());

	wait_for_idle(&facts, 0);
	printf("This machine\n");
	show("kernel", fact(&facts, "release"));
	show("CPUs", format("%s allowed, on %s cores (%s)", fact(&facts, "cpus"),
			    fact(&facts, "cores"), fact(&facts, "cpu_model")));
	show("memory", format("%s on %s node(s); %s available", fact(&facts, "memory"),
			      fact(&facts, "nodes"), format_bytes(memory_available())));
	show("THP", fact(&facts, "thp"));
	show("files", format("%s (%s)", printable(temp_folder()), fact(&facts, "filesystem")));
	show_abilities(&topology);
	show_skipped_points(&topology);
	show_distortions(&facts);
	return EXIT_CLEAN;
}
