// SPDX-License-Identifier: GPL-2.0-only
/* faultline doctor */
#include "harness/cli/cli.h"

static void show(const char *what, const char *state)
{
	struct buf line = { 0 };

	add_wrapped(&line, format("  %-14s", what), *state ? state : "unknown");
	fputs(line.text, stdout);
}

static void show_probe(const struct probe *probe, struct trial trial)
{
	struct active_probes one = { 0 };

	trial.entry = &(struct entry){ .workload = &(struct workload){ 0 }, .params = "" };
	activate_probe(&one, probe);
	notify_probes(&one, TRIAL_BEGINS, &trial);
	show(probe->own_pass, trial.status == TRIAL_OK ? "yes" : format("no: %s", trial.reason));
	notify_probes(&one, TRIAL_ENDED, &trial);
}

static void show_abilities(const struct topology *topology)
{
	const struct plan plan = { .measure = &default_measure };
	const struct trial trial = trial_on(topology, &plan);
	struct perf_events *cycles = open_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
						  &trial);
	struct buf sizes = { 0 };

	for_each_in(pool, list_folder("/sys/kernel/mm/hugepages"))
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
	for_each(ops, &testbeds)
		if ((*ops)->describe_support)
			show("ab", (*ops)->describe_support());
}

static void show_skipped_points(const struct topology *topology)
{
	struct request request = { .measure = &default_measure, .suite = SUITE_FULL };
	const struct cpu_counts machine = usable_cpus(topology);
	const struct venue venue = { .topology = topology, .folder = temp_folder() };
	struct strings shown = { 0 };

	check_request(&request);
	printf("\nWhat the full suite would skip\n");
	for_each_in(entry, make_plan(&request, &machine).entries) {
		const char *why = entry->skip ?: check_demand(&entry->demand, &venue);

		if (why && strings_add_new(&shown, format("%s %s", entry->workload->name, why)))
			show("", format("%s: %s", describe_entry(entry), why));
	}
	if (!shown.n)
		show("", "nothing");
}

#define warn_if(condition, ...) ((condition) ? (show("", format(__VA_ARGS__)), found++) : 0)

static void show_distortions(const struct facts *facts)
{
	const char *config = kernel_config() ?: "", *governor = fact(facts, "governor");
	const char *clock = fact(facts, "clocksource");
	const char *quota = fact(facts, "cpu_quota"), *taint = fact(facts, "taint");
	int found = 0;

	printf("\nWhat would distort results\n");
	warn_if(*fact(facts, "quiet"), "Other work keeps %s CPUs busy (%s%% idle): stop it.",
		fact(facts, "busy_cpus"), fact(facts, "idle_pct"));
	warn_if(*governor && !same(governor, "performance"),
		"The CPU governor is %s: `cpupower frequency-set -g performance` steadies it.",
		governor);
	warn_if(!same(fact(facts, "hypervisor"), "none seen"),
		"This is a virtual machine: its neighbours add noise, and IPIs cost more.");
	warn_if(same(clock, "hpet") || same(clock, "acpi_pm") || same(clock, "jiffies"),
		"The clock source is %s, which is slow: latencies will be inflated.", clock);
	warn_if(same(fact(facts, "numa_balancing"), "1"),
		"NUMA balancing is on: it adds faults and moves pages.");
	warn_if(*quota, "A cgroup allows %s CPUs' time: task counts follow it.", quota);
	warn_if(strtol(fact(facts, "fragmented_pct"), NULL, 10) > 50,
		"Free memory is fragmented: huge pages will be harder to get than after a boot.");
	warn_if(!same(taint, "0"),
		"The kernel is tainted (%s): maintainers will ask for a run without.", taint);
	for_each_in(option, split(SLOW_DEBUG_OPTIONS, " "))
		warn_if(strstr(config, format("\nCONFIG_%s=y", *option)),
			"CONFIG_%s is on, and slows the paths being measured.", *option);
	warn_if(journal_pending(),
		"A run has changed settings. If it is no longer running: `faultline restore`.");
	warn_if(!found, "nothing found");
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
	show("THP", read_setting(THP_FOLDER "/enabled", CHANGE_VALUE) ?: "");
	show("files", format("%s (%s)", printable(temp_folder()), fact(&facts, "filesystem")));
	show_abilities(&topology);
	show_skipped_points(&topology);
	show_distortions(&facts);
	return EXIT_CLEAN;
}
