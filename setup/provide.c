// SPDX-License-Identifier: GPL-2.0-only
/* Whether the machine can run the bound point, and the settings that it takes. */
#include <math.h>
#include <sys/statvfs.h>

#include "setup/setup.h"

#define MAX_MAP_COUNT "/proc/sys/vm/max_map_count"
#define OWN_MAPPINGS 1024
#define TASK_BYTES (128 * KIB) /* kernel stack, page tables and a few copied pages */
#define USABLE_SHARE 0.9

static const char *leaf_cgroup;

/* Saturating, so that an absurd point is too large and never wraps round to small. */
static size_t capped(double bytes)
{
	return (size_t)fmin(bytes, 2.0 * MAX_SIZE);
}

struct needs point_needs(const struct workload *workload)
{
	struct needs needs = { 0 };

	if (workload->needs)
		workload->needs(&needs);
	needs.processes += nr_workers(workload) + conditions().bystanders;
	needs.cpus = MAX(needs.cpus, conditions().bystanders ? 2 : 1);
	needs.nodes = MAX(needs.nodes, point.numa == NUMA_LOCAL ? 1 : 2);
	if (point.pages == PAGES_HUGETLB)
		needs.disk = 0;
	return needs;
}

static size_t touched_bytes(const struct needs *needs)
{
	return capped(needs->shared + (double)needs->each * point.tasks);
}

size_t pool_bytes(const struct needs *needs)
{
	return point.pages == PAGES_HUGETLB ? touched_bytes(needs) : 0;
}

size_t memory_bytes(const struct needs *needs)
{
	const double tables = pool_bytes(needs) ? 0 : touched_bytes(needs) / 256.0;

	return capped(tables + touched_bytes(needs) + needs->overhead + needs->surplus_huge +
		      needs->processes * TASK_BYTES);
}

/* The bytes that the point touches on a node.  Node -1 stands for "wherever". */
static size_t bytes_on_node(const struct needs *needs, const struct topology *topology, int node)
{
	const struct place *places = place_tasks(topology, &point, point.tasks);
	double bytes = places[0].node == node ? needs->shared : 0;

	if (topology->nodes.n == 1 && !exists("/sys/devices/system/node/node1"))
		return node < 0 ? touched_bytes(needs) : 0;
	/* Each task's interleaving may start on this node. */
	if (point.numa == NUMA_INTERLEAVE)
		return node < 0 ?
			       0 :
			       touched_bytes(needs) / topology->nodes.n + point.tasks * page_step();
	for (unsigned int i = 0; i < point.tasks; i++)
		bytes += places[i].node == node ? needs->each : 0;
	return capped(bytes);
}

static size_t spare_pool_bytes(int node)
{
	return point.pages == PAGES_HUGETLB ?
		       pool_spare_pages(point.huge_size, node) * point.huge_size :
		       0;
}

static const char *memory_obstacle(const struct needs *needs, const struct topology *topology)
{
	const size_t usable = (size_t)(USABLE_SHARE * memory_available()) + spare_pool_bytes(-1);

	if (memory_bytes(needs) > usable)
		return format("needs %s of memory and %s is available; lower --size or --tasks",
			      format_bytes(memory_bytes(needs)), format_bytes(usable));
	for_each(node, &topology->nodes) {
		const size_t wanted = bytes_on_node(needs, topology, *node);

		if (wanted &&
		    wanted > USABLE_SHARE * node_memory_available(*node) + spare_pool_bytes(*node))
			return format(
				"needs %s of memory on node %d, which has less free; lower --size or --tasks",
				format_bytes(wanted), *node);
	}
	return NULL;
}

static const char *thp_switch(size_t size)
{
	return format(THP_FOLDER "/hugepages-%zukB/enabled", size / KIB);
}

static const char *pages_obstacle(const struct needs *needs)
{
	if (point.pages == PAGES_HUGETLB && !is_folder(pool_folder(point.huge_size, -1)))
		return format(
			"this kernel has no %s hugetlb pages; `faultline doctor` lists the sizes for --pages",
			format_size(point.huge_size));
	if (point.pages == PAGES_THP &&
	    !exists(point.huge_size ? thp_switch(point.huge_size) : THP_FOLDER "/enabled"))
		return point.huge_size ?
			       format("this kernel has no %s mTHP; it came with Linux 6.8",
				      format_size(point.huge_size)) :
			       "this kernel has no THP; build it with CONFIG_TRANSPARENT_HUGEPAGE";
	if (needs->surplus_huge && !journal_pending() && spare_pool_bytes(-1))
		return "the hugetlb pool has free pages, so it would not grow; shrink it first";
	return NULL;
}

const char *find_obstacle(const struct workload *workload, const struct topology *topology,
			  const char *folder)
{
	const struct needs needs = point_needs(workload);
	struct statvfs disk;

	if (needs.nodes > topology->nodes.n)
		return format("needs %u NUMA nodes with memory; try `faultline ab --nodes %u`",
			      needs.nodes, needs.nodes);
	if (needs.cpus > topology->cpus.n)
		return format("needs more than one CPU (%u); allow it more", needs.cpus);
	if (!topology->real)
		return NULL;
	if (needs.memory_block && !*needs.memory_block)
		return "takes memory offline, so it needs --hotplug-block memoryN, or the guest of `faultline ab`";
	if (needs.memory_block && (geteuid() || !exists(format("%s/state", needs.memory_block))))
		return format("needs root, and %s to exist", needs.memory_block);
	if ((long)needs.processes > processes_available())
		return format(
			"needs %zu processes and the limit leaves %ld; raise ulimit -u or pids.max",
			needs.processes, processes_available());
	if (needs.disk && (access(folder, W_OK) || statvfs(folder, &disk)))
		return format("cannot make files in %s: %s; choose another --dir", folder,
			      strerror(errno));
	if (needs.disk && disk.f_blocks && needs.disk > disk.f_bavail * disk.f_frsize)
		return format("needs %s free in %s; choose another --dir", format_bytes(needs.disk),
			      folder);
	if (conditions().cgroup_depth && !find_cgroup("memory").mount)
		return "needs the memory cgroup controller; mount it";

	const char *obstacle = pages_obstacle(&needs);

	return obstacle ? obstacle : memory_obstacle(&needs, topology);
}

static const char *grow_pool(size_t bytes, int node)
{
	const char *path = format("%s/nr_hugepages", pool_folder(point.huge_size, node));
	const long lacking = (long)howmany(bytes, point.huge_size) -
			     pool_spare_pages(point.huge_size, node);
	const char *now = read_setting(path, CHANGE_POOL);

	if (lacking <= 0)
		return NULL;
	return change_setting(CHANGE_POOL, path,
			      format("%ld", (now ? strtol(now, NULL, 10) : 0) + lacking));
}

static const char *provide_pool(const struct needs *needs, const struct topology *topology)
{
	const char *obstacle = NULL;
	const char *overcommit = format("%s/nr_overcommit_hugepages",
					pool_folder(point.huge_size, -1));

	for_each(node, &topology->nodes)
		if (!obstacle)
			obstacle = grow_pool(bytes_on_node(needs, topology, *node), *node);
	if (!obstacle)
		obstacle = grow_pool(bytes_on_node(needs, topology, -1), -1);
	if (!obstacle && needs->surplus_huge)
		obstacle = change_setting(CHANGE_VALUE, overcommit,
					  format("%zu",
						 read_number(overcommit) +
							 needs->surplus_huge / point.huge_size));
	return obstacle;
}

/* MADV_HUGEPAGE takes the largest size that is enabled, so larger ones must be off. */
static const char *provide_thp(void)
{
	const size_t wanted = point.huge_size ? point.huge_size : page_table_span();
	const char *global = read_setting(THP_FOLDER "/enabled", CHANGE_VALUE);
	const char *obstacle = NULL;

	for (size_t size = wanted; !obstacle && size <= page_table_span(); size *= 2) {
		const bool own_switch = exists(thp_switch(size));
		const char *path = own_switch ? thp_switch(size) : THP_FOLDER "/enabled";
		const char *now = read_setting(path, CHANGE_VALUE);
		const bool enabled = !same(same(now, "inherit") ? global : now, "never");

		if (enabled != (size == wanted))
			obstacle = change_setting(CHANGE_VALUE, path,
						  enabled ? "never" : "madvise");
	}
	return obstacle;
}

/* Under v2 a cgroup with tasks cannot have children with controllers, so start at the root. */
static const char *provide_cgroups(unsigned int depth)
{
	static char leaf[4096];
	const struct cgroup cgroup = find_cgroup("memory");
	const char *at = cgroup.v2 ? cgroup.mount : cgroup.own;

	for (unsigned int level = 0; level < depth; level++) {
		const char *control = format("%s/cgroup.subtree_control", at);

		if (cgroup.v2 && level)
			privileged_write(control, "+memory", false);
		at = format("%s/faultline", at);

		const char *obstacle = change_setting(CHANGE_FOLDER, at, "-");

		if (obstacle)
			return obstacle;
		if (!exists(format("%s/memory.stat", at)))
			return format("needs the memory controller: echo +memory >%s", control);
	}
	snprintf(leaf, sizeof(leaf), "%s", at);
	leaf_cgroup = leaf;
	return NULL;
}

const char *enter_cgroup(pid_t pid)
{
	if (!leaf_cgroup ||
	    privileged_write(format("%s/cgroup.procs", leaf_cgroup), format("%d", pid), false))
		return NULL;
	return format("cannot enter %s: %s", leaf_cgroup, strerror(errno));
}

/* Returns what stands in the way, or NULL.  Either way restore_settings() undoes it. */
const char *provide(const struct workload *workload, const struct topology *topology)
{
	const struct needs needs = point_needs(workload);
	const char *obstacle = NULL;

	leaf_cgroup = NULL;
	if (point.pages == PAGES_HUGETLB)
		obstacle = provide_pool(&needs, topology);
	if (point.pages == PAGES_THP)
		obstacle = provide_thp();
	if (!obstacle && needs.mappings &&
	    (long)needs.mappings + OWN_MAPPINGS > read_number(MAX_MAP_COUNT))
		obstacle = change_setting(CHANGE_VALUE, MAX_MAP_COUNT,
					  format("%zu", needs.mappings + OWN_MAPPINGS));
	if (!obstacle && conditions().cgroup_depth)
		obstacle = provide_cgroups(conditions().cgroup_depth);
	if (!obstacle && needs.memory_block)
		obstacle = change_setting(CHANGE_BLOCK, format("%s/state", needs.memory_block),
					  "-");
	return obstacle;
}
