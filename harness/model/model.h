/* SPDX-License-Identifier: GPL-2.0-only */
/* Points, plans, trials and their values: the types and their rules.  Nothing here uses files. */
#ifndef FAULTLINE_MODEL_H
#define FAULTLINE_MODEL_H

#include "harness/model/metric.h"

#define FORMAT_VERSION 1 /* of the files in docs/files.md */
#define FORMAT_COLUMN "faultline_format"
#define NEWER_FORMAT "format version '%s', but this faultline reads version %d; use a newer one"
#define OTHER_UNIT "unit '%s' differs from that of the earlier rows of this point"
#define POINT_COLUMNS "workload,mode,tasks,size,numa,pin,pages,params"
#define HANG "hang" /* starts the kernel error of a trial that hung */
#define DELETED_FROM_PLAN "it was deleted from the saved plan; --new-plan brings it back"
#define CRASHED_EARLIER "it crashed or hung this kernel in an earlier boot"
#define OVER_BUDGET "it does not fit in --budget"
#define MAX_TASKS 1000000
#define DEFAULT_SWEEP "mode=process size=0 numa=local pin=cores pages=default tasks=auto"

/* axes.c */
enum axis { AXIS_MODE, AXIS_SIZE, AXIS_NUMA, AXIS_PIN, AXIS_PAGES, AXIS_TASKS, NR_AXES };

extern const char *const axis_names[NR_AXES];
enum axis axis_named(const char *name); /* or NR_AXES */
bool is_range(const char *value);	/* "4K..32M" */
struct strings expand_axis(enum axis axis, const struct strings *values,
			   const struct cpu_counts *counts);
void check_axis(enum axis axis, const struct strings *values);
bool set_axis(struct point *at, enum axis axis, const char *value);
const char *axis_value(const struct point *at, enum axis axis);

/* params.c */
struct params params_from(const char *source);
const struct param *find_param(const struct workload *workload, const char *name);
const char *param_valid_values(const struct param *param);
const char *unknown_setting(const struct workload *workload, const char *settings); /* or NULL */
const char *stored_settings(const struct workload *workload, const char *settings);
struct strings changed_settings(const char *workload, const char *settings);

/* key.c: a point as files name it, which may be of a workload that we do not have */
struct point_key {
	const char *workload, *mode, *numa, *pin, *pages, *params;
	unsigned int tasks; /* 0: not given */
	size_t size;
};

const char *key_field(const struct point_key *key, const char *axis);
const char *point_id(const struct point_key *key);		     /* equal for the same work */
const char *line_key(const struct point_key *key, const char *axis); /* all but that axis */
struct strings settings_of(const struct point_key *key); /* "thread", "size=4K"; not its tasks */
const char *option_of(const struct point_key *key, enum param_option option); /* or NULL */
bool is_said_by_name(const struct point_key *key, const char *setting);
const char *filled_in(const struct point_key *key, const char *command); /* its {tasks} and so on */
const char *command_of(const struct point_key *key); /* as given with --exec; or NULL */

/* entry.c: a point of a plan */
enum pass { PASS_TIME, PASS_LATENCY, PASS_PROBE };

enum passes {
	TIMED = 1 << PASS_TIME,
	LATENCIES = 1 << PASS_LATENCY,
	PROBED = 1 << PASS_PROBE, /* the profile and lock waits */
};

struct entry {
	const struct workload *workload;
	struct point point;
	const char *params;
	unsigned int workers;
	struct demand demand;
	unsigned int passes;
	bool extra;	  /* only for a budget with time to spare */
	const char *skip; /* why it is not run anywhere; or NULL */
};

/* Both return what is wrong, or NULL. */
const char *init_entry(struct entry *entry, const struct workload *workload, const struct point *at,
		       const char *settings);
const char *entry_from_key(struct entry *entry, const struct point_key *key);
struct point_key entry_key(const struct entry *entry);
const char *entry_id(const struct entry *entry); /* its point_id() */
const char *describe_entry(const struct entry *entry);
struct strings entry_commands(const struct entry *entry);

/* plan.c */
enum suite { SUITE_NONE, SUITE_STRESS, SUITE_FULL, SUITE_CHECK, SUITE_OF_MEASURE };
enum explain { EXPLAIN_SUITE, EXPLAIN_ALL, EXPLAIN_NONE };

struct dimension {
	const char *name;
	struct strings values;
};

DEFINE_LIST(dimensions, struct dimension);

struct request {
	const struct measure *measure;
	struct workloads workloads;
	enum suite suite;
	struct dimensions sweep;	 /* axes and parameters */
	double seconds, timeout, budget; /* 0: the default */
	unsigned int repeat;
	enum explain explain;
	bool many_boots;
	const char *folder;
	struct strings allowed;			/* by --allow */
	const char *user_block, *testbed_block; /* memory blocks that may be taken offline */
};

/* What estimates are scaled by. */
struct machine_speed {
	double base, chosen, thp;   /* bytes that one task faults in a second, by the pages' kind */
	double forks;		    /* a second: a hypervisor or an emulator slows these far more */
	double instrument_slowness; /* scales a measure's trial_seconds and clock_seconds */
};

/* What a guest can ask of the QEMU that it runs in.  All but the first need the plugin. */
struct emulator {
	uint64_t (*instructions)(void); /* so far; only on the instruction clock */
	void (*begin_watch)(const char *stalls);
	void (*end_watch)(double operations, double count_each);
	uint64_t (*blocks)(void); /* in this window so far */
};

struct plan {
	const struct measure *measure;
	LIST(struct entry) entries;
	double seconds, timeout;
	unsigned int repeat;
	bool check;
	const struct emulator *emulator; /* NULL but in a guest */
	struct machine_speed speed;	 /* for estimates; 0 if the machine was not asked */
	bool ranged[NR_AXES];		 /* the user gave a range, to find where an effect begins */
	const char *folder;		 /* for workloads' files; "" is $TMPDIR where it runs */
	struct strings allowed;		 /* by --allow; a stored plan cannot grant it */
};

#define is_watched(plan) ((plan)->emulator && (plan)->emulator->begin_watch) /* by the plugin */
#define on_instruction_clock(plan) ((plan)->measure->flags & INSTRUCTION_CLOCK)

struct strings *dimension_values(struct dimensions *sweep, const char *name); /* added if new */
void add_dimension(struct dimensions *sweep, const char *name, struct strings values);
void check_request(struct request *request); /* and fill in the suite's workloads */
struct plan make_plan(const struct request *request, const struct cpu_counts *counts);

/* priority.c: in the order that a budget keeps them; without those that are skipped */
DEFINE_LIST(indices, size_t);
struct indices curves_by_priority(const struct plan *plan);
struct indices entries_by_priority(const struct plan *plan, bool extra); /* or the others */

/* unit.c */
double unit_scale(const char *from, const char *to); /* NAN if it cannot be converted */
int direction_of(const char *unit); /* +1: higher is better; -1: lower is; 0: neither */

/* One run of an entry, in a fresh process. */
enum latency { LATENCY_NONE, LATENCY_ONLY, LATENCY_TOO };

extern const char *const status_names[]; /* of enum trial_status, as stored */

struct trial {
	const struct plan *plan;
	const struct entry *entry;
	LIST(int) cpus; /* that it may use */
	double seconds, timeout;
	enum latency latency;
	unsigned int layout; /* of its idle mappings; 0: it has none */

	unsigned int round; /* a probe may have the trial run again, in a new process */
	bool again;
	const char *cgroup; /* that it runs in; or NULL */
	uint64_t poll_ns;   /* a probe may set the time between polls; 0 is the usual */

	/* Set at AT_FULLEST: the first worker's process, and the operations of all so far. */
	pid_t worker;
	double held_ops;

	/* Set when the window closes. */
	bool finished, counted;
	bool has_own_figure; /* a time or a rate, in place of ours */
	double window_ns,
		instructions; /* instructions: with deferred work; NAN if that never ended */

	enum trial_status status;
	const char *reason;
	struct metrics metrics;
	const char *paths, *addresses; /* of a profile, as trees; or NULL */
	double ops, warm_up_ops;
	const char *pages; /* as obtained; NULL if the workload has none to verify */
	bool pages_as_asked;
	bool paused;			       /* as by Ctrl-Z, so that it measured nothing */
	bool ran_out;			       /* of its memory cgroup, so that a task was killed */
	bool stuck;			       /* a task survived SIGKILL */
	const char *kernel_log, *kernel_error; /* NULL if there was none */
	const char *output;		       /* of a user's program; the same */
};

/* In rising order of severity. */
enum check_outcome {
	CHECK_NOT_RUN,
	CHECK_PASS,
	CHECK_NOT_AFFECTED,
	CHECK_CANNOT_TELL,
	CHECK_KNOWN_FAULT,
	CHECK_AFFECTED,
	CHECK_NEW_FAULT,
};

struct check {
	const struct entry *entry;
	enum check_outcome outcome;
	const char *why;
};

DEFINE_LIST(checks, struct check);

/* hangs.c */
bool is_hang(const char *error); /* a stall, a lockup or silence, with no other error logged */

/* identity.c */
const char *kernel_difference(const struct facts *a,
			      const struct facts *b); /* a fact's key, or NULL */
bool may_be_another_build(const struct facts *a, const struct facts *b);

/* conditions.c: what a run's values depend on, beside the kernel */
#define PROGRAM_FACT "program." /* and then the name of a named_file */

#define SLOW_DEBUG_OPTIONS \
	"KASAN KCSAN PROVE_LOCKING LOCK_STAT DEBUG_VM DEBUG_PAGEALLOC DEBUG_KMEMLEAK DEBUG_PREEMPT SLUB_DEBUG_ON"

enum condition_kind {
	MACHINE = 1 << 0,
	ENGINE = 1 << 1,
	METHOD = 1 << 2, /* in which one faultline differs from another */
	SETTING = 1 << 3,
	FOLDER = 1 << 4, /* of the workloads' files, which each run may choose */
	PROGRAM = 1 << 5,
	BUILD = 1 << 6,	 /* it moves a count of instructions a little, as faultline's size does */
	REMARK = 1 << 7, /* is only shown */
};

struct condition {
	const char *key, *name;
	enum condition_kind kind;
};

extern const struct condition conditions[];			   /* up to one without a key */
bool values_differ(const char *key, const char *a, const char *b); /* false if one is "" */
/* Such as "memory: 615 MiB and 8.4 GiB", of the first that differs among those kinds; or NULL. */
const char *other_condition(const struct facts *a, const struct facts *b, unsigned int kinds);
struct dataset;
void find_conditions(struct dataset *data); /* of each record, from its boots' facts */

/* repeats.c */
struct value {
	double value;
	unsigned int boot, rep; /* rep: 0 if it is not known */
};

DEFINE_LIST(values, struct value);

enum agreement { ALIKE, MOST_ALIKE, UNLIKE };

struct spread {
	struct value low, high;
	enum agreement agreement;
};

/* The numbers of tasks that a run's figures allow; 0 if they do not tell. */
struct task_bounds {
	double min, max;
};

int by_value(const void *a, const void *b);
bool ends_in_counter_word(const char *text, size_t len); /* "run", "boot-" */
struct spread spread_of(struct values values);		 /* sorts them; there is at least one */
bool tasks_differ(struct task_bounds a, struct task_bounds b);

/* dataset.c: all that one kernel measured */
struct series {
	const char *metric, *unit;
	enum metric_kind kind;
	const struct quantity *quantity;
	struct values values;
	double step; /* the finest of its values' */
};

enum tree_kind { BY_PATH, BY_LINE, NR_TREE_KINDS };

/* It is parsed only if its point has to be explained. */
struct trial_tree {
	const char *text;
	unsigned int boot, rep;
};

/* Of a frame in a tree by line. */
struct source {
	const char *file;
	const char *hash, *text; /* of the line; or "".  An anonymized report has only the hash. */
};

struct record {
	struct point_key key;
	const char *id;
	LIST(size_t) series;
	LIST(struct trial_tree) trees[NR_TREE_KINDS];
	struct strings versions, pages_obtained;
	const char *wrong_pages; /* what was asked for and not obtained */
	const char *note;	 /* on a trial that was ok */
	const char *failure;	 /* why a trial gave no value */
	enum trial_status failure_status;
	struct strings unexplained;		/* why a pass that looks for causes did not run */
	unsigned int passed, failed, timed_out; /* timed trials */
	bool has_parts;				/* its count is known by function */
	const char *tool;			/* whose pasted output it is; or NULL */
	struct task_bounds task_bounds;
	struct facts conditions; /* of the runs that measured it */
	const char *command;	 /* of the last of those runs; or NULL */
	const char *mixture;	 /* a condition in which those runs differ; or NULL */
};

struct boot {
	const char *name, *folder;
	struct facts facts;
};

struct incident {
	size_t record, boot;
	const char *what;
	bool ended_trial; /* unlike a warning */
	bool hang, known; /* known: no release has a fix */
};

struct dataset {
	const char *label, *path;
	const char *title; /* for readers to whom the label means nothing; set by a report */
	LIST(struct boot) boots;
	struct strings folders; /* of stored results; a boot may have several */
	LIST(struct record) records;
	LIST(struct series) series;
	LIST(struct incident) incidents; /* the kernel misbehaved */
	struct strings undone; /* the workload of each planned point that no run has finished */
	struct strings only_workloads; /* as keep_workloads() was asked; or none */
	struct map source_frames;
	LIST(struct source) sources; /* of each of those */
	struct map notes;
	struct map logins;			/* each "user@host" of a pasted file's prompts */
	const char *kernel;			/* as a table's kernel column names it; or NULL */
	LIST(struct dataset *) further_kernels; /* of that column */
	bool ours;				/* all its metrics are faultline's own */
	const struct measure *measure;
	bool emulated; /* and timed */
	bool virtual_machine;
	bool stalled_without_cpus;	      /* the host or the kernel may be to blame */
	bool sequential;		      /* the boots stopped when the verdicts were clear */
	LIST(struct strings) common_settings; /* of all the points of each workload */
	struct map boot_names, workload_names, record_ids, series_keys;
	struct map texts; /* that many records or series have */
	struct map raw_keys;
	LIST(size_t) raw_records; /* the record of each raw key */
	struct buf key;
	struct pool *scratch;
	struct pool *pool; /* owns all that load_dataset() read */
};

DEFINE_LIST(datasets, struct dataset *);

struct dataset *new_dataset(void);
size_t add_boot(struct dataset *data, const char *name);
size_t add_record(struct dataset *data, const struct point_key *key);
/* Returns false if the unit does not fit the earlier ones. */
bool add_value(struct dataset *data, size_t record, size_t boot, struct metric metric);
bool add_value_of_rep(struct dataset *data, size_t record, size_t boot, unsigned int rep,
		      struct metric metric);
void index_series_again(struct dataset *data); /* after their metrics were renamed */
void add_failure(struct record *record, enum trial_status status, const char *why);
#define add_note(data, ...) map_intern(&(data)->notes, printable(format(__VA_ARGS__)))
const struct record *matching_record(const struct dataset *data, const struct record *record);
const struct series *find_series(const struct dataset *data, const struct record *record,
				 const char *metric);
bool has_direction(const struct series *series);	     /* more is better, or less is */
bool has_values(const struct record *record);		     /* NULL has none */
bool has_name(const struct dataset *data, const char *name); /* of --name; NULL is none */
bool has_headline(const struct dataset *data, const struct record *record);
bool details_a_count(const struct dataset *data, const struct record *record,
		     const struct series *series);
struct strings common_settings(const struct dataset *data, const struct point_key *key);
const char *dataset_fact(const struct dataset *data, const char *key); /* of its first boot */
const char *cmdline_in_force(const struct dataset *data); /* without the words that were refused */
struct strings own_settings(const struct dataset *data,
			    const struct dataset *other); /* NAME=VALUE */
bool differ_in_settings(const struct datasets *sides);	  /* those of --setting */
const char *host_of(const struct dataset *data);
bool ran_together(const struct dataset *a,
		  const struct dataset *b); /* taking turns, under one `ab` */

/* subset.c */
bool is_of_workloads(const struct point_key *key, struct strings names);
void keep_workloads(struct dataset *data, struct strings names); /* without names, all stay */

#endif
