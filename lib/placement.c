// SPDX-License-Identifier: GPL-2.0-only
/* Moving a task to its CPU and its memory to its node, inside a trial. */
#include <numa.h>
#include <numaif.h>
#include <sched.h>

#include "lib/internal.h"

static struct bitmask *allowed_cpus;

static void run_on_and_free(struct bitmask *cpus)
{
	SYS(numa_sched_setaffinity(0, cpus));
	numa_bitmask_free(cpus);
}

static void run_on_cpu(unsigned int cpu)
{
	run_on_and_free(numa_bitmask_setbit(numa_allocate_cpumask(), cpu));
}

static void run_on_node(int node)
{
	struct bitmask *cpus = numa_allocate_cpumask();

	for (unsigned int cpu = 0; cpu < allowed_cpus->size; cpu++)
		if (numa_bitmask_isbitset(allowed_cpus, cpu) && numa_node_of_cpu((int)cpu) == node)
			numa_bitmask_setbit(cpus, cpu);
	run_on_and_free(cpus);
}

void save_allowed_cpus(void)
{
	allowed_cpus = numa_allocate_cpumask();
	SYS(numa_sched_getaffinity(0, allowed_cpus));
	/* libnuma fills its cache of nodes without a lock, so do that before any thread starts. */
	for (unsigned int i = 0; i < MIN(shm->workers, shm->nodes); i++)
		if (shm_places(shm)[i].cpu_node >= 0)
			run_on_node(shm_places(shm)[i].cpu_node);
}

void unpin_task(void)
{
	SYS(numa_sched_setaffinity(0, allowed_cpus));
}

/* Sets every CPU in mm_cpumask(), so that a TLB flush has to interrupt them all. */
void visit_every_cpu(void)
{
	for (unsigned int cpu = 0; cpu < allowed_cpus->size; cpu++)
		if (numa_bitmask_isbitset(allowed_cpus, cpu))
			run_on_cpu(cpu);
	unpin_task();
}

void pin_task(unsigned int task)
{
	const int cpu = shm_places(shm)[task % shm->places].cpu;

	if (cpu >= 0)
		run_on_cpu(cpu);
}

void confine_to_tasks(void)
{
	if (point.pin == PIN_NONE)
		return;

	struct bitmask *cpus = numa_allocate_cpumask();

	for (unsigned int task = 0; task < point.tasks; task++)
		numa_bitmask_setbit(cpus, shm_places(shm)[task].cpu);
	run_on_and_free(cpus);
}

int memory_node(unsigned int nth)
{
	return shm_nodes(shm)[nth % shm->nodes];
}

int far_node(unsigned int task)
{
	return shm_places(shm)[task % shm->places].far_node;
}

void take_memory_from(int node)
{
	struct bitmask *nodes = numa_bitmask_setbit(numa_bitmask_alloc(node + 1), node);

	set_mempolicy(MPOL_BIND, nodes->maskp, nodes->size + 1);
	numa_bitmask_free(nodes);
}

/* Local memory is the kernel's default policy, which is left alone. */
void bind_task(unsigned int task)
{
	pin_task(task);
	if (point.numa == NUMA_LOCAL)
		return;

	struct bitmask *nodes = numa_allocate_nodemask();

	if (shm_places(shm)[task].cpu_node >= 0)
		run_on_node(shm_places(shm)[task].cpu_node);
	if (point.numa == NUMA_REMOTE)
		numa_bitmask_setbit(nodes, shm_places(shm)[task].node);
	for (unsigned int i = 0; point.numa == NUMA_INTERLEAVE && i < shm->interleaved; i++)
		numa_bitmask_setbit(nodes, memory_node(i));
	if (set_mempolicy(point.numa == NUMA_REMOTE ? MPOL_BIND : MPOL_INTERLEAVE, nodes->maskp,
			  nodes->size + 1))
		skip("cannot set a memory policy: %m; a container must allow set_mempolicy");
	numa_bitmask_free(nodes);
}

int node_of_page(const void *address)
{
	void *page = (void *)address;
	int node;

	return move_pages(0, 1, &page, NULL, &node, 0) ? -errno : node;
}
