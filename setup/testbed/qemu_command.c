// SPDX-License-Identifier: GPL-2.0-only
/*
 * QEMU's command line.  The guest has no network and no root disk.  It gets its files in an
 * initramfs, and sends its results through a serial port.
 */
#include "setup/testbed/qemu.h"

#define DIMM_MIB 512

/* CPUs fill the first nodes; with more than two nodes, or too few CPUs, the last has none. */
unsigned int nodes_with_cpus(const struct guest *guest)
{
	if (guest->cpus_on_one_node)
		return 1;
	return MIN(guest->cpus, guest->nodes > 2 ? guest->nodes - 1 : guest->nodes);
}

static void add_machine(struct strings *argv, const struct guest *guest)
{
	const struct qemu_arch *arch = qemu_arch();
	const char *machine = guest->kvm ? arch->kvm_machine : arch->emulated_machine;
	const char *cpu = guest->cpu;

	if (guest->cpus > MAX_PLAIN_CPUS && arch->large_machine) {
		machine = arch->large_machine;
		cpu = format("%s%s", cpu, arch->large_cpu_flags);
		strings_add_all(argv, "-device", arch->large_device);
	}
	strings_add_all(argv, "-machine", machine, "-accel", guest->kvm ? "kvm" : "tcg", "-cpu",
			cpu);
	/* Or the host's own faults, on new pages and on those that KSM merged, would be timed. */
	if (guest->kvm)
		strings_add_all(argv, "-mem-prealloc", "-machine", "mem-merge=off");
	if (guest->dimm && dimm_firmware())
		strings_add_all(argv, "-bios", dimm_firmware());
	/* A socket each, so that no cache is shared between nodes. */
	strings_add_all(argv, "-smp",
			format("%u,%s=%u", guest->cpus,
			       nodes_with_cpus(guest) > 1 ? "sockets" : "cores", guest->cpus));
}

static void add_nodes(struct strings *argv, const struct guest *guest, size_t node_mib)
{
	const unsigned int with_cpus = nodes_with_cpus(guest);

	for (unsigned int node = 0; node < guest->nodes; node++) {
		const char *cpus = format_if(node < with_cpus, ",cpus=%u-%u",
					     node * guest->cpus / with_cpus,
					     (node + 1) * guest->cpus / with_cpus - 1);

		strings_add_all(argv, "-object",
				format("memory-backend-ram,id=node%u,size=%zuM", node, node_mib),
				"-numa",
				format("node,nodeid=%u,memdev=node%u%s", node, node, cpus));
	}
}

static void add_memory(struct strings *argv, const struct guest *guest)
{
	const size_t node_mib = roundup(guest->memory / MIB / guest->nodes, 2),
		     mib = node_mib * guest->nodes;

	strings_add_all(argv, "-m",
			format("%zuM%s", mib,
			       format_if(guest->dimm, ",slots=1,maxmem=%zuM", mib + DIMM_MIB)));
	if (guest->nodes > 1)
		add_nodes(argv, guest, node_mib);
	if (guest->dimm)
		strings_add_all(argv, "-object",
				format("memory-backend-ram,id=dimm,size=%dM", DIMM_MIB), "-device",
				"pc-dimm,memdev=dimm,node=1");
}

struct archive guest_modules(const struct guest *guest, const struct kernel *kernel)
{
	struct archive modules = { 0 };

	push_all(&modules, kernel->modules);
	for_each(spare, &kernel->spares)
		if (strings_find(spare_drivers(guest), spare->name) >= 0)
			push_all(&modules, spare->modules);
	return modules;
}

static struct buf initramfs_for(const struct guest *guest, const struct kernel *kernel,
				const struct job *job)
{
	struct archive files = with_job(&guest->initramfs, GUEST_FOLDER, job);
	const struct archive modules = guest_modules(guest, kernel);

	archive_add_text(&files, GUEST_FOLDER "/" APPEND_FILE, kernel->append);
	for_each(module, &modules)
		archive_add(&files,
			    format(GUEST_MODULES "/%td-%s", module - modules.at + 1, module->path),
			    module->mode, module->data);
	return archive_as_cpio(files);
}

struct strings qemu_command(const struct guest *guest, const struct kernel *kernel,
			    const struct job *job)
{
	const struct qemu_arch *arch = qemu_arch();
	const struct buf cpio = initramfs_for(guest, kernel, job);
	struct strings argv = string_list(qemu_program(), "-nodefaults", "-no-user-config",
					  "-display", "none", "-no-reboot");
	struct buf append = { 0 };

	add_machine(&argv, guest);
	add_memory(&argv, guest);
	if (guest->instruction_clock)
		strings_add_all(&argv, "-icount", "shift=0,sleep=off");
	/* The guest does not see this drive.  Its overlay, an unlinked file, holds the snapshot. */
	if (guest->snapshots)
		strings_add_all(&argv, "-drive", "if=none,driver=null-co,snapshot=on");
	strings_add_all(&argv, "-chardev",
			format("file,id=console,path=%s", replace_all(job->console_log, ",", ",,")),
			"-serial", "chardev:console");
	add_results_port(&argv, guest);

	/* Level 5 shows warnings.  A panic reboots at once, and a reboot ends QEMU. */
	buf_printf(&append, "console=%s loglevel=5 panic=-1 " CONSOLE_WITH_PRIORITIES,
		   arch->console);
	/* These self-tests would take an emulator as long as the rest of the boot. */
	buf_item(&append, " ", guest->kvm ? "" : "cryptomgr.notests");
	buf_item(&append, " ", arch->boot_options);
	buf_item(&append, " ", guest->cpu_option ?: "");
	if (!guest->kvm && guest->cpus > 1 && arch->late_cpus &&
	    !contains_any(kernel->append, "maxcpus=", "nosmp"))
		buf_item(&append, " ", LATE_CPUS);
	/* DAMON samples for ever, and one sample is 1% of a count. */
	buf_item(&append, " ", guest->instruction_clock ? "damon_stat.enabled=0" : "");
	buf_item(&append, " ", guest->instruction_clock ? arch->one_cpu_options : "");
	buf_item(&append, " ", guest->dimm ? "memhp_default_state=offline" : "");
	buf_item(&append, " ", guest->cmdline ?: "");
	buf_item(&append, " ", kernel->append);
	strings_add_all(&argv, "-name", replace_all(kernel->image, ",", ",,", "=", " "), "-kernel",
			kernel->held, "-append", append.text);
	/* In memory, so that nothing is left behind however we end. */
	strings_add_all(&argv, "-initrd", path_of_fd(memory_file(cpio.text, cpio.len)));
	return argv;
}
