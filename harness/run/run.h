/* SPDX-License-Identifier: GPL-2.0-only */
/* Running things: a trial's supervisor, a plan's runner, a boot, and a campaign of boots. */
#ifndef FAULTLINE_RUN_H
#define FAULTLINE_RUN_H

#include <stdatomic.h>

#include "harness/probe/probe.h"
#include "harness/stats/stats.h"
#include "harness/store/store.h"
#include "setup/testbed/testbed.h"

/* supervisor.c and trial_metrics.c */
struct shm;

struct supervision {
	const struct topology *topology;
	const char *folder, *cgroup; /* for its files; to run in, if not NULL */
	struct active_probes probes;
	const struct output *output; /* is told when a slow trial gets more time */
};

void run_trial(struct trial *trial, const struct supervision *with);
void summarize_trial(struct trial *trial, struct shm *shm);
void check_writeback(struct trial *trial); /* once the probes have added their counters */

/* program_output.c.  -1 is no file. */
void trim_output(int fd);
const char *close_output(int fd);

/* suspension.c */
struct pause_watch {
	pid_t leader;
	bool times_sleeps, looks_at_processes;
	double began, waited, paused, next_look; /* seconds */
	struct pids older;			 /* than the trial, and so not looked at */
	char stopped[32];			 /* the name of a process that was */
};

struct pause_watch watch_for_suspension(const struct trial *trial, pid_t leader);
void sleep_and_watch(struct pause_watch *watch, atomic_uint *word, unsigned int seen, uint64_t ns);
bool was_suspended(const struct pause_watch *watch);
const char *end_suspension_watch(const struct pause_watch *watch); /* what was seen; or NULL */

/* schedule.c: a plan's trials in their order */
struct step {
	const struct entry *entry;
	unsigned int rep;
	enum pass pass;
	const struct probe *probe; /* whose own pass it is; or NULL */
};

DEFINE_LIST(steps, struct step);

struct steps plan_steps(const struct plan *plan);
const char *pass_name(const struct step *step);
enum latency step_latency(const struct plan *plan, const struct step *step);
unsigned int min_cycles(const struct plan *plan, const struct entry *entry); /* in a window */
double step_window(const struct plan *plan, const struct step *step);
double step_timeout(const struct plan *plan, const struct step *step); /* of each stage */
const char *plan_folder(const struct plan *plan);
struct venue plan_venue(const struct plan *plan, const struct topology *topology);

/* estimate.c.  With a topology, what that machine would skip takes no time. */
struct estimate {
	struct entry_estimate {
		double seconds;
		size_t trials;
		const char *skip;
	} * of; /* each of the plan's entries */
	double seconds;
	size_t points, trials;
};

struct machine_speed measure_speed(void);
struct machine_speed emulated_speed(const struct measure *measure, double slowness);
double usual_work_seconds(const struct plan *plan, const struct step *step); /* on any machine */
double step_seconds(const struct plan *plan, const struct step *step);
double seconds_from(const struct plan *plan, size_t step);
struct estimate estimate_plan(const struct plan *plan, const struct topology *topology);

/* budget.c */
void fit_to_budget(struct plan *plan, const struct request *request,
		   const struct topology *topology);

/* deadline.c */
#define PLANNED_SHARE 0.9 /* of a budget; the rest is for an estimate that is too low */

void set_deadline(double seconds); /* from now, after catch_interrupts(); 0 is none */
bool is_past_deadline(void);
bool end_deadline(void); /* returns whether it was reached, and then clears `interrupted` */
bool name_unmeasured(const struct plan *plan, struct strings boot_folders,
		     const char *prefix); /* false if there is none */

/* controls.c */
double control_seconds(const struct plan *plan, const struct step *step); /* 0 if it has none */
void time_controls(struct trial *trial, const struct step *step, const struct topology *topology);

/* runner.c: on the machine under test.  All that it learns goes to the output. */
struct position {
	const char *boot;
	size_t step;
	unsigned int reps_before;
};

struct trial trial_on(const struct topology *topology, const struct plan *plan);
struct stored_trial as_stored(const struct trial *trial, const struct step *step,
			      const struct position *from);
void run_plan(const struct plan *plan, const struct position *from, const struct topology *topology,
	      const struct output *output);

/* agent.c: the runner, in a guest or on a host */
int agent_main(const char *folder);
_Noreturn void guest_main(void);

/* progress.c */
struct progress {
	const struct steps *steps;
	const char *prefix;
	double *remaining; /* estimated seconds, from each step on */
	double started, remaining_at_start;
	size_t next_logged;
};

struct progress start_progress(const struct plan *plan, const struct steps *steps,
			       const char *prefix);
void show_progress(struct progress *progress, size_t step);
void end_progress(void);

/* boot.c: one plan under one boot of one kernel */
struct boot_run {
	struct testbed *bed;
	const struct kernel *kernel; /* NULL for the running one */
	const struct plan *plan;
	const char *folder, *prefix; /* of messages; without a folder nothing is stored */
	struct facts facts;
	struct position from;
	struct told *told; /* what other boots have said; or NULL */
	int turn;	   /* a socket, or 0: shut down once booted; its EOF starts the timing */
	bool stores_code;  /* which instructions each trial executed */
	double budget; /* seconds from its first trial on, after the wait for an idle machine; or 0
			*/
	atomic_size_t *next_step; /* that none of this boot's guests has taken; or NULL */
	int helper_console; /* set for each but the first of those, which describes the boot */
};

enum boot_end { BOOT_FINISHED, BOOT_CRASHED, BOOT_NOT_STARTED, BOOT_LOST, BOOT_MISUSED };

struct boot_result {
	enum boot_end end;
	unsigned int ok, skipped, failed, misbehaved, affected, undecided; /* trials */
	bool new_fault; /* the kernel misbehaved in a way that is not a known problem */
	struct checks checks;
};

void fit_testbed(struct testbed *bed, struct plan *plan);
struct facts run_facts(const struct plan *plan, const char *label, const char *command_line);
struct boot_result run_boot(const struct boot_run *run);
enum exit_status boot_status(const struct boot_result *result);

/* source_lines.c */
bool name_source_lines(const struct kernel *kernel, const char *label_folder); /* false if none */

/* recorder.c: stores what a runner reports, and tells the user what matters */
struct recorder {
	struct pool *pool; /* owns all below: a runner clears its own after each trial */
	const struct boot_run *run;
	struct steps steps;
	struct progress progress;
	const struct step *step, *last_begun; /* step is NULL between trials */
	const char *console_log;
	struct facts facts; /* of the testbed, and those that the machine has sent */
	struct buf samples, paths, addresses, code;
	const char *hard_error; /* the running trial's first that is no stall; or NULL */
	const char *no_overlap; /* why its CPUs seldom ran at once; or NULL */
	struct metrics watched; /* by the plugin, in the running trial */
	struct told *told;
	bool diagnosed;
	struct boot_result result;
};

struct told *new_told(void); /* shared with later children */
struct recorder *start_recorder(const struct boot_run *run);
void record_output(void *recorder, enum channel channel, const char *text);

/* local.c: `faultline run` */
struct boot_result run_here(struct testbed *bed, const struct plan *plan, const char *results,
			    const char *label, const char *command_line, double budget);

/* campaign.c: rounds of boots, each kernel once a round */

struct campaign {
	struct testbed bed; /* with the kernels */
	struct plan plan;
	const char *out, *command_line;
	long boots;    /* 0: until stopping.c says */
	double budget; /* 0: the default */
	struct compare_options compare;
	importer *import;
	/* If set, it says after each round whether the question is answered, and may cut `passes`.
	 */
	bool (*decided)(struct campaign *campaign, unsigned int rounds);
	const void *question; /* for that */
	bool is_series;	      /* the kernels are a base and its patches */
	bool skips_source_lines;
	bool reuses_trials; /* through the cache */
	const struct kernel
		*unvetted; /* if an option does not fit it, that is not the user's mistake */

	struct datasets results; /* of the kernels that have any */
	unsigned int *passes;	 /* of each of the plan's entries in the next round; 0: left out */
	bool more_time;		 /* the default budget is doubled */
	bool gathers_evidence;	 /* for what it finds */
	double boots_made;	 /* a boot that left out entries counts as a fraction */
	bool incomplete;	 /* a kernel did not boot, a trial failed, or we were interrupted */
	struct strings mishaps;	 /* of whole boots, in words such as "good did not boot" */
	bool machine_failed;	 /* our own process for a boot gave up, as on a full disk */
};

const char *label_folder(const struct campaign *campaign, const struct kernel *kernel);
const char *setup_id(const struct campaign *campaign, const struct kernel *kernel);
int lock_results(const char *folder); /* until that descriptor is closed */
void run_campaign(struct campaign *campaign);

/* campaign_time.c */
double campaign_seconds(const struct campaign *campaign); /* of the rounds that it always makes */
unsigned int planned_rounds(const struct campaign *campaign);
void fit_campaign_to_budget(struct campaign *campaign);

/* stopping.c */
#define MIN_BOOTS 2 /* of a point; with fewer its verdict is only provisional */

double boot_cost(const struct campaign *campaign); /* of the next, as a share of a whole one */
double rounds_left(const struct campaign *campaign, double spent_seconds);
bool should_stop(struct campaign *campaign, unsigned int rounds, double spent_seconds);

/* focus.c: which points later boots are spent on */
enum focus { FOCUS_NONE, FOCUS_FAR, FOCUS_NEAR, FOCUS_OPEN };

enum focus *onset_focus(const struct plan *plan, const struct comparison *comparison); /* by cell */
struct cells cells_of_entry(const struct comparison *comparison, const struct entry *entry);
bool ask_for_evidence(struct campaign *campaign, bool suspects_too); /* adds to the passes */

#endif
