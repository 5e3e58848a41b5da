// SPDX-License-Identifier: GPL-2.0-only
/* The choice of nodes, on machines that hwloc reads from a made-up /sys. */
#include "tests/unit/check.h"

#include "setup/machine/machine.h"

#define NO_CPUS (-1)

/* A node has two cores in that socket, or none. */
struct made_node {
	int socket;
	unsigned int gib;
	const char *distances;
};

static void put(const char *root, const char *name, const char *text)
{
	const char *path = format("%s/sys/devices/system/%s", root, name);

	make_folders(folder_of(path));
	write_text(path, format("%s\n", text));
}

static void put_cpu(const char *root, unsigned int cpu, int socket, unsigned int socket_mask)
{
	const char *folder = format("cpu/cpu%u/topology", cpu);

	put(root, format("%s/physical_package_id", folder), format("%d", socket));
	put(root, format("%s/core_id", folder), format("%u", cpu));
	put(root, format("%s/core_siblings", folder), format("%x", socket_mask));
	put(root, format("%s/thread_siblings", folder), format("%x", 1U << cpu));
}

/* Nodes with CPUs come first. */
static struct topology load(const struct made_node *nodes, unsigned int count)
{
	const char *root = mkdtemp(xstrdup(format("%s/nodes.XXXXXX", temp_folder())));
	struct topology topology;
	unsigned int cpus = 0;

	make_folders(format("%s/proc", root));
	for (unsigned int i = 0; i < count; i++) {
		const bool has_cpus = nodes[i].socket != NO_CPUS;
		unsigned int socket_mask = 0;

		for (unsigned int other = 0; other < count; other++)
			socket_mask |= nodes[other].socket == nodes[i].socket ? 3U << 2 * other : 0;
		for (; has_cpus && cpus < 2 * (i + 1); cpus++)
			put_cpu(root, cpus, nodes[i].socket, socket_mask);
		put(root, format("node/node%u/cpumap", i),
		    format("%x", has_cpus ? 3U << 2 * i : 0));
		put(root, format("node/node%u/distance", i), nodes[i].distances);
		put(root, format("node/node%u/meminfo", i),
		    format("Node %u MemTotal: %u kB", i, nodes[i].gib << 20));
	}
	put(root, "cpu/online", format("0-%u", cpus - 1));
	put(root, "node/online", format("0-%u", count - 1));
	setenv("HWLOC_FSROOT", root, 1);
	topology_load(&topology);
	unsetenv("HWLOC_FSROOT");
	assert_int_equal(run_child(string_list("rm", "-r", root), NULL, NULL), 0);
	assert_int_equal(topology.cpus.n, cpus);
	return topology;
}

#define MACHINE_OF(...)                                 \
	load((const struct made_node[]){ __VA_ARGS__ }, \
	     sizeof((const struct made_node[]){ __VA_ARGS__ }) / sizeof(struct made_node))

static const char *choice(const struct topology *topology, const char *key)
{
	struct facts facts = { 0 };

	describe_nodes(&facts, topology);
	return fact(&facts, key);
}

/* Those whose results no longer compare with results that name no rule. */
static const char *changed_rules(const struct topology *topology)
{
	struct buf text = { 0 };

	buf_item(&text, " ", same(choice(topology, "remote_rule"), NEAREST_NODE) ? "" : "remote");
	buf_item(&text, " ",
		 same(choice(topology, "interleave_rule"), ALL_NODES) ? "" : "interleave");
	buf_item(&text, " ",
		 same(choice(topology, "migration_rule"), FIRST_TWO_NODES) ? "" : "migration");
	return buf_text(&text);
}

static void remote_memory_leaves_a_socket_of_several_nodes(void **state)
{
	const struct topology snc = MACHINE_OF({ 0, 8, "10 11 21 21" }, { 0, 8, "11 10 21 21" },
					       { 1, 8, "21 21 10 11" }, { 1, 8, "21 21 11 10" });
	const struct place *places = place_tasks(&snc, &(struct point){ .numa = NUMA_REMOTE }, 8);

	assert_string_equal(choice(&snc, "remote_nodes"), "0>2:21 1>3:21 2>0:21 3>1:21");
	assert_string_equal(choice(&snc, "migration_nodes"), "0 2");
	assert_string_equal(changed_rules(&snc), "remote migration");
	for (int task = 0; task < 8; task++) {
		assert_int_equal(places[task].node, (task / 2 + 2) % 4);
		assert_int_equal(places[task].far_node, task < 4 ? 2 : 0);
	}
}

static void a_sockets_nodes_do_not_all_take_the_nearest_of_the_other(void **state)
{
	const struct topology uneven = MACHINE_OF({ 0, 8, "10 16 32 33" }, { 0, 8, "16 10 25 32" },
						  { 1, 8, "32 25 10 16" }, { 1, 8, "33 32 16 10" });

	assert_string_equal(choice(&uneven, "remote_nodes"), "0>2:32 1>3:32 2>1:25 3>0:33");
}

static void a_node_for_each_socket_or_one_socket_keeps_the_nearest(void **state)
{
	const struct topology ring = MACHINE_OF({ 0, 8, "10 21 21 31" }, { 1, 8, "21 10 31 21" },
						{ 2, 8, "21 31 10 21" }, { 3, 8, "31 21 21 10" });
	const struct topology nps = MACHINE_OF({ 0, 8, "10 12 12" }, { 0, 8, "12 10 12" },
					       { 0, 8, "12 12 10" });

	assert_string_equal(choice(&ring, "remote_nodes"), "0>1:21 1>3:21 2>3:21 3>1:21");
	assert_string_equal(changed_rules(&ring), "");
	assert_string_equal(choice(&nps, "remote_nodes"), "0>1:12 1>2:12 2>0:12");
	assert_string_equal(changed_rules(&nps), "");
}

static void memory_without_cpus_is_passed_over(void **state)
{
	const struct topology hbm = MACHINE_OF({ 0, 8, "10 21 13 23" }, { 1, 8, "21 10 23 13" },
					       { NO_CPUS, 1, "13 23 10 23" },
					       { NO_CPUS, 1, "23 13 23 10" });
	const struct topology cxl = MACHINE_OF({ 0, 8, "10 21 24" }, { 1, 8, "21 10 34" },
					       { NO_CPUS, 64, "24 34 10" });

	assert_int_equal(hbm.nodes.n, 4);
	assert_string_equal(choice(&hbm, "remote_nodes"), "0>1:21 1>0:21");
	assert_string_equal(choice(&hbm, "interleave_nodes"), "0 1");
	assert_string_equal(choice(&hbm, "migration_nodes"), "0 1");
	assert_string_equal(changed_rules(&hbm), "remote interleave migration");
	assert_string_equal(changed_rules(&cxl), "interleave migration");
}

static void a_node_without_cpus_serves_if_there_is_no_other(void **state)
{
	const struct topology guest = MACHINE_OF({ 0, 1, "10 20" }, { NO_CPUS, 1, "20 10" });

	assert_string_equal(choice(&guest, "remote_nodes"), "0>1:20");
	assert_string_equal(choice(&guest, "interleave_nodes"), "0 1");
	assert_string_equal(changed_rules(&guest), "");
}

/* Nodes 2 and 3 are the sockets' own memory, and node 4 is PMEM. */
static void cpus_without_memory_stay_on_their_own_node(void **state)
{
	const struct topology apart =
		MACHINE_OF({ 0, 0, "10 21 11 21 17" }, { 1, 0, "21 10 21 11 28" },
			   { NO_CPUS, 8, "11 21 10 21 17" }, { NO_CPUS, 8, "21 11 21 10 28" },
			   { NO_CPUS, 64, "17 28 17 28 10" });
	const struct place *unpinned =
		place_tasks(&apart, &(struct point){ .numa = NUMA_REMOTE, .pin = PIN_NONE }, 2);

	assert_string_equal(choice(&apart, "remote_nodes"), "2>3:21 3>2:21");
	assert_string_equal(choice(&apart, "interleave_nodes"), "2 3");
	assert_string_equal(format("%d>%d %d>%d", unpinned[0].cpu_node, unpinned[0].node,
				   unpinned[1].cpu_node, unpinned[1].node),
			    "0>3 1>2");
}

static void a_nodes_cores_do_not_include_those_that_borrow_its_memory(void **state)
{
	const struct topology half = MACHINE_OF({ 0, 8, "10 16" }, { 0, 0, "16 10" });

	assert_int_equal(half.cpus.at[3].node, 0);
	assert_int_equal(half.node_cores, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(remote_memory_leaves_a_socket_of_several_nodes),
		cmocka_unit_test(a_sockets_nodes_do_not_all_take_the_nearest_of_the_other),
		cmocka_unit_test(a_node_for_each_socket_or_one_socket_keeps_the_nearest),
		cmocka_unit_test(memory_without_cpus_is_passed_over),
		cmocka_unit_test(a_node_without_cpus_serves_if_there_is_no_other),
		cmocka_unit_test(cpus_without_memory_stay_on_their_own_node),
		cmocka_unit_test(a_nodes_cores_do_not_include_those_that_borrow_its_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
