/* SPDX-License-Identifier: GPL-2.0-only */
/* Booting a kernel with faultline in it: in QEMU, or on a host over ssh. */
#ifndef FAULTLINE_BOOT_H
#define FAULTLINE_BOOT_H

#include "setup/setup.h"

#define GUEST_FOLDER "/faultline"
#define GUEST_DIMM GUEST_FOLDER "/dimm" /* a link to one of its memory blocks */
#define GUEST_SCRATCH "/scratch"
/* The kernel does its patching of its own code on one CPU, and init then starts the others. */
#define LATE_CPUS "maxcpus=1 noreplace-smp faultline.late_cpus"
#define TRIAL_MARK "--- trial " /* on the console, where the kernel's words follow it */

struct kernel {
	const char *label;
	const char *image; /* a file here; on a host, also a release installed there */
	const char *append, *initrd;
};

/* A started process whose output carries a guest's or a host's results. */
struct link {
	pid_t pid;
	int output;
	int errors; /* a file in memory */
	/* Of a guest alone. */
	int input;
	FILE *monitor;
	bool has_snapshot;
};

/* payload.c */
void pack_bundle(struct archive *archive,
		 const char *folder); /* faultline, its loader and libraries */
void pack_init(struct archive *archive);
void pack_command(struct archive *archive, const char *shell_command);
void describe_programs(struct facts *facts, const char *shell_command);

/* link.c */
struct link open_link(const struct strings *argv, int input); /* which it closes */
const char *close_link(struct link *link, double patience);   /* what it wrote to standard error */

/* image.c */
const char *image_problem(const char *path); /* NULL if it looks bootable */
const char *image_version(const char *path); /* "release (builder) build", or NULL */
const char *image_id(const struct kernel *kernel);

/* qemu.c */
struct guest {
	unsigned int cpus, nodes;
	size_t memory;
	bool kvm, exact, dimm;
};

bool kvm_works(void);
void require_qemu(void);
const char *guest_engine(const struct guest *guest);
struct link start_guest(const struct guest *guest, const struct kernel *kernel,
			const struct archive *initramfs, const char *console_log);

/* monitor.c: the answers to a guest */
void greet_monitor(const struct link *link);
void pause_guest(const struct link *link);
void resume_guest(const struct link *link, uint64_t answer);
void tell_instructions(const struct link *link);
void rewind_guest(struct link *link, uint64_t answer); /* the first call takes the snapshot */

/* emulator_faults.c: the log's first oops, if it is not the kernel's doing; or NULL */
const char *emulator_fault(const char *log);

/* guest.c: as init.  Returns the port for results. */
bool is_guest_init(void);
int prepare_guest(void);

/* host.c */
struct host {
	const char *name;
	struct strings ssh;
	const char *boot_command; /* NULL: kexec */
	double boot_timeout;
	const char *cmdline; /* its own, without what was appended */
};

const char *ask_host(const struct host *host,
		     const char *faultline_arguments); /* dies if it fails */
void inspect_host(struct host *host, const struct kernel *kernels, size_t count);
const char *boot_host(const struct host *host,
		      const struct kernel *kernel); /* what went wrong, or NULL */
struct link start_on_host(const struct host *host, const struct archive *files,
			  const char *faultline_arguments);

/* kexec.c: on the host */
int kexec_main(const char *image, const char *initrd, const char *cmdline);

#endif
