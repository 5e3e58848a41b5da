// SPDX-License-Identifier: GPL-2.0-only
/* All that depends on the architecture. */
#include <sys/utsname.h>

#include "lib/trial.h"

static const struct arch arches[] = {
	{
		.name = "x86_64",
		.ipi_rows = { "Function call interrupts", "TLB shootdowns",
			      "Rescheduling interrupts" },
		.qemu = "qemu-system-x86_64",
		.machine = "pc",
		.emulated_cpu = "qemu64,+pdpe1gb,-cx16", /* setup/emulator_faults.c says why */
		.console = "ttyS0",
		.results_port = "/dev/ttyS1",
		.results_device = "isa-serial,index=1,chardev=results",
		/* An emulated TSC fails the kernel's checks, and the other clocks are slow. */
		.boot_options = "tsc=reliable no_timer_check",
		.late_cpus = true,
		.magic_offset = 0x202,
		.magic = "HdrS",
	},
	{
		/* TLB invalidation is broadcast by the hardware, so it has no row. */
		.name = "aarch64",
		.ipi_rows = { "Function call interrupts", NULL, "Rescheduling interrupts" },
		.qemu = "qemu-system-aarch64",
		.machine = "virt,gic-version=max",
		.emulated_cpu = "cortex-a72",
		.console = "ttyAMA0",
		.results_port = "/dev/ttyS0",
		.results_device = "pci-serial,chardev=results",
		.boot_options = "",
		.magic_offset = 0x38,
		.magic = "ARMd",
		.takes_gzip = true,
	},
};

const struct arch *find_arch(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(arches); i++)
		if (same(arches[i].name, name))
			return &arches[i];
	return NULL;
}

const struct arch *this_arch(void)
{
	struct utsname system;

	uname(&system);
	return find_arch(system.machine);
}
