// SPDX-License-Identifier: GPL-2.0-only
/* The testbed of a QEMU guest, sized to fit the plan. */
#include <sys/utsname.h>

#include "setup/testbed/qemu.h"

#define KERNEL_BYTES (256 * MIB) /* the kernel, the initramfs, the controls' memory and slack */
#define CPU_BYTES (6 * MIB)	 /* a perf buffer of 2 MiB, and the kernel's stacks and caches */
#define MIN_NODE_BYTES (512 * MIB)
#define MIN_GUEST_BYTES (640 * MIB) /* with under 512 MiB free for use, Linux turns THP off */
#define USUAL_LOAD (64 * MIB)	    /* the sizes above allow for an initramfs of up to this */
#define DEFAULT_MAX_CPUS 4
#define KVM_BOOT_SECONDS 3
#define EMULATED_BOOT_SECONDS 8

static void check_options(const struct testbed_options *options,
			  const struct watch_request *request, bool wants_kvm)
{
	const struct measure *measure = options->measure;
	const char *needs_emulation = request->option;

	if (wants_kvm && needs_emulation)
		reject("--accel kvm: --%s needs emulation; use tcg", needs_emulation);
	if (wants_kvm && kvm_problem())
		reject("--accel kvm: %s; use tcg", kvm_problem());
	if (!qemu_arch())
		die("no guest is defined for this architecture; add it to setup/testbed/qemu_arch.c");
	if (!find_program(qemu_program()))
		die("%s is not installed; install QEMU (Debian: qemu-system; Fedora, RHEL: qemu-kvm; SUSE: qemu), or set QEMU=PROGRAM",
		    qemu_program());
	if (measure->cpus && options->cpus &&
	    (options->cpus < measure->cpus || options->cpus > measure->max_cpus))
		reject("--%s %s; leave out --cpus", measure->option, measure->cpu_rule);
}

static bool prefers_kvm(const struct testbed *bed)
{
	return !bed->options.accel && !((const struct guest *)bed->state)->watching.mode;
}

static void qemu_open(struct testbed *bed)
{
	const struct testbed_options *options = &bed->options;
	const bool wants_kvm = options->accel && same(options->accel, "kvm");
	const long wanted_cpus = MIN(MAX(DEFAULT_MAX_CPUS, options->max_tasks),
				     MIN(usable_cpus(&bed->topology).cpus, MAX_PLAIN_CPUS));
	struct guest *guest = bed->state = xalloc(sizeof(*guest));

	guest->watching = watch_asked_for(options);
	check_options(options, &guest->watching, wants_kvm);

	guest->instruction_clock = options->measure->flags & INSTRUCTION_CLOCK;
	guest->cmdline = options->measure->cmdline;
	guest->snapshots = options->measure->flags & FROM_SNAPSHOT;
	guest->cpus_on_one_node = options->measure->flags & CPUS_ON_ONE_NODE && !options->nodes;
	guest->host_cpus = bed->topology.cpus.n;
	guest->kvm = wants_kvm || (prefers_kvm(bed) && !kvm_problem());
	guest->cpus = options->cpus ?: (options->measure->cpus ?: MAX(wanted_cpus, 2));
	bed->counts = (struct cpu_counts){ guest->cpus, guest->cpus, guest->cpus };
	bed->memory_block = options->nodes == 1 ? NULL : GUEST_DIMM;
}

static const char *qemu_open_kernel(struct kernel *kernel)
{
	return open_kernel(kernel, qemu_arch() ? qemu_arch()->drivers : NULL);
}

static size_t spare_of(size_t available)
{
	return available / 4 * 3;
}

static size_t wanted_memory(const struct guest *guest, const struct requirements *needed)
{
	const size_t used = MAX(needed->node_bytes, needed->spread_bytes / nodes_with_cpus(guest));
	const size_t own = KERNEL_BYTES + howmany(guest->cpus, nodes_with_cpus(guest)) * CPU_BYTES;
	const size_t node = roundup(MAX(used / 5 * 6 + own, MIN_NODE_BYTES), 128 * MIB);
	/* The files stay in memory, on whichever node unpacked them. */
	const size_t files = guest->carried / USUAL_LOAD * USUAL_LOAD * guest->nodes;

	return MAX(MAX(node * guest->nodes, MIN_GUEST_BYTES) + files,
		   files ? roundup(memory_to_unpack(guest) + own, 128 * MIB) : 0);
}

/* Points that do not fit in what can be spared are skipped in the guest, with the reason. */
size_t default_memory(const struct guest *guest, const struct requirements *needed,
		      size_t available)
{
	/* A snapshot is a second copy of the memory. */
	const size_t spare = spare_of(available) / (guest->snapshots ? 2 : 1);

	return MIN(wanted_memory(guest, needed), spare / GIB * GIB + MIN_NODE_BYTES);
}

/* "7.2" of "7.2.22".  Within one series QEMU only gets fixes. */
static const char *release_series(const char *version)
{
	const struct strings numbers = split(version, ".");

	return numbers.n < 2 ? version : format("%s.%s", numbers.at[0], numbers.at[1]);
}

/* More CPUs than the guest has make no difference to it. */
static void describe_host(struct facts *facts, const struct guest *guest)
{
	const char *model = cpu_model(read_file("/proc/cpuinfo") ?: "") ?: "unknown";
	struct utsname system;

	uname(&system);
	add_fact(facts, "qemu_host", xstrdup(system.nodename));
	add_fact(facts, "qemu_host_cpus",
		 format("%zu of %s", MIN(guest->host_cpus, guest->cpus), model));
}

static size_t jobs_for(const struct testbed *bed, size_t bytes_each)
{
	const size_t cores = (size_t)fmin(usable_cpus(&bed->topology).cpus, ceil(cpu_quota()));
	const size_t fitting = MAX(spare_of(memory_available()) / bytes_each, 1);

	if ((size_t)bed->options.jobs > fitting)
		say("The memory allows only --jobs %zu.", fitting);
	return MIN((size_t)bed->options.jobs ?: cores, fitting);
}

/* faultline itself is among the guest's files. */
static const char *hash_instrument(const struct testbed *bed)
{
	const struct guest *guest = bed->state;
	struct buf text = { 0 };

	buf_printf(&text, "%s %s", bed->description, guest->cpu);
	for_each(item, &bed->facts)
		buf_printf(&text, " %s", item->value);
	for_each(file, &guest->initramfs)
		if (starts_with(buf_text(&file->data), "\177ELF"))
			buf_printf(&text, " %llx",
				   (unsigned long long)hash_bytes(file->data.text, file->data.len));
	return hash_text(text.text);
}

static void qemu_fit(struct testbed *bed, const struct requirements *needed)
{
	struct guest *guest = bed->state;
	const char *engine = bed->options.measure->engine ?:
				     (guest->kvm ? ENGINE_KVM : ENGINE_EMULATION);

	if (!guest->kvm && prefers_kvm(bed) && exists("/dev/kvm"))
		say("Not using KVM: %s.", kvm_problem());
	if (bed->options.memory > memory_available())
		reject("--memory %s is more than the %s available",
		       format_size(bed->options.memory), format_bytes(memory_available()));
	guest->initramfs = pack_init();
	for_each(text, &needed->commands)
		pack_command(&guest->initramfs, *text);
	if (guest->snapshots)
		vary_layouts(bed, needed->commands);
	/* Only now, since a program that a workload executes has to stay as it is. */
	for_each(text, &needed->named)
		pack_command(&guest->initramfs, *text);
	fit_results_port(guest);
	fit_plugin(bed, needed->stalls);
	guest->version = qemu_version();
	fit_cpu(bed);
	guest->dimm = needed->memory_block;
	guest->nodes = bed->options.nodes ?: MAX(needed->nodes, guest->dimm ? 3 : 1);
	if (guest->dimm && qemu_arch()->dimm_firmware && !dimm_firmware()) {
		say("The guest gets no DIMM: that needs UEFI firmware (Debian: qemu-efi-aarch64; Fedora, RHEL: edk2-aarch64).");
		guest->dimm = false;
	}

	const struct strings disks = fit_disks(guest, needed);
	const char *bus = guest->bus->name;

	guest->carried = carried_bytes(guest, &bed->options.kernels);
	guest->memory = bed->options.memory ?: default_memory(guest, needed, memory_available());
	check_load(guest, bed->options.memory, wanted_memory(guest, needed));

	/* Each boot has three copies of the initramfs: ours, the file's and QEMU's. */
	size_t footprint = guest->memory + (guest->snapshots ? KERNEL_BYTES : 0) +
			   3 * guest->carried;

	for (enum disk disk = 0; disk < NR_DISKS; disk++)
		footprint += needed->disk_bytes[disk];
	bed->description = format("%s, %s, %s, %s%s%s", engine, plural(guest->cpus, "CPU"),
				  format_bytes(guest->memory), plural(guest->nodes, "node"),
				  guest->dimm ? " and a DIMM" : "",
				  format_if(disks.n, "; on %s, %s", bus, join(disks, " and ")));
	bed->id = format("%s %u%s", engine, guest->cpus, fact(&bed->facts, "stalls"));
	bed->jobs = jobs_for(bed, footprint);
	bed->emulator_slowness = guest->kvm ? 0 : emulator_slowness();
	bed->boot_seconds = guest->kvm ? KVM_BOOT_SECONDS :
					 EMULATED_BOOT_SECONDS * bed->emulator_slowness;
	add_fact(&bed->facts, "engine", engine);
	add_fact(&bed->facts, "qemu_version", guest->version);
	add_fact(&bed->facts, "qemu", guest->kvm ? NULL : release_series(guest->version));
	add_fact(&bed->facts, "counting_rule", bed->options.measure->rule);
	if (bed->options.measure->flags & DEPENDS_ON_HOST)
		describe_host(&bed->facts, guest);
	/* The CPU's registers are part of each task, and each page has a struct page. */
	if (bed->options.measure->flags & READS_MEMORY) {
		add_fact(&bed->facts, "accelerator", guest->kvm ? "KVM" : "emulation");
		add_fact(&bed->facts, "guest_memory", format_size(guest->memory));
	}
	add_fact(&bed->facts, "random_pool", guest->kvm ? NULL : "seeded");
	add_fact(&bed->facts, "disk_bus", disks.n ? bus : NULL);
	bed->instrument = hash_instrument(bed);
	/* A quota may be less than one CPU. */
	add_fact(&bed->facts, "host_cpus",
		 format("%g", fmin(usable_cpus(&bed->topology).cpus, cpu_quota())));
}

/* An error that came before the hang is the kernel's, and must not be thrown away with it. */
static void examine_silence(struct link *link)
{
	const char *console = read_file(link->job->console_log) ?: "";

	/* After an interruption, only what the kernel has logged could be held against it. */
	if (!link->result.silence && !first_kernel_error(reports_on_console(console)))
		return;
	limit_monitor_wait(link->state);
	if (link->job->only_hung(console))
		link->result.emulator_fault = emulator_hang(link->state);
}

static void tell_of_overlap(const struct guest *guest, const struct link *link)
{
	const struct host_time now = host_time_of(link->pid);
	const char *why = why_no_overlap(&guest->trial_began, &now, guest->host_cpus);

	if (why)
		link->job->output.put(link->job->output.context, CHANNEL_NO_OVERLAP, why);
}

static bool intercept(struct link *link, enum channel channel, const char *text)
{
	struct guest *guest = link->state;

	if (channel == CHANNEL_BEGIN && guest->cpus > 1)
		guest->trial_began = host_time_of(link->pid);
	if (channel == CHANNEL_TRIAL && guest->cpus > 1)
		tell_of_overlap(guest, link);
	if (channel == CHANNEL_LOG && !guest->kvm)
		link->result.emulator_fault = emulator_fault(text);
	if (channel == CHANNEL_STUCK)
		link->result.emulator_fault = emulator_hang(guest);
	return link->result.emulator_fault || answer_guest(guest, link, channel, text);
}

static struct btf btf_of(const struct kernel *kernel)
{
	struct pool *scratch = pool_new();
	struct buf image = { 0 };

	in_pool(scratch, unpack_image(kernel->held, &image));

	const struct btf btf = find_btf(image);

	pool_clear(scratch);
	return btf;
}

static struct job_result qemu_run(struct testbed *bed, const struct kernel *kernel,
				  const struct job *job)
{
	struct guest *guest = bed->state;
	struct link link = {
		.job = job,
		.intercept = intercept,
		.on_silence = examine_silence,
		.state = guest,
		.pause_spoils = !guest->instruction_clock,
	};
	struct strings argv = qemu_command(guest, kernel, job);

	/* KASLR moves modules apart from the kernel, so another boot's symbols would not do. */
	const bool own_symbols = guest_modules(guest, kernel).n;

	add_disks(guest, &argv);
	if (guest->watching.mode) {
		guest->watcher = open_watcher(&guest->watching, &argv);
		guest->watcher->watch->counts_code = kernel->debug.vmlinux;
		if (guest->watching.mode == WATCH_SHARING)
			guest->watcher->btf = btf_of(kernel);
		guest->symbol_file = own_symbols ?
					     memory_file("", 0) :
					     guest->symbol_files[kernel - bed->options.kernels.at];
	}
	open_with_monitor(guest, &link, &argv);

	/* CPUs start one by one. */
	const double timeout = guest->instruction_clock ? 180 : MAX(60, 2 * guest->cpus);
	struct job_result result = serve_link(&link, bed->options.boot_timeout ?: timeout, 0);

	close_monitor(guest, &result);
	close_disks(guest);
	if (guest->watcher) {
		result.unreached = places_never_reached(guest->watcher);
		close_watcher(guest->watcher);
		if (own_symbols)
			close(guest->symbol_file);
	}

	const char *log = reports_on_console(read_file(job->console_log));

	if (!result.emulator_fault && !guest->kvm)
		result.emulator_fault = emulator_fault(log);
	if (!result.started) {
		result.refusal = why_not_unpacked(guest, log);
		result.refusal_status = bed->options.memory ? EXIT_USAGE : EXIT_UNMEASURED;
	}
	return result;
}

static const char *qemu_describe_support(void)
{
	if (!qemu_arch() || !find_program(qemu_program()))
		return "no guests: install QEMU";

	const char *problem = plugin_problem(qemu_program());

	return format("%s. %s",
		      kvm_problem() ? format("QEMU by emulation: %s", kvm_problem()) :
				      "QEMU with KVM",
		      problem ? format("No --sharing, --stall or counts by function: %s", problem) :
				"It loads the plugin");
}

static const struct testbed_ops qemu = {
	.name = "a QEMU guest; give --host",
	.selected_by = "kernel series mbox",
	.options = "exact sharing footprint stall cpus memory nodes accel boot-timeout jobs",
	.has_our_programs = true,
	.open = qemu_open,
	.run = qemu_run,
	.open_kernel = qemu_open_kernel,
	.fit = qemu_fit,
	.describe_support = qemu_describe_support,
	.budget = 80,
};
REGISTER(testbeds, 20, qemu);
