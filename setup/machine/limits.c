// SPDX-License-Identifier: GPL-2.0-only
/* How much this process may use: memory, processes, CPU time and huge pages. */
#include <mntent.h>

#include "setup/machine/machine.h"

static bool has_word(const char *text, const char *word)
{
	return strings_find(split(text, ", \n"), word) >= 0;
}

/* Our path in the controller's v1 hierarchy; for NULL, in the v2 one. */
static const char *own_cgroup(const char *controller)
{
	for_each_in(line, split(read_file("/proc/self/cgroup"), "\n")) {
		const char *names = *line + strcspn(*line, ":") + 1;
		const size_t len = strcspn(names, ":");

		if (controller ? has_word(copy_text(names, len), controller) : !len)
			return names + len + 1;
	}
	return "/";
}

struct cgroup find_cgroup(const char *controller)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	struct cgroup found = { 0 };

	for (const struct mntent *m; mounts && !found.mount && (m = getmntent(mounts));) {
		found.v2 = same(m->mnt_type, "cgroup2");
		if (found.v2 ? has_word(read_file(format("%s/cgroup.controllers", m->mnt_dir)),
					controller) :
			       same(m->mnt_type, "cgroup") && has_word(m->mnt_opts, controller))
			found.mount = xstrdup(m->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	if (found.mount)
		found.own = format("%s%s", found.mount, own_cgroup(found.v2 ? NULL : controller));
	/* A container may see only its own part of the tree, mounted as the root. */
	if (found.mount && !is_folder(found.own))
		found.own = found.mount;
	return found;
}

/* The minimum of `room` over our cgroup and its ancestors. */
static double min_over_cgroups(const char *controller, double (*room)(const char *folder, bool v2))
{
	const struct cgroup cgroup = find_cgroup(controller);
	double min = INFINITY;

	for (const char *at = cgroup.own; at && strlen(at) >= strlen(cgroup.mount);
	     at = folder_of(at))
		min = fmin(min, room(at, cgroup.v2));
	return min;
}

static long number_in(const char *folder, const char *name)
{
	return read_number(format("%s/%s", folder, name));
}

static double memory_left(const char *folder, bool v2)
{
	const long limit = number_in(folder, v2 ? "memory.max" : "memory.limit_in_bytes");

	if (limit < 0 || limit > (long)MAX_SIZE)
		return INFINITY;

	const char *stat = read_file(format("%s/memory.stat", folder));
	const long cache = number_after(stat, v2 ? "inactive_file " : "total_inactive_file ") +
			   number_after(stat, v2 ? "active_file " : "total_active_file ");

	return fmax(limit - number_in(folder, v2 ? "memory.current" : "memory.usage_in_bytes") +
			    cache,
		    0);
}

long oom_kills(const char *cgroup)
{
	if (!cgroup)
		return -1;
	return number_after(read_file(format("%s/memory.events", cgroup)) ?:
				    read_file(format("%s/memory.oom_control", cgroup)),
			    "oom_kill ");
}

double meminfo_bytes(const char *name)
{
	return (double)KIB * number_after(read_file("/proc/meminfo"), name);
}

size_t memory_available(void)
{
	return (size_t)fmin(meminfo_bytes("MemAvailable:"),
			    min_over_cgroups("memory", memory_left));
}

size_t node_memory_available(int node)
{
	const char *text = read_file(format("/sys/devices/system/node/node%d/meminfo", node));

	if (!text)
		return memory_available();
	return KIB * (number_after(text, format("Node %d MemFree:", node)) +
		      number_after(text, format("Node %d Inactive(file):", node)) +
		      number_after(text, format("Node %d Active(file):", node)));
}

static double pids_left(const char *folder, bool v2)
{
	const long limit = number_in(folder, "pids.max");

	return limit < 0 ? INFINITY : (double)(limit - number_in(folder, "pids.current"));
}

long processes_available(void)
{
	double min = fmin(min_over_cgroups("pids", pids_left), INT_MAX);
	struct rlimit own;

	for_each_in(name, string_list("pid_max", "threads-max"))
		if (number_in("/proc/sys/kernel", *name) > 0)
			min = fmin(min, number_in("/proc/sys/kernel", *name));
	if (geteuid() && !getrlimit(RLIMIT_NPROC, &own))
		min = fmin(min, own.rlim_cur);
	return (long)min;
}

/* A file for each thread and two perf events for each CPU soon pass the usual limit of 1024. */
void raise_file_limit(void)
{
	struct rlimit files;

	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });
}

static double quota_of(const char *folder, bool v2)
{
	char *period = v2 ? read_line(format("%s/cpu.max", folder)) : NULL;
	const double quota = period ? strtod(period, &period) :
				      (double)number_in(folder, "cpu.cfs_quota_us");

	if (quota <= 0)
		return INFINITY;
	return quota /
	       (period ? strtod(period, NULL) : (double)number_in(folder, "cpu.cfs_period_us"));
}

double cpu_quota(void)
{
	return min_over_cgroups("cpu", quota_of);
}

const char *pool_folder(size_t page_size, int node)
{
	if (node < 0)
		return format(POOL_FOLDER, page_size / KIB);
	return format("/sys/devices/system/node/node%d/hugepages/hugepages-%zukB", node,
		      page_size / KIB);
}

/* Reservations are not per node, so all of them count against each node's free pages. */
long pool_spare_pages(size_t page_size, int node)
{
	const long spare = number_in(pool_folder(page_size, node), "free_hugepages") -
			   number_in(pool_folder(page_size, -1), "resv_hugepages");

	return MAX(spare, 0);
}
