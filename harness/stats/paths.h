/* SPDX-License-Identifier: GPL-2.0-only */
/* A point's cost by call path and by source line, on two kernels.  docs/paths.md has the rules. */
#ifndef FAULTLINE_PATHS_H
#define FAULTLINE_PATHS_H

#include "harness/stats/stats.h"

DEFINE_LIST(tree_nodes, struct tree_node *);

#define ROUNDING 1e-9 /* a smaller amount is 0 */
#define NR_DEVIATIONS 16

/*
 * How uncertain a change is.  Its variance is that of a profile's samples, plus the squares of
 * the trials' deviations.  Twins share a place there, so what moves both of them cancels.
 */
struct scatter {
	double sampling, deviations[NR_DEVIATIONS];
};

/* A function on one path; or a line, whose callees are the lines that were inlined there. */
struct tree_node {
	const char *name; /* equal names in one tree are one pointer */
	struct tree_node *caller;
	struct tree_nodes callees;
	unsigned int depth; /* 0 for the root */
	/* Per operation.  The base's are put where the other kernel does the same work. */
	double calls[2], own[2], total[2];
	bool is_on[2];
	bool is_edited;			     /* a line that both sides have, with different text */
	double measured_own[2], measured[2]; /* as they were before that */
	struct scatter scatter, own_scatter;
	const char *moved_with; /* the function that it traded most work with; or NULL */
};

#define change_of(node) ((node)->total[OTHER] - (node)->total[BASE])
#define own_change_of(node) ((node)->own[OTHER] - (node)->own[BASE])
#define is_on_both(node) ((node)->is_on[BASE] && (node)->is_on[OTHER])

enum scope { OWN, WITH_CALLEES };

/* The nodes of one name, added up. */
struct part {
	const char *name;
	const struct tree_node *largest; /* by its change */
	double net;			 /* its change, without work that only moved */
	double values[2], calls[2];
	struct scatter scatter;
	enum scope scope; /* of the largest */
};

DEFINE_LIST(parts, struct part);

struct part_sums {
	struct map names;
	struct parts parts;
	LIST(double) largest; /* net, of each of those */
};

/* nodes.c */
struct tree_node *new_root(void);
struct tree_node *callee_named(struct tree_node *caller, const char *name); /* added if it is new */
void add_scatter(struct scatter *to, const struct scatter *from, double share);
void add_own(struct tree_node *node, enum side side, double amount);
/* Moves that share of one side's costs, with all that lies beneath. */
void move_costs(struct tree_node *from, struct tree_node *to, enum side side, double share);
struct tree_nodes nodes_from(const struct tree_node *top);	    /* each before its callees */
const struct tree_node *outermost_of(const struct tree_node *node); /* below the root */
bool is_beneath(const struct tree_node *node, const char *name);
void add_part(struct part_sums *sums, const char *name, const struct tree_node *node,
	      enum scope scope, double net);
struct parts sorted_parts(const struct part_sums *sums, double sign); /* the largest first */

/* trees.c */
/* Adds the mean of one side's trials.  Returns false if it has none with the cell's count. */
bool add_mean_tree(struct tree_node *root, struct map *names, const struct cell *cell,
		   enum side side, enum tree_kind kind);
bool is_counted(const struct cell *cell); /* its paths are those of its count, not a profile */
const struct tree_node *call_paths(const struct cell *cell); /* or NULL */
bool counts_every_call(const struct cell *cell); /* also those that add nothing to its count */
double margin_of(const struct scatter *scatter); /* that a change must exceed */
bool exceeds_noise(const struct cell *cell, double change, const struct scatter *scatter);

/* moves.c */
void undo_moves(struct tree_node *top);

/* source_lines.c: each part is a line, named FUNCTION:NUMBER */
struct parts changed_lines(const struct cell *cell, const struct tree_node *paths);
const char *function_of_line(const struct tree_node *line);
bool has_source_lines(const struct cell *cell, enum side side);
struct source source_of(const struct cell *cell, const struct tree_node *line);
#define side_with(node) ((node)->is_on[OTHER] ? OTHER : BASE)

/* culprit.c: the deepest function that holds most of a change */
enum reason {
	OWN_COST,   /* it got longer, or shorter */
	NEW_CALL,   /* or only the base has it */
	RUNS_MORE,  /* or less; nothing calls it, so it is a fault, a system call or the like */
	CALLS_MORE, /* or less; the first of `within` */
	HELPERS,    /* those of `within` are calls on one side only */
	SPREAD,
};

struct culprit {
	const struct tree_node *root;
	double whole;
	struct part function; /* with all that it calls */
	struct part own;
	const struct tree_node *caller; /* that makes a NEW_CALL; or the root */
	enum reason reason;
	bool were_inlined; /* each of the HELPERS */
	/* What grew, as far as it goes the way of the whole. */
	struct parts within, lines;
	struct parts elsewhere; /* what the reason does not account for */
	double accounted;
};

#define MIN_CULPRIT_SHARE 0.05 /* of the whole, for a line or a further part to be named */

bool has_part(struct parts parts, const char *name);
const struct culprit *find_culprit(const struct cell *cell); /* or NULL */

#endif
