// SPDX-License-Identifier: GPL-2.0-only
/* Where the kernels boot, and a guest that fits the plan. */
#include "harness/sweep/boots.h"

#define KERNEL_BYTES (192 * MIB) /* the kernel, the initramfs and slack */
#define LEAST_NODE_BYTES (512 * MIB)
#define LEAST_GUEST_BYTES (640 * MIB) /* with under 512 MiB free for use, Linux turns THP off */
#define USUAL_MOST_CPUS 4

/* As many as the host has, up to a few; more if a task count asks for them. */
static unsigned int default_cpus(const struct request *request)
{
	struct topology topology;
	long cpus = USUAL_MOST_CPUS, tasks;

	topology_load(&topology);
	for_each(dimension, &request->sweep)
		for_each(value, &dimension->values)
			if (same(dimension->name, "tasks") && parse_count(*value, &tasks))
				cpus = MAX(cpus, tasks);
	return MAX(MIN(cpus, shape_of(&topology).cpus), 2);
}

static struct shape host_shape(struct host *host, const struct kernel *kernels, size_t count)
{
	inspect_host(host, kernels, count);

	const struct strings words = split(ask_host(host, "__shape"), " ");
	long numbers[3];

	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (words.n != ARRAY_SIZE(numbers) || !parse_count(words.at[i], &numbers[i]))
			die(EXIT_UNMEASURED, "%s answered '%s' when asked for its CPUs", host->name,
			    join(&words, " "));
	return (struct shape){ numbers[0], numbers[1], numbers[2] };
}

/* A block of this machine's means nothing in a guest, but "none" does. */
static bool omits_hotplug(const struct request *request)
{
	for_each(dimension, &request->sweep)
		if (same(dimension->name, "block"))
			return strings_find(&dimension->values, "none") >= 0;
	return false;
}

/* Checks that the kernels can be booted, and returns the CPUs to plan for. */
struct shape prepare_testbed(struct testbed *bed, const struct kernel *kernels, size_t count,
			     struct request *request)
{
	struct guest *guest = &bed->guest;

	if (bed->host.name)
		return host_shape(&bed->host, kernels, count);
	for (size_t i = 0; i < count; i++)
		if (image_problem(kernels[i].image))
			die(EXIT_USAGE, "cannot boot %s: %s", kernels[i].image,
			    image_problem(kernels[i].image));
	require_qemu();
	if (guest->exact && guest->cpus > 1)
		die(EXIT_USAGE, "--exact counts on one CPU; leave out --cpus");
	guest->cpus = guest->exact ? 1 : guest->cpus ? guest->cpus : default_cpus(request);
	/* A guest's memory is ours to unplug. */
	for_each(workload, &request->workloads)
		if (find_param(*workload, "block") && guest->nodes != 1 && !omits_hotplug(request))
			set_dimension(&request->sweep, "block", command(GUEST_DIMM, NULL));
	return (struct shape){ guest->cpus, guest->cpus, guest->cpus };
}

static size_t memory_for(const struct plan *plan, unsigned int nodes)
{
	size_t per_node = LEAST_NODE_BYTES;

	for_each(entry, &plan->entries) {
		if (entry->skip)
			continue;

		const struct needs needs = bind_entry(entry);
		const bool spreads = point.numa == NUMA_LOCAL && point.pin == PIN_NONE;

		per_node = MAX(per_node,
			       memory_bytes(&needs) / (spreads ? nodes : 1) / 5 * 6 + KERNEL_BYTES);
	}
	return MAX(roundup(per_node, 128 * MIB) * nodes, LEAST_GUEST_BYTES);
}

void fit_testbed(struct testbed *bed, const struct plan *plan)
{
	struct guest *guest = &bed->guest;
	const size_t affordable = memory_available() / 4 * 3 / (guest->exact ? 2 : 1);
	unsigned int nodes = 1;

	if (bed->host.name)
		return;
	pack_init(&bed->files);
	for_each(entry, &plan->entries) {
		if (entry->skip)
			continue;

		const struct needs needs = bind_entry(entry);

		guest->dimm |= needs.memory_block && *needs.memory_block;
		nodes = MAX(nodes, guest->dimm ? 3 : needs.nodes);
		if (command_of(entry))
			pack_command(&bed->files, command_of(entry));
	}
	guest->nodes = guest->nodes ? guest->nodes : nodes;
	if (guest->memory > memory_available())
		die(EXIT_USAGE, "--memory %s is more than the %s available",
		    format_size(guest->memory), format_bytes(memory_available()));
	/* Points that do not fit are then skipped in the guest, with the reason. */
	if (!guest->memory)
		guest->memory = MIN(memory_for(plan, guest->nodes),
				    affordable / GIB * GIB + LEAST_NODE_BYTES);
}

const char *describe_testbed(const struct testbed *bed)
{
	const struct guest *guest = &bed->guest;

	if (bed->host.name)
		return bed->host.name;
	return format("%s, %u CPU%s, %s, %u node%s%s", guest_engine(guest), guest->cpus,
		      guest->cpus > 1 ? "s" : "", format_bytes(guest->memory), guest->nodes,
		      guest->nodes > 1 ? "s" : "", guest->dimm ? " and a DIMM" : "");
}
