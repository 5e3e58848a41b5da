/* SPDX-License-Identifier: GPL-2.0-only */
/* Inspecting this machine, providing what a point needs, and undoing that afterwards. */
#ifndef FAULTLINE_MACHINE_H
#define FAULTLINE_MACHINE_H

#include "lib/lib.h"

/* topology.c */
struct cpu {
	int id;
	int home;	      /* the node that it belongs to, which may have no memory */
	int node;	      /* the nearest allowed node that has memory */
	unsigned int sibling; /* 0 for a core's first thread, 1 for its second */
};

enum node_kind {
	NODE_WITH_CPUS,
	NODE_NEAR_CPUS,	   /* the nearest to CPUs that have no memory of their own */
	NODE_WITHOUT_CPUS, /* HBM, CXL, PMEM */
	NR_NODE_KINDS,
};

struct node {
	int id, socket; /* socket: -1 if it is in none */
	enum node_kind kind;
	const unsigned int *distances; /* to each of the topology's nodes */
	bool ordinary;		       /* remote and interleaved memory may come from it */
	int remote;		       /* the node that this one's tasks use as remote; or -1 */
};

struct topology {
	LIST(struct cpu) cpus;	 /* allowed ones, siblings next to each other */
	LIST(struct node) nodes; /* allowed ones that have memory */
	unsigned int cores, node_cores, nr_ordinary;
	bool real; /* not one of hwloc's synthetic or XML topologies */
};

void topology_load(struct topology *topology);
struct cpu_counts usable_cpus(const struct topology *topology);
struct place *place_tasks(const struct topology *topology, const struct point *at,
			  unsigned int count);

/* nodes.c */
const struct node *find_node(const struct topology *topology, int id); /* or NULL */
const struct node *nearest_other(const struct topology *topology,
				 const struct node *from); /* or NULL */
void choose_nodes(struct topology *topology);		   /* sets `ordinary` and `remote` */
/* The pair that pages migrate between, the other ordinary nodes, and then the rest. */
int *nodes_in_order(const struct topology *topology);
int far_end_of_pair(const struct topology *topology, int from); /* -1 with one node */
void describe_nodes(struct facts *facts, const struct topology *topology);

/* privilege.c: directly, or through sudo for this one step */
bool can_change_settings(void);
void keep_privilege(void);
bool privileged_write(const char *path, const char *text);
bool privileged_append(const char *path, const char *text); /* creates it, readable by all */
bool privileged_mkdir(const char *path);
bool privileged_remove(const char *path);
bool privileged_swap(const char *path, bool on);

/* journal.c: every change is on record before it is made */
enum change_kind {
	CHANGE_VALUE,
	CHANGE_POOL, /* a count of huge pages, of which the kernel may grant only some */
	CHANGE_FOLDER,
	/* change_setting() only records these.  The trial or the caller makes the change. */
	CHANGE_BLOCK,
	CHANGE_FILE,
	CHANGE_SWAP,
};

const char *boot_id(void);
void lock_machine(void);
const char *read_setting(const char *path, enum change_kind kind);
/* Returns why it failed, or NULL. */
const char *change_setting(enum change_kind kind, const char *path, const char *value);
bool journal_pending(void);
bool restore_settings(bool verbose);  /* false if something is still to undo */
void hold_changes(void);	      /* those made so far stay until then */
bool restore_after_point(void);	      /* all the others */
const char *changed_since_held(void); /* the path of one that has another value now; or NULL */

/* side_settings.c: those of --setting.  Each is NAME=VALUE, or NAME if it is only to be read. */
const char *setting_name(const char *given);	     /* in its usual form; NULL if it is none */
const char *begin_settings(struct strings settings); /* returns what is wrong, or NULL */
void describe_settings(struct facts *facts);

/* page_lists.c: only in a guest, since its setting is not journalled */
void drain_page_lists(const struct topology *topology);

/* Where a point is to run. */
struct venue {
	const struct topology *topology;
	const char *folder;	 /* for its files */
	const char *swap_device; /* a guest's; or NULL */
	struct strings allowed;	 /* by --allow */
};

/* provide.c: both return why the point must be skipped, or NULL */
const char *check_demand(const struct demand *demand, const struct venue *venue);
const char *provide(const struct demand *demand, const struct venue *venue, const char **cgroup);

bool is_in_memory(const char *folder); /* on tmpfs or the like */

/* host_wide.c, swap.c and dirty.c: their parts of checking and providing */
const char *read_ahead_file(const char *folder); /* of its disk; or NULL */
const char *check_host_wide(const struct needs *needs, const struct venue *venue);
const char *provide_host_wide(const struct needs *needs, const struct venue *venue);
const char *provide_swap(size_t bytes, const struct venue *venue);
const char *check_dirty_room(const struct demand *demand, const struct venue *venue);
const char *provide_dirty_room(const struct demand *demand, const struct venue *venue);

/* limits.c */
struct cgroup {
	const char *mount, *own; /* of the controller's hierarchy; NULL if it has none */
	bool v2;
};

struct cgroup find_cgroup(const char *controller);
long oom_kills(const char *cgroup);	/* -1 without one */
double meminfo_bytes(const char *name); /* "MemTotal:" */
size_t memory_available(void);		/* within our cgroup's limit */
size_t node_memory_available(int node);
long processes_available(void);
void raise_file_limit(void);
double cpu_quota(void);				     /* in CPUs; INFINITY without one */
const char *pool_folder(size_t page_size, int node); /* -1: all nodes */
long pool_spare_pages(size_t page_size, int node);

/* pauses.c */
struct cpu_time {
	double ran, waited; /* seconds on a CPU, and waiting for one; NAN if they are not counted */
};

struct cpu_time cpu_time_of(const char *task_folder);
/* How long a late sleep was paused for, or 0.  It updates `waited`, our own wait for a CPU. */
double paused_seconds(double seconds_late, double *waited);

/* parameters.c: the kernel's command line */
#define REFUSED_PARAMETERS "refused_parameters" /* a fact: the unused words */

struct unused_parameter {
	const char *word, *why;
	bool is_mistake; /* otherwise it may be meant for a program */
};

DEFINE_LIST(unused_parameters, struct unused_parameter);

struct unused_parameters find_unused_parameters(const char *words, const char *log,
						struct strings init_words);
struct unused_parameters unused_in_this_boot(const char *words);
void add_unused_parameters(struct facts *facts, struct unused_parameters unused);
const char *module_parameters(const char *module); /* as modprobe would give them */

/* settings.c: a fact for each setting below the folder, named `prefix` and then its path */
void add_settings(struct facts *facts, const char *folder, const char *prefix);

/* x86_cpu.c */
unsigned int x86_level_needed(const struct member *file); /* 2 for x86-64-v2; at least 1 */
struct strings x86_features_of_level(unsigned int level); /* by QEMU's names */
const char *emulated_cpu(void);	  /* such as "x86-64 cx16 popcnt"; NULL unless QEMU emulates it */
const char *emulated_cpuid(void); /* in hex; or NULL, likewise */

/* facts.c */
const char *kernel_config(void); /* or NULL */
const char *cpu_model(const char *cpuinfo);
const char *filesystem_of(const char *folder); /* its type, or NULL */
bool is_virtual(const char *cpuinfo, const char *machine);
struct facts describe_machine(const struct topology *topology, const char *folder);

#endif
