/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Where a plan runs: here, in QEMU, or on a host over ssh.  Each is one file with
 * a struct testbed_ops.  Away from here, a copy of faultline (the agent) runs the
 * plan, and sends what it learns back in frames.
 */
#ifndef FAULTLINE_TESTBED_H
#define FAULTLINE_TESTBED_H

#include "measure/measure.h"
#include "setup/kernel/kernel.h"
#include "setup/machine/machine.h"
#include "setup/plugin/watcher.h"

#define GUEST_FOLDER "/faultline"
#define GUEST_WATCHED GUEST_FOLDER "/watched" /* exists if QEMU has the plugin */
#define APPEND_FILE "append"		      /* beside the agent's plan: the words of --append */
#define SETTINGS_FILE "settings"	      /* the same: those of --setting, one a line */
/* QEMU may have only 2 GiB of low memory for the kernel and its initramfs. */
#define MAX_CARRIED_BYTES (1792 * MIB)
#define NO_KALLSYMS "the kernel lists none in /proc/kallsyms; build it with CONFIG_KALLSYMS"
#define TRIAL_MARK "--- trial " /* printed on a guest's console before each trial */

enum channel {
	CHANNEL_FACTS = 'F', /* rows of boot.csv */
	CHANNEL_CONFIG = 'C',
	CHANNEL_BEGIN = 'B',	 /* a step's number */
	CHANNEL_SAMPLES = 'S',	 /* rows of samples.csv, kept with the trial that follows */
	CHANNEL_METRICS = 'M',	 /* the same from the plugin, as watcher.h describes them */
	CHANNEL_FUNCTIONS = 'U', /* that the plugin has seen run for the first time, one a line */
	CHANNEL_PATHS = 'Q',	 /* the trial's counts by call path, from tree_text() */
	CHANNEL_ADDRESSES = 'J', /* the same by offset from _stext */
	CHANNEL_CODE = 'c',	 /* the instructions that it executed, from offsets_text() */
	CHANNEL_LOG = 'L',
	CHANNEL_OUTPUT = 'G',	  /* of a user's program */
	CHANNEL_TRIAL = 'T',	  /* a row of trials.csv */
	CHANNEL_DIAGNOSIS = 'D',  /* enum diagnosis as a digit, and why */
	CHANNEL_OVERDUE = 'O',	  /* a trial is slow, but at work */
	CHANNEL_STUCK = 'H',	  /* a trial's first kernel error is a hang; sent before its row */
	CHANNEL_REFUSAL = 'A',	  /* why a word of --append is a mistake; nothing follows */
	CHANNEL_NO_OVERLAP = 'V', /* from the testbed: why a trial's CPUs seldom ran at once */
	CHANNEL_END = 'E',
	/* A guest's requests, each answered with a number. */
	CHANNEL_READY = 'W',	/* answered when no other guest is being timed */
	CHANNEL_COUNT = 'N',	/* the instructions executed so far */
	CHANNEL_STEP = 'a',	/* the step to run, in place of this one */
	CHANNEL_REWIND = 'R',	/* saves a snapshot, or restores it; answered with its own text */
	CHANNEL_DISK = 'I',	/* plugs in this enum disk, until the next rewind */
	CHANNEL_SYMBOLS = 'X',	/* where the kernel's text starts */
	CHANNEL_KALLSYMS = 'K', /* where a copy of /proc/kallsyms is, its length and its hash */
	CHANNEL_WATCH = 'P',	/* a trial begins, with these places to stall at */
	CHANNEL_BLOCKS = 'Z',	/* that have been executed in its window */
	CHANNEL_TALLY = 'Y',	/* it has ended, with these operations and a count for each */
};

struct output {
	void (*put)(void *context, enum channel channel, const char *text);
	void *context;
};

/* 0 or NULL is the default, which each testbed chooses. */
struct testbed_options {
	struct strings given; /* the names of all options on the command line */
	struct kernels kernels;
	const char *host, *ssh, *boot_command, *accel;
	long cpus, nodes, max_tasks, jobs;
	size_t memory;
	double boot_timeout;
	const struct measure *measure;
	struct strings stalls;
};

enum disk { DISK_EXT4, DISK_XFS, DISK_SWAP, NR_DISKS };

/* The maximum over a plan's points. */
struct requirements {
	size_t node_bytes, spread_bytes; /* on one node; over all of them */
	size_t disk_bytes[NR_DISKS];
	unsigned int nodes;
	bool memory_block;
	struct strings commands; /* the user's */
	struct strings named;	 /* parameters of workloads that may name files */
	struct strings stalls;	 /* the places that its workloads declare */
};

struct testbed {
	const struct testbed_ops *ops;
	struct testbed_options options;
	struct topology topology; /* of this machine */
	void *state;
	/* Set by open(). */
	struct cpu_counts counts;
	const char *memory_block; /* that points may take offline */
	const char *reboots_with; /* for the user's consent; NULL unless reboot() is to be called */
	/* Set by then, or by fit(). */
	const char *description, *id; /* results with different ids are not pooled */
	const char *instrument;	  /* a hash of all that a count depends on, but for the kernel */
	struct facts facts;	  /* for boot.csv */
	size_t jobs;		  /* guests at once */
	double boot_seconds;	  /* roughly */
	double emulator_slowness; /* against the usual one; 0 if nothing is emulated */
	bool counts_functions;	  /* so a profile would add nothing */
};

/* One plan for one boot.  A context is the output's. */
struct job {
	const char *name, *plan_text, *console_log;
	struct strings allowed, settings;
	struct output output;
	void (*execute)(void *context); /* runs the plan in this process */
	/* Seconds from now on, once the agent has started. */
	double (*silence_allowed)(void *context);
	void (*await_turn)(void *context); /* blocks while other guests are timed */
	size_t (*take_step)(void *context, size_t next_in_plan);
	bool (*only_hung)(const char *console); /* the running trial met no other error first */
};

struct job_result {
	bool started, ended;
	double silence;		    /* the seconds after which we gave up, or 0 */
	const char *errors;	    /* standard error of QEMU or ssh */
	const char *how_it_ended;   /* such as "was killed by signal 9 (Killed)" */
	const char *lost;	    /* why it did not end, if that is not the kernel's doing */
	bool paused;		    /* as by Ctrl-Z, so that its clock jumped */
	const char *emulator_fault; /* how the emulator crashed or hung the kernel, or NULL */
	const char *refusal;	    /* why this kernel cannot do what was asked, or NULL */
	enum exit_status refusal_status;
	struct strings unreached; /* places of --stall */
};

struct testbed_ops {
	const char *name; /* ends "--OPTION does not apply to" */
	/* Any of these options.  The lowest rank wins, and the last testbed needs none. */
	const char *selected_by;
	const char *options;			/* that it takes; any other testbed's are refused */
	bool has_our_programs, has_our_folders; /* so those that the user names can be checked */
	void (*open)(struct testbed *bed);	/* dies if it cannot be used */
	struct job_result (*run)(struct testbed *bed, const struct kernel *kernel,
				 const struct job *job);
	/* The rest are optional.  open_kernel() and reboot() return what is wrong, or NULL. */
	const char *(*open_kernel)(struct kernel *kernel);
	void (*fit)(struct testbed *bed, const struct requirements *requirements);
	/* Only for a real machine, before run().  The user is asked first. */
	const char *(*reboot)(struct testbed *bed, const struct kernel *kernel);
	const char *(*describe_support)(void); /* what this machine offers it, for `doctor` */
	double budget;			       /* `ab`'s default, in seconds */
};

extern DEFINE_LIST(testbeds, const struct testbed_ops *) testbeds;

/* testbed.c */
const struct testbed_ops *select_testbed(const struct testbed_options *options);
struct testbed open_testbed(const struct testbed_options *options);

/* payload.c */
struct archive pack_bundle(void); /* faultline, its loader and libraries */
struct archive pack_init(void);
struct archive with_job(const struct archive *files, const char *folder, const struct job *job);
void pack_command(struct archive *archive, const char *shell_command);

/* frames.c: the channels over a serial port or ssh */
const char *frame(enum channel channel, const char *text);
void take_frames(struct buf *pending, const char *bytes, size_t len, const struct output *output);

/* link.c: the process, QEMU or ssh, whose output carries the frames */
struct link {
	const struct job *job;
	struct job_result result;
	pid_t pid;
	int output, errors;
	bool pause_spoils;  /* stopping the process stops the machine, but not its clock */
	double min_silence; /* seconds that the process takes to notice a dead connection */
	/* Optional.  Sees each frame first, and returns true if the job is not to get it. */
	bool (*intercept)(struct link *link, enum channel channel, const char *text);
	/* Optional.  Also after an interruption.  The process has not been ended yet. */
	void (*on_silence)(struct link *link);
	void *state;
};

void open_link(struct link *link, struct strings argv, int input); /* which it closes */
struct job_result serve_link(struct link *link, double start_timeout, double exit_timeout);

/* uplink.c: the agent's end of it */
void uplink_open(int fd);
void uplink_put(void *unused, enum channel channel, const char *text);
uint64_t uplink_ask(enum channel channel, const char *text);

/* qemu_init.c: as a guest's init */
bool is_guest_init(void);
int prepare_guest(void); /* returns the port for results */
void stop_periodic_work(void);

/* qemu_mount.c: in a guest */
size_t disk_bytes(const struct demand *demand, enum disk disk); /* that it wants of that one */
/* Sets `path` to its folder, or for swap to its device.  Returns why it cannot, or NULL. */
const char *attach_disk(enum disk disk, bool plug_in, const char **path);

/* qemu_symbols.c: in a guest.  Returns false if the kernel has none. */
bool send_symbols(bool undo);

/* ssh_kexec.c: on the host */
int kexec_main(const char *image, const char *initrd, const char *cmdline);

#endif
