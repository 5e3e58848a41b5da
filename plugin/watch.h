/* SPDX-License-Identifier: GPL-2.0-only */
/* The memory that the plugin shares with faultline, which uses it only while the guest waits. */
#ifndef FAULTLINE_WATCH_H
#define FAULTLINE_WATCH_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "plugin/mode.h"
#include "util/histogram.h"

/* QEMU reads a plugin's version before it passes any argument, so that comes in the environment. */
#define VERSION_VARIABLE "FAULTLINE_PLUGIN_VERSION"
#define NEWEST_PLUGIN_VERSION 7

#define KERNEL_HALF (1ULL << 63)
#define LINE_BYTES 64
#define TEXT_BITS 27 /* of an offset in the kernel's code; modules lie beyond that */
#define FUNCTION_BITS 19
#define MAX_FUNCTIONS (1 << FUNCTION_BITS)
#define MAX_TRANSFERS (1 << 16)
#define MAX_TALLIES (1 << 20)
#define MAX_STALLS 256

enum role {
	ROLE_PLAIN,
	ROLE_LOCK,	   /* its accesses are put down to its caller */
	ROLE_HOUSEKEEPING, /* it and all that it calls are left out */
	ROLE_INTERRUPT,	   /* its callees count as users of a line, but not as writers */
};

/* What a function is to the counting of instructions. */
enum counting_role {
	COUNTS_FOR_ITSELF,
	COUNTS_FOR_CALLER, /* a thunk, which stands for one return or indirect jump */
	BEGINS_TICK,
	ENDS_TICK,
	UPDATES_SLABS,
};

/* What a function is to the following of call paths.  It may be several of these. */
enum path_role {
	TAKES_EXCEPTIONS = 1 << 0, /* or interrupts; the interrupted path goes on afterwards */
	IS_TABLE = 1 << 1,	   /* of such entries, so it is entered in its middle too */
	BEGINS_PATH = 1 << 2,	   /* what ran before it is not its caller */
	SWITCHES_TASKS = 1 << 3,
	RUNS_SOFTIRQS = 1 << 4, /* for whoever raised them, and not for its caller */
};

enum count_kind {
	COUNT_CALLS,
	COUNT_ORDINARY,
	COUNT_STRING_BYTES, /* that rep movs and rep stos have written */
	COUNT_LOCKED,
	COUNT_FLUSHES,
	COUNT_LINES,
	COUNT_SHARED_WRITES,
	COUNT_IPIS,
	NR_COUNT_KINDS
};

/* Real CPUs copy as fast with rep movsb as with rep movsq, or with a loop of moves. */
#define BYTES_PER_INSTRUCTION 8

/* Indices of functions.  The first is user space, so 0 is also "no lock function". */
struct site {
	uint32_t function, lock;
};

enum transfer_kind {
	TRANSFER_STORE, /* a shared write */
	TRANSFER_TRUE,	/* with each use that it found: of bytes that the writer writes */
	TRANSFER_FALSE, /* or of other bytes in the line */
	TRANSFER_LOCK,	/* a lock taken on a line that bounces, which may name that line */
};

struct transfer {
	struct transfer_key {
		uint64_t address;
		struct site writer, user;
		uint32_t kind;
		uint32_t used_offset; /* in the line */
	} key;
	uint64_t count;
};

/* The counts of one call path, or of one stretch of the kernel's code. */
struct tally {
	union tally_key {
		struct {
			uint32_t caller, function; /* the caller's path has a lower index */
		};
		struct {
			uint32_t offset, instructions; /* from image_start */
		};
		uint64_t both;
	} key;
	uint64_t counts[NR_COUNT_KINDS];
};

#define NO_CALLER 0 /* the first tally, which has no key */

struct tallies {
	uint32_t last; /* in use */
	struct tally at[MAX_TALLIES];
};

struct stall {
	uint64_t address;
	bool enabled;
	atomic_uint holds;
};

struct watch {
	/* From faultline.  Setting the mode, which is done last and once, starts the watching. */
	_Atomic enum watch_mode mode;
	bool awaits_devices; /* while a disk is plugged in */
	bool counts_code;    /* for source lines */
	uint32_t nr_functions, nr_stalls;
	uint64_t starts[MAX_FUNCTIONS]; /* rising */
	uint32_t owners[MAX_FUNCTIONS]; /* the function that stands for all of that name */
	uint8_t roles[MAX_FUNCTIONS], counting_roles[MAX_FUNCTIONS], path_roles[MAX_FUNCTIONS];
	struct stall stalls[MAX_STALLS];
	uint64_t image_start, image_end; /* the end is 0 without CONFIG_KALLSYMS_ALL */

	/* From the plugin. */
	atomic_uint windows; /* how many have started */
	struct tallies paths, code;
	_Atomic uint8_t instruction_starts[(1 << TEXT_BITS) / 8]; /* a bit for each offset */
	uint64_t left_out; /* of QEMU's own count: ticks, and iterations of string instructions */
	struct histogram latencies;
	_Atomic uint64_t blocks; /* that the vCPUs have executed in this window */
	_Atomic uint64_t ipis_left_out;
	uint64_t stores_lost; /* shared writes that did not fit in `transfers` */
	struct transfer transfers[MAX_TRANSFERS];
};

#endif
