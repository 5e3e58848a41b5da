/* SPDX-License-Identifier: GPL-2.0-only */
/* Shared by the files of the QEMU testbed. */
#ifndef FAULTLINE_QEMU_H
#define FAULTLINE_QEMU_H

#include "setup/testbed/testbed.h"

#define GUEST_DIMM GUEST_FOLDER "/dimm"			/* a link to one of its memory blocks */
#define GUEST_MODULES GUEST_FOLDER "/modules"		/* numbered in the order to load them */
#define GUEST_NO_DISK GUEST_FOLDER "/no-%s"		/* says why it has no such disk */
#define GUEST_VIRTIO_DISKS GUEST_FOLDER "/virtio-disks" /* exists if that is what it has */
#define GUEST_VIRTIO_PORT GUEST_FOLDER "/virtio-port"
#define GUEST_SCRATCH "/scratch"
/* The kernel patches its own code on one CPU, and init then starts the others. */
#define LATE_CPUS "maxcpus=1 noreplace-smp faultline.late_cpus"
#define MAX_PLAIN_CPUS 255 /* an x86 APIC's id has eight bits */

struct qemu_arch {
	const char *name; /* uname -m */
	const char *qemu, *emulated_machine, *kvm_machine;
	const char *emulated_cpu, *server_cpu, *kvm_cpu; /* qemu_cpu.c says which a guest gets */
	const char *server_name; /* what it stands for, and what it lacks of that */
	/* For more than MAX_PLAIN_CPUS: a machine, and a device that routes interrupts to them. */
	const char *large_machine, *large_device, *large_cpu_flags;
	const char *dimm_firmware; /* where a DIMM needs one: its paths in the distributions */
	const char *console, *results_port;
	const char *results_device; /* for -device, on the chardev "results" */
	const char *boot_options;
	const char *one_cpu_options; /* that keep a kernel's code as it is on many */
	const char *drivers;	     /* that a kernel may have as modules, for open_kernel() */
	bool late_cpus;		     /* emulated CPUs may run stale code that another is patching */
	bool unplugs_at_reset; /* a PCI device that was asked to go, without the guest's help */
};

struct disk_kind {
	const char *name;   /* also of the filesystem and its module, and the drive's serial */
	const char *option; /* of the kernel's config */
	const char *mount_options; /* or NULL */
	const char *package, *format_command;
};

struct disk_bus {
	const char *name, *device; /* for people, and for -device */
	const char *modules, *options;
	const char *drivers;	 /* their folders in /sys/bus */
	const char *serial_file; /* in a disk's folder in /sys/block */
};

struct host_time {
	double clock;
	struct cpu_time threads; /* of QEMU, added up */
};

struct guest {
	unsigned int cpus, nodes;
	bool cpus_on_one_node;
	size_t host_cpus; /* that QEMU may run on */
	size_t memory;
	bool kvm, dimm;
	bool instruction_clock, snapshots; /* as its measure has it */
	const struct disk_bus *bus;
	bool virtio_port;	     /* in place of a serial port that QEMU lacks */
	const char *version;	     /* of QEMU, such as "7.2.22" */
	const char *cpu;	     /* for -cpu */
	const char *cmdline;	     /* that the measure needs; or NULL */
	const char *cpu_option;	     /* that the kernel needs on that CPU; or NULL */
	size_t disk_bytes[NR_DISKS]; /* 0: it has none */
	struct archive initramfs;
	size_t carried; /* bytes of that, with the modules of the kernel that has most */
	struct watch_request watching;
	int *symbol_files; /* each kernel's kallsyms, once a boot has read them */
	/* Of the running QEMU. */
	struct watcher *watcher; /* NULL without the plugin */
	int symbol_file;
	int disk_files[NR_DISKS]; /* 0: not plugged in */
	int input;
	FILE *monitor;
	bool has_snapshot;
	struct host_time trial_began;
};

const struct qemu_arch *qemu_arch(void); /* NULL if this architecture has none */
const char *qemu_program(void);
const char *qemu_version(void);	 /* "" if it does not say */
const char *dimm_firmware(void); /* NULL if none is needed, or installed */
const char *kvm_problem(void);	 /* NULL if it works */
unsigned int nodes_with_cpus(const struct guest *guest);
size_t default_memory(const struct guest *guest, const struct requirements *needed,
		      size_t available);
struct archive guest_modules(const struct guest *guest, const struct kernel *kernel);
struct strings qemu_command(const struct guest *guest, const struct kernel *kernel,
			    const struct job *job);

/* qemu_cpu.c: once the initramfs has all its programs, and the plugin is decided */
void fit_cpu(struct testbed *bed);

/* qemu_layout.c: once the initramfs has the programs of the user's commands, and no others */
void vary_layouts(struct testbed *bed, struct strings commands);

/* qemu_devices.c */
extern const struct disk_bus nvme_bus, virtio_bus;

bool qemu_has_device(const char *name);
void fit_results_port(struct guest *guest);
void add_results_port(struct strings *argv, const struct guest *guest);
struct strings spare_drivers(const struct guest *guest);

/* qemu_disks.c */
extern const struct disk_kind disk_kinds[NR_DISKS];

struct strings fit_disks(struct guest *guest, const struct requirements *needed);
void add_disks(struct guest *guest, struct strings *argv);
void plug_disk(struct guest *guest, enum disk disk);
void unplug_disks(struct guest *guest);
void close_disks(struct guest *guest);

/* qemu_faults.c: each returns what QEMU caused, or NULL */
const char *emulator_fault(const char *log); /* by the log's first oops */
const char *emulator_hang(const struct guest *guest);

/* qemu_load.c */
size_t carried_bytes(const struct guest *guest, const struct kernels *kernels);
size_t memory_to_unpack(const struct guest *guest); /* besides the kernel's own */
void check_load(const struct guest *guest, bool memory_given, size_t memory_wanted);
const char *why_not_unpacked(const struct guest *guest, const char *log); /* or NULL */

/* qemu_monitor.c */
void open_with_monitor(struct guest *guest, struct link *link, struct strings *argv);
void close_monitor(struct guest *guest, struct job_result *result);
void limit_monitor_wait(const struct guest *guest);
const char *ask_monitor(const struct guest *guest, const char *line); /* NULL without an answer */
void on_reboot(const struct guest *guest, const char *action);	      /* "reset" or "shutdown" */
void save_guest_memory(const struct guest *guest, uint64_t address, uint64_t len, const char *path);
bool answer_guest(struct guest *guest, struct link *link, enum channel channel, const char *text);

/* qemu_overlap.c */
struct host_time host_time_of(pid_t qemu);
const char *why_no_overlap(const struct host_time *before, const struct host_time *after,
			   size_t host_cpus); /* or NULL */

/* qemu_plugin.c */
struct watch_request watch_asked_for(const struct testbed_options *options);
void fit_plugin(struct testbed *bed, struct strings declared_places);
uint64_t answer_about_plugin(struct guest *guest, struct link *link, enum channel channel,
			     const char *text);

/* qemu_speed.c */
double emulator_slowness(void); /* 2 if it takes twice the usual time */

/* qemu_symbols.c: the answers to send_symbols() */
bool copy_kallsyms(const struct guest *guest, const char *offer);
uint64_t place_symbols(struct guest *guest, struct job_result *result, const char *start);

#endif
