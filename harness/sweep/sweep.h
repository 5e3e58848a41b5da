/* SPDX-License-Identifier: GPL-2.0-only */
/* From what the user asked for to a plan, and from a plan to result files. */
#ifndef FAULTLINE_SWEEP_H
#define FAULTLINE_SWEEP_H

#include "harness/results/results.h"
#include "setup/setup.h"

#define MAX_TASKS 1000000
#define MAX_POINTS 100000
#define USUAL_SECONDS 0.25 /* of a window */
#define PLAIN_SWEEP "mode=process size=0 numa=local pin=cores pages=default tasks=auto"

/* axes.c */
enum axis { AXIS_MODE, AXIS_SIZE, AXIS_NUMA, AXIS_PIN, AXIS_PAGES, AXIS_TASKS, NR_AXES };

extern const char *const axis_names[NR_AXES];

/* What task counts follow. */
struct shape {
	unsigned int cpus, cores, node_cores;
};

struct entry {
	const struct workload *workload;
	struct point point;
	const char *params;
	bool explain;	  /* also run the passes that look for causes */
	const char *skip; /* why it is not run anywhere; or NULL */
	bool settled;	  /* further boots leave it out */
};

struct shape shape_of(const struct topology *topology);
struct strings expand_tasks(const struct strings *values, const struct shape *shape);
void check_axis(enum axis axis, const struct strings *values);
bool set_axis(struct point *at, enum axis axis, const char *value);
const char *axis_value(const struct point *at, enum axis axis);
const char *describe_entry(const struct entry *entry);
void csv_entry(struct buf *row, const struct entry *entry); /* POINT_COLUMNS */
bool entry_has_key(const struct entry *entry, const struct point_key *key);

/* plan.c */
enum suite { SUITE_NONE, SUITE_STRESS, SUITE_FULL, SUITE_CHECK };
enum explain { EXPLAIN_SUITE, EXPLAIN_ALL, EXPLAIN_NONE };

struct dimension {
	const char *name;
	struct strings values;
};

struct dimensions {
	struct dimension *at;
	size_t n;
};

struct request {
	struct workloads workloads;
	enum suite suite;
	struct dimensions sweep; /* axes and parameters */
	double seconds, timeout; /* 0: the default */
	unsigned int repeat;
	enum explain explain;
	bool exact, many_boots;
	const char *folder;
};

struct plan {
	LIST(struct entry) entries;
	double seconds, timeout;
	unsigned int repeat;
	bool exact, check;
	bool unsampled;	    /* earlier boots have taken the profiles and lock waits */
	const char *folder; /* for workloads' files; "" is $TMPDIR where it runs */
};

void set_dimension(struct dimensions *sweep, const char *name, struct strings values);
void extend_dimension(struct dimensions *sweep, const char *name, struct strings values);
void check_request(struct request *request); /* and fill in the suite's workloads */
struct plan make_plan(const struct request *request, const struct shape *shape);
struct needs bind_entry(const struct entry *entry);
const char *command_of(const struct entry *entry); /* that it runs; or NULL */

/* schedule.c */
enum pass { PASS_TIME, PASS_LATENCY, PASS_PROFILE, PASS_LOCKS };

struct step {
	const struct entry *entry;
	unsigned int rep;
	enum pass pass;
};

struct steps {
	struct step *at;
	size_t n;
};

extern const char *const pass_names[];
struct steps plan_steps(const struct plan *plan);
enum latency step_latency(const struct plan *plan, const struct step *step);
double step_window(const struct plan *plan, const struct step *step);
double step_seconds(const struct plan *plan, const struct step *step); /* an estimate */
double step_timeout(const struct plan *plan, const struct step *step); /* of each stage */
const char *plan_folder(const struct plan *plan);
void print_plan(const struct plan *plan,
		const struct topology *topology); /* topology may be NULL */

/* plan_file.c */
const char *plan_rows(const struct plan *plan);
const char *plan_text(const struct plan *plan);
struct plan parse_plan(const char *path, const char *text);
struct plan replay_or_make_plan(const struct request *request, const struct shape *shape,
				const char *results, bool fresh, bool save);

/* runner.c: on the machine under test.  All that it learns goes to `output`. */
enum channel {
	CHANNEL_FACTS = 'F', /* rows of boot.csv */
	CHANNEL_CONFIG = 'C',
	CHANNEL_BEGIN = 'B',   /* a step's number */
	CHANNEL_SAMPLES = 'S', /* rows of samples.csv, kept with the trial that follows */
	CHANNEL_LOG = 'L',
	CHANNEL_TRIAL = 'T',	 /* a row of trials.csv */
	CHANNEL_DIAGNOSIS = 'D', /* enum diagnosis as a digit, and why */
	CHANNEL_OVERDUE = 'O',	 /* a trial is slow, but at work */
	CHANNEL_END = 'E',
	/* A guest's requests, each answered with a number. */
	CHANNEL_READY = 'W',  /* to have the machine to itself */
	CHANNEL_COUNT = 'N',  /* the instructions executed so far */
	CHANNEL_REWIND = 'R', /* a step's number, for the guest as it was when it first asked */
};

struct position {
	const char *boot;
	size_t step;
	unsigned int reps_before;
};

const char *trial_row(const struct step *step, const struct position *from,
		      const struct trial_result *result, const char *complaint);
void run_plan(const struct plan *plan, const struct position *from, const struct topology *topology,
	      void (*output)(enum channel channel, const char *text));

/* recorder.c: where the results are kept */
struct tally {
	unsigned int ok, skipped, failed, misbehaved, affected, undecided;
};

void recorder_start(const struct plan *plan, const char *folder, const struct facts *facts,
		    const char *prefix);
void recorder_put(enum channel channel, const char *text);
const struct step *recorder_step(void); /* the one begun and not finished, or NULL */
void recorder_reopen_step(void);
struct tally recorder_finish(void);
enum exit_status tally_status(const struct tally *tally);
struct facts run_facts(const struct plan *plan, const char *label, const char *command_line);

/* checklist.c: the later an outcome is here, the more it matters */
enum check_outcome {
	CHECK_NOT_RUN,
	CHECK_PASS,
	CHECK_NOT_AFFECTED,
	CHECK_CANNOT_TELL,
	CHECK_KNOWN_FAULT,
	CHECK_AFFECTED,
	CHECK_NEW_FAULT,
};

void checklist_start(const struct plan *plan);
void checklist_note(const struct entry *entry, enum check_outcome outcome, const char *why);
void checklist_print(void);

/* progress.c */
void progress_start(const struct plan *plan, const struct steps *steps, const char *prefix);
void progress_show(size_t step);
void progress_end(void);

/* local.c */
struct tally run_here(const struct plan *plan, const struct topology *topology, const char *results,
		      const char *label, const char *command_line);
struct tally check_here(const struct plan *plan, const struct topology *topology);

/* stream.c: the channels over a serial port or ssh */
struct frames {
	struct buf pending;
};

const char *frame(enum channel channel, const char *text);
void take_frames(struct frames *frames, const char *bytes, size_t len,
		 void (*put)(enum channel channel, const char *text));

/* uplink.c */
void uplink_open(int fd);
void uplink_put(enum channel channel, const char *text);
uint64_t uplink_ask(enum channel channel, const char *text);

/* counting.c */
const char *settle_guest(struct facts *facts); /* why nothing can be counted, or NULL */
void start_counting(void);
double stop_counting(bool with_deferred); /* NAN if the guest stays busy */

/* agent.c: faultline at the far end */
int agent_main(const char *folder);
_Noreturn void guest_main(void);

#endif
