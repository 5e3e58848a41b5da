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
struct summary summarize_without(const struct series *series, double scale,
				 const struct strays *strays);
struct values boot_medians(const struct series *series);
double centre_of(struct values sorted);
int by_number(const void *a, const void *b);

/* verdict.c */
enum verdict { SLOWER, FASTER, SAME, UNRESOLVED, INCOMPARABLE };

#define MANY_BOOTS 99
/* Under 5%, because real noise has heavier tails than the tests suppose. */
#define TABLE_ALPHA 0.04
/* The part of a boot's variance that a workload's points are taken to have in common. */
#define SHARED_LUCK 0.5

/* What the table's other changes say of one point's noise between boots.  All 0 if nothing. */
struct table_noise {
	double deviation, df;
	double common;	/* the median workload's change, as a change of this point */
	double scatter; /* the deviation without what may be real; for suspects */
	double bound;	/* that an assumed noise is raised to */
};

struct thresholds {
	double alpha;	      /* this cell's share of the table's false alarms */
	double smallest;      /* effect of interest */
	double assumed_noise; /* boot noise, when a side has one boot */
	double max_noise;     /* an upper bound on the boot noise, for the normal test */
	double resolution;    /* of the measurement itself */
	bool sequential;      /* the boots stopped when the verdicts were settled */
	unsigned int rounds;  /* the rounds so far, if that is more than the boots tested */
	bool same_spread;     /* both kernels are known to have the same variance */
	bool tenfold[2];      /* a counter is many times higher on that side */
	int better;	      /* +1 if higher is */
	double min_drift,
		max_drift; /* the least and the most of the change that may be the machine's */
	struct table_noise table;
};

/* What else than its own change speaks for a finding, which then needs no table margin. */
enum support { SUPPORT_NONE, SUPPORT_COUNTER, SUPPORT_NEIGHBOURS };

struct test {
	enum verdict verdict;
	double change, margin;	 /* the 95% interval is change ± margin */
	double net_change;	 /* what is left of it, less the machine's drift */
	double table_margin;	 /* the same, allowing for every cell of the table */
	double sweep_margin;	 /* the table margin of a change that its neighbours have too */
	double supported_margin; /* that a change with support must exceed */
	double noise;		 /* between boots: measured, taken from the table or assumed */
	double rounding;	 /* how much of the change the rounding of the values may be */
	bool provisional, noise_from_table;
	enum support support;
	size_t run; /* the neighbouring points that were called together, with this one; or 0 */
	unsigned int boots_needed; /* further ones a side, if unresolved */
};

double error_factor(double base, double other); /* of a difference of means of that many values */
double within_df(const struct summary *base, const struct summary *other);
double trial_spread(const struct summary *base, const struct summary *other);
double boot_spread(const struct summary *base, const struct summary *other); /* NAN with one boot */
double boot_error(const struct summary *base, const struct summary *other);  /* of the change */
double trial_error(const struct summary *base, const struct summary *other);
double without_drift(double change, const struct thresholds *thresholds);
struct test test_change(const struct summary *base, const struct summary *other,
			const struct thresholds *thresholds);
/* What the mean change of that many neighbouring points must exceed, if they are like this one. */
double run_margin(const struct summary *base, const struct summary *other,
		  const struct thresholds *thresholds, size_t points);
void call_with_support(struct test *test, const struct thresholds *thresholds,
		       enum support support);

struct line_noise {
	double deviation;	/* between boots */
	double critical, usual; /* standard errors: of the table's margin, and of a 95% interval */
};

/* Of noise that was measured with `df` degrees of freedom, perhaps none, and is at most `bound`. */
struct line_noise critical_values(double noise, double df, double bound,
				  const struct thresholds *thresholds);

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
	bool kernel_caused_drift;  /* it followed the kernel from boot to boot, and excuses nothing
				    */
	const struct record *
		*partners[2]; /* for each of a side's records, that of the other side */
	struct cell_array
		cells; /* within the comparison's: the base's records first, in their order */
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
	int mismatch_side;
	struct summary sides[2];
	struct strays strays[2];
	struct thresholds thresholds;
	struct test test;
	bool percentile;
};

DEFINE_LIST(cells, const struct cell *);
struct comparison;

struct range {
	double mean, min, max; /* over trials; NAN if nothing is known */
};

const struct dataset *side_of(const struct cell *cell, int side);
const struct series *series_on(const struct cell *cell, int side, const char *metric);
double noise_floor(const struct cell *cell); /* as a share; 0 if it has none */
size_t trials_with(const struct cell *cell, enum side side, const char *metric);
struct range range_of(const struct cell *cell, int side, const char *metric);
struct strings versions_of(const struct cell *cell);
const char *unlike_condition(const struct cell *cell); /* that makes it incomparable; or NULL */
double side_value(const struct cell *cell, int side);  /* NAN if it has none */
unsigned int fewest_boots(const struct cell *cell);    /* of its two sides */
double percent(double log_ratio);
bool is_split(const struct cell *cell); /* its count is known by function on both sides */
bool is_finding(const struct cell *cell);
bool is_loss(const struct cell *cell);		  /* by its estimate, whatever the verdict */
bool is_mostly_lost(const struct record *record); /* half its trials or more gave no value */
bool fails_only_on_other(const struct cell *cell);
bool has_counters(const struct cell *cell); /* those of its point can explain it */
bool is_suspect(const struct cell *cell);
bool repeats_headline(const struct cell *cell);	  /* a percentile that only repeats its headline */
bool is_new_finding(const struct cell *cell);	  /* a finding, and no echo */
bool moved_with_machine(const struct cell *cell); /* or it would be a suspect, or more */
bool is_profiled(const struct cell *cell);
double worst_loss(const struct cell *cell);	    /* that its interval allows, as a change */
const struct cell *widest_loss(struct cells cells); /* NULL if none allows a loss */
struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *));

struct cells by_workload_in_turn(struct cells ranked); /* the first of each, then the second... */

/* drift.c, table_noise.c and neighbours.c */
void measure_drift(struct pair *pair);
void estimate_table_noise(struct pair *pair); /* into the cells' thresholds */
void judge_neighbours(struct pair *pair);     /* of cells that have been tested */

/* sweeps.c: points that differ on one axis only */
struct sweep {
	const char *axis;
	const struct dataset *data;	     /* whose records these are */
	LIST(const struct record *) records; /* in the axis's order */
};

DEFINE_LIST(sweeps, struct sweep);

const struct series *headline_of(const struct dataset *data, const struct record *record);
struct sweeps find_sweeps(const struct dataset *data, const char *axis); /* lone points too */
struct sweep sweep_through(const struct dataset *data, const struct record *record,
			   const char *axis);
const struct cell *headline_cell(const struct pair *pair, const struct record *base);
struct cells cells_through(const struct cell *cell, const char *axis); /* none but for a headline */
struct cells cells_along(const struct pair *pair, const struct sweep *sweep); /* comparable ones */

/* lead.c: of one pair, or of all if it is NULL; without echoes */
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
void match_records(struct pair *pair);
bool differ_in_amount(const char *a, const char *b); /* two pasted commands, as params */
const struct record *partner_of(const struct pair *pair, int side,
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
bool adds_nothing(const struct cell *point, const struct series *series);
void distrust_fixed_duration(struct cell *cell);

/* strays.c */
double spread_without_stray(const struct cell *cell); /* NAN if it has too few boots */
void test_without_strays(struct cell *cell, double worst_noise);

/* comparison.c */
struct compare_options {
	double smallest_percent, noise_percent; /* 0: the default */
};

struct comparison {
	LIST(struct pair) pairs;
	struct cell_array cells;
	struct datasets sides, unpaired; /* unpaired: in a fleet, the only kernel of its host */
	unsigned int verdicts[INCOMPARABLE + 1];
	struct compare_options options;
	struct pool *scratch; /* cleared after each cell */
};

/* Of a series: the side that it was applied to, if that is among the earlier ones; or NULL. */
const struct dataset *patch_before(const struct datasets *sides, const struct dataset *patch);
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
bool has_gaps(const struct dataset *data); /* a planned point gave no result */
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
