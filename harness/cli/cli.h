/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line: one table of options, and one short file per command. */
#ifndef FAULTLINE_CLI_H
#define FAULTLINE_CLI_H

#include "harness/report/report.h"
#include "harness/sweep/boots.h"

enum command_bit {
	RUN = 1 << 0,
	AB = 1 << 1,
	BISECT = 1 << 2,
	CHECK = 1 << 3,
	EXPORT = 1 << 4,
	COMPARE = 1 << 5,
	REPORT = 1 << 6,
	LIST_WORKLOADS = 1 << 7,
	NO_OPTIONS = 1 << 8,
};

struct options {
	struct strings operands;
	const char *command_line;

	struct dimensions sweep;
	struct strings settings;
	const char *suite, *folder, *exec, *pick, *unit, *hotplug_block;
	double seconds, timeout;
	long repeat;
	bool explain, no_explain, new_plan, dry_run;

	const char *label, *out, *report;

	struct strings kernels, appends, initrds;
	long boots, cpus, nodes;
	size_t memory;
	double budget, boot_timeout;
	const char *accel, *host, *ssh, *boot_command;
	bool exact, yes;

	const char *format, *latest;
	bool markdown;
	struct compare_options compare;
	struct report_options reporting;
};

struct command {
	const char *name;
	enum command_bit bit;
	const char *synopsis, *help;
	int (*run)(const struct options *options);
};

/* options.c */
struct options parse_options(const struct command *command, int argc, char **argv);
void print_options(enum command_bit bits);
void print_options_as_roff(const struct command *commands, size_t count);

/* request.c */
const struct workload *workload_named(const char *name);
struct request request_from(const struct options *options, enum suite suite);

/* kernels.c */
struct kernels {
	struct kernel *at;
	size_t n;
};

struct kernels kernels_from(const struct options *options);
struct testbed testbed_from(const struct options *options);

/* campaign.c and rounds.c */
#define LEAST_ROUNDS 2

struct campaign {
	const struct options *options;
	const char *out;
	struct kernels kernels;
	struct testbed bed;
	struct plan plan;
	/* Whether to stop, given how many more rounds the time allows. */
	bool (*settled)(struct campaign *campaign, unsigned int rounds, double affordable);
	struct datasets results; /* of the kernels that have any */
	bool overtime;		 /* another round would make a count take over five minutes */
	bool promising;		 /* nothing is slower yet, but a counter has leapt */
	bool incomplete;	 /* a kernel did not boot, a trial failed, or we were interrupted */
};

const char *label_folder(const struct campaign *campaign, const struct kernel *kernel);
const char *setup_id(const struct campaign *campaign, const struct kernel *kernel);
bool plan_campaign(struct campaign *campaign); /* false after a dry run */
void run_campaign(struct campaign *campaign);

/* compare.c and report.c */
struct datasets load_sides(const struct options *options, size_t least);
struct datasets load_latest(const char *results);
enum exit_status print_comparison(const struct datasets *sides, const struct options *options);
void report_on(const struct datasets *sides, const struct options *options, const char *folder);

int cmd_ab(const struct options *options);
int cmd_bisect(const struct options *options);
int cmd_check(const struct options *options);
int cmd_compare(const struct options *options);
int cmd_doctor(const struct options *options);
int cmd_export(const struct options *options);
int cmd_list(const struct options *options);
int cmd_report(const struct options *options);
int cmd_restore(const struct options *options);
int cmd_run(const struct options *options);

#endif
