/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line: one table of options, and one short file per command. */
#ifndef FAULTLINE_CLI_H
#define FAULTLINE_CLI_H

#include "harness/export/export.h"
#include "harness/gate/gate.h"
#include "harness/import/import.h"
#include "harness/print/print.h"
#include "harness/report/report.h"
#include "harness/run/run.h"

enum command_bit {
	RUN = 1 << 0,
	AB = 1 << 1,
	BISECT = 1 << 2,
	CHECK = 1 << 3,
	EXPORT = 1 << 4,
	COMPARE = 1 << 5,
	REPORT = 1 << 6,
	LIST_WORKLOADS = 1 << 7,
	EXPLAIN = 1 << 8,
	HISTORY = 1 << 9,
	GATE = 1 << 10,
	NO_OPTIONS = 1 << 11,
};

struct options {
	struct strings operands;
	const char *command_line;

	struct dimensions sweep;
	struct strings settings, allowed, figures;
	const char *suite, *folder, *exec, *pick, *unit, *name, *hotplug_block;
	double seconds, timeout;
	long repeat;
	bool explain, no_explain, new_plan, dry_run;

	const char *label, *out, *report;

	struct strings kernels, appends, initrds, debugs, side_settings;
	const char *git, *config, *series, *mbox, *onto, *accept;
	struct testbed_options bed;
	long boots;
	double budget;
	bool yes;

	const char *format, *latest;
	bool markdown, anonymize;
	struct compare_options compare;
	struct report_options reporting;
};

typedef int command_fn(const struct options *options);

struct command {
	const char *name;
	enum command_bit bit;
	const char *synopsis, *help;
	command_fn *run;
};

/* options.c */
struct options parse_options(const struct command *command, int argc, char **argv);
void print_options(enum command_bit bits);
void print_options_as_roff(const struct command *commands, size_t count);

/* request.c */
const struct workload *workload_named(const char *name);
struct request request_from(const struct options *options, enum suite suite);

/* testbed.c */
struct kernel *kernel_for(const struct kernels *kernels, const char *option, const char *text);
struct kernels named_kernels(const struct options *options);
void set_boot_options(struct kernels *kernels, const struct options *options);
struct kernels kernels_from(const struct options *options); /* both */
struct testbed testbed_for(const struct options *options, struct kernels kernels,
			   struct request *request);

/* settings.c */
struct kernels with_sides_of_settings(struct kernels named, const struct options *options);
void add_side_settings(struct kernels *kernels, const struct options *options);

/* revisions.c */
const char *commit_of(const struct kernel *kernel); /* NULL if it is not from git */
const char *commit_title(const struct kernel *kernel);
struct kernel kernel_at(const struct builder *builder, const char *commit);
struct kernel kernel_of_series(const struct builder *builder, const char *commit,
			       const struct options *options);
struct kernels revisions_from(const struct options *options, const struct builder *builder);
bool build_kernel(struct kernel *kernel, const struct builder *builder);
struct kernels build_kernels(struct kernels wanted, const struct builder *builder, bool series);

/* series.c: of all the labels in a results folder, those that it stands for */
struct datasets latest_series(struct datasets all, const char *folder);
struct datasets in_series_order(struct datasets sides);

/* dry_run.c.  With a topology, it also says what this machine would skip. */
void print_plan(const struct plan *plan, const struct topology *topology, double seconds);

/* campaign.c */
void check_kernel_options(const struct options *options);
void check_before_building(const struct options *options);
bool plan_campaign(struct campaign *campaign, const struct options *options,
		   struct kernels kernels); /* false: dry run */

/* bisect.c and bisect_tree.c.  only_point: its id, or NULL for the whole plan. */
enum bisect_status conclude(enum bisect_status status, const char *why);
void run_step(struct campaign *campaign, const struct options *options, struct kernels kernels,
	      const char *only_point);
const char *why_no_gap(const struct campaign *campaign); /* between its first two kernels */
struct bisection judge_kernel(const struct options *options, struct kernels kernels,
			      const char *only_point, enum bisect_status if_between);
enum bisect_status bisect_tree(const struct options *options);

/* gate_runs.c */
void check_gate_machine(const struct options *options); /* before the builds */
void measure_for_gate(struct gate *gate, const struct options *options, struct kernels two);

/* compare.c, history.c and report.c */
struct datasets oldest_first(const struct datasets *given, const struct options *options);
size_t count_sides(const struct options *options); /* the other operands are workloads */
struct datasets load_sides(const struct options *options, size_t min);
struct datasets load_latest(const char *results);
enum exit_status print_comparison(const struct datasets *sides, const struct options *options,
				  enum length length);
void report_on(const struct datasets *sides, const struct options *options, const char *folder);

command_fn cmd_ab, cmd_bisect, cmd_check, cmd_compare, cmd_doctor, cmd_explain, cmd_export,
	cmd_gate, cmd_history, cmd_list, cmd_report, cmd_restore, cmd_run;

#endif
