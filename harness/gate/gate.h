/* SPDX-License-Identifier: GPL-2.0-only */
/* `faultline gate`: what a series changed, what it may cost, and the checks that follow from that.
 */
#ifndef FAULTLINE_GATE_H
#define FAULTLINE_GATE_H

#include "harness/print/print.h"
#include "harness/store/store.h"
#include "setup/kernel/kernel.h"

/* changed_code.c */
enum version { BEFORE, AFTER };

struct line_range {
	unsigned int first, last;
};

struct changed_function {
	const char *file, *name;
	LIST(struct line_range) lines[2]; /* by version; an #if may give it several bodies */
	bool ran[2];
};

struct changed_code {
	LIST(struct changed_function) functions; /* new or altered */
	struct strings other_files;		 /* with changes that could act anywhere */
};

#define has_changes(code) ((code).functions.n || (code).other_files.n)

void add_changes_of_source(struct changed_code *code, const char *file, const char *before,
			   const char *after);
struct changed_code find_changed_code(const struct repository *repo, const char *from,
				      const char *to);

/* coverage.c.  Sets `ran`, and returns the ids of the points that ran any. */
struct map find_coverage(struct changed_code *code, enum version version,
			 const struct debug_info *debug, const char *label_folder);
size_t count_functions_run(const struct changed_code *code); /* on the new kernel */

/* reach.c: which points are worth their time */
struct reach {
	LIST(struct entry) points; /* of the full suite, that run a changed function on the base */
	bool is_common;		   /* most of the suite's do */
	bool is_complete;	   /* no other point can feel the series */
};

struct reach reach_of(const struct changed_code *code, const struct plan *suite,
		      const struct map *ids);
void add_reached_points(struct plan *plan, const struct reach *reach);
void keep_reached_points(struct plan *plan, const struct reach *reach); /* the rest get no pass */

/* accept.c */
/* A larger bound is written as a value.  It is mostly of a count that was next to nothing. */
#define LARGEST_SHARE 1

struct allowance {
	unsigned int line;
	const char *workload, *metric, *reason, *text;
	struct strings settings;
	double bound; /* the loss as a share; or if is_ceiling, the highest value */
	bool is_ceiling;
};

struct allowances {
	const char *path; /* NULL if there is no file */
	struct allowance *at;
	size_t n;
};

struct allowances read_allowances(const char *path);
bool is_allowance_for(const struct allowance *allowance, const struct cell *cell);
double loss_allowed_by(const struct allowance *allowance, const struct cell *cell); /* as a share */
const struct allowance *allowance_for(const struct allowances *all, const struct cell *cell);
struct strings lines_to_accept(struct cells cells, struct strings reasons); /* a reason for each */

/* judge.c */
#define MAX_BOOTS_OF_POINT 5

/* In rising order of severity. */
enum gate_state { GATE_PASS, GATE_ACCEPTED, GATE_SKIP, GATE_UNKNOWN, GATE_FAIL };

double loss_of(const struct cell *cell); /* as a share; negative for a gain */
double limit_of(const struct cell *cell, const struct allowances *allowances);
enum gate_state judge_cell(const struct cell *cell, const struct allowances *allowances);
bool needs_another_boot(const struct cell *cell, const struct allowances *allowances);
const struct incident *new_error(const struct pair *pair,
				 const struct record *record); /* or NULL */

struct gate_patch {
	const char *commit, *subject; /* commit: NULL if it was not applied */
	const char *problem;	      /* such as "does not build"; or NULL */
	struct strings log;
	struct kernel kernel;
	bool is_built, changes_code;
};

/* What one measure found. */
struct gate_measure {
	const struct measure *measure;
	const char *folder;
	struct comparison
		comparison;	  /* of the base and the new kernel; no pair if one gave nothing */
	struct datasets series;	  /* the base, and each patch that changes code; or none */
	struct comparison *steps; /* of each of those with the one before, once it is needed */
	bool only_base_booted;
	struct strings mishaps;
	size_t points, points_in_plan;
};

/* One line of a test report. */
struct gate_check {
	const char *group, *name, *message;
	enum gate_state state;
	struct strings details;
	const struct cell *cell;	 /* or NULL */
	const struct gate_patch *guilty; /* or NULL */
};

DEFINE_LIST(gate_checks, struct gate_check);

struct gate {
	const char *base, *tip;		 /* in words */
	LIST(struct gate_patch) patches; /* none for two kernels */
	struct changed_code code;
	bool is_from_mail; /* so the hashes of its patches are only ours */
	bool knows_coverage;
	struct allowances allowances;
	struct strings workloads; /* if the user named any */
	LIST(struct gate_measure) measures;

	/* Set by conclude_gate(). */
	struct gate_checks checks;
	struct strings accept_lines;
	enum exit_status status;
	const char *summary;
};

#define GROUP_PATCHES "patches"
#define GROUP_COVERAGE "coverage"
#define GROUP_ACCEPT "accept"

/* checks.c */
struct cells failing_cells(const struct comparison *comparison,
			   const struct allowances *allowances);
void conclude_gate(struct gate *gate);

/* guilt.c */
void blame_patch(const struct gate *gate, const struct gate_measure *measured,
		 struct gate_check *check, const struct record *record);

/* sections.c: the result for people, whatever its markup */
struct gate_item {
	const char *text;
	struct strings details;
};

struct gate_section {
	const char *title;
	LIST(struct gate_item) items;
	struct strings verbatim; /* to be copied as they are */
};

DEFINE_LIST(gate_sections, struct gate_section);

struct gate_sections gate_sections(const struct gate *gate);
const char *patch_title(const struct gate *gate, const struct gate_patch *patch);

/* for_people.c and for_ci.c */
typedef const char *gate_writer(const struct gate *gate);
gate_writer gate_as_text, gate_as_markdown, gate_as_junit, gate_as_ktap, gate_as_json;

#endif
