// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU and node each task gets.  hwloc is used here, and never inside a trial. */
#include <hwloc.h>
#include <numa.h>

#include "setup/machine/machine.h"

static int distance(const struct topology *topology, int from, int to)
{
	return to >= 0 && topology->real && numa_available() >= 0 ? numa_distance(from, to) : 0;
}

/* The nearest node with memory but `from` itself; among equals, the next in number. */
static int nearest_other(const struct topology *topology, int from)
{
	int best = -1;

	for_each(node, &topology->nodes) {
		if (*node == from)
			continue;

		const int closer = distance(topology, from, best) - distance(topology, from, *node);
		const bool next_in_number = best < from && from < *node;

		if (best < 0 || closer > 0 || (closer == 0 && next_in_number))
			best = *node;
	}
	return best;
}

static int local_node(const struct topology *topology, hwloc_obj_t pu)
{
	for_each(node, &topology->nodes)
		if (hwloc_bitmap_isset(pu->nodeset, *node))
			return *node;
	return nearest_other(topology, hwloc_bitmap_first(pu->nodeset));
}

static void load_nodes(struct topology *topology, hwloc_topology_t machine)
{
	const bool any_has = hwloc_get_root_obj(machine)->total_memory;
	hwloc_obj_t node = NULL;

	/* hwloc drops nodes that we may not use, but keeps those without memory. */
	while ((node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node)))
		if (node->attr->numanode.local_memory || !any_has)
			*push(&topology->nodes) = (int)node->os_index;
}

static void load_cpus(struct topology *topology, hwloc_topology_t machine)
{
	hwloc_bitmap_t allowed = hwloc_bitmap_alloc_full();
	hwloc_obj_t pu = NULL, last_core = NULL;
	unsigned int sibling = 0;

	if (topology->real)
		hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_THREAD);
	while ((pu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, pu))) {
		if (!hwloc_bitmap_isset(allowed, pu->os_index))
			continue;

		hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, pu);

		sibling = core && core == last_core ? sibling + 1 : 0;
		last_core = core;
		*push(&topology->cpus) = (struct cpu){ (int)pu->os_index, local_node(topology, pu),
						       sibling };
	}
	hwloc_bitmap_free(allowed);
}

void topology_load(struct topology *topology)
{
	hwloc_topology_t machine;

	*topology = (struct topology){ 0 };
	/* Plugins only find devices, and the x86 back end would run us on every CPU. */
	const bool plugins_hidden = !getenv("HWLOC_PLUGINS_PATH") &&
				    !setenv("HWLOC_PLUGINS_PATH", "", 0);
	if (hwloc_topology_init(&machine))
		die("cannot start hwloc: %m");
#if HWLOC_API_VERSION >= 0x20100
	hwloc_topology_set_components(machine, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
#endif
	if (hwloc_topology_load(machine))
		die("hwloc cannot read the topology: %m");
	if (plugins_hidden) /* or a program that --exec runs would inherit it */
		unsetenv("HWLOC_PLUGINS_PATH");
	topology->real = hwloc_topology_is_thissystem(machine);
	load_nodes(topology, machine);
	load_cpus(topology, machine);
	hwloc_topology_destroy(machine);
	if (!topology->cpus.n || !topology->nodes.n)
		die("hwloc finds no CPU or no memory that we may use");
	for_each(cpu, &topology->cpus) {
		topology->cores += !cpu->sibling;
		topology->node_cores += !cpu->sibling && cpu->node == topology->cpus.at[0].node;
	}
}

/* The first CPU of each node, then the second of each, and so on. */
static void alternate_nodes(struct cpu *order, size_t count)
{
	for (size_t placed = 0, round_start = 0; placed < count; round_start = placed) {
		for (size_t i = placed; i < count; i++) {
			const struct cpu cpu = order[i];
			bool node_used = false;

			for (size_t j = round_start; j < placed; j++)
				node_used |= order[j].node == cpu.node;
			if (node_used)
				continue;
			memmove(order + placed + 1, order + placed, (i - placed) * sizeof(*order));
			order[placed++] = cpu;
		}
	}
}

/*
 * "cores" fills every core before any second thread; "compact" fills core by core;
 * "spread" takes the nodes in turn, as the scheduler would for unpinned tasks.
 */
static struct cpu *cpus_in_order(const struct topology *topology, enum pin pin)
{
	struct cpu *order = xalloc(topology->cpus.n * sizeof(*order));
	size_t count = 0;

	for (unsigned int sibling = 0; count < topology->cpus.n; sibling++)
		for_each(cpu, &topology->cpus)
			if (pin == PIN_COMPACT || cpu->sibling == sibling)
				order[count++] = *cpu;
	if (pin == PIN_SPREAD || pin == PIN_NONE)
		alternate_nodes(order, count);
	return order;
}

struct place *place_tasks(const struct topology *topology, const struct point *at,
			  unsigned int count)
{
	const struct cpu *order = cpus_in_order(topology, at->pin);
	struct place *places = xalloc(count * sizeof(*places));
	const bool pinned = at->pin != PIN_NONE;

	for (unsigned int i = 0; i < count; i++) {
		const struct cpu *cpu = &order[i % topology->cpus.n];

		places[i] = (struct place){ pinned ? cpu->id : -1, -1, -1 };
		if (at->numa == NUMA_LOCAL && pinned)
			places[i].node = cpu->node;
		if (at->numa == NUMA_REMOTE)
			places[i].node = nearest_other(topology, cpu->node);
		/* An unpinned task could migrate to its memory, so it is kept on one node. */
		if (at->numa == NUMA_REMOTE && !pinned)
			places[i].cpu_node = cpu->node;
	}
	return places;
}

struct cpu_counts usable_cpus(const struct topology *topology)
{
	/* Tasks beyond a cgroup's CPU quota would measure its throttling. */
	const double quota = topology->real ? fmax(floor(cpu_quota()), 1) : INFINITY;
	const unsigned int cpus = (unsigned int)fmin(topology->cpus.n, quota);

	return (struct cpu_counts){ cpus, MIN(topology->cores, cpus),
				    MIN(topology->node_cores, cpus) };
}
