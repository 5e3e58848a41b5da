/* SPDX-License-Identifier: GPL-2.0-only */
/* What was measured beside a cell, and which of that explains it.  docs/method.md has the rules. */
#ifndef FAULTLINE_EVIDENCE_H
#define FAULTLINE_EVIDENCE_H

#include "harness/stats/paths.h"

/* evidence.c: one metric of a cell's point, on both kernels */
struct evidence {
	const struct cell *cell;
	enum metric_kind kind;
	const char *metric;
	const char *unit; /* of its values, without "/op": "ns", "instructions"; "" for events */
	double values[2]; /* NAN where it was not measured */
	double shares[2]; /* of the profile or the count, in percent; or NAN */
	double net; /* its change, less the work that only came from another name or went to one */
	struct strings partners;       /* those names */
	bool moved;		       /* by more than its trials, or its samples, vary */
	double score;		       /* as a cause; for a cost, its share of the whole change */
	const struct tree_node *node;  /* of a path, or of a source line */
	const struct culprit *culprit; /* of the path that is a cause */
};

DEFINE_LIST(evidence_list, struct evidence);

bool counts_huge_pages(const char *metric);
enum side higher_side(const struct evidence *row);
double whole_change(const struct cell *cell); /* of its mean, which the parts add up to */
double busy_per_operation(const struct cell *cell, enum side side); /* CPU time */
struct evidence_list list_evidence(const struct cell *cell); /* by kind, largest change first */
double mean_count(const struct cell *cell, enum side side, const char *metric);
double noise_of_part(const struct cell *cell);
bool has_moved(const struct cell *cell, const struct evidence *row);
void sort_evidence(struct evidence_list *rows);

/* path_evidence.c */
struct evidence path_row(const struct cell *cell); /* empty, but for its unit */
void take_out_moves(struct evidence_list rows, const struct tree_node *root); /* of their `net` */
bool has_shown_evidence(const struct cell *cell);
/* The rows that `explain` has.  `paths` is from call_paths(). */
struct evidence_list shown_evidence(const struct cell *cell, const struct tree_node *paths);

/* causes.c: the top rows of the evidence.  Each list has the highest score first. */
struct causes {
	struct evidence_list in[NR_CAUSE_GROUPS];
};

struct causes find_causes(const struct cell *cell);	    /* none unless is_worth_explaining() */
const char *function_most_changed(const struct cell *cell); /* of a count; or "" */

/* top_causes.c.  A row may be of another point of the workload, which was profiled. */
struct evidence_list top_causes(const struct cell *cell);

/* telling.c: counters that moved so far that they matter whatever the verdict is */
bool is_tenfold(double high, double low);
bool has_tenfold_counter(const struct cell *cell, enum side side);
bool has_telling_counter(const struct cell *cell);
bool is_worth_explaining(const struct cell *cell);

/* artefacts.c: of a cell that has been tested */
bool copy_width_may_explain(const struct cell *cell);
bool page_lists_may_explain(const struct cell *cell);

/* sharing.c */
struct line_ends {
	double writes; /* per operation, of the busiest pair; 0 if there is none */
	struct strings writers, users;
};

enum sharing { TRUE_SHARING, FALSE_SHARING }; /* both ends use the same bytes, or other ones */

struct metrics shared_lines(const struct dataset *data, const struct record *record); /* falling */
struct line_ends ends_of_line(const struct dataset *data, const struct record *record,
			      const char *line, enum sharing sharing);

#endif
