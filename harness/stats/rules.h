/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The steps that lead to a verdict, for this folder's own use.  docs/method.md has the formulas.
 * docs/figures.md says what goes wrong without each rule, and a new rule needs a row there.
 */
#ifndef FAULTLINE_RULES_H
#define FAULTLINE_RULES_H

#include "harness/stats/stats.h"

/* The risk of any false finding.  It is under 5%, because real noise has heavy tails. */
#define TABLE_ALPHA 0.04
#define MEMORY_ALPHA 0.01 /* the same, among amounts of memory */
#define MINOR_SHARE 0.2	  /* of a risk, for the lesser of two tests that share it */
#define INTERVAL_TAILS 0.05
#define CLEARLY 3    /* standard errors, beyond which a difference is not chance */
#define MIN_SAMPLE 5 /* fewer values than this say too little about their noise */
/* The part of a boot's variance that a workload's points are taken to have in common. */
#define SHARED_LUCK 0.5

/* summary.c */
DEFINE_LIST(numbers, double);

double median_of(struct numbers numbers); /* sorts them; 0 if there are none */
double centre_of(struct values sorted);
struct values boot_medians(const struct series *series, double scale); /* in rising order */
struct summary summarize_medians(struct values medians);
double side_spread(struct summary side); /* between its boots; 0 with one */
/* Each of these takes the summaries of both sides. */
double within_df(const struct summary *sides);
double trial_spread(const struct summary *sides);
double boot_spread(const struct summary *sides);  /* 0 with one boot on each side */
double boot_factor(const struct summary *sides);  /* the change's error, over that of one boot */
double trial_error(const struct summary *sides);  /* of the change, if only trials varied */
double median_error(const struct summary *sides); /* the same, of a change between medians */

/* matching.c */
void add_pairs(struct comparison *comparison);
void match_records(struct pair *pair);
bool differ_in_amount(const char *a, const char *b); /* two pasted commands, as params */

/* mismatch.c */
void summarize_sides(struct cell *cell);  /* or set its mismatch */
void distrust_verdict(struct cell *cell); /* sets its mismatch, if the verdict shows nothing */

/* twins.c */
bool has_varied_layouts(const struct cell *cell);
bool has_steady_change(const struct cell *cell);
double margin_by_parts(const struct cell *cell); /* as a share of the base; or infinite */
void summarize_twins(struct cell *cell);	 /* of a comparable cell, if it has any */
const struct series *judged_series(const struct cell *cell, enum side side);

/* unjudged.c */
#define MIN_MOVE 0.1 /* of another tool's figure, as a logarithm: about 10% */

bool adds_nothing(const struct cell *point, const struct series *series);

/* drift.c */
void measure_drift(struct pair *pair);

/* thresholds.c */
struct thresholds thresholds_for(const struct cell *cell, const struct compare_options *options);

/* sweeps.c: the comparable headlines of a pair, along one axis */
DEFINE_LIST(cell_sweep, struct cell *);
DEFINE_LIST(cell_sweeps, struct cell_sweep);

struct cell_sweeps sweeps_of_cells(struct pair *pair, const char *axis);

/* table_noise.c and peer_noise.c */
#define MIN_NOISE 0.02 /* real boots differ by nearly that much, even with one task */

struct table_point {
	struct cell *cell;
	size_t workload;
	unsigned int band; /* of task counts */
	double log_spread; /* of its trials; NAN if it has none */
	double gain;	   /* scaled to one boot of the median workload */
	double weight;	   /* among its peers */
	double distance;   /* from their centre: its own, or its workload's if that is more */
};

DEFINE_LIST(table_points, struct table_point);

void estimate_table_noise(struct pair *pair, struct cell_sweeps by_tasks); /* into thresholds */
struct table_noise noise_among(struct table_points peers, size_t nr_workloads);

/* margins.c */
struct critical_values {
	double table, interval; /* standard errors: of the table's margin, and of a 95% interval */
};

double rounding_noise(double step);
struct test measure_change(const struct cell *cell); /* with its margins, but no verdict */
/* What the mean change of that many neighbouring points must exceed, if they are like this one. */
double run_margin(const struct cell *cell, size_t points);
/* Of noise that was measured with `df` degrees of freedom, perhaps none, and is at most `bound`. */
struct critical_values critical_values(double noise, double df, double bound,
				       const struct thresholds *thresholds);

/* verdict.c */
enum verdict direction_of_change(const struct cell *cell); /* SLOWER or FASTER */
void test_change(struct cell *cell);
void call_with_support(struct cell *cell, enum support support);
unsigned int boots_to_settle(const struct cell *cell);

/* strays.c */
double spread_without_stray(const struct cell *cell); /* with two boots a side or more */
void test_without_strays(struct cell *cell);

/* neighbours.c */
void judge_neighbours(struct cell_sweeps sweeps); /* of cells that have been tested */

/* judge.c */
void judge_cells(struct comparison *comparison);

#endif
