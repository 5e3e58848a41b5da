// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU and node each task gets.  hwloc is used here, and never inside a trial. */
#include <hwloc.h>

#include "setup/machine/machine.h"

/*
 * The node that a CPU belongs to.  hwloc gives a node without CPUs those of the nodes near
 * it, so several nodes may list this CPU.  Take the one with the fewest CPUs.  Of equals
 * take the lowest number, since Linux numbers the nodes with CPUs first.
 */
static hwloc_obj_t home_of(hwloc_topology_t machine, hwloc_obj_t pu)
{
	hwloc_obj_t node = NULL, best = NULL;
	int fewest = INT_MAX;

	while ((node = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, node))) {
		const int cpus = hwloc_bitmap_weight(node->cpuset);

		if (!hwloc_bitmap_isset(node->cpuset, pu->os_index) || cpus > fewest)
			continue;
		if (!best || cpus < fewest || node->os_index < best->os_index)
			best = node;
		fewest = cpus;
	}
	return best;
}

static int socket_of(hwloc_topology_t machine, hwloc_obj_t node)
{
	hwloc_obj_t package = hwloc_get_next_obj_covering_cpuset_by_type(machine, node->cpuset,
									 HWLOC_OBJ_PACKAGE, NULL);

	return package ? (int)package->logical_index : -1;
}

/* As the firmware gives them; all 0 if it does not. */
static const unsigned int *distances_from(const struct topology *topology, hwloc_topology_t machine,
					  int from)
{
	unsigned int *row = xalloc(topology->nodes.n * sizeof(*row)), tables = 1;
	struct hwloc_distances_s *table;

	if (hwloc_distances_get_by_type(machine, HWLOC_OBJ_NUMANODE, &tables, &table,
					HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0) ||
	    !tables)
		return row;
	for (size_t i = 0; i < topology->nodes.n; i++) {
		hwloc_uint64_t there = 0, back;

		hwloc_distances_obj_pair_values(
			table, hwloc_get_numanode_obj_by_os_index(machine, from),
			hwloc_get_numanode_obj_by_os_index(machine, topology->nodes.at[i].id),
			&there, &back);
		row[i] = there;
	}
	hwloc_distances_release(machine, table);
	return row;
}

static void load_nodes(struct topology *topology, hwloc_topology_t machine)
{
	const bool memory_is_known = hwloc_get_root_obj(machine)->total_memory;
	hwloc_const_nodeset_t allowed = hwloc_topology_get_allowed_nodeset(machine);
	hwloc_obj_t obj = NULL;

	while ((obj = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_NUMANODE, obj)))
		if (hwloc_bitmap_isset(allowed, obj->os_index) &&
		    (obj->attr->numanode.local_memory || !memory_is_known))
			*push(&topology->nodes) = (struct node){ .id = (int)obj->os_index,
								 .socket = socket_of(machine, obj),
								 .kind = NODE_WITHOUT_CPUS };
	if (!topology->nodes.n)
		die("hwloc finds no memory that we may use");
	for_each(node, &topology->nodes)
		node->distances = distances_from(topology, machine, node->id);
}

/* Where the kernel's default policy puts the memory of a CPU of that node. */
static int local_node(const struct topology *topology, hwloc_topology_t machine, int home)
{
	if (find_node(topology, home))
		return home;

	const struct node from = { .id = home,
				   .distances = distances_from(topology, machine, home) };

	return nearest_other(topology, &from)->id;
}

/* A CPU that we may not use still shows that its node is one with CPUs. */
static void load_cpus(struct topology *topology, hwloc_topology_t machine)
{
	hwloc_bitmap_t allowed = hwloc_bitmap_alloc_full();
	hwloc_obj_t pu = NULL, last_core = NULL;
	unsigned int sibling = 0;

	if (topology->real)
		hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_THREAD);
	hwloc_bitmap_and(allowed, allowed, hwloc_topology_get_allowed_cpuset(machine));
	while ((pu = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_PU, pu))) {
		hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(machine, HWLOC_OBJ_CORE, pu);
		hwloc_obj_t own = home_of(machine, pu);
		const int home = own ? (int)own->os_index : -1;
		const int local = local_node(topology, machine, home);

		for_each(node, &topology->nodes)
			if (node->id == local)
				node->kind = MIN(node->kind,
						 local == home ? NODE_WITH_CPUS : NODE_NEAR_CPUS);
		if (!hwloc_bitmap_isset(allowed, pu->os_index))
			continue;
		sibling = core && core == last_core ? sibling + 1 : 0;
		last_core = core;
		*push(&topology->cpus) = (struct cpu){ (int)pu->os_index, home, local, sibling };
	}
	hwloc_bitmap_free(allowed);
	if (!topology->cpus.n)
		die("hwloc finds no CPU that we may use");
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
	hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
	if (hwloc_topology_load(machine))
		die("hwloc cannot read the topology: %m");
	if (plugins_hidden) /* or a program that --exec runs would inherit it */
		unsetenv("HWLOC_PLUGINS_PATH");
	topology->real = hwloc_topology_is_thissystem(machine);
	load_nodes(topology, machine);
	load_cpus(topology, machine);
	hwloc_topology_destroy(machine);
	choose_nodes(topology);
	for_each(cpu, &topology->cpus) {
		if (cpu->sibling)
			continue;
		topology->cores++;
		if (cpu->home == topology->cpus.at[0].home)
			topology->node_cores++;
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

		places[i] = (struct place){ .cpu = pinned ? cpu->id : -1,
					    .node = -1,
					    .cpu_node = -1,
					    .far_node = far_end_of_pair(topology, cpu->node) };
		if (at->numa == NUMA_LOCAL && pinned)
			places[i].node = cpu->node;
		if (at->numa == NUMA_REMOTE)
			places[i].node = find_node(topology, cpu->node)->remote;
		/* An unpinned task could migrate to its memory, so it is kept on one node. */
		if (at->numa == NUMA_REMOTE && !pinned)
			places[i].cpu_node = cpu->home;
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
