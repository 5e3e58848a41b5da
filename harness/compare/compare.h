/* SPDX-License-Identifier: GPL-2.0-only */
/* From datasets to verdicts.  docs/method.md explains the statistics. */
#ifndef FAULTLINE_COMPARE_H
#define FAULTLINE_COMPARE_H

#include "harness/results/results.h"

/* distribution.c: each takes or gives the probability in both tails */
double t_tails(double t, double df);
double t_critical(double tails, double df);
double normal_critical(double tails);

/* verdict.c: all on the logarithm of the values */
enum verdict { SLOWER, FASTER, SAME, UNRESOLVED, INCOMPARABLE };

#define MANY_BOOTS 99

struct summary {
	unsigned int boots, trials;
	double mean;		/* of the boots' medians */
	double between, within; /* sums of squares: of boots, and of trials about their boot */
};

struct standards {
	double alpha;	   /* this cell's share of the table's false alarms */
	double smallest;   /* the least effect of interest */
	double assumed;	   /* boot noise, when a side has one boot */
	double worst;	   /* the boot noise that a few boots are presumed to stay under */
	double resolution; /* of the measurement itself */
	bool sequential;   /* the boots stopped when the verdicts were settled */
	bool same_spread;  /* the noise is the measurement's, whichever the kernel */
	bool leapt[2];	   /* a counter is many times higher on that side */
	int better;	   /* +1 if higher is */
};

struct judgement {
	enum verdict verdict;
	double change, margin; /* the 95% interval is change ± margin */
	double table_margin;   /* the same, allowing for every cell of the table */
	double noise;	       /* between boots, as measured or assumed */
	bool provisional, singled_out;
	unsigned int boots_needed; /* further ones a side, if unresolved */
};

struct summary summarize(const struct series *series,
			 double scale); /* boots is 0 if one is not above 0 */
double boot_spread(const struct summary *base,
		   const struct summary *other); /* NAN under two boots a side */
struct judgement judge(const struct summary *base, const struct summary *other,
		       const struct standards *standards);

/* table.c */
struct compare_options {
	double smallest_percent, noise_percent; /* 0: the default */
};

struct pair {
	const struct dataset *base, *other;
	const char *host; /* "" unless several hosts are compared */
	struct strings differences;
	bool exact, sequential;
};

struct cell {
	const struct pair *pair;
	const struct point_key *key;
	const struct record *records[2]; /* base and other; either may be NULL */
	const char *metric, *unit, *note;
	struct summary sides[2];
	struct standards standards;
	struct judgement judgement;
	bool percentile;
};

struct comparison {
	LIST(struct pair) pairs;
	LIST(struct cell) cells;
	struct datasets sides;
	unsigned int verdicts[INCOMPARABLE + 1];
};

extern const char *const verdict_names[];
struct comparison compare_datasets(const struct datasets *sides,
				   const struct compare_options *options);
enum exit_status comparison_status(const struct comparison *comparison);
double side_value(const struct cell *cell, int side); /* NAN if it has none */
double percent(double log_ratio);
bool is_counted(const struct cell *cell); /* in instructions */
bool is_finding(const struct cell *cell);
bool is_lost(const struct cell *cell);
bool is_suspect(const struct cell *cell);

/* differences.c */
struct strings list_mixtures(const struct dataset *data);
struct strings list_differences(const struct dataset *base, const struct dataset *other);

/* causes.c: lines such as "function-call IPIs per child: 2 -> 91" */
struct causes {
	struct strings counters, times, locks, functions, latency, missing;
};

struct causes find_causes(const struct cell *cell);
bool counter_leapt(const struct cell *cell, int side);
bool has_evidence(const struct cell *cell); /* its causes are worth showing */
const char *operation_name(const struct cell *cell);

/* words.c */
const char *figure(double value); /* three digits: 0.46, 1.23M */
const char *quantity(double value, const char *unit);
const char *plural(size_t count, const char *noun);	/* "1 boot", "2 boots" */
const char *boots_measured(const struct dataset *data); /* "3 boots", "2 to 4 boots" */
const char *workload_name(const struct point_key *key);
const char *point_name(const struct dataset *data, const struct point_key *key, const char *except);
const char *name_with_tasks(const struct dataset *data, const struct point_key *key);
const char *cell_name(const struct cell *cell);
const char *change_in_words(const struct cell *cell);		     /* "56% slower" */
const char *change_as_predicate(const struct cell *cell, bool sure); /* "is 56% slower" */
const char *change_as_percent(double log_ratio, bool exact);
const char *interval_text(const struct cell *cell);
const char *tally_text(const struct comparison *comparison, const struct pair *pair);
const char *method_text(const struct comparison *comparison, const struct pair *pair);
const char *incident_text(const struct dataset *data, const struct incident *incident);
void add_wrapped(struct buf *out, const char *first_prefix, const char *text); /* to MAIL_WIDTH */
#define MAIL_WIDTH 78

/* print.c, rows.c and formats.c */
struct cells {
	const struct cell **at;
	size_t n;
};

struct cells ranked_cells(const struct comparison *comparison, const struct pair *pair,
			  bool (*wanted)(const struct cell *));
const char *value_text(const struct cell *cell, int side);
void add_values(struct buf *out, const struct dataset *data);
void add_causes(struct buf *out, const struct cell *cell, bool in_full);
void add_caveats(struct buf *out, const struct pair *pair);
void add_suspects(struct buf *out, const struct comparison *comparison, const struct pair *pair);
void add_table(struct buf *out, const struct comparison *comparison, const struct pair *pair);
const char *comparison_as_text(const struct comparison *comparison);
const char *comparison_as_csv(const struct comparison *comparison);
const char *comparison_as_json(const struct comparison *comparison);

/* bisect.c: the sides are good, bad and the kernel to judge */
enum bisect_status { BISECT_GOOD = 0, BISECT_BAD = 1, BISECT_SKIP = 125 };

enum bisect_status bisect_verdict(const struct datasets *sides,
				  const struct compare_options *options, const char **why);

#endif
