// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which nodes a point's memory comes from.
 *
 * "Remote" should mean another socket, and the nearest other node is often not that.  With
 * SNC or NPS it is in the same socket.  With HBM, CXL or PMEM it has no CPUs, and slower or
 * faster memory.
 */
#include "setup/machine/machine.h"

const struct node *find_node(const struct topology *topology, int id)
{
	for_each(node, &topology->nodes)
		if (node->id == id)
			return node;
	return NULL;
}

static unsigned int distance(const struct topology *topology, const struct node *from,
			     const struct node *to)
{
	return from->distances[to - topology->nodes.at];
}

/* Of two at the same distance, the next in number after `from` is nearer, wrapping round. */
static bool is_nearer(const struct topology *topology, const struct node *from,
		      const struct node *a, const struct node *b)
{
	if (distance(topology, from, a) != distance(topology, from, b))
		return distance(topology, from, a) < distance(topology, from, b);
	return (a->id < from->id) == (b->id < from->id) ? a->id < b->id : a->id > from->id;
}

const struct node *nearest_other(const struct topology *topology, const struct node *from)
{
	const struct node *best = NULL;

	for_each(node, &topology->nodes)
		if (node->id != from->id && (!best || is_nearer(topology, from, node, best)))
			best = node;
	return best;
}

static bool in_other_sockets(const struct node *a, const struct node *b)
{
	return a->socket >= 0 && b->socket >= 0 && a->socket != b->socket;
}

/* How many of the earlier nodes in that socket have this one as their remote node. */
static unsigned int times_taken(const struct topology *topology, const struct node *from,
				const struct node *to)
{
	unsigned int count = 0;

	for (const struct node *node = topology->nodes.at; node < from; node++)
		if (node->ordinary && node->socket == from->socket && node->remote == to->id)
			count++;
	return count;
}

/* The nodes of one socket take different remote nodes, or all would queue for one zone's lock. */
static bool is_better_remote(const struct topology *topology, const struct node *from,
			     const struct node *a, const struct node *b)
{
	if (in_other_sockets(from, a) != in_other_sockets(from, b))
		return in_other_sockets(from, a);
	if (in_other_sockets(from, a) &&
	    times_taken(topology, from, a) != times_taken(topology, from, b))
		return times_taken(topology, from, a) < times_taken(topology, from, b);
	return is_nearer(topology, from, a, b);
}

static int choose_remote(const struct topology *topology, const struct node *from)
{
	const struct node *best = NULL;

	for_each(node, &topology->nodes)
		if (node->ordinary && node != from &&
		    (!best || is_better_remote(topology, from, node, best)))
			best = node;
	return best ? best->id : -1;
}

/* Nodes with CPUs are ordinary.  The next kind is added only while there are fewer than two. */
static void mark_ordinary_nodes(struct topology *topology)
{
	for (enum node_kind kind = 0; kind < NR_NODE_KINDS && topology->nr_ordinary < 2; kind++) {
		for_each(node, &topology->nodes) {
			if (node->kind == kind) {
				node->ordinary = true;
				topology->nr_ordinary++;
			}
		}
	}
}

void choose_nodes(struct topology *topology)
{
	mark_ordinary_nodes(topology);
	for_each(node, &topology->nodes)
		node->remote = choose_remote(topology, node);
}

/* The first ordinary node, and the first in another socket, or else the second. */
static void migration_pair(const struct topology *topology, const struct node *pair[2])
{
	pair[0] = pair[1] = NULL;
	for_each(node, &topology->nodes) {
		if (!node->ordinary)
			continue;
		if (!pair[0])
			pair[0] = node;
		else if (!pair[1] ||
			 (in_other_sockets(pair[0], node) && !in_other_sockets(pair[0], pair[1])))
			pair[1] = node;
	}
}

int far_end_of_pair(const struct topology *topology, int from)
{
	const struct node *own = find_node(topology, from), *pair[2];

	migration_pair(topology, pair);
	if (!pair[1])
		return -1;
	if (own == pair[0] || (in_other_sockets(own, pair[1]) && own->socket == pair[0]->socket))
		return pair[1]->id;
	return pair[0]->id;
}

int *nodes_in_order(const struct topology *topology)
{
	int *order = xalloc(topology->nodes.n * sizeof(*order));
	const struct node *pair[2];
	size_t count = 0;

	migration_pair(topology, pair);
	for (int i = 0; i < 2 && pair[i]; i++)
		order[count++] = pair[i]->id;
	for_each(node, &topology->nodes)
		if (node->ordinary && node != pair[0] && node != pair[1])
			order[count++] = node->id;
	for_each(node, &topology->nodes)
		if (!node->ordinary)
			order[count++] = node->id;
	return order;
}

static bool runs_tasks(const struct topology *topology, const struct node *node)
{
	for_each(cpu, &topology->cpus)
		if (cpu->node == node->id)
			return true;
	return false;
}

/*
 * Records the choice, and a name for each rule.  Where the simple rule of older results
 * makes the same choice on this machine, its name is recorded, so that those results still
 * match.
 */
void describe_nodes(struct facts *facts, const struct topology *topology)
{
	if (topology->nodes.n < 2)
		return;

	const int first = topology->nodes.at[0].id, second = topology->nodes.at[1].id;
	const int *order = nodes_in_order(topology);
	bool nearest = true, first_two = order[0] == first && order[1] == second;
	struct buf remote = { 0 }, interleaved = { 0 };

	for_each(node, &topology->nodes) {
		if (node->ordinary)
			buf_itemf(&interleaved, " ", "%d", node->id);
		if (!runs_tasks(topology, node))
			continue;

		const unsigned int far = distance(topology, node,
						  find_node(topology, node->remote));

		buf_itemf(&remote, " ", "%d>%d%s", node->id, node->remote,
			  format_if(far, ":%u", far));
		nearest &= node->remote == nearest_other(topology, node)->id;
		first_two &= far_end_of_pair(topology, node->id) ==
			     (node->id == first ? second : first);
	}
	add_fact(facts, "remote_nodes", remote.text);
	add_fact(facts, "interleave_nodes", interleaved.text);
	add_fact(facts, "migration_nodes", format("%d %d", order[0], order[1]));
	add_fact(facts, "remote_rule", nearest ? NEAREST_NODE : "another socket or node with CPUs");
	add_fact(facts, "interleave_rule",
		 topology->nr_ordinary == topology->nodes.n ? ALL_NODES : "nodes with CPUs");
	add_fact(facts, "migration_rule",
		 first_two ? FIRST_TWO_NODES : "two sockets or nodes with CPUs");
}
