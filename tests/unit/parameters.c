// SPDX-License-Identifier: GPL-2.0-only
/* Which words of a command line the kernel did not take.  The messages are of 5.10 to 7.3. */
#include "setup/machine/machine.h"
#include "tests/unit/check.h"

#define INIT_STARTS "[ 1.0] Run /init as init process\n"

static struct unused_parameters unused(const char *words, const char *message)
{
	return find_unused_parameters(
		words,
		format("[ 0.0] Kernel command line: %s\n[ 0.1] %s\n" INIT_STARTS, words, message),
		(struct strings){ 0 });
}

static void a_complaint_is_quoted_for_its_word_alone(void **state)
{
	static const struct fact cases[] = {
		{ "sysctl.vm.swappiness=abc",
		  "Failed to set sysctl parameter 'vm.swappiness=abc': invalid value" },
		{ "sysctl.vm.dirty_ratio",
		  "Setting sysctl args: `' invalid for parameter `sysctl.vm.dirty_ratio'" },
		{ "hung_task_panic=9",
		  "Failed to set sysctl parameter 'kernel.hung_task_panic=9': invalid value" },
		{ "transparent_hugepage=nevr",
		  "huge_memory: transparent_hugepage= cannot parse, ignored" },
		{ "init-on-alloc=2x", "Malformed early option 'init-on-alloc'" },
		{ "mitigations=of", "Unsupported mitigations=of, system may still be vulnerable" },
		{ "hugepagesz=3M", "HugeTLB: unsupported hugepagesz=3M" },
		{ "zswap.enabled=maybe",
		  "Booting kernel: `maybe' invalid for parameter `zswap.enabled'" },
		{ "zram.num_devics=2", "zram: unknown parameter 'num_devics' ignored" },
		{ "preempt=ful", "Dynamic Preempt: unsupported mode: ful" },
		{ "spectre_v2=x", "Spectre V2 : unknown option (x). Switching to AUTO select" },
		{ "slub_debug=FQ", "slab_debug option 'Q' unknown. skipped" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct unused_parameters found =
			unused(format("quiet hugepagesz=2M %s ignore_loglevel", cases[i].key),
			       cases[i].value);

		assert_int_equal(found.n, 1);
		assert_string_equal(found.at[0].word, cases[i].key);
		assert_true(found.at[0].is_mistake);
		assert_non_null(strstr(found.at[0].why, cases[i].value));
	}
}

static void other_messages_are_no_complaint(void **state)
{
	const char *log =
		"[ 0.1] printk: debug: ignoring loglevel setting.\n"
		"[ 0.2] APIC: NR_CPUS/possible_cpus limit of 1 reached. Processor 1/0x1 ignored.\n"
		"[ 0.3] tsc: unknown frequency\n" INIT_STARTS
		"[ 9.0] xfs: Unknown parameter 'quiet'\n";

	assert_int_equal(find_unused_parameters("debug loglevel=7 nr_cpus=1 tsc=reliable quiet",
						log, (struct strings){ 0 })
				 .n,
			 0);
}

/* Linux 5.10 logs nothing, and only init's own arguments and environment tell. */
static struct unused_parameters passed_on(const char *word, bool logged)
{
	const char *text = replace_all(word, "\"", "");

	if (!logged)
		return find_unused_parameters(word, "", string_list(text));
	return unused(
		word,
		format("Unknown kernel command line parameters \"%s\", will be passed to user space.",
		       text));
}

static void a_word_for_init_is_a_mistake_only_if_it_looks_like_the_kernels(void **state)
{
	for (int logged = 0; logged < 2; logged++) {
		for_each_in(word,
			    split("transparent_hugpage=never nokalsr mitigation=off psi=x", " ")) {
			assert_int_equal(passed_on(*word, logged).n, 1);
			assert_true(passed_on(*word, logged).at[0].is_mistake);
		}
		for_each_in(word, string_list("doomed", "none", "lab=nops", "a,b=\"c d\"")) {
			assert_int_equal(passed_on(*word, logged).n, 1);
			assert_false(passed_on(*word, logged).at[0].is_mistake);
		}
		for_each_in(word, split("nokaslr pti=off modules-load=xfs MALLOC_ARENA_MAX=1", " "))
			assert_int_equal(passed_on(*word, logged).n, 0);
	}
	assert_int_equal(unused("systemd.unit=a rd.break net.ifnames=0 -- vm.swappiness=1", "").n,
			 0);
}

static void a_sysctl_is_looked_up_even_if_the_log_is_gone(void **state)
{
	struct facts facts = { 0 };

	add_unused_parameters(&facts,
			      find_unused_parameters("sysctl.vm.swapiness=1 sysctl.vm.swappiness=2 "
						     "vm.swappiness=3 sysctl/vm/swappiness=4",
						     "", string_list("sysctl/vm/swappiness=4")));
	assert_string_equal(fact(&facts, REFUSED_PARAMETERS),
			    "sysctl.vm.swapiness=1 vm.swappiness=3");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_complaint_is_quoted_for_its_word_alone),
		cmocka_unit_test(other_messages_are_no_complaint),
		cmocka_unit_test(a_word_for_init_is_a_mistake_only_if_it_looks_like_the_kernels),
		cmocka_unit_test(a_sysctl_is_looked_up_even_if_the_log_is_gone),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
