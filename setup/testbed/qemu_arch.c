// SPDX-License-Identifier: GPL-2.0-only
/* What QEMU needs for each architecture. */
#include "setup/testbed/qemu.h"

static const struct qemu_arch arches[] = {
	{
		.name = "x86_64",
		.qemu = "qemu-system-x86_64",
		.machine = "pc",
		.emulated_cpu = "qemu64,+pdpe1gb,-cx16", /* qemu_faults.c says why */
		.console = "ttyS0",
		.results_port = "/dev/ttyS1",
		.results_device = "isa-serial,index=1,chardev=results",
		/* An emulated TSC fails the kernel's checks, and the other clocks are slow. */
		.boot_options = "tsc=reliable no_timer_check",
		.late_cpus = true,
	},
	{
		.name = "aarch64",
		.qemu = "qemu-system-aarch64",
		.machine = "virt,gic-version=max",
		.emulated_cpu = "cortex-a72",
		.console = "ttyAMA0",
		.results_port = "/dev/ttyS0",
		.results_device = "pci-serial,chardev=results",
		.boot_options = "",
	},
};

const struct qemu_arch *qemu_arch(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (same(arches[i].name, machine_arch()))
			return &arches[i];
	return NULL;
}

const char *qemu_program(void)
{
	return getenv("QEMU") ?: qemu_arch()->qemu;
}

/* /dev/kvm may exist in a virtual machine whose CPU cannot run another. */
bool kvm_works(void)
{
	const char *flags = text_after(read_file("/proc/cpuinfo"), "\nflags");

	if (flags && !contains_any(format("%s ", text_before(flags, "\n")), " vmx ", " svm "))
		return false;
	return access("/dev/kvm", R_OK | W_OK) == 0;
}
