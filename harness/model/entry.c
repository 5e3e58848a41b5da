// SPDX-License-Identifier: GPL-2.0-only
/* A workload at one point, and what it says that this takes. */
#include "harness/model/model.h"

#define TASK_BYTES (128 * KIB) /* kernel stack, page tables and a few copied pages */

static const char *unsupported(const struct entry *entry)
{
	const struct point *at = &entry->point;
	const unsigned int flags = entry->workload->flags;

	if (at->mode == MODE_THREAD && flags & PROCESSES_ONLY)
		return "runs as processes only; use --mode process";
	if (at->pages != PAGES_HUGETLB && flags & ONLY_HUGETLB)
		return "is about hugetlb pages; use --pages 2M or 1G";
	if (at->pages == PAGES_HUGETLB && !(flags & (TAKES_HUGETLB | ONLY_HUGETLB)))
		return "does not use hugetlb pages; use --pages default";
	if (at->pages == PAGES_THP && !(flags & TAKES_THP))
		return "does not use THP; use --pages default";
	if (at->size < at->huge_size)
		return "the size is less than one huge page; raise --size";
	return NULL;
}

/* Saturating, so that an absurd point is too large and never wraps round to small. */
static size_t capped(double bytes)
{
	return (size_t)fmin(bytes, 2.0 * MAX_SIZE);
}

static void add_demand(struct entry *entry)
{
	const struct point *at = &entry->point;
	const bool hugetlb = at->pages == PAGES_HUGETLB;
	struct demand *d = &entry->demand;
	struct needs *needs = &d->needs;

	bind_point(entry->workload, at, entry->params);
	d->point = *at;
	d->common = common_params();
	if (entry->workload->needs)
		entry->workload->needs(needs);
	needs->processes += entry->workers + d->common.bystanders;
	needs->cpus = MAX(needs->cpus, d->common.bystanders ? 2 : 1);
	needs->nodes = MAX(needs->nodes, at->numa == NUMA_LOCAL ? 1 : 2);
	needs->disk = hugetlb || are_on_shmem(d->common.files) ? 0 : needs->disk;
	/* A program gets the disk as its $TMPDIR. */
	if (entry->workload->flags & FOREIGN_PROGRAM && d->common.files >= FILES_DISK)
		needs->disk = MAX(needs->disk, MAX(at->size, 1));
	if (entry->workload->flags & FOREIGN_PROGRAM && d->common.files == FILES_HUGE_TMPFS)
		needs->unfit = "files=huge_tmpfs has no folder to give a program; let it mount one";
	if (needs->swap || needs->memory_limit)
		d->common.cgroup_depth = MAX(d->common.cgroup_depth, 1);
	if (needs->makes_cgroups)
		d->common.cgroup_depth = MAX(d->common.cgroup_depth, 2);
	d->touched_bytes = capped(needs->shared + (double)needs->each * at->tasks);
	d->pool_bytes = hugetlb ? d->touched_bytes : 0;

	const double page_tables = hugetlb ? 0 : d->touched_bytes / 256.0;

	d->memory_bytes = capped(page_tables + d->touched_bytes + needs->overhead +
				 needs->surplus_huge + needs->processes * TASK_BYTES);
}

const char *init_entry(struct entry *entry, const struct workload *workload, const struct point *at,
		       const char *settings)
{
	if (unknown_setting(workload, settings))
		return format("%s does not take %s", workload->name,
			      unknown_setting(workload, settings));
	*entry = (struct entry){
		.workload = workload,
		.point = *at,
		.params = stored_settings(workload, settings),
		.passes = TIMED,
		.workers = workload->flags & OWN_TASKS ? 1 : at->tasks,
	};
	entry->skip = unsupported(entry);
	if (!entry->skip)
		add_demand(entry);
	return NULL;
}

const char *entry_from_key(struct entry *entry, const struct point_key *key)
{
	const struct workload *workload = find_workload(key->workload);
	struct point at = { 0 };

	if (!workload)
		return format("no workload '%s' in this faultline", key->workload);
	for (enum axis axis = 0; axis < NR_AXES; axis++)
		if ((axis != AXIS_SIZE || key->size) &&
		    !set_axis(&at, axis, key_field(key, axis_names[axis])))
			return format("bad %s '%s'", axis_names[axis],
				      key_field(key, axis_names[axis]));
	return init_entry(entry, workload, &at, key->params);
}

struct point_key entry_key(const struct entry *entry)
{
	const struct point *at = &entry->point;
	const char *mode = axis_value(at, AXIS_MODE), *numa = axis_value(at, AXIS_NUMA);
	const char *pin = axis_value(at, AXIS_PIN), *pages = axis_value(at, AXIS_PAGES);

	return (struct point_key){ entry->workload->name, mode,	     numa,    pin, pages,
				   entry->params,	  at->tasks, at->size };
}

/* Leaves out what is the default. */
const char *entry_id(const struct entry *entry)
{
	const struct point_key key = entry_key(entry);

	return point_id(&key);
}

const char *describe_entry(const struct entry *entry)
{
	const struct point plain = { 0 };
	const struct point_key key = entry_key(entry);
	struct buf text = { 0 };

	buf_printf(&text, "%s tasks=%u", option_of(&key, OPTION_NAME) ?: entry->workload->name,
		   entry->point.tasks);
	for (enum axis axis = 0; axis < AXIS_TASKS; axis++)
		if (!same(axis_value(&entry->point, axis), axis_value(&plain, axis)))
			buf_printf(&text, " %s=%s", axis_names[axis],
				   axis_value(&entry->point, axis));
	for_each_in(setting, changed_settings(entry->workload->name, entry->params))
		buf_item(&text, " ", is_said_by_name(&key, *setting) ? "" : *setting);
	return printable(text.text);
}

/* The text parameters, which may name programs or files; not those of --pick and --unit. */
struct strings entry_commands(const struct entry *entry)
{
	const struct point_key key = entry_key(entry);
	struct strings commands = { 0 };

	for_each_in(param, params_from(entry->workload->source))
		if (!entry->skip && (*param)->text && (*param)->option <= OPTION_EXEC)
			strings_add(&commands, filled_in(&key, param_value(*param, entry->params)));
	return commands;
}
