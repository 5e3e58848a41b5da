/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What is measured: time, instructions, shared writes or memory.  Each is one file in this folder.
 * Other code reads a row's words, numbers and flags, and never asks which row it has.
 */
#ifndef FAULTLINE_MEASURE_H
#define FAULTLINE_MEASURE_H

#include "lib/lib.h"
#include "plugin/mode.h"

#define DEFAULT_SECONDS 0.15 /* of a timed window */

/* Values of the fact "engine", in a guest whose measure has none of its own. */
#define ENGINE_KVM "QEMU with KVM"
#define ENGINE_EMULATION "QEMU emulation"

/* Values of the facts "strings" and "timer_tick", where instructions are counted without the
 * plugin. */
#define STRINGS_UNWEIGHED "by their iterations"
#define TICK_COUNTED "counted"
#define LAYOUTS_VARIED "varied" /* the fact "layouts"; lib/layout.h says why */

/* Each is a standard deviation, as a share of the value. */
struct noise {
	double one_task, many_tasks; /* between boots; assumed if a side has only one */
	double worst;		     /* an upper bound on that */
	double resolution;	     /* of the instrument itself */
	double builds;		     /* between two builds of faultline */
	double part;		     /* of one function or line, as a share of the whole */
};

/* What a value is an amount of.  Its unit tells, so values from other tools have one too. */
struct quantity {
	const char *metric; /* "instructions"; its parts are "instructions.FUNCTION" */
	const char *unit;   /* of a count; unless it is memory, it begins with the metric */
	bool is_count;	    /* it does not depend on how fast the machine is */
	bool is_extra;	    /* it is counted beside its measure's headline */
	bool is_memory;	    /* it is a count of bytes, which no path or profile explains */
	bool is_incidental; /* nobody asked for it, so it has a row only if it moved */
	double background;  /* in a trial, from its start and end and not from its operations */
	double worth;	    /* in units of that headline, roughly; it only orders the findings */
	double floor;	    /* a lower value is judged as this much; without one, 0 is refused */
	double smallest;    /* change of interest, as a share */
	double tolerated;   /* by `gate`, likewise: what a maintainer would not ask about */
	struct noise noise;

	const char *noun;	      /* "instructions"; NULL for a time or a rate */
	const char *worse, *better;   /* "more", "fewer" */
	const char *verb, *may;	      /* "takes", "may take" */
	const char *title;	      /* of a column of changes */
	const char *by_part;	      /* the heading of its parts */
	const char *longer, *shorter; /* what a function did, if each call costs more or less */
	int decimals;		      /* of a change under 10% */
	bool in_full;		      /* a value is shown with all its digits */
};

enum measure_flag {
	/* The guest has one CPU, and its clock advances a nanosecond for each instruction. */
	INSTRUCTION_CLOCK = 1 << 0,
	/* Each point starts from the same snapshot, so earlier points do not change its result. */
	FROM_SNAPSHOT = 1 << 1,
	/* Only the plugin can give the headline.  Without this flag it only adds detail. */
	NEEDS_PLUGIN = 1 << 2,
	/* The guest is slowed so much that its rates, latencies and profiles mean nothing. */
	SPOILS_TIMES = 1 << 3,
	/* The count depends on how the host runs the vCPUs, so it compares only on one host. */
	DEPENDS_ON_HOST = 1 << 4,
	/* Many locks belong to a node.  So nodes that only a point asks for get no CPUs. */
	CPUS_ON_ONE_NODE = 1 << 5,
	/* The plugin is told of the guest's IPIs, and makes a count of those that matter. */
	COUNTS_IPIS = 1 << 6,
	/* The host's load does not change the result, so guests need not take turns. */
	SIDE_BY_SIDE = 1 << 7,
	/* The guest's whole memory is read, and its caches are dropped for that. */
	READS_MEMORY = 1 << 8,
};

struct measure {
	const char *option;  /* that selects it, without "--"; NULL for the default */
	unsigned int number; /* in plan.csv */
	const char *engine;  /* in boot.csv; or NULL */
	const struct quantity *headline;
	unsigned int flags;
	enum watch_mode plugin;
	const char *clock_unit;	     /* what a nanosecond of the clock stands for */
	unsigned int profile_period; /* in that unit; a prime, so that no loop or tick keeps step */

	/* Defaults.  The "lone" ones are for a run with several boots, and for a check. */
	double seconds, lone_seconds; /* of a window */
	unsigned int repeat, lone_repeat;
	unsigned int min_cycles;     /* in a window */
	double warm_up;		     /* at most, as a share of the window */
	unsigned int cpus, max_cpus; /* of a guest; 0: as many as the plan needs */
	const char *cpu_rule;	     /* why other numbers are refused */

	/* The rest are optional. */
	const char *rule;     /* of counting, in boot.csv; reword it when the rule changes */
	const char *cmdline;  /* for the guest's kernel */
	double trial_seconds; /* that the instrument adds to each, roughly */
	double clock_seconds; /* that a second of its clock takes, roughly; 0 is 1 */
	double min_warm_up;   /* in seconds */
	uint64_t min_blocks;  /* that the plugin must have seen executed in a window */
	const char *(*suite)(const struct workload *workload); /* its own points; or NULL */
	const char *tasks; /* in place of the task counts that a workload has for other measures */
	const char *pages; /* in place of "default", for a workload that may get THP */
	/* Why that point cannot be measured; or NULL. */
	const char *(*refusal)(const struct workload *workload, const struct demand *demand);
	const char *caveat; /* what the values are, and what they do not show */
	const char *limit;  /* the latter alone, for a picture */
};

extern DEFINE_LIST(measures, const struct measure *) measures;
extern DEFINE_LIST(quantities, const struct quantity *) quantities;
extern const struct measure default_measure;
extern const struct quantity users_memory; /* any size that is none of our own metrics */

const struct measure *measure_with_option(const char *option); /* or NULL */
const struct measure *measure_with_number(size_t number);      /* or NULL */
const struct measure *measure_with_engine(const char *engine); /* or NULL */
const struct quantity *quantity_in(const char *unit);	       /* time, if no other fits */
const struct quantity *quantity_of(const char *metric, const char *unit);

#define is_under_floor(value, of) ((of)->floor && (value) < 1.0001 * (of)->floor)
#define is_leak(quantity) ((quantity)->is_memory && is_per_operation(quantity))
#define is_per_operation(quantity) ((quantity)->unit && ends_with((quantity)->unit, "/op"))

#endif
