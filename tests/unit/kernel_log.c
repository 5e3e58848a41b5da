// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's reports are found, and nothing that a program can put into its log is one. */
#include "harness/model/model.h"
#include "tests/unit/check.h"

static const char *const errors[] = {
	"WARNING: CPU: 1 PID: 7 at mm/hugetlb.c:7270 f+0x1/0x2",
	"WARNING: mm/hugetlb.c:7270 at f+0x1/0x2, CPU#1: soft lockup/7",
	"WARNING: net/9p/client.c:1 at f+0x1/0x2, CPU#1: a/7",
	"WARNING: at f+0x1/0x2, CPU#0: a/7",
	"WARNING: possible circular locking dependency detected",
	"WARNING: suspicious RCU usage",
	"WARNING: sh/12 still has locks held!",
	"[ BUG: Invalid wait context ]",
	"INFO: trying to register non-static key.",
	"BUG: KASAN: use-after-free in f",
	"BUG: KCSAN: data-race in f / g",
	"BUG: KFENCE: out-of-bounds read in f+0x1/0x2",
	"UBSAN: shift-out-of-bounds in mm/a.c:1:2",
	"BUG kmalloc-64 (Not tainted): Poison overwritten",
	"BUG: Bad page state in process soft lockup  pfn:1234",
	"BUG: Bad page map in process traps: a  pte:1 pmd:2",
	"BUG: Bad rss-counter state mm:00000000 type:MM_ANONPAGES val:1",
	"BUG: using smp_processor_id() in preemptible [00000000] code: a/1",
	"BUG: scheduling while atomic: a/1/0x00000002",
	"BUG: kernel NULL pointer dereference, address: 0000000000000000",
	"traps: BUG: TASK stack guard page was hit at 1 (stack is 2..3)",
	"kernel BUG at mm/rmap.c:1!",
	"mm/pgtable-generic.c:54: bad pmd 00000000(00000001)",
	"list_del corruption. prev->next should be 1, but was 2",
	"Oops: 0000 [#1] SMP",
	"Oops: invalid opcode: 0000 [#2] SMP NOPTI",
	"divide error: 0000 [#1] PREEMPT SMP DEBUG_PAGEALLOC KASAN PTI",
	"general protection fault, probably for non-canonical address 0xdead: 0000 [#1] SMP",
	"Unable to handle kernel paging request at virtual address ffff0000",
	"Internal error: Oops - BUG: 00000000f2000800 [#1]  SMP",
	"Kernel panic - not syncing: planted",
};

static const char *const stalls[] = {
	"rcu: INFO: rcu_sched self-detected stall on CPU",
	"rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:",
	"rcu: INFO: rcu_preempt detected expedited stalls on CPUs/tasks: { 1-.... } 21 jiffies",
	"INFO: rcu_tasks detected stalls on tasks:",
	"watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [a BUG: b:7]",
	"NMI watchdog: Watchdog detected hard LOCKUP on cpu 1",
	"watchdog: CPU1: Watchdog detected hard LOCKUP on cpu 0",
	"INFO: task a:1 blocked for more than 120 seconds.",
	"INFO: task a:1 blocked in I/O wait for more than 120 seconds.",
	"BUG: workqueue lockup - pool cpus=0 node=0 flags=0x0 nice=0 stuck for 33s!",
	"Kernel panic - not syncing: softlockup: hung tasks",
};

/* NAME is a task's name, and FILE a file's. */
static const char *const about_programs[] = {
	"NAME[71]: segfault at 0 ip 00401000 sp 00007ffd error 6 in FILE[401000+1000]",
	"traps: NAME[71] general protection fault ip:1 sp:2 error:0 in FILE[401000+1000]",
	"NAME[71]: unhandled exception: DABT (lower EL), ESR 0x92000046 in FILE[400000+1000]",
	"NAME: potentially unexpected fatal signal 11.",
	"NAME invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=1000",
	"CPU: 0 UID: 0 PID: 71 Comm: NAME Not tainted 7.3.8 #1",
	"[     71]     0    71   100   10   4096   0   1000 NAME",
	"Out of memory: Killed process 71 (NAME) total-vm:400kB, anon-rss:40kB",
	"NAME: page allocation failure: order:9, mode:0xcc0(GFP_KERNEL), nodemask=(null)",
	"NAME (71): drop_caches: 1",
	"mmap: NAME (71) uses deprecated remap_file_pages() syscall.",
	"process '/tmp/FILE' started with executable stack",
	"Spectre V2 : WARNING: Unprivileged eBPF is enabled",
	"eth0: DEBUG: link up",
};

static const char *logged(const char *message)
{
	return format("[ 1.0] hello\n[    2.000000] %s\n[ 3.0] goodbye\n", message);
}

static void every_report_is_found(void **state)
{
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++) {
		assert_string_equal(first_kernel_error(logged(errors[i])) ?: "", errors[i]);
		assert_string_equal(first_error_besides_stalls(
					    format("%s%s", logged(stalls[0]), logged(errors[i]))),
				    errors[i]);
		assert_false(is_hang(errors[i]));
		assert_false(is_hang(format(HANG ": no sign of life; %s", errors[i])));
	}
	for (size_t i = 0; i < ARRAY_SIZE(stalls); i++) {
		assert_string_equal(first_kernel_error(logged(stalls[i])) ?: "", stalls[i]);
		assert_null(first_error_besides_stalls(logged(stalls[i])));
		assert_true(is_hang(stalls[i]));
		assert_true(is_hang(format(HANG ": no sign of life; %s", stalls[i])));
	}
}

static void assert_no_report_with(const char *file)
{
	/* Any 15 bytes of a report may be a task's name. */
	for (const char *from = file; *from; from++) {
		const char *name = format("%.15s", from);

		for (size_t i = 0; i < ARRAY_SIZE(about_programs); i++) {
			const char *line = replace_all(about_programs[i], "FILE", file, "NAME",
						       name);

			assert_string_equal(first_kernel_error(logged(line)) ?: "", "");
		}
	}
}

static void no_name_of_a_task_or_file_makes_a_report(void **state)
{
	assert_no_report_with("a BUG: b");
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		assert_no_report_with(errors[i]);
	for (size_t i = 0; i < ARRAY_SIZE(stalls); i++)
		assert_no_report_with(stalls[i]);
	assert_null(first_kernel_error("BUG: \\xc3\\xa4\\xc3\\xa4\\xc3\\xa4 invoked oom-killer: "));
}

static void a_console_has_only_the_kernels_reports(void **state)
{
	const char *forged = "BUG: printed\n<0>[ 1.0] BUG: printed\n<8>[ 1.1] BUG: logged\r\n"
			     "<6>[ 1.2] a[7]: segfault at 0 in \r\n<6>[ 1.2] BUG: a file[1+2]\r\n";

	assert_null(first_kernel_error(reports_on_console(forged)));
	/* Also without a time, after an unfinished line, with the caller, and as older results. */
	for_each_in(start, string_list("<1>[ 2.0] ", "<1>", "[3/4] <b>...<1>[ 2.0] ",
				       "<1>[ 2.0][    T7] ", "[ 2.0] "))
		assert_string_equal(first_kernel_error(reports_on_console(
					    format("%s%sBUG: real <12> \r\n", forged, *start))),
				    "BUG: real <12> ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_report_is_found),
		cmocka_unit_test(no_name_of_a_task_or_file_makes_a_report),
		cmocka_unit_test(a_console_has_only_the_kernels_reports),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
