/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the files of the QEMU testbed. */
#ifndef FAULTLINE_QEMU_H
#define FAULTLINE_QEMU_H

#include "setup/testbed/testbed.h"

#define GUEST_DIMM GUEST_FOLDER "/dimm" /* a link to one of its memory blocks */
#define GUEST_SCRATCH "/scratch"
/* The kernel patches its own code on one CPU, and init then starts the others. */
#define LATE_CPUS "maxcpus=1 noreplace-smp faultline.late_cpus"
#define MAX_PLAIN_CPUS 255 /* an x86 APIC's id has eight bits */

struct qemu_arch {
	const char *name; /* uname -m */
	const char *qemu, *emulated_machine, *emulated_cpu, *kvm_machine, *kvm_cpu;
	/* For more than MAX_PLAIN_CPUS: a machine, and a device that routes interrupts to them. */
	const char *large_machine, *large_device, *large_cpu_flags;
	const char *dimm_firmware; /* where a DIMM needs one: its paths in the distributions */
	const char *console, *results_port;
	const char *results_device; /* for -device, on the chardev "results" */
	const char *boot_options;
	bool late_cpus; /* emulated CPUs may run stale code that another is patching */
};

struct guest {
	unsigned int cpus, nodes;
	size_t memory;
	bool kvm, exact, dimm;
	struct archive initramfs;
	/* Of the running QEMU. */
	int input;
	FILE *monitor;
	bool has_snapshot;
};

const struct qemu_arch *qemu_arch(void); /* NULL if this architecture has none */
const char *qemu_program(void);
const char *dimm_firmware(void); /* NULL if none is needed, or installed */
const char *kvm_problem(void);	 /* NULL if it works */
unsigned int nodes_with_cpus(const struct guest *guest);
size_t default_memory(const struct guest *guest, const struct requirements *needed,
		      size_t available);
struct strings qemu_command(const struct guest *guest, const struct kernel *kernel,
			    const struct job *job);
const char *emulator_fault(const char *log); /* the log's first oops, if QEMU caused it; or NULL */

/* qemu_monitor.c */
void open_with_monitor(struct guest *guest, struct link *link, struct strings *argv);
void close_monitor(struct guest *guest, struct job_result *result);
bool answer_guest(struct guest *guest, const struct job *job, enum channel channel,
		  const char *text);

#endif
