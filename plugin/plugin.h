/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The QEMU plugin.  It runs inside QEMU, on the vCPUs' threads, and knows the guest's
 * kernel only as addresses: setup/plugin/ has the names.  Each mode is one file.
 */
#ifndef FAULTLINE_PLUGIN_H
#define FAULTLINE_PLUGIN_H

#include <sched.h>
#include <string.h>

#include "plugin/qemu_api.h"
#include "plugin/watch.h"
#include "util/compiler.h"
#include "util/marks.h"

#define MAX_INSN_BYTES 16
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL /* a product's top bits are a hash */
#define MAX_PROBES 32			   /* in an open-addressed table */
#define OWN_LINES __attribute__((aligned(2 * LINE_BYTES)))

enum insn_kind {
	INSN_PLAIN,
	INSN_ATOMIC_AND, /* of a byte, which is how a bit spinlock is released */
	INSN_ATOMIC,
	INSN_RETURN,
	INSN_RESUME, /* what an exception or a system call has interrupted */
	INSN_STACK,  /* any other push or pop, and a call */
	INSN_STRING, /* rep movs or rep stos */
	INSN_FLUSH,  /* of the TLB */
	INSN_HALT,
	INSN_IPI,  /* sends one */
	INSN_MARK, /* plus an enum mark */
};

struct insn {
	struct qemu_insn *handle;
	uint64_t address;
	size_t size;
	uint32_t function;
	bool is_entry; /* of that function */
	enum insn_kind kind;
};

/* Instructions that QEMU translates together.  Only a fault leaves it before the last. */
struct block {
	struct qemu_tb *handle;
	const struct insn *insns;
	size_t n;
};

struct mode {
	void (*instrument)(const struct block *block);
	void (*start)(void);		    /* these two are optional */
	void (*take_mark)(enum mark which); /* in an open window */
	const atomic_bool *follows_paths;   /* while this is true; or NULL */
};

/* main.c */
extern struct watch *watch;
extern atomic_bool window_open, counting; /* not counting while it is paused */

static inline bool is_thunk(uint32_t function)
{
	return watch->counting_roles[function] == COUNTS_FOR_CALLER;
}

static inline void lock(atomic_bool *locked)
{
	/* The host may have fewer CPUs than the guest, so the holder may need ours. */
	for (unsigned int turns = 0; atomic_exchange_explicit(locked, true, memory_order_acquire);)
		if (++turns > 100)
			sched_yield();
}

static inline void unlock(atomic_bool *locked)
{
	atomic_store_explicit(locked, false, memory_order_release);
}

static inline void run_after_access(const struct insn *insn, access_fn *callback, uintptr_t data)
{
	qemu_plugin_register_vcpu_mem_cb(insn->handle, callback, NO_REGISTERS, LOADS_AND_STORES,
					 (void *)data);
}

static inline void run_before(const struct insn *insn, run_fn *callback, uintptr_t data)
{
	qemu_plugin_register_vcpu_insn_exec_cb(insn->handle, callback, NO_REGISTERS, (void *)data);
}

/* decode.c */
typedef enum insn_kind decoder(const uint8_t bytes[MAX_INSN_BYTES]);
decoder *decoder_for(const char *target); /* or NULL */

/* instructions.c, sharing.c and stalls.c */
extern const struct mode instructions_mode, sharing_mode, stalls_mode;

/* tallies.c.  A place is some instructions of one function, and fits in a callback's data. */
union place {
	struct {
		uint64_t function : FUNCTION_BITS;
		uint64_t offset : TEXT_BITS; /* the low bits, if it is not in the image */
		uint64_t instructions : 10;
		uint64_t has_source : 1; /* so its code has a tally too */
	};
	void *data;
};

struct table {
	struct tallies tallies;
	_Atomic uint32_t slots[2 * MAX_TALLIES]; /* indices of those, or 0 */
};

extern struct table paths;

uintptr_t place_of(const struct insn *first, unsigned int instructions);
uint32_t tally_for(struct table *table, union tally_key key); /* NO_CALLER if it is full */
void add_count(uint32_t path, union place place, enum count_kind kind, uint64_t amount);
void zero_counts(void);
void drop_tallies(void);
void hand_over_counts(void);

/* paths.c */
struct position {
	uint32_t path;
	bool took_lock; /* sharing.c's, which has to go with the task */
};

void instrument_entries(const struct block *block, const atomic_bool *while_true);
void instrument_exits(const struct block *block);
struct position *arrive_in(unsigned int vcpu, uint32_t function); /* which is running */
/* The same without moving: QEMU may report an interrupt's accesses as an earlier instruction's. */
uint32_t path_in(unsigned int vcpu, uint32_t function);
void forget_paths(void);

/* cache.c */
void empty_cache(void);
bool must_fetch(uint64_t address);

/* devices.c */
void instrument_device_stores(const struct block *block);

/* lines.c */
struct access {
	uint64_t address, instruction;
	unsigned int size, vcpu;
	struct site site;
	bool is_store, is_atomic, is_counted;
};

void clear_transfers(void);
bool note_access(const struct access *access); /* whether it counts as a shared write */
void note_lock(const struct access *access);
void note_overwritten(uint64_t address, unsigned int vcpu); /* the whole line there */

/* pace.c */
void keep_pace(unsigned int vcpu); /* at each block */
void note_halt(unsigned int vcpu, void *unused);

#endif
