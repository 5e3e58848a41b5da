/* SPDX-License-Identifier: GPL-2.0-only */
/* From datasets to verdicts and causes, as numbers only.  docs/method.md has the formulas. */
#ifndef FAULTLINE_STATS_H
#define FAULTLINE_STATS_H

#include "harness/model/model.h"

/* distribution.c: each takes or gives the probability in both tails */
double t_tails(double t, double df);
double t_critical(double tails, double df);
#define normal_critical(tails) t_critical(tails, INFINITY)

/* summary.c: all on the logarithm of the values */
#define MAX_STRAYS 4

struct summary {
	unsigned int boots, trials;
	double mean;		/* of the boots' medians */
	double between, within; /* sums of squares: of boots, and of trials about their boot */
	double step;		/* that the values were rounded to, as a share of them */
};

struct strays {
	struct value at[MAX_STRAYS]; /* boots that are left out, with their medians */
	size_t n;
};

struct summary summarize(const struct series *series, double scale); /* zero if a value is <= 0 */
int by_number(const void *a, const void *b);

/* verdict.c */
enum verdict { SLOWER, FASTER, SAME, UNRESOLVED, INCOMPARABLE };

#define MANY_BOOTS 99 /* a cell that needs this many more is too noisy to judge */

/* What the table's other changes say of one point's noise between boots.  All 0 if nothing. */
struct table_noise {
	double deviation, df;
	double along_sweeps; /* the deviation, as far as the jumps along sweeps bear it out */
	double scatter;	     /* the same, and without what moved all workloads together */
	double common;	     /* the median workload's change, as a change of this point */
	bool goes_both_ways; /* as noise does, and a regression does not */
};

struct thresholds {
	double alpha;	      /* this cell's share of the table's risk of a false finding */
	double smallest;      /* change of interest */
	double assumed_noise; /* between boots, when a side has only one */
	double max_noise;     /* an upper bound on it, when both have more */
	double resolution;    /* of the measurement itself */
	bool sequential;      /* it was tested after each round of boots */
	unsigned int rounds;  /* so far, if that is more than the boots tested */
	bool same_spread;     /* both kernels are known to have the same variance */
	bool is_steady;	      /* of twins: the change lies in functions that no layout moves */
	double parts_margin;  /* of twins: the most that their functions differ by */
	bool tenfold[2];      /* a counter is many times higher on that side */
	int better;	      /* +1 if higher is better, and -1 if lower is */
	/* The least and the most of the change that may be due to the machine's speed. */
	double min_drift, max_drift;
	struct table_noise table;
};

/* What else speaks for a finding whose own change is within the table margin. */
enum support { SUPPORT_NONE, SUPPORT_COUNTER, SUPPORT_NEIGHBOURS };

struct test {
	enum verdict verdict;
	double change, margin;	 /* the 95% interval is change ± margin */
	double net_change;	 /* without the machine's drift */
	double table_margin;	 /* a wider margin, which allows for every cell of the table */
	double sweep_margin;	 /* the table margin of a change that its neighbours have too */
	double supported_margin; /* that a change with support must exceed */
	double noise;		 /* between boots: measured, taken from the table or assumed */
	double rounding;	 /* how much of the change may be due to rounded values */
	bool provisional, noise_from_table;
	bool parts_agree; /* it is the same, function by function */
	enum support support;
	bool in_run;		   /* it was called together with its neighbours in a sweep */
	unsigned int boots_needed; /* further ones a side, if unresolved */
};

double without_drift(double change, const struct thresholds *thresholds);

/* cell.c: one metric of one point, on two kernels */
enum side { BASE, OTHER };

#define opposite(side) ((side) == BASE ? OTHER : BASE)
#define for_each_side(side) for (enum side side = BASE; side <= OTHER; side++)

DEFINE_LIST(cell_array, struct cell);

struct pair {
	const struct dataset *base, *other;
	const char *host;	   /* "" unless several hosts are compared */
	bool other_stalls;	   /* the sides were not run with the same --stall */
	double drift[NR_CONTROLS]; /* the change of each control's speed; 0 if it did not move */
	bool kernel_caused_drift;  /* it came back with the kernel, boot after boot */
	/* For each of a side's records, that of the other side. */
	const struct record **partners[2];
	/* Part of the comparison's.  The base's records come first, in their order. */
	struct cell_array cells;
};

enum mismatch {
	COMPARABLE,
	NOT_MEASURED,
	UNITS_DIFFER,
	NOT_POSITIVE,
	WRONG_PAGES,
	OTHER_VERSION,
	OTHER_TASKS,
	OTHER_COMMAND,
	OTHER_STALLS,
	MIXED_CONDITIONS, /* within one side */
	OTHER_CONDITIONS,
	DURATION_FIXED,
	OTHER_PAGE_LISTS,
	OTHER_COPY_WIDTH,
	MOSTLY_LOST
};

struct cell {
	const struct pair *pair;
	const struct point_key *key;
	const struct record *records[2]; /* base and other; either may be NULL */
	const char *metric, *unit;
	enum metric_kind kind;
	const struct quantity *quantity;
	enum mismatch mismatch; /* why it is incomparable */
	enum side mismatch_side;
	struct summary sides[2];
	struct strays strays[2];
	struct thresholds thresholds;
	struct test test;
	bool secondary;	      /* a percentile, or a count beside the headline */
	bool has_twins;	      /* twins.c: `sides` are of the trials that have one */
	double layout_spread; /* then, between each side's own boots */
};

DEFINE_LIST(cells, const struct cell *);
struct comparison;

struct range {
	double mean, min, max; /* over trials; NAN if nothing is known */
};

const struct dataset *side_of(const struct cell *cell, enum side side);
const struct series *series_on(const struct cell *cell, enum side side, const char *metric);
double noise_floor(const struct cell *cell); /* as a share; 0 if it has none */
size_t trials_with(const struct cell *cell, enum side side, const char *metric);
struct range range_of(const struct cell *cell, enum side side, const char *metric);
double side_value(const struct cell *cell, enum side side); /* NAN if it has none */
unsigned int fewest_boots(const struct cell *cell);	    /* of its two sides */
double percent(double log_ratio);
bool is_split(const struct cell *cell);	      /* its count is known by function on both sides */
double string_share(const struct cell *cell); /* of its count: copying and clearing */
bool is_percentile(const struct cell *cell);
bool is_finding(const struct cell *cell);
bool is_loss(const struct cell *cell);		  /* by its estimate, whatever the verdict */
bool is_mostly_lost(const struct record *record); /* half its trials or more gave no value */
bool fails_only_on_other(const struct cell *cell);
bool has_counters(const struct cell *cell); /* those of its point can explain it */
bool is_profiled(const struct cell *cell);
double worst_loss(const struct cell *cell); /* that its interval allows, as a change */

/* twins.c */
struct twin {
	struct value sides[2];
};

DEFINE_LIST(twins, struct twin);

struct twins twins_of(const struct cell *cell, const char *metric); /* 0 where a trial lacks it */

/* mismatch.c */
struct strings versions_of(const struct cell *cell);
const char *unlike_condition(const struct cell *cell); /* that makes it incomparable; or NULL */

/* verdict.c: a suspect is an unresolved cell that is worth another boot, and a word to the user */
bool is_suspect(const struct cell *cell);
bool is_negligible(const struct cell *cell); /* the same, only because its events are so rare */
bool moved_with_machine(const struct cell *cell); /* without the drift it would be a suspect */

/* ranking.c */
bool repeats_headline(const struct cell *cell); /* it is secondary, and adds nothing */
bool is_new_finding(const struct cell *cell);	/* a finding that does not repeat its headline */
double size_of_change(const struct cell *cell); /* for ranking */
const struct cell *outweighing_gain(const struct cell *cell); /* of its headline; or NULL */
const struct cell *widest_loss(struct cells cells);	      /* NULL if none allows a loss */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *)); /* NULL: all */
struct cells by_workload_in_turn(struct cells ranked); /* the first of each, then the second... */

/* sweeps.c: points that differ on one axis only */
struct sweep {
	const char *axis;
	const struct dataset *data;	     /* whose records these are */
	LIST(const struct record *) records; /* in the axis's order */
	const char *metric;		     /* to draw in place of the headline; or NULL */
};

DEFINE_LIST(sweeps, struct sweep);

const struct series *headline_of(const struct dataset *data, const struct record *record);
struct sweeps find_sweeps(const struct dataset *data, const char *axis); /* lone points too */
struct sweep sweep_through(const struct dataset *data, const struct record *record,
			   const char *axis);
struct cell *headline_cell(const struct pair *pair, const struct record *base);
const struct cell *headline_beside(const struct cell *cell); /* of a secondary cell; or NULL */
struct cells cells_through(const struct cell *cell, const char *axis); /* none but for a headline */
struct cells cells_along(const struct pair *pair, const struct sweep *sweep); /* comparable ones */

/* lead.c: of one pair, or of all if it is NULL; new findings only */
struct cells leading_findings(const struct comparison *comparison, const struct pair *pair);
void move_to_front(struct cells cells, size_t index);

/* onset.c: where along a sweep a slowdown begins.  Each cell may be NULL. */
struct onset {
	const struct cell *first;	   /* that is slower */
	const struct cell *below, *second; /* the next below it, and the next below that */
	const struct cell *absent;	   /* the highest below it that is shown to be unaffected */
	const struct cell *gone;	   /* the lowest such above it */
};

struct onset find_onset(struct cells along);
/* A finding and the task counts next to it that have its verdict; none if they are under three. */
struct cells findings_around(const struct cell *finding);

/* matching.c */
/* Of a series: the side that it was applied to, if that is among the earlier ones; or NULL. */
const struct dataset *patch_before(const struct datasets *sides, const struct dataset *patch);
const struct dataset *dataset_on(const struct pair *pair, enum side side);
const struct record *partner_of(const struct pair *pair, enum side side,
				const struct record *record); /* or NULL */

/* unjudged.c: a figure of another tool's that has no cell */
struct unjudged {
	const struct point_key *key;
	const char *metric, *unit;
	enum metric_kind kind;
	double values[2]; /* NAN on a side that lacks it */
	double move;	  /* its size, as a logarithm; 0 if it did not clearly move */
};

DEFINE_LIST(unjudged_list, struct unjudged);

struct unjudged_list list_unjudged(const struct pair *pair); /* the largest move first */

/* comparison.c */
struct compare_options {
	double smallest_percent, noise_percent; /* 0: the default */
	bool as_gate;				/* the default is then what `gate` tolerates */
	bool all_cells;				/* also those that say too little for a row */
};

struct comparison {
	LIST(struct pair) pairs;
	struct cell_array cells;
	struct datasets sides, unpaired; /* unpaired: in a fleet, the only kernel of its host */
	unsigned int verdicts[INCOMPARABLE + 1];
	struct compare_options options;
	struct pool *scratch; /* cleared after each cell */
};

struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options);
struct comparison compare_two(const struct datasets *sides, size_t base, size_t other,
			      const struct compare_options *options);

const struct cell *find_cell(const struct comparison *comparison, const struct record *base,
			     const char *metric); /* or NULL */

/* versions.c */
struct datasets in_release_order(const struct datasets *sides); /* of a results folder's */
struct datasets without_alphabetical_order(const struct datasets *sides);
bool have_rising_versions(const struct datasets *sides); /* of three or more */

/* status.c */
bool is_complete(const struct pair *pair); /* all that was planned was compared */
bool is_all_compared(const struct comparison *comparison);
enum exit_status comparison_status(const struct comparison *comparison);

/* bisect.c: the sides are good, bad and the kernel to judge */
enum bisect_side { SIDE_GOOD, SIDE_BAD, SIDE_NEW, NR_BISECT_SIDES };
enum bisect_status { BISECT_GOOD = 0, BISECT_BAD = 1, BISECT_SKIP = 125 };

struct bisection {
	enum bisect_status status;
	const struct cell *gap; /* where bad is most clearly slower than good; or NULL */
	double share;		/* of that gap, shown by the kernel; NAN if it was not measured */
	bool between;		/* it is slower than the one, and faster than the other */
};

const struct cell *bisect_gap(const struct datasets *sides, const struct compare_options *options);
struct bisection bisect_verdict(const struct datasets *sides,
				const struct compare_options *options);

#endif
