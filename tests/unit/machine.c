// SPDX-License-Identifier: GPL-2.0-only
/* The readers of /proc, and placement, on layouts that this machine does not have. */
#include "tests/unit/check.h"

#include "harness/run/run.h"
#include "lib/shm.h"
#include "setup/testbed/qemu.h"

static struct topology synthetic(const char *description)
{
	struct topology topology;

	setenv("HWLOC_SYNTHETIC", description, 1);
	topology_load(&topology);
	unsetenv("HWLOC_SYNTHETIC");
	return topology;
}

/* Every third CPU is offline, so it has no column. */
static const char *interrupts(unsigned int cpus, uint32_t count, const char *name, const char *row)
{
	struct buf header = { 0 }, counts = { 0 };

	for (unsigned int cpu = 0; cpu < cpus; cpu++) {
		buf_printf(&header, "CPU%-8u", cpu + cpu / 2);
		buf_printf(&counts, "%10u ", count);
	}
	return format("     %s\n 24: %s  IO-APIC 5-edge ACPI:Ged\n%s: %s  %s\nERR: 0\n",
		      header.text, counts.text, name, counts.text, row);
}

static void interrupts_are_summed_across_1024_cpus_and_a_wrap(void **state)
{
	const char *row = "Function call interrupts";

	assert_near(ipis_between(interrupts(1024, UINT32_MAX - 1, "CAL", row),
				 interrupts(1024, 5, "CAL", row), row),
		    7 * 1024, 0);
	assert_true(isnan(
		ipis_between(interrupts(4, 1, "CAL", row), interrupts(3, 2, "CAL", row), row)));
}

static void arm64_has_its_own_rows_and_no_tlb_row(void **state)
{
	const char *before = interrupts(2, 10, "IPI1", "     Function call interrupts"),
		   *after = interrupts(2, 13, "IPI1", "     Function call interrupts");
	struct metrics metrics = { 0 };

	add_counter_deltas(&metrics, &(struct snapshot){ before, NULL, NULL },
			   &(struct snapshot){ after, NULL, NULL }, 1);
	assert_int_equal(metrics.n, 1);
	assert_near(find_metric(&metrics, "ipi_call"), 6, 0);
}

static void vmstat_gives_events_and_not_levels(void **state)
{
	const struct snapshot before = { NULL, "nr_free_pages 5\npgfault 100\npgmajfault 3\n",
					 "cpu  10 0 10 70 10 0 0 0 5 0\n" };
	const struct snapshot after = { NULL, "nr_free_pages 9\npgfault 300\npgmajfault 3\n",
					"cpu  40 0 55 90 15 0 0 0 35 0\n" };
	struct metrics metrics = { 0 };

	add_counter_deltas(&metrics, &before, &after, 100);
	assert_int_equal(metrics.n, 2);
	assert_near(find_metric(&metrics, "vmstat.pgfault"), 2, 0);
	assert_near(find_metric(&metrics, "idle"), 25, 1e-9);
}

/* A tenth of a second, in which some of the CPUs were busy. */
static bool seems_busy(unsigned int cpus, double busy)
{
	struct buf each = { 0 };

	for (unsigned int cpu = 0; cpu < cpus; cpu++)
		buf_printf(&each, "cpu%u 0 0 0 0 0 0 0 0\n", cpu);
	return is_busy(&(struct snapshot){ .stat = "cpu  0 0 0 0 0 0 0 0\n" },
		       &(struct snapshot){ .stat = format("cpu  %.0f 0 0 %.0f 0 0 0 0\n%sintr 0\n",
							  10 * busy, 10 * (cpus - busy),
							  each.text) });
}

static void one_busy_cpu_is_noticed_among_any_number(void **state)
{
	assert_true(seems_busy(196, 19));
	assert_true(seems_busy(196, 1));
	assert_false(seems_busy(196, 0.3));
	assert_true(seems_busy(2, 0.3));
	assert_false(seems_busy(2, 0.1));
}

#define ARM64_CPU(part) \
	"processor\t: 0\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU part\t: " part "\n\n"

static void arm64_has_a_cpu_model_and_virtual_machines(void **state)
{
	const char *arm64 = ARM64_CPU("0xd05") ARM64_CPU("0xd05") ARM64_CPU("0xd0b");
	const char *x86 = "model name\t: Xeon\nflags\t\t: fpu vmx\n";

	assert_string_equal(cpu_model(arm64), "implementer 0x41 part 0xd05+0xd0b");
	assert_string_equal(cpu_model(x86), "Xeon");
	assert_true(is_virtual(arm64, "Amazon EC2 c7g.large"));
	assert_false(is_virtual(arm64, "Amazon EC2 c7g.metal"));
	assert_false(is_virtual(arm64, "GIGABYTE R272-P30"));
	assert_false(is_virtual(x86, "Google Compute Engine"));
	assert_true(is_virtual("model name\t: Xeon\nflags\t\t: fpu hypervisor\n", ""));
}

static size_t memory_per_node(unsigned int cpus, unsigned int nodes, size_t spread_bytes)
{
	return default_memory(&(struct guest){ .cpus = cpus, .nodes = nodes },
			      &(struct requirements){ .spread_bytes = spread_bytes }, 1024 * GIB) /
	       nodes;
}

static void a_guests_memory_follows_its_cpus(void **state)
{
	assert_int_equal(memory_per_node(2, 1, 0), 640 * MIB);
	assert_between(memory_per_node(196, 1, GIB) - memory_per_node(2, 1, GIB), 194 * 4 * MIB,
		       2 * GIB);
	/* Unpinned tasks' memory is on the nodes that have CPUs: two of three, then one of two. */
	assert_between(memory_per_node(4, 3, 12 * GIB), 6 * GIB, 8 * GIB);
	assert_between(memory_per_node(1, 2, 12 * GIB), 12 * GIB, 15 * GIB);
}

static void a_guests_memory_follows_its_files(void **state)
{
	const struct requirements needed = { .node_bytes = 4 * GIB };
	struct guest guest = { .cpus = 2, .nodes = 1 };
	const size_t usual = default_memory(&guest, &needed, 1024 * GIB);

	guest.carried = 30 * MIB;
	assert_int_equal(default_memory(&guest, &needed, 1024 * GIB), usual);
	guest.carried = GIB;
	assert_int_equal(default_memory(&guest, &needed, 1024 * GIB), usual + GIB);
	assert_between(default_memory(&guest, &(struct requirements){ 0 }, 1024 * GIB),
		       3 * GIB + 128 * MIB, 4 * GIB);
}

static void files_past_the_limit_are_refused_by_name(void **state)
{
	struct guest guest = { .memory = 64 * GIB, .carried = 2 * GIB };
	jmp_buf trap;

	archive_add_text(&guest.initramfs, "init", "small");
	archive_add(&guest.initramfs, "data/huge", S_IFREG, (struct buf){ .len = 2 * GIB });
	*die_message = '\0';
	die_trap = &trap;
	if (!setjmp(trap))
		check_load(&guest, false, guest.memory);
	die_trap = NULL;
	assert_non_null(strstr(die_message, "/data/huge takes 2 GiB"));
}

/* Over ten seconds. */
static bool overlapped(double ran, double waited)
{
	return !why_no_overlap(&(struct host_time){ 5, { 1, 1 } },
			       &(struct host_time){ 15, { 1 + ran, 1 + waited } }, 2);
}

static void a_race_needs_cpus_that_run_at_once(void **state)
{
	assert_true(overlapped(20, 0));
	assert_true(overlapped(2, 0.1)); /* its tasks mostly sleep */
	assert_true(overlapped(10, 10));
	assert_true(overlapped(19, 140)); /* sixteen CPUs on two */
	assert_false(overlapped(2, 18));
}

static const char *command_for(unsigned int cpus, bool kvm)
{
	const struct guest guest = { .cpus = cpus, .nodes = 1, .memory = GIB, .kvm = kvm };
	const struct kernel kernel = { .image = "k", .held = "k", .append = "" };
	const struct job job = { .name = "job", .plan_text = "", .console_log = "log" };

	return join(qemu_command(&guest, &kernel, &job), " ");
}

static void over_255_cpus_get_x2apic_and_interrupt_remapping(void **state)
{
	if (!same(machine_arch(), "x86_64"))
		_skip(__FILE__, __LINE__);
	for (int kvm = 0; kvm < 2; kvm++) {
		const char *command = command_for(256, kvm);

		assert_non_null(strstr(command, " -machine q35,kernel-irqchip=split "));
		assert_non_null(strstr(command, " -device intel-iommu,intremap=on,eim=on "));
		assert_non_null(strstr(command, ",+x2apic "));
		assert_false(contains_any(command_for(255, kvm), "irqchip", "iommu", "x2apic"));
	}
}

/* What is held of a zboot image that the tool packed, or why it is refused. */
static const char *held_of_zboot(const char *compression, const char *tool, uint32_t extra_bytes)
{
	static struct buf image;
	struct buf packed;
	jmp_buf trap;

	assert_int_equal(run_child(split(tool, " "), &(struct buf){ "the kernel", 10, 0 }, &packed),
			 0);
	image = (struct buf){ 0 };
	buf_add(&image, "MZ\0\0zimg", 8);
	buf_add(&image, (uint32_t[]){ 56, packed.len + extra_bytes, 0, 0 }, 16);
	buf_add(&image, strncpy(xalloc(33), compression, 32), 32);
	buf_add(&image, packed.text, packed.len);
	buf_printf(&image, "the rest of the EFI program");
	die_trap = &trap;
	if (!setjmp(trap))
		unpack_zboot("vmlinuz", &image);
	else
		image.text = die_message;
	die_trap = NULL;
	return image.text;
}

static void zboot_images_are_unpacked_or_refused(void **state)
{
	assert_string_equal(held_of_zboot("gzip", "gzip", 0), "the kernel");
	assert_string_equal(held_of_zboot("zstd", "zstd", 0), "the kernel");
	assert_string_equal(held_of_zboot("zstd22", "zstd", 0), "the kernel");
	assert_string_equal(held_of_zboot("xzkern", "xz", 0), "the kernel");
	assert_string_equal(held_of_zboot("lzma", "xz --format=lzma", 0), "the kernel");
	assert_non_null(strstr(held_of_zboot("zstd", "zstd", 1000), "cut short"));
	assert_non_null(strstr(held_of_zboot("zstd", "cat", 0), "damaged"));
	assert_non_null(strstr(held_of_zboot("reboot", "cat", 0), "'reboot', is unknown"));
}

static const char *auto_tasks(const struct topology *topology)
{
	const struct cpu_counts machine = usable_cpus(topology);
	const struct strings values = string_list("auto"),
			     counts = expand_axis(AXIS_TASKS, &values, &machine);

	return join(counts, " ");
}

static void task_counts_follow_the_topology(void **state)
{
	const struct topology reported = synthetic("pack:2 [numa] core:49 pu:2"),
			      huge = synthetic("pack:64 [numa] core:6 pu:4");

	assert_string_equal(auto_tasks(&reported), "1 2 4 8 16 32 49 98 196");
	assert_string_equal(auto_tasks(&huge), "1 2 4 6 8 16 32 64 128 256 384 512 1024 1536");
	assert_int_equal(huge.nodes.n, 64);
	assert_int_equal(place_tasks(&huge, &(struct point){ .numa = NUMA_REMOTE }, 384)[383].node,
			 0);
}

static void cores_come_before_their_second_threads(void **state)
{
	const struct topology topology = synthetic("pack:1 core:2 pu:2");
	const struct place *cores = place_tasks(&topology, &(struct point){ .pin = PIN_CORES }, 5);
	const struct place *compact = place_tasks(&topology, &(struct point){ .pin = PIN_COMPACT },
						  2);

	assert_string_equal(format("%d %d %d %d %d", cores[0].cpu, cores[1].cpu, cores[2].cpu,
				   cores[3].cpu, cores[4].cpu),
			    "0 2 1 3 0");
	assert_int_equal(compact[1].cpu, 1);
}

/* Nodes 0, 4 and 9: node 4 has no memory and node 9 no CPU.  CPU 1 is offline. */
static void sparse_nodes_without_memory_or_cpus(void **state)
{
	struct topology topology;

	setenv("HWLOC_XMLFILE", "tests/samples/odd-nodes.xml", 1);
	topology_load(&topology);
	unsetenv("HWLOC_XMLFILE");

	const struct place *local = place_tasks(&topology, &(struct point){ .numa = NUMA_LOCAL },
						2);
	const struct place *remote = place_tasks(&topology, &(struct point){ .numa = NUMA_REMOTE },
						 2);

	assert_int_equal(topology.nodes.n, 2);
	assert_string_equal(format("%d:%d %d:%d", local[0].cpu, local[0].node, local[1].cpu,
				   local[1].node),
			    "0:0 2:9");
	assert_string_equal(format("%d %d", remote[0].node, remote[1].node), "9 0");
}

/* The default plan for one CPU, on a kernel with those pages. */
static struct plan plan_with_pages(size_t base, size_t pmd)
{
	struct request request = { .measure = &default_measure };

	base_page = base;
	pmd_size = pmd;
	check_request(&request);
	return make_plan(&request, &(struct cpu_counts){ 1, 1, 1 });
}

static int forget_pages(void **state)
{
	base_page = sysconf(_SC_PAGESIZE);
	pmd_size = 0;
	return 0;
}

static const char *thp_sizes(struct plan plan, const char *workload)
{
	struct strings sizes = { 0 };

	for_each(entry, &plan.entries)
		if (entry->point.pages == PAGES_THP && same(entry->workload->name, workload))
			strings_add_new(&sizes, format_size(entry->point.size));
	return join(sizes, " ");
}

static void thp_points_hold_whole_huge_pages(void **state)
{
	assert_string_equal(thp_sizes(plan_with_pages(4 * KIB, 2 * MIB), "page_fault1"),
			    "2M 8M 32M 128M");
	assert_string_equal(thp_sizes(plan_with_pages(64 * KIB, 2 * MIB), "page_fault1"),
			    "2M 8M 32M 128M");
	assert_string_equal(thp_sizes(plan_with_pages(64 * KIB, 16 * MIB), "page_fault1"),
			    "16M 32M 64M 128M");

	const struct plan arm64 = plan_with_pages(64 * KIB, 512 * MIB);

	assert_string_equal(thp_sizes(arm64, "page_fault1"), "512M 1G 2G 4G");
	for_each(entry, &arm64.entries)
		if (entry->point.pages == PAGES_THP)
			assert_int_equal(entry->point.size % (512 * MIB), 0);
}

static void no_pool_is_spent_on_tables_that_64k_pages_cannot_share(void **state)
{
	for_each_in(entry, plan_with_pages(64 * KIB, 512 * MIB).entries) {
		assert_int_equal(!!entry->skip, same(entry->workload->name, "hugetlb_fork"));
		assert_true(entry->skip || entry->demand.pool_bytes <= 2 * GIB);
	}
	assert_int_equal(rounded_size(&(struct point){ .size = 4632 * KIB }), 4672 * KIB);
}

static int by_size(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void histogram_keeps_its_error_bound(void **state)
{
	static struct histogram histogram;
	static uint64_t values[4096];
	uint64_t seed = 5;

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		histogram_add(&histogram, values[i] = (uint64_t)exp2(40 * uniform(&seed)));
	qsort(values, ARRAY_SIZE(values), sizeof(*values), by_size);
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		assert_near(histogram_quantile(&histogram, (i + 1.0) / 4096) / values[i], 1,
			    1.0 / 256);
	histogram_add(&histogram, UINT64_MAX);
	assert_near(histogram_quantile(&histogram, 1) / exp2(40), 1, 1.0 / 256);
}

static struct trial trial_here(void)
{
	static const struct plan plan;
	struct topology topology;

	printf("# through %s\n", perf_backend);
	if (geteuid())
		_skip(__FILE__, __LINE__);
	topology_load(&topology);
	return trial_on(&topology, &plan);
}

static void fault_pages(size_t count)
{
	char *memory = mmap(NULL, count * base_page, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0);

	madvise(memory, count * base_page, MADV_NOHUGEPAGE);
	for (size_t page = 0; page < count; page++)
		((volatile char *)memory)[page * base_page] = 1;
	munmap(memory, count * base_page);
}

/* A software event takes the same path as the cycles that a machine without a PMU lacks. */
static void perf_back_end_counts(void **state)
{
	const struct trial trial = trial_here();
	struct perf_events *counter = open_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
						   &trial);

	fault_pages(5000);
	assert_between(perf_count(counter), 5000, 1e5);
	perf_close(counter);
	assert_null(open_counter(PERF_TYPE_SOFTWARE, 9999, &trial));
}

static size_t own_samples;

static void count_own_sample(void *state, const struct sample *sample)
{
	own_samples += sample->tid == (uint32_t)getpid();
}

/* Each fault is sampled twice, and 80,000 samples go round the ring. */
static void perf_back_end_samples_two_events_through_a_full_ring(void **state)
{
	struct perf_event_attr attrs[] = { SAMPLED(SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1),
					   SAMPLED(SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, 1) };
	struct sampler sampler = { .consume = count_own_sample };
	struct trial trial = trial_here();

	sampler_open(&sampler, attrs, ARRAY_SIZE(attrs), &trial);
	assert_int_equal(trial.status, TRIAL_OK);
	fault_pages(5000); /* before the window, and so not sampled */
	sampler_start(&sampler, &trial);
	for (int i = 0; i < 10; i++) {
		fault_pages(4000);
		sampler_drain(&sampler, &trial);
	}
	sampler_stop(&sampler, &trial);
	perf_close(sampler.events);
	/* Other processes' faults can fill the ring while this one waits for a CPU. */
	assert_between(own_samples, 80000.0 - sampler.lost, 84000);
}

static void unpinned_remote_tasks_use_every_node(void **state)
{
	const struct topology topology = synthetic("pack:2 [numa] core:4 pu:1");
	const struct place *at =
		place_tasks(&topology, &(struct point){ .numa = NUMA_REMOTE, .pin = PIN_NONE }, 10);

	for (int task = 0; task < 10; task++) {
		assert_int_equal(at[task].cpu, -1);
		assert_int_equal(at[task].cpu_node, task % 2);
		assert_int_equal(at[task].node, !(task % 2));
	}
}

static const char *oops(const char *trap, const char *code, const char *flags)
{
	return format("[ 1.0] %s: 0000 [#1] PREEMPT SMP NOPTI\n[ 1.1] Code: 0f 1f 00 %s 65 48\n"
		      "[ 1.2] RSP: 0018:ffffcbad02b3b8a0 EFLAGS: %s\n",
		      trap, code, flags);
}

static void the_emulators_oopses_are_told_from_the_kernels(void **state)
{
	const char *real = oops("Oops: int3", "cc <90>", "00000246");

	assert_non_null(emulator_fault(oops("Oops: int3", "66 <90>", "00000246")));
	assert_non_null(emulator_fault(oops("int3", "0f <1f>", "00000002")));
	assert_non_null(emulator_fault(oops("Oops: double fault", "75 a8 <41>", "018e8242")));
	assert_null(emulator_fault(real));
	assert_null(
		emulator_fault("[ 1.0] int3: 0000 [#1][7]: segfault at 0\n[ 1.1] Code: 66 <90>\n"));
	assert_null(emulator_fault(oops("Oops: invalid opcode", "eb <0f>", "00010246")));
	assert_null(emulator_fault(oops("Oops: double fault", "75 a8 <41>", "00050046")));
	assert_null(emulator_fault(format("%s%s", real, oops("int3", "66 <90>", "018e8242"))));
	assert_string_equal(first_kernel_error(oops("int3", "cc <90>", "00000246")),
			    "int3: 0000 [#1] PREEMPT SMP NOPTI");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(interrupts_are_summed_across_1024_cpus_and_a_wrap),
		cmocka_unit_test(arm64_has_its_own_rows_and_no_tlb_row),
		cmocka_unit_test(vmstat_gives_events_and_not_levels),
		cmocka_unit_test(one_busy_cpu_is_noticed_among_any_number),
		cmocka_unit_test(arm64_has_a_cpu_model_and_virtual_machines),
		cmocka_unit_test(a_guests_memory_follows_its_cpus),
		cmocka_unit_test(a_guests_memory_follows_its_files),
		cmocka_unit_test(files_past_the_limit_are_refused_by_name),
		cmocka_unit_test(a_race_needs_cpus_that_run_at_once),
		cmocka_unit_test(over_255_cpus_get_x2apic_and_interrupt_remapping),
		cmocka_unit_test(zboot_images_are_unpacked_or_refused),
		cmocka_unit_test(task_counts_follow_the_topology),
		cmocka_unit_test(cores_come_before_their_second_threads),
		cmocka_unit_test(sparse_nodes_without_memory_or_cpus),
		cmocka_unit_test_teardown(thp_points_hold_whole_huge_pages, forget_pages),
		cmocka_unit_test_teardown(no_pool_is_spent_on_tables_that_64k_pages_cannot_share,
					  forget_pages),
		cmocka_unit_test(histogram_keeps_its_error_bound),
		cmocka_unit_test(perf_back_end_counts),
		cmocka_unit_test(perf_back_end_samples_two_events_through_a_full_ring),
		cmocka_unit_test(unpinned_remote_tasks_use_every_node),
		cmocka_unit_test(the_emulators_oopses_are_told_from_the_kernels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
