/* SPDX-License-Identifier: GPL-2.0-only */
/* A trial's named values, and the table of their kinds.  docs/files.md lists the names. */
#ifndef FAULTLINE_METRIC_H
#define FAULTLINE_METRIC_H

#include "measure/measure.h"

#define VMSTAT_PREFIX "vmstat."
#define PROFILE_COUNT "profile"	    /* in a tree, and before a function: its share of the samples */
#define UNJUDGED_PREFIX "unjudged." /* then "NAME (UNIT)", as another tool printed them */
#define BINARY_BYTES "iB"      /* its unit if it was in KiB, MiB and so on; that of kB is "B" */
#define SLAB_PART "slab."      /* a part of memory; the cache's name follows */
#define SLAB_BY_PAGE "by page" /* the fact "slab_counting", if no cache is listed */
#define HELD_OPERATIONS "held_operations" /* those whose memory a footprint has */
#define FIXED_DURATION "fixed_duration"	  /* the seconds that a pasted command set for itself */

struct metric {
	const char *name, *unit;
	double value;
	double step; /* that it was rounded to; 0 if it is exact */
};

DEFINE_LIST(metrics, struct metric);

enum metric_kind {
	METRIC_OTHER, /* a name that we do not know */
	METRIC_HEADLINE,
	METRIC_PERCENTILE,
	METRIC_FIGURE,	 /* of --figure */
	METRIC_UNJUDGED, /* another tool printed it beside its result */
	METRIC_DETAIL,	 /* of how a trial went */

	/* Evidence, in the order that `explain` shows it. */
	METRIC_LINE,	 /* a cache line's part of a count */
	METRIC_FUNCTION, /* a function's part of it */
	METRIC_MEMORY,	 /* a kind of memory's part of it, or a slab cache's */
	METRIC_PROFILE,	 /* a function's share of the samples */
	METRIC_STRING,	 /* a function's string instructions */
	METRIC_PAIR,	 /* the two ends of a line */
	METRIC_CALLS,	 /* of one function by another; only results without call paths have them */
	METRIC_EVENTS,
	METRIC_LOCK_TIME,
	METRIC_LOCK_WAITS,
	METRIC_LOCK_LONGEST,
	METRIC_LOCK_SLEEPS,
	METRIC_TIME,
	METRIC_PATH, /* these two are kept as trees, and not as metrics */
	METRIC_SOURCE_LINE,

	/* States, which are shown only as causes. */
	METRIC_PAGE_SIZE, /* that the kernel chose; it is in trials.csv */
	METRIC_TABLES_SHARED,
	METRIC_PLACEMENT,
	METRIC_IDLE,
	METRIC_PAGE_TABLES,
	METRIC_FAIRNESS,
	NR_METRIC_KINDS
};

enum metric_flag {
	EXPLAINS = 1 << 0,	  /* faultline measures it beside a headline, to explain that */
	PART_OF_COUNT = 1 << 1,	  /* those of one kind add up to the headline */
	COST = 1 << 2,		  /* it is in the headline's terms, and is ranked by its share */
	RANKED_BY_RATIO = 1 << 3, /* and not by its difference */
	NOT_PER_OPERATION = 1 << 4,
};

/* Causes are ranked within a group, and the groups take turns in a short text. */
enum cause_group { NO_CAUSE, PAGES, PARTS, COUNTERS, FUNCTIONS, LOCKS, TIMES, NR_CAUSE_GROUPS };

struct metric_type {
	const char *prefix; /* of all its names; or NULL */
	const char *names;  /* without one: each has a space before it and after it */
	/* A missing row means 0 in the trials that have this metric, and is unknown in others. */
	const char *zero_if;
	const char *column;	   /* its `kind` in explain's CSV; NULL if explain leaves it out */
	const char *heading;	   /* in explain's text; for a state, its name in a cause */
	double single_trial_ratio; /* it shows no spread, so it must differ by this much */
	unsigned int flags;

	/* As a cause, it must have moved, and by more than these. */
	enum cause_group group;
	double min_ratio, min_difference;
	double weight; /* of its ratio's logarithm, or of its difference, in the ranking */
	unsigned int max_causes; /* in its group; 0 for a state, which is always named */
};

/* metric_types.c */
extern const struct metric_type metric_types[NR_METRIC_KINDS];

/* metric.c */
enum control { CONTROL_ARITHMETIC, CONTROL_MEMORY, NR_CONTROLS };
extern const char *const control_metrics[NR_CONTROLS];

void add_metric(struct metrics *metrics, const char *name, double value, const char *unit);
double find_metric(const struct metrics *metrics, const char *name); /* or NAN */
double take_metric(struct metrics *metrics, const char *name);	     /* the same, and removes it */
enum metric_kind kind_of_metric(const char *name, const char *unit); /* a series has it already */
bool is_part_of_count(enum metric_kind kind);
bool is_our_counter(const char *metric);    /* by its name alone, as in a user's table */
bool names_memory_in_use(const char *name); /* "max RSS", but not "MemFree" or "written" */
bool must_be_positive(const char *metric);
bool is_named_line(enum metric_kind kind, const char *metric); /* not only by its writer */
const char *figure_name(const char *metric);		       /* in words */

#endif
