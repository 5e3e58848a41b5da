// SPDX-License-Identifier: GPL-2.0-only
/* One table gives the parser, --help, the man page and completion. */
#include <stddef.h>

#include "harness/cli/cli.h"

enum option_type { FLAG, TEXT, CHOICE, TEXTS, COUNT, REAL, SIZE, AXIS, MEASURE };

struct option {
	const char *name, *value;
	unsigned int commands;
	enum option_type type;
	size_t offset;
	const char *help;
	double min, max;
};

#define IN(member) offsetof(struct options, member)
#define BOOTING (AB | BISECT)
#define MEASURING (RUN | BOOTING)
#define SWEEPING (MEASURING | EXPORT | CHECK)
#define REPORTING (REPORT | RUN | AB)
#define JUDGING (COMPARE | EXPLAIN | HISTORY | REPORT | MEASURING)

/* clang-format off */
static const struct option table[] = {
	{ "suite", "stress|full", MEASURING | EXPORT, CHOICE, IN(suite),
	  "a suite's points; stress, if no workload is named", 0, 0 },
	{ "tasks", "N,...", SWEEPING, AXIS, 0,
	  "task counts: numbers, shares of the CPUs (50%), node, cores, max, a range (1..max), or auto (1, powers of two, node, cores, max)", 0, 0 },
	{ "mode", "MODE,...", SWEEPING, AXIS, 0, "process, thread", 0, 0 },
	{ "size", "SIZE,...", SWEEPING, AXIS, 0,
	  "such as 4632K or 1.2T, or a range with its doublings (4K..32M); `list` says of what", 0, 0 },
	{ "numa", "PLACE,...", SWEEPING, AXIS, 0, "local, remote, interleave", 0, 0 },
	{ "pin", "HOW,...", SWEEPING, AXIS, 0,
	  "cores (every core before any second thread), compact, spread (over the nodes in turn), none", 0, 0 },
	{ "pages", "KIND,...", SWEEPING, AXIS, 0,
	  "default, base, thp, an mTHP size (thp-64K), a hugetlb size (2M, 1G)", 0, 0 },
	{ "set", "PARAM=V,...", SWEEPING, TEXTS, IN(settings),
	  "sweep a parameter; may be repeated", 0, 0 },
	{ "time", "SECONDS", SWEEPING, REAL, IN(seconds),
	  "least length of a trial's window (0.15; 0.25 where faultline boots the kernels; 0.04 under --exact; 0.2 under --sharing; 0.15 under --footprint)", 0.001, 86400 },
	{ "repeat", "N", SWEEPING, COUNT, IN(repeat),
	  "trials per point and boot (3; 1 where faultline boots the kernels; 2 under --exact --boots 1; 3 for a single kernel under --sharing, without --boots)", 1, 10000 },
	{ "timeout", "SECONDS", MEASURING | CHECK, REAL, IN(timeout),
	  "give up on a stage of a trial after this (30, more for large points, and more again while it gets work done)", 0.1, 86400 },
	{ "dir", "DIR", MEASURING | CHECK, TEXT, IN(folder),
	  "folder for the workloads' files ($TMPDIR, or /tmp)", 0, 0 },
	{ "explain", NULL, MEASURING, FLAG, IN(explain),
	  "also take latencies, a profile and lock waits at every point", 0, 0 },
	{ "no-explain", NULL, MEASURING, FLAG, IN(no_explain),
	  "take none, even at a suite's chosen points or where ab finds something", 0, 0 },
	{ "exec", "COMMAND", MEASURING, TEXT, IN(exec),
	  "measure a shell command; {tasks}, {size} and {mode} are filled in", 0, 0 },
	{ "pick", "REGEX", MEASURING, TEXT, IN(pick),
	  "its figure is the number at the last match (or its first group) in its output", 0, 0 },
	{ "unit", "UNIT", MEASURING, TEXT, IN(unit),
	  "of that number: a time such as ms, something per second such as MB/s, or memory such as kB", 0, 0 },
	{ "figure", "NAME:UNIT:REGEX", MEASURING, TEXTS, IN(figures),
	  "a further figure of its output, judged if the unit is a time, a rate or a size; may be repeated", 0, 0 },
	{ "name", "NAME", MEASURING, TEXT, IN(name), "for the command, in tables and reports", 0, 0 },
	{ "hotplug-block", "memoryN", MEASURING | CHECK, TEXT, IN(hotplug_block),
	  "let hotplug_alloc take this memory block of a real host offline", 0, 0 },
	{ "allow", "WHAT,...", MEASURING, TEXTS, IN(allowed),
	  "on a real host, let points do what all its tasks would feel: swap, ksm, numa_balancing, compaction, pressure, read_ahead, dirty", 0, 0 },
	{ "new-plan", NULL, MEASURING, FLAG, IN(new_plan),
	  "do not replay the plan that the same request saved", 0, 0 },
	{ "dry-run", NULL, RUN | AB, FLAG, IN(dry_run),
	  "print the plan, its duration and its memory", 0, 0 },
	{ "label", "NAME", RUN, TEXT, IN(label), "this kernel's name (its release)", 0, 0 },
	{ "out", "DIR", MEASURING | REPORT | GATE, TEXT, IN(out), "where to write (for run: results)", 0, 0 },
	{ "report", "DIR", RUN | AB, TEXT, IN(report), "end by writing a report there", 0, 0 },
	{ "kernel", "LABEL=IMAGE", BOOTING | CHECK | GATE, TEXTS, IN(kernels),
	  "a kernel to boot, the first being the base: an image, a .deb, an .rpm or a build folder; with --git a revision, and with --host also an installed release", 0, 0 },
	{ "debug", "LABEL=VMLINUX", BOOTING | GATE, TEXTS, IN(debugs),
	  "that kernel's debug information, for source lines: its vmlinux, or a package such as Debian's -dbg; a build folder and --git need none", 0, 0 },
	{ "git", "TREE", BOOTING | GATE, TEXT, IN(git),
	  "build the kernels from this repository, which is left as it is", 0, 0 },
	{ "config", "FILE", BOOTING | GATE, TEXT, IN(config), "to build them with (a small one, for a guest)", 0, 0 },
	{ "series", "FROM..TO", AB | GATE, TEXT, IN(series),
	  "build each of these commits, and compare it with the one before", 0, 0 },
	{ "mbox", "FILE", GATE, TEXT, IN(mbox),
	  "the series as mail, from `b4 am` or `git format-patch --stdout`", 0, 0 },
	{ "onto", "REVISION", GATE, TEXT, IN(onto), "apply it there (its base-commit, or HEAD)", 0, 0 },
	{ "accept", "FILE", GATE, TEXT, IN(accept),
	  "known costs, a line each: WORKLOAD [NAME=VALUE...] METRIC +PERCENT% # REASON", 0, 0 },
	{ "append", "LABEL=CMDLINE", BOOTING | CHECK | GATE, TEXTS, IN(appends),
	  "add to that kernel's command line, or for a series and without a label to all; modules_load=NAME,... loads those of its modules", 0, 0 },
	{ "setting", "LABEL=NAME=VALUE", AB, TEXTS, IN(side_settings),
	  "write a sysctl, or a file under /sys, for that side; without --kernel the sides take turns on the running kernel", 0, 0 },
	{ "boots", "N", BOOTING, COUNT, IN(boots),
	  "of each kernel (until the verdicts are settled or the budget ends)", 1, 10000 },
	{ "budget", "SECONDS", MEASURING, REAL, IN(budget),
	  "stop measuring after this many seconds; the plan is fitted to it, and what does not fit is named", 1, 1e7 },
	{ "jobs", "N", BOOTING | GATE, COUNT, IN(bed.jobs),
	  "guests that run at once (the allowed cores, as memory permits)", 1, 4096 },
	{ "exact", NULL, BOOTING, MEASURE, 0,
	  "count instructions, locked operations, TLB flushes and cold lines on one CPU, instead of timing", 0, 0 },
	{ "sharing", NULL, BOOTING, MEASURE, 0,
	  "count IPIs, and writes to cache lines that CPUs fight over, on two CPUs, instead of timing", 0, 0 },
	{ "footprint", NULL, BOOTING, MEASURE, 0,
	  "measure the memory that each point takes and what it leaks, instead of timing", 0, 0 },
	{ "stall", "SYMBOL[+OFFSET]", BOOTING | CHECK, TEXTS, IN(bed.stalls),
	  "hold a CPU at that place in the kernel now and then, to widen a race; may be repeated (for check, the places that a reproducer declares; none turns those off)", 0, 0 },
	{ "cpus", "N", BOOTING | CHECK, COUNT, IN(bed.cpus), "of the guest (fits the plan; 2 under --sharing; 1 under --footprint)", 1, 1024 },
	{ "memory", "SIZE", BOOTING | CHECK, SIZE, IN(bed.memory),
	  "of the guest (fits the plan)", 128 * MIB, 1ULL << 44 },
	{ "nodes", "N", BOOTING | CHECK, COUNT, IN(bed.nodes),
	  "of the guest (fits the plan); of three or more, the last has no CPU", 1, 64 },
	{ "accel", "kvm|tcg", BOOTING | CHECK, CHOICE, IN(bed.accel),
	  "hardware virtualisation or emulation (KVM where it works)", 0, 0 },
	{ "boot-timeout", "SECONDS", BOOTING | CHECK | GATE, REAL, IN(bed.boot_timeout),
	  "give up on a boot after this (60, or 2 a CPU; 900 with --host)", 1, 86400 },
	{ "host", "[USER@]HOST", BOOTING, TEXT, IN(bed.host), "reboot this machine, over ssh, instead of using QEMU", 0, 0 },
	{ "ssh", "COMMAND", BOOTING, TEXT, IN(bed.ssh), "such as 'ssh -p 2222 -i key' ($FAULTLINE_SSH, or ssh)", 0, 0 },
	{ "initrd", "LABEL=FILE", BOOTING, TEXTS, IN(initrds),
	  "for that kernel on the host (its release's, from /boot there); none, if it needs none", 0, 0 },
	{ "boot-command", "COMMAND", BOOTING, TEXT, IN(bed.boot_command),
	  "reboot with this instead of kexec; it runs there as root, with $RELEASE, $LABEL and $APPEND", 0, 0 },
	{ "yes", NULL, BOOTING, FLAG, IN(yes), "do not ask before rebooting the host", 0, 0 },
	{ "format", "text|csv|json", COMPARE | HISTORY | AB, CHOICE, IN(format), "of the comparison (text)", 0, 0 },
	{ "format", "text|csv|json|folded", EXPLAIN, CHOICE, IN(format),
	  "of the evidence (text); folded is the call paths, for flame-graph tools", 0, 0 },
	{ "format", "text|markdown|junit|ktap|json", GATE, CHOICE, IN(format),
	  "on standard output (text); DIR gets all five", 0, 0 },
	{ "latest", "DIR", COMPARE | EXPLAIN | REPORT, TEXT, IN(latest), "take the two kernels measured last in DIR", 0, 0 },
	{ "smallest", "PERCENT", JUDGING | GATE, REAL, IN(compare.smallest_percent),
	  "the smallest effect of interest (5; 0.1 for instructions; 1 for the other counts of --exact; 20 under --sharing; 1 for a footprint)", 1e-4, 99 },
	{ "boot-noise", "PERCENT", JUDGING, REAL, IN(compare.noise_percent),
	  "to assume with one boot on a side (3 at one task, rising to 15 at ten)", 1e-4, 1000 },
	{ "introduced", "COMMIT", REPORT, TEXT, IN(reporting.introduced), "add a #regzbot line", 0, 0 },
	{ "anonymize", NULL, REPORTING, FLAG, IN(anonymize),
	  "leave names, addresses, paths and unknown kernel parameters' values out of the report (the default)", 0, 0 },
	{ "no-anonymize", NULL, REPORTING, FLAG, IN(reporting.no_anonymize),
	  "put the results into the report as they are, with the kernel's whole logs", 0, 0 },
	{ "markdown", NULL, LIST_WORKLOADS, FLAG, IN(markdown), "as the table in the manual", 0, 0 },
};
/* clang-format on */

#define for_each_option(option) \
	for (const struct option *option = table; option < table + ARRAY_SIZE(table); option++)

static const struct option *option_named(const struct command *command, const char *word)
{
	struct buf valid = { 0 };

	for_each_option(option) {
		if (!(option->commands & command->bit))
			continue;
		if (same(word, format("--%s", option->name)))
			return option;
		buf_itemf(&valid, " ", "--%s", option->name);
	}
	reject("%s has no option '%s'; valid: %s", command->name, word,
	       valid.len ? valid.text : "none");
}

/* Returns what is valid if the value is not. */
static const char *store_value(struct options *options, const struct option *option,
			       const char *value)
{
	void *to = (char *)options + option->offset;
	const double min = option->min, max = option->max;
	const struct strings choices = split(option->value, "|");

	switch (option->type) {
	case COUNT:
		if (parse_count(value, to) && *(long *)to >= min && *(long *)to <= max)
			return NULL;
		return format("a whole number from %g to %g", min, max);
	case REAL:
		if (same(option->value, "PERCENT") && ends_with(value, "%"))
			value = copy_text(value, strlen(value) - 1);
		if (parse_real(value, to) && *(double *)to >= min && *(double *)to <= max)
			return NULL;
		return format("a number from %g to %g", min, max);
	case SIZE:
		if (parse_size(value, to) && *(size_t *)to >= min && *(size_t *)to <= max)
			return NULL;
		return format("%s to %s", format_size((size_t)min), format_size((size_t)max));
	case AXIS:
		add_dimension(&options->sweep, option->name, split(value, ", "));
		return NULL;
	case TEXTS:
		strings_add(to, value);
		return NULL;
	default:
		*(const char **)to = value;
		if (option->type == CHOICE)
			return strings_find(choices, value) < 0 ? join(choices, ", ") : NULL;
		return *value ? NULL : option->value;
	}
}

static void note_replacement(struct facts *values, const struct option *option, const char *value)
{
	for_each(earlier, values) {
		if (!same(earlier->key, option->name))
			continue;
		if (!same(earlier->value, value))
			say("--%s '%s' replaces the earlier '%s'%s.", option->name, value,
			    earlier->value,
			    same(option->name, "pick") ? "; for several figures, use --figure" :
							 "");
		earlier->value = value;
		return;
	}
	add_fact(values, option->name, value);
}

static void choose_measure(struct options *options, const char *name)
{
	const char *earlier = options->bed.measure->option;

	if (earlier && !same(earlier, name))
		reject("give only one of --%s and --%s", earlier, name);
	options->bed.measure = measure_with_option(name);
}

struct options parse_options(const struct command *command, int argc, char **argv)
{
	struct options options = { .bed.measure = &default_measure };
	struct facts values = { 0 };
	struct buf line = { 0 };
	bool operands_only = false;

	buf_printf(&line, "faultline %s", command->name);
	for (int i = 0; i < argc; i++)
		buf_item(&line, " ", shell_quote(argv[i]));
	options.command_line = line.text;
	for (int i = 0; i < argc; i++) {
		if (operands_only || *argv[i] != '-') {
			strings_add(&options.operands, argv[i]);
			continue;
		}
		operands_only = same(argv[i], "--");
		if (operands_only)
			continue;

		const struct option *option = option_named(command, text_before(argv[i], "="));
		const char *value = text_after(argv[i], "=") ?: (option->value ? argv[++i] : NULL);

		if (!value != !option->value)
			reject("--%s takes %s", option->name, option->value ?: "no value");

		const char *valid = value ? store_value(&options, option, value) : NULL;

		if (valid)
			reject("bad --%s '%s'; valid: %s", option->name, value, valid);
		if (value && option->type != TEXTS && option->type != AXIS)
			note_replacement(&values, option, value);
		strings_add(&options.bed.given, option->name);
		if (option->type == MEASURE)
			choose_measure(&options, option->name);
		if (option->type == FLAG)
			*((bool *)&options + option->offset) = true;
	}
	if (options.anonymize && options.reporting.no_anonymize)
		reject("give --anonymize or --no-anonymize, not both");
	if (command->bit == NO_OPTIONS && options.operands.n)
		reject("%s takes no arguments", command->name);
	return options;
}

void print_options(enum command_bit bits)
{
	struct buf text = { 0 };

	for_each_option(option)
		if (option->commands & bits)
			add_wrapped(&text,
				    format("  --%-23s ",
					   format("%s %s", option->name, option->value ?: "")),
				    option->help);
	printf("%s%s", text.len ? "\n" : "", buf_text(&text));
}

static const char *roff(const char *text)
{
	return replace_all(text, "-", "\\-", "`", "");
}

void print_options_as_roff(const struct command *commands, size_t count)
{
	printf(".SH COMMANDS\n");
	for (size_t i = 0; i < count; i++)
		printf(".TP\n\\fBfaultline %s\\fR%s%s\n%s\n", commands[i].name,
		       *commands[i].synopsis ? " " : "", roff(commands[i].synopsis),
		       roff(commands[i].help));
	printf(".SH OPTIONS\nDefaults are in parentheses, and the commands that take an option in brackets.\n");
	for_each_option(option) {
		struct buf takers = { 0 };

		for (size_t i = 0; i < count; i++)
			if (option->commands & commands[i].bit)
				buf_item(&takers, ", ", commands[i].name);
		printf(".TP\n\\fB\\-\\-%s\\fR%s\n%s\n[%s]\n", roff(option->name),
		       option->value ? format(" \\fI%s\\fR", option->value) : "",
		       roff(option->help), buf_text(&takers));
	}
}
