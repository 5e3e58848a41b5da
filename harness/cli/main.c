// SPDX-License-Identifier: GPL-2.0-only
/* Picks the command. */
#include "harness/cli/cli.h"

static const struct command commands[] = {
	{ "list", LIST_WORKLOADS, "[WORKLOAD...]", "workloads, their parameters and defaults",
	  cmd_list },
	{ "doctor", NO_OPTIONS, "", "what this machine can run, and what would distort results",
	  cmd_doctor },
	{ "run", RUN, "[WORKLOAD...] [OPTION...]", "measure the running kernel", cmd_run },
	{ "compare", COMPARE, "{BASE OTHER... | FILE} [WORKLOAD...] [OPTION...]",
	  "what got slower, and why", cmd_compare },
	{ "explain", EXPLAIN, "BASE OTHER [WORKLOAD...] [OPTION...]",
	  "their profiles, counters and lock waits, side by side", cmd_explain },
	{ "history", HISTORY, "SIDE... [WORKLOAD...] [OPTION...]",
	  "where along many kernels each point changed", cmd_history },
	{ "report", REPORT, "BASE [OTHER...] [WORKLOAD...] --out DIR [OPTION...]",
	  "a mail, plots, a page and a tarball", cmd_report },
	{ "ab", AB,
	  "{--kernel LABEL=IMAGE... | --git TREE --series FROM..TO} [WORKLOAD...] --out DIR [OPTION...]",
	  "boot kernels in turn, in QEMU or on a host, and compare them", cmd_ab },
	{ "bisect", BISECT,
	  "--kernel good=A --kernel bad=B {--git TREE | --kernel new=C} WORKLOAD... --out DIR",
	  "find the first bad commit, or judge a kernel for git bisect run", cmd_bisect },
	{ "gate", GATE,
	  "{--git TREE {--series FROM..TO | --mbox FILE} | --kernel base=A --kernel new=B} [WORKLOAD...] --out DIR [OPTION...]",
	  "pass or fail a series by its counts, as a step of CI", cmd_gate },
	{ "check", CHECK, "[REPRODUCER...] [OPTION...]", "does the kernel have a known problem?",
	  cmd_check },
	{ "export", EXPORT, "WORKLOAD [OPTION...]", "a standalone C reproducer, on standard output",
	  cmd_export },
	{ "restore", NO_OPTIONS, "", "undo the settings that a killed run left", cmd_restore },
};

static void print_usage(FILE *to)
{
	fprintf(to, "Usage: faultline COMMAND [--help]\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].help);
	fprintf(to,
		"\nExit status: 0 nothing wrong; 1 something is slower, or the kernel misbehaved;\n2 bad usage or input; 3 something could not be measured or compared.\n");
}

static const struct command *command_named(const char *name)
{
	struct buf names = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (same(commands[i].name, name))
			return &commands[i];
		buf_item(&names, ", ", commands[i].name);
	}
	reject("no command '%s'; valid: %s", name, names.text);
}

static int print_help(const struct command *command)
{
	printf("Usage: faultline %s %s\n\n%s\n", command->name, command->synopsis, command->help);
	print_options(command->bit);
	return EXIT_CLEAN;
}

/* Internal commands, which faultline itself and the Makefile run. */
static int run_internal(int argc, char **argv)
{
	if (same(argv[1], "__trial"))
		trial_main();
	if (same(argv[1], "__agent") && argc == 3)
		return agent_main(argv[2]);
	if (same(argv[1], "__kexec") && argc == 5)
		return kexec_main(argv[2], argv[3], argv[4]);
	if (same(argv[1], "__cpus")) {
		const struct cpu_counts n = open_testbed(&(struct testbed_options){ 0 }).counts;

		printf("%u %u %u\n", n.cpus, n.cores, n.node_cores);
	} else if (same(argv[1], "__bundle")) {
		const struct buf tar = archive_as_tar(pack_bundle());

		fwrite(tar.text, 1, tar.len, stdout);
	} else if (same(argv[1], "__manual")) {
		print_options_as_roff(commands, ARRAY_SIZE(commands));
	} else {
		command_named(argv[1]);
	}
	return EXIT_CLEAN;
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (starts_with(argv[1], "__"))
		return run_internal(argc, argv);
	if (same(argv[1], "--version")) {
		printf("faultline %s\n", faultline_version);
		return EXIT_CLEAN;
	}
	if (same(argv[1], "help") && argc > 2)
		return print_help(command_named(argv[2]));
	if (same(argv[1], "help") || same(argv[1], "--help") || same(argv[1], "-h")) {
		print_usage(stdout);
		return EXIT_CLEAN;
	}

	const struct command *command = command_named(argv[1]);

	for (int i = 2; i < argc && !same(argv[i], "--"); i++)
		if (same(argv[i], "--help") || same(argv[i], "-h"))
			return print_help(command);
	/* To git bisect, 2 and 3 would mean "bad"; this stops it. */
	if (command->bit == BISECT)
		die_status = 128;

	const struct options options = parse_options(command, argc - 2, argv + 2);

	return command->run(&options);
}

int main(int argc, char **argv)
{
	if (is_guest_init())
		guest_main();
	signal(SIGCHLD, SIG_DFL); /* were it ignored, no child could be waited for */

	const int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %m");
	return status;
}
